"""A file and a chunk that a query may be after, with the raw evidence for each."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field

from locator.code.indexing.file_terms import FileTerms
from locator.code.ranking.lookup import Named

# These say nothing of their own, so the folder's name stands in.
_NAMELESS_FILES = frozenset({"__init__", "index", "mod", "init"})


@dataclass(eq=False)
class FileMatch:
    repo: str
    path: str
    language: str
    lines: int
    key: int
    place: str
    names_length: int
    terms: FileTerms
    read_lines: Callable[[], list[str]]
    """Works only while the index is open."""
    idf: dict[str, float]
    """The weight of each of the query's terms in this file's project; they add up to 1."""
    words: float = 0
    coverage: float = 0
    in_names: float = 0
    """The weight of the terms that its path or its symbols' names have."""
    meaning: float | None = None
    by_title: "FileMatch | None" = None
    """The same, for a report's title alone."""
    clues: dict[str, float] = field(default_factory=dict)
    """The signals that only a report has."""


@dataclass(eq=False)
class Candidate:
    file: FileMatch
    codes: str
    """Its terms, as `file.terms` codes them."""
    length: int
    start_line: int
    end_line: int
    symbol: str
    kind: str
    breadcrumb: str
    name_line: int
    """Where it defines its symbol, or 0."""
    test: bool
    body_key: int
    words: float = 0
    meaning: float | None = None
    named: list[Named] = field(default_factory=list)
    reason: float = 0
    near: list[Named] = field(default_factory=list)
    """Definitions whose name the query starts, or misspells."""
    quoted: float = 0
    """How many characters of the query it spells out."""
    line: int = 0
    """The line that the query quotes, or gives in a frame."""
    clues: dict[str, float] = field(default_factory=dict)
    """The signals that only a report has."""

    def has(self, *phrase: str) -> bool:
        """Whether these terms stand in it, in a row."""
        codes = list(map(self.file.terms.code, phrase))
        return all(codes) and "".join(codes) in self.codes

    def lines(self) -> dict[int, str]:
        """By their numbers. Works only while the index is open."""
        return dict(enumerate(self.file.read_lines()[self.start_line - 1 : self.end_line], self.start_line))


def subject_parts(path: str) -> list[str]:
    """A path's folders and its file's name, as a module's name would give them."""
    parts = posixpath.splitext(path)[0].strip("/").split("/")
    return parts[:-1] if parts[-1] in _NAMELESS_FILES and len(parts) > 1 else parts
