"""Checksums of the lines that a commit wrote, by which they are found again in today's files."""

import json
import zlib
from collections import Counter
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


def marked_lines(data: bytes) -> list[int]:
    """The mark of each line of a file."""
    return list(map(zlib.crc32, map(str.encode, essences(data.decode(errors="replace")))))


def spans(lines: Sequence[int], marks: Iterable[int]) -> list[tuple[int, int]]:
    """Where `marked_lines` has these marks."""
    wanted = set(marks)
    found = {number: one for number, one in enumerate(lines, 1) if one in wanted}
    repeats = Counter(found.values())
    return ranges((number for number, one in found.items() if repeats[one] <= _MOST_REPEATS), _LARGEST_GAP)


def mark(line_essence: str) -> int:
    return zlib.crc32(line_essence.encode(errors="replace"))
