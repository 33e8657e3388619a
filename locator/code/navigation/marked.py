"""One indexed file: its text, and what its language's query marked in it. Offsets count bytes."""

import re
import sqlite3
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from locator.code.chunking.references import Row, Span, Table, unpack

WORD = re.compile(rb"[\w$\x80-\xff]+")
_USES = ("use", "use.type", "use.call", "member")


class MarkedFile:
    def __init__(self, db: sqlite3.Connection, file_id: int) -> None:
        query = "SELECT path, language, text, refs FROM files JOIN texts USING (id) WHERE id = ?"
        path, language, text, marks = db.execute(query, (file_id,)).fetchone()
        self.id = file_id
        self.path: str = path
        self.language: str = language
        try:
            self.text = zlib.decompress(text)
            self._tables = unpack(marks)
        except (zlib.error, TypeError) as error:
            raise sqlite3.DatabaseError(f"malformed text in the code index: {error}") from None

    def tables(self, capture: str) -> list[Table]:
        return [table for table in self._tables if capture in table.names]

    def rows(self, capture: str) -> Iterator[Row]:
        return (row for table in self.tables(capture) for row in table.rows())

    def starts(self, *captures: str) -> set[int]:
        return set().union(*(table.starts(name) for name in captures for table in self.tables(name)))

    def spans(self, capture: str) -> list[Span]:
        return [
            span
            for table in self.tables(capture)
            for span in map(Span, table.starts(capture), table.ends(capture))
        ]

    @cached_property
    def words(self) -> set[int]:
        """Where identifiers start."""
        found = self.starts(*_USES)
        for span in self.spans("use.words"):
            found.update(word.start() for word in WORD.finditer(self.text, *span))
        return found

    @cached_property
    def uses(self) -> set[int]:
        """Where identifiers start that neither declare nor label anything."""
        declared = self.starts("local", "field", "label")
        for table in self.tables("name"):
            if "extension" not in table.names and "scope" not in table.names:
                declared.update(table.starts("name"))
        return self.words - declared

    def names_used(self) -> Counter[str]:
        """How often each name is used, whatever it refers to. Local variables are among them."""
        words = Counter(word[0] for at in self.uses if (word := WORD.match(self.text, at)))
        return Counter({word.decode(errors="replace"): count for word, count in words.items()})

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.text.split(b"\n")), initial=0))

    def line_of(self, at: int) -> int:
        return bisect_right(self.line_starts, at)
