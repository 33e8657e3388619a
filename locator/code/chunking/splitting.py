"""Splits a long range of lines at its most natural breaks. Rows count from 0 and ranges are inclusive."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from math import ceil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_WHOLE_LINES = 80
MAX_WHOLE_CHARS = 6000
MAX_PART_LINES = 60
MAX_PART_CHARS = 4000
MAX_CLOSER_LINES = 20
# Nodes shorter than this are never cut, so their insides are not looked at.
MIN_DIVISIBLE_LINES = 20
MAX_DEPTH = 60

# What speaks against starting a part at a row, in levels of the syntax tree.
INSIDE_NODE_COST = 100.0
AFTER_COMMENT_COST = 3.0
MID_PARAGRAPH_COST = 1.5
UNEVEN_COST_PER_LINE = 0.05
INDENT_COST_PER_COLUMN = 0.25

_PARAGRAPH_MARKS = " \t/*#-!"


class Splitter:
    """Splits by the syntax tree where there is one, and else by paragraphs and indentation."""

    def __init__(
        self, lines: list[str], root: Node | None = None, leads: dict[int, int] | None = None
    ) -> None:
        """`leads` has the comments and prefixes that lead into the code below, as first rows by last row."""
        self._leads = leads or {}
        self.lines = lines
        self.root = root
        self._offsets = [0, *accumulate(map(len, lines))]

    def is_short(self, first: int, last: int) -> bool:
        """Whether a definition of this size stays in one chunk."""
        return last - first < MAX_WHOLE_LINES and self._chars(first, last) <= MAX_WHOLE_CHARS

    def is_one_part(self, first: int, last: int) -> bool:
        return last - first < MAX_PART_LINES and self._chars(first, last) <= MAX_PART_CHARS

    def has_room_for_closer(self, first: int, last: int) -> bool:
        return (
            last - first < MAX_WHOLE_LINES + MAX_CLOSER_LINES and self._chars(first, last) <= MAX_WHOLE_CHARS
        )

    def parts(self, first: int, last: int, *, anchor: int = -1) -> list[tuple[int, int]]:
        """Ranges that cover the non-blank rows. The row `anchor` keeps the next few with it, if it can."""
        first, last = self._trimmed(first, last)
        parts = []
        costs = None
        while first <= last:
            start = last + 1
            if first < last and not self.is_one_part(first, last):
                if costs is None:
                    costs = self._syntax_costs(first, last)
                    for row in range(anchor + 1, anchor + MIN_DIVISIBLE_LINES // 2):
                        costs.pop(row, None)
                start = self._next_start(first, last, costs)
            parts.append(self._trimmed(first, start - 1))
            first, last = self._trimmed(start, last)
        return parts

    def _chars(self, first: int, last: int) -> int:
        return self._offsets[last + 1] - self._offsets[first]

    def _trimmed(self, first: int, last: int) -> tuple[int, int]:
        while first <= last and not self.lines[first].strip():
            first += 1
        while first <= last and not self.lines[last].strip():
            last -= 1
        return first, last

    def _next_start(self, first: int, last: int, costs: dict[int, float]) -> int:
        by_chars = bisect_right(self._offsets, self._offsets[first] + MAX_PART_CHARS) - 1
        room = max(1, min(MAX_PART_LINES, by_chars - first))
        length = last - first + 1
        even = first + length / ceil(length / room)
        lines = self.lines

        def cost(row: int) -> float:
            total = costs.get(row)
            if total is None:
                line = lines[row]
                indent = len(line) - len(line.lstrip())
                total = INSIDE_NODE_COST + (
                    indent * INDENT_COST_PER_COLUMN if indent < len(line) else INSIDE_NODE_COST
                )
            if lines[row - 1].strip(_PARAGRAPH_MARKS):
                total += MID_PARAGRAPH_COST
            return total + abs(row - even) * UNEVEN_COST_PER_LINE

        # Neither this part nor the last one may be a scrap.
        earliest = first + max(1, room // 3)
        latest = max(earliest, min(first + room, last - room // 6))
        return min(range(earliest, latest + 1), key=cost)

    def _syntax_costs(self, first: int, last: int) -> dict[int, float]:
        """For each row at which a node starts, how deep in the tree a cut before it would go."""
        costs: dict[int, float] = {}
        pending = [(self.root, 0)] if self.root else []
        while pending:
            parent, depth = pending.pop()
            cursor = parent.walk()
            more = cursor.goto_first_child_for_point((first, 0)) is not None
            previous_row, previous_end, comment_end = parent.start_point[0], -1, -1
            while more and (node := cursor.node) and (row := node.start_point[0]) <= last:
                if node.is_named:
                    if row > previous_row and row >= previous_end:
                        is_led_into = row == comment_end or row - 1 in self._leads
                        costs.setdefault(row, depth + AFTER_COMMENT_COST * is_led_into)
                        if row - 1 in self._leads and row > previous_end:
                            costs.setdefault(self._top_of_leads(row), depth)
                    end_row, end_column = node.end_point
                    if end_row - row >= MIN_DIVISIBLE_LINES and depth < MAX_DEPTH:
                        pending.append((node, depth + 1))
                    previous_end = end_row + bool(end_column)
                    comment_end = previous_end if "comment" in node.type else -1
                previous_row = row
                more = cursor.goto_next_sibling()
        return costs

    def _top_of_leads(self, row: int) -> int:
        highest = row - MAX_PART_LINES
        while row > highest and row - 1 in self._leads:
            row = self._leads[row - 1]
        return row
