"""The tables of conversations, and the records that they hold. `n` is a row's number in this store alone."""

import hashlib
import json
import re
from dataclasses import dataclass

from locator.sessions.model import Block, Role
from locator.store.records import Migration, Part

_TABLES = """
CREATE TABLE sessions (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL, id TEXT NOT NULL, root TEXT NOT NULL, branch TEXT NOT NULL, title TEXT NOT NULL,
    forked_from TEXT NOT NULL, owner TEXT NOT NULL, replica TEXT NOT NULL, version INTEGER NOT NULL,
    -- The rest is worked out from the turns. A session that has none is never shown.
    started REAL NOT NULL DEFAULT 0, ended REAL NOT NULL DEFAULT 0, turns INTEGER NOT NULL DEFAULT 0,
    request TEXT NOT NULL DEFAULT '', digest TEXT NOT NULL DEFAULT '{}',
    UNIQUE (id, agent)
);
CREATE TABLE turns (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE, session INTEGER NOT NULL, role TEXT NOT NULL, time REAL NOT NULL,
    seq INTEGER NOT NULL, subagent TEXT NOT NULL, owner TEXT NOT NULL, replica TEXT NOT NULL,
    version INTEGER NOT NULL, claim REAL NOT NULL
);
CREATE INDEX turns_in_order ON turns (session, time, seq, id);
CREATE TABLE blocks (
    n INTEGER PRIMARY KEY,
    turn INTEGER NOT NULL, time REAL NOT NULL, kind TEXT NOT NULL, origin TEXT NOT NULL, tool TEXT NOT NULL,
    call_id TEXT NOT NULL, shell INTEGER NOT NULL, path TEXT NOT NULL, ok INTEGER,
    text TEXT NOT NULL, old_text TEXT NOT NULL
);
CREATE INDEX blocks_of_turn ON blocks (turn);
CREATE INDEX blocks_of_path ON blocks (path, time) WHERE path != '';
CREATE INDEX blocks_of_call ON blocks (call_id) WHERE call_id != '';
CREATE INDEX shell_blocks ON blocks (time) WHERE shell;

-- Pieces of blocks, short enough for the embedder. Tool traffic has no key, and an index of its own.
CREATE TABLE passages (
    n INTEGER PRIMARY KEY,
    turn INTEGER NOT NULL, block INTEGER NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL, key INTEGER
);
CREATE INDEX passages_of_turn ON passages (turn);
CREATE INDEX passages_of_key ON passages (key) WHERE key IS NOT NULL;
CREATE VIRTUAL TABLE said_words USING fts5 (terms, tokenize = 'ascii');
CREATE VIRTUAL TABLE tool_words USING fts5 (terms, tokenize = 'ascii');

-- How far each of the agents' files was read. These three tables belong to this machine.
CREATE TABLE sources (
    path TEXT NOT NULL, imported INTEGER NOT NULL, stamp TEXT NOT NULL, cursor TEXT NOT NULL,
    passed_over INTEGER NOT NULL, skipped TEXT NOT NULL, PRIMARY KEY (path, imported)
) WITHOUT ROWID;
CREATE TABLE session_sources (session TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (session, path));
CREATE TABLE checkouts (root TEXT PRIMARY KEY) WITHOUT ROWID;
"""

SESSIONS = Part("sessions", (Migration("first tables", _TABLES),))

REPOSITORY = "repository"
"""The owner and the replica of a history that came with the clone."""
COPIER = "specstory"
"""Its sessions are copies of other agents', and have their ids."""


def turn_id(agent: str, native_id: str) -> str:
    return hashlib.sha256(f"{agent}\0{native_id}".encode(errors="replace")).hexdigest()[:16]


def session_key(agent: str, session: str) -> str:
    """Names a session in tombstones and in the list of changes."""
    return f"{agent}:{session}"


def short_session(session: str) -> str:
    """Enough of its id to show. Only a random one is told apart by its first eight characters."""
    if re.match(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-", session):
        return session[: 18 if session[14] == "7" else 8]
    return session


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
