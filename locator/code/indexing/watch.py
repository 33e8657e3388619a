"""Saves a long-running server the scan before each query, while no file has changed."""

import os
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from locator.code.indexing import walk
from locator.workspace import Workspace

# Below this a scan is as quick as asking the watcher.
MIN_FILES = 1500
_PATIENCE_SECONDS = 0.25


class Watcher:
    """Events pile up in the library and are read only when a query comes, so an idle server does nothing.

    Before it trusts a quiet spell it creates a marker file and waits to hear of that: events arrive in
    order, so every earlier edit has then been heard too. Whenever it is unsure, it scans.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._last: walk.Scan | None = None
        self._events: Generator[set[tuple[Any, str]], None, None] | None = None
        self._broken = False

    def scan(self) -> walk.Scan:
        with self._lock:
            large = self._last is not None and len(self._last.stamps) >= MIN_FILES
            if self._last is None or not (large and self._is_quiet() and self._last.signature):
                self._last = walk.scan(self._workspace)
            return self._last

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _stop(self) -> None:
        self._broken = True
        if self._events is not None:
            self._events.close()

    def _is_quiet(self) -> bool:
        if self._broken:
            return False
        try:
            if self._events is None:
                self._events = self._start()
                next(self._events)
                return False
            return not any(map(self._matters, self._heard_until_now(self._events)))
        except (OSError, RuntimeError, StopIteration):  # Out of watches, or a file system without events.
            self._stop()
            return False

    def _start(self) -> Generator[set[tuple[Any, str]], None, None]:
        from watchfiles import watch  # noqa: PLC0415

        root, cache = self._workspace.root, self._workspace.cache_dir
        folders = [root] if cache.is_relative_to(root) else [root, cache]
        timing = {"debounce": 1, "step": 1, "rust_timeout": 1}
        return watch(*folders, watch_filter=None, yield_on_timeout=True, force_polling=False, **timing)  # type: ignore[arg-type]

    def _heard_until_now(self, events: Generator[set[tuple[Any, str]], None, None]) -> set[str]:
        marker = self._workspace.cache_dir / f"watch.{os.urandom(4).hex()}"
        marker.touch()
        heard: set[str] = set()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        try:
            while str(marker) not in heard and time.monotonic() < deadline:
                heard.update(path for _, path in next(events))
        finally:
            with suppress(OSError):
                marker.unlink()
        return heard if str(marker) in heard else {str(self._workspace.root)}

    def _matters(self, path: str) -> bool:
        if path.startswith(str(self._workspace.usual_cache_dir)):
            return False
        inside_git = f"{os.sep}.git{os.sep}" in path.removeprefix(str(self._workspace.root))
        return not inside_git or os.path.basename(path) in ("index", "exclude", "config")
