"""Ties a memory to code, and finds that code again in a checkout."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.memory.anchors.checkout import Checkout, Place
from locator.memory.entries import HIDDEN, Anchor, Version
from locator.memory.kinds import MAX_ANCHORED_TEXT
from locator.memory.model import AnchorState, AnchorStatus
from locator.place import parse_place
from locator.privacy.redact import redact

if TYPE_CHECKING:
    from locator.code.results import Definition
    from locator.memory.anchors.fingerprints import Source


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
    from locator.memory.anchors.following import search  # noqa: PLC0415

    place = search(checkout, anchor, checkout.source)
    if not (place and place.same) and HIDDEN.search(anchor.text):
        # A secret that looks like code is not taken for one, unless it is hidden still.
        place = search(checkout, anchor, checkout.redacted)
    if place and place.name != anchor.name:
        return place._replace(name=redact(place.name))
    return place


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
