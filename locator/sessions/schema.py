"""The records of conversations, and their ids."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from locator.sessions.model import Block, Role

REPOSITORY = "repository"
"""The owner and the replica of a history that came with the clone."""
COPIER = "specstory"
"""Its sessions are copies of other agents', and have their ids."""


def turn_id(agent: str, native_id: str) -> str:
    return hashlib.sha256(f"{agent}\0{native_id}".encode(errors="replace")).hexdigest()[:16]


def session_key(agent: str, session: str) -> str:
    """Names a session in tombstones and in the list of changes."""
    return f"{agent}:{session}"


@dataclass(frozen=True, slots=True)
class SessionRecord:
    agent: str
    id: str
    """The agent's own."""
    root: str = ""
    """The checkout in which it ran, on the machine where it ran."""
    branch: str = ""
    title: str = ""
    forked_from: str = ""
    owner: str = ""
    replica: str = ""
    version: int = 0
    """The higher one wins a merge. 0 stands in for a session of which only turns have arrived."""

    @property
    def key(self) -> str:
        return session_key(self.agent, self.id)


@dataclass(frozen=True, slots=True)
class TurnRecord:
    """A turn as it is stored and shared: redacted, with paths from the repository's root."""

    id: str
    agent: str
    session: str
    role: Role
    time: float
    seq: int
    """Orders the turns of a session that have the same time."""
    blocks: tuple[Block, ...]
    """A call or an edit has the `ok` of its result. A path outside the repository is absolute."""
    subagent: str = ""
    owner: str = ""
    replica: str = ""
    version: int = 1
    claim: float = 0.0
    """Of the sessions that repeat a turn (forks, resumes), the one with the lowest claim holds it."""

    @property
    def text(self) -> str:
        """What was said in it, without thinking and tool traffic."""
        return "\n\n".join(block.text for block in self.blocks if block.kind == "text")

    @property
    def content(self) -> list[tuple[str, ...]]:
        """What a copy of it has too, whatever ids it is given."""
        return [(block.kind, block.origin, block.path, block.text) for block in self.blocks]


def fingerprint(turn: TurnRecord) -> str:
    """In the form of an id. A tombstone for it keeps out the copy that a later fork gives a new id."""
    return turn_id(turn.agent, json.dumps([round(turn.time * 1000), turn.content]))
