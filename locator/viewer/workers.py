"""Child processes that answer the team server's searches, since one interpreter uses only one core."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import Empty, LifoQueue
from typing import Any, cast

from locator import LocatorError, Project
from locator.store.cores import usable_cores
from locator.workspace import Workspace

_SEARCHES = ("locate", "outline", "recall", "refs", "why")
_MOST_WORKERS = 4
"""Each may load the model."""
_PATIENCE_SECONDS = 2


@contextmanager
def with_workers(project: Project) -> Iterator[Project]:
    """The confined project, whose searches run on all cores."""
    with ExitStack() as stack:
        count = min(usable_cores(), _MOST_WORKERS)
        workers = [_Worker(project.workspace) for _ in range(count)]
        for worker in workers:
            stack.callback(worker.retire)
        yield cast(Project, _Shared(project.confined(), workers))


class _Worker:
    """Started by its first question, and again after it has died."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._is_retired = False
        self._child: subprocess.Popen[bytes] | None = None

    def ask(self, *question: object) -> Any:
        """None if it has no answer."""
        if self._is_retired:
            raise LocatorError("The server is stopping.")
        asked = pickle.dumps((self._workspace, *question))
        try:
            child = self._child = self._child or subprocess.Popen(
                [sys.executable, "-P", "-m", "locator.viewer.answering"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            assert child.stdin and child.stdout
            child.stdin.write(asked)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except Exception:  # What is left in the pipe must never be taken for the next client's answer.
            self._stop()
            return None

    def retire(self) -> None:
        self._is_retired = True
        self._stop()

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()
            with suppress(OSError), child:
                pass


class _Shared:
    """Stands in for the project. Writes, and whatever a worker does not answer, stay in this process."""

    def __init__(self, project: Project, workers: list[_Worker]) -> None:
        self._project = project
        # The last that was used comes first, so a quiet server starts only one.
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in workers:
            self._idle.put(worker)

    def confined(self) -> "_Shared":
        return self

    def __getattr__(self, name: str) -> Any:
        return partial(self._search, name) if name in _SEARCHES else getattr(self._project, name)

    def _search(self, name: str, /, *args: object, **options: object) -> Any:
        if not options.get("progress"):
            with suppress(Empty):  # A few slow questions must not hold up all others.
                worker = self._idle.get(timeout=_PATIENCE_SECONDS)
                try:
                    answer = worker.ask(name, args, options)
                finally:
                    self._idle.put(worker)
                if isinstance(answer, LocatorError):
                    raise answer
                if answer is not None:
                    return answer
        return getattr(self._project, name)(*args, **options)
