"""Which commits added and removed a line, by its checksum. Kept for the time of the conversations."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from locator.history.commits.cache import CommitCache
from locator.history.commits.checksums import mark
from locator.history.commits.lines import essences
from locator.store.cache import LISTED, transaction
from locator.store.files import locked
from locator.store.progress import Progress
from locator.store.sqlite import meta
from locator.text import storable

MOST_COMMITS = 5_000
SHORTEST = 16
"""Shorter lines, such as `return nil, err`, could be anybody's."""
SLACK = 2 * 86_400
"""Some agents record no time for an edit. It gets that of their file, which may be after its commit."""
_BATCH = 100
_UNREAD = "parents < 2 AND sha NOT IN (SELECT sha FROM diffed)"


class LineChange(NamedTuple):
    mark: int
    path: str
    added: bool
    sha: str


def changes_of(db: sqlite3.Connection, marks: Iterable[int], since: float) -> list[LineChange]:
    """Oldest first."""
    rows = db.execute(
        f"""SELECT l.mark, d.path, l.added, d.sha
        FROM line_changes l CROSS JOIN file_diffs d ON d.id = l.diff CROSS JOIN commits c ON c.sha = d.sha
        WHERE l.mark IN {LISTED} AND c.committed >= ? ORDER BY c.committed, c.authored, c.id, l.added""",
        (json.dumps(list(marks)), since),
    )
    return list(map(LineChange._make, rows))


def known_since(db: sqlite3.Connection, shallow: Iterable[str]) -> float:
    """Every commit after this time is in the clone, and has been read."""
    query = f"""SELECT committed FROM commits WHERE ({_UNREAD}) OR sha IN {LISTED}
        ORDER BY committed DESC LIMIT 1"""
    return float((db.execute(query, [json.dumps(list(shallow))]).fetchone() or [0])[0])


def read_changes(commit_cache: CommitCache, since: float, progress: Progress, most: int | None) -> None:
    """With `most`, it does nothing if more commits than that are due, or another run is on."""
    query = f"""SELECT sha FROM (
        SELECT sha, parents FROM commits WHERE committed >= ? ORDER BY committed DESC LIMIT {MOST_COMMITS}
    ) WHERE {_UNREAD}"""
    due: list[str] = commit_cache.read(lambda db: [sha for (sha,) in db.execute(query, [since])], [])
    if due and (most is None or len(due) <= most):
        with locked(commit_cache.database.file.with_suffix(".lock"), wait=most is None) as ours:
            if ours:
                commit_cache.database.use(lambda db: _read(db, commit_cache, due, progress))


def _read(db: sqlite3.Connection, commit_cache: CommitCache, due: list[str], progress: Progress) -> None:
    from locator.history.commits.diffs import Diffs  # noqa: PLC0415
    from locator.history.commits.repository import Repository  # noqa: PLC0415

    repository = Repository(commit_cache.workspace)
    if repository.is_partial or meta(db, "missing"):
        return
    for at in range(0, len(due), _BATCH):
        progress("Reading changes", at, len(due))
        diffs = Diffs(repository)
        diffs.load(batch := due[at : at + _BATCH])
        if repository.damage.missing:
            return
        with transaction(db):
            for sha in batch:
                if db.execute("INSERT OR IGNORE INTO diffed VALUES (?)", [sha]).rowcount:
                    for file in diffs.of(sha):
                        added = _marks(line for run in file.runs for line in run.added)
                        removed = _marks(line for run in file.runs for line in run.removed)
                        _keep(db, sha, file.path, added - removed, removed - added)
    progress("Reading changes", len(due), len(due))


def _marks(lines: Iterable[str]) -> Counter[int]:
    return Counter(mark(line) for line in essences("\n".join(lines)) if len(line) >= SHORTEST)


def _keep(db: sqlite3.Connection, sha: str, path: str, added: Iterable[int], removed: Iterable[int]) -> None:
    diff = db.execute("INSERT INTO file_diffs VALUES (NULL, ?, ?)", (sha, storable(path))).lastrowid
    rows = [*((one, diff, True) for one in added), *((one, diff, False) for one in removed)]
    db.executemany("INSERT INTO line_changes VALUES (?, ?, ?)", rows)
