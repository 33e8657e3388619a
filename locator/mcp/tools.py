"""The tools. Their docstrings and argument descriptions are what the model reads, and cost it tokens."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from locator.mcp.callers import Caller
from locator.mcp.first_index import FirstIndex
from locator.mcp.pages import page_of

if TYPE_CHECKING:
    from locator import Project

READING = {
    "locate": "Find code",
    "why": "Explain code",
    "recall": "Search conversations and memory",
    "get": "Open a turn or memory",
    "status": "Show what is indexed",
}
WRITING: dict[str, str] = {}

_HITS = 5
Count = Annotated[int, Field(ge=1, le=100, description="How many results.")]
Page = Annotated[int, Field(ge=1)]


def _about(text: str) -> Any:
    return Field(description=text)


class Tools:
    def __init__(
        self, project: Callable[[], "Project"], caller: Callable[[Context[Any, Any]], Caller]
    ) -> None:
        self._project = project
        self._caller = caller
        self._first_index = FirstIndex()

    def locate(
        self,
        query: Annotated[str, _about('What the code does ("retry with backoff"), or a name.')] = "",
        k: Count = _HITS,
        path: Annotated[str, _about('Only these files: a glob such as "src/**", or "!tests".')] = "",
        lang: Annotated[str, _about('Only this language, such as "python".')] = "",
        kind: Annotated[str, _about('Only this kind, such as "function" or "class".')] = "",
        like: Annotated[str, _about("PATH:LINE, in place of a query: finds similar code.")] = "",
        page: Page = 1,
    ) -> str:
        """Find code by what it does or by name. Use it before grep or opening files, unless you need every
        occurrence of an exact string. Gives the best places as path:lines with a few lines of each."""
        from locator.render.code import render_located

        if indexing := self._indexing():
            return indexing
        answer = self._project().locate(
            query, k=k, paths=_listed(path), langs=_listed(lang), kinds=_listed(kind), like=like or None
        )
        return self._page(render_located(answer), answer.notes, page, quoted=False)

    def why(
        self,
        target: Annotated[
            str, _about("PATH:LINE, PATH:LINE-LINE, a path, a symbol, a commit, or main..HEAD.")
        ],
        limit: Annotated[int, Field(ge=0, le=1000, description="The most commits. 0: the default.")] = 0,
        page: Page = 1,
    ) -> str:
        """Why code is the way it is: the commits that wrote it, the conversations behind them, and decisions
        about it. Use it before you change or remove code whose purpose is unclear."""
        from locator.render.why import render_why

        if indexing := self._indexing():
            return indexing
        answer = self._project().why(target, limit=limit or None)
        return self._page(render_why(answer), answer.notes, page)

    def recall(
        self,
        query: Annotated[str, _about("The subject, in plain words.")],
        k: Count = _HITS,
        kind: Annotated[str, _about('Only this kind, such as "turn", "commit" or "decision".')] = "",
        agent: Annotated[str, _about('Only conversations with this agent, such as "codex".')] = "",
        since: Annotated[str, _about('A date, or an age such as "2w".')] = "",
        file: Annotated[str, _about("Only what concerns this file or folder.")] = "",
        page: Page = 1,
    ) -> str:
        """Search earlier conversations with any coding agent, commit messages and project memory. Use it when
        the user refers to past work, or before you decide something that may have been tried or decided."""
        from locator.render.sessions import render_recalled

        answer = self._project().recall(
            query, k=k, kinds=_listed(kind), agents=_listed(agent), since=since or None, file=file or None
        )
        return self._page(render_recalled(answer), answer.notes, page)

    def get(
        self,
        id: Annotated[str, _about("An id from another answer, or its start.")],
        around: Annotated[int, Field(ge=0, le=50, description="Turns to add on each side.")] = 2,
        page: Page = 1,
    ) -> str:
        """Open a turn, commit, memory or document section in full."""
        from locator.render.sessions import render_passage

        passage = self._project().get(id, around=around)
        return self._page(render_passage(passage), passage.notes, page)

    def status(self, page: Page = 1) -> str:
        """What is indexed and what was skipped, open tasks and waiting proposals. Use it when a search misses
        something that should be there."""
        if indexing := self._indexing():
            return indexing
        reports = self._project().status()
        lines = [f"{name}: " + "\n  ".join(report.describe()) for name, report in reports.items()]
        return self._page("\n".join(lines), [], page, quoted=False)

    def _indexing(self) -> str:
        project = self._project()
        return self._first_index.wait(project, project.workspace.settings.agents.answer_timeout)

    def _page(self, text: str, notes: list[str], page: int, *, quoted: bool = True) -> str:
        tokens = self._project().workspace.settings.agents.answer_tokens
        return page_of(text, notes, page=page, tokens=tokens, quoted=quoted)


def _listed(value: str) -> Sequence[str]:
    return [value] if value else []
