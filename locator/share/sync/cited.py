"""The turns that `why` cites for the commits that have been pushed."""

import json

from locator.history.commits.repository import Repository
from locator.sessions.times import DAY
from locator.share.merging.local import Local
from locator.store.journal import last_change
from locator.store.sqlite import meta, set_meta

_SEEN = "cited up to"
_PER_ROUND = 50
_SLACK = DAY
"""A turn this long after a commit may still be cited for it."""


def cited_turns(local: Local) -> set[str]:
    """A commit is examined again only when a turn from before it has changed."""
    with local.records.reading() as db:
        first = db.execute("SELECT min(time) FROM turns WHERE time").fetchone()[0]
        seen, now = int(meta(db, _SEEN) or 0), last_change(db)
        query = """SELECT min(t.time) FROM changes c CROSS JOIN turns t ON t.id = c.id
            WHERE c.kind = 'turn' AND c.seq > ?"""
        changed = db.execute(query, (seen,)).fetchone()[0]
    if first is None or not local.workspace.has_git:
        return set()
    if changed is not None:
        with local.records.writing() as db:
            db.execute("DELETE FROM cited WHERE committed >= ?", (changed - _SLACK,))
            set_meta(db, _SEEN, str(now))
    with local.records.reading() as db:
        turns = dict(db.execute("SELECT sha, turns FROM cited"))
    since = f"--max-age={max(0, int(first - _SLACK))}"
    listing = Repository(local.workspace).walk(
        "rev-list", "--ignore-missing", "--remotes", "--no-merges", "--timestamp", since
    )
    pushed = {sha: int(time) for time, sha in map(str.split, listing.decode().splitlines())}
    new = [sha for sha in pushed if sha not in turns]
    for start in range(0, len(new), _PER_ROUND):
        local.progress("Finding cited turns", start, len(new))
        found = {sha: json.dumps(list(local.cited_turns([sha]))) for sha in new[start : start + _PER_ROUND]}
        with local.records.writing() as db:
            rows = [(sha, pushed[sha], ids) for sha, ids in found.items()]
            db.executemany("INSERT OR REPLACE INTO cited VALUES (?, ?, ?)", rows)
        turns |= found
    local.progress("Finding cited turns", len(new), len(new))
    return {id for sha in pushed for id in json.loads(turns[sha])}
