"""Scores `locate` on golden queries."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from locator.code.results import CodeHit
from locator.errors import LocatorError
from locator.place import parse_place
from locator.search.golden import Golden

DEPTH = 10
# A result that is longer than its target by more lines than this has not located it.
_SLACK = 80


@dataclass(frozen=True)
class Target:
    path: str
    start_line: float = 0
    end_line: float = math.inf
    symbol: str = ""

    def is_met_by(self, hit: CodeHit) -> bool:
        overlaps = (
            hit.path == self.path and hit.start_line <= self.end_line and self.start_line <= hit.end_line
        )
        tight = hit.end_line - hit.start_line <= self.end_line - self.start_line + _SLACK
        return overlaps and tight and self.symbol in ("", hit.symbol)


@dataclass(frozen=True)
class QueryScore:
    query: str
    ndcg: float
    rank: int | None
    """Of the first right result, from 1."""
    wanted: tuple[str, ...]
    got: tuple[str, ...]


@dataclass(frozen=True)
class LocateScores:
    ndcg_at_10: float
    mrr: float
    right_first: float
    queries: list[QueryScore]


def evaluate(
    golden: Sequence[Golden], files: Sequence[str], root: str, locate: Callable[[str], list[CodeHit]]
) -> LocateScores:
    known = set(files)
    targets = [[_known(text, row.line, known, root) for text in row.targets] for row in golden]
    scores = [score(row, wanted, locate(row.query)) for row, wanted in zip(golden, targets, strict=True)]
    return LocateScores(
        ndcg_at_10=fmean(one.ndcg for one in scores),
        mrr=fmean(1 / one.rank if one.rank else 0 for one in scores),
        right_first=fmean(one.rank == 1 for one in scores),
        queries=scores,
    )


def _known(text: str, line: int, files: set[str], root: str) -> Target:
    if target := read_target(text, files, root):
        return target
    raise LocatorError(
        f"Line {line}: {text} is not in the index. Give targets as PATH, PATH:FIRST-LAST or PATH:SYMBOL."
    )


def read_target(text: str, files: set[str], root: str) -> Target | None:
    text = text.replace("\\", "/").removeprefix("./")
    place = parse_place(text)
    path, _, symbol = (place.path, "", "") if place else text.partition(":")
    # The path may start above the root, as when only a subfolder of a repository is indexed.
    parts = path.split("/")
    inside = (
        "/".join(parts[n:]) for n in range(len(parts)) if not n or root.endswith("/" + "/".join(parts[:n]))
    )
    found = next((candidate for candidate in inside if candidate in files), None)
    if found is None:
        return None
    return Target(found, place.start, place.end) if place else Target(found, symbol=symbol)


def score(row: Golden, targets: list[Target], hits: list[CodeHit]) -> QueryScore:
    places = [[n for n, hit in enumerate(hits, 1) if target.is_met_by(hit)] for target in targets]
    ranks = {found[0] for found in places if found}
    ideal = sum(1 / math.log2(n + 2) for n in range(min(len(targets), DEPTH)))
    ndcg = sum(1 / math.log2(rank + 1) for rank in ranks) / ideal
    got = tuple(f"{hit.path}:{hit.start_line}-{hit.end_line}" for hit in hits)
    return QueryScore(row.query, ndcg, min(ranks, default=None), row.targets, got)
