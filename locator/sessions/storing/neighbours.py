"""Finds the transcripts of sessions that began in other folders, and tells cheaply when to look again.

There may be thousands, so a query only checks the folders in which a new one would appear, the files that
were written to lately, and git's log. An old session that is taken up again is found after the next commit,
or within the hour.
"""

import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions import readers
from locator.sessions.readers import Source, places
from locator.store.files import write_atomically
from locator.workspace import Workspace

_LATELY = 86_400
_HOUR = 3_600


class Neighbours:
    def __init__(self, workspace: Workspace, replica: str, checkouts: list[str], agents: list[str]) -> None:
        self._file, self._git = workspace.data_dir / "neighbours.json", workspace.common_dir
        self._tops = [Path(*parts) for parts in sorted({Path(root).parts[:2] for root in checkouts})]
        self._agents = [name for name in agents if AGENTS[name].may_have_run(self._tops)]
        self._key = [readers.VERSION, replica, checkouts, self._agents, time.time() // _HOUR]
        self._stamps: dict[str, int] | None = None

    def may_have_changed(self) -> bool:
        try:
            key, stamps = json.loads(self._file.read_bytes())
            return key != self._key or any(_modified(path) != stamp for path, stamp in stamps.items())
        except (OSError, ValueError, TypeError, AttributeError):
            return True

    def find(self, own: Sequence[Source]) -> list[Source]:
        """All sources under the project's top folder, but for its `own`."""
        start, known = time.time_ns(), {source.path for source in own}
        with places.watching() as visited:
            found = [
                source for source in readers.discover(self._tops, self._agents) if source.path not in known
            ]
        always = [*visited.starts, *([str(self._git / "logs" / "HEAD")] if self._git else [])]
        others = _stamps([*visited.subfolders, *(str(source.path) for source in found)])
        stamps = _stamps(always) | {path: at for path, at in others.items() if at > start - _LATELY * 10**9}
        # What changed during the search may have been missed.
        self._stamps = {path: -1 if start <= at <= time.time_ns() else at for path, at in stamps.items()}
        return found

    def note_as_read(self) -> None:
        """Call it once all that `find` gave is stored."""
        if self._stamps is not None:
            with suppress(OSError):
                write_atomically(self._file, json.dumps([self._key, self._stamps]).encode())


def _stamps(paths: Iterable[str]) -> dict[str, int]:
    return {path: _modified(path) for path in paths}


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
