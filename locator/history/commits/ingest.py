"""Brings the cache of commits up to date with the local branches, also after history was rewritten."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cache

from locator.git import GitFailed, as_input
from locator.history.commits import checksums
from locator.history.commits.cache import EMBEDDED_CHARACTERS, MAX_FILES, CommitCache
from locator.history.commits.damage import is_readable
from locator.history.commits.diffs import Diffs
from locator.history.commits.log import Changed, parse_raw, read_commits
from locator.history.commits.messages import said
from locator.history.commits.moves import Moves
from locator.history.commits.repository import Repository
from locator.privacy import redact
from locator.search.corpus import text_key
from locator.search.words import terms
from locator.store.cache import transaction
from locator.store.files import locked
from locator.store.progress import Progress
from locator.store.sqlite import connect, meta, set_meta
from locator.text import storable

_BATCH = 2000
_BULK = 200
"""From this many commits on, importing GitPython is a small part of the work."""
_MAX_MESSAGE = 20_000
_MARKED_AHEAD = 200
"""Older commits get their marks when a query first matches their message."""


def ingest(
    repository: Repository, commit_cache: CommitCache, progress: Progress, *, most: int | None = None
) -> int | None:
    """How many commits were added. With `most`, it gives None rather than add more or wait for a lock."""
    stamp = commit_cache.refs_stamp()
    rules = f"{redact.VERSION} {repository.deny.stamp}"
    repaired = any(is_readable(repository.root, name) for name in commit_cache.meta("missing").split())
    if commit_cache.meta("refs") == stamp and commit_cache.meta("rules") == rules and not repaired:
        return 0
    with locked(commit_cache.database.file.with_suffix(".lock"), wait=most is None) as ours:
        if not ours:
            return None
        if repaired or commit_cache.meta("rules") not in ("", rules):
            commit_cache.database.discard()
        return commit_cache.database.use(lambda db: _update(db, repository, stamp, rules, progress, most))


def _update(
    db: sqlite3.Connection,
    repository: Repository,
    stamp: str,
    rules: str,
    progress: Progress,
    most: int | None,
) -> int | None:
    tips, cut = _tips(repository), " ".join(sorted(repository.shallow))
    old_tips = meta(db, "tips").split() if meta(db, "shallow") == cut else []
    new, gone = _difference(db, repository, tips, old_tips, most)
    if most is not None and len(new) > most:
        return None
    with transaction(db):
        # Without tips, a run that follows an interrupted one compares everything.
        set_meta(db, "tips", "")
        set_meta(db, "refs", "")
        set_meta(db, "rules", rules)
        for (number,) in db.execute(_IDS, [json.dumps(gone)]).fetchall():
            for table, column in _OWNED:
                db.execute(f"DELETE FROM {table} WHERE {column} = ?", [number])
    for at in range(0, len(new), _BATCH):
        progress("Reading commits", at, len(new))
        _add(db, repository, new[at : at + _BATCH])
    progress("Reading commits", len(new), len(new))
    unmarked = [sha for (sha,) in db.execute(_UNMARKED, (_MARKED_AHEAD, MAX_FILES))]
    _keep_marks(db, _marks(repository, unmarked))
    with transaction(db):
        set_meta(db, "missing", " ".join(sorted({*meta(db, "missing").split(), *repository.damage.missing})))
        set_meta(db, "tips", " ".join(tips))
        set_meta(db, "shallow", cut)
        set_meta(db, "refs", stamp)
    return len(new)


_IDS = "SELECT id FROM commits WHERE sha IN (SELECT value FROM json_each(?))"
_UNMARKED = """SELECT sha FROM (SELECT * FROM commits ORDER BY committed DESC LIMIT ?)
    WHERE parents = 1 AND files <= ? AND id NOT IN (SELECT commit_id FROM marks)"""
_OWNED = (("commits", "id"), ("files", "commit_id"), ("marks", "commit_id"), ("commit_words", "rowid"))


def _tips(repository: Repository) -> list[str]:
    """Local branches and every checkout's HEAD. Entire's branches hold transcripts, not code."""
    tips = repository.ask("rev-parse", "--exclude=entire/*", "--branches").split()
    checkouts = repository.ask("worktree", "list", "--porcelain").split("\n")
    tips += [line[5:] for line in checkouts if line.startswith("HEAD ")]
    return sorted(repository.damage.readable({tip for tip in tips if tip.strip("0")}))


def _difference(
    db: sqlite3.Connection, repository: Repository, tips: list[str], old_tips: list[str], most: int | None
) -> tuple[list[str], list[str]]:
    """The commits to add, newest first, and those to drop."""

    def listing(wanted: list[str], unwanted: Sequence[str] = (), most: int | None = None) -> list[str]:
        names = as_input([*wanted, *(f"^{tip}" for tip in unwanted)])
        limit = [] if most is None else [f"--max-count={most + 1}"]
        walk = repository.run if unwanted else repository.walk
        return walk("rev-list", *limit, "--stdin", stdin=names).decode().split() if wanted else []

    if old_tips:
        try:
            return listing(tips, old_tips, most), listing(old_tips, tips)
        except GitFailed:  # An old tip has been pruned, or a commit is missing.
            pass
    held = {sha for (sha,) in db.execute("SELECT sha FROM commits")}
    present = listing(tips, most=None if held else most)
    # Where a shallow clone was cut, commits looked as if they had no parents and added every file.
    redone = set(meta(db, "shallow").split()) - repository.shallow
    return [sha for sha in present if sha not in held or sha in redone], [*(held - set(present)), *redone]


def _add(db: sqlite3.Connection, repository: Repository, shas: list[str]) -> None:
    files = _changed_files(repository, shas)
    commits = read_commits(repository, shas)
    denies = cache(repository.deny.denies)
    with transaction(db):
        for commit in reversed(commits.values()):
            message = redact.redact(commit.message)[:_MAX_MESSAGE]
            found = terms(said(message))
            changed = [file for file in files.get(commit.sha, ()) if not denies(file.path)]
            facts = (commit.sha, len(commit.parents), redact.redact(commit.author), commit.authored)
            sizes = (len(set(found)), len(changed), text_key(said(message)[:EMBEDDED_CHARACTERS]))
            number = db.execute(
                "INSERT INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*facts, commit.committed, message, *sizes),
            ).lastrowid
            db.execute("INSERT INTO commit_words (rowid, words) VALUES (?, ?)", (number, " ".join(found)))
            db.executemany(
                "INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)",
                (
                    (number, storable(path), status, storable(old) if old and not denies(old) else None)
                    for path, status, old, *_ in changed
                ),
            )


def _changed_files(repository: Repository, shas: list[str]) -> dict[str, list[Changed]]:
    """Merges list none."""
    options = (
        "diff-tree",
        "--stdin",
        "--root",
        "-r",
        "-z",
        "--raw",
        "-M100%" if repository.is_partial else "-M",
    )
    return dict(parse_raw(repository.each(*options, stdin=as_input(shas), in_bulk=len(shas) >= _BULK)))


def mark(commit_cache: CommitCache, shas: Sequence[str]) -> dict[str, str]:
    """The packed marks of some commits, which are kept if the cache can be written at once."""
    try:
        found = _marks(Repository(commit_cache.workspace), shas)
    except GitFailed:  # The cache is behind a history that was rewritten and pruned.
        return {}
    with suppress(sqlite3.Error), closing(connect(commit_cache.database.file, "mode=rw", patience=0)) as db:
        _keep_marks(db, found)
    return found


def _marks(repository: Repository, shas: Sequence[str]) -> dict[str, str]:
    if not shas or repository.is_partial:
        return {}
    diffs = Diffs(repository)
    diffs.load(shas)
    found = {}
    for sha in shas:
        moves, written = Moves(diffs.of(sha)), {}
        for file in diffs.of(sha):
            moved = moves.sources(file)
            lines = (one for run in file.runs for one in enumerate(run.added, run.new_start))
            # The checksum of a short secret could be reversed.
            written[file.path] = redact.redact("\n".join(t for n, t in lines if n not in moved)).split("\n")
        found[sha] = checksums.packed(written)
    return found


def _keep_marks(db: sqlite3.Connection, found: dict[str, str]) -> None:
    with transaction(db):
        db.executemany(
            "INSERT OR REPLACE INTO marks SELECT id, ?2 FROM commits WHERE sha = ?1", found.items()
        )
