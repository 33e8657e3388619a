"""Parsing on all cores.

The children are plain interpreters on pipes. `multiprocessing` would either fork, which is unsafe once
LanceDB is loaded, or run the main module of whoever called our API again. A grammar that crashes or
hangs takes only its child with it, and only the file that caused it is skipped.
"""

import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from locator.code.indexing.rows import Job, Parsed
from locator.code.indexing.source import PARSER_FAILED
from locator.errors import LocatorError
from locator.store.cores import usable_cores

# With fewer files each, starting another child costs more than it saves.
_FILES_A_CHILD = 24
_MAX_CHILDREN = 8
_BATCH = 8
_BATCHES_AHEAD = 8
PATIENCE_SECONDS = 20
"""Of CPU time, for parsing one file. The largest that are allowed take a few seconds."""


def parse_all(jobs: Sequence[Job]) -> Generator[Parsed, None, None]:
    """In the order of `jobs`."""
    count = min(usable_cores(), _MAX_CHILDREN, 1 + len(jobs) // _FILES_A_CHILD)
    children = _Children()
    pending: deque[Future[list[Parsed]]] = deque()
    threads = ThreadPoolExecutor(count)
    try:
        for start in range(0, len(jobs), _BATCH):
            pending.append(threads.submit(children.parse, jobs[start : start + _BATCH]))
            if len(pending) > count * _BATCHES_AHEAD:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        threads.shutdown(cancel_futures=True)
        children.close()


class _Children:
    """One child for each thread that asks."""

    def __init__(self) -> None:
        self._by_thread: dict[int, subprocess.Popen[bytes]] = {}

    def parse(self, jobs: Sequence[Job]) -> list[Parsed]:
        done: list[Parsed] = []
        while len(done) < len(jobs):
            child = self._own()
            assert child.stdin and child.stdout
            try:
                pickle.dump(jobs[len(done) :], child.stdin)
                child.stdin.flush()
                while len(done) < len(jobs):
                    done.append(pickle.load(child.stdout))
            except (EOFError, OSError, pickle.UnpicklingError):
                _end(self._by_thread.pop(threading.get_ident()))
                done.append(Parsed(jobs[len(done)].path, skipped=PARSER_FAILED))
        return done

    def _own(self) -> "subprocess.Popen[bytes]":
        thread = threading.get_ident()
        if thread not in self._by_thread:
            child = self._by_thread[thread] = subprocess.Popen(
                [sys.executable, "-P", "-m", "locator.code.parse", str(PATIENCE_SECONDS)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            # Without this greeting a broken installation would pass for thousands of bad files.
            if not (child.stdout and child.stdout.read(1)):
                raise LocatorError(
                    f"The parser does not start. Try `{sys.executable} -m locator.code.parse 1`."
                )
        return self._by_thread[thread]

    def close(self) -> None:
        for child in self._by_thread.values():
            _end(child)


def _end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    with suppress(OSError), child:
        pass
