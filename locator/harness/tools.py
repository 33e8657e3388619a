"""locator's tools in the forms that model APIs take, and the code that runs a call."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from locator import Project
from locator.agents.quoting import QUOTED, defused, wrapped
from locator.errors import LocatorError
from locator.memory.actor import Actor
from locator.memory.kinds import KINDS
from locator.tokens import clip_tokens, count_tokens
from locator.tools import Answer, Result, answer_of

PREFIX = "locator_"
_CUT = "[Cut to fit. Ask for less, or open one entry with locator_get.]"
_LEAST_BUDGET = 100
_STRICT = ConfigDict(strict=True, extra="forbid", defer_build=True)
_KIND: Any = Literal[tuple(KINDS)]


class _Tool(NamedTuple):
    description: str
    run: Callable[..., Result]
    """Takes the project, the actor and the arguments that the call gave."""
    arguments: type[BaseModel]


def _tool(description: str, run: Callable[..., Result], **arguments: Any) -> _Tool:
    return _Tool(description, run, create_model("Arguments", __config__=_STRICT, **arguments))


def _required(description: str) -> Any:
    return str, Field(description=description)


def _optional(description: str, kind: Any = str, **limits: Any) -> Any:
    return kind, Field(None, description=description, **limits)


def _memory(project: Project, actor: Actor, action: str = "list", id: str = "", kind: str = "") -> Result:
    if action == "done":
        return project.finish_memory(id, actor=actor)
    return project.memories(kinds=[kind] if kind else [], limit=100)


_COUNT = _optional("How many results.", int, ge=1, le=50)
_TOOLS = {
    "locate": _tool(
        "Find code by what it does, or by name.",
        lambda project, actor, **given: project.locate(**given),
        query=_required("Plain words or an identifier."),
        k=_COUNT,
        paths=_optional("Only these globs.", list[str]),
        mode=_optional("For the first k matching lines.", Literal["exact", "regex"]),
    ),
    "why": _tool(
        "The commits, conversations and decisions behind some code.",
        lambda project, actor, **given: project.why(**given),
        target=_required("PATH:LINE, PATH:LINE-LINE, a path, a symbol or a commit."),
        question=_optional("What you want to know of it."),
    ),
    "recall": _tool(
        "Search earlier conversations, decisions, documents and compacted messages.",
        lambda project, actor, **given: project.recall(**given),
        query=_required("A question or a few words."),
        k=_COUNT,
    ),
    "get": _tool(
        "Open code, a commit, turn, memory or section in full.",
        lambda project, actor, **given: project.get(**given),
        id=_required("A symbol, PATH:LINE-LINE, or an id from another answer."),
    ),
    "remember": _tool(
        "Record something for later. Tasks, notes and commands are saved; the rest waits for the user.",
        lambda project, actor, **given: project.remember(**given, actor=actor),
        kind=(_KIND, Field(description="What sort of memory.")),
        text=_required("One self-contained statement."),
        why=_optional("The reason behind it."),
        key=_optional("A name; a later memory with this key replaces it."),
        at=_optional("The code that it concerns: symbols or PATH:LINE.", list[str]),
        tags=_optional("Labels.", list[str]),
        triggers=_optional("Words in a query that should bring it up.", list[str]),
    ),
    "context": _tool(
        "What this project's memory holds for a task, or in general.",
        lambda project, actor, **given: project.context(**given, session=actor.session),
        query=_optional("The task at hand."),
    ),
    "memory": _tool(
        "List memories, or finish a task.",
        _memory,
        action=_optional("By default, list.", Literal["list", "done"]),
        id=_optional("The task that is done."),
        kind=_optional("List only this kind.", _KIND),
    ),
}


class Tools:
    """The model's writes carry the name `agent`, and pass the review gate. No tool accepts or verifies.

    An answer has at most `budget` tokens.
    """

    def __init__(
        self, project: Project, *, agent: str = "harness", session: str = "", budget: int = 2000
    ) -> None:
        if not agent or budget < _LEAST_BUDGET:
            raise LocatorError(f"Tools need an agent's name, and a budget of {_LEAST_BUDGET} tokens or more.")
        self._project, self._actor, self._budget = project, Actor(agent, session=session), budget

    def anthropic(self) -> list[dict[str, Any]]:
        """For `tools` in the Messages API."""
        return [
            {"name": PREFIX + name, "description": tool.description, "input_schema": _schema(tool)}
            for name, tool in _TOOLS.items()
        ]

    def openai(self) -> list[dict[str, Any]]:
        """For `tools` in the Chat Completions API."""
        return [{"type": "function", "function": function} for function in _functions()]

    def openai_responses(self) -> list[dict[str, Any]]:
        """For `tools` in the Responses API."""
        return [{"type": "function", **function, "strict": False} for function in _functions()]

    def handles(self, name: str) -> bool:
        return name.startswith(PREFIX) and name.removeprefix(PREFIX) in _TOOLS

    def call(self, name: str, arguments: Mapping[str, Any] | str) -> str:
        """Runs a call, whose arguments may be JSON text. The answer to a bad one starts with "Error:"."""
        try:
            if not self.handles(name):
                raise LocatorError(
                    f"There is no tool {name!r}. The tools are {', '.join(PREFIX + n for n in _TOOLS)}."
                )
            tool = _TOOLS[name.removeprefix(PREFIX)]
            answer = answer_of(tool.run(self._project, self._actor, **_checked(tool, arguments)))
        except LocatorError as error:
            answer = Answer(f"Error: {error}")
        return _fitted(answer, self._budget)


def _fitted(answer: Answer, budget: int) -> str:
    """Cut inside the quoting tag, so that the tag is always closed."""
    quoted = answer.quoted and bool(answer.text)
    text = defused(answer.text) if quoted else answer.text or "Nothing found."
    whole = "\n".join([wrapped(text, QUOTED) if quoted else text, *answer.notes])
    if count_tokens(whole) <= budget:
        return whole
    text = clip_tokens(text, budget - count_tokens(f"{wrapped('x', QUOTED) * quoted}\n{_CUT}"))
    return f"{wrapped(text, QUOTED) if quoted else text}\n{_CUT}"


def _schema(tool: _Tool) -> dict[str, Any]:
    """Without the titles and null defaults that pydantic adds, which would cost the model tokens."""
    schema = {"required": [], **tool.arguments.model_json_schema()}
    for part in (schema, *schema["properties"].values()):
        part.pop("title")
        part.pop("default", None)
    return schema


def _functions() -> list[dict[str, Any]]:
    return [
        {"name": PREFIX + name, "description": tool.description, "parameters": _schema(tool)}
        for name, tool in _TOOLS.items()
    ]


def _checked(tool: _Tool, arguments: Mapping[str, Any] | str) -> dict[str, Any]:
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, Mapping):
        raise LocatorError("The arguments must be a JSON object.")
    given = {name: value for name, value in parsed.items() if value is not None}
    try:
        tool.arguments.model_validate(given)
    except ValidationError as error:
        problems = ". ".join(f"{''.join(map(str, one['loc'][:1]))}: {one['msg']}" for one in error.errors())
        raise LocatorError(
            f"{problems}. The arguments are {', '.join(tool.arguments.model_fields)}."
        ) from None
    return given
