"""Finds the chunks worth ranking, with the raw evidence for each.

Files come from full-text search, exact names, vectors and history; then their chunks are scored.
"""

import json
import math
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from locator.code.query import Filters, Query
from locator.code.results import Reason
from locator.code.schema import CHUNK_BITS, chunk_ids, name_key
from locator.search.meaning import Meaning
from locator.search.words import match_expression

_FILES_BY_WORDS = 40
_FILES_BY_ALL_WORDS = 10
_FILES_BY_NAME = 10
_CHUNKS_BY_WORDS = 80
_CHUNKS_A_FILE = 3
_NEAREST = 120
_DEFINITIONS = 30
_MIN_PREFIX = 4
_COMMON_CHUNKS = 30_000
_CHUNK_K1, _CHUNK_B = 1.2, 0.6
_FILE_K1, _FILE_B = 3.0, 0.6
_FILE_ORDER = "bm25(file_search, 8, 3, 1)"  # Path, names, text.
_IN = "IN (SELECT value FROM json_each(?))"


class Named(NamedTuple):
    """A definition whose name the query gives."""

    name: str
    kind: str
    breadcrumb: str
    lines: int
    name_line: int


@dataclass(eq=False)
class FileMatch:
    repo: str
    path: str
    language: str
    lines: int
    key: int
    place: str
    names: str
    text: bytes
    idf: dict[str, float]
    """The weight of each of the query's terms in this file's project; they add up to 1."""
    words: float = 0
    coverage: float = 0
    meaning: float | None = None


@dataclass(eq=False)
class Candidate:
    file: FileMatch
    start_line: int
    end_line: int
    symbol: str
    kind: str
    breadcrumb: str
    name_line: int
    """Where it defines its symbol, or 0."""
    test: bool
    body_key: int
    terms: str = ""
    words: float = 0
    meaning: float | None = None
    named: list[Named] = field(default_factory=list)
    reason: float = 0


def gather(
    db: sqlite3.Connection,
    repo: str,
    query: Query,
    filters: Filters,
    meaning: Meaning | None,
    reasons: Sequence[Reason],
    depth: int,
) -> list[Candidate]:
    """`depth` is the number of results wanted."""
    meta = dict(db.execute("SELECT * FROM meta"))
    if not meta.get("chunks"):
        return []
    search = _Search(db, filters, max(1.0, depth / 20))
    named, explained = search.definitions(query), search.explained(reasons)
    chosen = {*named, *explained, *(search.nearest(meaning) if meaning else ())}
    file_ids = {*search.files(query.terms), *(chunk >> CHUNK_BITS for chunk in chosen)}
    idf = term_weights(db, query.terms)
    files, lines, scores = {}, {}, {}
    for file_id, words, path, language, line_count, key, place, names, text in db.execute(
        f"""SELECT id, words, path, language, lines, summary_key, place, names, text
        FROM files JOIN contents USING (id) JOIN texts USING (id) WHERE id {_IN}""",
        (json.dumps(list(file_ids)),),
    ):
        files[file_id] = file = FileMatch(repo, path, language, line_count, key, place, names, text, idf)
        lines[file_id] = words.split("\n")
        own = _score_words(file, lines[file_id], chunk_ids(file_id)[0], meta)
        own = search.of_wanted_kinds(file_id, own)
        chosen.update(nlargest(_CHUNKS_A_FILE, own, key=own.__getitem__))
        scores.update(own)
    chosen.update(nlargest(search.scaled(_CHUNKS_BY_WORDS), scores, key=scores.__getitem__))
    found = []
    for chunk, start, end, symbol, kind, breadcrumb, name_line, test, key in db.execute(
        f"SELECT * FROM chunks WHERE id {_IN}", (json.dumps(list(chosen)),)
    ):
        file_id, number = divmod(chunk, 1 << CHUNK_BITS)
        one = Candidate(files[file_id], start, end, symbol, kind, breadcrumb, name_line, test, key)
        one.terms, one.words = lines[file_id][number], scores.get(chunk, 0)
        one.named, one.reason = named.get(chunk, []), explained.get(chunk, 0)
        found.append(one)
    if meaning:
        _add_meaning(found, meaning)
    return [one for one in found if not filters.kinds or one.kind in filters.kinds]


