"""Ties a memory to code, and finds that code again in a checkout."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from locator.errors import LocatorError
from locator.memory.anchors.checkout import Checkout
from locator.memory.anchors.fingerprints import Source, size_of
from locator.memory.anchors.matching import is_same, same_lines
from locator.memory.anchors.prefilter import probes_of
from locator.memory.entries import HIDDEN, Anchor, Version
from locator.memory.kinds import MAX_ANCHORED_TEXT
from locator.memory.model import AnchorState, AnchorStatus
from locator.place import parse_place
from locator.privacy.redact import redact

if TYPE_CHECKING:
    from locator.code.chunking import Symbol
    from locator.code.results import Definition

TELLING_SIZE = 8
"""Fewer tokens than this turn up anywhere by chance, so they are not followed to another place."""
ENOUGH_LIKENESS = 0.5
_MOST_FILES = 40
_FAMILIES = {"jsx": "js", "ts": "js", "tsx": "js", "mjs": "js", "h": "c", "cpp": "c", "hpp": "c", "cc": "c"}

Reader = Callable[[str], Source | None]


class Place(NamedTuple):
    path: str
    start_line: int
    end_line: int
    name: str
    same: bool


def capture(checkout: Checkout, target: str, definitions: Callable[[str], Sequence[Definition]]) -> Anchor:
    """For PATH:LINE, PATH:LINE-LINE, a path or a symbol. The line of a definition stands for all of it."""
    if not target.strip() or not target.isprintable():
        raise LocatorError(f"{target!r} is not a place in the code. Give PATH:LINE, a path or a symbol.")
    if lines := parse_place(target, checkout.workspace.root):
        source, start, end = _source(checkout, lines.path), lines.start, lines.end
        if not 1 <= start <= end <= len(source.lines):
            raise LocatorError(
                f"Cannot anchor to {target}: {source.path} has lines 1 to {len(source.lines)}."
            )
        defined = any(one.name_line == start for one in source.symbols) and not lines.is_range
        return anchor_at(source, "symbol" if defined else "lines", start, end)
    if os.path.isfile(checkout.workspace.root / target):
        source = _source(checkout, target)
        return anchor_at(source, "file", 1, len(source.lines))
    found = definitions(target)
    if len(found) != 1:
        named = "".join(
            f"\n  {one.path}:{one.start_line}-{one.end_line}  {one.breadcrumb}" for one in found[:8]
        )
        raise LocatorError(
            f"Cannot anchor to {target!r}: several symbols have that name. Give PATH:NAME:{named}"
            if found
            else f"Cannot anchor to {target!r}: no file or symbol has that name. Give PATH:LINE instead."
        )
    return anchor_at(_source(checkout, found[0].path), "symbol", found[0].start_line, found[0].end_line)


def anchor_at(source: Source, form: str, start: int, end: int) -> Anchor:
    holder = None if form == "file" else source.holder(start, end)
    if form == "symbol" and holder:
        start, end, shape = holder.start_line, holder.end_line, source.symbol_shape(holder)
    elif form == "file":
        shape = source.file_shape()
    else:
        form, shape = "lines", source.lines_shape(start, end)
    text, where = source.span(start, end), f"{source.path}:{start}-{end}"
    if not text.strip():
        raise LocatorError(f"Cannot anchor to {where}: those lines are blank.")
    if len(text) > MAX_ANCHORED_TEXT:
        raise LocatorError(
            f"Cannot anchor to {where}: it has over {MAX_ANCHORED_TEXT:,} characters. Name a part."
        )
    name, breadcrumb = (holder.name, holder.breadcrumb) if holder else ("", "")
    return Anchor(
        form, source.path, start, end, name, breadcrumb, text, shape, _frame(source.lines, start, end)
    )


def verified(checkout: Checkout, version: Version, successors: Sequence[Anchor] = ()) -> tuple[Anchor, ...]:
    """Its anchors for the code as it is now. `successors` take the place of those whose code is gone."""
    anchors = {anchor: renewed(checkout, anchor) for anchor in version.anchors}
    if not successors and (gone := next((old for old, new in anchors.items() if not new), None)):
        raise LocatorError(
            f"The code at {gone.path}:{gone.start_line} is gone. Say where it is now by adding "
            f"`--at PATH:LINE`, or retire the memory with `locator memory done {version.memory[:8]}`."
        )
    return tuple(dict.fromkeys([*filter(None, anchors.values()), *successors]))


def renewed(checkout: Checkout, anchor: Anchor) -> Anchor | None:
    """The anchor for the code as it is now, unless that is gone."""
    place = find(checkout, anchor)
    source = checkout.redacted(place.path) if place else None
    if place and source:
        return anchor_at(source, anchor.form, place.start_line, place.end_line)
    return anchor if place else None


def state_of(checkout: Checkout, version: Version, anchor: Anchor) -> AnchorState:
    place = find(checkout, anchor)
    if place and place.same:
        moved = place.path != anchor.path or (anchor.form == "symbol" and place.name != anchor.name)
        return AnchorState(*place[:4], "moved" if moved else "fresh", False)
    now, where = _text(checkout, place), (place or _place(anchor))[:4]
    fork = checkout.parted_from(version.branch, version.commit)
    if fork and _text(fork, find(fork, anchor)) == now:
        return AnchorState(*where, "unmerged", False)
    status: AnchorStatus = "changed" if place else "gone"
    if checkout.policy.refusal(anchor.path):  # Our copy of its code must not be shown either.
        return AnchorState(*where, status, True)
    from difflib import unified_diff  # noqa: PLC0415

    names = (f"{anchor.path} (as anchored)", f"{place.path} (now)" if place else "(gone)")
    diff = unified_diff(redact(anchor.text).split("\n"), now.split("\n") if now else [], *names, lineterm="")
    return AnchorState(*where, status, True, "\n".join(diff))


def find(checkout: Checkout, anchor: Anchor) -> Place | None:
    if place := _untouched(anchor, checkout.text(anchor.path)):
        return place
    if checkout.is_out_of_reach(anchor.path):
        return _place(anchor)
    place = _search(checkout, anchor, checkout.source)
    if not (place and place.same) and HIDDEN.search(anchor.text):
        # A secret that looks like code is not taken for one, unless it is hidden still.
        place = _search(checkout, anchor, checkout.redacted)
    if place and place.name != anchor.name:
        return place._replace(name=redact(place.name))
    return place


def _search(checkout: Checkout, anchor: Anchor, read: Reader) -> Place | None:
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


def _source(checkout: Checkout, path: str) -> Source:
    path = checkout.workspace.relative(path)
    if ".git" in path.split("/"):
        raise LocatorError(f"Cannot anchor to {path}: it is one of git's own files.")
    if source := checkout.redacted(path):
        return source
    reason = checkout.policy.refusal(path) or "not a text file that locator reads"
    exists = os.path.exists(checkout.workspace.root / path)
    raise LocatorError(
        f"Cannot anchor to {path}: " + (f"it is {reason}." if exists else "there is no such file.")
    )


def _place(anchor: Anchor) -> Place:
    return Place(anchor.path, anchor.start_line, anchor.end_line, anchor.name, True)


def _text(checkout: Checkout, place: Place | None) -> str:
    source = checkout.redacted(place.path) if place else None
    return source.span(place.start_line, place.end_line) if source and place else ""


def _frame(lines: Sequence[str], start: int, end: int) -> int:
    before = next((line for line in reversed(lines[: start - 1]) if line.strip()), "")
    after = next((line for line in lines[end:] if line.strip()), "")
    return zlib.crc32(f"{before}\n{after}".encode(errors="replace")) & 0xFFFF


def _untouched(anchor: Anchor, text: str | None) -> Place | None:
    """Most often the lines and their neighbours are as they were, which needs no parse."""
    if text is None or (padded := f"\n{text}\n").count(wanted := f"\n{anchor.text}\n") != 1:
        return None
    start = padded.count("\n", 0, padded.index(wanted)) + 1
    end = start + anchor.text.count("\n")
    if _frame(text.split("\n"), start, end) != anchor.frame:
        return None
    return Place(anchor.path, start, end, anchor.name, True)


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
