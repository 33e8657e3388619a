"""locator's tools in the forms that model APIs take, and the code that runs a call."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from locator.errors import LocatorError
from locator.memory.actor import Actor
from locator.memory.kinds import KINDS
from locator.memory.tokens import clip_tokens
from locator.render.code import render_located
from locator.render.memory import render_memories, render_saved
from locator.render.sessions import render_passage, render_recalled
from locator.render.why import render_why

if TYPE_CHECKING:
    from locator import Project

PREFIX = "locator_"
_CUT = "\n[Cut to fit. Ask for less, or open one entry with locator_get.]"
_LEAST_BUDGET = 100
_TYPES = {"string": str, "integer": int, "array": list}


def _text(description: str, **more: Any) -> dict[str, Any]:
    return {"type": "string", "description": description, **more}


def _texts(description: str) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string"}, "description": description}


_COUNT = {"type": "integer", "description": "How many results.", "minimum": 1, "maximum": 50}


@dataclass(frozen=True)
class _Tool:
    description: str
    required: tuple[str, ...]
    properties: dict[str, dict[str, Any]]
    run: Callable[..., str]
    """Takes the project, the actor and the call's arguments."""

    def schema(self) -> dict[str, Any]:
        schema = {
            "properties": self.properties,
            "required": list(self.required),
            "additionalProperties": False,
        }
        return deepcopy({"type": "object", **schema})


def _noted(render: Callable[[Any], str], answer: Any) -> str:
    return "\n".join(filter(None, [render(answer) or "Nothing found.", *answer.notes]))


def _memory(project: Project, actor: Actor, action: str = "list", id: str = "", kind: str = "") -> str:
    if action == "done":
        return _noted(render_saved, project.finish_memory(id, actor=actor))
    return (
        render_memories(project.memories(kinds=[kind] if kind else [], limit=100).memories) or "No memories."
    )


_TOOLS = {
    "locate": _Tool(
        "Find code by what it does, or by name.",
        ("query",),
        {"query": _text("Plain words or an identifier."), "k": _COUNT, "paths": _texts("Only these globs.")},
        lambda project, actor, **given: _noted(render_located, project.locate(**given)),
    ),
    "why": _Tool(
        "The commits, conversations and decisions behind some code.",
        ("target",),
        {"target": _text("PATH:LINE, PATH:LINE-LINE, a path, a symbol or a commit.")},
        lambda project, actor, **given: _noted(render_why, project.why(**given)),
    ),
    "recall": _Tool(
        "Search earlier conversations, decisions, documents and compacted messages.",
        ("query",),
        {"query": _text("A question or a few words."), "k": _COUNT},
        lambda project, actor, **given: _noted(render_recalled, project.recall(**given)),
    ),
    "get": _Tool(
        "Open a turn, memory or section in full.",
        ("id",),
        {"id": _text("An id from another answer.")},
        lambda project, actor, **given: _noted(render_passage, project.get(**given)),
    ),
    "remember": _Tool(
        "Record something for later. Tasks, notes and commands are saved; the rest waits for the user.",
        ("kind", "text"),
        {
            "kind": _text("What sort of memory.", enum=list(KINDS)),
            "text": _text("One self-contained statement."),
            "why": _text("The reason behind it."),
            "key": _text("A name; a later memory with this key replaces it."),
            "at": _texts("The code that it concerns: symbols or PATH:LINE."),
            "tags": _texts("Labels."),
            "triggers": _texts("Words in a query that should bring it up."),
        },
        lambda project, actor, **given: _noted(render_saved, project.remember(**given, actor=actor)),
    ),
    "context": _Tool(
        "What this project's memory holds for a task, or in general.",
        (),
        {"query": _text("The task at hand.")},
        lambda project, actor, **given: (
            project.context(**given, session=actor.session).text or "Nothing yet."
        ),
    ),
    "memory": _Tool(
        "List memories, or finish a task.",
        (),
        {
            "action": _text("By default, list.", enum=["list", "done"]),
            "id": _text("The task that is done."),
            "kind": _text("List only this kind.", enum=list(KINDS)),
        },
        _memory,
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
            {"name": PREFIX + name, "description": tool.description, "input_schema": tool.schema()}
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
            answer = tool.run(self._project, self._actor, **_checked(tool, arguments))
        except LocatorError as error:
            answer = f"Error: {error}"
        fits = clip_tokens(answer, self._budget) == answer
        return answer if fits else clip_tokens(answer, self._budget - len(_CUT)) + _CUT


def _functions() -> list[dict[str, Any]]:
    return [
        {"name": PREFIX + name, "description": tool.description, "parameters": tool.schema()}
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
    if missing := [name for name in tool.required if name not in given]:
        raise LocatorError(f"The argument {missing[0]} is missing.")
    for name, value in given.items():
        if not (wanted := tool.properties.get(name)):
            raise LocatorError(
                f"There is no argument {name!r}. The arguments are {', '.join(tool.properties)}."
            )
        if type(value) is not _TYPES[wanted["type"]] or (
            isinstance(value, list) and not all(isinstance(v, str) for v in value)
        ):
            raise LocatorError(
                f"{name} must be of the type {wanted['type']}{' of strings' * ('items' in wanted)}."
            )
        if "enum" in wanted and value not in wanted["enum"]:
            raise LocatorError(f"{name} takes {', '.join(wanted['enum'])}; not {value!r}.")
        if "maximum" in wanted and not wanted["minimum"] <= value <= wanted["maximum"]:
            raise LocatorError(f"{name} must be from {wanted['minimum']} to {wanted['maximum']}.")
    return given
