"""The stores on this machine, and the checkouts that use each.

A checkout points at its store, and the store has a note on the checkout. While the two agree, finding
the project reads three small files and runs nothing.
"""

from __future__ import annotations

import json
import os
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from locator.identity.marks import digest
from locator.paths import sqlite_uri

PLAIN_FOLDER = ".locator"
FILE_NAME = "memory.sqlite"
POINTER = "project"
WRITTEN_IN = "project.folder"
"""Beside the pointer: the checkout's folder when it was written. In a copy it names the original."""
PROJECT_ID = re.compile(r"[0-9a-f]{16}")


class Site(NamedTuple):
    """A checkout as it is on disk."""

    root: Path
    common_dir: Path | None
    own_dir: Path

    @property
    def folder(self) -> str:
        """The same for all worktrees of a repository."""
        common = self.common_dir
        return str(self.root if common is None else common.parent if common.name == ".git" else common)

    def stamp(self) -> str:
        """Changes when the origin may have, and with the first commit."""
        if self.common_dir is None:
            return ""
        flags = [os.path.exists(self.common_dir / name) for name in ("logs/HEAD", "shallow")]
        with suppress(OSError):
            config = os.stat(self.common_dir / "config")
            return f"{config.st_mtime_ns} {config.st_size} {flags}"
        return str(flags)


class Checkout(NamedTuple):
    """A store's note on a checkout. It outlasts the checkout."""

    store: str
    folder: str
    pointer: str
    stamp: str
    url: str
    """A hash of the origin as it is spelt."""
    origin: str
    roots: list[str]
    since: float
    joined: bool
    """It came to a store that another checkout had begun."""
    left: list[str]
    """Stores that it, or the checkout that it is a copy of, used before."""
    replaces: list[str]
    """Stores of whatever was in its folder before it."""
    arrived: float
    """When it took the folder over from them, as nearly as can be told."""

    @property
    def is_live(self) -> bool:
        return read_pointer(Path(self.pointer)) == self.store


class Registry:
    def __init__(self, data_home: Path) -> None:
        self.home = data_home
        self.lock = data_home / "origins" / "choosing.lock"

    def folder(self, store: str) -> Path:
        return self.home / "projects" / store

    def stores(self) -> list[str]:
        return sorted(one.name for one in self.home.glob("projects/*") if PROJECT_ID.fullmatch(one.name))

    def settled(self, site: Site) -> str | None:
        """The checkout's store, if nothing that decides it has changed. This counts as a use."""
        store = read_pointer(site.own_dir / POINTER)
        note = self.checkout(store, site.folder) if store else None
        if not note or note.stamp != site.stamp() or written_in(site.own_dir) != site.folder:
            return None
        with suppress(OSError):
            os.utime(self._file(note.store, note.folder))
        return store

    def checkout(self, store: str, folder: str) -> Checkout | None:
        return _read_note(store, self._file(store, folder))

    def checkouts(self, store: str) -> list[Checkout]:
        notes = (_read_note(store, file) for file in sorted(self.folder(store).glob("checkouts/*.json")))
        return [note for note in notes if note]

    def last_use(self, note: Checkout) -> float:
        return self._file(note.store, note.folder).stat().st_mtime

    def save(self, note: Checkout) -> None:
        """The pointer comes last, so that after a kill the choice is made again."""
        file, pointer = self._file(note.store, note.folder), Path(note.pointer)
        for folder in (self.folder(note.store), file.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder(note.store) / ".gitignore").write_text("*\n")  # The data folder may lie in a checkout.
        _replace(file, json.dumps(note._asdict()).encode())
        _replace(pointer, f"{note.store}\n".encode())
        _replace(pointer.with_name(WRITTEN_IN), os.fsencode(note.folder))

    def ask(self, store: str, query: str, *values: object) -> list[Any]:
        """The first column of a query on a store, which is never changed. None of it if that fails."""
        uri = sqlite_uri(self.folder(store) / FILE_NAME, "mode=ro")
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as db:
            return [row[0] for row in db.execute(query, values)]
        return []

    def memories(self, store: str) -> int:
        return int(sum(self.ask(store, "SELECT count(*) FROM memories")))

    def sessions(self, store: str) -> int:
        return int(sum(self.ask(store, "SELECT count(*) FROM sessions WHERE turns")))

    def is_empty(self, store: str) -> bool:
        """A store that cannot be read is not."""
        if not (self.folder(store) / FILE_NAME).exists():
            return True
        tables = ("memories", "turns", "tombstones", "remotes")
        is_readable = self.ask(store, "SELECT count(*) FROM meta")
        return bool(is_readable) and not any(self.ask(store, f"SELECT 1 FROM {t} LIMIT 1") for t in tables)

    def folders_read(self, store: str) -> list[str]:
        """Those whose sessions it has looked for. A store without notes has no other trace of them."""
        return self.ask(store, "SELECT root FROM checkouts")

    def _file(self, store: str, folder: str) -> Path:
        return self.folder(store) / "checkouts" / f"{digest(folder)}.json"


def read_pointer(pointer: Path) -> str | None:
    try:
        text = pointer.read_text(errors="replace").strip()
    except OSError:
        return None
    return text if PROJECT_ID.fullmatch(text) else None


def written_in(own_dir: Path) -> str:
    try:
        return os.fsdecode((own_dir / WRITTEN_IN).read_bytes())
    except OSError:
        return ""


def _read_note(store: str, file: Path) -> Checkout | None:
    try:
        fields = json.loads(file.read_bytes()) | {"store": store}
        return Checkout(*(fields[name] for name in Checkout._fields))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _replace(file: Path, data: bytes) -> None:
    draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}.tmp")
    draft.write_bytes(data)
    draft.replace(file)
