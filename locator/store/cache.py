"""SQLite databases that can be rebuilt: one from another version, or a corrupt one, is thrown away."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TypeVar

from locator.store.files import locked, remove
from locator.store.sqlite import connect, require_extensions

T = TypeVar("T")
LISTED = "(SELECT value FROM json_each(?))"
"""For `IN`: the values of one parameter that holds a JSON list."""
_SYNCHRONOUS = "PRAGMA synchronous = NORMAL"


def is_corruption(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    damaged = ("no such table", "malformed", "Could not decode", "vtable constructor", "invalid fts5")
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or any(s in str(error) for s in damaged)


@contextmanager
def transaction(db: sqlite3.Connection, *, write: bool = True) -> Iterator[None]:
    """All or nothing; without `write`, one consistent view for several reads."""
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        db.execute("COMMIT")
    except BaseException:
        if db.in_transaction:
            db.execute("ROLLBACK")
        raise


class CacheDatabase:
    """Opened anew for each piece of work, so any thread may use it and a rebuild needs no restart."""

    def __init__(self, file: Path, schema: str, version: str) -> None:
        self.file = file
        self.creation_lock = file.with_suffix(".create.lock")
        self._schema = schema
        self.stamp = zlib.crc32((version + schema).encode()) >> 1 or 1

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Runs `work` on an autocommit connection; after corruption, once more on an empty database."""
        try:
            with closing(self._open()) as db:
                return work(db)
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
        self.discard()
        with closing(self._open()) as db:
            return work(db)

    def is_current(self, db: sqlite3.Connection) -> bool:
        return bool(db.execute("PRAGMA user_version").fetchone()[0] == self.stamp)

    def create_in(self, db: sqlite3.Connection) -> None:
        require_extensions()
        db.executescript(
            "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
            f"BEGIN; {self._schema}; PRAGMA user_version = {self.stamp}; COMMIT"
        )

    def discard(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            remove(Path(f"{self.file}{suffix}"))

    def _open(self) -> sqlite3.Connection:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        if db := self._open_current():
            return db
        with locked(self.creation_lock):
            if db := self._open_current():
                return db
            self.discard()
            db = self._connect()
            # It is empty, and what a power cut tears is thrown away, so this need not wait for the disk.
            db.execute("PRAGMA synchronous = OFF")
            self.create_in(db)
            db.execute(_SYNCHRONOUS)
            return db

    def _open_current(self) -> sqlite3.Connection | None:
        if not self.file.exists():
            return None
        db = self._connect()
        with ExitStack() as unless_current:
            unless_current.callback(db.close)
            if self.is_current(db):
                unless_current.pop_all()
                return db
        return None

    def _connect(self) -> sqlite3.Connection:
        return connect(self.file, pragmas=_SYNCHRONOUS)
