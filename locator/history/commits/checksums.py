"""Checksums of the lines that a commit wrote, by which they are found again in today's files."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence

from locator.history.commits.lines import MIN_TELLING, essence, essences, ranges

Marks = dict[str, list[int]]
"""By path."""

_MOST_LINES = 1000
"""More at once is generated or copied in."""
_LARGEST_GAP = 3
_MOST_REPEATS = 2
"""A line that stands in the file more often than this could be any commit's."""


def packed(lines: Mapping[str, Sequence[str]]) -> str:
    marks = {
        path: sorted({mark(line) for line in map(essence, texts) if len(line) >= MIN_TELLING})
        for path, texts in lines.items()
        if len(texts) <= _MOST_LINES
    }
    return json.dumps({path: found for path, found in marks.items() if found}, separators=(",", ":"))


def unpacked(text: str) -> Marks:
    marks: Marks = json.loads(text)
    return marks


def marked_lines(data: bytes) -> dict[int, list[int]]:
    """The numbers of a file's lines, by their marks."""
    found: dict[int, list[int]] = {}
    for number, line in enumerate(essences(data.decode(errors="replace")), 1):
        if len(line) >= MIN_TELLING:
            found.setdefault(mark(line), []).append(number)
    return found


def spans(lines: Mapping[int, list[int]], marks: Iterable[int]) -> list[tuple[int, int]]:
    places = (lines.get(mark, ()) for mark in marks)
    return ranges((n for numbers in places if len(numbers) <= _MOST_REPEATS for n in numbers), _LARGEST_GAP)


def mark(line_essence: str) -> int:
    return zlib.crc32(line_essence.encode(errors="replace"))
