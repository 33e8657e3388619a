"""`index`, `status`, `doctor` and the background worker's round, each over all that keeps data."""

from contextlib import suppress
from pathlib import Path

from locator.errors import LocatorError
from locator.identity.registry import POINTER, WRITTEN_IN
from locator.identity.results import Moved, Projects
from locator.project.reports import Check, Report, StorageReport
from locator.project.services import Service
from locator.search.corpus import Corpus
from locator.sessions.results import SessionsReport
from locator.store import projects
from locator.store.files import clear_but_for_locks, disk_use
from locator.store.progress import Progress, no_progress


class _GiveWay(Exception):
    """The background worker stops for a foreground run."""


class MaintenanceService(Service):
    def index(self, with_vectors: bool, ray: str | None, progress: Progress) -> dict[str, Report]:
        reports, vectors = self.update(progress), self.services.vectors
        if with_vectors:
            with vectors.worker.in_foreground():
                added = vectors.fill(self.corpora(), progress, ray=ray)
            reports["vectors"] = vectors.report(self.corpora(), added)
        return reports

    def update(self, progress: Progress) -> dict[str, Report]:
        """Everything but vectors."""
        self.services.forget.finish()
        return {
            name: one for keeper in self.services.keepers for name, one in keeper.update(progress).items()
        }

    def update_sessions(
        self, transcript: Path | None = None, progress: Progress = no_progress
    ) -> SessionsReport:
        self.services.forget.finish()
        return self.services.transcripts.update(transcript, progress)

    def corpora(self) -> list[Corpus]:
        found = [corpus for keeper in self.services.keepers for corpus in keeper.corpora()]
        return found if self.stores.own else self._private(found)

    def private_corpora(self) -> list[Corpus]:
        """Those whose vectors lie beside the project's records."""
        return self._private(self.corpora())

    def remove_index(self) -> None:
        with self.services.vectors.worker.in_foreground():
            clear_but_for_locks(self.workspace.cache_dir, keep=(POINTER, WRITTEN_IN, ".gitignore"))

    def status(self) -> dict[str, Report]:
        reports = {name: one for keeper in self.services.keepers for name, one in keeper.reports().items()}
        root, cache, data = self.workspace.root, self.workspace.cache_dir, self.workspace.data_dir
        places = (str(root), str(cache), disk_use(cache), str(data), disk_use(data))
        storage = StorageReport(*places, self._doubts())
        return reports | {"vectors": self.services.vectors.report(self.corpora()), "storage": storage}

    def doctor(self) -> list[Check]:
        try:
            ignored = self.workspace.settings.ignored
        except LocatorError as error:
            return [Check("settings", False, "cannot be read", str(error))]
        return [
            Check(
                "settings", not ignored, "have ignored entries" if ignored else "are valid", " ".join(ignored)
            ),
            self.services.vectors.check(),
            *(Check("project", True, doubt) for doubt in self._doubts()),
            *(check for keeper in self.services.keepers for check in keeper.checks()),
        ]

    def projects(self) -> Projects:
        return projects.list_stores(self.workspace)

    def adopt(self, id: str) -> Moved:
        return projects.adopt(self.workspace, id)

    def detach(self) -> Moved:
        return projects.detach(self.workspace)

    def work_in_background(self) -> None:
        vectors = self.services.vectors
        worker = vectors.worker

        def give_way(stage: str, done: int, total: int) -> None:
            if worker.should_stop() or not self.workspace.settings.embedding.background:
                raise _GiveWay

        with worker.in_background() as ours, suppress(_GiveWay):
            if not ours:
                return
            self.catch_up()
            # Again, until a round adds nothing: files may have changed meanwhile.
            while corpora := [one for one in self.corpora() if not vectors.store(one).is_complete()]:
                if not vectors.fill(corpora, give_way, background=True) or worker.failure:
                    break

    def catch_up(self) -> None:
        """Slow work that a query left to the background worker."""
        self.services.transcripts.refresh()
        self.services.commits.read(no_progress)

    def _doubts(self) -> list[str]:
        """They name this machine's other stores and checkouts."""
        return [] if self.stores.confined else projects.doubts(self.workspace)

    def _private(self, corpora: list[Corpus]) -> list[Corpus]:
        return [corpus for corpus in corpora if corpus.folder.is_relative_to(self.workspace.data_dir)]
