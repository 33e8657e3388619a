"""The two records that memory is made of, as they are stored and shared. Neither is ever edited."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

VERSION, MARK = "memory", "memory-mark"
"""Their `type`, and their kind in the list of changes. The tombstone of a memory has the kind `VERSION`."""
STATES = ("active", "done", "retired", "moved")
VERDICTS = ("accept", "reject")
COUNTERS = ("use", "success", "failure", "seen-success", "seen-failure")
SECRET_MARK, FORGOTTEN_MARK = "[REDACTED]", "[FORGOTTEN]"
HIDDEN = re.compile(f"{re.escape(SECRET_MARK)}|{re.escape(FORGOTTEN_MARK)}")
"""What stands in stored code where something was taken out. It is part of the stored format."""


class Anchor(NamedTuple):
    form: str
    """ "symbol", "lines" or "file"."""
    path: str
    start_line: int
    end_line: int
    name: str
    """The symbol, or the one that holds the lines."""
    breadcrumb: str
    text: str
    """The code, redacted."""
    shape: str
    """A fingerprint of it that formatting and comments do not alter."""
    frame: int
    """A checksum of the lines around it."""

    def cleaned(self, clean: Callable[[str], str]) -> Anchor:
        text, shape = clean(self.text), self.shape
        hides_more = len(HIDDEN.findall(text)) > len(HIDDEN.findall(self.text))
        if hides_more and text.count("\n") == self.text.count("\n"):
            # With the rest of the code in plain sight, the fingerprint would confirm guesses at the gap.
            size = len(re.findall(r"\w+|\S", text))
            shape = f"{size}:0:{derived_id(text)}"
        path, name, breadcrumb = map(clean, (self.path, self.name, self.breadcrumb))
        return self._replace(path=path, name=name, breadcrumb=breadcrumb, text=text, shape=shape)


@dataclass(frozen=True)
class Version:
    id: str
    memory: str
    kind: str
    text: str
    parents: tuple[str, ...] = ()
    time: float = 0.0
    source: str = "user"
    owner: str = ""
    replica: str = ""
    proposed: bool = False
    """It counts only once a mark accepts it."""
    state: str = "active"
    why: str = ""
    key: str = ""
    tags: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    pinned: bool = False
    anchors: tuple[Anchor, ...] = ()
    branch: str = ""
    commit: str = ""
    session: str = ""
    turn: str = ""
    promote: bool = False
    """Whoever accepts it copies it to their machine-wide store."""
    reason: str = ""
    merged_into: str = ""

    @property
    def content(self) -> tuple[object, ...]:
        """Versions that agree in this say the same."""
        places = tuple((anchor.path, anchor.shape) for anchor in self.anchors)
        return (self.text, self.why, self.tags, self.triggers, self.pinned, self.state, places)

    @property
    def searched(self) -> str:
        """What is embedded."""
        return "\n".join(filter(None, (self.key if self.kind == "fact" else "", self.text, self.why)))

    def cleaned(self, clean: Callable[[str], str]) -> Version:
        """With `clean` applied to every piece of free text."""
        return replace(
            self,
            text=clean(self.text),
            why=clean(self.why),
            key=clean(self.key),
            reason=clean(self.reason),
            branch=clean(self.branch),
            tags=tuple(map(clean, self.tags)),
            triggers=tuple(map(clean, self.triggers)),
            anchors=tuple(anchor.cleaned(clean) for anchor in self.anchors),
        )


@dataclass(frozen=True)
class Mark:
    """A verdict on a version, or one replica's count of something, of which the higher wins a merge."""

    id: str
    memory: str
    action: str
    time: float
    source: str = "user"
    owner: str = ""
    replica: str = ""
    version: str = ""
    count: int = 1


Entry = Version | Mark


def new_id() -> str:
    return os.urandom(8).hex()


def derived_id(*parts: object) -> str:
    """The same on every machine."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def to_dict(entry: Entry) -> dict[str, Any]:
    if isinstance(entry, Mark):
        return {"type": MARK, **vars(entry)}
    lists = {name: list(getattr(entry, name)) for name in ("parents", "tags", "triggers")}
    return {"type": VERSION, **vars(entry), **lists, "anchors": [one._asdict() for one in entry.anchors]}


def from_dict(record: Mapping[str, Any]) -> Entry:
    """For records that we stored. `exchange.checked` takes those from elsewhere."""
    values = {name: value for name, value in record.items() if name != "type"}
    if record["type"] == MARK:
        return Mark(**values)
    values |= {name: tuple(values[name]) for name in ("parents", "tags", "triggers")}
    values["anchors"] = tuple(Anchor(**one) for one in values["anchors"])
    return Version(**values)
