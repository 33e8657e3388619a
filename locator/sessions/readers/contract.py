"""What a reader's module exports, as `FORMAT`."""

from collections.abc import Callable, Iterable, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import Reading, Source, Wanted
from locator.values import Record

ReadShared = Callable[[Path, str, Wanted], Reading]
"""Reads what is new since a cursor, from a source that many projects share."""


class Document(NamedTuple):
    """A file that is one JSON object."""

    recognises: Callable[[Record], bool]
    read: Callable[[Record, Source, float], Reading]
    """Is also given the time of the file."""


class Whole(NamedTuple):
    """A file of any other kind that is read from its start whenever it has changed."""

    recognises: Callable[[bytes], object]
    """Is given the file's head."""
    read: Callable[[bytes, Source, float], Reading]
    """Is also given the time of the file."""
    cwd: Callable[[Path], str] = lambda path: ""
    """Where its session ran, as the files beside it tell."""


class Database(NamedTuple):
    """An SQLite file with at least these tables."""

    tables: Set[str]
    read: ReadShared
    other_tables: Set[str] = frozenset()
    """Or with these, in another version."""

    def recognises(self, tables: Set[str]) -> bool:
        return any(wanted and tables >= wanted for wanted in (self.tables, self.other_tables))


class Folder(NamedTuple):
    """A tree of files that is read as one source."""

    recognises: Callable[[Path], bool]
    read: ReadShared


class Format(NamedTuple):
    """Where an agent keeps the transcripts of some roots, and each shape that they come in."""

    find: Callable[[Sequence[Path]], Iterable[Source]] = lambda roots: ()
    lines: type[LineReader] | None = None
    document: Document | None = None
    database: Database | None = None
    folder: Folder | None = None
    whole: Whole | None = None
