"""What became of the code that an exchange wrote. Where the evidence is mixed, there is no verdict."""

import math
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from stat import S_ISREG

from locator.git import shallow_commits
from locator.history.commits import line_changes
from locator.history.commits.cache import CommitCache
from locator.history.commits.checksums import mark
from locator.history.commits.line_changes import SHORTEST, SLACK, LineChange
from locator.history.commits.lines import all_unwrapped, essences, unwrapped
from locator.history.commits.messages import reverted
from locator.privacy.deny import DenyList
from locator.sessions.queries import Edit
from locator.sessions.results import Fate
from locator.store.progress import no_progress
from locator.text import decode
from locator.workspace import Workspace, writable

_READ_BY_A_QUERY = 100
_MOST_LINES = 100
"""Of an exchange that wrote more, lines are taken evenly from all over."""
_LARGEST_FILE = 2**20
_FEWEST_CHARACTERS = 20
_MOST_REPEATS = 2
_LARGEST_GAP = 8
_NEARLY_ALL, _MOST, _FEW = 0.8, 0.5, 0.2
# Masked lines match nothing, and imports change with every move of a module.
_TELLS_NOTHING = re.compile(r'\[REDACTED\]|\[FORGOTTEN\]|^(?:import|from[\w.]+import|#include|"[\w./@-]+"$)')
BESIDE_THE_CODE = re.compile(r"(?:\b|_)(?:tests?|specs?)(?:\b|_)|\.(?:md|rst|txt)$")


class _File:
    def __init__(self, text: str) -> None:
        self._lines = essences(text)
        self.counts = Counter(self._lines)

    def numbers(self, lines: set[str]) -> list[int]:
        return [n for n, line in enumerate(self._lines, 1) if line in lines]

    @cached_property
    def _flat(self) -> str:
        return all_unwrapped(self._lines)

    def resembles(self, line: str) -> bool:
        """Whether it has most of the line, as it would after a formatter or a small correction."""
        line = unwrapped(line)
        most = len(line) * 3 // 4
        return line[:most] in self._flat or line[-most:] in self._flat


@dataclass
class _Tally:
    """Of the lines that were written."""

    count: int = 0
    here: int = 0
    uncommitted: int = 0
    removed: Counter[str] = field(default_factory=Counter)
    """By the commit that did it."""
    homes: dict[str, set[str]] = field(default_factory=dict)
    """By the path of each file that has some, all that was written for it."""


def fates_of(
    commit_cache: CommitCache, exchanges: Sequence[Sequence[Edit]], *, current: bool
) -> list[Fate | None]:
    """One for the edits of each exchange. `current` says whether the cache has every commit."""
    first = min((edits[0].time for edits in exchanges if edits), default=None)

    def judge(db: sqlite3.Connection | None) -> list[Fate | None]:
        known_since = math.inf
        if db and first is not None:
            shallow = shallow_commits(commit_cache.workspace.common_dir)
            known_since = line_changes.known_since(db, shallow)
            if first <= known_since and writable(commit_cache.database.file.parent):
                line_changes.read_changes(commit_cache, first - SLACK, no_progress, _READ_BY_A_QUERY)
                known_since = line_changes.known_since(db, shallow)
        return list(map(_Judge(commit_cache.workspace, db, known_since).fate, exchanges))

    unknown: list[Fate | None] = [None] * len(exchanges)
    return unknown if first is None else commit_cache.read(judge, unknown) if current else judge(None)


