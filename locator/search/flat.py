"""The flat copy of a vector table: quantised and memory-mapped, so that a query needs only NumPy.

The file is an 8-byte header (magic, width) and then fixed-size rows. Rows are only appended, or the
file is replaced whole, so a reader needs no lock; it ignores a last row that is still being written.
"""

import mmap
import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locator.search.embedders import Vectors
from locator.store.files import write_atomically

Keys = NDArray[np.int64]
_HEADER = struct.Struct("<4sI")
_MAGIC = b"LVF1"
_MAX_WIDTH = 1 << 15
_BLOCK = 256
_SAMPLE = 1000
_LOW_BITS = 0xFFFF
_RESIDENT_ROWS = 1 << 17


def _row_type(width: int) -> np.dtype[Any]:
    return np.dtype([("key", "<i8"), ("scale", "<f4"), ("values", "i1", (width,))])


class FlatVectors:
    """The rows that a flat file held when it was opened."""

    def __init__(self, rows: NDArray[Any], mapped: mmap.mmap | None = None) -> None:
        self._rows = rows
        self._mapped = mapped
        self._keys: Keys | None = None

    @classmethod
    def open(cls, file: Path) -> "FlatVectors | None":
        """None for a file that is missing, empty or not ours."""
        try:
            with file.open("rb") as source:
                magic, width = _HEADER.unpack(source.read(_HEADER.size))
                if magic != _MAGIC or not 0 < width < _MAX_WIDTH:
                    return None
                row = _row_type(width)
                count = (os.fstat(source.fileno()).st_size - _HEADER.size) // row.itemsize
                if not count:
                    return None
                if os.name == "nt":  # Windows cannot replace a file that is mapped.
                    return cls(np.fromfile(source, row, count))
                mapped = mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ)
                return cls(np.frombuffer(mapped, row, count, _HEADER.size), mapped)
        except (OSError, struct.error):
            return None

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def width(self) -> int:
        return int(self._rows["values"].shape[1])

    @property
    def keys(self) -> Keys:
        """In the order in which they were added."""
        if self._keys is None:
            self._keys = np.concatenate([rows["key"].copy() for rows in self._stretches()])
        return self._keys

    def nearest(self, query: Vectors, count: int, among: Iterable[int] | None = None) -> dict[int, float]:
        """The keys most like `query`, best first, with their cosine similarity."""
        stretches = self._stretches() if among is None else [self._rows_of(among)]
        parts = [(self._scores(rows, query), rows["key"].copy()) for rows in stretches]
        scores, keys = map(np.concatenate, zip(*parts, strict=True))
        if among is None:
            self._keys = keys
        best = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
        best = best[np.lexsort((keys[best], -scores[best]))]
        return dict(zip(keys[best].tolist(), scores[best].tolist(), strict=True))

    def similarities(self, query: Vectors, keys: Iterable[int]) -> dict[int, float]:
        """The cosine similarity for each of `keys` that has a vector."""
        rows = self._rows_of(keys)
        return dict(zip(rows["key"].tolist(), self._scores(rows, query).tolist(), strict=True))

    def spread(self, query: Vectors) -> tuple[float, float]:
        """The mean and the standard deviation of the cosine similarity, over a sample."""
        scores = self._scores(self._rows[:: len(self) // _SAMPLE + 1], query)
        return float(scores.mean()), float(scores.std())

    def count(self, keys: Iterable[int]) -> int:
        """How many of `keys` have a vector."""
        return len(self._rows_of(keys))

    def _stretches(self) -> Iterator[NDArray[Any]]:
        """All rows. A large file's pages are let go as we pass, so that it never counts as our memory."""
        for start in range(0, len(self), _RESIDENT_ROWS):
            yield self._rows[start : start + _RESIDENT_ROWS]
            if self._mapped and len(self) > _RESIDENT_ROWS:
                self._mapped.madvise(mmap.MADV_DONTNEED)

    @cached_property
    def _key_ends(self) -> Keys:
        return self.keys & _LOW_BITS

    def _rows_of(self, keys: Iterable[int]) -> NDArray[Any]:
        wanted = np.sort(np.fromiter(keys, np.int64))
        # Keys are hashes, so their low bits rule out most rows, and far sooner than sorting would.
        sieve = np.zeros(_LOW_BITS + 1, bool)
        sieve[wanted & _LOW_BITS] = True
        likely = np.flatnonzero(sieve.take(self._key_ends))
        found: NDArray[np.intp] = likely[is_among(self.keys[likely], wanted)]
        return self._rows[found]

    @staticmethod
    def _scores(rows: NDArray[Any], query: Vectors) -> Vectors:
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            scores[start : start + _BLOCK] = (block["values"].astype(np.float32) @ query) * block["scale"]
        return scores


def is_among(keys: Keys, ordered: Keys) -> NDArray[np.bool_]:
    """As `np.isin`, whose first call imports all of `numpy.ma`."""
    return np.searchsorted(ordered, keys, "right") > np.searchsorted(ordered, keys, "left")


def append_rows(file: Path, keys: Sequence[int], vectors: Vectors) -> None:
    if FlatVectors.open(file) is None:
        replace_rows(file, [(keys, vectors)])
        return
    with file.open("r+b") as out:
        size = out.seek(0, os.SEEK_END)
        # A killed writer may have left part of a row.
        out.seek(size - (size - _HEADER.size) % _row_type(vectors.shape[1]).itemsize)
        out.write(_quantised(keys, vectors))


def replace_rows(file: Path, batches: Iterable[tuple[Sequence[int], Vectors]]) -> None:
    data = bytearray()
    for keys, vectors in batches:
        if not data:
            data += _HEADER.pack(_MAGIC, vectors.shape[1])
        data += _quantised(keys, vectors)
    write_atomically(file, data)


def _quantised(keys: Sequence[int], vectors: Vectors) -> bytes:
    rows = np.empty(len(keys), _row_type(vectors.shape[1]))
    rows["key"] = keys
    rows["scale"] = np.maximum(np.abs(vectors).max(axis=1), 1e-9) / 127
    rows["values"] = np.rint(vectors / rows["scale"][:, None])
    return rows.tobytes()
