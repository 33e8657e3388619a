"""Orders candidates by a weighted sum of their signals."""

from collections import Counter, defaultdict
from operator import mul
from typing import NamedTuple

from locator.code.ranking import weights
from locator.code.ranking.matches import Candidate, FileMatch
from locator.code.ranking.query import Query
from locator.code.ranking.signals import Evidence, measure, names_a_file

# A query that holds less of its weight in any chunk, and is no closer in meaning, matches nothing well.
_GOOD_COVERAGE = 0.45
_GOOD_CLOSENESS = 0.33
# A chunk with none of the query's words is noise below this similarity.
_LEAST_CLOSENESS = 0.2
_WORD_SIGNALS = ("coverage", "definition", "history", "near_name", "quoted", "words", "frame", "file_given")


class Ranked(NamedTuple):
    candidate: Candidate
    score: float
    parts: dict[str, float]
    """What each signal adds. They add up to `score`."""


class Ranking(NamedTuple):
    hits: list[Ranked]
    weak: bool
    """Even the best is a poor match."""
    nearest_names: list[str] | None = None
    """Where the query is a name that the code does not have."""


def rank(query: Query, candidates: list[Candidate], count: int, *, similar: bool) -> Ranking:
    """The best `count`. `similar`: the query is code."""
    if query.report:
        from locator.code.ranking.report_signals import measure_report  # noqa: PLC0415

        evidence = measure_report(query.report, candidates)
        good = evidence.coverage >= _GOOD_COVERAGE or any(
            one.quoted or "frame" in one.clues for one in candidates
        )
        return Ranking(order(candidates, evidence, weights.REPORT, count), not good)
    evidence = measure(query, candidates)
    table = weights.KEYWORD if evidence.closeness is None else weights.HYBRID
    if similar:
        table = weights.SIMILAR
    explained = any(one.reason or one.quoted for one in candidates)
    explained = explained or names_a_file(query, {one.file for one in candidates})
    good = evidence.coverage >= _GOOD_COVERAGE or (evidence.closeness or 0) >= _GOOD_CLOSENESS or explained
    hits = order(candidates, evidence, table, count)
    if not evidence.absent:
        return Ranking(hits, not good)
    from locator.code.ranking.absence import nearest_names  # noqa: PLC0415

    # An everyday word that the code lacks may still be what some of it means.
    is_idea = query.text.islower() and not query.is_spelt_as_code and not any(one.near for one in candidates)
    return Ranking(hits, not (good and is_idea), nearest_names(query, candidates))


def order(candidates: list[Candidate], evidence: Evidence, table: weights.Table, count: int) -> list[Ranked]:
    slide = evidence.slide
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
