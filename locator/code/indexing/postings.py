"""Scores a file's chunks from where the query's terms occur, so a large file costs no more than a small."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

Posting = tuple[str, bool, bytes]
"""A term, whether a symbol's name has it, and (chunk number, count) pairs as 16-bit numbers."""

PAIR_BYTES = 4
_MOST_COUNTED = 0xFFFF
_CHUNK_K1, _CHUNK_B = 1.2, 0.6
_FILE_K1, _FILE_B = 3.0, 0.6


def invert(chunks: Sequence[list[str]], in_names: set[str]) -> list[Posting]:
    """`chunks` holds the terms of each chunk."""
    pairs: dict[str, list[int]] = defaultdict(list)
    for number, terms in enumerate(chunks):
        for term, count in Counter(terms[:_MOST_COUNTED]).items():
            pairs[term] += number, count
    return [(term, term in in_names, array("H", pairs[term]).tobytes()) for term in sorted(pairs)]


def line_starts(lines: Iterable[str]) -> bytes:
    """The byte at which each line starts once they are joined by newlines, and where one more would."""
    return array("I", accumulate((len(line.encode()) + 1 for line in lines), initial=0)).tobytes()


class Bm25:
    """For one project, from the totals in its index."""

    def __init__(self, totals: dict[str, float]) -> None:
        self._file_length = totals["length"] / totals["files"]
        self._slope = _CHUNK_K1 * _CHUNK_B * totals["chunks"] / totals["length"]

    def score(
        self, found: Iterable[tuple[float, bytes]], starts: Sequence[int]
    ) -> tuple[float, dict[int, float]]:
        """A file's score and, by number, its chunks'. `found` holds each term's weight and pairs."""
        damping = _FILE_K1 * (1 - _FILE_B + _FILE_B * starts[-1] / self._file_length)
        least, slope = _CHUNK_K1 * (1 - _CHUNK_B), self._slope
        whole = 0.0
        chunks: dict[int, float] = {}
        so_far = chunks.get
        for weight, packed in found:
            pairs = memoryview(packed).cast("H")
            counts = pairs[1::2]
            for n, count in zip(pairs[::2], counts, strict=True):
                chunks[n] = so_far(n, 0) + weight * count / (
                    count + least + slope * (starts[n + 1] - starts[n])
                )
            whole += weight * (total := sum(counts)) / (total + damping)
        return whole, chunks
