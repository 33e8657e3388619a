"""One score for texts from several indexes, from their words and their meaning."""

import math
import re
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from locator.search import words
from locator.search.questions import base_forms, framing_terms

T = TypeVar("T")
Period = tuple[float, float]

K1, B, USUAL_LENGTH = 0.5, 0.4, 45
MEANING_WEIGHT = 2.0
POINTED_SHARE = 0.7
COMMONPLACE_SHARE = 0.15
_FEWEST_FOR_COMMONPLACE = 100
GUESSED_NEARNESS = 0.4
CONTEXT_WEIGHT = 1.0
SUPPORT_WEIGHT = 0.2
REACH = 10
"""So many places away, a text counts half as context."""
PERIOD_WEIGHT = 0.7
_PHRASE_GAP = 2
_MOST_POSTINGS = 4_000
_MOST_RANKED = 60
_MOST_VOUCHING = 20
RECENCY_WEIGHT = 0.04
HALF_LIFE = 60 * 86_400
REPEAT_FACTOR = 0.8
"""Lowers each hit of one group after the first few."""
_FREE_REPEATS = 2
# An index is on topic if a text in it has enough of the query's weight, is near enough in meaning, or both
# in part. Among more texts one comes closer by chance, so each bar is a base, and a rise for each e-fold.
ENOUGH_COVERAGE = (0.28, 0.047)
ENOUGH_SIMILARITY = (0.27, 0.028)
ENOUGH_BY_KEYWORD = (0.05, 0.05)
"""Lower, since with no vector nothing makes up for a word that the answer puts differently."""
SEVERAL_TERMS_FACTOR = 1.6
FOLLOWING_SHARE = 0.6
"""Once one text is over the bar, the others need only this much of it."""
SURE_COVERAGE = 0.9
CHANCE_SIMILARITY = 0.15
FRAMING_WEIGHT = 0.2
"""For words that frame a question about the past, and that its answer seldom repeats."""
PHRASE_WEIGHT = 0.2


@dataclass(slots=True)
class Candidate(Generic[T]):
    id: str
    """Of candidates with one id, such as the passages of a turn, only the best is returned."""
    item: T
    text: str
    key: int | None = None
    """Its vector's key, if it is to have one."""
    time: float = 0.0
    group: str = ""
    """Such as a session. Its members vouch for each other, but do not fill the list."""
    boost: float = 1.0
    """Multiplies the score: about 1.2 to prefer it, 0.8 to hold it back."""
    certain: bool = False
    """Known to be on topic, whatever its words."""
    similarity: float | None = None
    pointed_similarity: float | None = None
    """To the query without its commonplace words, where it has some."""
    place: int = 0
    """Its position in its group."""
    terms: str | None = None
    """Those of its text, between spaces, where an index has them at hand."""


Ranked = list[tuple[Candidate[T], float]]
"""With their scores, the best first."""


@dataclass(frozen=True)
class Pool(Generic[T]):
    """The candidates from one index, and how many texts it has in all."""

    candidates: list[Candidate[T]]
    texts: int


class TermCounts(NamedTuple):
    texts: int
    holding: Mapping[str, int]


def count_terms(db: sqlite3.Connection, table: str, terms: Sequence[str]) -> TermCounts:
    """For an FTS5 table filled with `words.terms`."""
    query = f"SELECT count(*) FROM {table} WHERE {table} MATCH ?"
    holding = {term: db.execute(query, (words.match_expression([term]),)).fetchone()[0] for term in terms}
    return TermCounts(db.execute(f"SELECT count(*) FROM {table}_docsize").fetchone()[0], holding)


