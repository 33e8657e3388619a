"""Decides which records go to a remote, and which must leave it. Nothing is written here."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from locator.memory.entries import VERSION
from locator.memory.kinds import DOCUMENT
from locator.memory.storing import exchange
from locator.sessions import queries
from locator.sessions.storing.digest import shorten
from locator.share.formats import wire
from locator.share.formats.manifests import RECORDS, name_time, piece_of
from locator.share.formats.spool import Spool
from locator.share.merging.forgetting import Sieve, as_shared, titles_by_age
from locator.share.merging.local import Local
from locator.share.merging.spared import spared
from locator.share.results import Counts, HeldBack, Remote
from locator.share.sync.cited import Cited, cited_turns
from locator.share.sync.remote_state import Known, last_tombstone
from locator.share.sync.screening import Screen
from locator.share.sync.snapshot import Snapshot
from locator.store.cache import LISTED
from locator.store.journal import changes_since
from locator.store.tombstones import Tombstone, forgotten_before, tombstones

_TURNS_AT_ONCE = 500
_SAMPLES = 5
_SAMPLE_SIZE = 90
_ABANDONED_SECONDS = 3600
"""After this, files without a manifest are those of a push that was killed."""


class Plan:
    """Puts the records that are to be written into `spool`."""

    def __init__(
        self, local: Local, snapshot: Snapshot, remote: Remote, spool: Spool, *, asking: bool = False
    ) -> None:
        self._local, self._snapshot, self._remote, self.spool = local, snapshot, remote, spool
        self.removes: list[str] = []
        """Pieces that give way to what remains of them."""
        self.erased = 0
        self.trimmed = 0
        """Records that go without what they hold of denied files."""
        self.held_back: list[HeldBack] = []
        self.digests: dict[str, int] = {}
        """By key, the turns and memories that the remote will hold in the same version as we do."""
        self.live: set[int] = set()
        """The digests of all that it will hold."""
        self.samples: list[str] = []
        self._memories: set[str] = set()
        self._sessions: set[str] = set()
        self._turns = self._stones = 0
        self.newly_cited = 0
        """Old turns that the user has not agreed to send. They are in the plan only if it is for `asking`."""
        self._asking = asking
        cited = cited_turns(local, remote) if remote.conversations == "cited" else None
        self._replica = local.records.replica
        with local.records.reading() as db:
            self.swept = last_tombstone(db)
            self._known = Known(db, remote.url)
            self._people = local.people(db)
            self._sieve = Sieve(tombstones(db), self._people)
            # What was forgotten there and kept here would only be erased again.
            self._unwanted = Sieve(one.stone for one in spared(db) if one.url == remote.url)
            self._screen = Screen(db, local.workspace.settings.privacy)
            self._held: dict[tuple[str, str], int] = {}
            self.clean = self._sweep(db)
            """Pieces that were found to hold nothing forgotten."""
            kept = self._known.pieces().keys() & snapshot.pieces.keys() - set(self.removes)
            self._held |= self._known.digests(kept)
            self.live |= self._known.live_digests(kept)
            self._add_tombstones(db)
            self._add_memories(db)
            if remote.conversations != "none":
                self._add_conversations(db, cited)
        self.deletes = self._leftovers()
        """Files that no manifest needs."""

    @property
    def counts(self) -> Counts:
        return Counts(len(self._memories), len(self._sessions), self._turns, self._stones)

    def _sweep(self, db: sqlite3.Connection) -> list[str]:
        """Forgetting reaches every machine's part, since that machine may never sync again."""
        stones = {f"{stone.kind}:{stone.key}": as_shared(stone) for stone in tombstones(db)}
        buried = changes_since(db, 0, "tombstone")
        clean: list[str] = []
        for path, swept in self._known.pieces().items():
            if not (piece := self._snapshot.pieces.get(path)):
                continue
            if self._snapshot.is_in_part_of(self._replica, path) and not self._snapshot.is_whole(piece):
                self.removes.append(path)  # What it held is sent again.
            elif piece.holds == RECORDS and swept < self.swept:
                new = [stones[change.id] for change in buried if change.seq > swept]
                records = self._snapshot.records(piece) if self._known.may_hold(path, new) else []
                remains = [self._sieve.what_remains(record) for record in records]
                self._note_namesakes(remains, new)
                erased = sum(before != after for before, after in zip(records, remains, strict=True))
                (self.removes if erased else clean).append(path)
                self.erased += erased
                for record in filter(None, remains if erased else ()):
                    # What others put there is theirs to trim.
                    own = record["replica"] == self._replica
                    self._write(self._screen.trimmed(record) if own else record)
        return clean

    def _note_namesakes(self, remains: list[wire.Record | None], stones: list[Tombstone]) -> None:
        """They may be the user's own, from a machine that has named no person."""
        limit = forgotten_before(stone for stone in stones if stone.replica == self._replica)
        name = self._local.records.owner
        turns = (one for one in remains if one and one["type"] == wire.TURN)
        note = (
            f"{self._remote.url} keeps old turns of someone who is also named {name}. If they are yours, "
            "run the same `locator forget --before` on the machine that they came from."
        )
        if note not in self._local.notes and any(t["time"] < limit and t["owner"] == name for t in turns):
            self._local.notes.append(note)

    def _add_tombstones(self, db: sqlite3.Connection) -> None:
        stones = tombstones(db)
        rows = db.execute("SELECT agent || ':' || id, replica FROM sessions")
        theirs = {key for key, replica in rows if replica not in self._people.mine}
        # Forgetting by age takes teammates' titles from this store alone.
        local = {one for one in titles_by_age(stones) if one.key in theirs and one.replica == self._replica}
        for stone in stones:
            if (
                stone not in local
                and self._concerns_remote(stone)
                and self._offer(wire.from_tombstone(as_shared(stone)))
            ):
                self._stones += 1

    def _concerns_remote(self, stone: Tombstone) -> bool:
        """A string's hash lets its holder test guesses, so it goes only where the string could be."""
        return (
            stone.kind != "text"
            or self._remote.conversations == "all"
            or stone.key in self._sieve.texts_found
        )

    def _add_memories(self, db: sqlite3.Connection) -> None:
        samples: dict[str, str] = {}  # Each memory's latest version.
        for record in exchange.shareable(db):
            is_version = record["type"] == VERSION
            if is_version and _is_personal(record):
                continue
            if self._offer(record):
                if is_version and (record["memory"] in samples or len(samples) < _SAMPLES):
                    samples[record["memory"]] = f"{record['kind']}: {shorten(record['text'], _SAMPLE_SIZE)}"
                self._memories.add(record["memory"])
        self.samples += samples.values()

    def _add_conversations(self, db: sqlite3.Connection, cited: Cited | None) -> None:
        """Only the user's own: what teammates share is theirs to pass on."""
        rows = db.execute(
            f"""SELECT t.id, s.agent, s.id, t.claim, t.version, t.replica FROM turns t
            JOIN sessions s ON s.n = t.session WHERE t.replica IN {LISTED}
            ORDER BY t.session, t.time""",
            (json.dumps(list(self._people.mine)),),
        )
        new, sessions = [], {}
        for id, agent, session, *rank in rows:
            if cited and id not in cited.turns:
                continue
            if not self._is_held(f"turn:{id}", wire.turn_rank(session, *rank)):
                if cited and id in cited.unasked:
                    self.newly_cited += 1
                    if not self._asking:
                        continue
                new.append(id)
            sessions[agent, session] = True
        for agent, session in sessions:
            if one := queries.session_record(db, agent, session):
                # Its title sums up turns that are not shared. Version 0 gives way to the whole record.
                self._offer(wire.from_session(one if cited is None else replace(one, title="", version=0)))
        for done, record in enumerate(_turn_records(db, new), 1):
            if self._offer(record):
                self._count_turn(record)
            self._local.progress("Scanning for secrets", done, len(new))

    def _count_turn(self, record: wire.Record) -> None:
        self._turns += 1
        if (session := wire.label(record).parent) not in self._sessions and len(self._sessions) < _SAMPLES:
            said = shorten(record["blocks"][0].get("text", ""), _SAMPLE_SIZE)
            self.samples.append(f"{record['agent']} session: {said}")
        self._sessions.add(session)

    def _is_held(self, key: str, rank: str) -> bool:
        if (digest := self._held.get((key, rank))) is not None:
            self.digests[key] = digest
        return digest is not None

    def _offer(self, record: wire.Record) -> bool:
        """Whether it goes."""
        label = wire.label(record)
        if self._is_held(label.key, label.rank) or self._unwanted.what_remains(record) != record:
            return False
        if isinstance(passed := self._screen.passed(record), HeldBack):
            self.held_back.append(passed)
            return False
        self.trimmed += passed != record
        self._write(passed)
        return self._is_held(label.key, label.rank)

    def _write(self, record: wire.Record) -> None:
        self.spool.add(record)
        self._held[wire.label(record)[:2]] = digest = wire.digest(record)
        self.live.add(digest)

    def _leftovers(self) -> list[str]:
        """Of a push that was killed before its manifest, or between that and its deletions."""
        snapshot, found = self._snapshot, []
        abandoned = name_time(time.time() - _ABANDONED_SECONDS)
        for file in snapshot.sizes:
            piece, written = piece_of(file) or ("", "")
            if not piece or piece in snapshot.pieces:
                if file.endswith(".tmp") and snapshot.is_in_part_of(self._replica, file):
                    found.append(file)
            elif piece in snapshot.removed or snapshot.is_in_part_of(self._replica, piece):
                found.append(file)
            elif self._stones and written < abandoned:
                # It may hold what was forgotten. Should its manifest still come, its owner sends it again.
                found.append(file)
                self.removes.append(piece)
        return found


def _is_personal(version: wire.Record) -> bool:
    """Meant for the machine-wide store, or the path of a document outside the repository."""
    return version["state"] == "moved" or (version["kind"] == DOCUMENT and os.path.isabs(version["text"]))


def _turn_records(db: sqlite3.Connection, ids: list[str]) -> Iterator[wire.Record]:
    rest = iter(ids)
    while some := list(islice(rest, _TURNS_AT_ONCE)):
        yield from map(wire.from_turn, queries.turns_by_id(db, some))
