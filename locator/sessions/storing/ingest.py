"""Finds what is new in the agents' files and stores it, one file a transaction."""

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
from locator.sessions.readers import NOT_UNDERSTOOD, UNREADABLE, Reading, Source
from locator.sessions.storing import passages
from locator.store.files import locked
from locator.store.journal import log_write
from locator.store.progress import Progress, no_progress
from locator.store.records import Records
from locator.store.tombstones import ForgottenTexts
from locator.text import storable
from locator.workspace import PLAIN_FOLDER, Workspace

if TYPE_CHECKING:
    from locator.sessions.results import SessionsReport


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
        settings = self._workspace.settings.sessions
        if not settings.discover:
            return
        agents = [agent for agent in readers.AGENTS if agent not in settings.skip_agents]
        checkouts = self._checkouts()
        sources = list(readers.discover([Path(root) for root in checkouts], agents))
        if hint and os.path.isfile(hint):
            hinted = readers.detect(hint.absolute())
            sources += [s for s in hinted if s.format not in (*settings.skip_agents, readers.UNKNOWN)]
        if not (sources := self._changed(sources, imported=False)):
            return
        if not self._records.can_write():
            self.tally.notes.append("The newest conversations are missing: the store is read-only here.")
            return
        with self._turn(patience) as ours, self._records.kept_open():
            if ours:
                self._read(self._changed(sources, imported=False), checkouts, imported=False)
            else:
                self.tally.notes.append("Conversations are being read right now, so some may be missing.")

    def adopt(self, path: Path) -> None:
        """Reads a file or a folder as this project's, wherever it was recorded."""
        self._records.require_writable()
        if not (sources := list(readers.detect(path))):
            raise LocatorError(f"{path} holds no transcripts. Give an agent's own file, or a folder of them.")
        with self._turn(None), self._records.kept_open():
            changed = self._changed(sources, imported=True)
            self._read(changed, self._checkouts(), imported=True)
        with self._records.reading() as db:
            query = "SELECT session FROM session_sources WHERE path IN (SELECT value FROM json_each(?))"
            names = json.dumps([storable(str(source.path)) for source in sources])
            self.tally.sessions.update(key for (key,) in db.execute(query, (names,)))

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
        return [s for s in dict.fromkeys(sources) if s.stamp() not in ("", stamps.get(storable(str(s.path))))]

    def _read(self, sources: list[Source], checkouts: list[str], *, imported: bool) -> None:
        from locator.privacy.deny import DenyList  # noqa: PLC0415
        from locator.sessions.schema import session_key  # noqa: PLC0415
        from locator.sessions.storing.ownership import Ownership  # noqa: PLC0415
        from locator.sessions.storing.recording import store_transcript  # noqa: PLC0415
        from locator.sessions.storing.roots import Roots  # noqa: PLC0415

        roots, deny = Roots(self._workspace.root, checkouts), DenyList(self._workspace.settings.privacy)
        owner, replica = self._records.owner, self._records.replica
        ownership = Ownership(self._workspace, checkouts)
        refused: list[str] = []

        def wanted(cwd: str) -> bool:
            if not (ours := imported or ownership.owns(cwd)):
                refused.append(cwd)
            return ours

        for done, source in enumerate(sources):
            self._progress("Reading conversations", done, len(sources))
            refused.clear()
            name, stamp = storable(str(source.path)), source.stamp()
            with self._records.reading() as db:
                query = "SELECT cursor, passed_over, skipped FROM sources WHERE path = ? AND imported = ?"
                cursor, passed, earlier = db.execute(query, (name, imported)).fetchone() or ("", 0, "{}")
            cwd = readers.recorded_cwd(source)
            reading = Reading() if cwd and not wanted(cwd) else readers.read(source, cursor, wanted=wanted)
            # A file that names no folder is here because of the folder that it lies in.
            transcripts = [found for found in reading.transcripts if not found.cwd or wanted(found.cwd)]
            if not imported:
                transcripts = [own for one in transcripts if (own := ownership.own_part(one, source.path))]
            self.tally.skipped += reading.skipped
            if reading.skipped[NOT_UNDERSTOOD]:
                self.tally.not_understood.append(name)
            with self._records.writing() as db:
                for transcript in transcripts:
                    key = storable(session_key(transcript.agent, transcript.session))
                    db.execute("INSERT OR IGNORE INTO session_sources VALUES (?, ?)", (key, name))
                    if stored := store_transcript(db, transcript, roots, deny, owner, replica):
                        log_write(db, "user" if imported else "locator", "import", key, stored)
                        self.tally.turns += stored
                    self.tally.sessions.add(key)
                skipped = Counter(json.loads(earlier) if cursor else {})
                del skipped[NOT_UNDERSTOOD], skipped[UNREADABLE]
                skipped += reading.skipped
                # Without its stamp a source is tried, and reported, again.
                again = reading.skipped[UNREADABLE] or (imported and reading.skipped[NOT_UNDERSTOOD])
                # A cursor may hold a branch's name. Without it the file is read from its start.
                cursor = (
                    reading.cursor if ForgottenTexts.of(db).mask(reading.cursor) == reading.cursor else ""
                )
                row = (name, imported, "" if again else stamp, cursor, passed or bool(refused))
                db.execute(
                    "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?)", (*row, json.dumps(skipped))
                )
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
