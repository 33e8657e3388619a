"""This machine's side of an exchange, and the one way in for records from elsewhere."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from locator.identity.people import People
from locator.memory.entries import MARK, VERSION
from locator.memory.storing import excerpts, exchange
from locator.privacy.deny import DenyList
from locator.search.vectors import VectorStore
from locator.sessions.schema import SessionRecord
from locator.sessions.storing.cleaning import clean_text
from locator.sessions.storing.writing import Writer
from locator.share.formats import wire
from locator.share.merging.forgetting import Sieve
from locator.share.results import Counts
from locator.store.journal import changes_since, last_change, log_write
from locator.store.progress import Progress
from locator.store.records import Records
from locator.store.tombstones import Tombstone, tombstone, tombstones
from locator.workspace import Workspace

CARRIERS = ("import", "sync")
"""In the write log, the actors that bring records from elsewhere."""
_PER_TRANSACTION = 2000
"""Few enough that other writers do not wait long."""


@dataclass(frozen=True)
class Local:
    workspace: Workspace
    records: Records
    forget: Callable[[Sequence[Tombstone], str], object]
    """Applies tombstones in the name of an actor, down to the bytes on disk."""
    vector_stores: Callable[[], dict[str, VectorStore]]
    """By corpus."""
    update_index: Callable[[], object]
    committed_code: Callable[[], set[int]]
    """The vector keys of files that are as they were committed."""
    cited_turns: Callable[[Sequence[str]], Iterable[str]]
    progress: Progress
    backs_up: bool = True
    notes: list[str] = field(default_factory=list)
    """For the user: what was kept in doubt."""

    @cached_property
    def marks(self) -> list[str]:
        return self.workspace.project_marks(self.workspace.project_id)

    def people(self, db: sqlite3.Connection) -> People:
        return People(db, self.records.replica, self.records.person)

    def take_in(
        self, stones: Iterable[Tombstone], records: Iterable[wire.Record], total: int, actor: str
    ) -> Counts:
        """Merges checked records, and tombstones that hold here. After a kill, a rerun stores the rest."""
        with self.records.reading() as db:
            new = {stone[:2]: stone for stone in stones if not tombstone(db, stone.kind, stone.key)}
        if new:
            # One that bears this replica's name would reach into the machine-wide store.
            own = self.records.replica
            self.forget([s._replace(replica="") if s.replica == own else s for s in new.values()], actor)
        if not total:
            return Counts(tombstones=len(new))
        if self.backs_up:
            # Only now: forgetting removes backups, since they hold what was forgotten.
            self.records.backup(f"before {actor}")
        deny, rest = DenyList(self.workspace.settings.privacy), iter(records)
        memories: set[str] = set()
        sessions: set[str] = set()
        done = turns = 0
        with self.records.kept_open():
            while batch := [_cleaned(record, deny) for record in islice(rest, _PER_TRANSACTION)]:
                with self.records.writing() as db:
                    sieve = Sieve(tombstones(db), self.people(db))
                    kept = [record for record in batch if not sieve.is_forgotten(record)]
                    memories |= _merge_memories(db, kept, actor)
                    stored = _merge_conversations(db, kept, actor)
                    _merge_own(db, kept)
                sessions.update(stored)
                done, turns = done + len(batch), turns + len(stored)
                self.progress("Merging", done, total)
        return Counts(len(memories), len(sessions), turns, len(new))


def _cleaned(record: wire.Record, deny: DenyList) -> wire.Record:
    if record["type"] == wire.TURN:
        blocks = [
            block | {"text": "", "old_text": ""}
            if block.get("path") and deny.denies(block["path"])
            else block
            for block in record["blocks"]
        ]
        record = record | {"blocks": blocks}
    cleaned = wire.map_text(record, clean_text)
    return cleaned | {"text": "[PRIVATE]"} if record["type"] == VERSION and not cleaned["text"] else cleaned


def _merge_memories(db: sqlite3.Connection, records: list[wire.Record], actor: str) -> set[str]:
    """Gives the memories that changed."""
    entries, before = [r for r in records if r["type"] in (VERSION, MARK)], last_change(db)
    if not (entries and exchange.merge(db, entries, actor=actor)):
        return set()
    changed = {change.id for change in changes_since(db, before)}
    return {record["memory"] for record in entries if record["id"] in changed}


def _merge_conversations(db: sqlite3.Connection, records: list[wire.Record], actor: str) -> list[str]:
    """Gives the session of each turn that was stored."""
    writer, stored = Writer(db), []
    for record in records:
        if record["type"] == wire.SESSION:
            writer.put_session(SessionRecord(**wire.values(record)))
        elif record["type"] == wire.TURN and writer.put_turn(wire.to_turn(record)):
            stored.append(wire.label(record).parent)
    writer.finish()
    if stored:
        log_write(db, actor, "merge turns", count=len(stored))
    return stored


def _merge_own(db: sqlite3.Connection, records: list[wire.Record]) -> None:
    """What only an export carries."""
    if messages := [wire.values(record) for record in records if record["type"] == excerpts.MESSAGE]:
        excerpts.add(db, [excerpts.Excerpt(kind=excerpts.MESSAGE, **message) for message in messages])
    names = ("time", "actor", "action", "subject", "records")
    if writes := [tuple(r[name] for name in names) for r in records if r["type"] == wire.WRITE]:
        known = set(db.execute("SELECT time, actor, action, subject, count FROM write_log"))
        new = [write for write in dict.fromkeys(writes) if write not in known]
        db.executemany("INSERT INTO write_log VALUES (NULL, ?, ?, ?, ?, ?)", new)
