"""From present lines to the commits that wrote them, past those that only moved or reformatted them."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from locator.git import GitFailed
from locator.history.commits.diffs import Diffs, unquoted
from locator.history.commits.lines import MIN_TELLING, aligned, essence, ranges, split_lines
from locator.history.commits.log import read_commits
from locator.history.commits.moves import Moves, Place
from locator.history.commits.prefetch import prefetch_versions
from locator.history.commits.replay import Revision, replay, revisions
from locator.history.commits.repository import Repository
from locator.text import decode, read_text

IGNORED_REVISIONS = ".git-blame-ignore-revs"
UNCOMMITTED = ""
_MAX_HOPS = 12
_MAX_RANGES = 200
_SPLIT_SHARE = 1 / 3
_MANY_LINES = 100
_LONG_HISTORY = 300
"""Commits of one file. Each `blame` then takes about a second."""
_BLAMES_IN_A_LONG_HISTORY = 2
_DIFFS_IN_A_LONG_HISTORY = 16


class Origin(NamedTuple):
    """A line as the commit that wrote it has it."""

    sha: str
    path: str
    line: int
    old_path: str = ""
    """The file's name before that commit."""


class Tracer:
    """For one question."""

    def __init__(self, repository: Repository, diffs: Diffs) -> None:
        self._repository = repository
        self._diffs = diffs
        self._sources: dict[tuple[str, str], dict[int, Place]] = {}
        self._ignoring = (repository.root / IGNORED_REVISIONS).is_file()
        self._fetched: set[str] = set()
        self.long_history: list[Revision] = []
        """Of the file that was traced, where it is too long to look for every move from another file."""
        self.notes: list[str] = []

    def trace(self, path: str, numbers: Iterable[int], text: str | None) -> dict[int, Origin]:
        """The origin of each line of the file on disk, or of `text` in its place.

        A line whose past git cannot read is left out.
        """
        origins = {number: Origin(UNCOMMITTED, path, number) for number in numbers}
        if not origins or not self._repository.head:
            return {} if self._repository.damage.missing else origins
        try:
            origins = self._first_origins(path, origins, text)
        except GitFailed as error:
            if "no such path" not in str(error):
                raise
        self._follow(origins)
        return origins

    def trace_from(self, revision: str, path: str, line: int) -> Origin | None:
        """The origin of a line as that commit has it."""
        origins = self._blame(revision, path, [line], None)
        self._follow(origins)
        return origins.get(line)

    def _first_origins(self, path: str, unknown: dict[int, Origin], text: str | None) -> dict[int, Origin]:
        head, many = self._repository.head, len(unknown) >= _MANY_LINES
        stored = self._repository.blobs([f"{head}:{path}"])[0] if many or text is not None else None
        committed = decode(stored or b"") or ""
        # Git compares bytes, so it would not know decoded text for a file in another encoding.
        if not stored or not committed or not (many or committed.encode() != stored):
            return self._blame(None, path, unknown, text)
        lines = split_lines(read_text(self._repository.root / path) if text is None else text)
        same, last = aligned(split_lines(committed), lines), stored.count(b"\n") + 1
        there = {number: min(same[number], last) for number in unknown if number in same}
        wanted = set(there.values())
        found = self._replay(path, wanted) if many and wanted and b"\0" not in stored else {}
        found |= self._blame(head, path, wanted - found.keys(), None)
        typed = {number: origin for number, origin in unknown.items() if number not in there}
        return typed | {number: found[line] for number, line in there.items() if line in found}

    def _replay(self, path: str, numbers: set[int]) -> dict[int, Origin]:
        """Empty where git lacks an object: `blame` reads as far as it can."""
        repository = self._repository
        self._prefetch(repository.head, path)
        past = revisions(repository, repository.head, path)
        if not past or repository.damage.missing:
            return {}
        try:
            traced = list(replay(repository, past, numbers, self.ignored))
        except GitFailed as error:
            repository.damage.record(error)
            return {}
        self.long_history = past if len(past) > _LONG_HISTORY else []
        origins = {n: Origin(one.sha, one.path, line, one.old_path) for n, one, line in traced}
        # What no parent of a merge has may have come in under another name, which `blame` finds.
        commits = read_commits(repository, (one.sha for _, one, _ in traced))
        for merge in {one for _, one, _ in traced if len(commits[one.sha].parents) > 1}:
            lines = {n: line for n, one, line in traced if one is merge}
            found = self._blame(merge.sha, merge.path, lines.values(), None)
            origins |= {n: found[line] for n, line in lines.items() if line in found}
        return origins

    def _follow(self, origins: dict[int, Origin]) -> None:
        """Sends moved lines further back. In a long history, only the largest moves."""
        waiting = [number for number, origin in origins.items() if origin.sha]
        blames_left = _BLAMES_IN_A_LONG_HISTORY if self.long_history else sys.maxsize
        for _ in range(_MAX_HOPS):
            moves = self._moves({number: origins[number] for number in waiting})
            largest = sorted(moves, key=lambda key: len(moves[key]), reverse=True)[:blames_left]
            blames_left -= len(largest)
            waiting = [number for key in largest for number in moves[key]]
            for sha, path in largest:
                lines = moves[sha, path]
                earlier = self._blame(self._diffs.commit(sha).parents[0], path, lines.values(), None)
                origins |= {number: earlier[line] for number, line in lines.items() if line in earlier}
            if len(largest) < len(moves):
                self.notes.append(
                    "This file's history is long, so smaller moves from other files were not followed. "
                    "Ask about fewer lines to follow them."
                )
                return

    def _moves(self, origins: dict[int, Origin]) -> dict[tuple[str, str], dict[int, int]]:
        """By the commit that moved them and the file that they came from, the lines' numbers there."""
        sizes = Counter(origin.sha for origin in origins.values())
        commits = dict(sizes.most_common(_DIFFS_IN_A_LONG_HISTORY if self.long_history else None))
        self._diffs.load(commits)
        moves: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for number, (sha, path, line, old_path) in origins.items():
            if sha in commits and (source := self.moved(sha, path, old_path).get(line)):
                moves[sha, source[0]][number] = source[1]
        return moves

    def moved(self, sha: str, path: str, old_path: str) -> dict[int, Place]:
        """The lines of a file that the commit only moved or reformatted, and where they stood before."""
        if (sha, path) not in self._sources:
            diff = self._diffs.of(sha, [path, old_path or path])
            file = next((file for file in diff if file.path == path), None)
            sources = Moves(diff).sources(file) if file else {}
            if file and sources and not file.old_path:
                sources = self._split_off(sha, file.runs[0].added, sources) | sources
            self._sources[sha, path] = sources
        return self._sources[sha, path]

    def _split_off(self, sha: str, lines: list[str], moved: dict[int, Place]) -> dict[int, Place]:
        """A new file that was split off another also has lines, such as imports, that stay in both."""
        ((path, count),) = Counter(path for path, _ in moved.values()).most_common(1)
        if count < _SPLIT_SHARE * len(lines):
            return {}
        before = self._repository.lines_at(f"{sha}^", path)
        same = aligned(before, lines).items()
        return {new: (path, old) for new, old in same if len(essence(lines[new - 1])) >= MIN_TELLING}

    @property
    def ignored(self) -> set[str]:
        """The commits that the repository asks us to look through."""
        listed = (self._repository.root / IGNORED_REVISIONS).read_bytes() if self._ignoring else b""
        return set(re.findall(r"^[0-9a-f]{40,64}", listed.decode(errors="replace"), re.M))

    def _prefetch(self, revision: str, path: str) -> None:
        if self._repository.is_partial and path not in self._fetched:
            names = {path, *(one.path for one in revisions(self._repository, revision, path))}
            self._fetched |= names
            prefetch_versions(self._repository, revision, names)

    def _blame(
        self, revision: str | None, path: str, numbers: Iterable[int], text: str | None
    ) -> dict[int, Origin]:
        if not (wanted := set(numbers)):
            return {}
        self._prefetch(revision or self._repository.head, path)
        spans = ranges(wanted)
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
