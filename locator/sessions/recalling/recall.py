"""Asks every source for candidates, and ranks them together."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from locator.errors import LocatorError, ModelUnavailable
from locator.search import fusion, words
from locator.search.corpus import Corpus
from locator.search.fusion import Candidate, Pool, Ranked, pointed_query, telling_terms, term_weights
from locator.search.meaning import Meaning
from locator.search.questions import framing_terms, question_terms
from locator.sessions.recalling.sources import Filters, Question, RecallSource, Request
from locator.sessions.results import Recalled, RecallHit
from locator.sessions.times import named_period

MOST_RESULTS = 1_000
KEYWORD_CANDIDATES = 80
VECTOR_CANDIDATES = 40
RERANKED = 20
RERANK_WEIGHT = 0.05
"""For each logit by which the cross-encoder prefers a text to the one that it likes least."""
_FILTERED_FACTOR = 25
"""Vectors know nothing of filters, so more of them are fetched when most may be dropped."""

Reranker = Callable[[str, Sequence[str]], list[float]]
_Ranked = Ranked[RecallHit]


def recall(
    query: str,
    sources: Sequence[RecallSource],
    count: int,
    filters: Filters,
    meaning_of: Callable[[Corpus, str], tuple[Meaning | None, str]],
    reranker: Reranker | None = None,
) -> Recalled:
    query = words.checked_query(query)
    if not 1 <= count <= MOST_RESULTS:
        raise LocatorError(f"k must be from 1 to {MOST_RESULTS:,}, not {count}.")
    sources = _of_kinds(sources, filters.kinds)
    if not (terms := question_terms(query)):
        return Recalled([], ["The query has no words."])
    counts = [source.counts(terms) for source in sources]
    period, undated = named_period(query)
    weights = term_weights(terms, counts, minor=set(terms) - set(question_terms(undated)))
    request = Request(query, telling_terms(weights, counts), [], max(KEYWORD_CANDIDATES, 4 * count), filters)
    point = pointed_query(query, counts)
    asked = Question(set(terms) - framing_terms(), fusion.term_shares(weights), filters, None)
    pools, questions, notes = [], [], []
    for source, held in zip(sources, counts, strict=True):
        meaning, note = meaning_of(source.corpus, query) if source.corpus and held.texts else (None, "")
        pointed = meaning_of(source.corpus, point)[0] if source.corpus and meaning and point else None
        pools.append(Pool(_candidates(source, request, meaning, pointed, count), held.texts))
        questions.append(replace(asked, meaning=meaning))
        notes.append(note)
    depth = max(count, RERANKED) if reranker else count
    fused, scored = fusion.fuse(pools, asked.shares, depth, period=period), []
    for source, pool, question in zip(sources, pools, questions, strict=True):
        own = [fused[place] for place in _places(pool, fused)]
        scored += source.rank(question, own, depth) if source.rank else own
    ranked = fusion.varied(scored)[:depth]
    if reranker and len(ranked) > 1:
        try:
            ranked = _reranked(ranked, reranker(query, [one.text for one, _ in ranked[:RERANKED]]))
        except ModelUnavailable as error:
            notes.append(f"Not reranked. {error}")
    hits = [replace(one.item, score=round(score, 4)) for one, score in ranked[:count]]
    for source, pool, question in zip(sources, pools, questions, strict=True):
        if source.complete and (places := _places(pool, ranked[:count])):
            for place, hit in zip(
                places, source.complete(question, [hits[at] for at in places]), strict=True
            ):
                hits[place] = hit
    return Recalled(hits, list(dict.fromkeys(filter(None, notes))))


def _of_kinds(sources: Sequence[RecallSource], kinds: Sequence[str]) -> list[RecallSource]:
    known = list(dict.fromkeys(kind for source in sources for kind in source.kinds))
    if unknown := [kind for kind in kinds if kind not in known]:
        raise LocatorError(f"There is no kind {unknown[0]!r}. The kinds are {', '.join(known)}.")
    return [source for source in sources if not kinds or set(source.kinds) & set(kinds)]


def _candidates(
    source: RecallSource, request: Request, meaning: Meaning | None, pointed: Meaning | None, count: int
) -> list[Candidate[RecallHit]]:
    if meaning is None:
        return list(source.candidates(request))
    wanted = max(VECTOR_CANDIDATES, 2 * count) * (1 if request.filters == Filters() else _FILTERED_FACTOR)
    found = list(source.candidates(replace(request, keys=list((pointed or meaning).nearest(wanted)))))
    keys = {one.key for one in found if one.key is not None}
    similar, to_the_point = meaning.similarities(keys), pointed.similarities(keys) if pointed else {}
    for one in found:
        if one.key in similar:
            one.similarity, one.pointed_similarity = similar[one.key], to_the_point.get(one.key)
    return found


def _reranked(ranked: _Ranked, logits: list[float]) -> _Ranked:
    gains = [RERANK_WEIGHT * (logit - min(logits)) for logit in logits]
    head = [(one, score + gain) for (one, score), gain in zip(ranked, gains, strict=False)]
    return sorted(head, key=lambda pair: -pair[1]) + ranked[len(head) :]


def _places(pool: Pool[RecallHit], ranked: _Ranked) -> list[int]:
    own = set(map(id, pool.candidates))
    return [place for place, (one, _) in enumerate(ranked) if id(one) in own]