class _Search:
    """The index's look-ups, narrowed by the filters before any limit applies."""

    def __init__(self, db: sqlite3.Connection, filters: Filters, scale: float) -> None:
        self._db = db
        self._scale = scale
        self._kinds = json.dumps(list(filters.kinds)) if filters.kinds else ""
        self._allowed: set[int] | None = None
        if filters.narrow:
            listed = db.execute("SELECT id, path, language FROM files WHERE chunk_count")
            self._allowed = {file for file, path, language in listed if filters.admits(path, language)}
            if self._kinds:
                having = db.execute(
                    f"SELECT DISTINCT id >> {CHUNK_BITS} FROM chunks WHERE kind {_IN}", (self._kinds,)
                )
                self._allowed &= {file for (file,) in having}

    def scaled(self, count: int) -> int:
        return int(count * self._scale)

    def files(self, terms: list[str]) -> list[int]:
        if not terms:
            return []
        starts = [f'"{term}"*' if len(term) >= _MIN_PREFIX else f'"{term}"' for term in terms]
        found = self._best_files(match_expression(self._selective(terms)), _FILES_BY_WORDS)
        if len(terms) > 1 and len(found) == self.scaled(_FILES_BY_WORDS):
            found += self._best_files(match_expression(terms, "AND"), _FILES_BY_ALL_WORDS)
        return found + self._best_files(f"place: ({' OR '.join(starts)})", _FILES_BY_NAME)

    def definitions(self, query: Query) -> dict[int, list[Named]]:
        found: dict[int, list[Named]] = {}
        for key in {name_key(name) for name in (query.name, *query.mentions)}:
            rows = self._db.execute(
                """SELECT chunk, name, kind, breadcrumb, end_line - start_line + 1 AS size, name_line
                FROM symbols WHERE key = ? ORDER BY instr(breadcrumb, ?) > 0 DESC, size DESC""",
                (key, query.owners[-1] if query.owners else ""),
            )
            admitted = (row for row in rows if self._admits(row[0] >> CHUNK_BITS))
            for chunk, *about in islice(admitted, self.scaled(_DEFINITIONS)):
                found.setdefault(chunk, []).append(Named(*about))
        return found

    def nearest(self, meaning: Meaning) -> list[int]:
        among = None if self._allowed is None else self._allowed_keys(self._allowed)
        keys = json.dumps(list(meaning.nearest(self.scaled(_NEAREST), among)))
        rows = self._db.execute(
            f"""SELECT id FROM chunks WHERE body_key {_IN}
            UNION SELECT id << {CHUNK_BITS} FROM files WHERE summary_key {_IN}""",
            (keys, keys),
        )
        return [chunk for (chunk,) in rows if self._admits(chunk >> CHUNK_BITS)]

    def explained(self, reasons: Sequence[Reason]) -> dict[int, float]:
        found: dict[int, float] = {}
        for reason in reasons:
            for (file,) in self._db.execute("SELECT id FROM files WHERE path = ?", (reason.path,)).fetchall():
                overlapping = (
                    "SELECT id FROM chunks WHERE id BETWEEN ? AND ? AND start_line <= ? AND end_line >= ?"
                )
                for (chunk,) in self._db.execute(
                    overlapping, (*chunk_ids(file), reason.end_line, reason.start_line)
                ):
                    if self._admits(file):
                        found[chunk] = max(found.get(chunk, 0), reason.strength)
        return found

    def of_wanted_kinds(self, file: int, scores: dict[int, float]) -> dict[int, float]:
        if not self._kinds:
            return scores
        query = f"SELECT id FROM chunks WHERE id BETWEEN ? AND ? AND kind {_IN}"
        wanted = self._db.execute(query, (*chunk_ids(file), self._kinds))
        return {chunk: scores[chunk] for (chunk,) in wanted if chunk in scores}

    def _selective(self, terms: list[str]) -> list[str]:
        """Without the terms that nearly every file of a large project has: they cost most and tell least."""
        counts = _chunk_counts(self._db, terms)
        rare = [term for term in terms if 0 < counts.get(term, 0) < _COMMON_CHUNKS]
        return rare if rare and self._allowed is None else terms

    def _admits(self, file: int) -> bool:
        return self._allowed is None or file in self._allowed

    def _allowed_keys(self, files: set[int]) -> Iterable[int]:
        query = f"SELECT body_key FROM chunks WHERE id BETWEEN ? AND ? AND (? = '' OR kind {_IN})"
        for file in files:
            yield from (
                key
                for (key,) in self._db.execute(query, (*chunk_ids(file), self._kinds, self._kinds or "[]"))
            )

    def _best_files(self, expression: str, count: int) -> list[int]:
        rows = self._db.execute(
            f"SELECT rowid FROM file_search WHERE file_search MATCH ? ORDER BY {_FILE_ORDER} LIMIT ?",
            (expression, self.scaled(count) if self._allowed is None else -1),
        )
        return list(islice((file for (file,) in rows if self._admits(file)), self.scaled(count)))


def _chunk_counts(db: sqlite3.Connection, terms: list[str]) -> dict[str, int]:
    return dict(db.execute(f"SELECT term, chunks FROM terms WHERE term {_IN}", (json.dumps(terms),)))


def term_weights(db: sqlite3.Connection, terms: list[str], least_chunks: int = 0) -> dict[str, float]:
    """Each term's share of their inverse document frequencies."""
    (chunks,) = db.execute("SELECT value FROM meta WHERE name = 'chunks'").fetchone()
    counts = _chunk_counts(db, terms)
    known = [term for term in terms if counts.get(term, 0) >= least_chunks]
    idf = {term: math.log((chunks + 1) / (counts.get(term, 0) + 0.5)) for term in known}
    total = sum(idf.values())
    return {term: weight / total for term, weight in idf.items()}


def _score_words(file: FileMatch, lines: list[str], first: int, meta: dict[str, float]) -> dict[int, float]:
    """Sets the file's BM25, and returns that of each chunk with a query term.

    A file found by its name alone offers its first chunk.
    """
    size = sum(map(len, lines)) / (meta["length"] / meta["files"])
    file_damping = _FILE_K1 * (1 - _FILE_B + _FILE_B * size)
    least, slope = _CHUNK_K1 * (1 - _CHUNK_B), _CHUNK_K1 * _CHUNK_B * meta["chunks"] / meta["length"]
    scores: dict[int, float] = {}
    for term, weight in file.idf.items():
        spaced, in_file = f" {term} ", 0
        for chunk, line in enumerate(lines, first):
            # The bare term first: a search for one that ends in a space is several times slower.
            if term in line and (count := line.count(spaced)):
                in_file += count
                scores[chunk] = scores.get(chunk, 0) + weight * count / (count + least + slope * len(line))
        file.words += weight * in_file / (in_file + file_damping)
        file.coverage += weight * bool(in_file or spaced in file.place)
    return scores or {first: 0}


def _add_meaning(found: list[Candidate], meaning: Meaning) -> None:
    similarity = meaning.similarities({key for one in found for key in (one.body_key, one.file.key)})
    for one in found:
        one.meaning = similarity.get(one.body_key)
        one.file.meaning = similarity.get(one.file.key)
