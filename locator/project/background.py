"""The detached process that fills in vectors, and how others start it and take over from it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from locator.detach import detach
from locator.store.files import locked

# A worker is not started again this soon after the last start, nor after a failure.
_START_PAUSE = 5
_FAILURE_PAUSE = 600


class Worker:
    """At most one process embeds for a project at a time, and the background one gives way."""

    def __init__(self, cache_dir: Path, model_id: str) -> None:
        self._started = cache_dir / "worker.started"
        self._failed = cache_dir / f"worker.{model_id}.failed"
        self._running = cache_dir / "worker.lock"
        self._wanted = cache_dir / "worker.wanted.lock"

    def start(self, root: Path) -> None:
        if _age(self._started) > _START_PAUSE and _age(self._failed) > _FAILURE_PAUSE:
            with suppress(OSError):
                self._started.touch()
                detach("locator.project.worker", str(root))

    @contextmanager
    def in_background(self) -> Iterator[bool]:
        """Yields whether this process is the worker."""
        with locked(self._running, wait=False) as ours:
            try:
                yield ours
            finally:
                if ours:
                    self._started.unlink(missing_ok=True)

    @contextmanager
    def in_foreground(self) -> Iterator[None]:
        with locked(self._wanted), locked(self._running):
            yield

    def should_stop(self) -> bool:
        if not self._started.parent.is_dir():
            return True
        self._started.touch()
        with locked(self._wanted, wait=False) as free:
            return not free

    @property
    def failure(self) -> str:
        """Why the last attempt to embed failed, if it did."""
        with suppress(OSError):
            return self._failed.read_text(encoding="utf-8")
        return ""

    def record(self, failure: str) -> None:
        if failure:
            self._failed.write_text(failure, encoding="utf-8")
        else:
            self._failed.unlink(missing_ok=True)


def _age(file: Path) -> float:
    try:
        return abs(time.time() - os.stat(file).st_mtime)
    except OSError:
        return float("inf")
