"""Conversations that a commit's trailers, or other tools' records in the repository, name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from locator.sessions.model import Transcript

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

    def covers(self, path: str, number: int) -> bool:
        return any(number in span for span in (self.lines or {}).get(path, ()))


def line_range(start: object, end: object) -> range:
    """Empty unless both are line numbers."""
    if type(start) is int and type(end) is int and start >= 1:
        return range(start, min(end, _MAX_LINE) + 1)
    return range(0)
