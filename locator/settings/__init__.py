"""Settings: the environment, over the repository's `.locator.toml`, over the user's config file."""

import os
from collections.abc import Iterator
from dataclasses import Field, dataclass, fields
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from locator.errors import LocatorError
from locator.settings.agents import AgentsSettings
from locator.settings.code import CodeSettings
from locator.settings.embedding import EmbeddingSettings
from locator.settings.history import HistorySettings
from locator.settings.lsp import LspSettings
from locator.settings.memory import MemorySettings
from locator.settings.privacy import PrivacySettings
from locator.settings.sessions import SessionsSettings
from locator.settings.sync import SyncSettings

REPOSITORY_FILE = ".locator.toml"
_TRUTH = {"true": True, "1": True, "yes": True, "on": True}
_TRUTH |= {"false": False, "0": False, "no": False, "off": False}
_EXPECTED = {
    bool: "true or false",
    int: "a whole number, 0 or more",
    float: "a number, 0 or more",
    str: "a string",
    tuple: 'a list of strings, such as ["a", "b"]',
}


@dataclass(frozen=True)
class Settings:
    code: CodeSettings
    privacy: PrivacySettings
    embedding: EmbeddingSettings
    sessions: SessionsSettings
    history: HistorySettings
    memory: MemorySettings
    agents: AgentsSettings
    sync: SyncSettings
    lsp: LspSettings
    ignored: tuple[str, ...] = ()
    """A sentence for each entry that had no effect."""


SECTIONS: dict[str, Any] = {part.name: part.type for part in fields(Settings) if part.name != "ignored"}
DECLARED = {f"{name}.{one.name}": one for name, section in SECTIONS.items() for one in fields(section)}


def user_file() -> Path:
    return user_config_path("locator", appauthor=False) / "config.toml"


def variable_for(key: str) -> str:
    return "LOCATOR_" + key.replace(".", "_").upper()


def load(root: Path | None) -> Settings:
    """The settings in force for the project at `root`, or outside any project."""
    values: dict[str, Any] = {}
    ignored = []
    own = user_file()
    for file in [own, root / REPOSITORY_FILE] if root else [own]:
        for key, value in _entries(file):
            declared = DECLARED.get(key)
            if declared is None:
                ignored.append(f"{file}: there is no setting {key}.{_nearest(key)}")
            elif file != own and not declared.metadata["repository"]:
                ignored.append(f"{file}: a repository cannot set {key}. Set it in {own}.")
            else:
                value = _checked(value, declared, f"{file}: {key}")
                values[key] = values.get(key, ()) + value if isinstance(value, tuple) else value
    for key, declared in DECLARED.items():
        if text := os.environ.get(variable_for(key)):
            value = _checked(_parsed(text, declared), declared, variable_for(key))
            values[key] = values.get(key, ()) + value if isinstance(value, tuple) else value
    sections = {
        name: section(**{one.name: values.get(f"{name}.{one.name}", one.default) for one in fields(section)})
        for name, section in SECTIONS.items()
    }
    return Settings(**sections, ignored=tuple(ignored))


def _entries(file: Path) -> Iterator[tuple[str, object]]:
    if not file.is_file():
        return
    import tomllib

    from locator.text import read_text

    try:
        document = tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LocatorError(f"{file} is not valid TOML: {error}. Correct it or remove the file.") from None
    for name, section in document.items():
        if isinstance(section, dict):
            yield from ((f"{name}.{key}", value) for key, value in section.items())
        else:
            yield name, section


def _nearest(key: str) -> str:
    from difflib import get_close_matches

    near = [name for name in DECLARED if name.endswith(f".{key}")] or get_close_matches(key, DECLARED, n=1)
    return f" Did you mean {near[0]}?" if near else ""


def _parsed(text: str, declared: Field[Any]) -> object:
    kind = type(declared.default)
    if kind is bool:
        return _TRUTH.get(text.lower(), text)
    if kind is tuple:
        return [part.strip() for part in text.split(",")]
    try:
        return kind(text)
    except ValueError:
        return text


def _checked(value: Any, declared: Field[Any], where: str) -> Any:
    kind, choices, most = type(declared.default), declared.metadata["choices"], declared.metadata["most"]
    if kind is tuple and isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = tuple(value)
    elif kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind or (kind in (int, float) and not value >= 0):
        raise LocatorError(f"{where} must be {_EXPECTED[kind]}, not {value!r}.")
    if most and value > most:
        raise LocatorError(f"{where} must be at most {most:,}, not {value:,}.")
    for item in value if kind is tuple else [value]:
        if choices and item not in choices:
            raise LocatorError(f"{where} takes {', '.join(choices)}; not {item!r}.")
    return value
