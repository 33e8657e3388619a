"""Commits and the files that they changed, read in bulk."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from locator.git import as_input
from locator.history.commits.repository import Repository

FORMAT = "--format=%H%x00%P%x00%aN%x00%aI%x00%at%x00%ct%x00%B%x00"
FIELDS = FORMAT.count("%x00")


@dataclass(frozen=True)
class Commit:
    """As git holds it: the message is not redacted."""

    sha: str
    parents: tuple[str, ...]
    author: str
    date: str
    authored: float
    committed: float
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()

    @classmethod
    def parse(cls, fields: list[bytes]) -> "Commit":
        sha, parents, author, date, authored, committed, message = (
            field.decode(errors="replace") for field in fields
        )
        written, recorded = (float(time) if time.isdigit() else 0.0 for time in (authored, committed))
        return cls(sha.split()[-1], tuple(parents.split()), author, date, written, recorded, message.strip())


class Changed(NamedTuple):
    path: str
    status: str
    """Git's letter: A, M, D, R or T."""
    old_path: str = ""
    unchanged: bool = False
    """Whether the content stayed the same, as in a plain rename."""
    blobs: tuple[str, ...] = ()
    """The hashes of its content before and after."""


def read_commits(repository: Repository, shas: Iterable[str]) -> dict[str, Commit]:
    """Without any that git cannot read."""
    if not (wanted := as_input(dict.fromkeys(shas))):
        return {}
    fields = repository.each("rev-list", "--no-walk=unsorted", FORMAT, "--stdin", stdin=wanted).split(b"\0")
    commits = (Commit.parse(fields[at : at + FIELDS]) for at in range(0, len(fields) - FIELDS, FIELDS))
    return {commit.sha: commit for commit in commits}


def against_first_parent(commits: Iterable[Commit]) -> bytes:
    """Input for `git diff-tree --stdin`."""
    return as_input(" ".join((commit.sha, *commit.parents[:1])) for commit in commits)


def changed_files(repository: Repository, commits: Iterable[Commit]) -> dict[str, list[Changed]]:
    """By commit, denied paths included. Only trees are read, so a rename is a D and an A."""
    if not (wanted := against_first_parent(commits)):
        return {}
    options = ("--stdin", "--always", "--root", "-r", "-z", "--raw", "--no-renames")
    return dict(parse_raw(repository.each("diff-tree", *options, stdin=wanted)))


def parse_raw(data: bytes) -> Iterator[tuple[str, list[Changed]]]:
    """Reads `git diff-tree --stdin --always --raw -z`."""
    words = iter(data.split(b"\0")[:-1])
    sha = ""
    files: list[Changed] = []
    for word in words:
        if not word.startswith(b":"):
            if sha:
                yield sha, files
            sha, files = word.decode(), []
            continue
        *modes, before, after, status = word[1:].decode().split(" ")
        sides = zip(modes, (before, after), strict=False)
        blobs = tuple(name for mode, name in sides if mode.startswith(("10", "12")))
        old_path = os.fsdecode(next(words)) if status[0] in "RC" else ""
        files.append(Changed(os.fsdecode(next(words)), status[0], old_path, before == after, blobs))
    if sha:
        yield sha, files
