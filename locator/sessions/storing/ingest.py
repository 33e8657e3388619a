"""Finds what is new in the agents' files and has it stored."""

import json
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.sessions import readers
from locator.sessions.readers import CURRENT, NOT_UNDERSTOOD, Source
from locator.sessions.storing import passages
from locator.sessions.storing.neighbours import Neighbours
from locator.store.files import locked
from locator.store.progress import Progress, no_progress
from locator.store.records import Records
from locator.text import storable
from locator.workspace import PLAIN_FOLDER, Workspace

if TYPE_CHECKING:
    from locator.sessions.results import SessionsReport
    from locator.sessions.storing.intake import Intake


@dataclass
class Tally:
    turns: int = 0
    sessions: set[str] = field(default_factory=set)
    skipped: Counter[str] = field(default_factory=Counter)
    not_understood: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Ingest:
    def __init__(self, workspace: Workspace, records: Records, progress: Progress = no_progress) -> None:
        self._workspace, self._records, self._progress = workspace, records, progress
        self.tally = Tally()

    def update(self, hint: Path | None = None, *, patience: float | None = None) -> None:
        """Reads the agents' own places. With `patience`, waits only so many seconds for another run."""
        self._reindex()
        settings, writable = self._workspace.settings.sessions, self._records.can_write()
        agents, checkouts = self._agents(), self._checkouts()
        own = list(readers.discover([Path(root) for root in checkouts], agents))
        if hint and settings.discover and os.path.isfile(hint):
            hinted = readers.detect(hint.absolute())
            own += [s for s in hinted if s.format not in (*settings.skip_agents, readers.UNKNOWN)]
        if not writable:
            if self._changed(own, imported=False):
                self.tally.notes.append("The newest conversations are missing: the store is read-only here.")
            return
        neighbours = Neighbours(self._workspace, self._records.replica, checkouts, agents)
        is_thorough = patience is None and not hint
        sources = [*own, *(neighbours.find(own) if is_thorough or neighbours.may_have_changed() else ())]
        changed, misread = self._changed(sources, imported=False), self._misread_imports()
        if changed or misread:
            with self._turn(patience) as ours, self._records.kept_open():
                if not ours:
                    self.tally.notes.append("Conversations are being read right now, so some may be missing.")
                    return
                intake, here = self._intake(checkouts), set(own)
                for source in self._counted(self._changed(changed, imported=False)):
                    intake.take(source, lies_here=source in here)
                intake.take_requests(sources)
                for source in self._counted(self._changed(misread, imported=True)):
                    intake.adopt(source)
                intake.finish()
        neighbours.note_as_read()

    def adopt(self, path: Path) -> None:
        """Reads a file or a folder as this project's, wherever it was recorded."""
        self._records.require_writable()
        if not (sources := list(readers.detect(path))):
            raise LocatorError(f"{path} holds no transcripts. Give an agent's own file, or a folder of them.")
        with self._turn(None), self._records.kept_open():
            intake = self._intake(self._checkouts())
            for source in self._counted(self._changed(sources, imported=True)):
                intake.adopt(source)
            intake.finish()
        with self._records.reading() as db:
            query = "SELECT session FROM session_sources WHERE path IN (SELECT value FROM json_each(?))"
            names = json.dumps([storable(str(source.path)) for source in sources])
            self.tally.sessions.update(key for (key,) in db.execute(query, (names,)))

    def problems(self) -> list[str]:
        """Signs that an agent's format has changed."""
        from locator.sessions.storing import health  # noqa: PLC0415
        from locator.sessions.storing.ownership import Ownership  # noqa: PLC0415

        checkouts = self._checkouts()
        owns = Ownership(self._workspace, checkouts).owns
        with self._records.reading() as db:
            return list(health.problems(db, [Path(root) for root in checkouts], self._agents(), owns))

    def _agents(self) -> list[str]:
        settings = self._workspace.settings.sessions
        return [agent for agent in readers.AGENTS if settings.discover and agent not in settings.skip_agents]

    def _reindex(self) -> None:
        with self._records.reading() as db:
            current = passages.is_current(db)
        if not current and self._records.can_write():
            with self._records.writing() as db:
                passages.make_current(db)

    @contextmanager
    def _turn(self, patience: float | None) -> Iterator[bool]:
        deadline = time.monotonic() + (patience or 0)
        while True:
            with locked(self._records.folder / "sessions.lock", wait=patience is None) as ours:
                if ours or time.monotonic() > deadline:
                    yield ours
                    return
            time.sleep(0.05)

    def _checkouts(self) -> list[str]:
        """Every checkout ever seen, since a removed worktree's sessions are still the project's."""
        with self._records.reading() as db:
            known = {root for (root,) in db.execute("SELECT root FROM checkouts")}
        common = self._workspace.common_dir
        linked = common is not None and (common / "worktrees").exists()
        roots = self._workspace.worktrees() if linked else [self._workspace.root]
        current = {storable(str(root)) for root in roots}
        if (new := current - known) and self._records.can_write():
            with self._records.writing() as db:
                db.executemany("INSERT OR IGNORE INTO checkouts VALUES (?)", [(root,) for root in new])
                db.execute("DELETE FROM sources WHERE passed_over")
        # A path that another project has taken over since is not ours.
        taken = {root for root in known for own in (".git", PLAIN_FOLDER) if os.path.exists(f"{root}/{own}")}
        return sorted(current | (known - taken))

    def _changed(self, sources: Iterable[Source], *, imported: bool) -> list[Source]:
        with self._records.reading() as db:
            stamps = dict(db.execute("SELECT path, stamp FROM sources WHERE imported = ?", (imported,)))
        return [
            source
            for source in dict.fromkeys(sources)
            if (stamp := source.stamp()) and CURRENT + stamp != stamps.get(storable(str(source.path)))
        ]

    def _misread_imports(self) -> list[Source]:
        """Those that earlier readers read, if they are as they were: nobody asked for what is there now."""
        with self._records.reading() as db:
            query = "SELECT path, stamp FROM sources WHERE imported AND stamp != '' AND stamp NOT LIKE ?"
            rows = db.execute(query, (f"{CURRENT}%",)).fetchall()
        same = (Path(path) for path, stamp in rows if Source("", Path(path)).stamp() == stamp.split()[-1])
        return [source for path in same for source in readers.detect(path)]

    def _intake(self, checkouts: list[str]) -> "Intake":
        from locator.sessions.storing.intake import Intake  # noqa: PLC0415

        return Intake(self._workspace, self._records, checkouts, self.tally)

    def _counted(self, sources: list[Source]) -> Iterator[Source]:
        for done, source in enumerate(sources):
            self._progress("Reading conversations", done, len(sources))
            yield source
        if sources:
            self._progress("Reading conversations", len(sources), len(sources))


def report(db: sqlite3.Connection, tally: Tally | None = None) -> "SessionsReport":
    """Without a run's tally, what was skipped in all of the agents' own files."""
    from locator.sessions.results import SessionsReport  # noqa: PLC0415

    if tally is None:
        tally = Tally()
        for path, text in db.execute(
            "SELECT path, skipped FROM sources WHERE NOT imported AND skipped != '{}'"
        ):
            tally.skipped += (skipped := Counter(json.loads(text)))
            if skipped[NOT_UNDERSTOOD]:
                tally.not_understood.append(path)
    rows = db.execute("SELECT agent, count(*), sum(turns) FROM sessions WHERE turns GROUP BY 1").fetchall()
    return SessionsReport(
        sum(row[1] for row in rows),
        sum(row[2] for row in rows),
        {row[0]: row[1] for row in rows},
        tally.turns,
        len(tally.sessions),
        {why: count for why, count in tally.skipped.items() if why != NOT_UNDERSTOOD},
        tally.not_understood,
        tally.notes,
    )
