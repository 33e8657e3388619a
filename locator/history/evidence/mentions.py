"""Conversations that a commit's trailers, or other tools' records in the repository, name."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from locator.sessions import readers
from locator.sessions.model import Transcript
from locator.store.sqlite import meta

_MAX_LINE = 1_000_000


@dataclass(frozen=True)
class Mention:
    source: str
    """As it reads after "the commit's": "git-ai note"."""
    session: str
    url: str = ""
    hint: str = ""
    """How to get the conversation, where it is not here."""
    lines: dict[str, list[range]] | None = field(default=None, compare=False)
    """By path, the lines that the record gives to it. None where it speaks of the whole commit."""
    transcripts: Callable[[], Sequence[Transcript]] | None = field(default=None, compare=False)
    """Reads the conversation itself, where the repository holds it."""
    copy: str = ""
    """Tells what `transcripts` reads from other copies of the conversation, which may be longer."""

    @property
    def adopted(self) -> str:
        """The name under which a store notes which readers took this copy in."""
        return f"adopted {self.copy}"

    def was_misread(self, db: sqlite3.Connection) -> bool:
        return meta(db, self.adopted) not in ("", str(readers.VERSION))

    def covers(self, path: str, number: int) -> bool:
        return any(number in span for span in (self.lines or {}).get(path, ()))


def path_among(recorded: str, paths: Sequence[str]) -> str:
    """As git spells it. Tools also record a path with backslashes, or from the root of the machine."""
    if recorded in paths:
        return recorded
    path = recorded.replace("\\", "/").removeprefix("./")
    if path.startswith(("/", "file:")) or path[1:3] == ":/":
        return max((one for one in paths if path.endswith(f"/{one}")), key=len, default=path)
    return path


def line_range(start: object, end: object) -> range:
    """Empty unless both are line numbers."""
    if type(start) is int and type(end) is int and start >= 1:
        return range(start, min(end, _MAX_LINE) + 1)
    return range(0)
