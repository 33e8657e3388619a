"""Why is this code here? Joins commits, the sessions behind them and the memories on those lines."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.history.commits.repository import Repository
from locator.history.explaining.explain import Explainer
from locator.history.explaining.provenance import Provenance
from locator.history.explaining.quotes import Quoter
from locator.history.linking.linker import Linker, opened
from locator.history.results import Block, LastVersion, Why
from locator.project.services import Service
from locator.search.words import checked_query

if TYPE_CHECKING:
    from locator.project.briefs import Briefs


class WhyService(Service):
    def explain(self, target: str, text: str | None, limit: int | None, question: str = "") -> Why:
        if limit is not None and limit < 1:
            raise LocatorError(f"limit must be 1 or more, not {limit}.")
        question = checked_query(question) if question.strip() else ""
        with self.stores.records.kept_open():
            return self._explain(target, text, limit, question)

    def _explain(self, target: str, text: str | None, limit: int | None, question: str) -> Why:
        notes = self.services.transcripts.refresh()
        with self._linker() as linker:
            found = Explainer(linker, question).why(
                target, text, limit, lambda name: self.services.code.definitions(name)
            )
            if self.stores.confined and found.kind in ("commit", "range") and found.commits:
                self._require_history(found)
            is_briefed = found.kind == "range" and found.commits and not question
            brief = self.briefs.of_range(linker, found) if is_briefed else None
        places = [(span.path, span.start_line, span.end_line) for span in found.spans]
        memories = dict.fromkeys(note for one in self.services.anchors.notes_on(places, text) for note in one)
        named = self.services.speakers.named
        commits = [
            replace(one, sessions=tuple(named(one.sessions))) if one.sessions else one
            for one in found.commits
        ]
        return replace(
            found, commits=commits, brief=brief, memories=list(memories), notes=[*notes, *found.notes]
        )

    def provenance(self, path: str, text: str | None) -> list[Block]:
        self.services.transcripts.refresh()
        with self._linker() as linker:
            return self._provenance.blocks(linker, path, text)

    def last_version(self, path: str) -> LastVersion | None:
        from locator.history.explaining.last_version import last_version  # noqa: PLC0415

        return last_version(Repository(self.workspace), path)

    def cited_turns(self, shas: Iterable[str]) -> list[str]:
        """The ids of the turns that `why` quotes, or needs as evidence, for these commits and their lines."""
        if not self.workspace.has_git:
            return []
        with self._linker() as linker:
            return Quoter(linker).cited_turns(shas)

    @property
    def briefs(self) -> "Briefs":
        from locator.project.briefs import Briefs  # noqa: PLC0415

        return Briefs(self.services)

    @cached_property
    def _provenance(self) -> Provenance:
        return Provenance()

    def _require_history(self, found: Why) -> None:
        """A stash or a dropped commit is not the team's to read."""
        from locator.history.commits.patch import is_in_history  # noqa: PLC0415

        if not is_in_history(self.workspace, *(commit.sha for commit in found.commits if commit.sha)):
            raise LocatorError(f"{found.target!r} is on no branch or tag.")

    def _linker(self) -> AbstractContextManager[Linker]:
        adopting = self.workspace.settings.history.adopt_transcripts
        return opened(Repository(self.workspace), self.stores.records, adopting=adopting)
