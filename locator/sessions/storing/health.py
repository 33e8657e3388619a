"""Notices that an agent writes what its reader does not understand, before the files are purged."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from locator.sessions import readers
from locator.sessions.readers import NOT_UNDERSTOOD, UNREADABLE, Source, places
from locator.sessions.readers.source import BROKEN, UNKNOWN_RECORD

_NEWEST = 5
"""So many of an agent's files are read afresh. In all of them together, a recent change would drown."""
_SAMPLE_BYTES = 32 << 20
_MANY_RECORDS = 20
_MANY_PER_TURN = 0.25
_MUCH_BYTES = 8 << 10
_IDLE_BYTES = 24 << 10
"""An agent may write so much for a session in which nothing was said."""
_LAG = 3_600
"""An agent may write notes of its own this long after a turn."""
_SIDE_FILES = (".md", ".txt", ".meta.json", ".settings.json", "-index.json", ".png", ".jpg", ".pdf", ".lock")


def problems(
    db: sqlite3.Connection, roots: Sequence[Path], agents: Sequence[str], owns: Callable[[str], bool]
) -> Iterator[str]:
    """One sentence for each. The store must be up to date."""
    for agent in agents:
        with places.watching() as visited:
            sources = sorted(
                readers.discover(roots, [agent]), key=lambda one: _status(one.path), reverse=True
            )
        unread: list[str | Path] = [path for path in visited.passed_over if not path.endswith(_SIDE_FILES)]
        skipped: Counter[str] = Counter()
        types: set[str] = set()
        turns = 0
        for source in _newest_own(sources, owns):
            reading = readers.read(source, wanted=owns, limit=_SAMPLE_BYTES)
            skipped, types = skipped + reading.skipped, types | reading.unknown_types
            turns += sum(len(one.turns) for one in reading.transcripts)
            # A database also grows with other projects' sessions.
            is_shared = source.path.suffix == ".db" or source.path.is_dir()
            is_idle = not reading.skipped and _status(source.path)[1] < _IDLE_BYTES
            if not reading.transcripts and (
                not (is_shared or is_idle) or reading.skipped[NOT_UNDERSTOOD] or reading.skipped[UNREADABLE]
            ):
                unread.append(source.path)
        name, lost = readers.display_name(agent), skipped[UNKNOWN_RECORD] + skipped[BROKEN]
        if lost >= max(_MANY_RECORDS, _MANY_PER_TURN * turns):
            kinds = f" (of the types {', '.join(map(repr, sorted(types)[:5]))})" if types else ""
            yield f"{name}'s newest files have {lost:,} unknown or broken records{kinds} and {turns:,} turns"
            continue
        (latest,) = db.execute(
            "SELECT coalesce(max(ended), 0) FROM sessions WHERE agent = ?", (agent,)
        ).fetchone()
        later = sorted((status, str(path)) for path in unread if (status := _status(path))[0] > latest + _LAG)
        if (size := sum(status[1] for status, _ in later)) >= _MUCH_BYTES:
            yield f"{name}'s folder has grown by {size >> 10:,} kB that gave no turn, last in {later[-1][1]}"


def _newest_own(sources: Sequence[Source], owns: Callable[[str], bool]) -> list[Source]:
    own = (one for one in sources if one.stamp() and (not (cwd := readers.recorded_cwd(one)) or owns(cwd)))
    return list(islice(own, _NEWEST))


def _status(path: str | Path) -> tuple[float, int]:
    try:
        status = os.stat(path)
    except OSError:
        return 0.0, 0
    return status.st_mtime, status.st_size
