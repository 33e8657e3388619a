"""Why is this code here?"""

from __future__ import annotations

import sqlite3
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.project.sessions import SessionsApi
from locator.store.progress import Progress, no_progress

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from contextlib import AbstractContextManager

    from locator.code.results import Reason
    from locator.history.catalog import Catalog
    from locator.history.linking import Linker
    from locator.history.provenance import Provenance
    from locator.history.results import Block, Why
    from locator.project.reports import Report
    from locator.search.corpus import Corpus
    from locator.sessions.results import Recalled, SessionCommit, SessionSummary
    from locator.sessions.sources import Filters, Match, RecallSource
    from locator.store.records import Records

_READ_BY_A_QUERY = 3000
_READ_BY_STATUS = 50


class HistoryApi(SessionsApi):
    def why(self, target: str, *, text: str | None = None, limit: int | None = None) -> Why:
        """The commits behind a target, each with the conversations that led to it.

        `target` is "PATH:LINE", "PATH:LINE-LINE", a path, a symbol, a commit or a range such as
        "main..HEAD". `text` stands in for the file's content, as an editor's unsaved buffer does.
        At most `limit` commits are told: by default 8 of a story and 100 of a range.
        """
        return self._why_from(self._records, target, text=text, limit=limit)

    def provenance(self, path: str, *, text: str | None = None) -> list[Block]:
        """Every line of a file, in blocks that share a commit and its conversations.

        Cheap to call again while `text`, the content of an unsaved buffer, changes.
        """
        self._fresh_sessions()
        with self._linker(self._records) as linker:
            return self._provenance.blocks(linker, path, text)

    def _why_from(
        self, records: Records, target: str, *, text: str | None = None, limit: int | None = None
    ) -> Why:
        """`why` with the conversations of any store, such as a remote's copy in another folder."""
        from locator.history.explain import Explainer

        if limit is not None and limit < 1:
            raise LocatorError(f"limit must be 1 or more, not {limit}.")
        notes = self._fresh_sessions() if records is self._records else []
        with self._linker(records) as linker:
            answer = Explainer(linker).why(target, text, limit, lambda name: self.definitions(name))
        return replace(answer, notes=[*notes, *answer.notes])

    def _linker(self, records: Records) -> AbstractContextManager[Linker]:
        from locator.history.linking import opened
        from locator.history.repository import Repository

        adopting = records is self._records and self.workspace.settings.history.adopt_transcripts
        return opened(Repository(self.workspace), records, adopting=adopting)

    @cached_property
    def _provenance(self) -> Provenance:
        from locator.history.provenance import Provenance

        return Provenance()

    def _cited_turns(self, shas: Iterable[str]) -> list[str]:
        """The ids of the turns that `why` quotes, or needs as evidence, for these commits and their lines."""
        if not self.workspace.has_git:
            return []
        with self._linker(self._records) as linker:
            return linker.cited_turns(shas)

    def _catalog(self) -> Catalog:
        from locator.history.catalog import Catalog

        return Catalog(self.workspace)

    def _update_history(
        self, progress: Progress, *, most: int | None = None, links: bool = True
    ) -> int | None:
        """How many commits were read. None if more than `most` are due, which the background worker takes."""
        from locator.history.upkeep import update

        records = self._records if links else None
        added = update(self._catalog(), records, progress, most) if self.workspace.has_git else 0
        if added is None:
            self._start_background()
        return added

    def _code_reasons(self, terms: list[str]) -> list[Reason]:
        from locator.history import reasons

        if not self.workspace.has_git or not reasons.could_match(terms):
            return []
        if not reasons.is_prepared(catalog := self._catalog()):
            if (length := reasons.history_length(catalog)) < 2:  # A first commit explains nothing.
                return []
            if length > reasons.FEW_COMMITS or not self._update_short_history():
                self._start_background()
        return reasons.code_reasons(catalog, terms)

    def _update_short_history(self) -> bool:
        from locator.history.upkeep import update_if_small

        try:
            return update_if_small(self._catalog(), self._records)
        except (
            LocatorError,
            OSError,
            sqlite3.Error,
        ):  # Code search goes on without it; `index` names the cause.
            return True

    def _recall_from(self, sources: Sequence[RecallSource], query: str, k: int, filters: Filters) -> Recalled:
        found = super()._recall_from(sources, query, k, filters)
        wanted = any("commit" in source.kinds for source in sources) and "commit" in (
            filters.kinds or ["commit"]
        )
        if wanted and self.workspace.has_git and not self._catalog().is_current():
            return replace(
                found, notes=[*found.notes, "Some commits have not been read yet. `locator index` does it."]
            )
        return found

    def _recall_sources(self) -> list[RecallSource]:
        from locator.history.searching import commit_source

        self._update_commits()
        return [*super()._recall_sources(), commit_source(self._catalog(), self._commit_corpus())]

    def _matches(self, prefix: str) -> list[Match]:
        from locator.history.searching import commit_matches

        if not (found := super()._matches(prefix)):
            self._update_commits()
        return [*found, *commit_matches(self._catalog(), prefix)]

    def _update_commits(self) -> None:
        """For a query, which leaves a long history to the background worker if there may be one."""
        if self.workspace.has_git and not self._catalog().is_current():
            most = _READ_BY_A_QUERY if self.workspace.settings.embedding.background else None
            self._update_history(no_progress, most=most, links=False)

    def _session_commits(self, session: SessionSummary) -> list[SessionCommit]:
        from locator.history.report import session_commits

        self._update_commits()
        return [
            *super()._session_commits(session),
            *session_commits(self._catalog(), self._records, session.agent, session.id),
        ]

    def _after_forget(self) -> None:
        from locator.history.link_store import discard_links

        super()._after_forget()
        discard_links(self.workspace)

    def _catch_up(self) -> None:
        super()._catch_up()
        self._fresh_sessions()
        self._update_history(no_progress)

    def _update(self, progress: Progress) -> dict[str, Report]:
        reports = super()._update(progress)
        return reports | self._history_report(self._update_history(progress))

    def _reports(self) -> dict[str, Report]:
        return super()._reports() | self._history_report(
            self._update_history(no_progress, most=_READ_BY_STATUS)
        )

    def _history_report(self, added: int | None) -> dict[str, Report]:
        from locator.history.report import report

        return {"history": report(self._catalog(), added)} if self.workspace.has_git else {}

    def _corpora(self) -> list[Corpus]:
        return [*super()._corpora(), *([self._commit_corpus()] if self.workspace.has_git else [])]

    def _commit_corpus(self) -> Corpus:
        from locator.history.searching import commit_corpus

        return commit_corpus(self._catalog(), self.workspace.settings.history.embedded_commits)
