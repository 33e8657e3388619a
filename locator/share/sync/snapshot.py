"""A remote as it is now: its manifests, and checked access to what they list."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from io import BufferedReader, BytesIO
from typing import TypeVar

from locator.errors import LocatorError
from locator.git import shallow_commits
from locator.identity.marks import is_one_project
from locator.share.formats import wire
from locator.share.formats.manifests import (
    LARGEST_FILE,
    MANIFEST,
    RECORDS,
    Manifest,
    NewerFormat,
    Piece,
    check_format,
    checksum,
    next_part,
    part_of,
)
from locator.share.storage import is_inside
from locator.share.storage.base import MARKER, PARTS, File, Storage, Unreachable
from locator.workspace import Workspace

T = TypeVar("T")
R = TypeVar("R")

_UNTOUCHED = "Nothing was changed."
_AT_ONCE = 8
_FULL_PART = 9000
"""In entries. The Hub refuses a folder of over 10,000."""


class Snapshot:
    def __init__(self, storage: Storage, known: Mapping[str, bytes]) -> None:
        """`known` are manifests that were read before."""
        self.storage = storage
        self.sizes, has_others = storage.contents()
        self._fetched: list[int] = []
        self.exists = MARKER in self.sizes
        if self.exists:
            with self._refusing(MARKER):
                check_format(wire.decode(self._read(MARKER)))
        elif self.sizes:
            raise self._half_copied(MARKER)
        elif has_others:
            raise LocatorError(f"{storage.url} holds other files, and no shared memory. Name an empty place.")
        paths = sorted(filter(MANIFEST.fullmatch, self.sizes))
        unread = [path for path in paths if path not in known]
        self.new_manifests = dict(zip(unread, in_order(self._read, unread), strict=True))
        self.manifests: dict[str, Manifest] = {}
        for path in paths:
            with self._refusing(path):
                self.manifests[path] = Manifest.decode(path, known.get(path) or self.new_manifests[path])
        self.removed = {path for manifest in self.manifests.values() for path in manifest.removes}
        listed = (piece for manifest in self.manifests.values() for piece in manifest.adds)
        self.pieces = {piece.path: piece for piece in listed if piece.path not in self.removed}

    @property
    def bytes_read(self) -> int:
        return sum(self._fetched)

    @property
    def people(self) -> dict[str, str]:
        """Each replica that has pushed, with the person that it named last."""
        last = {part_of(path): manifest.person for path, manifest in self.manifests.items()}
        return {part: [last[one] for one in self._parts(part) if one in last][-1] for part in last}

    def is_in_part_of(self, replica: str, path: str) -> bool:
        return part_of(path) in self._parts(replica)

    def open_part(self, replica: str) -> str:
        """The one that its next push goes to."""
        last = self._parts(replica)[-1]
        return next_part(last) if self._entries[last] >= _FULL_PART else last

    def _parts(self, replica: str) -> list[str]:
        return [replica, *(self._parts(part) if (part := next_part(replica)) in self._entries else ())]

    @cached_property
    def _entries(self) -> Counter[str]:
        """How many files and folders each part has."""
        names = {tuple(path.split("/")[1:3]) for path in self.sizes if path.startswith(f"{PARTS}/")}
        return Counter(name[0] for name in names)

    def require(self) -> None:
        if not self.exists:
            raise Unreachable(
                f"There is no shared memory at {self.storage.url}. Check the address, and that you may read "
                "it. `locator sync REMOTE` creates a remote with its first push."
            )

    def require_project(self, workspace: Workspace, marks: Sequence[str]) -> None:
        if is_one_project(marks, (manifest.project for manifest in self.manifests.values())):
            return
        shallow = bool(shallow_commits(workspace.common_dir))
        # A fork's shallow clone has neither mark, but what it tracks itself is its own.
        if not (shallow and is_inside(self.storage.url)):
            hint = " This clone is shallow: `git fetch --unshallow` brings its root commit." * shallow
            raise LocatorError(
                f"{self.storage.url} holds another project's memory: it has no root commit or origin in "
                f"common with this one.{hint} {_UNTOUCHED}"
            )

    def is_whole(self, piece: Piece) -> bool:
        return all(path in self.sizes for path in piece.files)

    def files(self, piece: Piece) -> list[File]:
        found = []
        for path, expected in piece.files.items():
            if path not in self.sizes:
                raise self._half_copied(path)
            data = self._read(path)
            if piece.holds == RECORDS and checksum(data) != expected:
                data = _as_written(data)
            if checksum(data) != expected:
                raise LocatorError(
                    f"{self.storage.url}: {path} has a bad checksum, so it is half copied or damaged. "
                    f"Let the copy finish, or restore the file. {_UNTOUCHED}"
                )
            found.append((path, data))
        return found

    def records(self, piece: Piece) -> list[wire.Record]:
        found = []
        for number, line in enumerate(self.files(piece)[0][1].splitlines(), 1):
            with self._refusing(f"line {number} of {piece.path}"):
                found.append(wire.checked(line, wire.SHARED))
        return found

    def _read(self, path: str) -> bytes:
        if self.sizes[path] > LARGEST_FILE:
            raise LocatorError(
                f"{self.storage.url}: {path} is over {LARGEST_FILE >> 20} MB, which locator never writes. "
                f"Restore the file. {_UNTOUCHED}"
            )
        data = self.storage.read(path)
        self._fetched.append(len(data))
        # A dataset of vectors has a JSON file too, whose checksum is of its exact bytes.
        return _as_written(data) if path.endswith(".json") and ".lance/" not in path else data

    def _half_copied(self, path: str) -> LocatorError:
        return LocatorError(
            f"{self.storage.url} is half copied: {path} is missing. Let the copy finish, or restore the "
            f"file. {_UNTOUCHED}"
        )

    @contextmanager
    def _refusing(self, place: str) -> Iterator[None]:
        try:
            yield
        except NewerFormat as error:
            raise LocatorError(f"{self.storage.url} {error}. Upgrade locator. {_UNTOUCHED}") from None
        except wire.Malformed as error:
            raise LocatorError(
                f"{self.storage.url}: {place} is refused: {error}. If it is still being copied, let that "
                f"finish; otherwise restore the file. {_UNTOUCHED}"
            ) from None


def _as_written(data: bytes) -> bytes:
    """Git may have converted its line ends, or an editor its encoding."""
    return b"".join(line + b"\n" for line in wire.lines_of(BufferedReader(BytesIO(data))) if line)


def in_order(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """A few at a time, since each may wait on the network and be large."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for start in range(0, len(items), _AT_ONCE):
            yield from pool.map(work, items[start : start + _AT_ONCE])
