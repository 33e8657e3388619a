"""Gathers the chunks worth ranking, with the raw evidence for each."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from heapq import nlargest
from itertools import groupby

from locator.code.catalog import lines_of
from locator.code.lookup import Lookup, Named, chunk_counts
from locator.code.postings import Bm25
from locator.code.query import Filters, Query
from locator.code.results import Reason
from locator.code.schema import CHUNK_BITS, IN_LIST, MAX_CHUNKS
from locator.search.meaning import Meaning

_CHUNKS_BY_WORDS = 80
_CHUNKS_A_FILE = 3

_Postings = dict[str, tuple[bool, bytes]]


@dataclass(eq=False)
class FileMatch:
    repo: str
    path: str
    language: str
    lines: int
    key: int
    place: str
    names_length: int
    read_lines: Callable[[], list[str]]
    """Works only while the index is open."""
    idf: dict[str, float]
    """The weight of each of the query's terms in this file's project; they add up to 1."""
    words: float = 0
    coverage: float = 0
    in_names: float = 0
    """The weight of the terms that its path or its symbols' names have."""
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
    search = Lookup(db, filters, max(1.0, depth / 20))
    named, explained = search.definitions(query), search.explained(reasons)
    by_words, nearest = search.files_and_nearest(query.terms, meaning)
    chosen = {*named, *explained, *nearest}
    file_ids = {*by_words, *(chunk >> CHUNK_BITS for chunk in chosen)}
    idf = term_weights(db, query.terms)
    files, starts, scores = {}, {}, {}
    bm25, listed = Bm25(meta), json.dumps(list(file_ids))
    postings = _postings(db, listed, query.terms)
    for file_id, packed_starts, path, language, lines, key, place, names_length in db.execute(
        f"""SELECT id, starts, path, language, lines, summary_key, place, names_length
        FROM files JOIN contents USING (id) WHERE id {IN_LIST}""",
        (listed,),
    ):
        read = partial(lines_of, db, file_id)
        files[file_id] = file = FileMatch(repo, path, language, lines, key, place, names_length, read, idf)
        starts[file_id] = memoryview(packed_starts).cast("I")
        own = _score_words(file, postings[file_id], starts[file_id], bm25)
        own = search.of_wanted_kinds(file_id, {file_id << CHUNK_BITS | n: own[n] for n in own})
        chosen.update(sorted(own, key=own.__getitem__, reverse=True)[:_CHUNKS_A_FILE])
        scores.update(own)
    chosen.update(nlargest(search.scaled(_CHUNKS_BY_WORDS), scores, key=scores.__getitem__))
    rows = db.execute(f"SELECT * FROM chunks WHERE id {IN_LIST} ORDER BY id", (json.dumps(list(chosen)),))
    found = []
    for file_id, own_rows in groupby(rows, lambda row: row[0] >> CHUNK_BITS):
        with db.blobopen("contents", "words", file_id, readonly=True) as words:
            for chunk, *about in own_rows:
                one, number = Candidate(files[file_id], *about), chunk % MAX_CHUNKS
                words.seek(starts[file_id][number])
                line = words.read(starts[file_id][number + 1] - starts[file_id][number] - 1)
                one.terms, one.words = line.decode(errors="replace"), scores.get(chunk, 0)
                one.named, one.reason = named.get(chunk, []), explained.get(chunk, 0)
                found.append(one)
    if meaning:
        _add_meaning(found, meaning)
    return [one for one in found if not filters.kinds or one.kind in filters.kinds]


def term_weights(db: sqlite3.Connection, terms: list[str], least_chunks: int = 0) -> dict[str, float]:
    """Each term's share of their inverse document frequencies."""
    (chunks,) = db.execute("SELECT value FROM meta WHERE name = 'chunks'").fetchone()
    counts = chunk_counts(db, terms)
    known = [term for term in terms if counts.get(term, 0) >= least_chunks]
    idf = {term: math.log((chunks + 1) / (counts.get(term, 0) + 0.5)) for term in known}
    total = sum(idf.values())
    return {term: weight / total for term, weight in idf.items()}


def _postings(db: sqlite3.Connection, files: str, terms: list[str]) -> dict[int, _Postings]:
    found: dict[int, _Postings] = defaultdict(dict)
    query = f"SELECT * FROM postings WHERE file {IN_LIST} AND term {IN_LIST}"
    for file, term, named, pairs in db.execute(query, (files, json.dumps(terms))):
        found[file][term] = named, pairs
    return found


def _score_words(file: FileMatch, postings: _Postings, starts: Sequence[int], bm25: Bm25) -> dict[int, float]:
    """Sets the file's word signals, and returns the BM25 of each chunk with a query term, by its number.

    A file found by its name alone offers its first chunk.
    """
    held = []
    for term, weight in file.idf.items():
        named, pairs = postings.get(term, (False, b""))
        in_path = f" {term} " in file.place
        file.coverage += weight * bool(pairs or in_path)
        file.in_names += weight * bool(named or in_path)
        if pairs:
            held.append((weight, pairs))
    file.words, scores = bm25.score(held, starts)
    return scores or {0: 0}


def _add_meaning(found: list[Candidate], meaning: Meaning) -> None:
    similarity = meaning.similarities({key for one in found for key in (one.body_key, one.file.key)})
    for one in found:
        one.meaning = similarity.get(one.body_key)
        one.file.meaning = similarity.get(one.file.key)
