"""The tools. Their docstrings and argument descriptions are what the model reads, and cost it tokens."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from locator.code.results import LINE_MODES
from locator.errors import LocatorError
from locator.mcp.callers import Caller
from locator.mcp.first_index import FirstIndex
from locator.mcp.pages import page_of
from locator.memory.actor import Actor
from locator.memory.kinds import KINDS
from locator.tools import Answer, answer_of

if TYPE_CHECKING:
    from locator import Project

READING = {
    "locate": "Find code",
    "outline": "Outline a file or folder",
    "refs": "Find the uses of a symbol",
    "why": "Explain code",
    "recall": "Search conversations and memory",
    "get": "Open code, a turn or a memory",
    "status": "Show what is indexed",
    "context": "Get what a session should know",
}
WRITING = {"remember": "Save a memory", "memory": "List memories or finish a task"}


class _Default(int):
    """Tells an argument that was left out from the same number, given."""


_HITS = _Default(5)
_LINES = 1000
"""Matching lines come in pages, so more of them cost nothing until they are read."""
Count = Annotated[int, Field(ge=1, le=100)]
Page = Annotated[int, Field(ge=1)]
Remote = Annotated[str, Field(description="A shared memory that `status` names.")]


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
        query: Annotated[
            str, _about('What the code does ("retry with backoff"), a name, or a whole error or issue.')
        ] = "",
        k: Count = _HITS,
        path: Annotated[str, _about('A glob: "src/**", "!tests".')] = "",
        lang: str = "",
        kind: Annotated[str, _about('Such as "function" or "class".')] = "",
        like: Annotated[str, _about("PATH:LINE, in place of a query: finds similar code.")] = "",
        mode: Literal["hybrid", "keyword", "exact", "regex"] = "hybrid",
        page: Page = 1,
    ) -> str:
        """Find code by what it does or by name. Use it before grep or opening files. The modes exact and
        regex give every matching line."""
        if indexing := self._indexing():
            return indexing
        answer = self._project().locate(
            query,
            k=_LINES if mode in LINE_MODES and isinstance(k, _Default) else k,
            paths=_listed(path),
            langs=_listed(lang),
            kinds=_listed(kind),
            mode=mode,
            like=like or None,
        )
        return self._page(answer_of(answer), page)

    def outline(self, path: str = "", budget: int = 0, query: str = "", page: Page = 1) -> str:
        """List a file's symbols, or map a folder or the project in `budget` tokens, leaning to `query`."""
        if indexing := self._indexing():
            return indexing
        return self._page(answer_of(self._project().outline(path, budget=budget or None, query=query)), page)

    def refs(
        self,
        target: Annotated[str, _about("A symbol or PATH:LINE.")],
        calls: Annotated[bool, _about("What it uses, instead.")] = False,
        tests: Annotated[bool, _about("Only tests, also through a caller.")] = False,
        page: Page = 1,
    ) -> str:
        """Who uses a symbol, without its namesakes, and what a change would touch."""
        if indexing := self._indexing():
            return indexing
        return self._page(answer_of(self._project().refs(target, calls=calls, tests=tests)), page)

    def why(
        self,
        target: Annotated[
            str, _about("PATH:LINE, PATH:LINE-LINE, a path, a symbol, a commit, or main..HEAD.")
        ],
        question: Annotated[str, _about('Such as "why not a mutex?"')] = "",
        limit: Annotated[int, Field(ge=0, le=1000, description="The most commits. 0: the default.")] = 0,
        remote: Remote = "",
        page: Page = 1,
    ) -> str:
        """Why code is the way it is: the commits that wrote it, the conversations behind them, and decisions
        about it. Use it before you change or remove code whose purpose is unclear."""
        if indexing := self._indexing():
            return indexing
        return self._page(answer_of(self._memory_of(remote).why(target, question, limit=limit or None)), page)

    def recall(
        self,
        query: str,
        k: Count = _HITS,
        kind: Annotated[str, _about('Such as "turn", "commit" or "decision".')] = "",
        agent: Annotated[str, _about('Such as "codex".')] = "",
        since: Annotated[str, _about('A date, or an age such as "2w".')] = "",
        file: Annotated[str, _about("Only what concerns this file or folder.")] = "",
        remote: Remote = "",
        page: Page = 1,
    ) -> str:
        """Search earlier conversations with any coding agent, commit messages and project memory. Use it when
        the user refers to past work, or before you decide something that may have been tried or decided."""
        answer = self._memory_of(remote).recall(
            query, k=k, kinds=_listed(kind), agents=_listed(agent), since=since or None, file=file or None
        )
        return self._page(answer_of(answer), page)

    def get(
        self,
        id: Annotated[str, _about("An id, a symbol or PATH:LINE-LINE.")],
        around: Annotated[int, Field(ge=0, le=50, description="Turns to add on each side.")] = 2,
        remote: Remote = "",
        page: Page = 1,
    ) -> str:
        """Read code, a commit's diff, a turn, memory or section."""
        return self._page(answer_of(self._memory_of(remote).get(id, around=around)), page)

    def status(self, page: Page = 1) -> str:
        """What is indexed and what was skipped, open tasks and proposals. Use it if a search misses."""
        if indexing := self._indexing():
            return indexing
        reports = self._project().status()
        lines = [f"{name}: " + "\n  ".join(report.describe()) for name, report in reports.items()]
        return self._page(Answer("\n".join(lines)), page)

    def context(
        self,
        query: Annotated[str, _about("The task at hand. Empty: the project as a whole.")] = "",
        budget: Annotated[int, Field(ge=50, le=50_000, description="In tokens.")] = 1000,
        page: Page = 1,
    ) -> str:
        """What you should know here: pinned memories, decisions, lessons, open tasks and recent sessions. Use
        it when you take up a task, unless locator gave you that at the start."""
        return self._page(answer_of(self._project().context(query, budget=budget)), page)

    def remember(
        self,
        kind: Annotated[str, Field(json_schema_extra={"enum": list(KINDS)})],
        text: Annotated[str, _about("One statement that is clear without this conversation.")],
        call: Context[Any, Any],
        why: Annotated[str, _about("The reason, and what was ruled out.")] = "",
        at: Annotated[Sequence[str], _about("The code that it is about: symbols or PATH:LINE-LINE.")] = (),
        key: Annotated[str, _about("A name. A later memory with this key replaces it.")] = "",
        tags: Sequence[str] = (),
        triggers: Annotated[Sequence[str], _about("Words that should bring it up.")] = (),
        pin: Annotated[bool, _about("Give it to every session. Rarely right.")] = False,
    ) -> str:
        """Save what a later session will need and cannot read from the code: a decision and its reason, a
        correction from the user (a lesson), a fact, or a task left open. Tasks, notes and commands are saved
        at once; the rest wait until the user accepts them."""
        saved = self._project().remember(
            kind,
            text,
            why=why,
            at=at,
            key=key,
            tags=tags,
            triggers=triggers,
            pin=pin,
            actor=self._writer(call),
        )
        return self._page(answer_of(saved), 1)

    def memory(
        self,
        call: Context[Any, Any],
        action: Literal["list", "show", "done"] = "list",
        id: Annotated[str, _about("For show and done.")] = "",
        kind: Annotated[str, _about('Such as "task".')] = "",
        tag: str = "",
        status: Literal["accepted", "proposed", "done", "retired"] = "accepted",
        stale: Annotated[bool, _about("List only what may no longer hold.")] = False,
        page: Page = 1,
    ) -> str:
        """List memories, show one with its versions and related code, or mark a task as done. For any other
        kind, done proposes to retire it. Only the user accepts proposals."""
        project = self._project()
        if bool(id) == (action == "list"):
            raise LocatorError("`id` goes with the actions show and done, and both need one.")
        if action == "done":
            return self._page(answer_of(project.finish_memory(id, actor=self._writer(call))), 1)
        if action == "show":
            return self._page(answer_of(project.memory(id)), page)
        found = project.memories(kinds=_listed(kind), tags=_listed(tag), status=status, stale=stale)
        return self._page(answer_of(found), page)

    def _memory_of(self, remote: str) -> "Project":
        """By a configured name only: an address from a model could send a request anywhere."""
        return self._project().remote(remote, configured_only=True) if remote else self._project()

    def _writer(self, call: Context[Any, Any]) -> Actor:
        caller = self._caller(call)
        if not caller.may_write:
            raise LocatorError("This connection may only read. Tell the user what you would have saved.")
        return caller.actor

    def _indexing(self) -> str:
        project = self._project()
        return self._first_index.wait(project, project.workspace.settings.agents.answer_timeout)

    def _page(self, answer: Answer, page: int) -> str:
        tokens = self._project().workspace.settings.agents.answer_tokens
        return page_of(answer, page=page, tokens=tokens)


def _listed(value: str) -> Sequence[str]:
    return [value] if value else []
