"""Opens agents' SQLite databases read-only. They hold credentials too, so they are never copied."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from locator.sessions.readers.source import Source
from locator.store.sqlite import connect
from locator.values import Record, string

MAGIC = b"SQLite format 3\0"

_WRITE_VERSION_AT = 18
_WRITE_AHEAD_LOG = b"\2"
_BUSY_SECONDS = 1.0


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. Any failure is an OSError, as it is for a file."""
    source = Source("", path.resolve())
    before = source.stamp()
    with path.open("rb") as stream:
        logged = stream.read(_WRITE_VERSION_AT + 1)[_WRITE_VERSION_AT:] == _WRITE_AHEAD_LOG
    # With the agent closed there is no log, and even a read-only connection would leave one behind.
    at_rest = logged and not Path(f"{source.path}-wal").exists()
    options = "mode=ro&immutable=1" if at_rest else "mode=ro"
    try:
        with closing(connect(source.path, options, patience=_BUSY_SECONDS)) as database:
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            database.execute("BEGIN")
            yield database
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise OSError(f"cannot read {path}: {error}") from error
    if at_rest and source.stamp() != before:
        raise OSError(f"{path} changed while it was read")


def rows(database: sqlite3.Connection, query: str, *values: object) -> Iterator[Record]:
    """Rows by column name, as columns come and go between an agent's versions."""
    cursor = database.execute(query, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def tables(path: Path) -> set[str]:
    with opened(path) as database:
        return {string(row["name"]) for row in rows(database, "SELECT name FROM sqlite_master")}


def top_session(session: str, parents: dict[str, str]) -> str:
    """The conversation that a subagent works for, through any depth of subagents."""
    seen = {session}
    while (parent := parents.get(session)) and parent not in seen:
        session = parent
        seen.add(session)
    return session
