"""Finds coding agents' transcripts and reads them into one model. Nothing is redacted or clipped here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from locator import agent_table
from locator.errors import LocatorError
from locator.sessions.readers.source import NOT_UNDERSTOOD, UNKNOWN, UNREADABLE, Reading, Source, Wanted

__all__ = [
    "AGENTS",
    "NOT_UNDERSTOOD",
    "UNKNOWN",
    "UNREADABLE",
    "Reading",
    "Source",
    "detect",
    "discover",
    "display_name",
    "read",
    "read_bytes",
    "recorded_cwd",
]

AGENTS = tuple(agent_table.AGENTS)
_FIRST_AGENTS = ("claude", "codex", "opencode", "pi", "gemini", "hermes", "cursor")
"""The default of release 0.1, which its programs rely on."""
VERSION = 2
"""Raised when the same files would be read otherwise. They are then read again, so ids must stay the same."""
CURRENT = f"{VERSION} "
"""Starts what a store notes of a file that these readers have read."""


def display_name(agent: str) -> str:
    """The product's name. An agent that a generic transcript names is shown as it is."""
    return agent_table.AGENTS[agent].title if agent in AGENTS else agent


def discover(roots: Sequence[Path], agents: Iterable[str] = _FIRST_AGENTS) -> Iterator[Source]:
    """Sources in the agents' own places that may hold sessions run in or under the roots.

    Some are other projects': `recorded_cwd` tells cheaply, and `Transcript.cwd` for certain.
    Pass `AGENTS` to search for every agent.
    """
    from locator.sessions.readers.formats import format_named  # noqa: PLC0415

    for agent in agents:
        if agent in AGENTS and agent_table.AGENTS[agent].may_have_run(roots):
            yield from format_named(agent).find(roots)


def detect(path: Path) -> Iterator[Source]:
    """The sources in a file or a folder, told by content. What is not understood has the format `UNKNOWN`."""
    from locator.sessions.readers.formats import sources_in  # noqa: PLC0415

    if not path.exists():
        raise LocatorError(f"{path} does not exist. Give a transcript file, or a folder that holds some.")
    return sources_in(path)


def recorded_cwd(source: Source) -> str | None:
    """The folder that a file's session ran in, from its head alone.

    None for a source that many projects share, and for a file that does not say, or does not say yet.
    """
    from locator.sessions.readers.formats import cwd_of  # noqa: PLC0415

    try:
        return cwd_of(source)
    except OSError:
        return None


def read(
    source: Source, cursor: str = "", *, wanted: Wanted | None = None, limit: int | None = None
) -> Reading:
    """What is new in the source since the read that gave `cursor`.

    A turn may be given again, under the same `native_id`; the later copy is the better one.
    `wanted` is asked about each session's folder in a source that many projects share.
    A source that cannot be opened counts as `UNREADABLE` and keeps its cursor: try it again later.
    With `limit`, about so many bytes of a log are read, and `Reading.more` says whether any are left.
    """
    from locator.sessions.readers.formats import read_source  # noqa: PLC0415

    try:
        return read_source(source, cursor, wanted or (lambda _: True), limit)
    except OSError:
        return Reading((), cursor, Counter({UNREADABLE: 1}))


def read_bytes(data: bytes, *, name: str = "", time: float = 0.0) -> Reading:
    """Reads a transcript that is not in a file, such as a git blob.

    `name` and `time` stand in for the session's id and the turns' times where the format records none.
    """
    from locator.sessions.readers.formats import read_data  # noqa: PLC0415

    return read_data(data, name, time)
