"""Where a file has optional type hints.

Only gradually typed languages have any. Where a compiler infers types, as in Rust or Kotlin, or calls are
dispatched on them, as in Julia, writing one down can change what the code does.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

Range = tuple[int, int]

_TYPE_IMPORT = re.compile(
    rb"(?:from|import) (?:typing|typing_extensions)\b|from (?:__future__|collections\.abc) "
    rb"|if (?:\w+\.)?TYPE_CHECKING:|import type\b"
)
_RECORD_BASE = re.compile(rb"NamedTuple|Model|Settings|Struct")
_TYPESCRIPT = {
    "type_annotation",
    "type_predicate_annotation",
    "asserts_annotation",
    "type_parameters",
    "type_arguments",
}


def typed_ranges(root: Node, language: str) -> Iterator[tuple[int, int, str]]:
    """Byte ranges that are a "hint", or an "import" that serves only hints. None lies in another."""
    hints_in = _HINTS.get(language)
    todo = [root]
    while hints_in and todo:
        node = todo.pop()
        if _is_type_import(node):
            yield node.start_byte, node.end_byte, "import"
            continue
        ranges = list(hints_in(node))
        yield from ((start, end, "hint") for start, end in ranges)
        todo += (
            child
            for child in node.children
            if child.child_count and not any(start <= child.start_byte < end for start, end in ranges)
        )


def _is_type_import(node: Node) -> bool:
    statement = node.type.endswith(("import_statement", "import_from_statement", "if_statement"))
    plain = statement and not node.child_by_field_name("alternative")
    return plain and bool(_TYPE_IMPORT.match(node.text or b""))


def _python(node: Node) -> Iterator[Range]:
    if node.type == "assignment" and _declares_a_field(node):
        return
    for hint in _fields(node, "type", "return_type", "type_parameters"):
        if _calls_something(hint):
            continue
        bare = node.type == "assignment" and not node.child_by_field_name("right")
        yield (node.start_byte, node.end_byte) if bare else _with_sign(hint)


def _calls_something(hint: Node) -> bool:
    """Frameworks act on `Annotated[User, Depends(admin)]`. `Doc` only describes."""
    todo = [hint]
    while todo:
        if (node := todo.pop()).type == "call" and not (node.text or b"").startswith(b"Doc("):
            return True
        todo += node.children
    return False


def _declares_a_field(assignment: Node) -> bool:
    """In a dataclass, a model or the like, it is the annotation that makes an attribute a field."""
    owner = assignment.parent
    while owner and owner.type in ("expression_statement", "block"):
        owner = owner.parent
    if not owner or owner.type != "class_definition":
        return False
    if owner.parent and owner.parent.type == "decorated_definition":
        return True
    bases = b"".join(one.text or b"" for one in _fields(owner, "superclasses"))
    return bool(_RECORD_BASE.search(bases) if assignment.child_by_field_name("right") else bases)


def _typescript(node: Node) -> Iterator[Range]:
    for child in node.children:
        if child.type in _TYPESCRIPT or (child.type == "?" and node.type == "optional_parameter"):
            yield child.start_byte, child.end_byte


def _by_field(node: Node) -> Iterator[Range]:
    # A catch clause and a cast have a type too, which decides what happens.
    if node.type.endswith(("parameter", "declaration", "definition", "function", "variable_statement")):
        hints = _fields(node, "type", "return_type")
        yield from (_with_sign(hint) for hint in hints if hint.type != "inferred_type")


def _luau(node: Node) -> Iterator[Range]:
    if node.type in ("parameter", "variable_list", "function_declaration", "function_definition"):
        yield from (_with_sign(c) for c in node.children if c.prev_sibling and c.prev_sibling.type == ":")


def _elixir(node: Node) -> Iterator[Range]:
    for child in node.children:
        if child.type == "unary_operator" and (child.text or b"").startswith(b"@spec "):
            yield child.start_byte, child.end_byte


def _fields(node: Node, *names: str) -> list[Node]:
    return [child for name in names if (child := node.child_by_field_name(name))]


def _with_sign(hint: Node) -> Range:
    sign = hint.prev_sibling
    return (sign if sign and sign.type in (":", "->") else hint).start_byte, hint.end_byte


_HINTS: dict[str, Callable[[Node], Iterator[Range]]] = {
    "python": _python,
    "typescript": _typescript,
    "tsx": _typescript,
    "php": _by_field,
    "gdscript": _by_field,
    "luau": _luau,
    "elixir": _elixir,
}
