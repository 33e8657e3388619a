"""Brings the cache of commits up to date with the local branches, also after history was rewritten."""

import json
import sqlite3
from collections.abc import Sequence
from functools import cache

from locator.git import GitFailed
from locator.history import messages
from locator.history.catalog import Catalog, meta, set_meta
from locator.history.commits import Changed, parse_raw, read_commits
from locator.history.repository import Repository, as_input
from locator.privacy import redact
from locator.search.corpus import text_key
from locator.search.words import terms
from locator.store.cache import transaction
from locator.store.files import locked
from locator.store.progress import Progress
from locator.text import storable

_BATCH = 2000
_BULK = 200
"""From this many commits on, importing GitPython is a small part of the work."""
_MAX_MESSAGE = 20_000
_EMBEDDED_CHARACTERS = 600


def embedded_text(message: str) -> str:
    return said(message)[:_EMBEDDED_CHARACTERS]


def said(message: str) -> str:
    """The subject and the body: what is searched."""
    return (message.partition("\n")[0] + "\n" + messages.body(message)).strip()


def ingest(
    repository: Repository, catalog: Catalog, progress: Progress, *, most: int | None = None
) -> int | None:
    """How many commits were added. With `most`, None and nothing done if there are more, or another run is on."""
    stamp = catalog.refs_stamp()
    rules = f"{redact.VERSION} {repository.deny.stamp}"
    if catalog.meta("refs") == stamp and catalog.meta("rules") == rules:
        return 0
    with locked(catalog.database.file.with_suffix(".lock"), wait=most is None) as ours:
        if not ours:
            return None
        if catalog.meta("rules") not in ("", rules):
            catalog.database.discard()
        return catalog.database.use(lambda db: _update(db, repository, stamp, rules, progress, most))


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
        set_meta(db, tips="", refs="", rules=rules)
        for (number,) in db.execute(_IDS, [json.dumps(gone)]).fetchall():
            for table, column in _OWNED:
                db.execute(f"DELETE FROM {table} WHERE {column} = ?", [number])
    for at in range(0, len(new), _BATCH):
        progress("Reading commits", at, len(new))
        _add(db, repository, new[at : at + _BATCH])
    progress("Reading commits", len(new), len(new))
    with transaction(db):
        set_meta(db, tips=" ".join(tips), shallow=cut, refs=stamp)
    return len(new)


_IDS = "SELECT id FROM commits WHERE sha IN (SELECT value FROM json_each(?))"
_OWNED = (("commits", "id"), ("files", "commit_id"), ("marks", "commit_id"), ("commit_words", "rowid"))


def _tips(repository: Repository) -> list[str]:
    """Local branches and every checkout's HEAD. Entire's branches hold transcripts, not code."""
    branches = repository.ask("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads").split("\n")
    tips = [line.partition(" ")[0] for line in branches if " refs/heads/entire/" not in line]
    checkouts = repository.ask("worktree", "list", "--porcelain").split("\n")
    tips += [line[5:] for line in checkouts if line.startswith("HEAD ")]
    return sorted({tip for tip in tips if tip.strip("0")})


def _difference(
    db: sqlite3.Connection, repository: Repository, tips: list[str], old_tips: list[str], most: int | None
) -> tuple[list[str], list[str]]:
    """The commits to add, newest first, and those to drop."""

    def listing(wanted: list[str], unwanted: Sequence[str] = (), most: int | None = None) -> list[str]:
        names = as_input([*wanted, *(f"^{tip}" for tip in unwanted)])
        limit = [] if most is None else [f"--max-count={most + 1}"]
        return repository.run("rev-list", *limit, "--stdin", stdin=names).decode().split() if wanted else []

    if old_tips:
        try:
            return listing(tips, old_tips, most), listing(old_tips, tips)
        except GitFailed:  # An old tip has been pruned.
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
            sizes = (len(set(found)), len(changed), text_key(embedded_text(message)))
            number = db.execute(
                "INSERT INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*facts, commit.committed, message, *sizes),
            ).lastrowid
            db.execute("INSERT INTO commit_words (rowid, words) VALUES (?, ?)", (number, " ".join(found)))
            db.executemany(
                "INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)",
                (
                    (number, storable(path), status, storable(old) if old and not denies(old) else None)
                    for path, status, old, _ in changed
                ),
            )


def _changed_files(repository: Repository, shas: list[str]) -> dict[str, list[Changed]]:
    """Merges list none."""
    # Comparing contents would download them, one by one, into a partial clone.
    partial = repository.ask("config", "--get-regexp", r"^remote\..*\.promisor$|^extensions\.partialclone$")
    options = ("diff-tree", "--stdin", "--root", "-r", "-z", "--raw", "-M100%" if partial else "-M")
    run = repository.run_in_bulk if len(shas) >= _BULK else repository.run
    return dict(parse_raw(run(*options, stdin=as_input(shas))))
