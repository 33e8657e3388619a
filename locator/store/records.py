"""`memory.sqlite`: what cannot be rebuilt. So it is migrated, backed up, and never thrown away."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from locator.errors import LocatorError
from locator.git import git_line
from locator.identity.registry import FILE_NAME as FILE_NAME
from locator.store.cache import transaction
from locator.store.files import locked
from locator.store.sqlite import BUSY_SECONDS, connect, meta, open_read_only, set_meta
from locator.text import storable
from locator.workspace import writable

FORMAT = 1
"""Raised only when older releases must keep out of the whole file. A part's version is its migrations."""
SCRUB_OWED = "scrub owed"
_BACKUPS_KEPT = 3
# Ids are hashes, so each transaction of an import touches pages all over their indexes. With SQLite's small
# cache and short log, those are read and written again and again, the more the larger the store is.
_FOR_A_RUN = "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 32000"


class ReadOnlyStore(LocatorError):
    """The store cannot be written from here. It can still be read."""


class Migration(NamedTuple):
    name: str
    change: str | Callable[[sqlite3.Connection], None]
    """SQL statements, or a function. It runs in one transaction with the row that records it."""


class Part(NamedTuple):
    """The tables of one feature. Once released, its list of migrations only ever grows at the end."""

    name: str
    migrations: tuple[Migration, ...]


