"""Which anchors could be in a file, told without parsing it. A hook calls this, so it imports little."""

import os
import re
import sqlite3
from collections.abc import Iterable

_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,}")
_COMMENT = re.compile(r'""".*?"""|/\*.*?\*/|(?:^|\s)(?:#|//)[^\n]*', re.S)
_PROBES = 4
_MOST_BYTES = 2_000_000

Row = tuple[str, str, str, str]
ROWS = "SELECT memory, path, name, probes FROM memory_anchors"


def probes_of(code: str, name: str) -> list[str]:
    """Its longest identifiers, which go with it wherever it moves."""
    found = set(_WORD.findall(_COMMENT.sub(" ", code)) or _WORD.findall(code)) - {name}
    return sorted(found, key=lambda word: (-len(word), word))[:_PROBES]


def candidates(rows: Iterable[Row], root: str, path: str, text: str) -> list[str]:
    """The memories that were anchored in a file, or whose code may have moved there."""
    held = set(_WORD.findall(text))
    found = (
        memory
        for memory, home, name, probes in rows
        if home == path
        or (probes and held.issuperset(probes.split()))
        or (name in held and not os.path.exists(os.path.join(root, home)))
    )
    return list(dict.fromkeys(found))


def may_have_anchors(store: str, root: str, path: str) -> bool:
    """False if `Project.anchored(path)` would surely be empty. `store` is the path of `memory.sqlite`."""
    if not os.path.exists(store):
        return False
    try:
        db = sqlite3.connect(store, timeout=0)
        try:
            rows = db.execute(ROWS).fetchall()
        finally:
            db.close()
        if not rows:
            return False
        with open(os.path.join(root, path), "rb") as file:
            text = file.read(_MOST_BYTES).replace(b"\0", b"").decode("latin-1")
    except sqlite3.OperationalError as error:
        return "no such table" not in str(error)
    except (OSError, sqlite3.Error):
        return False
    return bool(candidates(rows, root, path, text))
