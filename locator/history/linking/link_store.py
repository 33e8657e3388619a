"""Links, and the words of the requests behind them, worked out ahead. Private, and rebuildable."""

import sqlite3
from contextlib import suppress

from locator.identity.registry import FILE_NAME
from locator.search import words
from locator.store.cache import CacheDatabase
from locator.store.files import locked
from locator.workspace import Workspace

_SCHEMA = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE sessions (key TEXT PRIMARY KEY, state TEXT NOT NULL, ended REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE examined (sha TEXT PRIMARY KEY, committed REAL NOT NULL, stale INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE links (
    sha TEXT NOT NULL, agent TEXT NOT NULL, session TEXT NOT NULL, evidence TEXT NOT NULL,
    PRIMARY KEY (sha, agent, session)
) WITHOUT ROWID;
CREATE TABLE requests (
    id INTEGER PRIMARY KEY, sha TEXT NOT NULL, terms INTEGER NOT NULL, lines TEXT NOT NULL
);
CREATE INDEX requests_of_commit ON requests (sha);
CREATE VIRTUAL TABLE request_words USING fts5(words, tokenize = {words.FTS_TOKENIZER})
"""
_RULES_VERSION = 2
"""Raised when the same commits and conversations would be linked otherwise."""


def links_database(workspace: Workspace) -> CacheDatabase:
    return CacheDatabase(workspace.data_dir / "links.sqlite", _SCHEMA, f"{words.VERSION} {_RULES_VERSION}")


def drop_commit(db: sqlite3.Connection, sha: str) -> None:
    db.execute("DELETE FROM request_words WHERE rowid IN (SELECT id FROM requests WHERE sha = ?)", [sha])
    for table in ("requests", "links", "examined"):
        db.execute(f"DELETE FROM {table} WHERE sha = ?", [sha])


def discard_links(workspace: Workspace) -> None:
    """Waits for a run that may still be writing what has just been forgotten."""
    database = links_database(workspace)
    with locked(database.file.with_suffix(".lock")):
        database.discard()


def inputs_stamp(workspace: Workspace, refs_stamp: str) -> str:
    """Changes when commits or stored conversations do, and is known without opening either."""
    found = [refs_stamp]
    for name in (FILE_NAME, f"{FILE_NAME}-wal"):
        with suppress(OSError):
            status = (workspace.data_dir / name).stat()
            found += [f"{status.st_size}:{status.st_mtime_ns}"] * bool(status.st_size)
    return " ".join(found)
