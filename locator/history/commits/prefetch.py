"""In a blobless clone, gets what a question needs in one request. Git would make one for each blob."""

import os
from collections.abc import Iterable
from contextlib import suppress

from locator.git import GitFailed, as_input, literal
from locator.history.commits.log import Changed
from locator.history.commits.repository import Repository

_QUIETLY = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc")


def prefetch_changes(repository: Repository, files: Iterable[Changed]) -> None:
    """Both sides of each change."""
    if repository.is_partial:
        allowed = (file for file in files if not repository.deny.denies(file.path))
        _fetch(repository, {blob for file in allowed for blob in file.blobs})


def prefetch_versions(repository: Repository, revision: str, paths: Iterable[str]) -> None:
    """Every version of these files, up to a commit."""
    wanted = ("--full-history", revision, "--", *map(literal, paths))
    listing = repository.ask("rev-list", "--objects", "--missing=print", *wanted)
    _fetch(repository, {line[1:] for line in listing.split("\n") if line.startswith("?")})


def _fetch(repository: Repository, blobs: set[str]) -> None:
    """As git itself asks. It does not connect if it has them all. A failure shows when they are read."""
    if blobs and os.environ.get("GIT_NO_LAZY_FETCH", "0") in ("0", "false"):
        fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *_QUIETLY, "--filter=blob:none", "--stdin")
        with suppress(GitFailed):
            repository.run(*fetch, "--", repository.promisor, stdin=as_input(sorted(blobs)))
