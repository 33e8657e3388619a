"""YAML, edited at the positions that the parser reports: a round trip would lay the whole file out anew."""

import io
import json
import re
import textwrap
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode

from locator.agents.configs import Keys

_NO_WRAPPING = 1 << 20


def parse(text: str) -> Any:
    try:
        return _yaml().load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "not valid YAML"
        raise ValueError(f"{problem}: line {mark.line + 1}" if mark else problem) from None


def add(text: str, parent: Keys, key: str | int, value: Any) -> str:
    addition = [value] if isinstance(key, int) else {key: value}
    _, label, node = _find(text, parent)
    if node is None:
        return _insert_lines(text, len(text), addition, 0)
    if isinstance(node, ScalarNode):
        if node.value:
            return replace(text, parent, addition)
        return _insert_lines(text, label.end_mark.index, addition, label.start_mark.column + 2)
    if node.flow_style:
        member = json.dumps(addition, ensure_ascii=False)[1:-1]
        spot = len(text[: node.end_mark.index - 1].rstrip().removesuffix(","))
        return text[:spot] + (", " if node.value else "") + member + text[spot:]
    first = node.value[0][0] if isinstance(node, MappingNode) else node.value[0]
    line = text[text.rfind("\n", 0, first.start_mark.index) + 1 :]
    return _insert_lines(text, _end(node) - 1, addition, len(line) - len(line.lstrip(" ")))


def replace(text: str, keys: Keys, value: Any) -> str:
    _, label, node = _find(text, keys)
    start = text.index(":", label.end_mark.index) + 1 if label else node.start_mark.index
    return text[:start] + " " * bool(label) + json.dumps(value, ensure_ascii=False) + text[_end(node) :]


def drop(text: str, keys: Keys) -> str:
    parent, label, node = _find(text, keys)
    start = (label or node).start_mark.index
    is_blank = isinstance(node, ScalarNode) and not node.value
    end = label.end_mark.index if label and is_blank else _end(node)
    if parent.flow_style:
        if comma := re.match(r"\s*, ?", text[end:]):
            return text[:start] + text[end + comma.end() :]
        return re.sub(r",\s*\Z", "", text[:start]) + text[end:]
    start, end = text.rfind("\n", 0, start) + 1, _line_end(text, end - 1)
    lines = text[start:end].splitlines(keepends=True)
    if is_blank and "#" in lines[0]:
        return text
    return text[:start] + "".join(line for line in lines if line.lstrip().startswith("#")) + text[end:]


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.width = _NO_WRAPPING
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    return yaml


def _find(text: str, keys: Keys) -> tuple[Any, Any, Any]:
    """A node's parent, its key (none in a list) and the node."""
    parent, label, node = None, None, _yaml().compose(text)
    for key in keys:
        parent = node
        if isinstance(key, int):
            label, node = None, node.value[key]
        else:
            label, node = {pair[0].value: pair for pair in node.value}[key]
        if node.anchor:
            raise ValueError("it is shared with another place")
    return parent, label, node


def _end(node: Any) -> int:
    """Where its last word ends. A block's own mark lies past the comments that follow it."""
    if isinstance(node, ScalarNode) or node.flow_style:
        return int(node.end_mark.index)
    label, last = node.value[-1] if isinstance(node, MappingNode) else (None, node.value[-1])
    is_blank = isinstance(last, ScalarNode) and not last.value and not last.style
    return _end(label if label and is_blank else last)


def _line_end(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def _insert_lines(text: str, after: int, addition: Any, indent: int) -> str:
    block = io.StringIO()
    _yaml().dump(addition, block)
    spot = _line_end(text, after)
    gap = "" if text[:spot].endswith("\n") or not text else "\n"
    return text[:spot] + gap + textwrap.indent(block.getvalue(), " " * indent) + text[spot:]
