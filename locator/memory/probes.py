"""Which anchors could be in a file, told without parsing it. A hook calls this, so it imports little."""

import os
import re
import sqlite3
from collections.abc import Iterable

_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,}")
_COMMENT = re.compile(r'""".*?"""|/\*.*?\*/|(?:^|\s)(?:#|//)[^\n]*', re.S)
_NOT_CODE = ("REDACTED", "FORGOTTEN")
_PROBES = 4
_PATIENCE = 0.2
_MOST_BYTES = 2_000_000

Row = tuple[str, str, str, str]


def probes_of(code: str, name: str) -> list[str]:
    """Its longest identifiers, which go with it wherever it moves."""
    found = set(_WORD.findall(_COMMENT.sub(" ", code)) or _WORD.findall(code)) - {name, *_NOT_CODE}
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


def anchor_rows(store: str) -> list[Row]:
    """Of `memory.sqlite` at this path. None where it is missing or damaged: `doctor` tells of that."""
    if not os.path.exists(store):
        return []
    name = store.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    # The second way is for a folder in which the log's index cannot be created.
    for mode in ("mode=ro", "immutable=1"):
        try:
            db = sqlite3.connect(f"file:{name}?{mode}", uri=True, timeout=_PATIENCE)
            try:
                return db.execute("SELECT memory, path, name, probes FROM memory_anchors").fetchall()
            finally:
                db.close()
        except sqlite3.Error:
            continue
    return []


def may_have_anchors(store: str, root: str, path: str) -> bool:
    """False if `Project.anchored(path)` would surely be empty. `path` starts at `root`."""
    if not (rows := anchor_rows(store)):
        return False
    try:
        with open(os.path.join(root, path), "rb") as file:
            text = file.read(_MOST_BYTES).replace(b"\0", b"").decode("latin-1")
    except OSError:
        return False
    return bool(candidates(rows, root, path, text))
