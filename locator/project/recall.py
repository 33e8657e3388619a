"""`recall` and `get`, over turns, commits and memories together."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.history.fate import fates_of
from locator.history.searching import commit_matches, commit_source
from locator.memory.kinds import KINDS
from locator.memory.reading.searching import triggered
from locator.project.services import Service
from locator.project.sessions import check_numbers
from locator.search.rerank import relevance
from locator.search.words import MAX_QUERY_LENGTH
from locator.sessions.recalling import views
from locator.sessions.recalling.answers import Answers
from locator.sessions.recalling.recall import recall
from locator.sessions.recalling.searching import turn_source
from locator.sessions.recalling.sources import SHORTEST_PREFIX, Filters, Match, checked_prefix, only_match
from locator.sessions.results import Passage, Recalled

if TYPE_CHECKING:
    from locator.sessions.evaluation import RecallScores

_HASH = re.compile(r"[0-9a-f-]{4,}")
_SURELY_A_HASH = re.compile(r"[0-9a-f-]{7,}")
_USED_HITS = 3
_RELEVANT = 60


class RecallService(Service):
    def recall(self, query: str, k: int, filters: Filters, counts_as_use: bool = True) -> Recalled:
        commits, memory, settings = self.services.commits, self.services.memory, self.workspace.settings
        name, device = settings.sessions.reranker, settings.embedding.device
        with self.stores.records.kept_open():
            notes = self.services.transcripts.refresh()
            behind = self.stores.own and commits.is_behind
            if behind:
                commits.refresh()
                behind = commits.is_behind
            fates = partial(fates_of, commits.cache, current=self.workspace.has_git and not behind)
            sources = [Answers(self.stores.records, fates if self.stores.own else None).source()]
            if self.stores.own:
                sources.append(commit_source(commits.cache, commits.corpus()))
            sources += memory.recall_sources()
            reranker = partial(relevance, name, device) if name else None
            found = recall(query, sources, k, filters, self.services.vectors.meaning, reranker)
            if counts_as_use:
                memory.count_uses(hit.id for hit in found.results[:_USED_HITS] if hit.kind in KINDS)
            hits = self.services.speakers.named(found.results)
        if not found.results and not self.services.transcripts.report().sessions:
            notes.append("No conversations are stored yet. `locator sessions import PATH` adds some.")
        notes += found.notes
        if behind and "commit" in (filters.kinds or ["commit"]):
            notes.append("Some commits have not been read yet. `locator index` does it.")
        return replace(found, results=hits, notes=notes)

    def bearing_on(self, query: str) -> tuple[list[str], list[str], list[str]]:
        """The memories and the sessions that bear on a query, best first; and notes."""
        query = query[:MAX_QUERY_LENGTH]
        found = recall(
            query,
            self.services.memory.recall_sources(),
            _RELEVANT,
            Filters(kinds=KINDS),
            self.services.vectors.meaning,
        )
        said = recall(
            query,
            [replace(turn_source(self.stores.records), corpus=None)],
            3,
            Filters(kinds=("user",)),
            self.services.vectors.meaning,
        )
        ids = [hit.id for hit in found.results]
        for records in self.stores.by_scope().values():
            with records.reading() as db:
                ids = [*sorted(triggered(db, query)), *ids]
        return list(dict.fromkeys(ids)), [hit.session for hit in said.results if hit.session], found.notes

    def get(self, id: str, around: int) -> Passage:
        check_numbers(around=around)
        target = checked_prefix(id)
        if not (found := self._stored(target)):
            if self.stores.own and (passage := self._of_the_checkout(target)):
                return passage
            self.services.transcripts.refresh()
            found = self._stored(target)
        if found:
            return self.services.speakers.named([only_match(target, found).open(around)])[0]
        short = f" An id takes {SHORTEST_PREFIX} characters or more." * (len(target) < SHORTEST_PREFIX)
        raise LocatorError(
            f"No turn, session or memory has an id that starts with {target!r}, and it names no commit, "
            f"symbol or indexed file.{short} `locator recall` shows ids, and `locator locate` finds code."
        )

    def _stored(self, prefix: str) -> list[Match]:
        """The records that it is an id of, without waiting for any cache."""
        found = views.matches(self.stores.records, prefix)
        found += [*commit_matches(self.services.commits.cache, prefix), *self.services.memory.matches(prefix)]
        return [match for match in found if len(prefix) >= SHORTEST_PREFIX or match.id == prefix]

    def _of_the_checkout(self, target: str) -> Passage | None:
        """A commit's hash is an id, so it wins over a symbol. The name of a branch does not."""
        commits, navigation = self.services.commits, self.services.navigation
        if _HASH.fullmatch(target) and (commit := commits.opened(target)):
            return commit
        if _SURELY_A_HASH.fullmatch(target) and not navigation.was_defined(target):
            return None
        return navigation.code(target) or commits.opened(target)

    def resolve(self, id: str) -> Match:
        prefix = checked_prefix(id)
        if not (found := self._matches(prefix)):
            self.services.transcripts.refresh()
            found = self._matches(prefix)
        return only_match(prefix, found)

    def evaluate(self, file: Path, search: Callable[[str, int], Recalled]) -> "RecallScores":
        from locator.search.golden import read_golden  # noqa: PLC0415
        from locator.sessions.evaluation import DEPTH, evaluate  # noqa: PLC0415

        return evaluate(read_golden(file), lambda question: search(question, DEPTH))

    def _matches(self, prefix: str) -> list[Match]:
        """A few of the records whose ids begin so."""
        commits = self.services.commits
        if not (found := views.matches(self.stores.records, prefix)):
            commits.refresh()
        return [*found, *commit_matches(commits.cache, prefix), *self.services.memory.matches(prefix)]
