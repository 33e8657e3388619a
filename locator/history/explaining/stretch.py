"""Picks, from one turn, the stretch of its own words that says most about some code."""

import re
from collections.abc import Iterator, Mapping

from locator.search.words import terms

QUOTE_SIZE = 420
_OVERLAP_WEIGHT = 3.0
_REASON_WEIGHT = 0.5
_OPENING_BONUS = 1.0
_ECHO_PENALTY = 1.0
_LIST_PENALTY = 0.2
_MOST_ITEMS = 5

_REASONING = re.compile(
    r"\b(?:because|since|so that|otherwise|instead|rather than|avoids?|prevents?|ensures?|would"
    r"|root cause|caused?|the (?:problem|issue|bug|reason|fix)|chose|trade-?offs?"
    r"|which means|why|context|goal)\b",
    re.I,
)
_PARAGRAPH = re.compile(r"(?:^(?!\s*$).*\n?)+", re.M)
_FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
_SENTENCE_END = re.compile(r"(?<!\s\d)[.!?](?=\s)|。|(?<![:\n*])\n")

_ECHO = re.compile(r"(?:\w+[,.!] )?The user(?: \w+)? (?:wants?|asks?|asking|asked|says?|said)\b")
_ITEM = re.compile(r"^\s*(?:[-*|]|\d+\.) ", re.M)
_DANGLING = re.compile(r"(?:\n+(?:#+ .*|---+|\*\*.*\*\*:?))+\Z")


def best_passage(text: str, weights: Mapping[str, float], *, is_request: bool) -> tuple[float, str]:
    """`weights` are for the code's terms. Reasons beat lists of changes, and repeats of the request."""

    def score(passage: str, first: bool) -> float:
        overlap = min(1.0, sum(weights.get(term, 0) for term in set(terms(passage))))
        reasons = min(2, len(set(map(str.lower, _REASONING.findall(passage)))))
        worth = _OVERLAP_WEIGHT * overlap + _REASON_WEIGHT * reasons + _OPENING_BONUS * (first and is_request)
        items = min(_MOST_ITEMS, len(_ITEM.findall(passage)))
        return worth - _LIST_PENALTY * items - _ECHO_PENALTY * bool(_ECHO.match(passage))

    scored = [(score(passage, not at), passage) for at, passage in enumerate(_passages(text))]
    best = max((worth for worth, _ in scored), default=0.0)
    # Of overlapping passages that score alike, the last one starts with what they have in common.
    equals = [passage for worth, passage in scored if worth == best] or [text[:QUOTE_SIZE]]
    return best, equals[-1 if best > 0 else 0]


def _passages(text: str) -> Iterator[str]:
    """From the start of each paragraph of prose, as much as fits, to the end of a sentence."""
    if len(text) <= QUOTE_SIZE:
        yield text
        return
    fences = [fence.span() for fence in _FENCED.finditer(text)]
    for paragraph in _PARAGRAPH.finditer(text):
        start = paragraph.start()
        if any(first <= start < last for first, last in fences) or paragraph[0].lstrip().startswith("|"):
            continue
        stop = min((first for first, _ in fences if first > start), default=len(text))
        while start < min(paragraph.end(), stop):
            window = text[start : min(start + QUOTE_SIZE, stop)]
            if start + len(window) < stop:
                ends = [found.end() for found in _SENTENCE_END.finditer(window, QUOTE_SIZE // 3)]
                window = window[: ends[-1]] if ends else window.rpartition(" ")[0] or window
            if passage := _DANGLING.sub("", window.strip()):
                yield passage
            start += len(window)
