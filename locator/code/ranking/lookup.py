"""The look-ups that propose files and chunks: full-text search, exact names, vectors and history."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice
from typing import TYPE_CHECKING, NamedTuple

from locator.code.indexing.file_terms import file_terms
from locator.code.indexing.roles import is_sideline
from locator.code.indexing.schema import CHUNK_BITS, chunk_ids, name_key
from locator.code.ranking import names
from locator.code.ranking.filters import Filters
from locator.code.ranking.query import Query
from locator.code.results import Reason
from locator.search.words import match_expression
from locator.store.cache import LISTED

if TYPE_CHECKING:
    from locator.search.meaning import Meaning

_FILES_BY_WORDS = 40
_FILES_BY_ALL_WORDS = 10
_FILES_BY_NAME = 10
_FILES_BY_MEANING = 40
_FILES_BY_PHRASE = 10
_CHUNKS_BY_PHRASE = 24
_MOST_PHRASES = 24
_MOST_PHRASE_CHUNKS = 8_000
_SIDELINE_ROOM = 4
_NEAREST = 120
_WORTH_A_THREAD = 20_000
"""Fewer vectors are scanned sooner than a thread pool is imported."""
_DEFINITIONS = 30
_MIN_PREFIX = 4
_MOST_MATCHING_CHUNKS = 30_000
_FILE_ORDER = "bm25(file_search, 8, 3, 1)"  # Path, names, text.


class Named(NamedTuple):
    """A definition whose name the query gives."""

    name: str
    kind: str
    breadcrumb: str
    lines: int
    name_line: int


class Lookup:
    """Each is narrowed by the filters before any limit applies."""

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
                    f"SELECT DISTINCT id >> {CHUNK_BITS} FROM chunks WHERE kind IN {LISTED}", (self._kinds,)
                )
                self._allowed &= {file for (file,) in having}

    def scaled(self, count: int) -> int:
        return int(count * self._scale)

    def files_and_nearest(self, terms: list[str], meaning: "Meaning | None") -> tuple[list[int], list[int]]:
        """The files that best fit the words, and the chunks closest in meaning."""
        if meaning is None:
            return self._files(terms), []
        among = None if self._allowed is None else list(self._allowed_keys(self._allowed))
        if len(meaning.vectors) < _WORTH_A_THREAD:
            return self._files(terms), self._chunks_of(list(meaning.nearest(self.scaled(_NEAREST), among)))
        from concurrent.futures import ThreadPoolExecutor  # noqa: PLC0415

        with ThreadPoolExecutor(1) as aside:
            keys = aside.submit(meaning.nearest, self.scaled(_NEAREST), among)
            return self._files(terms), self._chunks_of(list(keys.result()))

    def _files(self, terms: list[str]) -> list[int]:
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
            for chunk, own in self._by_chunk(rows).items():
                found.setdefault(chunk, []).extend(own)
        return found

    def near_names(self, query: Query, *, misspelt: bool) -> dict[int, list[Named]]:
        """Definitions whose name the query starts, shortest first, or if `misspelt` misses by one letter."""
        if len(key := name_key(query.name)) < names.SHORTEST_PREFIX:
            return {}
        slips = list(names.slips(key)) if misspelt else []
        rows = self._db.execute(
            f"""SELECT chunk, name, kind, breadcrumb, end_line - start_line + 1, name_line FROM symbols
            WHERE key > ? AND key < ? OR key IN {LISTED}
            ORDER BY instr(breadcrumb, ?) > 0 DESC, length(key)""",
            (key, key + "\U0010ffff", json.dumps(slips), query.owners[-1] if query.owners else ""),
        )
        return self._by_chunk(rows)

    def _by_chunk(self, definitions: sqlite3.Cursor) -> dict[int, list[Named]]:
        found: dict[int, list[Named]] = {}
        admitted = (row for row in definitions if self.admits(row[0] >> CHUNK_BITS))
        for chunk, *about in islice(admitted, self.scaled(_DEFINITIONS)):
            found.setdefault(chunk, []).append(Named(*about))
        return found

    def own_code_first(self, terms: list[str], count: int, column: str = "") -> list[int]:
        """The files that best fit the terms of a report, which reads much like a test or a manual."""
        expression = match_expression(self._selective(terms))
        return self._mostly_own(f"{column}: ({expression})" if column else expression, count) if terms else []

    def by_phrases(self, phrases: list[tuple[str, ...]], files: list[int]) -> list[int]:
        """The chunks that have most of the phrases, in `files` and in those that have the rarest."""
        counts = chunk_counts(self._db, list({term for phrase in phrases for term in phrase}))
        cost = {phrase: min(counts.get(term, 0) for term in phrase) for phrase in phrases}
        rarest = sorted(filter(cost.get, cost), key=cost.__getitem__)[:_MOST_PHRASES]
        fitting = sum(total <= _MOST_PHRASE_CHUNKS for total in accumulate(map(cost.__getitem__, rarest)))
        if fitting:
            expression = match_expression(map(" ".join, rarest[:fitting]))
            files = files + self._mostly_own(f"words: ({expression})", _FILES_BY_PHRASE)
        own: Counter[int] = Counter()
        aside: Counter[int] = Counter()
        query = f"""SELECT id, path, language, vocabulary, codes, sizes FROM files JOIN contents USING (id)
            WHERE id IN {LISTED}"""
        for file, path, language, *packed in self._db.execute(query, (json.dumps(files),)):
            held, terms = aside if is_sideline(path, language) else own, file_terms(*packed)
            for phrase in rarest:
                held.update(file << CHUNK_BITS | number for number in terms.counts(phrase))
        best = own.most_common(_CHUNKS_BY_PHRASE) + aside.most_common(_CHUNKS_BY_PHRASE // _SIDELINE_ROOM)
        return [chunk for chunk, _ in best]

    def _mostly_own(self, expression: str, count: int) -> list[int]:
        """The best few files of any kind, and the best that are not tests, examples, prose or data."""
        ids = self._best_files(expression, count * _SIDELINE_ROOM)
        query = f"SELECT id, path, language FROM files WHERE id IN {LISTED}"
        aside = {file for file, *about in self._db.execute(query, (json.dumps(ids),)) if is_sideline(*about)}
        return ids[: count // _SIDELINE_ROOM] + sorted(ids, key=aside.__contains__)[: self.scaled(count)]

    def _chunks_of(self, keys: list[int]) -> list[int]:
        """For keys given best first. In a large project they scatter, so only the first files are taken."""
        rows = self._db.execute(
            f"""SELECT body_key, id FROM chunks WHERE body_key IN {LISTED}
            UNION SELECT summary_key, id << {CHUNK_BITS} FROM files WHERE summary_key IN {LISTED}""",
            (json.dumps(keys),) * 2,
        )
        place = {key: number for number, key in enumerate(keys)}
        chunks = [chunk for _, chunk in sorted(rows, key=lambda row: place[row[0]])]
        files = filter(self.admits, dict.fromkeys(chunk >> CHUNK_BITS for chunk in chunks))
        taken = set(islice(files, self.scaled(_FILES_BY_MEANING)))
        return [chunk for chunk in chunks if chunk >> CHUNK_BITS in taken]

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
                    if self.admits(file):
                        found[chunk] = max(found.get(chunk, 0), reason.strength)
        return found

    def of_wanted_kinds(self, file: int, scores: dict[int, float]) -> dict[int, float]:
        if not self._kinds:
            return scores
        query = f"SELECT id FROM chunks WHERE id BETWEEN ? AND ? AND kind IN {LISTED}"
        wanted = self._db.execute(query, (*chunk_ids(file), self._kinds))
        return {chunk: scores[chunk] for (chunk,) in wanted if chunk in scores}

    def _selective(self, terms: list[str]) -> list[str]:
        """Without the commonest terms of a large project: they cost most and tell least."""
        counts = chunk_counts(self._db, terms)
        rarest = sorted(counts, key=counts.__getitem__)
        fitting = sum(total <= _MOST_MATCHING_CHUNKS for total in accumulate(map(counts.__getitem__, rarest)))
        return rarest[: max(fitting, 1)] if rarest and self._allowed is None else terms

    def admits(self, file: int) -> bool:
        return self._allowed is None or file in self._allowed

    def _allowed_keys(self, files: set[int]) -> Iterable[int]:
        query = f"SELECT body_key FROM chunks WHERE id BETWEEN ? AND ? AND (? = '' OR kind IN {LISTED})"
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
        return list(islice((file for (file,) in rows if self.admits(file)), self.scaled(count)))


def chunk_counts(db: sqlite3.Connection, terms: list[str]) -> dict[str, int]:
    return dict(db.execute(f"SELECT term, chunks FROM terms WHERE term IN {LISTED}", (json.dumps(terms),)))
