"""Reads one source and stores what is this project's, in steps that are each one transaction."""

import json
import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from locator.privacy.deny import DenyList
from locator.sessions import queries, readers
from locator.sessions.model import Transcript, Turn
from locator.sessions.readers import CURRENT, NOT_UNDERSTOOD, UNREADABLE, Reading, Source
from locator.sessions.readers.lines import rewound
from locator.sessions.readers.source import Wanted
from locator.sessions.schema import session_key, turn_id
from locator.sessions.storing.committed import IN_PROJECT, Committed
from locator.sessions.storing.ownership import Ownership
from locator.sessions.storing.recording import store_transcript
from locator.sessions.storing.roots import Roots, normal
from locator.sessions.storing.visits import Visits, exchanges
from locator.store.journal import log_write
from locator.store.records import Records
from locator.store.tombstones import ForgottenTexts
from locator.text import storable
from locator.values import dump, number, parse_object
from locator.workspace import Workspace

if TYPE_CHECKING:
    from locator.sessions.storing.ingest import Tally

STEP_BYTES = 16 << 20
_ROWS_AT_ONCE = 500

_HELPERS = """SELECT t.subagent, min(t.time) FROM turns t CROSS JOIN blocks b ON b.turn = t.n
    WHERE t.session = (SELECT n FROM sessions WHERE id = ? AND agent = ?) AND t.subagent != ''
    GROUP BY 1 HAVING max(b.kind = 'edit' OR (b.shell AND instr(b.text, 'commit')))"""


@dataclass
class _Entry:
    """A source's row."""

    source: Source
    imported: bool
    stamp: str
    cursor: str
    passed_over: bool
    skipped: Counter[str]

    @property
    def name(self) -> str:
        return storable(str(self.source.path))

    @cached_property
    def committed(self) -> Committed:
        return Committed(self.source)