class _Judge:
    """Without `db`, or for an edit older than what it knows, only the files can speak."""

    def __init__(self, workspace: Workspace, db: sqlite3.Connection | None, known_since: float) -> None:
        self._root, self._db, self._known_since = workspace.root, db, known_since
        self._deny = DenyList(workspace.settings.privacy)

    def fate(self, edits: Sequence[Edit]) -> Fate | None:
        written = {path: lines for path, lines in _written(edits).items() if self._is_ours(path)}
        if sum(len(line) for lines in written.values() for line in lines) < _FEWEST_CHARACTERS:
            return None
        tally, step = _Tally(), 1 + sum(map(len, written.values())) // _MOST_LINES
        for path, lines in written.items():
            for home in self._count(tally, path, lines[::step], edits[0].time):
                tally.homes.setdefault(home, set()).update(lines)
        return self._verdict(tally) if tally.count else None

    def _count(self, tally: _Tally, path: str, lines: list[str], time: float) -> set[str]:
        """Returns the paths of the files that have some of the lines."""
        files, changes = {path: self._file(path)}, None
        if self._db and time > self._known_since and any(line not in files[path].counts for line in lines):
            changes = line_changes.changes_of(self._db, map(mark, lines), time - SLACK)
            files = {home: self._file(home) for home in _homes(self._db, path, changes, len(lines))}
        last = {change.mark: change for change in changes or () if change.path in files}
        homes = set()
        for line in lines:
            home = next((home for home, file in files.items() if line in file.counts), None)
            if home and files[home].counts[line] > _MOST_REPEATS:
                continue
            tally.count += 1
            if home:
                tally.here += 1
                homes.add(home)
            elif changes is None or any(file.resembles(line) for file in files.values()):
                continue
            elif not (change := last.get(mark(line))):
                tally.uncommitted += 1
            elif not change.added:  # Otherwise it is on another branch.
                tally.removed[change.sha] += 1
        return homes

    def _verdict(self, tally: _Tally) -> Fate | None:
        here, removed = tally.here / tally.count, tally.removed.total() / tally.count
        if here >= _NEARLY_ALL:
            return Fate("here", self._place(tally))
        if tally.uncommitted >= _NEARLY_ALL * tally.count:
            return Fate("never committed")
        if removed < _FEW or not self._db:
            return Fate("partly", self._place(tally)) if here >= _MOST else None
        [(sha, _)] = tally.removed.most_common(1)
        (message,) = self._db.execute("SELECT message FROM commits WHERE sha = ?", [sha]).fetchone()
        subject = message.partition("\n")[0]
        if here > _FEW:
            return Fate("partly", self._place(tally), sha, subject)
        undone = reverted(message) or subject.lower().startswith("revert")
        return Fate("reverted" if undone else "replaced", "", sha, subject) if removed >= _MOST else None

    def _place(self, tally: _Tally) -> str:
        """The longest stretch, in code rather than in its tests or its manual."""
        stretches: list[tuple[str, list[int]]] = []
        for path, lines in sorted(tally.homes.items()):
            for number in self._file(path).numbers(lines):
                if not stretches or stretches[-1][0] != path or number - stretches[-1][1][-1] > _LARGEST_GAP:
                    stretches.append((path, []))
                stretches[-1][1].append(number)
        if not stretches:
            return ""
        path, numbers = max(stretches, key=lambda one: (not BESIDE_THE_CODE.search(one[0]), len(one[1])))
        return f"{path}:{numbers[0]}" + f"-{numbers[-1]}" * (len(numbers) > 1)

    def _is_ours(self, path: str) -> bool:
        parts = re.split(r"[/\\]", path)
        return bool(parts[0]) and ":" not in parts[0] and ".." not in parts and not self._deny.denies(path)

    def _file(self, path: str) -> _File:
        with suppress(OSError, ValueError):
            status = (self._root / path).lstat()
            if S_ISREG(status.st_mode) and status.st_size <= _LARGEST_FILE:
                return _read(self._root, path, status.st_mtime_ns, status.st_size)
        return _File("")


@lru_cache(maxsize=128)
def _read(root: Path, path: str, *stamp: int) -> _File:
    inside = (root / path).resolve().is_relative_to(root.resolve())
    return _File((inside and decode((root / path).read_bytes())) or "")


def _written(edits: Sequence[Edit]) -> dict[str, list[str]]:
    """By path, the telling lines that the edits added and did not take away again."""
    gains: dict[str, Counter[str]] = defaultdict(Counter)
    for edit in edits:
        gains[edit.path].update(essences(edit.new_text))
        gains[edit.path].subtract(essences(edit.old_text))
    kept = {
        path: [line for line in +lines if len(line) >= SHORTEST and not _TELLS_NOTHING.search(line)]
        for path, lines in gains.items()
    }
    return {path: lines for path, lines in kept.items() if lines}


def _homes(db: sqlite3.Connection, path: str, changes: Sequence[LineChange], count: int) -> list[str]:
    """The file, and those to which it was renamed or its lines were moved, before or after their commit."""
    gained = Counter((change.sha, change.path) for change in changes if change.added)
    whole = (other for (_, other), lines in gained.items() if lines >= max(min(count, 2), _MOST * count))
    paths = list(dict.fromkeys([path, *([] if any(other == path for _, other in gained) else whole)]))
    for home in paths:
        lost = {(change.sha, change.mark) for change in changes if change.path == home and not change.added}
        moved = Counter(one.path for one in changes if one.added and (one.sha, one.mark) in lost)
        others = [other for other, lines in moved.items() if lines >= min(2, count)]
        others += [other for (other,) in db.execute("SELECT path FROM files WHERE old_path = ?", [home])]
        paths += [other for other in dict.fromkeys(others) if other not in paths]
    return paths
