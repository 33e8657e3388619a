"""The first search of a large project has to index it, and must not keep the agent waiting for that."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from locator import Project


class FirstIndex:
    def __init__(self) -> None:
        self._started = threading.Lock()
        self._done = threading.Event()
        self._progress = ""

    def wait(self, project: Project, seconds: float) -> str:
        """Starts it if need be. Returns what to tell the agent if it is not done in time, and else ""."""
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._build, args=[project], daemon=True).start()
        if self._done.wait(seconds):
            return ""
        return f"Indexing is under way{self._progress}. Ask again shortly, and use grep meanwhile."

    def _build(self, project: Project) -> None:
        def report(stage: str, done: int, total: int) -> None:
            self._progress = f" ({done:,} of {total:,})"

        with suppress(Exception):  # The real query meets the same failure, and reports it.
            project.locate("index", k=1, mode="keyword", progress=report)
        self._done.set()
