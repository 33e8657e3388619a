"""Stores records, and keeps the tables that derive from them in step."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress

from locator.memory.anchors.prefilter import probes_of
from locator.memory.entries import MARK, VERSION, Entry, Mark, Version, derived_id, from_dict, to_dict
from locator.memory.kinds import DOCUMENT
from locator.memory.storing.state import History
from locator.search import words
from locator.search.corpus import text_key
from locator.store.cache import LISTED, transaction
from locator.store.journal import mark_changed
from locator.store.records import Records
from locator.store.sqlite import connect, meta, set_meta

STARTS = "BETWEEN ?1 AND ?1 || 'g'"
"""For ids, which are hexadecimal."""
STAMP = "memory texts"
"""In `meta`: differs whenever the texts that can be recalled do."""


def history(db: sqlite3.Connection, memory: str) -> History:
    rows = db.execute("SELECT body FROM memory_entries WHERE memory = ?", (memory,))
    return History(from_dict(json.loads(body)) for (body,) in rows)


def histories(db: sqlite3.Connection, where: str, *values: object) -> list[History]:
    """`where` is SQL over `memories`, and may go on to order and limit."""
    return [
        history(db, id) for (id,) in db.execute(f"SELECT id FROM memories WHERE {where}", values).fetchall()
    ]


def entry(db: sqlite3.Connection, id: str) -> Entry | None:
    row = db.execute("SELECT body FROM memory_entries WHERE id = ?", (id,)).fetchone()
    return from_dict(json.loads(row[0])) if row else None


def put(db: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    touched = {}
    for one in entries:
        kind = VERSION if isinstance(one, Version) else MARK
        row = (one.id, one.memory, kind, one.time, json.dumps(to_dict(one), ensure_ascii=False))
        db.execute("INSERT OR REPLACE INTO memory_entries VALUES (?, ?, ?, ?, ?)", row)
        mark_changed(db, kind, [one.id])
        touched[one.memory] = True
    for memory in touched:
        refresh(db, memory)


def count(db: sqlite3.Connection, memory: str, action: str, *, total: int | None = None) -> None:
    """Raises this replica's count by one, or to `total`."""
    replica = meta(db, "replica")
    id = derived_id(memory, replica, action)
    known = entry(db, id)
    before = known.count if isinstance(known, Mark) else 0
    if total is None or total > before:
        put(db, [Mark(id, memory, action, time.time(), "locator", "", replica, count=total or before + 1)])


def count_uses(records: Records, memories: Sequence[str]) -> None:
    """For reads, so it neither waits for a writer nor fails."""
    pragmas = "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
    with (
        suppress(sqlite3.Error),
        closing(connect(records.file, "mode=rw", patience=0, pragmas=pragmas)) as db,
        transaction(db),
    ):
        query = f"SELECT id FROM memories WHERE status = 'accepted' AND id IN {LISTED}"
        for (memory,) in db.execute(query, (json.dumps(memories),)).fetchall():
            count(db, memory, "use")


def waiting(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT total(waiting) FROM memories WHERE waiting").fetchone()[0])


def refresh(db: sqlite3.Connection, memory: str) -> None:
    past = history(db, memory)
    before = db.execute("SELECT n, status, key FROM memories WHERE id = ?", (memory,)).fetchone()
    if before:
        db.execute("DELETE FROM memories WHERE n = ?", before[:1])
        db.execute("DELETE FROM memory_words WHERE rowid = ?", before[:1])
        db.execute("DELETE FROM memory_triggers WHERE memory = ?", (memory,))
        db.execute("DELETE FROM memory_anchors WHERE memory = ?", (memory,))
    after = _index(db, past, before[0] if before else None) if past.versions else None
    if (before and before[1:]) != after:
        touch(db)


def touch(db: sqlite3.Connection) -> None:
    set_meta(db, STAMP, str(int(meta(db, STAMP) or 0) + 1))


def _index(db: sqlite3.Connection, past: History, number: int | None) -> tuple[str, int]:
    one = past.shown
    status, key = past.status(one), text_key(one.searched)
    number = db.execute(
        "INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(number, one.memory, one.kind, status, one.pinned, past.confirmed(one), past.last_use),
            *(past.counts["use"] + past.successes, len(past.waiting), one.source.partition("agent:")[2]),
            *(one.session, json.dumps(one.tags), key),
        ),
    ).lastrowid
    if status in ("accepted", "proposed") and one.kind != DOCUMENT:
        terms = " ".join(words.terms(keyword_text(one)))
        db.execute("INSERT INTO memory_words (rowid, terms) VALUES (?, ?)", (number, terms))
    if status == "accepted":
        triggers = ((one.memory, " ".join(words.terms(trigger))) for trigger in one.triggers)
        db.executemany("INSERT OR IGNORE INTO memory_triggers VALUES (?, ?)", triggers)
        anchors = ((one.memory, a.path, a.name, " ".join(probes_of(a.text, a.name))) for a in one.anchors)
        db.executemany("INSERT INTO memory_anchors VALUES (?, ?, ?, ?)", anchors)
    return status, key


def keyword_text(version: Version) -> str:
    names = [anchor.name for anchor in version.anchors]
    return " ".join([version.searched, *version.tags, *version.triggers, *names])
