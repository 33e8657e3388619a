"""Reads proposed files and chunks from the index, and scores their words."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, partial
from heapq import nlargest
from itertools import groupby

from locator.code.indexing.catalog import lines_of
from locator.code.indexing.postings import Bm25
from locator.code.indexing.schema import CHUNK_BITS, MAX_CHUNKS
from locator.code.ranking.lookup import Lookup
from locator.code.ranking.matches import Candidate, FileMatch
from locator.store.cache import LISTED

_CHUNKS_BY_WORDS = 80
_CHUNKS_A_FILE = 3

Postings = dict[int, dict[str, tuple[bool, bytes]]]


@dataclass(frozen=True)
class Reader:
    db: sqlite3.Connection
    repo: str
    search: Lookup
    bm25: Bm25

    def files(self, ids: Collection[int], idf: dict[str, float]) -> dict[int, FileMatch]:
        query = f"""SELECT id, path, language, lines, summary_key, place, names_length, starts
            FROM files JOIN contents USING (id) WHERE id IN {LISTED}"""
        files = {}
        for file, *about, packed in self.db.execute(query, (json.dumps(list(ids)),)):
            path, language, lines, key, place, names = about
            starts, read = memoryview(packed).cast("I"), cache(partial(lines_of, self.db, file))
            files[file] = FileMatch(self.repo, path, language, lines, key, place, names, starts, read, idf)
        return files

    def postings(self, files: Collection[int], terms: Collection[str]) -> Postings:
        found: Postings = defaultdict(dict)
        query = f"SELECT * FROM postings WHERE file IN {LISTED} AND term IN {LISTED}"
        for file, term, named, pairs in self.db.execute(
            query, (json.dumps(list(files)), json.dumps(list(terms)))
        ):
            found[file][term] = named, pairs
        return found

    def score_words(self, files: dict[int, FileMatch], postings: Postings) -> dict[int, float]:
        """Sets the files' word signals, and returns the BM25 of each chunk that has a term.

        A file found by its name alone offers its first chunk.
        """
        scores = {}
        for file_id, file in files.items():
            held = []
            for term, weight in file.idf.items():
                named, pairs = postings[file_id].get(term, (False, b""))
                in_path = f" {term} " in file.place
                file.coverage += weight * bool(pairs or in_path)
                file.in_names += weight * bool(named or in_path)
                if pairs:
                    held.append((weight, pairs))
            file.words, own = self.bm25.score(held, file.starts)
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
        query = f"SELECT * FROM chunks WHERE id IN {LISTED} ORDER BY id"
        rows = self.db.execute(query, (json.dumps(list(ids)),))
        found = {}
        for file_id, own_rows in groupby(rows, lambda row: row[0] >> CHUNK_BITS):
            file = files[file_id]
            with self.db.blobopen("contents", "words", file_id, readonly=True) as words:
                for chunk, *about in own_rows:
                    start, end = file.starts[chunk % MAX_CHUNKS], file.starts[chunk % MAX_CHUNKS + 1]
                    words.seek(start)
                    found[chunk] = one = Candidate(file, *about)
                    one.terms = words.read(end - start - 1).decode()
        return found
