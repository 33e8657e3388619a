"""Why is this code here?"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.project.sessions import SessionsApi

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from locator.history.linking import Linker
    from locator.history.provenance import Provenance
    from locator.history.results import Block, Why
    from locator.store.records import Records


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
