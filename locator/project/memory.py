"""Reading memory, and its share in `recall`, `get`, `forget` and `status`."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.memory.anchors.checkout import Checkout
from locator.memory.entries import VERSION, Version
from locator.memory.proposing.mining import count_runs
from locator.memory.reading import related
from locator.memory.reading.listing import (
    Selection,
    accepted_versions,
    anchored_memories,
    listed_memories,
    report,
)
from locator.memory.reading.searching import matches, memory_corpus, memory_source, passage_of
from locator.memory.reading.views import Viewer
from locator.memory.results import Documents, Memories, Memory, MemoryView, Review
from locator.memory.storing import documents, excerpts
from locator.memory.storing.duplicates import has_own_word
from locator.memory.storing.exchange import erase, forget_in
from locator.memory.storing.ledger import count_uses, histories
from locator.memory.storing.state import History
from locator.memory.storing.writing import find
from locator.project.reports import Report
from locator.project.services import Keeper
from locator.search.corpus import Corpus
from locator.sessions.recalling.sources import Match, RecallSource, checked_prefix
from locator.sessions.results import Passage
from locator.sessions.storing.digest import shorten
from locator.store.progress import Progress
from locator.store.tombstones import Tombstone

if TYPE_CHECKING:
    from locator.share.committed.source import Committed


class MemoryService(Keeper):
    def listed(
        self,
        kinds: Sequence[str],
        tags: Sequence[str],
        status: str,
        stale: bool,
        scope: str | None,
        offset: int,
        limit: int | None,
    ) -> Memories:
        if scope not in (None, "project", "global"):
            raise LocatorError(f"There is no scope {scope!r}. Use project or global.")
        stores = [
            (r, self.viewer(s))
            for s, r in self.stores.by_scope(asked=bool(scope)).items()
            if scope in (None, s)
        ]
        found = listed_memories(stores, Selection.of(kinds, tags, status, stale), offset, limit)
        committed = None if found.total or scope == "global" else self.committed("")
        if committed and not all(map(committed.is_stored, committed.merged())):
            found.notes.append(f"{committed.folder} has memories that `locator sync --pull` would add.")
        return found

    def view(self, id: str) -> MemoryView:
        scope, past, _ = self.find(id)
        viewer, notes = self.viewer(scope), self.services.transcripts.refresh()
        memory = viewer.memory(past)
        with self.stores.by_scope(asked=True)[scope].reading() as db:
            links = related.related(db, self.workspace, past, memory)
        versions = [viewer.memory(past, one) for one in reversed(past.versions.values())]
        turn = next((link.id for link in links if link.kind == "turn"), None)
        return MemoryView(memory, versions, links, turn, notes)

    def ledger(self) -> Memories:
        with self.stores.records.reading() as db:
            return accepted_versions(db, self.viewer())

    def anchors(self, commit: str | None) -> Memories:
        viewer = Viewer(Checkout.at(self.workspace, commit)) if commit else self.viewer()
        return anchored_memories(self.stores.file, viewer)

    def review(self) -> Review:
        found = []
        for scope, records in self.stores.by_scope().items():
            with records.reading() as db:
                waiting, viewer = histories(db, "waiting"), self.viewer(scope)
            found += [proposal for past in waiting for proposal in viewer.proposals(past)]
        return Review(sorted(found, key=lambda proposal: proposal.memory.time))

    def documents(self) -> Documents:
        documents.refresh(self.workspace, self.stores.records)
        with self.stores.records.reading() as db:
            return Documents(documents.listing(db))

    def viewer(self, scope: str = "project") -> Viewer:
        return Viewer(Checkout(self.workspace), scope)

    def find(self, id: str) -> tuple[str, History, Version | None]:
        """Its scope, its history, and the version that the id names, if it names one."""
        for scope, records in self.stores.by_scope(asked=True).items():
            with records.reading() as db:
                if found := find(db, checked_prefix(id).lower()):
                    return scope, *found
        if len(pasts := self._committed_histories(checked_prefix(id).lower())) == 1:
            return "project", pasts[0], None
        raise LocatorError(f"No memory has an id that starts with {id!r}. `locator memory list` shows ids.")

    def committed(self, prefix: str) -> "Committed | None":
        """What the repository's folder has of a memory, if there is such a folder."""
        if not (self.stores.own and self.workspace.settings.sync.source):
            return None
        from locator.share.committed.source import Committed  # noqa: PLC0415

        return Committed.if_readable(self.workspace, self.stores.file, [prefix])

    def count_uses(self, ids: Iterable[str]) -> None:
        if ids := list(ids):
            for records in self.stores.by_scope().values():
                count_uses(records, ids)

    def recall_sources(self) -> list[RecallSource]:
        documents.refresh(self.workspace, self.stores.records)
        return [
            memory_source(records, self.viewer(scope), self._overrides if scope == "global" else None)
            for scope, records in self.stores.by_scope().items()
        ]

    def matches(self, prefix: str) -> list[Match]:
        stores = self.stores.by_scope(asked=True).values()
        found = [match for records in stores for match in matches(records, prefix, self._open_memory)]
        return found or [self._match(past.shown) for past in self._committed_histories(prefix)]

    def erase(self, db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
        return erase(db, stones)

    def forget_globally(self, stones: Sequence[Tombstone], *, dry_run: bool) -> int:
        records = self.stores.by_scope(asked=True).get("global")
        count = forget_in(records, stones, dry_run=dry_run) if records else 0
        if records and count and not dry_run:
            self.services.vectors.store(memory_corpus(records)).purge()
            records.scrub()
        return count

    def refresh(self) -> None:
        """Brings what derives from documents and transcripts up to date."""
        documents.refresh(self.workspace, self.stores.records)
        if self.stores.records.can_write():
            with self.stores.records.writing() as db:
                excerpts.prune(db)
                count_runs(db)

    def update(self, progress: Progress) -> dict[str, Report]:
        self.refresh()
        return {}

    def corpora(self) -> list[Corpus]:
        names = {"project": "memories", "global": "global memories"}
        stores = self.stores.by_scope().items()
        return [memory_corpus(records, names[scope]) for scope, records in stores if records.can_write()]

    def reports(self) -> dict[str, Report]:
        with self.stores.records.reading() as db:
            return {"memory": report(db, self.viewer(), uses_global=self.stores.uses_global)}

    def _committed_histories(self, prefix: str) -> list[History]:
        return list(found.merged().values()) if (found := self.committed(prefix)) else []

    def _match(self, version: Version) -> Match:
        id, label = version.memory, shorten(version.text, 60)
        return Match(id, version.kind, label, lambda around: self._open_memory(id), lambda: [(VERSION, id)])

    def _overrides(self, shared: Version | Memory) -> bool:
        """Whether this project has its own word on what a global memory says."""
        with self.stores.records.reading() as db:
            return has_own_word(db, shared.kind, shared.key, shared.text)

    def _open_memory(self, id: str) -> Passage:
        scope, past, version = self.find(id)
        memory = self.viewer(scope).memory(
            past, version if version and version.id != version.memory else None
        )
        self.count_uses([memory.id])
        return passage_of(memory)
