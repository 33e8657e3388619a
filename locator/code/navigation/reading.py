"""The code that a symbol, a path or a place names."""

import sqlite3
from typing import NamedTuple

from locator.code.indexing.roles import roles
from locator.code.navigation.definitions import definitions
from locator.code.navigation.files import text_of
from locator.code.navigation.holders import Holders
from locator.code.results import Definition
from locator.errors import Ambiguous, LocatorError
from locator.place import Place

_NAMED = 10
_SIDELINES = frozenset({"test", "example", "vendored", "header"})


class Code(NamedTuple):
    place: Place
    breadcrumb: str
    text: str
    notes: list[str]


def file_id_of(db: sqlite3.Connection, path: str) -> int | None:
    """Also for a file that was skipped."""
    row = db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
    return row[0] if row else None


def read_place(db: sqlite3.Connection, path: str, place: Place | None) -> Code:
    """All of a file, some lines, or the definition around one line."""
    lines = text_of(db, path).removesuffix("\n").split("\n")
    start, end = (place.start, place.end) if place else (1, len(lines))
    if not 1 <= start <= end:
        raise LocatorError(f"Lines count from 1, and the first comes first: not {start}-{end}.")
    if start > len(lines):
        raise LocatorError(f"{path} has no line {start:,}: its last is {len(lines):,}.")
    holder = Holders(db, file_id_of(db, path) or 0).of(start)
    if place and not place.is_range:
        start, end = holder.start_line, holder.end_line
    end = min(end, len(lines))
    breadcrumb = holder.breadcrumb if place and end <= holder.end_line else ""
    return Code(Place(path, start, end), breadcrumb, "\n".join(lines[start - 1 : end]), [])


def read_symbol(db: sqlite3.Connection, name: str) -> Code | None:
    """Namesakes in tests, and shorter overloads, give way and are named in a note."""
    if not (found := definitions(db, name)):
        return None
    likely = [one for one in found if not roles(one.path, "") & _SIDELINES] or found
    if len({(one.path, one.breadcrumb) for one in likely}) > 1:
        listed = "".join(f"\n  {_place(one)}  {one.breadcrumb}" for one in likely[:_NAMED])
        more = f"\n  and {len(found) - _NAMED:,} more" * (len(likely) > _NAMED)
        choices = {_place(one): one.breadcrumb for one in likely}
        raise Ambiguous(
            f"{name} is defined in {len(found):,} places. Give one of them:{listed}{more}", choices
        )
    chosen = max(likely, key=lambda one: one.end_line - one.start_line)
    code = read_place(db, chosen.path, Place(chosen.path, chosen.start_line, chosen.end_line, True))
    others = [_place(one) for one in found if one is not chosen]
    more = f" and {len(others) - _NAMED:,} more" * (len(others) > _NAMED)
    notes = [f"Also defined at {', '.join(others[:_NAMED])}{more}."] if others else []
    return code._replace(breadcrumb=chosen.breadcrumb, notes=notes)


def _place(definition: Definition) -> str:
    return f"{definition.path}:{definition.start_line}-{definition.end_line}"
