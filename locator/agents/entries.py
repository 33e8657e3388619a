"""What we put into an agent's settings, how we know it again, and how we take it out."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from locator.agents.configs import Config, Keys, Uneditable
from locator.agents.launcher import starts_locator

NAME = "locator"


class Entry(Protocol):
    @property
    def label(self) -> str: ...

    def add(self, config: Config) -> None:
        """Adds or refreshes it. What the user has added to it stays."""

    def remove(self, config: Config) -> None: ...


@dataclass(frozen=True)
class Server:
    table: str
    fields: Mapping[str, Any]
    label = "MCP server"

    def command(self, config: Config) -> list[str]:
        """The command that is registered under our name, if it starts locator."""
        entry = config.get([self.table, NAME])
        if not isinstance(entry, dict):
            return []
        words = [*_as_list(entry.get("command")), *_as_list(entry.get("args"))]
        return list(map(str, words)) if starts_locator(words, "mcp") else []

    def add(self, config: Config) -> None:
        keys = [self.table, NAME]
        if not config.get(keys):
            config.put(keys, dict(self.fields))
        elif not self.command(config):
            raise Uneditable(f"another server is registered as {NAME!r}")
        for name, value in self.fields.items():
            present = config.get([*keys, name])
            if name in ("command", "args") or present is None:
                config.put([*keys, name], value)
            elif isinstance(value, dict) and isinstance(present, dict):
                for key in value:
                    config.put([*keys, name, key], value[key])
            elif isinstance(value, list) and isinstance(present, list):
                config.put([*keys, name], present + [item for item in value if item not in present])

    def remove(self, config: Config) -> None:
        if self.command(config):
            config.drop([self.table, NAME])


@dataclass(frozen=True)
class Hooks:
    line: str
    matchers: Mapping[str, str]
    """By event; empty to match everything."""
    timeout: int
    flat: bool = False
    """Cursor's layout: no groups, and a version beside the hooks."""
    typed: bool = False
    """Whether a flat hook names its type, as Copilot's must."""
    label = "hooks"

    def commands(self, config: Config) -> list[list[str]]:
        return [_words(config.get([*keys, "command"])) for keys in self._ours(config)]

    def add(self, config: Config) -> None:
        for keys in reversed(list(self._ours(config))):
            if keys[1] not in self.matchers:
                self._drop(config, keys)
        if self.flat and config.get(["version"]) is None:
            config.put(["version"], 1)
        present = {keys[1]: keys for keys in self._ours(config)}
        for event, matcher in self.matchers.items():
            if event in present:
                keys = present[event]
                config.put([*keys, "command"], self.line)
                if matcher and (self.flat or len(config.get(keys[:-1])) == 1):
                    config.put([*keys[:3], "matcher"], matcher)
                continue
            hook = {"command": self.line, "timeout": self.timeout}
            hook = {"type": "command", **hook} if self.typed or not self.flat else hook
            item = ({"matcher": matcher} if matcher else {}) | (hook if self.flat else {"hooks": [hook]})
            # At the end, since Codex ties its trust in the user's own hooks to their places.
            config.put(["hooks", event, len(config.get(["hooks", event]) or [])], item)

    def remove(self, config: Config) -> None:
        ours = list(self._ours(config))
        for keys in reversed(ours):
            self._drop(config, keys)
        if ours and self.flat and list(config.data) == ["version"]:
            config.drop(["version"])

    def _drop(self, config: Config, keys: Keys) -> None:
        is_alone = not self.flat and len(config.get(keys[:-1])) == 1
        config.drop(keys[:3] if is_alone else keys)

    def _ours(self, config: Config) -> Iterator[Keys]:
        events = config.get(["hooks"])
        for event in events if isinstance(events, dict) else ():
            places = _items(config, ["hooks", event])
            if not self.flat:
                places = [hook for group in places for hook in _items(config, [*group, "hooks"])]
            yield from (keys for keys in places if self._is_ours(_words(config.get([*keys, "command"]))))

    def _is_ours(self, words: list[str]) -> bool:
        # A line that runs something else as well is the user's own.
        compound = any(word in ("&&", "||", "|") or word.endswith(";") for word in words)
        return words[-2:] == _words(self.line)[-2:] and starts_locator(words, "hook") and not compound


@dataclass(frozen=True)
class Listed:
    """Our name in a list."""

    keys: tuple[str, ...]
    label: str

    def add(self, config: Config) -> None:
        names = config.get(self.keys) or []
        if NAME not in _as_list(names):
            config.put([*self.keys, len(_as_list(names))], NAME)

    def remove(self, config: Config) -> None:
        for keys in reversed(_items(config, self.keys)):
            if config.get(keys) == NAME:
                config.drop(keys)


def _items(config: Config, keys: Keys) -> list[Keys]:
    items = config.get(keys)
    return [[*keys, index] for index in range(len(items))] if isinstance(items, list) else []


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _words(line: object) -> list[str]:
    try:
        return shlex.split(line) if isinstance(line, str) else []
    except ValueError:
        return []
