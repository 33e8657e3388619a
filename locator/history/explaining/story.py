"""Which commits tell the story of a span, a symbol or a file."""

import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from locator.git import as_input, literal
from locator.history.commits import messages
from locator.history.commits.blame import Origin, Tracer
from locator.history.commits.diffs import Diffs, FileDiff, parse_patches
from locator.history.commits.lines import aligned, essence
from locator.history.commits.log import Commit, parse_raw, read_commits
from locator.history.commits.moves import Moves, Place
from locator.history.commits.prefetch import prefetch_changes
from locator.history.commits.repository import Repository
from locator.history.explaining.cosmetic import before_cosmetic
from locator.history.explaining.targets import Lines, MissingSymbol
from locator.history.results import Part, Span

T = TypeVar("T")
_MAX_EXAMINED = 60
"""Older commits are not checked for having only reformatted."""
_MAX_COSMETIC = 8
_FILLER = re.compile(r"(?:[\s(){}\[\];,]|end\b)*")
_REMOVAL_BATCH = 300
_REMOVAL_SECONDS = 10
_ONLY_HERE = "{} is deleted in the working tree, and that is not committed."
_MOVED = "{} is moved to {}, and that is not committed."
_LOG = ("--no-merges", "--format=%H", "--no-ext-diff", "--no-textconv", "--no-notes", "--no-decorate")


@dataclass
class Step:
    """One commit's part in a story."""

    sha: str
    part: Part = "changed"
    lines: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    """What it wrote of the target, by path, as numbered in that commit. An empty set is the whole file."""
    present: list[int] = field(default_factory=list)
    """The target's present lines that come from it."""
    reverted_by: str | None = None
    removed: range | None = None
    """For a removed symbol, its lines in the parent commit."""
    committed: float = 0.0
    cosmetic: str = ""
    """What it changed, if that left the line's meaning as it was."""


def surviving(origins: dict[int, Origin]) -> dict[str, Step]:
    steps: dict[str, Step] = {}
    for number, origin in sorted(origins.items()):
        step = steps.setdefault(origin.sha, Step(origin.sha, "changed" if origin.sha else "uncommitted"))
        step.lines[origin.path].add(origin.line)
        step.present.append(number)
    return steps


