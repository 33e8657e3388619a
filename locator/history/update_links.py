"""Works out links ahead, for what cannot wait to ask commit by commit: `locate`, and a session's commits."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from locator.history.commits import checksums
from locator.history.commits.cache import CommitCache
from locator.history.commits.repository import Repository
from locator.history.evidence.gather import OtherTools
from locator.history.explaining.quotes import Quoter, in_words
from locator.history.linking.link_store import drop_commit, links_database
from locator.history.linking.linker import Linker
from locator.history.linking.links import Link
from locator.history.linking.matching import LOOK_AHEAD, LOOK_BACK, FileMatch
from locator.search.words import terms
from locator.store.cache import transaction
from locator.store.files import locked
from locator.store.journal import last_change
from locator.store.progress import Progress
from locator.store.records import Records
from locator.store.sqlite import meta, set_meta

_BATCH = 50
_NEAR = 12 * 3600
_MOST_PERIODS = 1000
"""A turn with no time makes its session seem to start in 1970."""
_SESSIONS = """SELECT agent || ':' || id, CAST(started AS INTEGER) || ' ' || turns, started, ended
    FROM sessions WHERE turns"""
_EDITED = "SELECT path, min(time), max(time) FROM blocks WHERE path != '' AND kind = 'edit' GROUP BY path"
_EDITED_BY_ONE = """SELECT b.path, min(b.time), max(b.time)
    FROM sessions s CROSS JOIN turns t ON t.session = s.n CROSS JOIN blocks b ON b.turn = t.n
    WHERE s.agent || ':' || s.id = ? AND b.kind = 'edit' GROUP BY b.path"""


class Stretch(NamedTuple):
    start: float
    end: float


def update_links(
    commit_cache: CommitCache, records: Records, progress: Progress, most: int | None, session: str = ""
) -> bool:
    """Whether the links are now up to date: all of them, or those of the session with this key.

    With `most`, it does nothing if more commits than that are due, or another run is on.
    """
    database = links_database(commit_cache.workspace)
    with locked(database.file.with_suffix(".lock"), wait=most is None and not session) as ours:
        return ours and database.use(lambda db: _update(db, commit_cache, records, progress, most, session))


def _update(
    db: sqlite3.Connection,
    commit_cache: CommitCache,
    records: Records,
    progress: Progress,
    most: int | None,
    only: str,
) -> bool:
    repository = Repository(commit_cache.workspace)
    outside = f"{repository.deny.stamp} {OtherTools(repository).kinds} {commit_cache.meta('missing')}"
    with records.reading() as store:
        state = f"{commit_cache.meta('refs')} {last_change(store)} {outside}"
        if meta(db, "state") == state:
            return True
        sessions = store.execute(_SESSIONS).fetchall()
        rows = store.execute(_EDITED_BY_ONE, [only]) if only else store.execute(_EDITED)
        edited = {path: Stretch(first, last) for path, first, last in rows}
    stretches = [Stretch(*row[2:]) for row in sessions if only in ("", row[0])]
    candidates: list[str] = commit_cache.read(
        lambda commits: list(_candidates(commits, stretches, edited)), []
    )
    with transaction(db):
        if meta(db, "outside") != outside:
            db.execute("UPDATE examined SET stale = 1")
        _expire(db, sessions)
        set_meta(db, "outside", outside)
        set_meta(db, "state", "")
        examined = dict(db.execute("SELECT sha, stale FROM examined"))
        for sha in () if only else examined.keys() - set(candidates):
            drop_commit(db, sha)
    due = [sha for sha in candidates if examined.get(sha, True)]
    if most is not None and len(due) > most:
        return False
    for at in range(0, len(due), _BATCH):
        progress("Linking commits", at, len(due))
        with records.reading() as store, transaction(db):
            quoter = Quoter(Linker(repository, store, None))
            quoter.linker.diffs.load(due[at : at + _BATCH])
            for sha in due[at : at + _BATCH]:
                _store(db, quoter, sha)
    progress("Linking commits", len(due), len(due))
    set_meta(db, "state", "" if only else state)
    return True


def _expire(db: sqlite3.Connection, sessions: list[tuple[str, str, float, float]]) -> None:
    """A session that is new or has grown may change the links of any commit made after those turns."""
    known = {key: (state, ended) for key, state, ended in db.execute("SELECT * FROM sessions")}
    for key, state, started, ended in sessions:
        if (before := known.get(key, ("", ended)))[0] != state:
            # Only a session that went on from where it ended leaves its earlier commits as they were.
            since = (
                before[1] - _NEAR
                if before[0].startswith(f"{int(started)} ") and ended > before[1]
                else started
            )
            db.execute(
                "UPDATE examined SET stale = 1 WHERE committed BETWEEN ? AND ?",
                (since - _NEAR, ended + LOOK_BACK),
            )
            db.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", (key, state, ended))


def _candidates(db: sqlite3.Connection, sessions: list[Stretch], edited: dict[str, Stretch]) -> Iterator[str]:
    """Newest first: commits made during a conversation, or to a file that one had edited."""
    periods = {
        period
        for start, end in sessions
        for period in {
            *range(int(start // _NEAR), int(end // _NEAR) + 2)[-_MOST_PERIODS:],
            int(start // _NEAR),
        }
    }
    rows = db.execute(
        """SELECT sha, authored, committed, (SELECT json_group_array(path) FROM files WHERE commit_id = id)
        FROM commits WHERE committed >= ? AND parents < 2 ORDER BY committed DESC""",
        [min((start for start, _ in sessions), default=math.inf) - LOOK_AHEAD],
    )
    for sha, authored, committed, paths in rows:
        edits = (edited[path] for path in json.loads(paths) if path in edited)
        if periods & {authored // _NEAR, committed // _NEAR} or any(
            start - LOOK_AHEAD <= committed and authored <= end + LOOK_BACK for start, end in edits
        ):
            yield sha


def _store(db: sqlite3.Connection, quoter: Quoter, sha: str) -> None:
    drop_commit(db, sha)
    db.execute("INSERT INTO examined VALUES (?, ?, 0)", (sha, quoter.linker.diffs.commit(sha).committed))
    links, matches, _ = quoter.linker.links(sha, {})
    for link in links:
        db.execute("INSERT INTO links VALUES (?, ?, ?, ?)", (sha, *link.session, in_words(link, matches, {})))
        for request, lines in _lines_by_request(quoter, link, matches).items():
            found = terms(request)
            row = (sha, len(set(found)), checksums.packed(lines))
            number = db.execute("INSERT INTO requests VALUES (NULL, ?, ?, ?)", row).lastrowid
            db.execute("INSERT INTO request_words (rowid, words) VALUES (?, ?)", (number, " ".join(found)))


def _lines_by_request(
    quoter: Quoter, link: Link, matches: list[FileMatch]
) -> dict[str, dict[str, list[str]]]:
    dialogue, texts = quoter.dialogue(link.session), {match.path: match.texts for match in matches}
    turns = {write.turn for lines in link.lines.values() for write in lines.values() if write}
    requests = {turn: dialogue.request_text(turn) for turn in turns}
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path, lines in link.lines.items():
        for number, write in lines.items():
            if write and requests[write.turn]:
                found[requests[write.turn]][path].append(texts[path][number])
    return found
