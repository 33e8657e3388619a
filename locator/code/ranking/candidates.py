"""Gathers the chunks worth ranking, with the raw evidence for each."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from heapq import nlargest
from itertools import groupby

from locator.code.indexing.catalog import lines_of
from locator.code.indexing.postings import Bm25
from locator.code.indexing.schema import CHUNK_BITS, MAX_CHUNKS
from locator.code.ranking.filters import Filters
from locator.code.ranking.lookup import Lookup, Named, chunk_counts
from locator.code.ranking.query import Query
from locator.code.results import Reason
from locator.search.meaning import Meaning
from locator.store.cache import LISTED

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
    starts: Sequence[int]
    """Where each chunk's terms begin among the file's."""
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
    try:
        files = _read_files(db, repo, file_ids, term_weights(db, query.terms))
        scores: dict[int, float] = {}
        bm25, postings = Bm25(meta), _postings(db, file_ids, query.terms)
        for file_id, file in files.items():
            own = _score_words(file, postings[file_id], bm25)
            own = search.of_wanted_kinds(file_id, {file_id << CHUNK_BITS | n: own[n] for n in own})
            chosen.update(sorted(own, key=own.__getitem__, reverse=True)[:_CHUNKS_A_FILE])
            scores.update(own)
        chosen.update(nlargest(search.scaled(_CHUNKS_BY_WORDS), scores, key=scores.__getitem__))
        found = _read_chunks(db, files, chosen)
    except (LookupError, TypeError, ValueError) as error:  # SQLite does not check what is inside a blob.
        raise sqlite3.DatabaseError(f"malformed postings in the code index: {error!r}") from error
    for chunk, one in found.items():
        one.words, one.named, one.reason = scores.get(chunk, 0), named.get(chunk, []), explained.get(chunk, 0)
    if meaning:
        _add_meaning(found.values(), meaning)
    return [one for one in found.values() if not filters.kinds or one.kind in filters.kinds]


def term_weights(db: sqlite3.Connection, terms: list[str], least_chunks: int = 0) -> dict[str, float]:
    """Each term's share of their inverse document frequencies."""
    (chunks,) = db.execute("SELECT value FROM meta WHERE name = 'chunks'").fetchone()
    counts = chunk_counts(db, terms)
    known = [term for term in terms if counts.get(term, 0) >= least_chunks]
    idf = {term: math.log((chunks + 1) / (counts.get(term, 0) + 0.5)) for term in known}
    total = sum(idf.values())
    return {term: weight / total for term, weight in idf.items()}


def _read_files(
    db: sqlite3.Connection, repo: str, ids: set[int], idf: dict[str, float]
) -> dict[int, FileMatch]:
    query = f"""SELECT id, path, language, lines, summary_key, place, names_length, starts
        FROM files JOIN contents USING (id) WHERE id IN {LISTED}"""
    files = {}
    for file, path, language, lines, key, place, names, packed in db.execute(query, (json.dumps(list(ids)),)):
        starts, read = memoryview(packed).cast("I"), partial(lines_of, db, file)
        files[file] = FileMatch(repo, path, language, lines, key, place, names, starts, read, idf)
    return files


def _read_chunks(db: sqlite3.Connection, files: dict[int, FileMatch], ids: set[int]) -> dict[int, Candidate]:
    rows = db.execute(f"SELECT * FROM chunks WHERE id IN {LISTED} ORDER BY id", (json.dumps(list(ids)),))
    found = {}
    for file_id, own_rows in groupby(rows, lambda row: row[0] >> CHUNK_BITS):
        file = files[file_id]
        with db.blobopen("contents", "words", file_id, readonly=True) as words:
            for chunk, *about in own_rows:
                start, end = file.starts[chunk % MAX_CHUNKS], file.starts[chunk % MAX_CHUNKS + 1]
                words.seek(start)
                found[chunk] = one = Candidate(file, *about)
                one.terms = words.read(end - start - 1).decode()
    return found


def _postings(db: sqlite3.Connection, files: set[int], terms: list[str]) -> dict[int, _Postings]:
    found: dict[int, _Postings] = defaultdict(dict)
    query = f"SELECT * FROM postings WHERE file IN {LISTED} AND term IN {LISTED}"
    for file, term, named, pairs in db.execute(query, (json.dumps(list(files)), json.dumps(terms))):
        found[file][term] = named, pairs
    return found


def _score_words(file: FileMatch, postings: _Postings, bm25: Bm25) -> dict[int, float]:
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
    file.words, scores = bm25.score(held, file.starts)
    return scores or {0: 0}


def _add_meaning(found: Collection[Candidate], meaning: Meaning) -> None:
    similarity = meaning.similarities({key for one in found for key in (one.body_key, one.file.key)})
    for one in found:
        one.meaning = similarity.get(one.body_key)
        one.file.meaning = similarity.get(one.file.key)
