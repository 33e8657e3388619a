"""A remote in a folder: on a synced drive, or tracked in the repository."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from locator.errors import LocatorError
from locator.share.storage.base import MARKER, PARTS, Contents, File, Storage, Unreachable
from locator.store.files import write_atomically

# Wherever the folder is tracked: git keeps every file as it is, and none is indexed as code.
_FOR_GIT = [
    (".gitattributes", b"* -text linguist-generated\n"),
    (".gitignore", b"!*\n*.tmp\n.DS_Store\n"),
    (".locatorignore", b"*\n"),
]


class Folder(Storage):
    def __init__(self, url: str, top: Path) -> None:
        self.url = url
        self._top = top

    def contents(self) -> Contents:
        with self._explained():
            try:
                names = os.listdir(self._top)
            except FileNotFoundError:
                return Contents({}, False)
            sizes = dict(size for name in (MARKER, PARTS) if name in names for size in self._sizes(name))
        return Contents(sizes, any(name not in (MARKER, PARTS) and name[0] != "." for name in names))

    def read(self, path: str) -> bytes:
        with self._explained():
            return (self._top / path).read_bytes()

    def create(self) -> list[File]:
        with self._explained():
            self._top.mkdir(parents=True, exist_ok=True)
        return [(name, data) for name, data in _FOR_GIT if not os.path.lexists(self._top / name)]

    def change(self, add: Iterable[File], remove: Sequence[str]) -> None:
        with self._explained():
            for path, data in add:
                write_atomically(self._top / path, data)
            for path in remove:
                (self._top / path).unlink(missing_ok=True)
                with suppress(OSError):
                    for folder in Path(path).parents[:-2]:
                        (self._top / folder).rmdir()

    def _sizes(self, start: str) -> Iterator[tuple[str, int]]:
        pending = [start]
        while pending:
            path = pending.pop()
            # Another machine may be at work in it.
            with suppress(FileNotFoundError):
                found = os.lstat(self._top / path)
                if stat.S_ISDIR(found.st_mode):
                    pending += [f"{path}/{name}" for name in os.listdir(self._top / path)]
                elif stat.S_ISREG(found.st_mode):
                    yield path, found.st_size
                else:
                    raise LocatorError(
                        f"{self.url}/{path} is a link or a special file, and may lead outside the remote. "
                        "Remove it. Nothing was changed."
                    )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unreachable(
                f"Cannot use the folder {self.url}: {error.strerror}. Check that it is mounted, its "
                "permissions and free space."
            ) from None
