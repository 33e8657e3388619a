"""Where transcripts come from, and what one read of such a place gives."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from locator.sessions.model import Transcript

UNKNOWN = "unknown"
"""The format of a file that no reader understands. Reading it gives no transcripts."""

BROKEN = "broken record"
UNKNOWN_RECORD = "unknown record"
NOT_UNDERSTOOD = "not understood"
UNREADABLE = "unreadable"

Wanted = Callable[[str], bool]
"""Says whether sessions that ran in a folder are of interest."""


@dataclass(frozen=True, slots=True)
class Source:
    """A file, a database or a folder that holds sessions in one format."""

    format: str
    path: Path
    cwd: str = ""
    """Where its sessions ran, when only the file's place tells, and not its content."""

    def stamp(self) -> str:
        """Changes whenever the content does, without reading it. Empty when the source is gone."""
        name = os.fspath(self.path)
        if name.endswith((".jsonl", ".zst")):
            return _file_stamp(name)
        if os.path.isdir(name):
            return _folder_stamp(name)
        # SQLite commits to its log first. An empty log is one that a reader, such as we, has opened.
        log = _file_stamp(name + "-wal")
        return _file_stamp(name) + ("" if log.startswith("0:") else log)


@dataclass(frozen=True, slots=True)
class Reading:
    transcripts: tuple[Transcript, ...] = ()
    cursor: str = ""
    """Pass it to the next read to get only what is new. It holds none of the conversation's words."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Counts what could not be read, by reason. Bookkeeping that is left out on purpose is not counted."""
    unknown_types: frozenset[str] = frozenset()
    """What the records that count as `UNKNOWN_RECORD` call themselves."""
    more: bool = False
    """Whether the read stopped at its limit, short of the end."""


def _file_stamp(name: str) -> str:
    try:
        status = os.stat(name)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino};"


def _folder_stamp(name: str) -> str:
    """Covers OpenCode's older layout, which rewrites a session's own file after each message."""
    stamps = [
        _file_stamp(os.path.join(folder, file))
        for folder, _, files in os.walk(os.path.join(name, "session"))
        for file in files
    ]
    newest = max((int(stamp.split(":")[1]) for stamp in stamps if stamp), default=0)
    return f"{len(stamps)}:{newest};"
