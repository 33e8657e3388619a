"""How far a deletion reaches when it arrives by sync or import.

One that is surely the user's own holds in full. Anyone else's reaches what they made and what was shared,
and never a record that only this store has held.
"""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from locator.identity.people import learn
from locator.memory.entries import VERSION, Version
from locator.memory.storing import excerpts, ledger
from locator.sessions import queries
from locator.sessions.storing.ingest import Ingest
from locator.sessions.storing.writing import Writer
from locator.share.formats import wire
from locator.share.merging.forgetting import AGES, HELD_HERE, THEIR_BEFORE, Sieve, author_name, titles_by_age
from locator.share.merging.local import Local
from locator.share.merging.spared import Spared, note_spared, spared
from locator.share.results import Counts
from locator.store.records import owe_scrub
from locator.store.tombstones import ForgottenTexts, Tombstone, tombstone
from locator.text import counted

_PLURALS = {"turn": "turns", "memory": "memories"}


@dataclass(frozen=True)
class Sender:
    url: str
    """A remote's, or "" for a file."""
    people: Mapping[str, str]
    """The replicas that wrote there, each with its person."""
    trusted: bool = True
    """The user chose it, and so it may say who is who."""
    is_own: bool = False
    """It is surely the user's own export."""


def merge(
    local: Local, sender: Sender, stones: Sequence[Tombstone], records: Iterable[wire.Record], total: int
) -> Counts:
    actor = "sync" if sender.url else "import"
    _learn_people(local, sender)
    with local.records.reading() as db:
        new = [stone for stone in stones if not tombstone(db, stone.kind, stone.key)]
        may_restore = not sender.url and not has_own_records(db, local.records.replica)
    if new and not may_restore:
        Ingest(local.workspace, local.records).update()  # What is still unread is the user's too.
    with local.records.reading() as db:
        verdict = _Verdict(local, db, sender, new)
        mine, earlier = local.people(db).mine, [one.stone for one in spared(db)]
    buried = local.take_in(verdict.holding, (), 0, actor).tombstones
    if verdict.spared:
        with local.records.writing() as db:
            for one in verdict.spared:
                note_spared(db, one)
            for stone, shared in verdict.masks.items():
                _mask(db, stone, shared)
        local.forget([], actor)  # Clears the traces of what was masked.
        local.notes.extend(one.describe() for one in verdict.spared if one.kept)
    local.notes.extend(
        f"{who} forgot {counted(len(ids), kind, _PLURALS[kind])} that you had shared, and so has this store."
        for (who, kind), ids in verdict.taken.items()
    )
    # What was kept here for its user's sake is still forgotten in other people's records.
    sieve = Sieve([*earlier, *(one.stone for one in verdict.spared)])
    rest = (r if r.get("replica") in (None, *mine) else sieve.what_remains(r) for r in records)
    counts = local.take_in((), filter(None, rest), total, actor)
    return replace(counts, tombstones=buried + sum(one.stone.kind != "before" for one in verdict.spared))


def has_own_records(db: sqlite3.Connection, replica: str) -> bool:
    query = """SELECT 1 FROM turns WHERE replica = ?1
        UNION ALL SELECT 1 FROM memory_entries WHERE type = ?2 AND json_extract(body, '$.replica') = ?1"""
    return bool(db.execute(query, (replica, VERSION)).fetchone())


def _learn_people(local: Local, sender: Sender) -> None:
    with local.records.reading() as db:
        known = local.people(db).known
    news = {replica: who for replica, who in sender.people.items() if who not in ("", known.get(replica))}
    if news and sender.trusted:
        with local.records.writing() as db:
            learn(db, news)


