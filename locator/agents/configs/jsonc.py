"""JSON, with comments and trailing commas allowed, edited by position."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from locator.agents.configs import Keys

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*[\s\S]*?\*/"
_GAP = re.compile(rf"(?:\s++|{_COMMENT})*+")
_SCALAR = re.compile(rf"{_STRING}|[-+.\w]+")
_COMMENTS = re.compile(rf"({_STRING})|{_COMMENT}")
_TRAILING_COMMAS = re.compile(rf"({_STRING})|(?<=[^\s\[{{,])(\s*+),(?=\s*[\]}}])")
_INDENT = re.compile(r"[ \t]*")
_DEFAULT_STEP = "  "


@dataclass
class _Node:
    start: int
    end: int = 0
    lead: int = 0
    """Where its key starts, or the value itself in a list."""
    comma: int | None = None
    """Where the comma after it is."""
    children: dict[str | int, "_Node"] = field(default_factory=dict)


def parse(text: str) -> Any:
    # Blanked and not removed, so that an error names the right line and column.
    plain = _COMMENTS.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
    plain = _TRAILING_COMMAS.sub(lambda found: found[1] or f"{found[2]} ", plain)
    return json.loads(plain) if plain.strip() else None


def add(text: str, parent: Keys, key: str | int, value: Any) -> str:
    if _skip(text, 0) == len(text):
        return add(text + ("{}\n" if text[-1:] in ("", "\n") else "\n{}\n"), parent, key, value)
    node = _find(text, parent)[-1]
    if text[node.start] not in "[{":
        return replace(text, parent, [value] if isinstance(key, int) else {key: value})
    last = next(reversed(node.children.values()), None)
    outer = _indent_at(text, node.start)
    spot = len(text[: node.end - 1].rstrip())
    label = "" if isinstance(key, int) else f"{json.dumps(key)}: "
    if last and "\n" not in text[node.start : node.end]:
        member = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        indent = _indent_at(text, last.lead) if last else outer + _step(text)
        member = f"\n{indent}{label}{_render(text, value, indent)}"
    if last is None:
        closing = "" if "\n" in text[spot : node.end] else f"\n{outer}"
        return text[:spot] + member + closing + text[spot:]
    if last.comma is not None:
        return f"{text[:spot]}{member},{text[spot:]}"
    return f"{text[: last.end]},{text[last.end : spot]}{member}{text[spot:]}"


def replace(text: str, keys: Keys, value: Any) -> str:
    node = _find(text, keys)[-1]
    return text[: node.start] + _render(text, value, _indent_at(text, node.lead)) + text[node.end :]


def drop(text: str, keys: Keys) -> str:
    *_, parent, node = _find(text, keys)
    if text[node.start] in "[{" and not node.children and text[node.start + 1 : node.end - 1].strip():
        return text
    siblings = list(parent.children.values())
    before, after = text[: node.lead].rstrip(), text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(siblings) > 1 and (comma := siblings[-2].comma) is not None:
        before = before[:comma] + before[comma + 1 :]
    if len(before) == parent.start + 1 and after.lstrip()[0] in "]}" and len(siblings) == 1:
        return before + after.lstrip()
    line = before[before.rfind("\n") + 1 :]
    ends_in_comment = any(not found[1] and found[0][1] == "/" for found in _COMMENTS.finditer(line))
    return before + ("\n" if ends_in_comment and not after.startswith(("\n", "\r")) else "") + after


def _find(text: str, keys: Keys) -> list[_Node]:
    """The root, and each node on the way down."""
    nodes = [_read(text, _skip(text, 0))]
    for key in keys:
        nodes.append(nodes[-1].children[key])
    return nodes


def _read(text: str, start: int) -> _Node:
    """The value that starts there, in a text that `parse` has accepted."""
    node = _Node(start)
    if scalar := _SCALAR.match(text, start):
        node.end = scalar.end()
        return node
    position = _skip(text, start + 1)
    while text[position] not in "]}":
        lead = position
        key: str | int = len(node.children)
        if text[start] == "{":
            end = _read(text, position).end
            key, position = json.loads(text[position:end]), _skip(text, _skip(text, end) + 1)
        node.children.pop(key, None)  # Of repeated keys the last counts.
        child = node.children[key] = _read(text, position)
        child.lead, position = lead, _skip(text, child.end)
        if text[position] == ",":
            child.comma, position = position, _skip(text, position + 1)
    node.end = position + 1
    return node


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _indent_at(text: str, position: int) -> str:
    indent = _INDENT.match(text, text.rfind("\n", 0, position) + 1)
    return indent[0] if indent else ""


def _step(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else _DEFAULT_STEP


def _render(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_step(text), ensure_ascii=False).replace("\n", f"\n{indent}")
