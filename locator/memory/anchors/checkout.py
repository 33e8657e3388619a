"""The files and branches of the working tree or of one commit. Needs no index, and writes nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from locator.errors import LocatorError
from locator.git import GitFailed, commit_named, git, git_line
from locator.text import decode, storable
from locator.workspace import Workspace

if TYPE_CHECKING:
    from locator.code.indexing.policy import Policy
    from locator.memory.anchors.fingerprints import Source

TRUNKS = ("main", "master", "trunk", "develop", "dev")
"""Branches that others start from. Lagging behind one does not make its older memories unmerged."""


class Place(NamedTuple):
    path: str
    start_line: int
    end_line: int
    name: str
    same: bool


class Checkout:
    """Remembers what it has read, so make one for each question."""

    def __init__(self, workspace: Workspace, commit: str = "", buffers: dict[str, str] | None = None) -> None:
        self.workspace, self._commit = workspace, commit
        self._texts: dict[str, str | None] = dict(buffers or {})
        self._sources: dict[str, Source] = {}
        self._redacted: dict[str, Source] = {}
        self._unfetched: set[str] = set()
        self._forks: dict[str, str] = {}
        self._held: dict[str, bool] = {}
        self._earlier: dict[str, Checkout] = {}

    @classmethod
    def at(cls, workspace: Workspace, revision: str) -> Checkout:
        if not (commit := commit_named(workspace.root, revision)):
            raise LocatorError(f"{revision!r} is not a commit here. In a shallow clone, fetch it first.")
        return cls(workspace, commit)

    @cached_property
    def branch(self) -> str:
        if self._commit or not self.workspace.git_dir:
            return ""
        head = (self.workspace.git_dir / "HEAD").read_text("utf-8", "replace").strip()
        name = head.removeprefix("ref: refs/heads/")
        # With reftable, the file is only a placeholder.
        return storable(self._git("branch", "--show-current")) if name in (head, ".invalid") else name

    @cached_property
    def head(self) -> str:
        return self._commit or self._git("rev-parse", "--verify", "--quiet", "HEAD")

    @cached_property
    def policy(self) -> Policy:
        from locator.code.indexing.policy import Policy  # noqa: PLC0415

        return Policy(self.workspace.settings)

    def text(self, path: str) -> str | None:
        """Not yet redacted. None for a file that is missing, denied, binary or too large."""
        if path not in self._texts:
            data = None if self.policy.refusal(path) else self._read(path)
            self._texts[path] = None if data is None or len(data) > self.policy.max_bytes else decode(data)
        return self._texts[path]

    def source(self, path: str) -> Source | None:
        """With its secrets, so only to compare with: store and show what `redacted` gives."""
        from locator.memory.anchors.fingerprints import Source  # noqa: PLC0415

        if path not in self._sources and (text := self.text(path)) is not None:
            self._sources[path] = Source(path, text)
        return self._sources.get(path)

    def redacted(self, path: str) -> Source | None:
        from locator.memory.anchors.fingerprints import Source  # noqa: PLC0415
        from locator.privacy.redact import redact  # noqa: PLC0415

        if path not in self._redacted and (source := self.source(path)):
            text = redact(source.text)
            self._redacted[path] = source if text == source.text else Source(path, text)
        return self._redacted.get(path)

    def is_out_of_reach(self, path: str) -> bool:
        """Whether a sparse checkout leaves the file out, and a partial clone has not fetched it either."""
        return self.text(path) is None and path in self._unfetched

    def holding(self, words: Sequence[str]) -> Iterator[str]:
        """The files that have all of these words."""
        if not words:
            return
        if self._commit:
            yield from self._grep(words, self._commit)
        elif not self.workspace.has_git:
            yield from self._grep(words, "--no-index", "--exclude-standard")
        else:
            yield from self._grep(words, "--untracked")
            # In a partial clone, git would fetch every file to search it.
            if self._left_out and not self._git("config", "--get-regexp", r"^remote\..*\.promisor$"):
                yield from (path for path in self._grep(words, "--cached") if path in self._left_out)

    def parted_from(self, branch: str, commit: str) -> Checkout | None:
        """Where we left the branch on which something was recorded at `commit`, unless it has been merged."""
        if not branch or branch == self.branch or not self.head:
            return None
        if branch not in self._forks:
            tip = self._tips.get(branch, "")
            fork = self._git("merge-base", self.head, tip) if tip else ""
            self._forks[branch] = "" if fork == tip else fork
        if not (fork := self._forks[branch]):
            return None
        if (commit != fork or branch in TRUNKS) and self._holds(commit):
            return None
        return self._earlier.setdefault(fork, Checkout(self.workspace, fork))

    def _grep(self, words: Sequence[str], *within: str) -> list[str]:
        patterns = [part for word in words for part in ("-e", word)]
        try:
            listing = git(
                self.workspace.root, "grep", "-lzIFw", "--no-color", "--all-match", *patterns, *within
            )
        except GitFailed:
            return []
        return [os.fsdecode(name).removeprefix(f"{self._commit}:") for name in listing.split(b"\0") if name]

    @cached_property
    def _left_out(self) -> set[str]:
        """The files that are tracked, but not in a sparse checkout."""
        git_dir = self.workspace.git_dir
        if not git_dir or not (git_dir / "info" / "sparse-checkout").exists():
            return set()
        return {row[2:] for row in self._git("ls-files", "-tz").split("\0") if row.startswith("S ")}

    def _holds(self, commit: str) -> bool:
        if commit not in self._held:
            self._held[commit] = not commit or self._git("merge-base", self.head, commit) == commit
        return self._held[commit]

    @cached_property
    def _tips(self) -> dict[str, str]:
        """By branch name. A local branch wins over a remote's."""
        listing = self._git("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes")
        rows = (line.split(" ", 1) for line in reversed(listing.splitlines()))
        return {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]: sha for sha, ref in rows}

    def _git(self, *args: str) -> str:
        return git_line(self.workspace.root, *args) if self.workspace.has_git else ""

    def _read(self, path: str) -> bytes | None:
        from locator.code.indexing.source import Unusable, read_bytes  # noqa: PLC0415

        root = self.workspace.root
        try:
            if self._commit:
                return git(root, "cat-file", "blob", f"{self._commit}:{path}")
            if os.path.isfile(root / path):
                return read_bytes(str(root), path, self.policy.max_bytes)
        except (GitFailed, Unusable):
            return None
        return self._read_left_out(path) if path in self._left_out else None

    def _read_left_out(self, path: str) -> bytes | None:
        try:
            return git(self.workspace.root, "-c", "protocol.allow=never", "cat-file", "blob", f":0:{path}")
        except GitFailed:
            self._unfetched.add(path)
            return None
