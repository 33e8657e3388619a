"""Gathers the chunks worth ranking, with the raw evidence for each."""

from __future__ import annotations

import math
import sqlite3
from collections.abc import Collection, Sequence
from heapq import nlargest
from typing import TYPE_CHECKING

from locator.code.indexing.roles import roles
from locator.code.indexing.schema import CHUNK_BITS
from locator.code.ranking import quotes
from locator.code.ranking.bm25 import Bm25
from locator.code.ranking.filters import Filters
from locator.code.ranking.lookup import Lookup, Named, chunk_counts
from locator.code.ranking.matches import Candidate
from locator.code.ranking.query import Query
from locator.code.ranking.reader import Reader
from locator.code.ranking.signals import OTHER_CASE, exactness, names_a_file
from locator.code.results import Reason

if TYPE_CHECKING:
    from locator.search.meaning import Meaning

_FILES_READ_FOR_QUOTES = 3
_CHUNKS_READ_FOR_QUOTES = 6
_LEAST_IN_A_TEST = 0.75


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
    try:
        if query.report:
            from locator.code.ranking.report_candidates import for_report  # noqa: PLC0415

            found = for_report(Reader(db, repo, search, Bm25(meta)), query.report)
        else:
            found = _for_words(Reader(db, repo, search, Bm25(meta)), query, meaning, reasons)
    except (LookupError, TypeError, ValueError) as error:  # SQLite does not check what is inside a blob.
        raise sqlite3.DatabaseError(f"malformed terms in the code index: {error!r}") from error
    return [one for one in found.values() if not filters.kinds or one.kind in filters.kinds]


def _for_words(
    reader: Reader, query: Query, meaning: Meaning | None, reasons: Sequence[Reason]
) -> dict[int, Candidate]:
    search = reader.search
    named, explained = search.definitions(query), search.explained(reasons)
    by_words, nearest = search.files_and_nearest(query.terms, meaning)
    definitions = [one for own in named.values() for one in own]
    defined = max((exactness(query, one) for one in definitions), default=0)
    near = {}
    if query.is_name and defined < OTHER_CASE:
        is_word = not query.is_spelt_as_code and bool(chunk_counts(reader.db, query.terms))
        near = search.near_names(query, misspelt=not is_word)
    may_quote = query.name and defined < 1 and (query.is_spelt_as_code or not query.is_name)
    runs = quotes.term_runs([query.text], 4) + quotes.term_runs([query.text], 2)
    quoting = search.by_phrases(runs, by_words[:_FILES_READ_FOR_QUOTES]) if may_quote else []
    chosen = {*named, *near, *explained, *nearest, *quoting}
    files = reader.files(
        {*by_words, *(chunk >> CHUNK_BITS for chunk in chosen)}, term_weights(reader.db, query.terms)
    )
    scores = reader.score_words(files)
    found = reader.chunks(files, chosen | reader.best(scores))
    for chunk, one in found.items():
        one.words, one.named, one.reason = scores.get(chunk, 0), named.get(chunk, []), explained.get(chunk, 0)
        one.near = near.get(chunk, [])
    if may_quote and not names_a_file(query, files.values()):
        wordiest = nlargest(_CHUNKS_READ_FOR_QUOTES, found.values(), key=lambda one: one.words)
        _add_quotes({*map(found.__getitem__, quoting), *wordiest}, query, definitions)
    if meaning:
        _add_meaning(found.values(), meaning)
    return found


def term_weights(db: sqlite3.Connection, terms: list[str], least_chunks: int = 0) -> dict[str, float]:
    """Each term's share of their inverse document frequencies."""
    (chunks,) = db.execute("SELECT value FROM meta WHERE name = 'chunks'").fetchone()
    counts = chunk_counts(db, terms)
    known = [term for term in terms if counts.get(term, 0) >= least_chunks]
    idf = {term: math.log((chunks + 1) / (counts.get(term, 0) + 0.5)) for term in known}
    total = sum(idf.values())
    return {term: weight / total for term, weight in idf.items()}


def _add_quotes(found: Collection[Candidate], query: Query, definitions: list[Named]) -> None:
    # `requests.get` asks for a definition and not for its calls, while `server.port` may be a setting's key.
    is_member = query.is_name and any(one.name == query.name for one in definitions)
    text = quotes.squeezed(query.text)
    for one in found:
        own_roles = roles(one.file.path, one.file.language)
        quote = quotes.quote_in(one.lines(), text, only_strings=is_member and "data" not in own_roles)
        # Tests are titled in everyday words, which a query shares by chance.
        if not (one.test or "test" in own_roles) or quote.size >= len(text) * _LEAST_IN_A_TEST:
            one.quoted, one.line = quote


def _add_meaning(found: Collection[Candidate], meaning: Meaning) -> None:
    similarity = meaning.on_usual_scale({key for one in found for key in (one.body_key, one.file.key)})
    for one in found:
        one.meaning = similarity.get(one.body_key)
        one.file.meaning = similarity.get(one.file.key)
