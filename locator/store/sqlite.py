"""Opens SQLite databases, and keeps their `meta` tables. A hook calls this, so it imports little."""

import os
import sqlite3

BUSY_SECONDS = 120
_IN_A_URI = str.maketrans({"%": "%25", "?": "%3f", "#": "%23"})


def connect(
    file: str | os.PathLike[str], options: str = "", *, patience: float = BUSY_SECONDS, pragmas: str = ""
) -> sqlite3.Connection:
    """In autocommit mode. `options` are those of a URI, such as "mode=rw", which never creates the file."""
    # After an empty host, so that a path may itself begin with two slashes.
    address = f"file:///{os.path.abspath(file).removeprefix('/').translate(_IN_A_URI)}?{options}"
    db = sqlite3.connect(
        address if options else file, timeout=patience, isolation_level=None, uri=bool(options)
    )
    try:
        db.executescript(pragmas)
    except BaseException:
        db.close()
        raise
    return db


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
