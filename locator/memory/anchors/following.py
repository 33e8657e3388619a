"""Looks for anchored code that is no longer as and where it was."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from locator.memory.anchors.checkout import Checkout, Place
from locator.memory.anchors.fingerprints import Source, size_of
from locator.memory.anchors.matching import is_same, same_lines
from locator.memory.anchors.prefilter import probes_of
from locator.memory.entries import Anchor

if TYPE_CHECKING:
    from locator.code.chunking import Symbol

TELLING_SIZE = 8
"""Fewer tokens than this turn up anywhere by chance, so they are not followed to another place."""
ENOUGH_LIKENESS = 0.5
_MOST_FILES = 40
_FAMILIES = {"jsx": "js", "ts": "js", "tsx": "js", "mjs": "js", "h": "c", "cpp": "c", "hpp": "c", "cc": "c"}

Reader = Callable[[str], Source | None]


def search(checkout: Checkout, anchor: Anchor, read: Reader) -> Place | None:
    """The same code where it was, what stands in its place, the same code elsewhere, or else its like."""
    home = read(anchor.path)
    if home and (place := _in_place(anchor, home)):
        return place
    others = list(_others(checkout, anchor, probes_of(anchor.text, anchor.name), read))
    for source in [home, *others] if home else others:
        if place := _moved(anchor, source):
            return place
    if home and (place := _similar(anchor, home)):
        return place
    others += _others(checkout, anchor, [anchor.name] if anchor.name else [], read)
    # While its file is still there, code elsewhere must at least have its name.
    others = [one for one in others if not home or any(symbol.name == anchor.name for symbol in one.symbols)]
    return next(filter(None, (_similar(anchor, source) for source in others)), None)


def _in_place(anchor: Anchor, source: Source) -> Place | None:
    if anchor.form == "file":
        return Place(source.path, 1, len(source.lines), "", is_same(anchor, source, source.code))
    own = [one for one in source.symbols if one.breadcrumb == anchor.breadcrumb and one.name == anchor.name]
    if anchor.form == "symbol":
        same = [one for one in own if _is_symbol(anchor, source, one)]
        best = max(same or own, key=lambda one: _likeness(anchor, _lines_of(source, one)), default=None)
        return Place(source.path, best.start_line, best.end_line, best.name, bool(same)) if best else None
    runs = same_lines(anchor, source)
    # Its twin in another function must not vouch for a line that was changed.
    inside = [run for run in runs if any(one.start_line <= run[0] <= one.end_line for one in own)]
    if runs := inside or (runs if not anchor.name else []):
        start, end = min(runs, key=lambda run: abs(run[0] - anchor.start_line))
        return Place(source.path, start, end, anchor.name, True)
    return _closest_lines(anchor, source, own[0].start_line, own[0].end_line) if own else None


def _is_symbol(anchor: Anchor, source: Source, symbol: Symbol) -> bool:
    return is_same(anchor, source, source.definition(symbol.name, symbol.start_line, symbol.end_line))


def _others(checkout: Checkout, anchor: Anchor, words: Sequence[str], read: Reader) -> Iterator[Source]:
    """Files of the same type, since a quote in the docs is not the code."""
    name = anchor.path.rpartition("/")[2]
    paths = [p for p in checkout.holding(words) if p != anchor.path and _type_of(p) == _type_of(name)]
    paths.sort(key=lambda path: not f"/{path}".endswith(f"/{name}"))
    return filter(None, map(read, islice(paths, _MOST_FILES)))


def _type_of(path: str) -> str:
    ending = path.rpartition("/")[2].rpartition(".")[2]
    return _FAMILIES.get(ending, ending)


def _moved(anchor: Anchor, source: Source) -> Place | None:
    telling = size_of(anchor.shape) >= TELLING_SIZE
    if anchor.form == "file":
        return (
            Place(source.path, 1, len(source.lines), "", True)
            if is_same(anchor, source, source.code)
            else None
        )
    if anchor.form == "symbol":
        for one in sorted(source.symbols, key=lambda one: one.name != anchor.name):
            if (telling or one.name == anchor.name) and _is_symbol(anchor, source, one):
                return Place(source.path, one.start_line, one.end_line, one.name, True)
        return None
    runs = same_lines(anchor, source)
    for start, end in runs:
        name = holder.name if (holder := source.holder(start, end)) else ""
        if telling or (name and name == anchor.name) or (len(runs) == 1 and source.path == anchor.path):
            return Place(source.path, start, end, name, True)
    return None


def _similar(anchor: Anchor, source: Source) -> Place | None:
    if anchor.form == "lines":
        return _closest_lines(anchor, source, 1, len(source.lines))
    if anchor.form == "file":
        alike = _likeness(anchor, source.text) >= ENOUGH_LIKENESS
        return Place(source.path, 1, len(source.lines), "", False) if alike else None
    named = [one for one in source.symbols if source.path == anchor.path or one.name == anchor.name]
    best = max(named, key=lambda one: _likeness(anchor, _lines_of(source, one)), default=None)
    if best and _likeness(anchor, _lines_of(source, best)) >= ENOUGH_LIKENESS:
        return Place(source.path, best.start_line, best.end_line, best.name, False)
    return None


def _closest_lines(anchor: Anchor, source: Source, first: int, last: int) -> Place | None:
    more = min(anchor.text.count("\n"), last - first)
    wanted = _words(anchor.text)
    rows = [_words(line) for line in source.lines[first - 1 : last]]
    likeness, _, start = max(
        (
            _overlap(wanted, set().union(*rows[at : at + more + 1])),
            -abs(first + at - anchor.start_line),
            first + at,
        )
        for at in range(len(rows) - more)
    )
    return (
        Place(source.path, start, start + more, anchor.name, False) if likeness >= ENOUGH_LIKENESS else None
    )


def _lines_of(source: Source, symbol: Symbol) -> str:
    return source.span(symbol.start_line, symbol.end_line)


def _likeness(anchor: Anchor, text: str) -> float:
    return _overlap(_words(anchor.text), _words(text))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
