"""Reads around objects that git lacks, as after a crash, a careless copy or a filtered clone."""

import re
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from locator.git import GitFailed, as_input, git, shallow_commits
from locator.workspace import Workspace

_HASH = re.compile(r"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b")
_MOST_MISSING = 50
"""With more, the repository is broken, and to read around each would take long."""


def is_readable(root: Path, name: str) -> bool:
    try:
        git(root, "cat-file", "-p", name)
    except GitFailed:
        return False
    return True


class Damage:
    """Git stops at the first object that it cannot read. Any other failure is raised."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.missing: set[str] = set()

    def record(self, error: GitFailed) -> None:
        """Notes the objects that an error names and git cannot read, or raises it if there are none."""
        named = set(_HASH.findall(str(error)))
        self.missing |= {name for name in named - self.missing if not is_readable(self._workspace.root, name)}
        if not named & self.missing or len(self.missing) > _MOST_MISSING:
            raise error

    def readable(self, names: Collection[str]) -> set[str]:
        """Notes the others as missing."""
        answers = git(self._workspace.root, "cat-file", "--batch-check", stdin=as_input(names)).decode()
        self.missing.update(line.split()[0] for line in answers.splitlines() if line.endswith(" missing"))
        return set(names) - self.missing

    def each(self, run: Callable[[bytes], bytes], lines: bytes) -> bytes:
        """For a command that answers each line of its input: the answers to all that it can."""
        try:
            return run(lines)
        except GitFailed as error:
            self.record(error)
        asked = lines.splitlines(keepends=True)
        halves = (asked[: len(asked) // 2], asked[len(asked) // 2 :]) if len(asked) > 1 else ()
        return b"".join(self.each(run, b"".join(half)) for half in halves)

    def walk(self, *args: str, stdin: bytes = b"") -> bytes:
        """For `log` and `rev-list`. A line of history ends where it can be read no further."""
        try:
            return git(self._workspace.root, *args, stdin=stdin)
        except GitFailed as error:
            self.record(error)
        try:
            with self._ending_at(self._orphans) as option:
                return git(self._workspace.root, *option, *args, stdin=stdin)
        except GitFailed as error:
            self.record(error)
            return error.output

    @cached_property
    def _orphans(self) -> set[str]:
        """The commits with a missing parent. A plain walk names the first that it meets."""
        found: set[str] = set()
        while True:
            try:
                with self._ending_at(found) as option:
                    git(self._workspace.root, *option, "rev-list", "--quiet", "--ignore-missing", "--all")
                return found
            except GitFailed as error:
                self.record(error)
                if not (new := set(_HASH.findall(str(error))) - self.missing - found):
                    return found
                found |= new

    @contextmanager
    def _ending_at(self, commits: Collection[str]) -> Iterator[tuple[str, str]]:
        """The option that makes git treat the repository as a clone that is cut at these commits."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "shallow")
            file.write_bytes(as_input([*shallow_commits(self._workspace.common_dir), *commits]))
            yield "--shallow-file", str(file)
