"""The indexed files, and their text as it is stored."""

import sqlite3

from locator.code.indexing.packing import unpacked_lines
from locator.errors import LocatorError


def paths(db: sqlite3.Connection) -> list[str]:
    return [path for (path,) in db.execute("SELECT path FROM files WHERE skipped = '' ORDER BY path")]


def text_of(db: sqlite3.Connection, path: str) -> str:
    query = "SELECT skipped, text FROM files LEFT JOIN texts USING (id) WHERE path = ?"
    skipped, text = db.execute(query, (path,)).fetchone() or ("no such file, or it is ignored", None)
    if skipped:
        raise LocatorError(f"{path} is not indexed: {skipped}.")
    return "\n".join(unpacked_lines(text)) if text else ""
