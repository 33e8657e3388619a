"""The cache of commits, and the stored links from commits to sessions."""

import sqlite3

from locator.errors import LocatorError
from locator.history.commits.cache import CommitCache
from locator.history.linking.link_store import discard_links
from locator.history.report import report, session_commits
from locator.history.searching import commit_corpus
from locator.project.reports import Report
from locator.project.services import Keeper
from locator.search.corpus import Corpus
from locator.sessions.results import Passage, SessionCommit, SessionSummary
from locator.store.progress import Progress, no_progress

_READ_BY_A_QUERY = 3000
_READ_BY_STATUS = 50


class CommitService(Keeper):
    @property
    def cache(self) -> CommitCache:
        return CommitCache(self.workspace)

    @property
    def is_behind(self) -> bool:
        return self.workspace.has_git and not self.cache.is_current()

    def read(self, progress: Progress, *, most: int | None = None, links: bool = True) -> int | None:
        """How many commits were read. None if more than `most` are due, which the background worker takes."""
        from locator.history.update import update  # noqa: PLC0415

        records = self.stores.records if links else None
        added = update(self.cache, records, progress, most) if self.workspace.has_git else 0
        if added is None:
            self.services.vectors.start_background()
        return added

    def read_if_few(self) -> bool:
        """For `locate`. Says whether nothing is left for the background worker."""
        from locator.history.update import update_if_small  # noqa: PLC0415

        try:
            return update_if_small(self.cache, self.stores.records)
        except (LocatorError, OSError, sqlite3.Error):
            return True  # Code search goes on without it; `index` names the cause.

    def refresh(self) -> None:
        """For a query, which leaves a long history to the background worker if there may be one."""
        if self.is_behind:
            most = _READ_BY_A_QUERY if self.workspace.settings.embedding.background else None
            self.read(no_progress, most=most, links=False)

    def of_session(self, session: SessionSummary) -> list[SessionCommit]:
        self.refresh()
        return session_commits(self.cache, self.stores.records, session.agent, session.id)

    def opened(self, name: str) -> Passage | None:
        """The commit that git knows by that name, with its diff. It needs no cache."""
        from locator.history.commits.patch import is_in_history, opened  # noqa: PLC0415

        found = opened(self.workspace, name) if self.workspace.has_git else None
        is_private = found and self.stores.confined and not is_in_history(self.workspace, found.id)
        return None if is_private else found

    def corpus(self) -> Corpus:
        return commit_corpus(self.cache, self.workspace.settings.history.embedded_commits)

    def corpora(self) -> list[Corpus]:
        return [self.corpus()] if self.workspace.has_git else []

    def update(self, progress: Progress) -> dict[str, Report]:
        return self._report(self.read(progress))

    def reports(self) -> dict[str, Report]:
        return self._report(self.read(no_progress, most=_READ_BY_STATUS))

    def clear_derived(self) -> None:
        discard_links(self.workspace)

    def _report(self, added: int | None) -> dict[str, Report]:
        return {"history": report(self.cache, added)} if self.workspace.has_git else {}
