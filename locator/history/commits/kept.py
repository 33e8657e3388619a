"""Spares a server from asking git the same again, while the repository stays as it is."""

import os
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import TYPE_CHECKING

from locator.workspace import Workspace

if TYPE_CHECKING:
    from locator.history.commits.graph import Graph

_IN_GIT = ("HEAD", "config", "packed-refs", "shallow", "reftable/tables.list", "info/attributes")
_IN_CHECKOUT = (".mailmap", ".gitattributes")
_MOST_FILES = 500
"""With more loose refs, to look at them all costs as much as to ask."""
_MOST_BYTES = 16 * 2**20
_LIFE_SECONDS = 60
"""For what has no stamp, such as the user's own git configuration."""
_SETTLING_SECONDS = 2
"""On some file systems, another write this soon leaves a file's time as it is."""


class Kept:
    """What git has said of one state of the repository."""

    def __init__(self, state: object = None) -> None:
        self.state, self.until = state, time.monotonic() + _LIFE_SECONDS
        self.graph: Graph | None = None
        self._answers: dict[Hashable, bytes] = {}
        self._room = _MOST_BYTES if state else 0

    def answer(self, question: Hashable, ask: Callable[[], bytes]) -> bytes:
        if (answer := self._answers.get(question)) is None:
            answer = ask()
            if len(answer) < self._room:
                self._room -= len(answer)
                self._answers[question] = answer
        return answer


_served: dict[Workspace, Kept] = {}


@contextmanager
def keeping(workspace: Workspace) -> Iterator[None]:
    _served[workspace] = Kept()
    try:
        yield
    finally:
        _served.pop(workspace, None)


def kept_for(workspace: Workspace) -> Kept:
    """Outside `keeping`, one that holds no answers."""
    if not (kept := _served.get(workspace)) or not (state := _state(workspace)):
        return Kept()
    if kept.state != state or kept.until < time.monotonic():
        kept = _served[workspace] = Kept(state)
    return kept


def _state(workspace: Workspace) -> list[tuple[str, int, int]]:
    """Empty where it cannot be told."""
    folders = list(dict.fromkeys(filter(None, (workspace.git_dir, workspace.common_dir))))
    named = [os.path.join(folder, name) for folder in folders for name in _IN_GIT]
    named += [os.path.join(workspace.root, name) for name in _IN_CHECKOUT]
    walked = (entry for folder in folders for entry in os.walk(os.path.join(folder, "refs")))
    refs = (os.path.join(parent, name) for parent, _, names in walked for name in names)
    if len(files := list(islice(chain(named, refs), _MOST_FILES))) == _MOST_FILES:
        return []
    state = []
    for file in files:
        with suppress(OSError):
            found = os.stat(file)
            if abs(time.time() - found.st_mtime) < _SETTLING_SECONDS:
                return []
            state.append((file, found.st_mtime_ns, found.st_ino))
    return state
