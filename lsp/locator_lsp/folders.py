"""The projects that the editor has open, and the threads that work for each."""

import asyncio
import os
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Lock
from typing import Any, Literal, TypeVar
from weakref import WeakValueDictionary

from pygls.uris import to_fs_path

from locator import LocatorError, Project
from locator.settings import REPOSITORY_FILE
from locator.settings.lsp import LspSettings
from locator.workspace import PLAIN_FOLDER

T = TypeVar("T")

Lane = Literal["index", "search", "recall", "cursor", "hover", "reason", "margin", "page"]
"""Each kind of work has its own threads, so that a slow one holds up no other kind."""

_THREADS_IN_A_LANE = 2
_ANSWERS_KEPT = 128
# New transcripts change nothing that `stamp` sees, so a kept answer also expires.
_ANSWER_SECONDS = 30
_GIT_FILES = ("HEAD", "logs/HEAD", "reftable/tables.list")


class Folder:
    def __init__(self, opened: Path) -> None:
        self.project = Project(opened)
        self.root = self.project.root
        self.opened = {opened: opened.resolve()}
        """The editor's folders in this project, as it spells them and as they really are."""
        self.indexing: asyncio.Task[None] | None = None
        self.failure = ""
        """Why indexing last failed."""
        self.searchable = asyncio.Event()
        self._lanes: dict[Lane, ThreadPoolExecutor] = {}
        self._answers: OrderedDict[Hashable, tuple[Hashable, float, Any]] = OrderedDict()
        self._asking: WeakValueDictionary[Hashable, Lock] = WeakValueDictionary()
        self._answers_lock = Lock()
        self._resources = ExitStack()
        self._resources.enter_context(self.project.watching())

    @property
    def is_project(self) -> bool:
        """Any other folder is left untouched until someone searches it. So is a home kept in git."""
        if self.root == Path.home().resolve():
            return self.searchable.is_set()
        marks = (self.root / REPOSITORY_FILE, self.root / PLAIN_FOLDER)
        return self.project.workspace.has_git or any(map(os.path.exists, marks))

    @property
    def settings(self) -> LspSettings:
        return self.project.workspace.settings.lsp

    def uri(self, path: str = "") -> str:
        """Spelled the editor's way, or it would open a second copy of a file behind a link."""
        file = self.root / path
        for spelled, real in self.opened.items():
            if path and file.is_relative_to(real):
                return (spelled / file.relative_to(real)).as_uri()
        return file.as_uri()

    async def run(self, lane: Lane, work: Callable[..., T], *args: Any) -> T:
        """Work whose request is cancelled while it waits never starts."""
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(_THREADS_IN_A_LANE, lane)
        return await asyncio.get_running_loop().run_in_executor(self._lanes[lane], work, *args)

    def stamp(self) -> Hashable:
        """Changes with the checked-out commit, the private store and the settings."""
        workspace = self.project.workspace
        files = [workspace.git_dir / name for name in _GIT_FILES] if workspace.git_dir else []
        files += sorted([*workspace.data_dir.glob("*.sqlite"), *workspace.data_dir.glob("*.sqlite-wal")])
        facts: list[Hashable] = [workspace.settings]
        for file in files:
            with suppress(OSError):
                # Merely reading a store makes an empty log come and go.
                if (stat := file.stat()).st_size:
                    facts.append((file, stat.st_mtime_ns, stat.st_size))
        return tuple(facts)

    def kept(self, question: Hashable, answer: Callable[[], T]) -> T:
        """The earlier answer to `question`, if nothing has changed since. One thread works it out."""
        with self._answers_lock:
            asking = self._asking.setdefault(question, Lock())
        with asking:
            stamp, known = self.stamp(), self._answers.get(question)
            if known and known[0] == stamp and time.monotonic() - known[1] < _ANSWER_SECONDS:
                value: T = known[2]
                return value
            value = answer()
            with self._answers_lock:
                self._answers[question] = (stamp, time.monotonic(), value)
                self._answers.move_to_end(question)
                if len(self._answers) > _ANSWERS_KEPT:
                    self._answers.popitem(last=False)
            return value

    def close(self) -> None:
        if self.indexing:
            self.indexing.cancel()
        for lane in self._lanes.values():
            lane.shutdown(wait=False, cancel_futures=True)
        self._resources.close()


class Folders:
    """One `Folder` for each project, however many of the editor's folders lie in it."""

    def __init__(self) -> None:
        self._by_root: dict[Path, Folder] = {}

    def all(self) -> list[Folder]:
        return list(self._by_root.values())

    def add(self, uri: str) -> Folder:
        opened = path_of(uri)
        if opened is None:
            raise LocatorError(f"{uri} is not a folder on this machine, so locator leaves it out.")
        new = Folder(opened)
        folder = self._by_root.setdefault(new.root, new)
        if folder is not new:
            folder.opened |= new.opened
            new.close()
        return folder

    def remove(self, uri: str) -> None:
        opened = path_of(uri)
        for folder in self.all():
            if opened and folder.opened.pop(opened, None) and not folder.opened:
                self._by_root.pop(folder.root).close()

    def holding(self, uri: str) -> tuple[Folder, str] | None:
        """The innermost project that holds `uri`, and the path within it."""
        file = path_of(uri)
        for folder in sorted(self.all(), key=lambda folder: -len(folder.root.parts)) if file else []:
            with suppress(LocatorError, RuntimeError):
                return folder, folder.project.workspace.relative(str(file))
        return None


def path_of(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri.replace("file://localhost/", "file:///", 1))
    except ValueError:
        return None
    return Path(path) if path and "\0" not in path and os.path.isabs(path) else None
