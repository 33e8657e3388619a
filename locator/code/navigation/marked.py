"""One indexed file: its text, and what its language's query marked in it. Offsets count bytes."""

import re
import sqlite3
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, count
from operator import add

from locator.code.chunking.references import Row, Span, Table, unpack
from locator.code.indexing.packing import unpacked
from locator.code.navigation.rules import rules_of

_PROSE = re.compile(rb""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//.*|/\*.*?\*/""")
_DOT = re.compile(rb"[\w)\]](?:\.|->|::)(?=[^\W\d])")


class MarkedFile:
    def __init__(self, db: sqlite3.Connection, file_id: int) -> None:
        query = "SELECT path, language, text, refs FROM files JOIN texts USING (id) WHERE id = ?"
        path, language, text, self._packed = db.execute(query, (file_id,)).fetchone()
        self.id = file_id
        self.path: str = path
        self.language: str = language
        self.rules = rules_of(language)
        self.text = unpacked(text)

    @cached_property
    def tables(self) -> dict[str, list[Table]]:
        """By each of their captures."""
        found = defaultdict(list)
        try:
            for table in unpack(self._packed):
                for capture in table.names:
                    found[capture].append(table)
        except (zlib.error, TypeError, ValueError, IndexError) as error:
            raise sqlite3.DatabaseError(f"malformed references in the code index: {error}") from None
        return found

    def rows(self, capture: str) -> Iterator[Row]:
        return (row for table in self.tables[capture] for row in table.rows())

    def starts(self, *captures: str) -> set[int]:
        return set().union(*(table.starts(name) for name in captures for table in self.tables[name]))

    def spans(self, capture: str) -> list[Span]:
        tables = self.tables[capture]
        return [span for table in tables for span in map(Span, table.starts(capture), table.ends(capture))]

    @cached_property
    def _unparsed(self) -> list[Span]:
        """Code that the grammar leaves as text, such as a macro's body, without the strings in it."""
        spans, found = self.spans("use.words"), []
        for match in self.rules.markup.finditer(self.text) if self.rules.markup else ():
            spans += [Span(*match.span(match.lastindex))] if match.lastindex else []
        for start, end in spans:
            for prose in _PROSE.finditer(self.text, start, end):
                if prose.span() != (start, end):
                    found.append(Span(start, prose.start()))
                    start = prose.end()
            found.append(Span(start, end))
        return found

    @cached_property
    def members(self) -> set[int]:
        dots = (dot for span in self._unparsed for dot in _DOT.finditer(self.text, *span))
        return self.starts("member") | {dot.end() for dot in dots}

    @cached_property
    def type_words(self) -> set[int]:
        return self.starts("use.type")

    @cached_property
    def calls(self) -> set[int]:
        """Those that no bracket need follow."""
        return self.starts("use.call")

    @cached_property
    def getters(self) -> set[int]:
        return self.starts("getter")

    @cached_property
    def uses(self) -> set[int]:
        """Where identifiers start that neither declare nor label anything."""
        found = self.starts("use", "use.type", "use.call") - self.starts("local", "label") | self.members
        for span in self._unparsed:
            found.update(word.start() for word in self.rules.word.finditer(self.text, *span))
        for table in self.tables["name"]:
            if "extension" not in table.names and "scope" not in table.names:
                found.difference_update(table.starts("name"))
        return found

    def word_at(self, at: int) -> str:
        word = self.rules.word.match(self.text, at)
        return word[0].decode(errors="replace") if word else ""

    def word_end(self, at: int) -> int:
        word = self.rules.word.match(self.text, at)
        return word.end() if word else at

    def text_in(self, span: Span) -> str:
        return self.text[span.start : span.end].decode(errors="replace")

    def uses_of(self, name: str) -> Iterator[int]:
        wanted, at = name.encode(), -1
        while (at := self.text.find(wanted, at + 1)) >= 0:
            # The text alone rules out most places, and most files, before the marks are unpacked.
            starts_word = not self.text[at - 1 : at].replace(b"_", b"a").isalpha()
            if starts_word and self.word_end(at) == at + len(wanted) and at in self.uses:
                yield at

    @cached_property
    def line_starts(self) -> list[int]:
        return list(map(add, accumulate(map(len, self.text.split(b"\n")), initial=0), count()))

    def line_of(self, at: int) -> int:
        return bisect_right(self.line_starts, at)

    def line_start(self, at: int) -> int:
        return self.text.rfind(b"\n", 0, at) + 1