def term_weights(
    terms: Sequence[str], counts: Iterable[TermCounts], *, minor: Iterable[str] = ()
) -> dict[str, float]:
    """By rarity over all indexes. `minor` terms say little about the subject."""
    counts, forms = list(counts), base_forms()
    total = sum(count.texts for count in counts)
    held: Counter[str] = Counter()
    for term in terms:
        held[forms.get(term, term)] += sum(count.holding.get(term, 0) for count in counts)
    slight = {*framing_terms(), *minor}
    return {
        term: math.log(1 + (total + 1) / (texts + 1)) * (FRAMING_WEIGHT if term in slight else 1)
        for term, texts in held.items()
    }


def pointed_query(query: str, counts: Sequence[TermCounts]) -> str:
    """Without words that are all over the store, such as the project's name, which swamp a short text's
    vector. Empty if there are none, or nothing else."""
    total = sum(count.texts for count in counts)

    def kept(word: re.Match[str]) -> str:
        held = [sum(count.holding.get(term, 0) for count in counts) for term in words.terms(word[1])]
        return "" if held and min(held) > COMMONPLACE_SHARE * total else word[0]

    rest = re.sub(r"(\w+)(?:'s\b)?", kept, query) if total >= _FEWEST_FOR_COMMONPLACE else query
    telling = set(words.plain_words(rest)) - words.STOP_WORDS
    return rest if rest != query and set(words.terms(" ".join(telling))) - framing_terms() else ""


def telling_terms(weights: Mapping[str, float], counts: Sequence[TermCounts]) -> list[str]:
    """The terms to look up, the weightiest first. Very common ones cost most and find least."""
    forms = base_forms()
    chosen, postings = [], 0
    for base in sorted(weights, key=lambda term: -weights[term]):
        family = [base, *(term for term in forms if forms[term] == base != term)] if base in forms else [base]
        held = sum(count.holding.get(term, 0) for count in counts for term in family)
        if postings + held <= _MOST_POSTINGS or postings < _MOST_POSTINGS // 2:
            chosen += family
            postings += held
    return chosen


@dataclass(slots=True)
class _Scored(Generic[T]):
    candidate: Candidate[T]
    found: Counter[str]
    coverage: float
    """The share of the query's weight that its words hold."""
    own: float


def term_shares(weights: Mapping[str, float]) -> dict[str, float]:
    whole = sum(weights.values())
    return {term: weight / whole for term, weight in weights.items()}


def term_forms(shares: Mapping[str, float]) -> dict[str, str]:
    """For each form of a term, the one that has the share."""
    return {term: term for term in shares} | {t: base for t, base in base_forms().items() if base in shares}


def fuse(
    pools: Sequence[Pool[T]],
    shares: Mapping[str, float],
    count: int,
    *,
    period: Period | None = None,
) -> Ranked[T]:
    """Enough for a `varied` list of `count`, and none for a query that is off topic.

    `period` is a time that the query speaks of.
    """
    wanted = term_forms(shares)
    with_vectors = any(one.similarity is not None for pool in pools for one in pool.candidates)
    groups: dict[str, list[_Scored[T]]] = defaultdict(list)
    relevant: list[_Scored[T]] = []
    for pool in pools:
        scored = [_alone(candidate, shares, wanted, with_vectors) for candidate in pool.candidates]
        relevant += _on_topic(scored, pool.texts, period)
        for one in sorted(scored, key=lambda one: -one.own):
            groups[one.candidate.group].append(one)
    now, kept = time.time(), []
    for one in sorted(relevant, key=lambda one: -one.own)[: max(_MOST_RANKED, 4 * count)]:
        candidate = one.candidate
        recency = 0.5 ** (max(0.0, now - candidate.time) / HALF_LIFE)
        context = _context(one, groups[candidate.group], shares) if candidate.group else 0.0
        timely = 1 + RECENCY_WEIGHT * recency + PERIOD_WEIGHT * _within(period, one)
        kept.append((candidate, (one.own + context * candidate.boost) * timely))
    return _best_first(kept)