_BASE_TABLES = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('replica', lower(hex(randomblob(8))));
CREATE TABLE write_log (
    seq INTEGER PRIMARY KEY, time REAL NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
    subject TEXT NOT NULL, count INTEGER NOT NULL
);
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, id TEXT NOT NULL, UNIQUE (kind, id)
);
CREATE TABLE tombstones (
    kind TEXT NOT NULL, key TEXT NOT NULL, time REAL NOT NULL, owner TEXT NOT NULL, replica TEXT NOT NULL,
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;
"""
_BASE = Part("records", (Migration("first tables", _BASE_TABLES),))


def owe_scrub(db: sqlite3.Connection) -> None:
    """Notes, in the transaction that forgets something, that its traces are still to be cleared."""
    set_meta(db, SCRUB_OWED, os.urandom(8).hex())


class Records:
    """The store in a folder, with the parts that the caller uses; other parts' tables are left alone.

    It is opened anew for each piece of work, so any thread may use it.
    """

    def __init__(self, folder: Path, *parts: Part, checkout: Path | None = None) -> None:
        self.folder = folder
        self.file = folder / FILE_NAME
        self._suspect = folder / "damage.seen"
        self._parts = (_BASE, *parts)
        self._checkout = checkout
        self._thread = threading.local()

    @cached_property
    def replica(self) -> str:
        """Tells this store from its copies on other machines."""
        with self.reading() as db:
            return meta(db, "replica")

    @cached_property
    def owner(self) -> str:
        """The name that records made here carry: git's user.name, or else the login name."""
        name = git_line(self._checkout, "config", "user.name") if self._checkout else ""
        return storable(name or os.environ.get("USER") or os.environ.get("USERNAME") or "unknown")

    @cached_property
    def person(self) -> str:
        """What this user's machines have in common, or "" where nothing tells them from other people's."""
        from locator.identity.people import person_at  # noqa: PLC0415

        return person_at(self._checkout or Path.home())

    def can_write(self) -> bool:
        return writable(self.folder) and (not self.file.exists() or os.access(self.file, os.W_OK))

    def require_writable(self) -> None:
        if not self.can_write():
            raise ReadOnlyStore(
                f"{self.folder} cannot be written from here, as in an agent's sandbox. Use locator's MCP "
                "tools, run the command in a terminal of your own, or set LOCATOR_DATA_DIR."
            )

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. Works where nothing can be written, and where there is no store yet."""
        with self._explained(), self._kept_or(self._open_any) as db, transaction(db, write=False):
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction: all of it is stored, or none. Writers wait their turn; do not nest them."""
        self.require_writable()
        with self._explained(), self._kept_or(self._open) as db, transaction(db):
            yield db

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """For a run of transactions. They share a connection, and the log is seldom folded in."""
        outer = getattr(self._thread, "kept", None)
        with self._explained(), nullcontext(outer) if outer else closing(self._open_any()) as db:
            if not outer:
                db.executescript(_FOR_A_RUN)
            self._thread.kept = db
            try:
                yield
            finally:
                self._thread.kept = outer

    def verify(self) -> None:
        """Reads every page, and raises if one is damaged."""
        with self.reading() as db:
            if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise self._damaged(verdict)
        with suppress(OSError):
            self._suspect.unlink()

    def probe(self) -> None:
        """A quick `verify`: tries each keyword index, and reads every page only if damage was met before."""
        if self._suspect.exists():
            self.verify()
        with self.reading() as db:
            for name in _keyword_indexes(db):
                db.execute(f'SELECT rowid FROM "{name}" (?) LIMIT 1', ("code",)).fetchall()

    def backup(self, reason: str) -> Path:
        """Copies the store into `backups/`, which keeps the newest few."""
        self.require_writable()
        with self._explained(), closing(self._open()) as db, locked(self.folder / "upkeep.lock"):
            return self._backup(db, reason)

    def scrub(self) -> None:
        """Clears deleted text out of keyword indexes, free pages and the log, and removes the backups."""
        self.require_writable()
        with self._explained(), closing(self._open()) as db, locked(self.folder / "upkeep.lock"):
            for name in _keyword_indexes(db):
                db.execute(f'INSERT INTO "{name}" ("{name}") VALUES (\'optimize\')')
            db.execute("VACUUM")
            for backup in (self.folder / "backups").glob("*"):
                backup.unlink()
            deadline = time.monotonic() + BUSY_SECONDS
            while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise LocatorError(
                        f"Another program is reading {self.file}, so its log still holds what was "
                        "forgotten. Close that program and run `locator index`."
                    )
                time.sleep(0.05)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            raise self._damaged(str(error)) from None

    def _damaged(self, cause: str) -> LocatorError:
        with suppress(OSError):
            self._suspect.touch(0o600)
        return LocatorError(
            f"{self.file} is damaged ({cause}), and was left as it is. Put a copy from "
            f"{self.folder / 'backups'} in its place, or move it aside and run `locator index`."
        )

    def _kept_or(
        self, opened: Callable[[], sqlite3.Connection]
    ) -> AbstractContextManager[sqlite3.Connection]:
        kept = getattr(self._thread, "kept", None)
        return nullcontext(kept) if kept and not kept.in_transaction else closing(opened())

    def _open_any(self) -> sqlite3.Connection:
        return self._open() if self.can_write() else self._open_read_only()

    def _open(self) -> sqlite3.Connection:
        if not self.file.exists():
            self._create()
        db = connect(self.file, pragmas="PRAGMA secure_delete = ON")
        try:
            if self._pending(db):
                with locked(self.folder / "upkeep.lock"):
                    self._migrate(db, back_up=True)
        except BaseException:
            db.close()
            raise
        return db

    def _create(self) -> None:
        """Owner-only from the start, since SQLite gives the log the same permissions."""
        with locked(self.folder / "upkeep.lock"):
            if not self.file.exists():
                draft = self.file.with_suffix(".new")
                draft.unlink(missing_ok=True)
                draft.touch(0o600)
                connect(draft, pragmas="PRAGMA journal_mode = WAL").close()
                draft.replace(self.file)

    def _open_read_only(self) -> sqlite3.Connection:
        copy = connect(":memory:")
        if os.path.exists(self.file):
            db = open_read_only(self.file)
            if not self._pending(db):
                copy.close()
                return db
            with closing(db):
                db.backup(copy)
        self._migrate(copy, back_up=False)
        return copy

    def _pending(self, db: sqlite3.Connection) -> list[tuple[Part, Migration]]:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        done = set(db.execute("SELECT part, name FROM migrations")) if 0 < version <= FORMAT else set()
        known = {(part.name, step.name): (part, step) for part in self._parts for step in part.migrations}
        ours = {part.name for part in self._parts}
        if version > FORMAT or any(part in ours for part, _ in done - known.keys()):
            raise LocatorError(f"{self.file} was written by a newer locator. Upgrade locator to use it.")
        return [step for name, step in known.items() if name not in done]

    def _migrate(self, db: sqlite3.Connection, *, back_up: bool) -> None:
        begun: set[str] = set()
        for part, step in self._pending(db):
            if step is part.migrations[0]:
                begun.add(part.name)
            elif back_up and part.name not in begun:
                self._backup(db, f"before {part.name} {step.name}")
            with transaction(db):
                db.execute("CREATE TABLE IF NOT EXISTS migrations (part, name, PRIMARY KEY (part, name))")
                if isinstance(step.change, str):
                    for statement in _statements(step.change):
                        db.execute(statement)
                else:
                    step.change(db)
                db.execute("INSERT INTO migrations VALUES (?, ?)", (part.name, step.name))
                db.execute(f"PRAGMA user_version = {FORMAT}")

    def _backup(self, db: sqlite3.Connection, reason: str) -> Path:
        folder = self.folder / "backups"
        folder.mkdir(mode=0o700, exist_ok=True)
        draft = folder / "unfinished"
        draft.unlink(missing_ok=True)
        draft.touch(0o600)
        with closing(connect(draft)) as copy:
            db.backup(copy)
        name = "".join(letter if letter.isalnum() else "-" for letter in reason)
        file = draft.replace(folder / f"{time.time_ns()}-{name}.sqlite")
        for old in sorted(folder.glob("*.sqlite"))[:-_BACKUPS_KEPT]:
            old.unlink()
        return file


def _keyword_indexes(db: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING fts5%'"
    return [name for (name,) in db.execute(query)]


def _statements(script: str) -> Iterator[str]:
    """One by one, since `executescript` would commit the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
