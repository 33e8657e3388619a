"""Cuts prose or Markdown into sentences. Code blocks are left out."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from locator.regex import regex

Form = Literal["prose", "item", "heading", "row"]

LONGEST = 420
"""A longer run of words without a full stop is cut at a clause."""

_LINE = regex(r"^[ \t]*(\S(?:.*\S)?)", re.M)
_FENCE = regex(r"(```|~~~)[^`]*$")
_ITEM = regex(r"(?:[-*+•]|\d{1,3}[.)])\s")
_HEADING = regex(r"#{1,6}\s|\*\*[^*]{1,80}\*\*:?$")
_WORD = regex(r"[^\W\d_]{2}")
# Inline code and abbreviations are matched only to be passed over.
_END = regex(
    r"""`[^`\n]{0,200}`|\b(?:e\.g|i\.e|vs|cf)\.|(?:^|(?<=[#*] )|(?<=\*\*))\d{1,3}\."""
    r"""|([.!?][)"'”*_]{0,3}(?=\s)|[。！？])"""
)
_CLAUSE_ENDS = ("\n", "; ", " — ", " - ", ", ", " ")


class Sentence(NamedTuple):
    text: str
    start: int
    end: int
    form: Form
    paragraph: int
    """Counted from 0. A blank line or a code block starts the next."""


def sentences(text: str) -> list[Sentence]:
    found = []
    for start, end, form, paragraph in _blocks(text):
        block = text[start:end]
        ends = [match.end() for match in _END.finditer(block) if match[1]] if form != "row" else []
        for first, last in zip([0, *ends], [*ends, len(block)], strict=True):
            for left, right in _clauses(block, first, last):
                if _WORD.search(words := block[left:right]):
                    found.append(Sentence(words, start + left, start + right, form, paragraph))
    return found


def _blocks(text: str) -> list[tuple[int, int, Form, int]]:
    """Lines outside code blocks. One that was wrapped is joined up again."""
    blocks: list[tuple[int, int, Form, int]] = []
    fence, paragraph = "", 0
    for match in _LINE.finditer(text):
        line = match[1]
        if fence:
            fence = "" if line.endswith(fence) else fence
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif blocks and text.count("\n", blocks[-1][1], match.start()) == 1:
            start, end, form, _ = blocks[-1]
            if form in ("prose", "item") and _form(line) == "prose" and _runs_on(text[start:end], line):
                blocks[-1] = start, match.end(), form, paragraph
            else:
                blocks.append((*match.span(1), _form(line), paragraph))
        else:
            paragraph += bool(blocks)
            blocks.append((*match.span(1), _form(line), paragraph))
    return blocks


def _runs_on(before: str, line: str) -> bool:
    last = before.rpartition("\n")[2]
    wrapped = 55 <= len(last) <= 100 and (last[-1].isalpha() or last[-1] == ",") and not line.startswith("**")
    return wrapped or (line[0].islower() and last[-1] not in ".!?:")


def _form(line: str) -> Form:
    if line.startswith("|"):
        return "row"
    return "heading" if _HEADING.match(line) else "item" if _ITEM.match(line) else "prose"


def _clauses(block: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > LONGEST:
            cuts = (block.rfind(mark, start + LONGEST // 3, start + LONGEST) + 1 for mark in _CLAUSE_ENDS)
            stop = next(filter(None, cuts), start + LONGEST)
        piece = block[start:stop]
        yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
