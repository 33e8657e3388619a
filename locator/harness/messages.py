"""Reads a message of the Anthropic Messages, OpenAI Chat Completions or OpenAI Responses API."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from locator.errors import LocatorError

Message = Mapping[str, Any]
_MEDIA = ("image", "image_url", "input_image", "document", "file", "input_file", "input_audio")


@dataclass
class Parts:
    role: str
    said: list[str] = field(default_factory=list)
    thought: list[str] = field(default_factory=list)
    calls: dict[str, str] = field(default_factory=dict)
    """The tool's name and its arguments, by the call's id."""
    results: dict[str, str] = field(default_factory=dict)
    media: int = 0
    leads_on: bool = False
    """A reasoning item, which the API refuses without the item that follows it."""

    @property
    def texts(self) -> list[str]:
        return [*self.said, *self.thought, *self.calls.values(), *self.results.values()]


def read(message: Message) -> Parts:
    if not isinstance(message, Mapping) or not (message.get("role") or message.get("type")):
        raise LocatorError(
            "A message must be a dict with a role or a type. Call model_dump() on an SDK's object."
        )
    parts = Parts(str(message.get("role") or "assistant"), leads_on=message.get("type") == "reasoning")
    if message.get("role") == "tool":
        parts.results[str(message.get("tool_call_id"))] = _inner(message.get("content"), parts)
    elif "role" in message:
        _add(message.get("content"), parts)
        for call in message.get("tool_calls") or ():
            function = call.get("function") or call.get("custom") or {}
            parts.calls[str(call.get("id"))] = (
                f"{function.get('name')} {function.get('arguments') or function.get('input') or ''}"
            )
    else:
        _add([message], parts)
    return parts


def units(messages: Sequence[Parts]) -> list[range]:
    """Runs of messages that stay or go together: a call, its result, and whatever lies between."""
    answered = {id: place for place, one in enumerate(messages) for id in one.results}
    found, start, end = [], 0, 0
    for place, one in enumerate(messages):
        end = max(end, place + one.leads_on, *(answered.get(id, place) for id in one.calls))
        if place >= end or place == len(messages) - 1:
            found.append(range(start, place + 1))
            start = place + 1
    return found


def _add(content: Any, parts: Parts) -> None:
    for block in content if isinstance(content, (list, tuple)) else [content] * bool(content):
        if hasattr(block, "model_dump"):
            block = block.model_dump()
        if not isinstance(block, Mapping):
            parts.said.append(str(block))
            continue
        kind = str(block.get("type"))
        if kind in _MEDIA:
            parts.media += 1
        elif "tool_use_id" in block or (kind.endswith("_output") and "call_id" in block):
            id = str(block.get("tool_use_id") or block["call_id"])
            parts.results[id] = _inner(block.get("content") or block.get("output"), parts)
        elif kind.endswith("tool_use") or "call_id" in block:
            arguments = block.get("input") or block.get("arguments") or block.get("action") or ""
            parts.calls[str(block.get("call_id") or block.get("id"))] = (
                f"{block.get('name', kind)} {_as_text(arguments)}"
            )
        elif isinstance(block.get("text"), str):
            parts.said.append(block["text"])
        else:
            parts.thought.append(_as_text(block.get("thinking") or block.get("summary") or block))


def _inner(content: Any, parts: Parts) -> str:
    inner = Parts("tool")
    _add(content, inner)
    parts.media += inner.media
    return "\n".join(inner.texts)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
