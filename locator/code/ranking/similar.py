"""Turns a place in the code into a query for code like it."""

import sqlite3
from collections import Counter
from typing import NamedTuple

from locator.code.indexing import passages
from locator.code.indexing.file_terms import FileTerms
from locator.code.indexing.packing import unpacked_lines
from locator.code.indexing.schema import MAX_CHUNKS, chunk_ids
from locator.code.ranking.candidates import term_weights
from locator.code.ranking.matches import Candidate
from locator.code.ranking.query import Query
from locator.errors import LocatorError
from locator.place import parse_place

_TERMS = 16
_MOST_COUNTED = 3


class Example(NamedTuple):
    path: str
    start_line: int
    query: Query
    """Its text is what is embedded, and its terms are the chunk's most telling ones."""

    def is_itself(self, repo: str, one: Candidate) -> bool:
        return (one.file.repo, one.file.path, one.start_line) == (repo, self.path, self.start_line)


def split_place(place: str) -> tuple[str, int]:
    if not (found := parse_place(place)):
        raise LocatorError(f"--like takes PATH:LINE, such as src/client.py:10; not {place!r}.")
    return found.path, found.start


def example_at(db: sqlite3.Connection, path: str, line: int) -> Example:
    row = db.execute(
        """SELECT id, text, vocabulary, codes, sizes FROM files JOIN contents USING (id) JOIN texts USING (id)
        WHERE path = ?""",
        (path,),
    ).fetchone()
    if row is None:
        raise LocatorError(f"{path} is not in the index. `locator status` lists what was skipped.")
    file, text, *packed = row
    lines, terms = unpacked_lines(text), FileTerms(*packed)
    if not 1 <= line <= (last := len(lines) - (not lines[-1])):
        raise LocatorError(f"{path} has lines 1 to {last}; there is no line {line}.")
    chunk, start, end, breadcrumb = db.execute(
        """SELECT id, start_line, end_line, breadcrumb FROM chunks WHERE id BETWEEN ? AND ?
        ORDER BY max(start_line - ?3, ?3 - end_line) LIMIT 1""",
        (*chunk_ids(file), line),
    ).fetchone()
    counts = Counter(terms.spell(terms.of_chunk(chunk % MAX_CHUNKS)))
    # A term that no other chunk has cannot find one.
    idf = term_weights(db, list(counts), least_chunks=2)
    telling = sorted(idf, key=lambda term: -idf[term] * min(counts[term], _MOST_COUNTED))[:_TERMS]
    embedded = passages.body_text(breadcrumb, "\n".join(lines[start - 1 : end]))
    return Example(path, start, Query(embedded, telling, "", [], [], frozenset()))
