"""Code as a run of tokens that formatting and comments do not alter."""

from __future__ import annotations

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from locator.memory.anchors.type_hints import typed_ranges

if TYPE_CHECKING:
    from tree_sitter import Node

    from locator.code.chunking import Symbol

_TOKEN = re.compile(r"\w+|\S")
# A quote is escaped or not as the string's own quotes demand.
_LITERAL_TOKEN = re.compile(r"""\w+| +|\\\\|(?!\\['"])\S""")
_OPENERS, _CLOSERS = set("([{,:"), set(")]},{")
BLOCK_END, _OWN_NAME = "\x01", "\x02"
TYPE_IMPORT = -1
_INDENTED = {"python": "block", "yaml": "block_mapping"}
_OPTIONAL_SEMICOLONS = {"javascript", "typescript", "tsx", "go", "python", "kotlin", "swift", "scala", "lua"}
_EITHER_QUOTE = {"python", "javascript", "typescript", "tsx", "lua", "dart", "ruby", "css", "scss", "yaml"}
_BARE_TUPLES = {"assignment", "for_statement", "for_in_clause", "return_statement"}
_LITERALS = {"string_content", "string_fragment", "interpreted_string_literal_content"}
# Around these, parentheses decide what the code means.
_BINDING = re.compile(
    "binary|unary|boolean|comparison|not_op|attribute|member|field|call|subscript|await|cast"
)


class Token(NamedTuple):
    line: int
    text: str
    hint: int = 0
    """The number of the type hint that it is a part of, or `TYPE_IMPORT`."""


def fingerprint(texts: Sequence[str]) -> str:
    """A count and a sum, by which a run is found in a longer one, and a hash, which confirms it."""
    digest = hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]
    return f"{len(texts)}:{sum(map(_weight, texts))}:{digest}"


def size_of(shape: str) -> int:
    return int(shape.partition(":")[0])


def _weight(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) & 0xFF


class Source:
    """One file, or a part of one in a given language. It is parsed only when that is needed."""

    def __init__(self, path: str, text: str, language: str = "") -> None:
        self.path, self.text, self._language = path, text, language
        self.lines = text.removesuffix("\n").split("\n")

    def span(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start - 1 : end])

    @property
    def symbols(self) -> list[Symbol]:
        return self._outline[0]

    @property
    def language(self) -> str:
        return self._language or self._outline[1]

    def holder(self, start: int, end: int) -> Symbol | None:
        around = [one for one in self.symbols if one.start_line <= start and end <= one.end_line]
        return min(around, key=lambda one: one.end_line - one.start_line, default=None)

    def definition(self, name: str, start: int, end: int) -> list[Token]:
        """The tokens of a symbol, whatever it is called."""
        inside = (token for token in self.code if start <= token.line <= end)
        tokens = [token._replace(text=_OWN_NAME) if token.text == name else token for token in inside]
        # How many blocks end with it depends on where it stands.
        while tokens and tokens[-1].text == BLOCK_END:
            tokens.pop()
        return tokens

    def symbol_shape(self, symbol: Symbol) -> str:
        return fingerprint([t.text for t in self.definition(symbol.name, symbol.start_line, symbol.end_line)])

    def file_shape(self) -> str:
        return fingerprint([token.text for token in self.code])

    def lines_shape(self, start: int, end: int) -> str:
        """Of their code; or of their words, where they hold only comments."""
        code, words = ([t.text for t in run if start <= t.line <= end] for run in (self.flat, self.words))
        return fingerprint(code or words)

    def find_lines(self, shape: str) -> list[tuple[int, int]]:
        coded = {token.line for token in self.flat}
        comments = (run for run in _runs(self.words, shape) if run[0] not in coded)
        return list(_runs(self.flat, shape)) or list(comments)

    @cached_property
    def _outline(self) -> tuple[list[Symbol], str]:
        from locator.code.chunking import outline  # noqa: PLC0415

        found = outline(self.path, self.text)
        return found.symbols, found.language

    @cached_property
    def words(self) -> list[Token]:
        return [Token(n, text) for n, line in enumerate(self.lines, 1) for text in _TOKEN.findall(line)]

    @cached_property
    def flat(self) -> list[Token]:
        return [token for token in self.code if token.text != BLOCK_END]

    @property
    def code(self) -> list[Token]:
        return self._parsed[0]

    @property
    def has_errors(self) -> bool:
        return self._parsed[1]

    @cached_property
    def _parsed(self) -> tuple[list[Token], bool]:
        from locator.code.chunking.grammars import Budget, load_grammar  # noqa: PLC0415
        from locator.code.chunking.languages import MARKDOWN, TEXT  # noqa: PLC0415
        from locator.code.chunking.outlining import may_crash_a_grammar  # noqa: PLC0415

        language = self.language
        parsed = language not in (TEXT, MARKDOWN) and not may_crash_a_grammar(self.text)
        grammar = load_grammar(language) if parsed else ""
        if isinstance(grammar, str):
            return self.words, False
        source, budget = self.text.encode(errors="replace"), Budget()
        root = grammar.parse(source, budget)
        tokens = list(_tokens(root, source, language))
        return self.words if budget.is_spent() else tokens, root.has_error


