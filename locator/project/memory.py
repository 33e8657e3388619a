"""What did we decide?"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.project.memory_texts import MemoryTexts
from locator.workspace import data_home

if TYPE_CHECKING:
    from locator.code.results import Located, MemoryNote
    from locator.history.results import Why
    from locator.memory.results import Anchored, Context, Memories, MemoryView
    from locator.store.progress import Progress

MAX_BUDGET = 10_000_000
_RELEVANT = 60


class MemoryApi(MemoryTexts):
    def memories(
        self,
        *,
        kinds: Sequence[str] = (),
        tags: Sequence[str] = (),
        status: str = "accepted",
        stale: bool = False,
        scope: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Memories:
        """Memories that have one of `kinds` and all of `tags`, the latest first.

        `status` is "accepted", "proposed", "done", "retired", "rejected" or "all". `scope` is "project" or
        "global"; by default, whatever this project uses. `stale` keeps to those that are.
        """
        from locator.memory.listing import Selection, listed_memories

        if scope not in (None, "project", "global"):
            raise LocatorError(f"There is no scope {scope!r}. Use project or global.")
        stores = [
            (r, self._viewer(s)) for s, r in self._stores(asked=bool(scope)).items() if scope in (None, s)
        ]
        return listed_memories(stores, Selection.of(kinds, tags, status, stale), offset, limit)

    def memory(self, id: str) -> MemoryView:
        """A memory with all its versions, and the code, commits, sessions and memories that relate to it."""
        from locator.memory import links
        from locator.memory.results import MemoryView

        scope, past, _ = self._find_memory(id)
        viewer, notes = self._viewer(scope), self._fresh_sessions()
        memory = viewer.memory(past)
        with self._stores(asked=True)[scope].reading() as db:
            related = links.related(db, self.workspace, past, memory)
        versions = [viewer.memory(past, one) for one in reversed(past.versions.values())]
        turn = next((link.id for link in related if link.kind == "turn"), None)
        return MemoryView(memory, versions, related, turn, notes)

    def memory_ledger(self) -> Memories:
        """Every version of the project's memories that is or once was accepted, the latest first."""
        from locator.memory.listing import accepted_versions

        with self._records.reading() as db:
            return accepted_versions(db, self._viewer())

    def anchors(self, *, commit: str | None = None) -> Memories:
        """Every accepted memory that is tied to code, with the state of its anchors here or in a commit.

        It needs no index.
        """
        from locator.memory.checkout import Checkout
        from locator.memory.listing import anchored_memories
        from locator.memory.views import Viewer

        viewer = Viewer(Checkout.at(self.workspace, commit)) if commit else self._viewer()
        return anchored_memories(self._memory_file(), viewer)

    def anchored(self, path: str, *, text: str | None = None) -> list[Anchored]:
        """The accepted memories on a file's lines. `text` stands in for its content, as an unsaved buffer."""
        path = self.workspace.relative(path)
        return self._anchored([path], {} if text is None else {path: text}).get(path, [])

    def context(self, query: str = "", *, budget: int = 1000, session: str = "") -> Context:
        """What a session should know, in at most `budget` tokens: pinned memories, the project's profile,
        lessons, and digests of recent sessions other than `session`.

        With a query, only what is pinned or bears on it.
        """
        from locator.memory.context import Shelf, general, relevant
        from locator.memory.model import Context
        from locator.memory.packing import pack
        from locator.memory.tokens import count_tokens

        if not 0 <= budget <= MAX_BUDGET:
            raise LocatorError(f"The budget must be from 0 to {MAX_BUDGET:,} tokens, not {budget}.")
        if not os.path.exists(self._memory_file()) and not self._uses_global():
            return Context("", 0, budget)
        ids, sessions, notes = self._relevant(query) if query.strip() else ([], [], [])
        with ExitStack() as stack:
            shelves = [
                Shelf(stack.enter_context(records.reading()), self._viewer(scope), budget)
                for scope, records in self._stores().items()
            ]
            if query.strip():
                sections, total = relevant(shelves, ids, [one for one in sessions if one != session])
            else:
                sections, total = general(shelves, session)
            waiting = shelves[0].waiting()
            text, packed = pack(sections, budget, total, 0 if query.strip() else waiting)
        self._count_uses(id for id in packed if id in ids)
        return Context(text, count_tokens(text), budget, packed, max(0, total - len(packed)), waiting, notes)

    def locate(
        self,
        query: str = "",
        *,
        k: int = 10,
        paths: Sequence[str] = (),
        langs: Sequence[str] = (),
        kinds: Sequence[str] = (),
        mode: str = "hybrid",
        like: str | None = None,
        repos: Sequence[str | os.PathLike[str]] = (),
        explain: bool = False,
        progress: Progress | None = None,
    ) -> Located:
        found = super().locate(
            query,
            k=k,
            paths=paths,
            langs=langs,
            kinds=kinds,
            mode=mode,
            like=like,
            repos=repos,
            explain=explain,
            progress=progress,
        )
        root = str(self.root)
        if not (anchored := self._anchored([hit.path for hit in found.results if hit.repo == root], {})):
            return found
        hits = [
            replace(hit, memories=tuple(_notes(anchored.get(hit.path, []), hit.start_line, hit.end_line)))
            if hit.repo == root
            else hit
            for hit in found.results
        ]
        return replace(found, results=hits)

    def why(self, target: str, *, text: str | None = None, limit: int | None = None) -> Why:
        found = super().why(target, text=text, limit=limit)
        places = [(span.path, span.start_line, span.end_line) for span in found.spans]
        buffers = {} if text is None else {path: text for path, _, _ in places}
        anchored = self._anchored([path for path, _, _ in places], buffers)
        notes = [note for path, start, end in places for note in _notes(anchored.get(path, []), start, end)]
        return replace(found, memories=list(dict.fromkeys(notes)))

    def _memory_file(self) -> Path:
        """Creates no database."""
        return data_home() / "projects" / self.workspace.project_id / "memory.sqlite"

    def _anchored(self, paths: Sequence[str], buffers: dict[str, str]) -> dict[str, list[Anchored]]:
        from locator.memory.probes import anchor_rows

        if not paths or not (rows := anchor_rows(str(self._memory_file()))):
            return {}
        from locator.memory.listing import anchored_in

        return anchored_in(self._records, self.workspace, rows, paths, buffers)

    def _relevant(self, query: str) -> tuple[list[str], list[str], list[str]]:
        """The memories and the sessions that bear on a query, best first; and notes."""
        from locator.memory.kinds import KINDS
        from locator.memory.searching import triggered
        from locator.search.words import MAX_QUERY_LENGTH
        from locator.sessions.recall import recall
        from locator.sessions.searching import turn_source
        from locator.sessions.sources import Filters

        query = query.strip()[:MAX_QUERY_LENGTH]
        found = recall(query, self._memory_sources(), _RELEVANT, Filters(kinds=KINDS), self._meaning)
        said = recall(
            query,
            [replace(turn_source(self._records), corpus=None, complete=list)],
            3,
            Filters(kinds=("user",)),
            self._meaning,
        )
        ids = [hit.id for hit in found.results]
        for records in self._stores().values():
            with records.reading() as db:
                ids = [*sorted(triggered(db, query)), *ids]
        return list(dict.fromkeys(ids)), [hit.session for hit in said.results if hit.session], found.notes


def _notes(anchored: Sequence[Anchored], start: int, end: int) -> list[MemoryNote]:
    if not anchored:
        return []
    from locator.code.results import MemoryNote

    within = (one for one in anchored if one.start_line <= end and start <= one.end_line)
    return list(dict.fromkeys(MemoryNote(one.id, one.kind, one.text, one.stale) for one in within))
