"""Edits to another program's settings that leave every other byte as it was."""

import copy
from collections.abc import Sequence
from importlib import import_module
from typing import Any, Protocol

from locator.errors import LocatorError

Keys = Sequence[str | int]


class Uneditable(LocatorError):
    """The text cannot be parsed, or not changed without touching something else."""


class Syntax(Protocol):
    """One module a file format. Each raises ValueError where it cannot go on."""

    def parse(self, text: str) -> Any: ...

    def add(self, text: str, parent: Keys, key: str | int, value: Any) -> str:
        """Adds to a table, or to the end of a list. The parent exists, but may be null."""

    def replace(self, text: str, keys: Keys, value: Any) -> str: ...

    def drop(self, text: str, keys: Keys) -> str:
        """May keep an empty table or list for the sake of the comments in it."""


_MODULES = {".json": "jsonc", ".jsonc": "jsonc", ".toml": "toml", ".yaml": "yaml"}
_BYTE_ORDER_MARK = "\ufeff"


class Config:
    """A settings file's text. Each edit is parsed again and refused unless it did just what was meant."""

    def __init__(self, suffix: str, text: str) -> None:
        self._syntax: Syntax = import_module(f"{__name__}.{_MODULES[suffix]}")
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        self._line_end = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
        self._text = text.removeprefix(self._mark).replace(self._line_end, "\n")
        self.data = self._parse(self._text)

    @property
    def text(self) -> str:
        return self._mark + self._text.replace("\n", self._line_end)

    def get(self, keys: Keys) -> Any:
        """The value there, or None."""
        return _at(self.data, keys)

    def put(self, keys: Keys, value: Any) -> None:
        """Sets a value, with any parents that it lacks. A list's length as the key appends to it."""
        present = self.get(keys)
        if present == value:
            return
        while len(keys) > 1 and self.get(keys[:-1]) is None and not self._has(keys[:-1]):
            keys, value = keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value}
        *parent, key = keys
        kind = list if isinstance(key, int) else dict
        if not isinstance(self.get(parent), kind | None):
            raise Uneditable(f"{_name(parent)} is not a {'list' if kind is list else 'table'}")
        expected = copy.deepcopy(self.data)
        if self.get(parent) is None:
            _at(expected, parent[:-1])[parent[-1]] = kind()
        holder = _at(expected, parent)
        if self._has(keys):
            holder[key] = value
            self._edit(expected, keys, self._syntax.replace, keys, value)
        else:
            holder.append(value) if kind is list else holder.update({key: value})
            self._edit(expected, keys, self._syntax.add, parent, key, value)

    def drop(self, keys: Keys) -> None:
        """Removes a value, and each parent that this leaves empty."""
        while keys:
            if self._has(keys):
                expected = copy.deepcopy(self.data)
                del _at(expected, keys[:-1])[keys[-1]]
                self._edit(expected, keys, self._syntax.drop, keys)
            keys = keys[:-1]
            if self.get(keys):
                return

    def _has(self, keys: Keys) -> bool:
        holder = self.get(keys[:-1])
        if isinstance(holder, list):
            return keys[-1] in range(len(holder))
        return isinstance(holder, dict) and keys[-1] in holder

    def _edit(self, expected: Any, keys: Keys, operation: Any, *args: Any) -> None:
        try:
            text = operation(self._text, *args)
            data = self._parse(text)
        except (ValueError, LookupError, Uneditable):
            data = None
        if data is None or _essence(data) != _essence(expected):
            raise Uneditable(f"{_name(keys)} cannot be changed without changing something else")
        self._text, self.data = text, data

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            data = self._syntax.parse(text)
        except (ValueError, RecursionError) as error:
            raise Uneditable(" ".join(str(error).split())) from None
        if not isinstance(data, dict | None):
            raise Uneditable("its top level is not a table")
        return data or {}


def _at(data: Any, keys: Keys) -> Any:
    for key in keys:
        if isinstance(data, list) and isinstance(key, int) and key < len(data):
            data = data[key]
        else:
            data = data.get(key) if isinstance(data, dict) else None
    return data


def _essence(data: Any) -> Any:
    """Without empty parts, which some formats cannot tell from missing ones."""
    if isinstance(data, dict):
        return {key: kept for key, value in data.items() if (kept := _essence(value)) is not None} or None
    if isinstance(data, list):
        return [kept for value in data if (kept := _essence(value)) is not None] or None
    return repr(data) if isinstance(data, float) else data  # Not-a-number does not equal itself.


def _name(keys: Keys) -> str:
    return ".".join(map(str, keys))