def _runs(tokens: list[Token], shape: str) -> Iterator[tuple[int, int]]:
    size, total = map(int, shape.split(":")[:2])
    sums = [0, *accumulate(_weight(token.text) for token in tokens)]
    for at in range(len(tokens) - size + 1 if size else 0):
        end = at + size
        if (
            sums[end] - sums[at] == total
            and is_break(tokens, at)
            and is_break(tokens, end)
            and fingerprint([token.text for token in tokens[at:end]]) == shape
        ):
            yield tokens[at].line, tokens[end - 1].line


def is_break(tokens: Sequence[Token], at: int) -> bool:
    """Whether a line ends before this token, or a formatter could have ended one there."""
    if at in (0, len(tokens)):
        return True
    before, after = tokens[at - 1], tokens[at]
    return before.line != after.line or before.text in _OPENERS or after.text in _CLOSERS


def _tokens(root: Node, source: bytes, language: str) -> Iterator[Token]:
    """Cut from the text. The tree only says what to leave out, so that a new grammar changes little."""
    marks = [*_special(root, language), (len(source), len(source), "skip")]
    for start, end, kind in typed_ranges(root, language):
        # In sorted order, one is left before the next is entered.
        marks += [(start, start, f"open {kind}"), (end, end, "leave")]
    position, line, hint = 0, 1, 0
    for start, end, treatment in sorted(marks):
        for piece, pattern in (
            (source[position:start], _TOKEN),
            (source[max(position, start) : end], _LITERAL_TOKEN if treatment == "literal" else None),
        ):
            for number, row in enumerate(piece.decode(errors="replace").split("\n")):
                line += number > 0
                for text in pattern.findall(row.lstrip() if number else row) if pattern else ():
                    yield Token(line, '"' if text == "'" and language in _EITHER_QUOTE else text, hint)
        if treatment == "end":
            yield Token(line, BLOCK_END, hint if hint == TYPE_IMPORT else 0)
        hint = {"open hint": start + 1, "open import": TYPE_IMPORT, "leave": 0}.get(treatment, hint)
        position = max(position, end)


def _special(root: Node, language: str) -> Iterator[tuple[int, int, str]]:
    """Byte ranges to skip or to take literally, and the ends of blocks that only indentation shows."""
    todo = [root]
    while todo:
        node = todo.pop()
        children = node.children
        if _INDENTED.get(language) == node.type and (code := [c for c in children if not _is_comment(c)]):
            yield code[-1].end_byte, code[-1].end_byte, "end"
        spare = _has_spare_parentheses(node)
        for place, child in enumerate(children):
            kind = child.type
            if (
                _is_comment(child)
                or (spare and kind in ("(", ")"))
                or (kind == ";" and language in _OPTIONAL_SEMICOLONS)
                or (kind == "," and _is_trailing(node, children[place + 1 :]))
                or (language == "python" and _is_docstring(node, child))
            ):
                yield child.start_byte, child.end_byte, "skip"
            elif kind in _LITERALS:
                yield child.start_byte, child.end_byte, "literal"
            elif child.child_count:
                todo.append(child)


def _is_comment(node: Node) -> bool:
    return "comment" in node.type or node.type == "line_continuation"


def _is_docstring(parent: Node, node: Node) -> bool:
    inner = node.children[0] if node.type == "expression_statement" and node.child_count == 1 else node
    return parent.type in ("block", "module") and inner.type == "string"


def _is_trailing(parent: Node, rest: Sequence[Node]) -> bool:
    following = next((node.type for node in rest if not _is_comment(node)), "")
    return following in (")", "]", "}", ">") and not _is_tuple_of_one(parent)


def _is_tuple_of_one(node: Node) -> bool:
    return node.type.startswith("tuple") and sum(not _is_comment(one) for one in node.named_children) == 1


def _has_spare_parentheses(node: Node) -> bool:
    kind = node.type
    if kind in ("import_from_statement", "with_clause"):
        return True
    if kind not in ("parenthesized_expression", "formal_parameters", "tuple", "tuple_pattern"):
        return False
    around = node.parent.type if node.parent else ""
    if kind == "formal_parameters":
        return around == "arrow_function" and node.named_child_count == 1
    if kind.startswith("tuple"):
        return around in _BARE_TUPLES and node.named_child_count > 1
    return not _BINDING.search(around)
