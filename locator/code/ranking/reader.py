"""Reads proposed files and chunks from the index, and scores their words."""

import json
import sqlite3
from collections.abc import Collection
from functools import cache, partial
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

from locator.code.indexing.catalog import lines_of
from locator.code.indexing.file_terms import file_terms
from locator.code.indexing.schema import CHUNK_BITS, MAX_CHUNKS
from locator.code.ranking.bm25 import Bm25
from locator.code.ranking.lookup import Lookup
from locator.code.ranking.matches import Candidate, FileMatch
from locator.store.cache import LISTED

_CHUNKS_BY_WORDS = 80
_CHUNKS_A_FILE = 3


class Reader(NamedTuple):
    db: sqlite3.Connection
    repo: str
    search: Lookup
    bm25: Bm25

    def files(self, ids: Collection[int], idf: dict[str, float]) -> dict[int, FileMatch]:
        query = f"""SELECT id, path, language, lines, summary_key, place, names_length,
            vocabulary, codes, sizes FROM files JOIN contents USING (id) WHERE id IN {LISTED}"""
        files = {}
        for file, *about, vocabulary, codes, sizes in self.db.execute(query, (json.dumps(list(ids)),)):
            path, language, lines, key, place, names = about
            terms, read = file_terms(vocabulary, codes, sizes), cache(partial(lines_of, self.db, file))
            files[file] = FileMatch(self.repo, path, language, lines, key, place, names, terms, read, idf)
        return files

    def score_words(self, files: dict[int, FileMatch]) -> dict[int, float]:
        """Sets the files' word signals, and returns the BM25 of each chunk that has a term.

        A file found by its name alone offers its first chunk.
        """
        scores = {}
        for file_id, file in files.items():
            held = []
            for term, weight in file.idf.items():
                counts, in_path = file.terms.counts((term,)), f" {term} " in file.place
                if counts or in_path:
                    file.coverage += weight
                    file.in_names += weight * (in_path or file.terms.is_in_names(term))
                    held.append((weight, counts))
            file.words, own = self.bm25.score(held, file.terms.lengths)
            by_id = {file_id << CHUNK_BITS | number: score for number, score in (own or {0: 0}).items()}
            scores.update(self.search.of_wanted_kinds(file_id, by_id))
        return scores

    def best(self, scores: dict[int, float]) -> set[int]:
        """The best chunks of all, and of each file. `scores` has a file's chunks together."""
        chosen = set(nlargest(self.search.scaled(_CHUNKS_BY_WORDS), scores, key=scores.__getitem__))
        for _, own in groupby(scores, lambda chunk: chunk >> CHUNK_BITS):
            chosen.update(sorted(own, key=scores.__getitem__, reverse=True)[:_CHUNKS_A_FILE])
        return chosen

    def chunks(self, files: dict[int, FileMatch], ids: Collection[int]) -> dict[int, Candidate]:
        query = f"""SELECT id, start_line, end_line, symbol, kind, breadcrumb, name_line, test, body_key
            FROM chunks WHERE id IN {LISTED} ORDER BY id"""
        found = {}
        for chunk, *about in self.db.execute(query, (json.dumps(list(ids)),)):
            file, number = files[chunk >> CHUNK_BITS], chunk % MAX_CHUNKS
            found[chunk] = Candidate(file, file.terms.of_chunk(number), file.terms.lengths[number], *about)
        return found
