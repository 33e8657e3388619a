"""Scores a file and its chunks from how often each has the query's terms."""

from collections.abc import Iterable, Sequence

_CHUNK_K1, _CHUNK_B = 1.2, 0.6
_FILE_K1, _FILE_B = 3.0, 0.6


class Bm25:
    """For one project, from the totals in its index."""

    def __init__(self, totals: dict[str, float]) -> None:
        self._file_length = totals["length"] / totals["files"]
        self._slope = _CHUNK_K1 * _CHUNK_B * totals["chunks"] / totals["length"]

    def score(
        self, found: Iterable[tuple[float, dict[int, int]]], lengths: Sequence[int]
    ) -> tuple[float, dict[int, float]]:
        """A file's score and, by number, its chunks'. `found` holds each term's weight and counts."""
        damping = _FILE_K1 * (1 - _FILE_B + _FILE_B * (sum(lengths) + len(lengths)) / self._file_length)
        least, slope = _CHUNK_K1 * (1 - _CHUNK_B), self._slope
        whole = 0.0
        chunks: dict[int, float] = {}
        so_far = chunks.get
        for weight, counts in found:
            for n, count in counts.items():
                chunks[n] = so_far(n, 0) + weight * count / (count + least + slope * (lengths[n] + 1))
            whole += weight * (total := sum(counts.values())) / (total + damping)
        return whole, chunks
