"""Two lists in `memory.sqlite`: who wrote what, and which records changed. Neither holds any text."""

import sqlite3
import time
from collections.abc import Iterable
from typing import NamedTuple


class Write(NamedTuple):
    time: float
    actor: str
    """ "user", "locator" or "agent:NAME"."""
    action: str
    subject: str
    """An id, never a record's words."""
    records: int


class Change(NamedTuple):
    seq: int
    kind: str
    """ "session", "turn", "tombstone", or another part's own."""
    id: str


def log_write(db: sqlite3.Connection, actor: str, action: str, subject: str = "", count: int = 1) -> None:
    db.execute(
        "INSERT INTO write_log VALUES (NULL, ?, ?, ?, ?, ?)", (time.time(), actor, action, subject, count)
    )


def writes(db: sqlite3.Connection) -> list[Write]:
    """The newest first."""
    query = "SELECT time, actor, action, subject, count FROM write_log ORDER BY seq DESC"
    return [Write(*row) for row in db.execute(query)]


def mark_changed(db: sqlite3.Connection, kind: str, ids: Iterable[str]) -> None:
    """For records that were added, altered or removed. Each keeps only its latest place in the list."""
    db.executemany("INSERT OR REPLACE INTO changes (kind, id) VALUES (?, ?)", ((kind, id) for id in ids))


def changes_since(db: sqlite3.Connection, seq: int, kind: str = "") -> list[Change]:
    query = "SELECT seq, kind, id FROM changes WHERE seq > ? AND ? IN ('', kind) ORDER BY seq"
    return [Change(*row) for row in db.execute(query, (seq, kind))]


def last_change(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM changes").fetchone()[0])
