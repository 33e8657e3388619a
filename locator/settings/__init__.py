"""Settings: the environment, over the repository's `.locator.toml`, over the user's config file."""

import os
from collections.abc import Iterator
from dataclasses import Field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_config_dir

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
from locator.text import read_text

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


class Settings(NamedTuple):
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


SECTIONS: dict[str, Any] = {
    name: kind for name, kind in Settings.__annotations__.items() if name != "ignored"
}
DECLARED: dict[str, Field[Any]] = {
    f"{name}.{key}": one for name, section in SECTIONS.items() for key, one in section._field_defaults.items()
}


def variable_for(key: str) -> str:
    return "LOCATOR_" + key.replace(".", "_").upper()


_VARIABLES = [variable_for(key) for key in DECLARED]


def user_file() -> Path:
    return Path(_user_file())


def _user_file() -> str:
    """Not as a `Path`, which is slow to make: a query loads the settings a dozen times."""
    return os.path.join(user_config_dir("locator", appauthor=False), "config.toml")


def load(root: Path | None) -> Settings:
    """The settings in force for the project at `root`, or outside any project."""
    files = [_user_file(), os.path.join(root, REPOSITORY_FILE)] if root else [_user_file()]
    texts = tuple((file, read_text(Path(file)) if os.path.isfile(file) else "") for file in files)
    return _combined(texts, tuple(map(os.environ.get, _VARIABLES)))


@lru_cache(maxsize=8)
def _combined(texts: tuple[tuple[str, str], ...], variables: tuple[str | None, ...]) -> Settings:
    values: dict[str, Any] = {}
    ignored = []
    own = texts[0][0]
    for file, text in texts:
        for key, value in _entries(file, text):
            declared = DECLARED.get(key)
            if declared is None:
                ignored.append(f"{file}: there is no setting {key}.{_nearest(key)}")
            elif file != own and not declared.metadata["repository"]:
                ignored.append(f"{file}: a repository cannot set {key}. Set it in {own}.")
            else:
                value = _checked(value, declared, f"{file}: {key}")
                values[key] = values.get(key, ()) + value if isinstance(value, tuple) else value
    for (key, declared), name, given in zip(DECLARED.items(), _VARIABLES, variables, strict=True):
        if given:
            value = _checked(_parsed(given, declared), declared, name)
            values[key] = values.get(key, ()) + value if isinstance(value, tuple) else value
    values = {key: declared.default for key, declared in DECLARED.items()} | values
    sections = {
        name: section(*(values[f"{name}.{key}"] for key in section._fields))
        for name, section in SECTIONS.items()
    }
    return Settings(**sections, ignored=tuple(ignored))


def _entries(file: str, text: str) -> Iterator[tuple[str, object]]:
    if not text:
        return
    import tomllib  # noqa: PLC0415

    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LocatorError(f"{file} is not valid TOML: {error}. Correct it or remove the file.") from None
    for name, section in document.items():
        if isinstance(section, dict):
            yield from ((f"{name}.{key}", value) for key, value in section.items())
        else:
            yield name, section


def _nearest(key: str) -> str:
    from difflib import get_close_matches  # noqa: PLC0415

    near = [name for name in DECLARED if name.endswith(f".{key}")] or get_close_matches(key, DECLARED, n=1)
    return f" Did you mean {near[0]}?" if near else ""


def _parsed(text: str, declared: Field[Any]) -> object:
    kind: type = type(declared.default)
    if kind is bool:
        return _TRUTH.get(text.lower(), text)
    if kind is tuple:
        return [part.strip() for part in text.split(",")]
    try:
        return kind(text)
    except ValueError:
        return text


def _checked(value: Any, declared: Field[Any], where: str) -> Any:
    kind: Any = type(declared.default)
    choices, most = declared.metadata["choices"], declared.metadata["most"]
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
