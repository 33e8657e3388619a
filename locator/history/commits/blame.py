"""From present lines to the commits that wrote them, past those that only moved or reformatted them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from locator.git import GitFailed
from locator.history.commits.diffs import Diffs, unquoted
from locator.history.commits.moves import Moves, Place
from locator.history.commits.repository import Repository

IGNORED_REVISIONS = ".git-blame-ignore-revs"
UNCOMMITTED = ""
_MAX_HOPS = 12
_MAX_RANGES = 200


class Origin(NamedTuple):
    """A line as the commit that wrote it has it."""

    sha: str
    path: str
    line: int
    old_path: str = ""
    """The file's name before that commit."""


def ranges(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Neighbouring numbers as (first, last)."""
    ordered = sorted(numbers)
    start = 0
    for at, number in enumerate(ordered):
        if at + 1 == len(ordered) or ordered[at + 1] > number + 1:
            yield ordered[start], number
            start = at + 1


class Tracer:
    def __init__(self, repository: Repository, diffs: Diffs) -> None:
        self._repository = repository
        self._diffs = diffs
        self._sources: dict[tuple[str, str], dict[int, Place]] = {}
        self._ignoring = (repository.root / IGNORED_REVISIONS).is_file()
        self.notes: list[str] = []

    def trace(self, path: str, numbers: Iterable[int], text: str | None) -> dict[int, Origin]:
        """The origin of each line of the file on disk, or of `text` in its place.

        A line whose past git cannot read is left out.
        """
        origins = {number: Origin(UNCOMMITTED, path, number) for number in numbers}
        if not origins or not self._repository.head:
            return {} if self._repository.damage.missing else origins
        try:
            origins = self._blame(None, path, origins, text)
        except GitFailed as error:
            if "no such path" not in str(error):
                raise
        waiting = [number for number, origin in origins.items() if origin.sha]
        for _ in range(_MAX_HOPS):
            waiting = self._hop(origins, waiting)
        return origins

    def _hop(self, origins: dict[int, Origin], waiting: list[int]) -> list[int]:
        """Sends carried lines one step further back, and returns them."""
        self._diffs.load({origins[number].sha for number in waiting})
        moves: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for number in waiting:
            sha, path, line, old_path = origins[number]
            if source := self.moved(sha, path, old_path).get(line):
                moves[sha, source[0]][number] = source[1]
        for (sha, path), lines in moves.items():
            earlier = self._blame(self._diffs.commit(sha).parents[0], path, lines.values(), None)
            origins |= {number: earlier[line] for number, line in lines.items() if line in earlier}
        return [number for lines in moves.values() for number in lines]

    def moved(self, sha: str, path: str, old_path: str) -> dict[int, Place]:
        """The lines of a file that the commit only moved or reformatted, and where they stood before."""
        if (sha, path) not in self._sources:
            diff = self._diffs.of(sha, [path, old_path or path])
            file = next((file for file in diff if file.path == path), None)
            self._sources[sha, path] = Moves(diff).sources(file) if file else {}
        return self._sources[sha, path]

    @property
    def ignored(self) -> set[str]:
        """The commits that the repository asks us to look through."""
        listed = (self._repository.root / IGNORED_REVISIONS).read_bytes() if self._ignoring else b""
        return set(re.findall(r"^[0-9a-f]{40,64}", listed.decode(errors="replace"), re.M))

    def _blame(
        self, revision: str | None, path: str, numbers: Iterable[int], text: str | None
    ) -> dict[int, Origin]:
        wanted = set(numbers)
        spans = list(ranges(wanted))
        if len(spans) > _MAX_RANGES:
            spans = [(spans[0][0], spans[-1][1])]
        options = ["blame", "--incremental", "-w", "--no-textconv", "--no-ignore-revs-file"]
        options += [f"-L{start},{end}" for start, end in spans]
        options += [revision] if revision else [] if text is None else ["--contents", "-"]
        ignoring = ["--ignore-revs-file", IGNORED_REVISIONS] if self._ignoring else []
        content = (text or "").encode(errors="replace")
        try:
            answer = self._run([*options, *ignoring, "--", path], content)
        except GitFailed:
            if not ignoring:
                raise
            answer = self._run([*options, "--", path], content)
            self._ignoring = False
            self.notes.append(f"{IGNORED_REVISIONS} was not used: each line must be one full commit hash.")
        return {number: origin for number, origin in _parse(answer) if number in wanted}

    def _run(self, args: list[str], content: bytes) -> bytes:
        try:
            return self._repository.run(*args, stdin=content)
        except GitFailed as error:
            self._repository.damage.record(error)
            return error.output


def _parse(answer: bytes) -> Iterator[tuple[int, Origin]]:
    lines = iter(answer.split(b"\n")[:-1])
    for head in lines:
        sha, source, final, count = head.decode().split()
        old_path = ""
        for line in lines:
            if line.startswith(b"previous "):
                old_path = unquoted(line.split(b" ", 2)[2])
            elif line.startswith(b"filename "):
                path, commit = unquoted(line[9:]), sha if sha.strip("0") else UNCOMMITTED
                for i in range(int(count)):
                    line_there = int(source if commit else final) + i
                    yield int(final) + i, Origin(commit, path, line_there, old_path)
                break
