"""The repository's folder as an earlier commit has it."""

import tomllib
from collections.abc import Iterable, Sequence
from contextlib import suppress

from locator.errors import LocatorError
from locator.git import literal
from locator.history.commits.repository import Repository
from locator.settings import REPOSITORY_FILE
from locator.share.storage.base import MARKER, PARTS, Contents, File, Storage
from locator.text import decode


class Tree(Storage):
    def __init__(self, repository: Repository, commit: str, folder: str) -> None:
        self.url = f"./{folder}"
        wanted = (literal(f"{folder}/{name}") for name in (MARKER, PARTS))
        paths = repository.ask("ls-tree", "-rz", "--name-only", commit, "--", *wanted).split("\0")[:-1]
        paths = [path for path in paths if ".lance/" not in path]
        blobs = repository.blobs(f"{commit}:{path}" for path in paths)
        self._files = {path[len(folder) + 1 :]: data or b"" for path, data in zip(paths, blobs, strict=True)}

    def contents(self) -> Contents:
        return Contents({path: len(data) for path, data in self._files.items()}, False)

    def read(self, path: str) -> bytes:
        return self._files[path]

    def create(self) -> list[File]:
        raise NotImplementedError("A commit cannot be changed.")

    def change(self, add: Iterable[File], remove: Sequence[str]) -> None:
        raise NotImplementedError("A commit cannot be changed.")


def folder_at(repository: Repository, commit: str) -> str:
    """What `sync.source` was then, or ""."""
    (data,) = repository.blobs([f"{commit}:{REPOSITORY_FILE}"])
    with suppress(ValueError, LookupError, TypeError, LocatorError):
        return repository.workspace.relative(tomllib.loads(decode(data or b"") or "")["sync"]["source"])
    return ""
