"""When two lines are the same code, and when a line is worth matching at all."""

import re
from collections.abc import Iterable

from locator.text import shared_ends

_COMMENT_MARK = re.compile(r"\n(?:#+|//+|\*)")
_MAX_COMPARED = 300
MIN_TELLING = 8
"""Shorter lines, such as `} else {`, occur everywhere."""


def essence(line: str) -> str:
    """The line without what formatters change: white space, the kind of quotes, a last comma or semicolon."""
    return _squeezed(line).rstrip(",;")


def essences(text: str) -> list[str]:
    """The same for each line of a text, and much faster."""
    return [line.rstrip(",;") for line in _squeezed(text).split("\n")]


def _squeezed(text: str) -> str:
    return text.replace(" ", "").replace("\t", "").replace("\r", "").replace("\ufeff", "").replace("'", '"')


def unwrapped(line_essence: str) -> str:
    """Without the brackets, commas and marks that come and go when a statement or a comment is wrapped."""
    return all_unwrapped([line_essence])


def all_unwrapped(line_essences: Iterable[str]) -> str:
    """The same for many lines, joined."""
    text = _COMMENT_MARK.sub("", "\n" + "\n".join(line_essences))
    return text.replace("\n", "").replace("(", "").replace(")", "").replace(",", "").replace("\\", "")


def split_lines(text: str) -> list[str]:
    """As git counts them: a form feed or U+2028 ends no line."""
    return text.removesuffix("\n").split("\n") if text else []


def ranges(numbers: Iterable[int], step: int = 1) -> list[tuple[int, int]]:
    """Numbers that are at most `step` apart, as (first, last)."""
    found: list[tuple[int, int]] = []
    for number in sorted(numbers):
        if found and number - found[-1][1] <= step:
            found[-1] = found[-1][0], number
        else:
            found.append((number, number))
    return found


def aligned(old: list[str], new: list[str]) -> dict[int, int]:
    """For each line of `new` that `old` has too, its number there."""
    if old == new:
        return {number: number for number in range(1, len(new) + 1)}
    from difflib import SequenceMatcher  # noqa: PLC0415

    before, after = (["".join(line.split()) for line in side] for side in (old, new))
    head, tail = shared_ends(before, after)
    middle = SequenceMatcher(None, before[head : len(old) - tail], after[head : len(new) - tail])
    blocks = [(head + a, head + b, size) for a, b, size in middle.get_matching_blocks()]
    blocks += [(0, 0, head), (len(old) - tail, len(new) - tail, tail)]
    return {b + i: a + i for a, b, size in blocks for i in range(1, size + 1)}


def closest(line: str, others: list[str]) -> int | None:
    """The index of the line that is most like it, if any is more than half alike."""
    from difflib import get_close_matches  # noqa: PLC0415

    texts = [essence(other)[:_MAX_COMPARED] for other in others[:_MAX_COMPARED]]
    found = get_close_matches(essence(line)[:_MAX_COMPARED], texts, n=1, cutoff=0.55)
    return texts.index(found[0]) if found else None