class Story:
    def __init__(self, repository: Repository, diffs: Diffs, tracer: Tracer) -> None:
        self._repository = repository
        self._diffs = diffs
        self._tracer = tracer
        self.notes: list[str] = []

    def of_lines(self, target: Lines, text: str | None) -> list[Step]:
        """Oldest first, and uncommitted lines last."""
        span = target.span
        numbers = range(span.start_line, span.end_line + 1)
        # Blank lines and block ends tell nothing, and belong to whoever last pushed them about.
        worded = [number for number in numbers if not _FILLER.fullmatch(target.lines[number - 1])]
        origins = self._tracer.trace(span.path, worded or numbers, text)
        if target.kind == "line" and (origin := origins.get(span.start_line)) and origin.sha:
            return self._of_line(origin, span.start_line)
        steps = surviving(origins)
        uncommitted = [steps.pop("")] if "" in steps else []
        if target.kind == "line":
            return uncommitted
        if target.kind == "file":
            past = {step.sha: step for step in self._touching(self._repository.path_in_head(span.path))}
            changes = self._file_changes(self._examined(past))
        else:
            every = self._span_changes(target)
            past = {
                sha: Step(sha, lines={file.path: set() for file in files}) for sha, files in every.items()
            }
            changes = self._examined(every)
        written = self._overwritten(changes)
        skipped = (changes.keys() - written.keys()) | self._tracer.ignored
        history = {sha: written.get(sha, step) for sha, step in past.items() if sha not in skipped}
        # Git follows lines, so it goes on into whatever stood in a new symbol's place.
        for sha in reversed(list(history)) if target.symbol else ():
            if sha in steps or self._mentions(history[sha], target.symbol):
                break
            del history[sha]
        return self._in_order(history | steps, changes) + uncommitted

    def _of_line(self, origin: Origin, number: int) -> list[Step]:
        """The commit that gave the line its meaning, then those that changed only its looks."""
        later: list[Step] = []
        focus: tuple[str, ...] = ()
        while len(later) < _MAX_COSMETIC:
            before = before_cosmetic(self._repository, self._diffs, origin, focus)
            if not before or not (
                earlier := self._tracer.trace_from(f"{origin.sha}^", before.path, before.line)
            ):
                break
            later.insert(0, Step(origin.sha, "changed", {origin.path: {origin.line}}, cosmetic=before.change))
            origin, focus = earlier, before.focus
        return [Step(origin.sha, "wrote", {origin.path: {origin.line}}, [number]), *later]

    def of_path(self, path: str) -> list[Step]:
        steps = self._in_order({step.sha: step for step in self._touching(path)}, {})
        if steps and not (self._repository.root / path).exists():
            if self._repository.ask("ls-tree", self._repository.head, "--", literal(path)):
                moves = {old: new for new, old in self._repository.staged_renames.items()}
                is_moved = path in moves and not self._repository.deny.denies(moves[path])
                self.notes.append(_MOVED.format(path, moves[path]) if is_moved else _ONLY_HERE.format(path))
            else:
                steps[-1].part = "removed"
        return steps

    def of_removed(self, symbol: MissingSymbol) -> tuple[list[Step], int]:
        """The commit that removed it, if one did, and how many commits were searched."""
        name = symbol.name.rpartition(".")[2]
        if not re.fullmatch(r"[\w$?!-]+", name):
            return [], 0
        paths = [literal(symbol.path)] if symbol.path else []
        shas = (
            self._repository.walk("rev-list", "--no-merges", self._repository.head, "--", *paths)
            .decode()
            .split()
        )
        search = (
            "diff-tree",
            "--stdin",
            "--root",
            "-r",
            "-z",
            "--raw",
            "--no-renames",
            "--no-textconv",
            f"-S{name}",
        )
        deadline = time.monotonic() + _REMOVAL_SECONDS
        for at in range(0, len(shas), _REMOVAL_BATCH):
            if time.monotonic() > deadline:
                return [], at
            batch = as_input(shas[at : at + _REMOVAL_BATCH])
            if self._repository.is_partial:
                changed = parse_raw(self._repository.each(*search[:-1], "--", *paths, stdin=batch))
                prefetch_changes(self._repository, (file for _, files in changed for file in files))
            for sha, files in parse_raw(self._repository.each(*search, "--", *paths, stdin=batch)):
                for path in (file.path for file in files if not self._repository.deny.denies(file.path)):
                    if lines := self._lines_of(self._repository.head, path, symbol):
                        self.notes.append(_ONLY_HERE.format(symbol.name))
                        return self._as_committed(Span(path, lines[0], lines[-1]), name), at
                    if (lines := self._lines_of(f"{sha}^", path, symbol)) and not self._lines_of(
                        sha, path, symbol
                    ):
                        return [Step(sha, "removed", {path: set()}, removed=lines)], at
        return [], len(shas)

    def _examined(self, by_commit: dict[str, T]) -> dict[str, T]:
        """In a long history, those that left no line have little chance of being shown."""
        most = _MAX_EXAMINED // 3 if self._tracer.long_history else _MAX_EXAMINED
        return dict(islice(by_commit.items(), most))

    def _as_committed(self, span: Span, symbol: str) -> list[Step]:
        lines = self._repository.lines_at(self._repository.head, span.path)
        return self.of_lines(Lines("symbol", span, lines, symbol), "\n".join([*lines, ""]))

    def _mentions(self, step: Step, name: str) -> bool:
        return any(name in line for path in step.lines for line in self._repository.lines_at(step.sha, path))

    def _lines_of(self, revision: str, path: str, symbol: MissingSymbol) -> range | None:
        from locator.code.chunking import outline  # noqa: PLC0415

        *outer, name = symbol.name.split(".")
        symbols = outline(path, "\n".join(self._repository.lines_at(revision, path))).symbols
        named = (one for one in symbols if one.name == name and all(part in one.breadcrumb for part in outer))
        return next((range(one.start_line, one.end_line + 1) for one in named), None)

    def _touching(self, path: str) -> list[Step]:
        """Newest first, under whatever name the file had."""
        if not self._repository.head:
            return []
        if past := self._tracer.long_history:
            return [Step(one.sha, lines={one.path: set()}) for one in past if not one.only_renamed]
        folder = (self._repository.root / path).is_dir()
        options = [*_LOG, *([] if folder else ["--follow", "--raw", "-z"])]
        answer = self._repository.walk("log", *options, self._repository.head, "--", literal(path))
        if folder:
            return self._with_earlier([Step(sha) for sha in answer.decode().split()], path)
        steps = []
        for sha, files in parse_raw(answer.replace(b"\0\n:", b"\0:")):
            if any(self._repository.deny.denies(file.path) for file in files):
                break
            if not any(file.status == "R" and file.unchanged for file in files):
                steps.append(Step(sha, lines={file.path: set() for file in files}))
        return self._with_earlier(steps, path)

    def _with_earlier(self, steps: list[Step], path: str) -> list[Step]:
        """`log` stops at a missing tree. The commits beyond it can still be asked one by one."""
        if not self._repository.damage.missing:
            return steps
        shas = self._repository.walk("rev-list", "--no-merges", self._repository.head)
        search = ("diff-tree", "--stdin", "--root", "-r", "-z", "--raw", "--no-renames", "--", literal(path))
        known = {step.sha for step in steps}
        return steps + [
            Step(sha, lines={file.path: set() for file in files if file.path == path})
            for sha, files in parse_raw(self._repository.each(*search, stdin=shas))
            if sha not in known
        ]

    def _file_changes(self, steps: dict[str, Step]) -> dict[str, list[FileDiff]]:
        self._diffs.load(steps)
        return {
            sha: files
            for sha, step in steps.items()
            if (files := [file for file in self._diffs.of(sha, list(step.lines)) if file.path in step.lines])
        }

    def _span_changes(self, target: Lines) -> dict[str, list[FileDiff]]:
        """Newest first: what each commit did inside the span."""
        span, head = target.span, self._repository.head
        path = self._repository.path_in_head(span.path)
        same = aligned(self._repository.lines_at(head, path), target.lines)
        numbers = [same[n] for n in range(span.start_line, span.end_line + 1) if n in same]
        if not numbers:
            return {}
        where = f"-L{min(numbers)},{max(numbers)}:{path}"
        answer = self._repository.walk("log", *_LOG, where, head)
        denies = self._repository.deny.denies
        return {
            sha: files
            for sha, files in parse_patches(answer)
            if files and not any(denies(file.path) for file in files)
        }

    def _overwritten(self, changes: dict[str, list[FileDiff]]) -> dict[str, Step]:
        self._diffs.load(changes)
        steps = {}
        for sha, files in changes.items():
            step = Step(sha)
            for file in files:
                carried = self._tracer.moved(sha, file.path, file.old_path)
                added = {n for run in file.runs for n, t in enumerate(run.added, run.new_start) if t.strip()}
                if written := added - carried.keys():
                    step.lines[file.path] = written
                elif self._loses_code(sha, file, {carried[number] for number in added}):
                    step.lines[file.path] = set()
            if step.lines:
                steps[sha] = step
        return steps

    def _loses_code(self, sha: str, file: FileDiff, sources: set[Place]) -> bool:
        """For a commit that wrote no line of the target: a move or a restyling may hide a deletion."""
        removed = [line for run in file.runs for line in run.removed if line.strip()]
        if not sources:
            return bool(removed)
        return Moves(self._diffs.of(sha, [file.path, file.old_path or file.path])).drops(sources, removed)

    def _in_order(self, steps: dict[str, Step], changes: dict[str, list[FileDiff]]) -> list[Step]:
        commits = read_commits(self._repository, steps)
        # Git's own order settles commits of the same second.
        ordered = [step for step in reversed(steps.values()) if step.sha in commits]
        ordered = [step for step in ordered if step.present or len(commits[step.sha].parents) < 2]
        for step in ordered:
            step.committed = commits[step.sha].committed
        ordered.sort(key=lambda step: step.committed)
        if ordered:
            ordered[0].part = "introduced"
        for at, step in enumerate(ordered):
            may_undo = step.sha in changes or "revert" in commits[step.sha].message.lower()
            for earlier in reversed(ordered[max(0, at - _MAX_EXAMINED) : at]) if may_undo else ():
                if not earlier.reverted_by and _undoes(commits[step.sha], commits[earlier.sha], changes):
                    earlier.part, earlier.reverted_by = "reverted", step.sha
                    break
        return ordered