def _alone(
    candidate: Candidate[T], shares: Mapping[str, float], wanted: Mapping[str, str], with_vectors: bool
) -> _Scored[T]:
    terms = words.terms(candidate.text) if candidate.terms is None else candidate.terms.split()
    places = [(place, wanted[term]) for place, term in enumerate(terms) if term in wanted]
    found = Counter(term for _, term in places)
    phrased = {
        t for (at, a), (to, b) in pairwise(places) if to - at <= _PHRASE_GAP and a != b for t in (a, b)
    }
    damping = K1 * (1 - B + B * len(terms) / USUAL_LENGTH)
    keyword = sum(shares[term] * n * (K1 + 1) / (n + damping) for term, n in found.items())
    keyword += PHRASE_WEIGHT * sum(shares[term] for term in phrased)
    coverage = sum(shares[term] for term in found)
    # A text whose vector is still to come must not lose to all that have one.
    guess = GUESSED_NEARNESS * coverage * with_vectors
    near = guess if candidate.similarity is None else max(0.0, candidate.similarity - CHANCE_SIMILARITY)
    if candidate.pointed_similarity is not None:
        near += POINTED_SHARE * (max(0.0, candidate.pointed_similarity) - near)
    return _Scored(candidate, found, coverage, (keyword + MEANING_WEIGHT * near) * candidate.boost)


def _within(period: Period | None, one: _Scored[T]) -> bool:
    return period is not None and period[0] <= one.candidate.time <= period[1]


def _on_topic(scored: list[_Scored[T]], texts: int, period: Period | None) -> list[_Scored[T]]:
    bars = (ENOUGH_COVERAGE, ENOUGH_SIMILARITY, ENOUGH_BY_KEYWORD)
    coverage, similarity, by_keyword = (base + rise * math.log(texts + 1) for base, rise in bars)

    def strength(one: _Scored[T]) -> float:
        found = one.candidate.similarity
        if one.candidate.key is None or one.coverage >= SURE_COVERAGE:
            return one.coverage / coverage
        if found is None:
            return one.coverage / by_keyword * (SEVERAL_TERMS_FACTOR if len(one.found) > 1 else 1)
        return one.coverage / coverage + (found - CHANCE_SIMILARITY) / (similarity - CHANCE_SIMILARITY)

    strengths = [strength(one) * (1 + PERIOD_WEIGHT * _within(period, one)) for one in scored]
    bar = FOLLOWING_SHARE if max(strengths, default=0) >= 1 else 1
    return [
        one for one, found in zip(scored, strengths, strict=True) if found >= bar or one.candidate.certain
    ]


def _context(one: _Scored[T], group: list[_Scored[T]], shares: Mapping[str, float]) -> float:
    """What the texts around it add: the query's words that it lacks, and their own scores."""
    supplied: dict[str, float] = {}
    support = 0.0
    for other in group[:_MOST_VOUCHING]:
        if other.candidate.id != one.candidate.id:
            closeness = 0.5 ** (abs(other.candidate.place - one.candidate.place) / REACH)
            support = max(support, closeness * other.own)
            for term in other.found:
                if term not in one.found and closeness > supplied.get(term, 0):
                    supplied[term] = closeness
    return CONTEXT_WEIGHT * sum(shares[t] * near for t, near in supplied.items()) + SUPPORT_WEIGHT * min(
        support, one.own
    )


def varied(scored: Ranked[T]) -> Ranked[T]:
    """Each id and each text once, and each further hit of a group lower."""
    seen: set[str] = set()
    taken: Counter[str] = Counter()
    ranked = []
    for candidate, score in _best_first(scored):
        if candidate.id not in seen and candidate.text not in seen:
            seen |= {candidate.id, candidate.text}
            ranked.append(
                (candidate, score * REPEAT_FACTOR ** max(0, taken[candidate.group] - _FREE_REPEATS))
            )
            taken[candidate.group] += bool(candidate.group)
    return _best_first(ranked)


def _best_first(scored: Ranked[T]) -> Ranked[T]:
    return sorted(scored, key=lambda pair: (-pair[1], pair[0].time))
