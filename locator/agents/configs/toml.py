"""TOML. Whole tables come and go as lines: tomlkit counts the comments above the next table as theirs."""

import tomllib
from contextlib import suppress
from typing import Any

import tomlkit

from locator.agents.configs import Keys


def parse(text: str) -> Any:
    return tomllib.loads(text)


def add(text: str, parent: Keys, key: str | int, value: Any) -> str:
    if isinstance(value, dict):
        nested: Any = {key: value}
        for name in reversed(parent):
            nested = {name: nested}
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        longer = text + gap + tomlkit.dumps(nested)
        with suppress(tomllib.TOMLDecodeError):  # An inline table cannot be reopened.
            parse(longer)
            return longer
    return replace(text, [*parent, key], value)


def replace(text: str, keys: Keys, value: Any) -> str:
    document = tomlkit.parse(text)
    _holder(document, keys)[keys[-1]] = value
    return tomlkit.dumps(document)


def drop(text: str, keys: Keys) -> str:
    kept: list[str] = []
    trailing: list[str] = []
    inside = found = False
    for line in text.splitlines(keepends=True):
        if names := _header(line):
            was_inside, inside = inside, names[: len(keys)] == list(keys)
            if inside and not was_inside and kept and not kept[-1].strip():
                kept.pop()
            kept += [] if inside else trailing
            trailing, found = [], found or inside
        if not inside:
            kept.append(line)
        elif not line.strip() or line.lstrip().startswith("#"):
            trailing.append(line)
        else:
            trailing = []
    if found:
        return "".join(kept + trailing)
    document = tomlkit.parse(text)
    del _holder(document, keys)[keys[-1]]
    return tomlkit.dumps(document)


def _header(line: str) -> list[str]:
    """The keys of the table that a line opens, if it opens one."""
    names: list[str] = []
    with suppress(tomllib.TOMLDecodeError):
        table = tomllib.loads(line) if line.lstrip().startswith("[") else None
        while isinstance(table, dict) and table:
            [(name, table)] = table.items()
            names.append(name)
    return names


def _holder(document: Any, keys: Keys) -> Any:
    for key in keys[:-1]:
        document = document[key]
    return document
