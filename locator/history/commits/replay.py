"""Traces many lines in one pass over a file's diffs.

`git blame` would have to start again behind each commit that only restyled or moved a line.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from locator.git import as_input, literal
from locator.history.commits.diffs import FileDiff, Run, parse_patches
from locator.history.commits.lines import closest
from locator.history.commits.log import parse_raw
from locator.history.commits.moves import Moves
from locator.history.commits.repository import Repository

_BATCH = 1000
_SMALL_CACHE = ("-c", "core.deltaBaseCacheLimit=16m")
"""Each version is read once. To fill git's usual 96 MB costs a fifth of the time."""
_PATCH = ("--stdin", "--always", "-r", "-M", "-p", "-U0", "-w", "--text", "--no-ext-diff", "--no-textconv")

Slots = list[tuple[int, ...]]
"""For each line of one version of the file, the wanted lines that come from it."""


class Revision(NamedTuple):
    """A commit that changed a file."""

    sha: str
    path: str
    parents: tuple[str, ...]
    """The commits that changed it before."""
    old_path: str
    only_renamed: bool = False


class Traced(NamedTuple):
    number: int
    revision: Revision
    line: int


def revisions(repository: Repository, start: str, path: str) -> list[Revision]:
    """Newest first and through renames, back to the commit that made the file."""
    listing = repository.walk(
        *_SMALL_CACHE, "rev-list", "--parents", "--date-order", "--remove-empty", start, "--", literal(path)
    )
    rows = map(str.split, listing.decode().splitlines())
    found = [Revision(sha, path, tuple(parents), path) for sha, *parents in rows]
    if not found:
        return []
    first = found[-1].sha
    changes = repository.each("diff-tree", "--stdin", "-r", "-z", "--raw", "-M", stdin=as_input([first]))
    for file in (file for _, files in parse_raw(changes) for file in files):
        renamed = file.path == path and file.old_path and not repository.deny.denies(file.old_path)
        if renamed and (earlier := revisions(repository, f"{first}^", file.old_path)):
            rename = Revision(first, path, (earlier[0].sha,), file.old_path, file.unchanged)
            return [*found[:-1], rename, *earlier]
    return found


def replay(
    repository: Repository, past: Sequence[Revision], numbers: Collection[int], ignored: Collection[str]
) -> Iterator[Traced]:
    """Where each line of the newest revision was written. It sees no moves from other files."""
    waiting: dict[str, Slots] = {past[0].sha: [(n,) * (n in numbers) for n in range(1, max(numbers) + 1)]}
    for revision, diffs in _with_diffs(repository, past):
        slots = waiting.pop(revision.sha, [])
        for parent, diff in zip(revision.parents, diffs, strict=False):
            if not any(slots):
                break
            earlier, slots = _undo(diff, slots, looking_through=revision.sha in ignored)
            if parent in waiting:
                earlier = [a + b for a, b in zip_longest(waiting[parent], earlier, fillvalue=())]
            if any(earlier):
                waiting[parent] = earlier
        if any(slots):
            yield from (Traced(n, revision, line) for line, slot in enumerate(slots, 1) for n in slot)
        if not waiting:
            return


def _with_diffs(
    repository: Repository, past: Sequence[Revision]
) -> Iterator[tuple[Revision, list[FileDiff]]]:
    """Each revision with its diff against each parent, read only as far as they are asked for."""
    for names, group in groupby(past, lambda revision: (revision.path, revision.old_path)):
        alike = list(group)
        for at in range(0, len(alike), _BATCH):
            batch = alike[at : at + _BATCH]
            pairs = as_input(f"{one.sha} {parent}" for one in batch for parent in one.parents)
            patches = repository.run(
                *_SMALL_CACHE, "diff-tree", *_PATCH, "--", *map(literal, names), stdin=pairs
            )
            diffs = (
                next((file for file in files if file.path == names[0]), FileDiff())
                for _, files in parse_patches(patches)
            )
            yield from ((one, [next(diffs) for _ in one.parents]) for one in batch)


def _undo(diff: FileDiff, slots: Slots, *, looking_through: bool) -> tuple[Slots, Slots]:
    """The wanted lines as the parent numbers them, and those that the parent lacks."""
    earlier = list(slots)
    written: dict[int, tuple[int, ...]] = {}
    for run in reversed(diff.runs):
        # A run that adds nothing is numbered by the line above it.
        start = run.new_start - bool(run.added)
        end = start + len(run.added)
        written |= {line: slot for line, slot in enumerate(slots[start:end], start + 1) if slot}
        earlier[start:end] = [()] * len(run.removed)
    if not written:
        return earlier, []
    sources = {new: old for new, (_, old) in Moves([diff]).sources(diff, written).items()}
    if looking_through:
        sources = dict(_likeliest(diff.runs, written.keys() - sources.keys())) | sources
    kept: Slots = [()] * len(slots)
    for line, slot in written.items():
        if old := sources.get(line):
            earlier += [()] * (old - len(earlier))
            earlier[old - 1] += slot
        else:
            kept[line - 1] = slot
    return earlier, kept


def _likeliest(runs: Iterable[Run], lines: Collection[int]) -> Iterator[tuple[int, int]]:
    for run in runs:
        for number, text in enumerate(run.added, run.new_start):
            if number in lines and (at := closest(text, run.removed)) is not None:
                yield number, run.old_start + at
