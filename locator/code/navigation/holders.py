"""Which symbol or section a line is in."""

import sqlite3
from dataclasses import replace
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from locator.code.indexing.schema import chunk_ids
from locator.code.results import CodeHit

_OUTSIDE_SYMBOLS = "('section', 'code', 'text')"
# Their members are hits of their own, so nobody takes a hit on the header for the whole.
_CONTAINERS = ("class", "type", "module")


class Holder(NamedTuple):
    name: str
    kind: str
    breadcrumb: str
    start_line: int
    end_line: int


class Holders:
    def __init__(self, db: sqlite3.Connection, file_id: int) -> None:
        self._db, self._ids = db, chunk_ids(file_id)

    def of(self, line: int) -> Holder:
        """The innermost symbol, or else the line's chunk."""
        return self._by_line.get(line) or Holder("", "code", "", line, line)

    @cached_property
    def _by_line(self) -> dict[int, Holder]:
        columns = "kind, breadcrumb, start_line, end_line"
        chunks = (
            f"SELECT symbol, {columns} FROM chunks WHERE id BETWEEN ? AND ? AND kind IN {_OUTSIDE_SYMBOLS}"
        )
        symbols = (
            f"SELECT name, {columns} FROM symbols WHERE chunk BETWEEN ? AND ? ORDER BY start_line - end_line"
        )
        found: dict[int, Holder] = {}
        for query in (chunks, symbols):
            for holder in starmap(Holder, self._db.execute(query, self._ids)):
                found |= dict.fromkeys(range(holder.start_line, holder.end_line + 1), holder)
        return found


def with_whole(db: sqlite3.Connection, hit: CodeHit) -> CodeHit:
    """A hit on a part of a function gets the lines of all of it."""
    if not hit.symbol or hit.kind in _CONTAINERS:
        return hit
    (file_id,) = db.execute("SELECT id FROM files WHERE path = ?", (hit.path,)).fetchone()
    whole = db.execute(
        """SELECT start_line, end_line FROM symbols WHERE chunk BETWEEN ? AND ? AND breadcrumb = ?
        AND ? BETWEEN start_line AND end_line AND (start_line < ? OR end_line > ?)""",
        (*chunk_ids(file_id), hit.breadcrumb, hit.line, hit.start_line, hit.end_line),
    ).fetchone()
    return replace(hit, part_of=tuple(whole)) if whole else hit
