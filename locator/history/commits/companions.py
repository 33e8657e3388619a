"""The files that usually change with a file."""

import sqlite3
from collections import Counter

from locator.history.commits.cache import MAX_FILES

_LATEST_COMMITS = 100
_LEAST_TOGETHER = 2
_LEAST_SHARE = 0.2


def companions(db: sqlite3.Connection, path: str) -> list[tuple[str, int, int]]:
    """Each with its count of shared commits, most first, and the count of the commits to `path`."""
    query = """SELECT id FROM commits JOIN files ON commit_id = id
        WHERE path = ? AND parents = 1 AND commits.files <= ? ORDER BY committed DESC LIMIT ?"""
    commits = db.execute(query, (path, MAX_FILES, _LATEST_COMMITS)).fetchall()
    query = "SELECT path FROM files WHERE commit_id = ? AND path != ?"
    together = Counter(other for (commit,) in commits for (other,) in db.execute(query, (commit, path)))
    least = max(_LEAST_TOGETHER, _LEAST_SHARE * len(commits))
    return [(other, count, len(commits)) for other, count in together.most_common() if count >= least]
