"""Why is this code here?"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.project.sessions import SessionsApi

if TYPE_CHECKING:
    from locator.history.provenance import Provenance
    from locator.history.results import Block, Why


class HistoryApi(SessionsApi):
    def why(self, target: str, *, text: str | None = None, limit: int | None = None) -> Why:
        """The commits behind a target, each with the conversations that led to it.

        `target` is "PATH:LINE", "PATH:LINE-LINE", a path, a symbol, a commit or a range such as
        "main..HEAD". `text` stands in for the file's content, as an editor's unsaved buffer does.
        At most `limit` commits are told: by default 8 of a story and 100 of a range.
        """
        from locator.history.diffs import Diffs
        from locator.history.explain import Explainer
        from locator.history.linking import Linker
        from locator.history.repository import Repository

        if limit is not None and limit < 1:
            raise LocatorError(f"limit must be 1 or more, not {limit}.")
        repository = Repository(self.workspace)
        diffs = Diffs(repository)
        explainer = Explainer(repository, diffs, Linker(diffs))
        return explainer.why(target, text, limit, lambda name: self.definitions(name))

    def provenance(self, path: str, *, text: str | None = None) -> list[Block]:
        """Every line of a file, in blocks that share a commit and its conversations.

        Cheap to call again while `text`, the content of an unsaved buffer, changes.
        """
        from locator.history.diffs import Diffs
        from locator.history.linking import Linker
        from locator.history.repository import Repository

        repository = Repository(self.workspace)
        diffs = Diffs(repository)
        return self._provenance.blocks(repository, diffs, Linker(diffs), path, text)

    @cached_property
    def _provenance(self) -> Provenance:
        from locator.history.provenance import Provenance

        return Provenance()
