"""What commits added and removed, line by line."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from locator.git import GitFailed, literal
from locator.history.commits.log import Changed, Commit, against_first_parent, changed_files, read_commits
from locator.history.commits.prefetch import prefetch_changes
from locator.history.commits.repository import Repository
from locator.text import decode

MAX_FILES = 150
"""Of a larger commit only the files asked about are read."""
_MAX_NET_FILES = 1000
_MAX_BLOB = "core.bigFileThreshold=2m"  # Git treats larger files as binary, and prints no lines.
_PATCH = ("--stdin", "--always", "--root", "-r", "-M", "-p", "-U0", "--no-ext-diff", "--no-textconv")
_COMMIT_LINE = re.compile(rb"^([0-9a-f]{40}|[0-9a-f]{64})$", re.M)
_HUNK = re.compile(rb"@@ -(\d+)(?:,\d+)? \+(\d+)")


@dataclass
class Run:
    """Lines that replace others, with no unchanged line among them."""

    old_start: int
    new_start: int
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)


@dataclass
class FileDiff:
    path: str = ""
    old_path: str = ""
    """Empty for a new file."""
    runs: list[Run] = field(default_factory=list)

    def applied_to(self, before: Sequence[str]) -> list[str]:
        gone = {n for run in self.runs for n in range(run.old_start, run.old_start + len(run.removed))}
        lines = [line for number, line in enumerate(before, 1) if number not in gone]
        for run in self.runs:
            lines[run.new_start - 1 : run.new_start - 1] = run.added
        return lines

    def losing(self, numbers: range) -> "FileDiff":
        """Only the removal of these lines of the old file."""
        lost = [
            text for run in self.runs for n, text in enumerate(run.removed, run.old_start) if n in numbers
        ]
        return FileDiff(self.path, self.old_path, [Run(numbers.start, 0, lost)])


class Diffs:
    """Reads each commit once, and many in one call. Denied files are never part of a diff."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._commits: dict[str, Commit] = {}
        self._files: dict[str, list[Changed]] = {}
        self._whole: dict[str, list[FileDiff]] = {}
        self._partial: dict[tuple[str, tuple[str, ...]], list[FileDiff]] = {}

    def load(self, shas: Iterable[str]) -> None:
        commits = read_commits(self._repository, (sha for sha in shas if sha not in self._commits))
        self._commits |= commits
        denies = self._repository.deny.denies
        plain = []
        changed = changed_files(self._repository, commits.values())
        if small := [file for files in changed.values() if len(files) <= MAX_FILES for file in files]:
            prefetch_changes(self._repository, small)
        for sha, files in changed.items():
            self._files[sha] = allowed = [file for file in files if not denies(file.path)]
            if len(allowed) > MAX_FILES:
                continue
            if len(allowed) == len(files):
                plain.append(commits[sha])
            else:
                self._whole[sha] = self._read_paths(sha, [file.path for file in allowed])
        self._whole |= self._read(plain, ())

    def commit(self, sha: str) -> Commit:
        self.load([sha])
        if sha not in self._commits:
            raise GitFailed(f"Git cannot read the commit {sha}. `git fsck` lists what it lacks.")
        return self._commits[sha]

    def files(self, sha: str) -> list[Changed]:
        """Empty where git lacks a tree of the commit or of its parent."""
        return self._files.get(self.commit(sha).sha, [])

    def of(self, sha: str, paths: Sequence[str] = ()) -> list[FileDiff]:
        """All of a commit. If it is large, just `paths`, or else its first files."""
        files = self.files(sha)
        if sha in self._whole or not files:
            return self._whole.get(sha, [])
        wanted = tuple(sorted(set(paths))) or tuple(file.path for file in files[:MAX_FILES])
        if (sha, wanted) not in self._partial:
            allowed = [path for path in wanted if not self._repository.deny.denies(path)]
            self._partial[sha, wanted] = self._read_paths(sha, allowed)
        return self._partial[sha, wanted]

    def net(self, base: str, tip: str, shas: Iterable[str]) -> list[FileDiff]:
        """From `base` to `tip`, in the files that these commits changed."""
        paths = list(dict.fromkeys(file.path for sha in shas for file in self.files(sha)))[:_MAX_NET_FILES]
        whole = replace(self.commit(tip), parents=(base,) if base else ())
        return self._read([whole], paths).get(tip, []) if paths else []

    def _read_paths(self, sha: str, paths: Sequence[str]) -> list[FileDiff]:
        return self._read([self._commits[sha]], paths).get(sha, []) if paths else []

    def _read(self, commits: Sequence[Commit], paths: Sequence[str]) -> dict[str, list[FileDiff]]:
        if not commits:
            return {}
        command = ("-c", _MAX_BLOB, "diff-tree", *_PATCH, "--", *map(literal, paths))
        return dict(parse_patches(self._repository.each(*command, stdin=against_first_parent(commits))))


def parse_patches(data: bytes) -> Iterator[tuple[str, list[FileDiff]]]:
    """Reads patches, each under a line that holds only its commit's hash."""
    parts = _COMMIT_LINE.split(data)
    for sha, patch in zip(parts[1::2], parts[2::2], strict=True):
        files = map(_file_diff, patch.split(b"\ndiff --git ")[1:])
        yield sha.decode(), [file for file in files if file.runs]


def unquoted(name: bytes) -> str:
    """A path as git prints it where it cannot use NULs."""
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)


def _file_diff(patch: bytes) -> FileDiff:
    header, *hunks = patch.split(b"\n@@ ")
    file = FileDiff()
    for line in header.split(b"\n"):
        if line.startswith((b"--- ", b"+++ ")) and line[4:] != b"/dev/null":
            file.path = unquoted(line[4:].removesuffix(b"\t"))[2:]
            if line.startswith(b"-"):
                file.old_path = file.path
    for hunk in hunks:
        head, _, body = hunk.partition(b"\n")
        if starts := _HUNK.match(b"@@ " + head):
            file.runs += _runs(int(starts[1]), int(starts[2]), _lines(body))
    return file


def _lines(body: bytes) -> list[str]:
    try:
        return body.decode().split("\n")
    except UnicodeDecodeError:
        return (decode(body) or "").split("\n")


def _runs(old: int, new: int, lines: list[str]) -> list[Run]:
    runs = [Run(old, new)]
    for line in lines:
        run, mark = runs[-1], line[:1]
        if mark == "+":
            run.added.append(line[1:])
        elif mark == "-":
            run.removed.append(line[1:])
        elif mark == " ":
            runs.append(Run(run.old_start + len(run.removed) + 1, run.new_start + len(run.added) + 1))
    return [run for run in runs if run.added or run.removed]
