"""A set of texts that should have vectors."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


def text_key(text: str) -> int:
    """What a vector is stored under: a hash of the embedded text that fits an SQLite integer."""
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


class Code(str):
    """Code in split words, which most models read best, and for the others as it is written."""

    verbatim: str

    @classmethod
    def of(cls, words: str, verbatim: str) -> "Code":
        code = cls(words)
        code.verbatim = verbatim
        return code


class Corpus(NamedTuple):
    name: str
    """Shown in progress and status: "code", "conversations"."""
    folder: Path
    """Holds its vectors, for every model, and nothing else."""
    version: Callable[[], str]
    """Cheap, and different whenever `keys` would be."""
    keys: Callable[[], Iterable[int]]
    """The `text_key` of every text, those most likely to be asked for first."""
    texts: Callable[[Sequence[int]], Mapping[int, str]]
    """The texts for some keys. One that has gone meanwhile is left out."""
    also_keep: Callable[[], Iterable[int]] = tuple
    """Keys whose vectors others still use."""
    forgettable: bool = True
    """Whether a text that leaves the corpus must leave no vector behind."""
    sample: Callable[[], Sequence[int]] = tuple
    """A few hundred of `keys`, drawn evenly and cheaply."""
