"""Lists and counts of memories."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from locator.errors import LocatorError
from locator.memory.kinds import DOCUMENT, check_kind
from locator.memory.reading.views import Viewer
from locator.memory.results import Memories, MemoryReport
from locator.memory.storing import ledger
from locator.sessions.times import DAY
from locator.store.cache import transaction
from locator.store.records import Records
from locator.store.sqlite import open_read_only
from locator.text import storable

STATUSES = ("accepted", "proposed", "done", "retired", "rejected", "all")
_ANCHORED = "id IN (SELECT memory FROM memory_anchors)"
_ACTIVITY = 30 * DAY


class Selection(NamedTuple):
    kinds: Sequence[str]
    tags: Sequence[str]
    status: str
    stale: bool

    @classmethod
    def of(cls, kinds: Sequence[str], tags: Sequence[str], status: str, stale: bool) -> Selection:
        kinds, tags = ([one] if isinstance(one, str) else list(one) for one in (kinds, tags))
        for kind in kinds:
            check_kind(kind)
        if status not in STATUSES:
            raise LocatorError(f"There is no status {status!r}. Use {', '.join(STATUSES)}.")
        return cls(kinds, [storable(tag) for tag in tags], status, stale)

    def rows(self, db: sqlite3.Connection, viewer: Viewer) -> list[tuple[float, str]]:
        suspect = (
            f"AND ({_ANCHORED} OR (kind = 'fact' AND time < {viewer.oldest_fresh}))" if self.stale else ""
        )
        query = f"""SELECT time, id FROM memories WHERE ?1 IN ('all', status) AND kind != '{DOCUMENT}'
            {suspect} AND (?2 = '[]' OR kind IN (SELECT value FROM json_each(?2)))
            AND NOT EXISTS (SELECT value FROM json_each(?3) EXCEPT SELECT value FROM json_each(tags))"""
        rows = db.execute(query, (self.status, json.dumps(self.kinds), json.dumps(self.tags))).fetchall()
        return [row for row in rows if not self.stale or viewer.memory(ledger.history(db, row[1])).stale]


def listed_memories(
    stores: Sequence[tuple[Records, Viewer]], selection: Selection, offset: int, limit: int | None
) -> Memories:
    if offset < 0 or (limit or 0) < 0:
        raise LocatorError("offset and limit must be 0 or more.")
    with ExitStack() as stack:
        opened = [(stack.enter_context(records.reading()), viewer) for records, viewer in stores]
        rows = [(*row, db, viewer) for db, viewer in opened for row in selection.rows(db, viewer)]
        page = sorted(rows, key=lambda row: row[:2], reverse=True)[offset:][:limit]
        return Memories([viewer.memory(ledger.history(db, id)) for _, id, db, viewer in page], len(rows))


def accepted_versions(db: sqlite3.Connection, viewer: Viewer) -> Memories:
    found = [
        (past, one)
        for past in ledger.histories(db, "kind != ?", DOCUMENT)
        for one in past.versions.values()
        if past.verdict(one) == "accept" and one.state != "moved"
    ]
    found.sort(key=lambda pair: -pair[1].time)
    return Memories([viewer.memory(past, one) for past, one in found], len(found))


def anchored_memories(store: Path, viewer: Viewer) -> Memories:
    if not store.exists():
        return Memories([], 0)
    with closing(open_read_only(store)) as db, transaction(db, write=False):
        known = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'memory_anchors'").fetchone()
        found = ledger.histories(db, f"{_ANCHORED} ORDER BY time DESC") if known else []
    return Memories([viewer.memory(past) for past in found], len(found))


def report(db: sqlite3.Connection, viewer: Viewer, *, uses_global: bool) -> MemoryReport:
    kinds = dict(db.execute("SELECT kind, count(*) FROM memories WHERE status = 'accepted' GROUP BY kind"))
    documents = kinds.pop(DOCUMENT, 0)
    old = "SELECT count(*) FROM memories WHERE status = 'accepted' AND kind = 'fact' AND time < ?"
    anchors = [viewer.anchors(past.shown) for past in ledger.histories(db, _ANCHORED)]
    writes = "SELECT actor FROM write_log WHERE time > ? AND subject IN (SELECT id FROM memories)"
    return MemoryReport(
        memories=kinds,
        open_tasks=kinds.get("task", 0),
        stale_facts=db.execute(old, (viewer.oldest_fresh,)).fetchone()[0],
        stale_anchors=sum(any(state.stale for state in states) for states in anchors),
        proposals=ledger.waiting(db),
        documents=documents,
        activity=dict(
            Counter(actor for (actor,) in db.execute(writes, (viewer.now - _ACTIVITY,))).most_common()
        ),
        uses_global=uses_global,
    )
