"""One score for texts from several indexes, from their words and their meaning."""

import math
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from locator.search import words

T = TypeVar("T")

K1, B, USUAL_LENGTH = 0.9, 0.4, 45
KEYWORD_WEIGHT = 1.0
MEANING_WEIGHT = 1.0
GROUP_WEIGHT = 0.5
RECENCY_WEIGHT = 0.04
HALF_LIFE = 60 * 86_400
REPEAT_FACTOR = 0.8
"""Lowers each further hit of one group."""
# A text is on topic if it has this share of the query's weight, or is this near in meaning, or partly both.
ENOUGH_COVERAGE = 0.45
ENOUGH_SIMILARITY = 0.42
CHANCE_SIMILARITY = 0.15
FRAMING_WEIGHT = 0.2
"""For words that frame a question about the past, and that its answer seldom repeats."""
_FRAMING = """about again agree ask choose chose chosen conclude decide decision discuss earlier ever happen
    instead mention pick rather reason recall remember said say settle talk tell told"""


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


class TermCounts(NamedTuple):
    texts: int
    holding: Mapping[str, int]


def count_terms(db: sqlite3.Connection, table: str, terms: Sequence[str]) -> TermCounts:
    """For an FTS5 table filled with `words.terms`."""
    query = f"SELECT count(*) FROM {table} WHERE {table} MATCH ?"
    holding = {term: db.execute(query, (words.match_expression([term]),)).fetchone()[0] for term in terms}
    return TermCounts(db.execute(f"SELECT count(*) FROM {table}_docsize").fetchone()[0], holding)


def term_weights(terms: Sequence[str], counts: Iterable[TermCounts]) -> dict[str, float]:
    counts = list(counts)
    total = sum(count.texts for count in counts)
    held = {term: sum(count.holding.get(term, 0) for count in counts) for term in terms}
    framing = set(words.terms(_FRAMING))
    return {
        term: math.log(1 + (total + 1) / (held[term] + 1)) * (FRAMING_WEIGHT if term in framing else 1)
        for term in terms
    }


def fuse(
    candidates: Iterable[Candidate[T]], weights: Mapping[str, float], count: int
) -> list[tuple[Candidate[T], float]]:
    """The best `count` with their scores, and none for a query that is off topic."""
    whole, now = sum(weights.values()) or 1.0, time.time()
    scored = []
    for one in candidates:
        terms = words.terms(one.text)
        found = Counter(term for term in terms if term in weights)
        damping = K1 * (1 - B + B * len(terms) / USUAL_LENGTH)
        keyword = sum(weights[t] * n * (K1 + 1) / (n + damping) for t, n in found.items()) / whole
        coverage = sum(weights[term] for term in found) / whole
        near = max(0.0, (one.similarity or 0) - CHANCE_SIMILARITY)
        if one.certain or coverage / ENOUGH_COVERAGE + near / (ENOUGH_SIMILARITY - CHANCE_SIMILARITY) >= 1:
            recency = 0.5 ** (max(0.0, now - one.time) / HALF_LIFE)
            score = KEYWORD_WEIGHT * keyword + MEANING_WEIGHT * near
            scored.append((one, score * one.boost * (1 + RECENCY_WEIGHT * recency)))
    best = {one.id: (one, score) for one, score in sorted(scored, key=lambda pair: pair[1])}
    return sorted(best.values(), key=lambda pair: -pair[1])[:count]