class _Verdict:
    """Sorts tombstones into those that hold here and those that are spared. It writes nothing."""

    def __init__(self, local: Local, db: sqlite3.Connection, sender: Sender, stones: list[Tombstone]) -> None:
        self._db, self._sender, self._people = db, sender, local.people(db)
        self._replica, self._name = local.records.replica, local.records.owner
        self.holding: list[Tombstone] = []
        self.spared: list[Spared] = []
        self.masks: dict[Tombstone, list[wire.Record]] = {}
        """For a text that is spared: the shared records, which lose it all the same."""
        self.taken: dict[tuple[str, str], set[str]] = defaultdict(set)
        """The user's own records that go, by who forgot them and by kind."""
        judged = {one.stone[:2] for one in spared(db) if one.url == sender.url}
        titles = titles_by_age(stones)
        for stone in {stone[:2]: stone for stone in stones}.values():
            if self._is_users(stone):
                self.holding.append(stone._replace(kind="before") if stone.kind in AGES else stone)
            elif stone[:2] in judged or (not sender.trusted and stone.kind in (*AGES, "text")):
                continue
            elif stone.kind in AGES:
                self._judge_age(stone._replace(kind="before"))
            elif stone in titles:
                if all(session["replica"] in self._authors(stone) for session in self._named(stone)):
                    self.holding.append(stone)
            else:
                self._judge(stone)

    def _is_users(self, stone: Tombstone) -> bool:
        # A copy of this very store, as in the image of a machine, may be anybody's.
        is_copy = stone.replica == self._replica and not self._sender.is_own
        return self._sender.trusted and stone.replica in self._people.mine and not is_copy

    def _judge_age(self, stone: Tombstone) -> None:
        if tombstone(self._db, THEIR_BEFORE, stone.key):
            return
        self.holding.append(stone._replace(kind=THEIR_BEFORE))
        query = "SELECT id FROM turns WHERE time < ? AND replica = ? LIMIT 1"
        older = [id for (id,) in self._db.execute(query, (float(stone.key), self._replica))]
        if older and author_name(stone) == self._name:
            self.spared.append(Spared(stone, self._sender.url, older, time.time()))

    def _judge(self, stone: Tombstone) -> None:
        reached: list[wire.Record] = []
        kept: list[wire.Record] = []
        for record in self._named(stone):
            (reached if self._reaches(stone, record) else kept).append(record)
        own = list(filter(self._is_mine, reached))
        if own and stone.kind in ("session", "turn"):
            self.taken[author_name(stone), "turn"].update(record["id"] for record in own)
        elif own and stone.kind == VERSION and not kept:
            self.taken[author_name(stone), "memory"].add(stone.key)
        # A session of the user's may go on, and its later turns are theirs alone.
        is_open = stone.kind == "session" and own
        if not (kept or is_open):
            self.holding.append(stone)
            return
        ids = [record.get("memory") or record["id"] for record in kept]
        if stone.kind == "session":
            self.holding += [stone._replace(kind="turn", key=record["id"]) for record in reached]
            self.holding += [stone._replace(kind="title")] * (not kept)
            ids = [record["session"] for record in kept]
        elif stone.kind == "text":
            self.masks[stone] = reached
        self.spared.append(Spared(stone, self._sender.url, list(dict.fromkeys(ids)), time.time()))

    def _reaches(self, stone: Tombstone, record: wire.Record) -> bool:
        if record["type"] == excerpts.MESSAGE:
            return False  # They are never synced.
        remotes = self._remotes.get(wire.label(record).key, set())
        if self._is_mine(record):
            # Not by a tombstone that was only passed on to a remote of the user's own.
            return self._sender.url in remotes and stone.replica in self._sender.people
        return bool(remotes) or record["replica"] in self._authors(stone)

    def _authors(self, stone: Tombstone) -> set[str]:
        return self._people.replicas_of(stone.replica) - self._people.mine

    def _is_mine(self, record: wire.Record) -> bool:
        return record["replica"] in self._people.mine or wire.label(record).parent in self._held_here

    @cached_property
    def _held_here(self) -> set[str]:
        query = f"SELECT agent || ':' || id FROM sessions WHERE n IN ({HELD_HERE})"
        return {key for (key,) in self._db.execute(query)}

    @cached_property
    def _remotes(self) -> dict[str, set[str]]:
        """By a record's key, the remotes that held it at the last sync."""
        found: dict[str, set[str]] = {}
        query = "SELECT key, url FROM remote_records JOIN remote_pieces ON n = piece"
        for key, url in self._db.execute(query):
            found.setdefault(key, set()).add(url)
        return found

    def _named(self, stone: Tombstone) -> Iterable[wire.Record]:
        """The stored records that it would remove or change."""
        db, (agent, _, session) = self._db, stone.key.partition(":")
        if stone.kind == "turn":
            return map(wire.from_turn, queries.turns_by_id(db, [stone.key]))
        if stone.kind == "session":
            return map(wire.from_turn, queries.session_turns(db, agent, session))
        if stone.kind == "title":
            return [wire.from_session(one)] if (one := queries.session_record(db, agent, session)) else []
        if stone.kind == VERSION:
            return _versions(db, "memory = ?", stone.key)
        if stone.kind == excerpts.EXCERPT:
            return _messages(db, "id = ?", stone.key)
        if stone.kind == "text":
            mask = ForgottenTexts([stone]).mask
            return (record for record in _all_with_text(db) if wire.map_text(record, mask) != record)
        return []


def _versions(db: sqlite3.Connection, condition: str, *values: str) -> Iterator[wire.Record]:
    query = f"SELECT CAST(body AS BLOB) FROM memory_entries WHERE type = ? AND {condition}"
    return (wire.decode(body) for (body,) in db.execute(query, (VERSION, *values)))


def _messages(db: sqlite3.Connection, condition: str, *values: str) -> Iterator[wire.Record]:
    found = excerpts.select(db, f"kind = ? AND {condition}", excerpts.MESSAGE, *values)
    return (one._asdict() | {"type": one.kind} for one in found)


def _all_with_text(db: sqlite3.Connection) -> Iterator[wire.Record]:
    for session in queries.session_records(db):
        yield wire.from_session(session)
        yield from map(wire.from_turn, queries.session_turns(db, session.agent, session.id))
    yield from _versions(db, "1")
    yield from _messages(db, "1")


def _mask(db: sqlite3.Connection, stone: Tombstone, records: list[wire.Record]) -> None:
    if not records:
        return
    writer = Writer(db)
    writer.forgotten = ForgottenTexts([stone])
    writer.mask_stored({wire.label(record).key.partition(":")[2] for record in records})
    writer.finish()
    ids = (record["id"] for record in records if record["type"] == VERSION)
    versions = [one for id in ids if isinstance(one := ledger.entry(db, id), Version)]
    ledger.put(db, [one.cleaned(writer.forgotten.mask) for one in versions])
    owe_scrub(db)
