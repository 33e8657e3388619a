"""Where else the turns that are being forgotten are held: in forks, in resumed sessions and in quotes."""

import json
import os
import shlex
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from locator.search.phrases import Phrase, Phrases
from locator.sessions import queries, readers
from locator.sessions.results import Copy
from locator.sessions.schema import REPOSITORY, TurnRecord, fingerprint, session_key, turn_id
from locator.sessions.short_ids import short_session
from locator.sessions.storing.passages import SAID
from locator.store.cache import LISTED
from locator.store.tombstones import Tombstone, forgotten_before
from locator.text import counted

_MOST_SESSIONS = 3
"""A phrase that more of them hold is a habit of speech, and no quote."""


class TurnCopies:
    """Worked out before the tombstones are applied. It changes nothing."""

    def __init__(self, db: sqlite3.Connection, stones: Sequence[Tombstone]) -> None:
        self._db = db
        self._whole = {stone.key for stone in stones if stone.kind == "session"}
        self._cutoff = forgotten_before(stones)
        self._named = {stone.key for stone in stones if stone.kind == "turn"}
        condition = f"t.id IN {LISTED} OR (t.time < ? AND t.replica != ?)"
        going = condition, json.dumps(list(self._named)), self._cutoff, REPOSITORY
        self.turns = {turn.id: turn for turn in queries.turns_where(db, *going)}
        """Those that go, their copies included."""
        self.files: set[str] = set()
        """The agents' own, of other sessions that repeat them."""
        self._parents = {
            one.key: session_key(one.agent, one.forked_from)
            for one in queries.session_records(db)
            if one.forked_from
        }
        self._repeated: dict[str, TurnRecord] = {}
        self._shared: dict[str, TurnRecord] = {}
        """Those that a forgotten session has too, but that may have begun elsewhere. They stay."""
        self._forks = {key for key in self._parents if self._whole.intersection(self._ancestors(key))}
        self._find_twins()
        self._read_files()

    def tombstones(self) -> list[tuple[str, str]]:
        """For the copies, for titles made from them, and for forks that are yet to be made."""
        inherited = set(map(fingerprint, self._shared.values()))
        later = {fingerprint(turn) for turn in self.turns.values() if turn.time and turn.time >= self._cutoff}
        turns = [("turn", id) for id in (*self._repeated, *sorted(later - inherited))]
        return turns + [("title", key) for key in sorted(self._forks - self._whole)]

    def texts(self, *, typed_only: bool = False) -> Iterator[str]:
        """All of a turn that was named. Of a session, what was said: its tool traffic is mostly code."""
        for turn in self.turns.values():
            alone = turn.id in self._named and _key(turn) not in self._whole
            for block in turn.blocks:
                if alone or (block.origin == "user" if typed_only else block.kind in SAID):
                    yield block.text

    def copies(self, quoted: Phrases, near: Iterable[str] = ()) -> Iterator[Copy]:
        """Quotes are sought in all that was said, and in the tool traffic of the sessions concerned."""
        for session, ids in _by_session(self._repeated.values()).items():
            yield Copy(session, "session", f"repeats {counted(len(ids), 'turn')} of it")
        for session, ids in _by_session(self._shared.values()).items():
            command = shlex.join(["locator", "forget", short_session(session)])
            yield Copy(session, "session", f"has {counted(len(ids), 'turn')} in common with it", command)
        quoting = self._quoting(quoted, {*near, *(turn.session for turn in self.turns.values())})
        for session, ids in _by_session(queries.turns_by_id(self._db, quoting)).items():
            command = shlex.join(["locator", "forget", *(id[:8] for id in ids)])
            yield Copy(session, "session", f"has its words in {counted(len(ids), 'turn')}", command)

    def _ancestors(self, session: str) -> list[str]:
        found: list[str] = []
        while (session := self._parents.get(session, "")) and session not in found:
            found.append(session)
        return found

    def _find_twins(self) -> None:
        """A fork may give its turns new ids. It keeps their times, or else their order."""
        originals = {fingerprint(turn): turn for turn in self.turns.values() if turn.time}
        times = {turn.time for turn in originals.values()}
        rows = self._db.execute("SELECT id, time FROM turns").fetchall()
        others = queries.turns_by_id(
            self._db, [id for id, at in rows if at in times and id not in self.turns]
        )
        pairs = [(originals[mark], turn) for turn in others if (mark := fingerprint(turn)) in originals]
        sessions = {_key(turn): (turn.agent, turn.session) for turn in self.turns.values()}
        for fork in self._parents:
            for parent in sessions.keys() & self._ancestors(fork):
                agent, session = sessions[parent]
                both = (
                    queries.session_turns(self._db, agent, id) for id in (session, fork[len(agent) + 1 :])
                )
                pairs += takewhile(lambda pair: pair[0].content == pair[1].content, zip(*both, strict=False))
        for original, twin in pairs:
            if original.id in self.turns and twin.id not in self.turns:
                surely = _key(original) not in self._whole or _key(original) in self._ancestors(_key(twin))
                # A teammate's fork is theirs to forget.
                goes = surely and twin.replica == original.replica
                (self._repeated if goes else self._shared)[twin.id] = twin
        self.turns |= self._repeated
        self._shared = {id: turn for id, turn in self._shared.items() if id not in self.turns}
        self._forks |= set(map(_key, self._repeated.values()))

    def _read_files(self) -> None:
        """A turn that several sessions have under one id is stored once, so only their files can tell."""
        agents = tuple({f"{turn.agent}:" for turn in self.turns.values()})
        sessions: dict[str, set[str]] = defaultdict(set)
        for session, path in self._db.execute("SELECT session, path FROM session_sources").fetchall():
            if session.startswith(agents) and os.path.exists(path):
                sessions[path].add(session)
        self.files = {path for path, keys in sessions.items() if keys & self._forks}
        earliest = min((turn.time for turn in self.turns.values()), default=0.0)
        elsewhere: set[str] = set()
        for path, keys in sessions.items():
            if path.endswith(".jsonl") and os.path.getmtime(path) < earliest and not keys & self._whole:
                continue
            for key, ids in _turn_ids(path):
                if key in self._whole:
                    elsewhere |= ids - self.turns.keys()
                elif key in keys and not ids.isdisjoint(self.turns):
                    self.files.add(path)
                    self._forks.add(key)
        self._shared |= {turn.id: turn for turn in queries.turns_by_id(self._db, elsewhere)}

    def _quoting(self, quoted: Phrases, sessions: set[str]) -> list[str]:
        query = f"""SELECT t.id, t.session, b.text FROM blocks b CROSS JOIN turns t ON t.n = b.turn
            WHERE b.kind IN {SAID} OR t.session IN (SELECT n FROM sessions WHERE id IN {LISTED})"""
        holders: dict[Phrase, dict[str, int]] = defaultdict(dict)
        for id, session, text in self._db.execute(query, (json.dumps(list(sessions)),)) if quoted else ():
            if id not in self.turns and id not in self._shared:
                for phrase in quoted.quoted_in(text):
                    holders[phrase][id] = session
        return [
            id for turns in holders.values() if len(set(turns.values())) <= _MOST_SESSIONS for id in turns
        ]


def _key(turn: TurnRecord) -> str:
    return session_key(turn.agent, turn.session)


def _by_session(turns: Iterable[TurnRecord]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for turn in turns:
        found[turn.session].append(turn.id)
    return found


def _turn_ids(path: str) -> Iterator[tuple[str, set[str]]]:
    """By session, of one of the agents' files."""
    for source in readers.detect(Path(path)):
        for one in readers.read(source).transcripts:
            yield session_key(one.agent, one.session), {turn_id(one.agent, t.native_id) for t in one.turns}
