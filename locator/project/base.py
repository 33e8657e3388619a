"""What all parts of `Project` share: the workspace, vectors, and `index`, `status` and `doctor`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from locator.errors import LocatorError, ModelUnavailable
from locator.project.background import Worker
from locator.project.reports import Check, Coverage, Report, StorageReport, VectorReport
from locator.search.corpus import Corpus
from locator.search.meaning import Meaning
from locator.search.models import Model, chosen_model
from locator.search.vectors import Embed, VectorStore
from locator.store.cores import usable_cores
from locator.store.files import clear_but_for_locks, disk_use
from locator.store.progress import Progress, no_progress
from locator.workspace import POINTER, Workspace

if TYPE_CHECKING:
    from locator.search.embedders import Vectors

# Texts for each thread at a time. In the background few, so that the worker gives way soon.
_FOREGROUND_BATCH = 128
_BACKGROUND_BATCH = 32


class _GiveWay(Exception):
    """The background worker stops for a foreground run."""


class ProjectBase:
    """Each part extends `_update`, `_corpora`, `_reports`, `_checks` and `_catch_up`, calling super()."""

    _resident = False

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self.workspace = Workspace.find(Path(path))

    @property
    def root(self) -> Path:
        """The top folder of the checkout. Paths in results start here."""
        return self.workspace.root

    def index(
        self,
        *,
        vectors: bool = True,
        rebuild: bool = False,
        ray: str | None = None,
        progress: Progress | None = None,
    ) -> dict[str, Report]:
        """Brings everything up to date, and waits for the vectors. Queries do not need it first.

        `ray` is the address of a Ray cluster to embed on. Where embedding fails, the report "vectors" says
        why and is not `complete`. `progress` is called with a stage's name, its steps done and its total.
        """
        if rebuild:
            self.remove_index()
        reports = self._update(progress or no_progress)
        if vectors:
            with self._worker().in_foreground():
                added = self._fill_vectors(self._embedding(ray), progress or no_progress, self._corpora())
            reports["vectors"] = self._vector_report(added)
        return reports

    def remove_index(self) -> None:
        """Deletes what can be rebuilt from the repository. Conversations and memories stay."""
        with self._worker().in_foreground():
            clear_but_for_locks(self.workspace.cache_dir, keep=(POINTER, ".gitignore"))

    def status(self) -> dict[str, Report]:
        """What is indexed and stored, by section."""
        reports = self._reports()
        cache, data = self.workspace.cache_dir, self.workspace.data_dir
        storage = StorageReport(str(self.root), str(cache), disk_use(cache), str(data), disk_use(data))
        return reports | {"vectors": self._vector_report(0), "storage": storage}

    def doctor(self) -> list[Check]:
        """Tries each part for real. A failed check names its fix."""
        try:
            ignored = self.workspace.settings.ignored
        except LocatorError as error:
            return [Check("settings", False, "cannot be read", str(error))]
        settings = Check(
            "settings", not ignored, "have ignored entries" if ignored else "are valid", " ".join(ignored)
        )
        return [settings, self._model_check(), *self._checks()]

    def _update(self, progress: Progress) -> dict[str, Report]:
        """Everything but vectors, for `index`."""
        return {}

    def _catch_up(self) -> None:
        """Slow work that a query left to the background worker."""

    def _corpora(self) -> list[Corpus]:
        return []

    def _reports(self) -> dict[str, Report]:
        return {}

    def _checks(self) -> list[Check]:
        return []

    def _model(self) -> Model:
        return chosen_model(self.workspace.settings.embedding)

    def _vector_store(self, corpus: Corpus) -> VectorStore:
        return VectorStore(corpus, self._model())

    def _meaning(self, corpus: Corpus, query: str) -> tuple[Meaning | None, str]:
        """The query against the vectors that exist now, and a note for the user if some are missing.

        Never waits for vectors: it starts the background worker for them.
        """
        store = self._vector_store(corpus)
        try:
            meaning = Meaning.of(query, store, resident=self._resident)
        except ModelUnavailable as error:
            return None, f"Searched by keyword only. {error}"
        if store.is_complete():
            return meaning, ""
        started = self._start_background()
        if meaning is not None:
            return meaning, ""
        why = "Vectors are being built in the background." if started else "`locator index` adds vectors."
        return None, f"Searched by keyword only. {self._worker().failure or why}"

    def _start_background(self) -> bool:
        """Asks for `_catch_up` and missing vectors, where the settings allow it."""
        allowed = self.workspace.settings.embedding.background
        if allowed:
            self._worker().start(self.root)
        return allowed

    def _worker(self) -> Worker:
        return Worker(self.workspace.cache_dir, self._model().id)

    def _work_in_background(self) -> None:
        worker = self._worker()

        def give_way(stage: str, done: int, total: int) -> None:
            if worker.should_stop() or not self.workspace.settings.embedding.background:
                raise _GiveWay

        with worker.in_background() as ours, suppress(_GiveWay):
            if not ours:
                return
            self._catch_up()
            # Again, until a round adds nothing: files may have changed meanwhile.
            while corpora := [one for one in self._corpora() if not self._vector_store(one).is_complete()]:
                added = self._fill_vectors(self._embedding(background=True), give_way, corpora)
                if not added or worker.failure:
                    break

    def _embedding(
        self, ray: str | None = None, *, background: bool = False
    ) -> AbstractContextManager[tuple[Embed, int]]:
        """A function that embeds, and how many texts to give it at a time."""
        model, cores = self._model(), usable_cores()
        if ray:
            from locator.search.cluster import on_cluster

            return on_cluster(ray, model)
        threads = self.workspace.settings.embedding.threads or (max(1, cores // 2) if background else cores)

        def embed(texts: Sequence[str]) -> Vectors:
            from locator.search.embedders import load_embedder

            return load_embedder(model, download=True).embed(texts, threads=threads)

        return nullcontext((embed, threads * (_BACKGROUND_BATCH if background else _FOREGROUND_BATCH)))

    def _fill_vectors(
        self, embedding: AbstractContextManager[tuple[Embed, int]], progress: Progress, corpora: list[Corpus]
    ) -> int:
        """How many vectors were stored. A failure is recorded for `status` and later queries."""
        added, failure = 0, ""
        try:
            with embedding as (embed, batch):
                for corpus in corpora:
                    added += self._vector_store(corpus).fill(embed, progress, batch=batch)
        except ModelUnavailable as error:
            failure = str(error)
        except (OSError, RuntimeError, MemoryError) as error:
            failure = f"Embedding failed: {error}. `locator index` goes on from where it stopped."
        self._worker().record(failure)
        return added

    def _vector_report(self, added: int) -> VectorReport:
        stores = [self._vector_store(corpus) for corpus in self._corpora()]
        coverage = {store.corpus.name: Coverage(*store.coverage()) for store in stores}
        untidy = [f"Old vectors could not be cleaned up: {p}" for s in stores if (p := s.tidy_problem())]
        problem = " ".join(filter(None, [self._worker().failure, *untidy]))
        return VectorReport(self._model().name, coverage, added, problem)

    def _model_check(self) -> Check:
        from locator.search.embedders import load_embedder

        model = self._model()
        try:
            width = len(load_embedder(model).embed_query("retry with backoff"))
        except ModelUnavailable as error:
            return Check("model", False, "is not available, so search is by keyword only", str(error))
        return Check("model", True, f"{model.name} gives {width} dimensions")
