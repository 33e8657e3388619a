"""Other people's deletions that were not carried out in full, since they named what only this store holds."""

import json
import sqlite3
import time
from typing import NamedTuple

from locator.sessions.times import DAY
from locator.share.merging.forgetting import author_name
from locator.store.sqlite import set_meta
from locator.store.tombstones import Tombstone, tombstone

_PREFIX = "spared "
_TOLD_FOR = 30 * DAY
_IDS_SHOWN = 5


class Spared(NamedTuple):
    stone: Tombstone
    url: str
    """The remote that it came from, or "" for a file."""
    kept: list[str]
    """Ids, as `get` and `forget` take them."""
    time: float

    def describe(self) -> str:
        who, ids = author_name(self.stone), " ".join(self.kept[:_IDS_SHOWN])
        if self.stone.kind == "before":
            moment = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(float(self.stone.key)))
            return (
                f"Someone who is also named {who} forgot their turns before {moment}. Yours were kept. "
                f"If that was you: `locator forget --before {moment}`."
            )
        if self.stone.kind == "text":
            more = f" and {len(self.kept) - _IDS_SHOWN:,} more" * (len(self.kept) > _IDS_SHOWN)
            return (
                f"{who} forgot a text. It was kept in records that were not shared there: {ids}{more}. "
                "`locator get ID` shows one, and `locator forget --text` removes the text."
            )
        return (
            f"{who} forgot the {self.stone.kind} {ids}. What you had not shared there was kept. "
            f"To remove it too: `locator forget {ids}`."
        )


def spared(db: sqlite3.Connection) -> list[Spared]:
    rows = db.execute("SELECT value FROM meta WHERE name LIKE ?", (f"{_PREFIX}%",))
    return [Spared(Tombstone(*stone), *rest) for stone, *rest in (json.loads(value) for (value,) in rows)]


def note_spared(db: sqlite3.Connection, one: Spared) -> None:
    set_meta(db, f"{_PREFIX}{one.stone.kind} {one.stone.key} {one.url}", json.dumps(one))


def lately_spared(db: sqlite3.Connection) -> list[str]:
    """For `status`, since a sync in the background tells nobody."""
    recent = (one for one in spared(db) if one.kept and one.time > time.time() - _TOLD_FOR)
    return [one.describe() for one in recent if not tombstone(db, one.stone.kind, one.stone.key)]
