"""Where a name is defined."""

import posixpath
import sqlite3
from itertools import starmap

from locator.code.indexing.schema import CHUNK_BITS, name_key, name_parts
from locator.code.results import Definition


def definitions(db: sqlite3.Connection, name: str) -> list[Definition]:
    """For `name`, `Class.name` or `path:name`. Names in another case count only if none is exact."""
    path, _, rest = name.partition(":")
    if not (rest and db.execute("SELECT 1 FROM files WHERE path = ?", (path,)).fetchone()):
        path, rest = "", name
    *owners, bare = name_parts(rest) or [rest]
    rows = db.execute(
        f"""SELECT path, name, kind, breadcrumb, start_line, end_line
        FROM symbols JOIN files ON files.id = chunk >> {CHUNK_BITS}
        WHERE (key = ? OR key = ? AND name = ?) AND ? IN ('', path) ORDER BY path, start_line""",
        (name_key(bare), name_key(rest), rest, path),
    )
    found = [one for one in starmap(Definition, rows) if one.name == rest or _is_in(one, owners)]
    return [one for one in found if one.name in (bare, rest)] or found


def _is_in(definition: Definition, owners: list[str]) -> bool:
    around = name_parts(posixpath.splitext(definition.path)[0].replace("/", "."))
    return set(owners) <= {*around, *name_parts(definition.breadcrumb)[:-1]}
