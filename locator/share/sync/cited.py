"""The turns that `why` cites for the commits that have been pushed."""

import json
import sqlite3
from typing import NamedTuple

from locator.history.commits.repository import Repository
from locator.sessions.times import DAY
from locator.share.merging.local import Local
from locator.share.results import Remote
from locator.store.journal import last_change
from locator.store.sqlite import meta, set_meta

_CHOOSER = "2"
"""Raise it when `why` comes to cite other turns, so that the user is asked before old ones go."""
_SEEN = f"cited by {_CHOOSER} up to"
_AGREED = "cited turns agreed for {url}"
_OURS = f"{_CHOOSER}:"
"""Before the hash, in the rows of this chooser. The other rows show what was cited earlier."""
_PER_ROUND = 50
_SLACK = DAY
"""A turn this long after a commit may still be cited for it."""


class Cited(NamedTuple):
    turns: set[str]
    unasked: set[str]
    """Old ones among them, which were not cited when the user agreed to push."""


def cited_turns(local: Local, remote: Remote) -> Cited:
    by_commit = _by_commit(local)
    turns = set().union(*by_commit.values())
    with local.records.reading() as db:
        if not remote.agreed or meta(db, _AGREED.format(url=remote.url)) == _CHOOSER:
            return Cited(turns, set())
        rows = db.execute("SELECT sha, committed, turns FROM cited WHERE sha NOT GLOB ?", (f"{_OURS}*",))
        earlier = rows.fetchall()
        until = max((committed for _, committed, _ in earlier), default=-1)
        old = {id for (id,) in db.execute("SELECT id FROM turns WHERE time <= ?", (until,))}
    old = old.union(*(by_commit.get(key.rpartition(":")[2], ()) for key, _, _ in earlier))
    return Cited(turns, (turns & old).difference(*(json.loads(ids) for _, _, ids in earlier)))


def note_agreement(db: sqlite3.Connection, remote: Remote) -> None:
    set_meta(db, _AGREED.format(url=remote.url), _CHOOSER)


def _by_commit(local: Local) -> dict[str, list[str]]:
    """A commit is examined again only when a turn from before it has changed."""
    with local.records.reading() as db:
        first = db.execute("SELECT min(time) FROM turns WHERE time").fetchone()[0]
        seen, now = int(meta(db, _SEEN) or 0), last_change(db)
        query = """SELECT min(t.time) FROM changes c CROSS JOIN turns t ON t.id = c.id
            WHERE c.kind = 'turn' AND c.seq > ?"""
        changed = db.execute(query, (seen,)).fetchone()[0]
    if first is None or not local.workspace.has_git:
        return {}
    if changed is not None:
        with local.records.writing() as db:
            db.execute(
                "DELETE FROM cited WHERE committed >= ? AND sha GLOB ?", (changed - _SLACK, f"{_OURS}*")
            )
            set_meta(db, _SEEN, str(now))
    with local.records.reading() as db:
        ours = db.execute("SELECT sha, turns FROM cited WHERE sha GLOB ?", (f"{_OURS}*",))
        turns = {key.removeprefix(_OURS): ids for key, ids in ours}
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
            rows = [(_OURS + sha, pushed[sha], ids) for sha, ids in found.items()]
            db.executemany("INSERT OR REPLACE INTO cited VALUES (?, ?, ?)", rows)
        turns |= found
    local.progress("Finding cited turns", len(new), len(new))
    return {sha: json.loads(turns[sha]) for sha in pushed}
