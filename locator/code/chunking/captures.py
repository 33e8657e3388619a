"""Runs a language's query and turns its captures into plain data. Rows count from 0."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING

from locator.code.chunking.model import ROLES
from locator.code.chunking.references import Recorder

if TYPE_CHECKING:
    from tree_sitter import Node, Range

    from locator.code.chunking.grammars import Budget, Grammar

MAX_TREE_DEPTH = 120
MAX_PENDING_MATCHES = 512
MAX_REPARSE_DEPTH = 4
MAX_NAME_CHARS = 120

_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_QUALIFIED = re.compile(r"(.*?(?:::|[.:]))\s*(operator\b.*|[^.:]+)", re.DOTALL)
_END_OF_LINE = re.compile(rb"[ \t]*(?:\n|//|/\*|#)|(?<=\n)")
_WORD = re.compile(r"[\w$]+")


@dataclass(slots=True)
class Region:
    """A definition, a scope that only lends its name to breadcrumbs, or the whole file."""

    role: str
    kind: str
    first: int
    last: int
    start_byte: int = 0
    end_byte: int = 0
    name: str = ""
    name_row: int = -1
    name_column: int = 0
    owners: tuple[str, ...] = ()
    breadcrumb: str = ""
    comment: str = ""
    doc: str = ""
    test: bool = False
    members: list[Region] = field(default_factory=list)
    name_bytes: tuple[int, int] = (0, 0)
    owner_bytes: tuple[int, int] | None = None


@dataclass(slots=True)
class Captures:
    regions: list[Region] = field(default_factory=list)
    # First rows by last row, of comments and prefixes (attributes, decorators) with lines of their own.
    comments: dict[int, int] = field(default_factory=dict)
    prefixes: dict[int, int] = field(default_factory=dict)
    # Text by the first row of the prefix that holds it.
    prefix_docs: dict[int, str] = field(default_factory=dict)
    # Text by start byte.
    docstrings: dict[int, str] = field(default_factory=dict)
    test_rows: set[int] = field(default_factory=set)
    references: bytes = b""


def read_captures(grammar: Grammar, source: bytes, root: Node, budget: Budget) -> Captures:
    reader = _Reader(grammar, source, budget)
    reader.read(root, 0)
    # Where patterns give one node different names, the first pattern wins.
    winners: dict[tuple[int, int], int] = {}
    for pattern, region in sorted(reader.by_name.values(), key=itemgetter(0)):
        if winners.setdefault((region.start_byte, region.end_byte), pattern) == pattern:
            reader.found.regions.append(region)
    reader.found.regions += _functions_by_pattern(grammar, source)
    if grammar.with_references:
        for region in reader.found.regions:
            reader.recorder.add(_as_row(region))
        reader.found.references = reader.recorder.pack()
    return reader.found


def _as_row(region: Region) -> dict[str, tuple[int, int]]:
    row = {"name": region.name_bytes, region.role: (region.start_byte, region.end_byte)}
    return {**row, "owner": region.owner_bytes} if region.owner_bytes else row


def _functions_by_pattern(grammar: Grammar, source: bytes) -> Iterator[Region]:
    for pattern in grammar.functions:
        row = position = 0
        for match in pattern.finditer(source):
            start, end = match.span()
            row += source.count(b"\n", position, start)
            position, name_start = start, match.start("name")
            last = row + source.count(b"\n", start, end)
            name = match["name"].decode(errors="replace")
            name_row = row + source.count(b"\n", start, name_start)
            place = row, last, start, end, name, name_row, _column(source, name_start)
            yield Region("function", "function", *place, name_bytes=match.span("name"))


def _column(source: bytes, offset: int) -> int:
    return len(source[source.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="replace"))


class _Reader:
    def __init__(self, grammar: Grammar, source: bytes, budget: Budget) -> None:
        self.grammar = grammar
        self.source = source
        self.budget = budget
        self.found = Captures()
        self.recorder = Recorder()
        self.by_name: dict[int, tuple[int, Region]] = {}

    def read(self, root: Node, depth: int) -> None:
        from tree_sitter import QueryCursor  # noqa: PLC0415

        assert self.grammar.query
        cursor = QueryCursor(self.grammar.query, match_limit=MAX_PENDING_MATCHES)
        cursor.set_max_start_depth(MAX_TREE_DEPTH)
        found = self.found
        for pattern, match in self.recorder.take(cursor.matches(root)):
            if "comment" in match:
                self._comment(match["comment"][0])
                continue
            if "test" in match:
                found.test_rows.add(match["test"][0].start_point[0])
            if "prefix" in match:
                self._prefix(match)
            elif "name" in match or "path" in match:
                for named in match.get("name") or match["path"]:
                    self._definition(pattern, match, named)
            elif "doc" in match:
                found.docstrings[match["doc"][0].start_byte] = self._text(match["doc"][0])
            elif "reparse" in match and depth < MAX_REPARSE_DEPTH and not self.budget.is_spent():
                inside = _inside_brackets(match["reparse"][0])
                self.read(self.grammar.parse(self.source, self.budget, inside), depth + 1)

    def _text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def _comment(self, node: Node) -> None:
        row, column = node.start_point
        if column:
            start = node.start_byte
            if not self.source[start - column : start].isspace():
                return
        last = node.end_point[0]
        self.found.comments[row if last == row else self._last_row(node)] = row

    def _prefix(self, match: dict[str, list[Node]]) -> None:
        node = match["prefix"][0]
        first, last = node.start_point[0], self._last_row(node)
        if not _END_OF_LINE.match(self.source, node.end_byte):
            return  # It belongs to what follows on its own line.
        self.found.prefixes[last] = min(first, self.found.prefixes.get(last, first))
        if "doc" in match:
            self.found.prefix_docs[first] = self._text(match["doc"][0])

    def _last_row(self, node: Node) -> int:
        """Some grammars count the line ends after a node as part of it."""
        row, start, end = node.end_point[0], node.start_byte, node.end_byte
        while end > start and self.source[end - 1] in b" \t\n":
            end -= 1
            row -= self.source[end] == ord("\n")
        return row

    def _definition(self, pattern: int, match: dict[str, list[Node]], named: Node) -> None:
        start = named.start_byte
        if start in self.by_name and self.by_name[start][0] <= pattern:
            return
        name = self._text(named)
        owner = self._text(match["owner"][0]) if "owner" in match else ""
        if "path" in match:
            owner, name = _split_path(name)
            start += max(0, self.source[start : named.end_byte].rfind(name.encode()))
        elif name.startswith(('"', "'", "`")):
            name, start = name[1:-1], start + 1
        name = " ".join(name.split())[:MAX_NAME_CHARS]
        if not name:
            return
        (role,) = match.keys() & ROLES.keys()
        node, end = match[role][0], match[role][-1]
        region = Region(
            role,
            ROLES[role],
            node.start_point[0],
            self._last_row(end),
            node.start_byte,
            end.end_byte,
            name,
            named.start_point[0] + self.source.count(b"\n", named.start_byte, start),
            _column(self.source, start),
            self._owners(owner) if owner else (),
            name_bytes=(start, min(start + len(name.encode()), named.end_byte)),
        )
        if region.owners:
            region.owner_bytes = (
                match["owner"][0].byte_range if "owner" in match else (named.start_byte, start)
            )
        self.by_name[named.start_byte] = pattern, region

    def _owners(self, text: str) -> tuple[str, ...]:
        if "(" in text or "\n" in text:
            return ()  # An expression, or the debris of a syntax error.
        words = _WORD.findall(_without_type_arguments(text[: 2 * MAX_NAME_CHARS]))
        return tuple(word for word in words if word not in self.grammar.implicit_owners)


def _split_path(path: str) -> tuple[str, str]:
    """`Pool<T>::take` gives `Pool::` and `take`."""
    head, operator, symbol = path[: 4 * MAX_NAME_CHARS].partition("operator")
    path = _without_type_arguments(head) + operator + symbol
    qualified = _QUALIFIED.fullmatch(path)
    return (qualified[1], qualified[2]) if qualified else ("", path)


def _without_type_arguments(text: str) -> str:
    removed = 1
    while removed:
        text, removed = _TYPE_ARGUMENTS.subn("", text)
    return text


def _inside_brackets(node: Node) -> Range:
    from tree_sitter import Range  # noqa: PLC0415

    (row, column), (end_row, end_column) = node.start_point, node.end_point
    end_byte = max(node.start_byte + 1, node.end_byte - 1)
    end = max((row, column + 1), (end_row, max(0, end_column - 1)))
    return Range((row, column + 1), end, node.start_byte + 1, end_byte)