class Intake:
    def __init__(self, workspace: Workspace, records: Records, checkouts: list[str], tally: "Tally") -> None:
        self._root, self._records, self._tally = str(workspace.root), records, tally
        self._roots, self._deny = Roots(workspace.root, checkouts), DenyList(workspace.settings.privacy)
        self._ownership = Ownership(workspace, checkouts)
        self._visits = Visits(checkouts, self._ownership.owns)
        self._writer = records.owner, records.replica
        self._unwritten: list[tuple[_Entry, str]] = []
        """Rows and stamps of sources that gave nothing. Other projects' come in thousands."""
        self._helped: set[str] = set()
        """Sessions from elsewhere whose subagents have edited the project."""

    def adopt(self, source: Source) -> None:
        """All of it, wherever it was recorded."""
        entry = self._entry(source, imported=True)
        for reading in _steps(source, entry.cursor):
            self._save(entry, reading, reading.transcripts)

    def take(self, source: Source, *, lies_here: bool) -> None:
        """A file `lies_here` if it is where the agent keeps this project's."""
        entry, owns = self._entry(source, imported=False), self._ownership.owns
        if source.format in IN_PROJECT and self._deny.denies(
            normal(os.path.relpath(source.path, source.cwd or self._root))
        ):
            self._save(entry, Reading(), ())
            return
        if (cwd := readers.recorded_cwd(source)) and not owns(cwd):
            entry.passed_over = True
            self._save(entry, self._visit(entry, cwd) if self._visits.is_near(cwd) else Reading(), ())
            return

        def wanted(folder: str) -> bool:
            entry.passed_over |= not owns(folder)
            return owns(folder) or self._visits.is_near(folder)

        def began_here(one: Transcript) -> bool:
            # A subagent starts where its parent's shell happens to be.
            is_guest = not lies_here and all(turn.subagent for turn in one.turns)
            return not one.cwd or (owns(one.cwd) and not is_guest)

        for reading in _steps(source, entry.cursor, wanted):
            read = [one for one in reading.transcripts if (wanted(one.cwd) if one.cwd else lies_here)]
            self._visit_shared(entry, reading.cursor, [one for one in read if not began_here(one)])
            self._save(entry, reading, list(filter(began_here, read)))

    def take_requests(self, sources: Sequence[Source]) -> None:
        """What a subagent was asked for stands in its parent's file, which need not name the project."""
        marks = {session[:8] for session in self._helped}
        for source in sources if marks else ():
            cwd = any(mark in source.path.name for mark in marks) and readers.recorded_cwd(source)
            if cwd and self._visits.is_near(cwd):
                self._store_visits(
                    replace(self._entry(source, imported=False), cursor=""), _steps(source, "")
                )

    @cached_property
    def _files_with_sessions(self) -> set[str]:
        with self._records.reading() as db:
            return {path for (path,) in db.execute("SELECT path FROM session_sources")}

    def _entry(self, source: Source, *, imported: bool) -> _Entry:
        entry = _Entry(source, imported, source.stamp(), "", False, Counter())
        with self._records.reading() as db:
            query = "SELECT stamp, cursor, passed_over, skipped FROM sources WHERE path = ? AND imported = ?"
            stamp, cursor, passed, skipped = db.execute(query, (entry.name, imported)).fetchone() or (
                "",
                "",
                0,
                "",
            )
        if not stamp.startswith(CURRENT):
            return replace(entry, cursor=rewound(cursor))
        earlier = Counter(json.loads(skipped) if cursor else {})
        del earlier[NOT_UNDERSTOOD], earlier[UNREADABLE]
        return replace(entry, cursor=cursor, passed_over=bool(passed), skipped=earlier)

    def _visit(self, entry: _Entry, cwd: str) -> Reading:
        """Of a file that began elsewhere. Its cursor says how far it was searched for the project's name."""
        path = entry.source.path
        held = entry.name in self._files_with_sessions
        try:
            size = os.path.getsize(path) if path.suffix == ".jsonl" else 0
            searched = number(parse_object(entry.cursor).get("searched"))
            is_named = held or self._visits.is_named_in(path, cwd, searched if searched <= size else 0)
        except OSError:
            return Reading(cursor=entry.cursor, skipped=Counter({UNREADABLE: 1}))
        if is_named:
            # From its start, since an exchange may come to edit the project long after its prompt.
            self._store_visits(entry, _steps(entry.source, ""))
        return Reading(cursor=dump({"searched": size}))

    def _visit_shared(self, entry: _Entry, cursor: str, news: list[Transcript]) -> None:
        """Of a source that many projects share. Its cursor has a mark for each session."""
        with self._records.reading() as db:
            due = [
                one
                for one in news
                if self._visits.edits(one.turns) or queries.session_record(db, one.agent, one.session)
            ]
        if due:
            names = {name for one in due for name in (one.session, *(turn.subagent for turn in one.turns))}
            marks = {
                name: mark for name, mark in parse_object(cursor).items() if name not in {*names, "offset"}
            }
            self._store_visits(entry, _steps(entry.source, dump(marks), self._visits.is_near))

    def _store_visits(self, entry: _Entry, readings: Iterator[Reading]) -> None:
        open_exchanges: dict[str, list[Turn]] = defaultdict(list)
        for one in (one for reading in readings for one in reading.transcripts):
            if not (self._visits.is_near(one.cwd) or self._ownership.owns(one.cwd)):
                continue
            turns = list(
                {turn.native_id: turn for turn in (*open_exchanges[one.session], *one.turns)}.values()
            )
            open_exchanges[one.session] = exchanges(turns)[-1]
            with self._records.reading() as db:
                helpers = dict(db.execute(_HELPERS, (storable(one.session), one.agent)))
                kept = self._visits.kept(turns, helpers)
                if kept and entry.cursor.startswith('{"searched"'):
                    kept = _without_settled(db, one.agent, kept)
            if kept:
                # Its title and branch are those of where it began.
                with self._records.writing() as db:
                    self._store(
                        db, entry, replace(one, cwd=self._root, turns=tuple(kept), title="", branch="")
                    )
                if any(turn.subagent and turn.subagent not in helpers for turn in kept):
                    self._helped.add(one.session)

    def _save(self, entry: _Entry, reading: Reading, transcripts: Sequence[Transcript]) -> None:
        self._tally.skipped += reading.skipped
        entry.skipped += reading.skipped
        if reading.skipped[NOT_UNDERSTOOD]:
            self._tally.not_understood.append(entry.name)
        # Without its stamp a source is tried, and reported, again.
        again = (
            reading.more
            or reading.skipped[UNREADABLE]
            or (entry.imported and reading.skipped[NOT_UNDERSTOOD])
        )
        entry.cursor, stamp = reading.cursor, CURRENT + ("" if again else entry.stamp)
        self._unwritten.append((entry, stamp))
        if transcripts or len(self._unwritten) >= _ROWS_AT_ONCE:
            with self._records.writing() as db:
                for transcript in transcripts:
                    self._store(db, entry, transcript)
                self._write_rows(db)

    def finish(self) -> None:
        if self._unwritten:
            with self._records.writing() as db:
                self._write_rows(db)

    def _write_rows(self, db: sqlite3.Connection) -> None:
        forgotten = ForgottenTexts.of(db)
        for entry, stamp in self._unwritten:
            # A cursor may hold a branch's name. Without it the file is read from its start.
            cursor = entry.cursor if forgotten.mask(entry.cursor) == entry.cursor else ""
            row = (entry.name, entry.imported, stamp, cursor, entry.passed_over, json.dumps(entry.skipped))
            db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?)", row)
        self._unwritten.clear()

    def _store(self, db: sqlite3.Connection, entry: _Entry, transcript: Transcript) -> None:
        own = transcript if entry.imported else self._ownership.own_part(transcript, entry.source.path)
        if not own:
            return
        key = storable(session_key(own.agent, own.session))
        db.execute("INSERT OR IGNORE INTO session_sources VALUES (?, ?)", (key, entry.name))
        maker = entry.committed.maker(db, own, self._writer)
        if stored := store_transcript(db, own, self._roots, self._deny, *maker):
            log_write(db, "user" if entry.imported else "locator", "import", key, stored)
            self._tally.turns += stored
        self._tally.sessions.add(key)


def _steps(source: Source, cursor: str, wanted: Wanted | None = None) -> Iterator[Reading]:
    while True:
        yield (reading := readers.read(source, cursor, wanted=wanted, limit=STEP_BYTES))
        if not reading.more:
            return
        cursor = reading.cursor


def _without_settled(db: sqlite3.Connection, agent: str, turns: list[Turn]) -> list[Turn]:
    """Cleaning is dear, and an exchange does not change once a later one is stored."""
    parts = exchanges(turns)
    held = {
        turn.id for turn in queries.turns_by_id(db, (turn_id(agent, part[0].native_id) for part in parts))
    }
    stored = [turn_id(agent, part[0].native_id) in held for part in parts]
    return [
        turn for at, part in enumerate(parts) if not (stored[at] and any(stored[at + 1 :])) for turn in part
    ]
