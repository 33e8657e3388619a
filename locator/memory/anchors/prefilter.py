"""Which anchors could be in a file, told without parsing it. A hook calls this, so it imports little."""

import json
import os
import re
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from locator.store.sqlite import open_read_only

_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,}")
_COMMENT = re.compile(r'""".*?"""|/\*.*?\*/|(?:^|\s)(?:#|//)[^\n]*', re.S)
_NOT_CODE = ("REDACTED", "FORGOTTEN")
_PROBES = 4
_PATIENCE = 0.2
_MOST_BYTES = 2_000_000
_LARGEST_PIECE = 64 << 20

Row = tuple[str, str, str, str]


def probes_of(code: str, name: str) -> list[str]:
    """Its longest identifiers, which go with it wherever it moves."""
    found = set(_WORD.findall(_COMMENT.sub(" ", code)) or _WORD.findall(code)) - {name, *_NOT_CODE}
    return sorted(found, key=lambda word: (-len(word), word))[:_PROBES]


def candidates(rows: Iterable[Row], root: str, path: str, text: str) -> list[str]:
    """The memories that were anchored in a file, or whose code may have moved there."""
    held: set[str] = set()

    def has(words: list[str]) -> bool:
        """The text is cut into words only once it is seen to spell them all."""
        if not held and all(word in text for word in words):
            held.update(_WORD.findall(text))
        return held.issuperset(words)

    found = (
        memory
        for memory, home, name, probes in rows
        if home == path
        or (probes and has(probes.split()))
        or (has([name]) and not os.path.exists(os.path.join(root, home)))
    )
    return list(dict.fromkeys(found))


def anchor_rows(store: str) -> list[Row]:
    """Of `memory.sqlite` at this path. None where it is missing or damaged: `doctor` tells of that."""
    if not os.path.exists(store):
        return []
    with suppress(sqlite3.Error), closing(open_read_only(store, patience=_PATIENCE)) as db:
        return db.execute("SELECT memory, path, name, probes FROM memory_anchors").fetchall()
    return []


def committed_rows(root: str, source: str) -> list[Row]:
    """Of every version in the repository's folder. Nothing is checked, so they only say where to look."""
    top = os.path.realpath(os.path.join(root, source))
    if not source or not top.startswith(root + os.sep):
        return []
    rows = set()
    for line in _lines(os.path.join(top, "parts")):
        if b'"anchors":[{' in line:
            try:
                version = json.loads(line)
                for one in version["anchors"]:
                    probes = " ".join(probes_of(one["text"], one["name"]))
                    rows.add((str(version["memory"]), str(one["path"]), str(one["name"]), probes))
            except (ValueError, KeyError, TypeError, RecursionError):
                continue
    return sorted(rows)


def _lines(parts: str) -> Iterator[bytes]:
    for folder, _, names in os.walk(parts) if not os.path.islink(parts) else ():
        for file in (os.path.join(folder, name) for name in names if name.endswith(".jsonl")):
            with suppress(OSError):
                if stat.S_ISREG((found := os.lstat(file)).st_mode) and found.st_size <= _LARGEST_PIECE:
                    with open(file, "rb") as piece:
                        data = piece.read()
                    if not data.startswith(b'{"'):  # An editor has saved it.
                        from locator.text import decode  # noqa: PLC0415

                        data = (decode(data) or "").encode()
                    yield from data.splitlines()


def _source_setting(root: str) -> str:
    """The settings take long to import, so only for a repository whose own file may name a source."""
    file, written = os.path.join(root, ".locator.toml"), b""
    if os.path.isfile(file):
        with suppress(OSError), open(file, "rb") as stream:
            written = stream.read(_MOST_BYTES).replace(b"\0", b"")
    if b"source" not in written:
        return os.environ.get("LOCATOR_SYNC_SOURCE", "")
    from pathlib import Path  # noqa: PLC0415

    from locator import settings  # noqa: PLC0415

    return settings.load(Path(root)).sync.source


def may_have_anchors(store: str, root: str, path: str) -> bool:
    """False if `Project.anchored(path)` would surely be empty. `path` starts at `root`."""
    if not (rows := anchor_rows(store) + committed_rows(root, _source_setting(root))):
        return False
    try:
        with open(os.path.join(root, path), "rb") as file:
            text = file.read(_MOST_BYTES).replace(b"\0", b"").decode("latin-1")
    except OSError:
        return False
    return bool(candidates(rows, root, path, text))
