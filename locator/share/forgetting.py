"""What tombstones mean among several people.

"Forget everything before May" speaks for its author alone. In a remote, and in a teammate's store, it
removes that person's turns and nobody else's.
"""

import sqlite3
from collections.abc import Iterable, Sequence

from locator.memory.entries import MARK, VERSION
from locator.sessions.writing import Writer
from locator.share import wire
from locator.store.tombstones import ForgottenTexts, Tombstone

THEIR_BEFORE = "their-before"
"""How another person's "before" is stored here."""


def as_stored(stone: Tombstone, owner: str) -> Tombstone:
    return stone._replace(kind=THEIR_BEFORE) if stone.kind == "before" and stone.owner != owner else stone


def as_shared(stone: Tombstone) -> Tombstone:
    return stone._replace(kind="before") if stone.kind == THEIR_BEFORE else stone


class Sieve:
    """Applies tombstones to records that are outside the store."""

    def __init__(self, stones: Iterable[Tombstone]) -> None:
        shared = [as_shared(stone) for stone in stones]
        self._keys = {(stone.kind, stone.key) for stone in shared}
        self._ages = [stone for stone in shared if stone.kind == "before"]
        self._texts = {stone.key: ForgottenTexts([stone]) for stone in shared if stone.kind == "text"}
        self.texts_found: set[str] = set()
        """The keys of the tombstones whose text has turned up."""

    def is_forgotten(self, record: wire.Record) -> bool:
        kind = record["type"]
        if kind not in (wire.TURN, wire.SESSION, VERSION, MARK):
            return False
        parent = (VERSION if kind in (VERSION, MARK) else "session", wire.label(record).parent)
        if parent in self._keys or (kind == wire.TURN and ("turn", record["id"]) in self._keys):
            return True
        return kind == wire.TURN and any(
            record["time"] < float(stone.key)
            and (record["owner"] == stone.owner or record["replica"] == stone.replica)
            for stone in self._ages
        )

    def what_remains(self, record: wire.Record) -> wire.Record | None:
        if self.is_forgotten(record):
            return None
        if record["type"] == wire.SESSION and ("title", wire.label(record).parent) in self._keys:
            record = record | {"title": ""}
        return wire.map_text(record, self._mask) if self._texts else record

    def _mask(self, text: str) -> str:
        masked = text
        for key, forgotten in self._texts.items():
            if forgotten.mask(text) != text:
                self.texts_found.add(key)
                masked = forgotten.mask(masked)
        return masked


def erase_theirs(db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
    """Removes what other people have forgotten by age, and counts it."""
    count = 0
    for stone in stones:
        if stone.kind != THEIR_BEFORE:
            continue
        whose = (float(stone.key), stone.owner, stone.replica)
        turns = db.execute("SELECT id FROM turns WHERE time < ? AND (owner = ? OR replica = ?)", whose)
        count += Writer(db).erase([stone._replace(kind="turn", key=id) for (id,) in turns.fetchall()])[0]
    return count
