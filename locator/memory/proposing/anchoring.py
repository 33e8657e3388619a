"""Finds the code that carried out a statement, if it is still there."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

from locator.errors import LocatorError
from locator.memory.anchors.checkout import Checkout
from locator.memory.anchors.tracking import anchor_at
from locator.memory.entries import Anchor
from locator.place import parse_place
from locator.search.rationale.wording import telling_terms
from locator.sessions.queries import Edit
from locator.sessions.results import Fate

Fates = Callable[[Sequence[Sequence[Edit]]], list[Fate | None]]

_PROSE = (".md", ".rst", ".txt")
_TEST = re.compile(r"(?:\b|_)(?:tests?|specs?)(?:\b|_)")
_LEAST_SHARED = 2
_ECHO_TERMS, _ECHO_LINES = 5, 6
_EDITS_TRIED = 3
_LONGEST_STRETCH = 40


def anchor_for(
    statement: str, edits: Sequence[Edit], later: float, fates: Fates, checkout: Checkout
) -> Anchor | None:
    """Only the edits that are most about it count. `later` is the time of the next request."""
    wanted = telling_terms(statement)
    about_tests = not wanted.isdisjoint(telling_terms("test assert"))
    edits = [
        edit
        for edit in edits
        if not edit.path.endswith(_PROSE)
        and (about_tests or not _TEST.search(edit.path))
        and (edit.time < later or _echoes(wanted, edit.new_text))
    ]
    closest = _by_likeness(wanted, [f"{edit.path}\n{edit.new_text}" for edit in edits])[:_EDITS_TRIED]
    for fate in fates([[edits[at]] for at in closest]):
        if fate and fate.state in ("replaced", "reverted"):
            break
        if fate and fate.place and (anchor := _anchor(wanted, fate.place, checkout)):
            return anchor
    return None


def _echoes(wanted: set[str], code: str) -> bool:
    """Code for a later request needs several of the words close together: a long file has any word."""
    if len(wanted & telling_terms(code)) < _ECHO_TERMS:
        return False
    lines = [wanted & telling_terms(line) for line in code.splitlines()]
    return any(len(set().union(*lines[at : at + _ECHO_LINES])) >= _ECHO_TERMS for at in range(len(lines)))


def _anchor(wanted: set[str], place: str, checkout: Checkout) -> Anchor | None:
    """Of a long stretch, such as a new file, the one definition that is most about the statement."""
    lines = parse_place(place, checkout.workspace.root)
    if not lines or not (source := checkout.redacted(lines.path)):
        return None
    form, start, end = "lines", lines.start, lines.end
    if end - start > _LONGEST_STRETCH:
        inside = [one for one in source.symbols if start <= one.start_line <= end]
        for at in _by_likeness(wanted, [source.span(one.start_line, one.end_line) for one in inside])[:1]:
            form, start, end = "symbol", inside[at].start_line, inside[at].end_line
    try:
        return anchor_at(source, form, start, end)
    except LocatorError:
        return None


def _by_likeness(wanted: set[str], texts: Sequence[str]) -> list[int]:
    """The places of those that share words with the statement. Rare words and short texts come first."""
    terms = [telling_terms(text) for text in texts]
    counts = Counter(term for own in terms for term in own & wanted)

    def likeness(at: int) -> float:
        rarity = sum(math.log(1 + len(texts) / counts[term]) for term in terms[at] & wanted)
        return rarity / math.log(20 + len(terms[at]))

    sharing = (at for at, own in enumerate(terms) if len(own & wanted) >= _LEAST_SHARED)
    return sorted(sharing, key=likeness, reverse=True)
