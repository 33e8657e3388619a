"""All arithmetic on lines and columns.

locator counts lines from 1 and columns in characters. The protocol counts lines from 0, and columns in the
units of the encoding agreed with the editor.
"""

from difflib import SequenceMatcher
from functools import cached_property
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

# The codec, and the bytes in one of its units.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Text:
    """A document's text, cut into lines as git and editors cut it: not at form feeds or U+2028."""

    def __init__(self, source: str, encoding: str) -> None:
        self.source = source.replace("\r\n", "\n") if "\n" in source else source.replace("\r", "\n")
        self._codec, self._width = _UNITS[encoding]
        self._diffs: WeakKeyDictionary[Text, SequenceMatcher[str]] = WeakKeyDictionary()

    @cached_property
    def lines(self) -> list[str]:
        return self.source.removesuffix("\n").split("\n") if self.source else []

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def column(self, position: lsp.Position) -> int:
        """The index of the character that `position` is at or inside, or the line's length."""
        line = self.line(position.line + 1)
        wanted, passed = position.character, 0
        for index, character in enumerate(line):
            passed += self._units(character)
            if passed > wanted:
                return index
        return len(line)

    def position(self, line: int, column: int) -> lsp.Position:
        return lsp.Position(line - 1, self._units(self.line(line)[:column]))

    def word(self, line: int, column: int, length: int) -> lsp.Range:
        return lsp.Range(self.position(line, column), self.position(line, column + length))

    def span(self, first: int, last: int) -> lsp.Range:
        """From the first line's text to the end of the last line."""
        indent = len(self.line(first)) - len(self.line(first).lstrip())
        return lsp.Range(self.position(first, indent), self.position(last, len(self.line(last))))

    def line_from(self, other: "Text", number: int) -> int:
        """Where a line of another version is in this one. For an edited line, where its replacement is."""
        if other not in self._diffs:
            self._diffs[other] = SequenceMatcher(None, other.lines, self.lines)
        for _, start, end, new_start, new_end in self._diffs[other].get_opcodes():
            if start < number <= end:
                moved = new_start + min(number - start, max(new_end - new_start, 1))
                return max(1, min(moved, len(self.lines)))
        return max(1, len(self.lines))

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._width


def covered_lines(selection: lsp.Range) -> tuple[int, int]:
    """A selection that ends at the start of a line does not cover that line."""
    first, last = selection.start.line + 1, selection.end.line + (selection.end.character > 0)
    return first, max(first, last)
