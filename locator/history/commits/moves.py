"""Which of a commit's added lines it only carried over: moved, re-indented or reformatted."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, takewhile

from locator.history.commits.diffs import FileDiff, Run
from locator.history.commits.lines import essence, unwrapped

Place = tuple[str, int]
"""A path and a line."""

# Shorter matches between distant places are chance, not moves.
_MIN_MOVED_CHARACTERS = 30
_MAX_CANDIDATES = 20
# A formatter's change to one statement may leave a few of its lines untouched.
_MAX_GAP = 3


class Moves:
    """For one commit's diff."""

    def __init__(self, diff: Sequence[FileDiff]) -> None:
        self._diff = diff
        self._removed: list[tuple[str, Place]] = []
        self._starts: dict[str, list[int]] = defaultdict(list)
        for file in diff:
            for run in file.runs:
                for number, line in enumerate(run.removed, run.old_start):
                    if text := essence(line):
                        self._starts[text].append(len(self._removed))
                        self._removed.append((text, (file.old_path, number)))

    def sources(self, file: FileDiff, near: Collection[int] = ()) -> dict[int, Place]:
        """Where each carried line of the file stood in the parent commit. With `near`, only around those."""
        groups = [group for group in _neighbours(file.runs) if not near or _adds_any(group, near)]
        found = dict(self._moved(run for group in groups for run in group))
        for group in groups:
            for runs in [group, *([run] for run in group if len(group) > 1)]:
                found |= {new: (file.old_path, old) for new, old in _reformatted(runs)}
        return found

    def drops(self, places: Collection[Place], removed: Iterable[str]) -> bool:
        """Whether code was lost: of `removed`, or from among the lines moved away from `places`."""
        lost = list(removed)
        for file in self._diff:
            for run in file.runs:
                carried = [
                    at for at in range(len(run.removed)) if (file.old_path, run.old_start + at) in places
                ]
                lost += _block(run.removed, carried[0], carried[-1]) if carried else []
        texts = [text for line in lost if re.search(r"\w", text := unwrapped(essence(line)))]
        runs = (run for file in self._diff for run in file.runs) if texts else ()
        added = "".join(unwrapped(essence(line)) for run in runs for line in run.added)
        return any(text not in added for text in texts)

    def _moved(self, runs: Iterable[Run]) -> Iterator[tuple[int, Place]]:
        added = [
            (text, number)
            for run in runs
            for number, line in enumerate(run.added, run.new_start)
            if (text := essence(line))
        ]
        at = 0
        while at < len(added):
            starts = self._starts.get(added[at][0], [])[:_MAX_CANDIDATES]
            length, start = max(((self._common(added, at, start), start) for start in starts), default=(0, 0))
            block = added[at : at + length]
            if sum(len(text) for text, _ in block) < _MIN_MOVED_CHARACTERS:
                at += 1
                continue
            yield from ((number, self._removed[start + i][1]) for i, (_, number) in enumerate(block))
            at += length

    def _common(self, added: list[tuple[str, int]], at: int, start: int) -> int:
        length, most = 0, min(len(added) - at, len(self._removed) - start)
        while length < most and added[at + length][0] == self._removed[start + length][0]:
            length += 1
        return length


def _block(lines: list[str], first: int, last: int) -> list[str]:
    """From first to last, and on to the end of what is indented below the first."""
    inside = re.compile(re.escape(lines[first].removesuffix(lines[first].lstrip())) + r"\s")
    return [*lines[first : last + 1], *takewhile(inside.match, lines[last + 1 :])]


def _neighbours(runs: Sequence[Run]) -> list[list[Run]]:
    groups: list[list[Run]] = []
    end = -_MAX_GAP - 1
    for run in runs:
        if run.new_start - end > _MAX_GAP:
            groups.append([])
        groups[-1].append(run)
        end = run.new_start + len(run.added)
    return groups


def _adds_any(runs: Sequence[Run], numbers: Collection[int]) -> bool:
    return any(
        number in numbers for number in range(runs[0].new_start, runs[-1].new_start + len(runs[-1].added))
    )


def _sides(runs: Sequence[Run]) -> tuple[dict[int, str], dict[int, str]]:
    before = {n: essence(line) for run in runs for n, line in enumerate(run.removed, run.old_start)}
    after = {n: essence(line) for run in runs for n, line in enumerate(run.added, run.new_start)}
    if len(before) == len(after):
        return before, after
    before, after = ({n: unwrapped(text) for n, text in side.items()} for side in (before, after))
    return before, after


def _reformatted(runs: Sequence[Run]) -> Iterator[tuple[int, int]]:
    """Pairs of a new line and the old line that its text comes from."""
    if not any(run.removed for run in runs):
        return
    before, after = _sides(runs)
    if "".join(before.values()) != "".join(after.values()):
        if len(runs) == 1:
            same = {essence(line): n for n, line in enumerate(runs[0].removed, runs[0].old_start)}
            texts = enumerate(map(essence, runs[0].added), runs[0].new_start)
            yield from ((n, same[text]) for n, text in texts if text in same and re.search(r"\w", text))
        return
    numbers, ends = list(before), list(accumulate(map(len, before.values())))
    offset = 0
    for number, text in after.items():
        # A line that is left with no text, such as `)`, belongs to what precedes it.
        index = bisect_right(ends, offset if text else max(offset - 1, 0))
        yield number, numbers[min(index, len(numbers) - 1)]
        offset += len(text)
