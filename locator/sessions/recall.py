"""Asks every source for candidates, and ranks them together."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from locator.errors import LocatorError
from locator.search import words
from locator.search.corpus import Corpus
from locator.search.fusion import Candidate, fuse, term_weights
from locator.search.meaning import Meaning
from locator.search.questions import question_terms
from locator.sessions.results import Recalled, RecallHit
from locator.sessions.sources import Filters, RecallSource, Request
from locator.sessions.times import named_period

MOST_RESULTS = 1_000
KEYWORD_CANDIDATES = 160
VECTOR_CANDIDATES = 80
_FILTERED_FACTOR = 25
"""Vectors know nothing of filters, so more of them are fetched when most may be dropped."""


def recall(
    query: str,
    sources: Sequence[RecallSource],
    count: int,
    filters: Filters,
    meaning_of: Callable[[Corpus, str], tuple[Meaning | None, str]],
) -> Recalled:
    query = words.checked_query(query)
    if not 1 <= count <= MOST_RESULTS:
        raise LocatorError(f"k must be from 1 to {MOST_RESULTS:,}, not {count}.")
    known = list(dict.fromkeys(kind for source in sources for kind in source.kinds))
    if unknown := [kind for kind in filters.kinds if kind not in known]:
        raise LocatorError(f"There is no kind {unknown[0]!r}. The kinds are {', '.join(known)}.")
    sources = [s for s in sources if not filters.kinds or set(s.kinds) & set(filters.kinds)]
    terms = question_terms(query)
    counts = [source.counts(terms) for source in sources]
    candidates: list[Candidate[RecallHit]] = []
    origins: dict[int, int] = {}
    notes = []
    for number, (source, held) in enumerate(zip(sources, counts, strict=True)):
        meaning, note = meaning_of(source.corpus, query) if source.corpus and held.texts else (None, "")
        notes.append(note)
        near = max(VECTOR_CANDIDATES, 2 * count) * (1 if filters == Filters() else _FILTERED_FACTOR)
        keys = list(meaning.nearest(near)) if meaning else []
        found = list(
            source.candidates(Request(query, terms, keys, max(KEYWORD_CANDIDATES, 4 * count), filters))
        )
        similar = meaning.similarities({c.key for c in found if c.key is not None}) if meaning else {}
        for candidate in found:
            origins[id(candidate)] = number
            if candidate.key in similar:
                candidate.similarity = similar[candidate.key]
        candidates += found
    period, rest = named_period(query)
    weights = term_weights(terms, counts, minor=set(terms) - set(question_terms(rest)))
    ranked = fuse(candidates, weights, count, period=period)
    hits = [replace(candidate.item, score=round(score, 4)) for candidate, score in ranked]
    for number, source in enumerate(sources):
        if places := [place for place, (one, _) in enumerate(ranked) if origins[id(one)] == number]:
            for place, hit in zip(places, source.complete([hits[place] for place in places]), strict=True):
                hits[place] = hit
    return Recalled(hits, list(dict.fromkeys(filter(None, notes))))
