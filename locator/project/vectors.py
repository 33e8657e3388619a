"""The embedding model, its vectors for each corpus, and the background worker that fills them in."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from locator.errors import ModelUnavailable
from locator.project.background import Worker
from locator.project.services import Service
from locator.search.corpus import Corpus
from locator.search.meaning import Meaning
from locator.search.models import Model, chosen_model
from locator.search.vectors import Embed, VectorStore
from locator.store.cores import usable_cores
from locator.store.progress import Progress

if TYPE_CHECKING:
    from locator.project.reports import Check, VectorReport
    from locator.search.embedders import Embedder

# Texts for each thread at a time. In the background few, so that the worker gives way soon.
_FOREGROUND_BATCH = 128
_BACKGROUND_BATCH = 32
# A few edited files are not worth a note.
_NEARLY_COMPLETE = 0.95


class VectorService(Service):
    resident = False
    """Whether this process will answer many queries."""

    @property
    def model(self) -> Model:
        return chosen_model(self.workspace.settings.embedding)

    @property
    def worker(self) -> Worker:
        return Worker(self.workspace.cache_dir, self.model.id)

    def store(self, corpus: Corpus) -> VectorStore:
        return VectorStore(corpus, self.model)

    def meaning(self, corpus: Corpus, query: str) -> tuple[Meaning | None, str]:
        """The query against the vectors that exist now, and a note for the user if some are missing.

        Never waits for vectors: it starts the background worker for them.
        """
        store = self.store(corpus)
        try:
            meaning = Meaning.of(query, store, resident=self.resident)
        except ModelUnavailable as error:
            return None, f"Searched by keyword only. {error}" * self.stores.own
        if not self.stores.own or store.is_complete():
            return meaning, ""
        started = self.start_background()
        why = "Vectors are being built in the background." if started else "`locator index` adds vectors."
        why = self.worker.failure or why
        if meaning is None:
            return None, f"Searched by keyword only. {why}"
        if (share := store.rough_share()) >= _NEARLY_COMPLETE:
            return meaning, ""
        part = f"About {max(share, 0.01):.0%} of the {corpus.name} has vectors"
        return meaning, f"{part}; the rest was searched by keyword only. {why}"

    def ask_for(self, corpus: Corpus, keys: list[int]) -> None:
        """Has these texts embedded before the others."""
        if keys and self.stores.own:
            self.store(corpus).ask_for(keys)

    def start_background(self) -> bool:
        """Asks for missing vectors and for what a query left undone, where the settings allow it."""
        if allowed := self.workspace.settings.embedding.background:
            self.worker.start(self.workspace.root)
        return allowed

    def fill(
        self, corpora: list[Corpus], progress: Progress, *, ray: str | None = None, background: bool = False
    ) -> int:
        """How many vectors were stored. A failure is recorded for `status` and later queries."""
        # Read once: if the settings change meanwhile, these vectors must not pass for another model's.
        model, added, failure = self.model, 0, ""
        try:
            with self._embedding(model, ray, background) as (embed, batch):
                for corpus in corpora:
                    added += VectorStore(corpus, model).fill(embed, progress, batch=batch)
        except ModelUnavailable as error:
            failure = str(error)
        except (OSError, RuntimeError, MemoryError) as error:
            failure = f"Embedding failed: {error}. `locator index` goes on from where it stopped."
            if "Unable to rename file" in failure or "Invalid table location" in failure:
                failure += (
                    " LanceDB needs a drive with hard links, and no UNC path: keep LOCATOR_CACHE_DIR and "
                    "LOCATOR_DATA_DIR on a local one."
                )
        self.worker.record(failure)
        return added

    def report(self, corpora: list[Corpus], added: int = 0) -> VectorReport:
        from locator.project.reports import Coverage, VectorReport  # noqa: PLC0415

        stores = [self.store(corpus) for corpus in corpora]
        coverage = {store.corpus.name: Coverage(*store.coverage()) for store in stores}
        untidy = [f"Old vectors could not be cleaned up: {p}" for s in stores if (p := s.tidy_problem())]
        return VectorReport(
            self.model.name, coverage, added, " ".join(filter(None, [self.worker.failure, *untidy]))
        )

    def check(self) -> Check:
        from locator.project.reports import Check  # noqa: PLC0415

        try:
            width = len(_embedder(self.model, download=False).embed_query("retry with backoff"))
        except ModelUnavailable as error:
            return Check("model", False, "is not available, so search is by keyword only", str(error))
        return Check("model", True, f"{self.model.name} gives {width} dimensions")

    def _embedding(
        self, model: Model, ray: str | None, background: bool
    ) -> AbstractContextManager[tuple[Embed, int]]:
        """A function that embeds, and how many texts to give it at a time."""
        cores = usable_cores()
        if ray:
            from locator.search.cluster import on_cluster  # noqa: PLC0415

            return on_cluster(ray, model)
        threads = self.workspace.settings.embedding.threads or (max(1, cores // 2) if background else cores)
        batch = threads * (_BACKGROUND_BATCH if background else _FOREGROUND_BATCH)
        return nullcontext(
            (lambda texts: _embedder(model, download=True).embed(texts, threads=threads), batch)
        )


def _embedder(model: Model, *, download: bool) -> Embedder:
    from locator.search.embedders import load_embedder  # noqa: PLC0415

    return load_embedder(model, download=download)
