"""Memory's two stores, and its part in recall, get, forget, status and the vectors."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.project.history import HistoryApi
from locator.workspace import data_home

if TYPE_CHECKING:
    from locator.memory.entries import Version
    from locator.memory.results import Memory
    from locator.memory.state import History
    from locator.memory.views import Viewer
    from locator.project.reports import Report
    from locator.search.corpus import Corpus
    from locator.sessions.results import Forgotten, Passage, Recalled
    from locator.sessions.sources import Filters, Match, RecallSource
    from locator.store.progress import Progress
    from locator.store.records import Part, Records
    from locator.store.tombstones import Tombstone

USES_GLOBAL = "uses-global"
"""A file in a project's data folder. Not a setting, since a repository's own file must not turn it on."""
_USED_HITS = 3


class MemoryStores(HistoryApi):
    @cached_property
    def _global_records(self) -> Records:
        from locator.memory.schema import MEMORY
        from locator.store.records import Records

        return Records(data_home() / "global", MEMORY, checkout=self.root if self.workspace.has_git else None)

    def _uses_global(self) -> bool:
        return os.path.exists(self.workspace.data_dir / USES_GLOBAL)

    def _stores(self, *, asked: bool = False) -> dict[str, Records]:
        """By scope. The machine-wide one only where this project uses it, or it is `asked` for by id."""
        shared = (asked or self._uses_global()) and os.path.exists(self._global_records.file)
        return {"project": self._records} | ({"global": self._global_records} if shared else {})

    def _viewer(self, scope: str = "project") -> Viewer:
        from locator.memory.checkout import Checkout
        from locator.memory.views import Viewer

        return Viewer(Checkout(self.workspace), scope)

    def _find_memory(self, id: str) -> tuple[str, History, Version | None]:
        """Its scope, its history, and the version that the id names, if it names one."""
        from locator.memory.writing import find
        from locator.sessions.sources import checked_prefix

        for scope, records in self._stores(asked=True).items():
            with records.reading() as db:
                if found := find(db, checked_prefix(id).lower()):
                    return scope, *found
        raise LocatorError(f"No memory has an id that starts with {id!r}. `locator memory list` shows ids.")

    def _overrides(self, shared: Version | Memory) -> bool:
        """Whether this project has its own word on what a global memory says."""
        from locator.memory.duplicates import has_own_word

        with self._records.reading() as db:
            return has_own_word(db, shared.kind, shared.key, shared.text)

    def _count_uses(self, ids: Iterable[str]) -> None:
        from locator.memory.ledger import count_uses

        if ids := list(ids):
            for records in self._stores().values():
                count_uses(records, ids)

    def _record_parts(self) -> list[Part]:
        from locator.memory.schema import MEMORY

        return [*super()._record_parts(), MEMORY]

    def _recall_sources(self) -> list[RecallSource]:
        return [*super()._recall_sources(), *self._memory_sources()]

    def _memory_sources(self) -> list[RecallSource]:
        from locator.memory import documents
        from locator.memory.searching import memory_source

        documents.refresh(self.workspace, self._records)
        return [
            memory_source(records, self._viewer(scope), self._overrides if scope == "global" else None)
            for scope, records in self._stores().items()
        ]

    def _recall_from(self, sources: Sequence[RecallSource], query: str, k: int, filters: Filters) -> Recalled:
        from locator.memory.kinds import KINDS

        found = super()._recall_from(sources, query, k, filters)
        self._count_uses(hit.id for hit in found.results[:_USED_HITS] if hit.kind in KINDS)
        return found

    def _matches(self, prefix: str) -> list[Match]:
        from locator.memory.searching import matches

        own = [matches(records, prefix, self._open_memory) for records in self._stores(asked=True).values()]
        return [*super()._matches(prefix), *(match for found in own for match in found)]

    def _open_memory(self, id: str) -> Passage:
        from locator.memory.searching import passage_of

        scope, past, version = self._find_memory(id)
        memory = self._viewer(scope).memory(
            past, version if version and version.id != version.memory else None
        )
        self._count_uses([memory.id])
        return passage_of(memory)

    def _erase(self, db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
        from locator.memory.exchange import erase

        return super()._erase(db, stones) + erase(db, stones)

    def _forget_globally(self, stones: Sequence[Tombstone], *, dry_run: bool) -> int:
        from locator.memory.exchange import forget_in
        from locator.memory.searching import memory_corpus

        records = self._stores(asked=True).get("global")
        count = forget_in(records, stones, dry_run=dry_run) if records else 0
        if records and count and not dry_run:
            self._vector_store(memory_corpus(records)).purge()
            records.scrub()
        return count

    def _apply_tombstones(
        self,
        stones: Sequence[Tombstone],
        *,
        text: str | None = None,
        dry_run: bool = False,
        actor: str = "user",
    ) -> Forgotten:
        # A teammate's tombstone has no say over this machine's own store.
        own = [stone for stone in stones if stone.replica == self._records.replica]
        shared = self._forget_globally(own, dry_run=dry_run)
        found = super()._apply_tombstones(stones, text=text, dry_run=dry_run, actor=actor)
        return replace(found, others=found.others + shared)

    def _update(self, progress: Progress) -> dict[str, Report]:
        reports = super()._update(progress)
        self._refresh_memory()
        return reports

    def _refresh_memory(self) -> None:
        """Brings what derives from documents and transcripts up to date."""
        from locator.memory import documents, excerpts, habits

        documents.refresh(self.workspace, self._records)
        if self._records.can_write():
            with self._records.writing() as db:
                excerpts.prune(db)
                habits.count_runs(db)

    def _corpora(self) -> list[Corpus]:
        from locator.memory.searching import memory_corpus

        names = {"project": "memories", "global": "global memories"}
        own = [
            memory_corpus(records, names[scope])
            for scope, records in self._stores().items()
            if records.can_write()
        ]
        return [*super()._corpora(), *own]

    def _reports(self) -> dict[str, Report]:
        from locator.memory.listing import report

        reports = super()._reports()
        with self._records.reading() as db:
            return reports | {"memory": report(db, self._viewer(), uses_global=self._uses_global())}