def _undoes(later: Commit, earlier: Commit, changes: dict[str, list[FileDiff]]) -> bool:
    if later.subject.startswith("Revert") or "This reverts" in later.message:
        named = any(earlier.sha.startswith(sha) for sha in messages.reverted(later.message))
        if named or later.subject.startswith(f'Revert "{earlier.subject}"'):
            return True
    if later.sha not in changes or earlier.sha not in changes:
        return False
    if _size(changes[later.sha]) != -_size(changes[earlier.sha]):
        return False
    return _effect(changes[later.sha]) == _effect(changes[earlier.sha])[::-1] != (set(), set())


def _size(files: Iterable[FileDiff]) -> int:
    return sum(len(run.added) - len(run.removed) for file in files for run in file.runs)


def _effect(files: Iterable[FileDiff]) -> tuple[set[str], set[str]]:
    runs = [run for file in files for run in file.runs]
    removed = {essence(line) for run in runs for line in run.removed}
    added = {essence(line) for run in runs for line in run.added}
    return removed - added - {""}, added - removed - {""}


def briefly(steps: list[Step], limit: int, discussed: Collection[str]) -> list[Step]:
    """The steps that matter most, in order: the ends, those with a conversation (`discussed`), what was
    undone, and who wrote most of the lines.
    """
    undoing = {step.reverted_by for step in steps}

    def weight(at: int) -> tuple[bool, bool, bool, int, int]:
        step = steps[at]
        is_end = at == 0 or step.part in ("removed", "uncommitted")
        undone = step.part == "reverted" or step.sha in undoing
        return is_end, at in leading or undone, step.sha in discussed, len(step.present), at

    by_size = sorted(range(len(steps)), key=lambda at: len(steps[at].present), reverse=True)
    leading = {at for at in by_size[: limit // 2] if steps[at].present}
    leading.update([at for at in by_size if steps[at].sha in discussed][: limit // 2])
    return [steps[at] for at in sorted(sorted(range(len(steps)), key=weight, reverse=True)[:limit])]
