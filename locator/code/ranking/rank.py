"""Orders candidates by a weighted sum of their signals."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from operator import mul

from locator.code.ranking import weights
from locator.code.ranking.candidates import Candidate, FileMatch
from locator.code.ranking.query import Query
from locator.code.ranking.signals import Evidence, measure

# A query that holds less of its weight in any chunk, and is no closer in meaning, matches nothing well.
_GOOD_COVERAGE = 0.45
_GOOD_CLOSENESS = 0.33
# A chunk with none of the query's words is noise below this similarity.
_LEAST_CLOSENESS = 0.2
_WORD_SIGNALS = ("coverage", "definition", "history")


@dataclass(frozen=True)
class Ranked:
    candidate: Candidate
    score: float
    parts: dict[str, float]
    """What each signal adds. They add up to `score`."""


def rank(
    query: Query, candidates: list[Candidate], count: int, *, similar: bool
) -> tuple[list[Ranked], bool]:
    """The best `count`, and whether even the best is a weak match. `similar`: the query is code."""
    evidence = measure(query, candidates)
    table = weights.KEYWORD if evidence.closeness is None else weights.HYBRID
    if similar:
        table = weights.SIMILAR
    explained = any(one.reason for one in candidates)
    good = evidence.coverage >= _GOOD_COVERAGE or (evidence.closeness or 0) >= _GOOD_CLOSENESS or explained
    return order(candidates, evidence, table, count), not good


def order(candidates: list[Candidate], evidence: Evidence, table: weights.Table, count: int) -> list[Ranked]:
    slide = weights.slide(evidence.coverage)
    weight = defaultdict(float, {name: low + (high - low) * slide for name, (low, high) in table.items()})
    scored = [
        (sum(map(mul, row.values(), map(weight.__getitem__, row))), one, row)
        for one, row in zip(candidates, evidence.signals, strict=True)
        if any(map(row.get, _WORD_SIGNALS)) or row.get("meaning", 0) >= _LEAST_CLOSENESS
    ]
    # Each further hit in a file is lowered, so that one file cannot crowd out the others.
    earlier: Counter[FileMatch] = Counter()
    lowered = []
    for score, one, row in sorted(scored, key=_best_first):
        if (place := earlier[one.file]) < count:
            repeat = place**weights.SAME_FILE_POWER
            lowered.append((score + weight["same_file"] * repeat, one, row | {"same_file": repeat}))
        earlier[one.file] += 1
    return [
        Ranked(one, score, {name: value * weight[name] for name, value in row.items()})
        for score, one, row in sorted(lowered, key=_best_first)[:count]
    ]


def _best_first(hit: tuple[float, Candidate, dict[str, float]]) -> tuple[float, str, int]:
    score, one, _ = hit
    return -round(score, 9), one.file.path, one.start_line
