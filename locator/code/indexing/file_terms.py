"""A file's terms, in order, with one character for each: its place in the file's own vocabulary.

Compressed, that takes under a byte a term, and `str.find` counts a term or a phrase without spelling it out.
"""

import sqlite3
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain, count, groupby, pairwise
from typing import NamedTuple

from locator.code.indexing.packing import packed, unpacked
from locator.code.indexing.schema import term_line

_ENCODING = "utf-16-le"
_SURROGATES = range(0xD800, 0xE000)


class Packed(NamedTuple):
    vocabulary: str
    """Line n has the terms of n letters, each with a space after it, so an offset tells a term's number."""
    codes: bytes
    """Each chunk's terms, and then those of the names that the file defines."""
    sizes: bytes
    """The number of terms in each chunk, and then the length of each one's `term_line`."""


class Spelt(NamedTuple):
    """What a file adds to the project's tables, and takes from them when it goes."""

    names: str
    words: str
    chunk_counts: dict[str, int]


def pack(chunks: Sequence[list[str]], names: list[str]) -> tuple[Packed, Spelt]:
    """There are characters for 1.1 million distinct terms. More count as a failure of the parser."""
    spelt = _spelt(chunks, names)
    vocabulary = sorted({**spelt.chunk_counts, **dict.fromkeys(names)}, key=len)
    shelves = {length: " ".join(own) + " " for length, own in groupby(vocabulary, len)}
    numbers = chain(range(_SURROGATES.start), count(_SURROGATES.stop))
    code = dict(zip(vocabulary, map(chr, numbers), strict=False))
    stored = Packed(
        "\n".join(shelves.get(length, "") for length in range(max(shelves, default=0) + 1)),
        packed("".join(map(code.__getitem__, chain(*chunks, names))).encode(_ENCODING)),
        array("I", [*map(len, chunks), *map(len, spelt.words.split("\n"))]).tobytes(),
    )
    return stored, spelt


def _spelt(chunks: Sequence[list[str]], names: list[str]) -> Spelt:
    counts = Counter(chain.from_iterable(map(dict.fromkeys, chunks)))
    return Spelt(term_line(names), "\n".join(map(term_line, chunks)), dict(counts))


def _character(number: int) -> str:
    return chr(number if number < _SURROGATES.start else number + len(_SURROGATES))


class FileTerms:
    def __init__(self, vocabulary: str, codes: bytes, sizes: bytes) -> None:
        try:
            self._shelves = vocabulary.split("\n")
            self._codes = unpacked(codes).decode(_ENCODING)
            numbers = memoryview(sizes).cast("I").tolist()
            self._starts = list(accumulate(numbers[: len(numbers) // 2], initial=0))
            self.lengths = numbers[len(numbers) // 2 :]
            if self._starts[-1] > len(self._codes):
                raise ValueError("they end early")
        except (AttributeError, TypeError, ValueError) as error:
            raise sqlite3.DatabaseError(f"malformed terms in the code index: {error}") from None
        self._firsts = [0, *accumulate(len(shelf) // width for width, shelf in enumerate(self._shelves, 1))]
        self._known: dict[str, str] = {}

    def code(self, term: str) -> str:
        """Empty if the file does not have the term."""
        if (code := self._known.get(term)) is None:
            length = len(term)
            at = self._shelves[length].find(term) if length < len(self._shelves) else -1
            code = self._known[term] = (
                _character(self._firsts[length] + at // (length + 1)) if at >= 0 else ""
            )
        return code

    def counts(self, phrase: Iterable[str]) -> dict[int, int]:
        """How often the terms stand in a row, by the number of each chunk in which they do."""
        found: dict[int, int] = {}
        if not all(wanted := list(map(self.code, phrase))):
            return found
        coded, starts, last = "".join(wanted), self._starts, self._starts[-1]
        find, count_in = self._codes.find, self._codes.count
        at = find(coded, 0, last)
        while at >= 0:
            end = starts[following := bisect_right(starts, at)]
            if times := count_in(coded, at, end):
                found[following - 1] = times
            at = find(coded, end, last)
        return found

    def is_in_names(self, term: str) -> bool:
        return bool(code := self.code(term)) and self._codes.find(code, self._starts[-1]) >= 0

    def of_chunk(self, number: int) -> str:
        """As codes."""
        return self._codes[self._starts[number] : self._starts[number + 1]]

    def spell(self, codes: str) -> list[str]:
        vocabulary = "".join(self._shelves).split(" ")
        vocabulary[_SURROGATES.start : _SURROGATES.start] = [""] * len(_SURROGATES)
        try:
            return list(map(vocabulary.__getitem__, map(ord, codes)))
        except IndexError:
            raise sqlite3.DatabaseError("malformed terms in the code index: one is unknown") from None

    def spelt(self) -> Spelt:
        terms = self.spell(self._codes)
        return _spelt([terms[start:end] for start, end in pairwise(self._starts)], terms[self._starts[-1] :])


file_terms = lru_cache(maxsize=512)(FileTerms)
"""For queries. One meets a file twice, and the next meets many of the same."""
