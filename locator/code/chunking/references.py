"""The reference captures of one file, packed. They are byte offsets only: the text is stored beside them."""

from __future__ import annotations

import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import add, sub
from typing import TYPE_CHECKING, NamedTuple

from locator.code.chunking.model import ROLES

if TYPE_CHECKING:
    from tree_sitter import Node

    Match = tuple[int, dict[str, list[Node]]]

# A pattern with one of these captures is about references. docs/languages.md says what each marks.
_LEADING = frozenset(
    """use use.type use.call use.words member label block local field alias wildcard default import
    base package private getter""".split()  # noqa: SIM905
)
# These mark one word, and are most of all captures, so only their start is kept.
_WORDS = frozenset({"use", "use.type", "use.call", "member", "local", "field", "private", "getter"})
_PARTS = "annotation value items receiver source name owner".split()  # noqa: SIM905
_CODES = [*sorted(_LEADING), *_PARTS, *ROLES]
_INT_BYTES = 4


class Span(NamedTuple):
    start: int
    end: int


Row = dict[str, Span]
"""One match, by capture. The span of a capture that marks one word is empty."""


class Recorder:
    """Keeps one table for each set of captures that occur together."""

    def __init__(self) -> None:
        self._uses: list[int] = []
        self._members: list[int] = []
        self._matches: dict[tuple[str, ...], list[dict[str, list[Node]]]] = defaultdict(list)
        self._rows: dict[tuple[str, ...], list[dict[str, tuple[int, int]]]] = defaultdict(list)

    def take(self, matches: list[Match]) -> list[Match]:
        """Keeps those that are about references, and returns the others."""
        others, uses, members = [], self._uses, self._members
        for pattern, match in matches:
            # Three matches in four are of these two kinds.
            if len(match) == 1 and "use" in match:
                uses.append(match["use"][0].start_byte)
            elif len(match) == 1 and "member" in match:
                members.append(match["member"][0].start_byte)
            elif _LEADING.isdisjoint(match):
                others.append((pattern, match))
            else:
                self._matches[tuple(match)].append(match)
        return others

    def add(self, row: dict[str, tuple[int, int]]) -> None:
        self._rows[tuple(row)].append(row)

    def pack(self) -> bytes:
        """Each table's captures, length and columns. Those are small differences, put one byte at a time."""
        numbers = array("i")
        for names, columns in self._tables():
            numbers.fromlist([len(names), *map(_CODES.index, names), len(columns[0])])
            for column, before in zip(columns, [[0, *columns[0]], *columns], strict=False):
                numbers.fromlist(list(map(sub, column, before)))
        if not numbers:
            return b""
        data, packer = numbers.tobytes(), zlib.compressobj(strategy=zlib.Z_RLE, memLevel=6)
        return (
            b"".join(packer.compress(data[plane::_INT_BYTES]) for plane in range(_INT_BYTES)) + packer.flush()
        )

    def _tables(self) -> Iterator[tuple[Sequence[str], list[list[int]]]]:
        yield from (
            ([name], [starts]) for name, starts in (("use", self._uses), ("member", self._members)) if starts
        )
        for captures, matches in self._matches.items():
            names, columns = [name for name in captures if not name.startswith("_")], []
            for name in names:
                columns.append([match[name][0].start_byte for match in matches])
                if name not in _WORDS:
                    columns.append([match[name][0].end_byte for match in matches])
            yield names, columns
        for captures, rows in self._rows.items():
            yield captures, [[row[name][side] for row in rows] for name in captures for side in (0, 1)]


class Table:
    def __init__(self, names: list[str], count: int, numbers: Sequence[int]) -> None:
        self.names = names
        self._sides: dict[str, tuple[int, int]] = {}
        width = 0
        for name in names:
            self._sides[name] = width, width + (name not in _WORDS)
            width = self._sides[name][1] + 1
        self.size = width * count
        self._count, self._numbers = count, numbers
        self._columns: list[list[int]] = []
        self._spans: list[tuple[str, list[int], list[int]]] = []

    def starts(self, name: str) -> list[int]:
        return self._column(self._sides[name][0])

    def ends(self, name: str) -> list[int]:
        return self._column(self._sides[name][1])

    def row(self, number: int) -> Row:
        if not self._spans:
            self._spans = [(name, self.starts(name), self.ends(name)) for name in self.names]
        return {name: Span(starts[number], ends[number]) for name, starts, ends in self._spans}

    def rows(self) -> Iterator[Row]:
        return map(self.row, range(self._count))

    def _column(self, number: int) -> list[int]:
        columns = self._columns
        while (done := len(columns)) <= number:
            steps = self._numbers[done * self._count : (done + 1) * self._count]
            columns.append(list(map(add, columns[-1], steps) if done else accumulate(steps)))
        return columns[number]


def unpack(packed: bytes) -> list[Table]:
    if not packed:
        return []
    planes = zlib.decompress(packed)
    data, total = bytearray(len(planes)), len(planes) // _INT_BYTES
    for plane in range(_INT_BYTES):
        data[plane::_INT_BYTES] = planes[plane * total : (plane + 1) * total]
    numbers, tables = memoryview(data).cast("i"), []
    while numbers:
        names = [_CODES[code] for code in numbers[1 : numbers[0] + 1]]
        count, numbers = numbers[len(names) + 1], numbers[len(names) + 2 :]
        tables.append(Table(names, count, numbers))
        numbers = numbers[tables[-1].size :]
    return tables
