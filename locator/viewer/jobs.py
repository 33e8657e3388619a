"""Slow parts of a page, which it does not wait for. A request that asks again joins the same job."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class Jobs:
    """Nothing is kept once a job ends, so no later page gets an old answer."""

    def __init__(self) -> None:
        self._running: dict[Hashable, Future[Any]] = {}

    def start(
        self, work: Callable[..., _Result], *arguments: Hashable, of: str = "", **named: Hashable
    ) -> Future[_Result]:
        """`of` is the version of what it reads: a job that began with another is not joined."""
        key = (work, arguments, of, *named.items())
        future: Future[_Result] = Future()

        def run() -> None:
            try:
                result = work(*arguments, **named)
            except Exception as error:
                del self._running[key]
                future.set_exception(error)
            else:
                del self._running[key]
                future.set_result(result)

        running = self._running.setdefault(key, future)
        if running is future:
            # Not an executor's thread, for which Ctrl+C would have to wait.
            threading.Thread(target=run, daemon=True).start()
        return running
