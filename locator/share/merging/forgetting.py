"""What tombstones mean among several people.

"Forget everything before May" speaks for its author alone. In a remote, and in a teammate's store, it
removes that person's turns and nobody else's.
"""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Sequence

from locator.identity.people import People
from locator.memory.entries import MARK, VERSION
from locator.sessions.storing.writing import Writer
from locator.share.formats import wire
from locator.store.cache import LISTED
from locator.store.sqlite import meta
from locator.store.tombstones import ForgottenTexts, Tombstone

THEIR_BEFORE = "their-before"
"""How another person's "before" is stored here."""
HELD_HERE = """SELECT s.n FROM sessions s JOIN session_sources f ON f.session = s.agent || ':' || s.id
    JOIN sources USING (path) WHERE NOT imported"""
"""The sessions that agents on this machine held, whoever's copy of a turn has won since."""
AGES = ("before", THEIR_BEFORE)
_REPLICA_IN_NAME = re.compile(r" \((?:[0-9a-f]{16})?\)$")


def as_shared(stone: Tombstone) -> Tombstone:
    """Older releases take a "before" under their user's name for their own, so its name is made unique."""
    if stone.kind not in AGES:
        return stone
    return stone._replace(kind="before", owner=f"{author_name(stone)} ({stone.replica})")


def author_name(stone: Tombstone) -> str:
    return _REPLICA_IN_NAME.sub("", stone.owner)


def titles_by_age(stones: Collection[Tombstone]) -> set[Tombstone]:
    """Those that were made along with a "before", and so speak for its author alone."""
    moments = {stone.time for stone in stones if stone.kind in AGES}
    return {stone for stone in stones if stone.kind == "title" and stone.time in moments}


class Sieve:
    """Applies tombstones to records that are outside the store."""

    def __init__(self, stones: Iterable[Tombstone], people: People | None = None) -> None:
        def authors(stone: Tombstone) -> set[str]:
            return people.replicas_of(stone.replica) if people else {stone.replica}

        shared = [as_shared(stone) for stone in stones]
        titles = titles_by_age(shared)
        self._keys = {(stone.kind, stone.key) for stone in shared if stone not in titles}
        self._ages = [(float(stone.key), authors(stone)) for stone in shared if stone.kind == "before"]
        self._old_titles = {stone.key: authors(stone) for stone in titles}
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
            record["time"] < limit and record["replica"] in authors for limit, authors in self._ages
        )

    def what_remains(self, record: wire.Record) -> wire.Record | None:
        if self.is_forgotten(record):
            return None
        if record["type"] == wire.SESSION:
            key = wire.label(record).parent
            if ("title", key) in self._keys or record["replica"] in self._old_titles.get(key, ()):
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
    count, people = 0, People(db, meta(db, "replica"), "")
    for stone in stones:
        if stone.kind != THEIR_BEFORE:
            continue
        authors = json.dumps(list(people.replicas_of(stone.replica) - people.mine))
        query = (
            f"SELECT id FROM turns WHERE time < ? AND replica IN {LISTED} AND session NOT IN ({HELD_HERE})"
        )
        turns = db.execute(query, (float(stone.key), authors))
        count += Writer(db).erase([stone._replace(kind="turn", key=id) for (id,) in turns.fetchall()])[0]
    return count
