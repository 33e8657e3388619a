"""Opens SQLite databases, and keeps their `meta` tables. A hook calls this, so it imports little."""

import os
import sqlite3
from contextlib import closing

from locator.errors import LocatorError
from locator.paths import sqlite_uri

BUSY_SECONDS = 120
LEAST_VERSION = (3, 32)
"""For `iif`."""


def connect(
    file: str | os.PathLike[str], options: str = "", *, patience: float = BUSY_SECONDS, pragmas: str = ""
) -> sqlite3.Connection:
    """In autocommit mode. `options` are those of a URI, such as "mode=rw", which never creates the file."""
    if sqlite3.sqlite_version_info < LEAST_VERSION:
        raise _unfit("is too old")
    address = sqlite_uri(file, options) if options else file
    db = sqlite3.connect(address, timeout=patience, isolation_level=None, uri=bool(options))
    try:
        db.executescript(pragmas)
    except BaseException:
        db.close()
        raise
    return db


def require_extensions() -> None:
    """Before tables are made. A build of SQLite may leave these out."""
    with closing(connect(":memory:")) as db:
        try:
            db.executescript("CREATE VIRTUAL TABLE words USING fts5 (terms); SELECT json('1')")
        except sqlite3.OperationalError as error:
            raise _unfit(f"lacks an extension ({error})") from None


def _unfit(cause: str) -> LocatorError:
    return LocatorError(
        f"This Python's SQLite, {sqlite3.sqlite_version}, {cause}. locator needs "
        f"{'.'.join(map(str, LEAST_VERSION))} or later, with FTS5 and JSON. Install locator with a Python "
        "that brings its own, as `uv tool install --managed-python` does."
    )


def open_read_only(file: str | os.PathLike[str], *, patience: float = BUSY_SECONDS) -> sqlite3.Connection:
    """Opens a database without changing it, also in a folder where the WAL's index cannot be created."""
    try:
        return connect(file, "mode=ro", patience=patience, pragmas="PRAGMA user_version")
    except sqlite3.OperationalError:
        return connect(file, "immutable=1")


def meta(db: sqlite3.Connection, name: str) -> str:
    row = db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return str(row[0]) if row else ""


def set_meta(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))
