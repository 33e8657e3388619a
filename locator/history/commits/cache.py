"""The cache of commits: messages, changed files and renames, redacted and under the deny list."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from locator import __version__
from locator.search import words
from locator.store.cache import CacheDatabase
from locator.store.sqlite import meta, open_read_only
from locator.workspace import Workspace

T = TypeVar("T")
FILE = "commits.sqlite"
MAX_FILES = 12
"""A commit that changes more is too sweeping to explain any one of them."""
EMBEDDED_CHARACTERS = 600
_SCHEMA = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE commits (
    id INTEGER PRIMARY KEY, sha TEXT NOT NULL UNIQUE, parents INTEGER NOT NULL, author TEXT NOT NULL,
    authored REAL NOT NULL, committed REAL NOT NULL, message TEXT NOT NULL, terms INTEGER NOT NULL,
    files INTEGER NOT NULL, key INTEGER NOT NULL
);
CREATE INDEX commits_by_time ON commits (committed, key);
CREATE INDEX commits_by_key ON commits (key);
CREATE TABLE files (
    commit_id INTEGER NOT NULL, path TEXT NOT NULL, status TEXT NOT NULL, old_path TEXT,
    PRIMARY KEY (commit_id, path)
) WITHOUT ROWID;
CREATE INDEX renames ON files (old_path) WHERE old_path IS NOT NULL;
CREATE VIRTUAL TABLE commit_words USING fts5(words, tokenize = {words.FTS_TOKENIZER});
CREATE TABLE marks (commit_id INTEGER PRIMARY KEY, lines TEXT NOT NULL);
CREATE TABLE diffed (sha TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE file_diffs (id INTEGER PRIMARY KEY, sha TEXT NOT NULL, path TEXT NOT NULL);
CREATE TABLE line_changes (
    mark INTEGER NOT NULL, diff INTEGER NOT NULL, added INTEGER NOT NULL, PRIMARY KEY (mark, diff)
) WITHOUT ROWID
"""


class CommitCache:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.database = CacheDatabase(workspace.cache_dir / FILE, _SCHEMA, str(words.VERSION))

    def read(self, work: Callable[[sqlite3.Connection], T], otherwise: T) -> T:
        return read_cache(self.database, work, otherwise)

    def meta(self, name: str) -> str:
        return self.read(lambda db: meta(db, name), "")

    def is_current(self) -> bool:
        return self.meta("refs") == self.refs_stamp()

    def refs_stamp(self) -> str:
        """Changes when a branch or a checkout's HEAD does. It costs a few `stat` calls and no process."""
        common = self.workspace.common_dir or self.workspace.root
        names = ("HEAD", "packed-refs", "shallow", "reftable/tables.list")
        files = [*(str(common / name) for name in names), *_files_under(common / "refs" / "heads")]
        with suppress(OSError):
            for linked in os.scandir(common / "worktrees"):
                files += [os.path.join(linked.path, name) for name in ("HEAD", "reftable/tables.list")]
        found = []
        for file in files:
            with suppress(OSError):
                status = os.stat(file)
                found.append(status.st_mtime_ns ^ status.st_ino)
        return f"{len(found)}:{sum(found)}:{self.workspace.settings.privacy}:{__version__}"


def read_cache(database: CacheDatabase, work: Callable[[sqlite3.Connection], T], otherwise: T) -> T:
    """Never writes, and takes a missing, outdated or damaged database for an empty one."""
    with suppress(sqlite3.DatabaseError):
        if database.file.exists():
            with closing(open_read_only(database.file)) as db:
                if database.is_current(db):
                    return work(db)
    return otherwise


def cached_rows(database: CacheDatabase, query: str, *values: object) -> list[Any]:
    found: list[Any] = read_cache(database, lambda db: db.execute(query, values).fetchall(), [])
    return found


def _files_under(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        yield from (os.path.join(parent, name) for name in names)
