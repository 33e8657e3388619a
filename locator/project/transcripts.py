"""Takes in what agents have written to their own files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from locator.project.services import Service
from locator.sessions.storing.ingest import Ingest, Tally, report
from locator.store.progress import Progress

if TYPE_CHECKING:
    from locator.project.reports import Check
    from locator.sessions.results import SessionsReport

_QUERY_PATIENCE = 2.0


class TranscriptService(Service):
    def refresh(self) -> list[str]:
        """What every query about sessions does first. Returns notes for the user."""
        run = Ingest(self.workspace, self.stores.records)
        with self.stores.records.kept_open():
            run.update(patience=_QUERY_PATIENCE)
        return [*self.stores.notes, *run.tally.notes]

    def update(self, transcript: Path | None, progress: Progress) -> SessionsReport:
        run = Ingest(self.workspace, self.stores.records, progress)
        run.update(transcript)
        return self.report(run.tally)

    def adopt(self, path: Path, progress: Progress) -> SessionsReport:
        run = Ingest(self.workspace, self.stores.records, progress)
        run.adopt(path.expanduser().absolute())
        return self.report(run.tally)

    def checks(self) -> list[Check]:
        from locator.project.reports import Check  # noqa: PLC0415

        run = Ingest(self.workspace, self.stores.records)
        run.update(patience=_QUERY_PATIENCE)
        fix = (
            "Upgrade locator. Until it reads them, keep a copy of the agent's files: agents delete old ones."
        )
        found = [Check("transcripts", False, problem, fix) for problem in run.problems()]
        return found or [Check("transcripts", True, "the newest of each agent are understood")]

    def report(self, tally: Tally | None = None) -> SessionsReport:
        with self.stores.records.reading() as db:
            return report(db, tally)
