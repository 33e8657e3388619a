"""One checkout's code index, kept in step with its files."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from locator.code import chunking
from locator.code.indexing import passages, source, walk
from locator.code.indexing.policy import Policy
from locator.code.indexing.schema import SCHEMA
from locator.code.results import Changes
from locator.privacy import redact
from locator.search import words
from locator.store.cache import CacheDatabase, transaction
from locator.store.files import locked
from locator.store.progress import Progress, no_progress
from locator.store.sqlite import connect, meta, open_read_only
from locator.workspace import Workspace, writable

if TYPE_CHECKING:
    from locator.code.indexing.watch import Watcher

T = TypeVar("T")
_VERSION = f"1 {chunking.VERSION} {words.VERSION} {passages.VERSION} {redact.VERSION}"
_FOLDER = "code"


class CodeIndex:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.watcher: Watcher | None = None

    def read(self, work: Callable[[sqlite3.Connection], T], progress: Progress = no_progress) -> T:
        """Picks up what has changed on disk, then runs `work` on one consistent view."""
        return self.update_and_read(lambda db, parsed: work(db), progress)

    def update_and_read(
        self, work: Callable[[sqlite3.Connection, int], T], progress: Progress, *, retry_failed: bool = False
    ) -> T:
        """As `read`; `work` also gets the number of files that had to be parsed.

        `retry_failed` gives another try to the files on which the parser has failed twice.
        """
        scan = self._scan()
        policy = Policy(self.workspace.settings, scan.templates)
        database = self._database()
        on_disk = writable(database.file.parent)

        def refreshed(db: sqlite3.Connection) -> T:
            parsed = 0
            retry = retry_failed and _has_failed_files(db)
            if retry or not _matches(db, scan, policy):
                from locator.code.indexing.writer import update  # noqa: PLC0415

                with locked(database.file.with_suffix(".lock")) if on_disk else nullcontext():
                    if retry or not _matches(db, scan, policy):
                        parsed = update(db, self.workspace.root, scan, policy, progress, retry_failed=retry)
            with transaction(db, write=False):
                return work(db, parsed)

        if not on_disk:
            with closing(connect(":memory:")) as db:
                if not self._copy_nearest(db):
                    database.create_in(db)
                return refreshed(db)
        if not database.file.exists():
            self._seed(database)
        return database.use(refreshed)

    def peek(self, work: Callable[[sqlite3.Connection], T], default: T) -> T:
        """Runs `work` on the index as it is, changing nothing. `default` where there is none."""
        with self._nearest() as db, suppress(sqlite3.DatabaseError):
            if db is not None:
                with transaction(db, write=False):
                    return work(db)
        return default

    def in_other_checkouts(self, work: Callable[[sqlite3.Connection], T]) -> list[T]:
        """Runs `work` on each other worktree's index, and removes those whose worktree is gone."""
        own, found = self._database(), []
        for file in own.file.parent.glob("*.sqlite"):
            if file != own.file:
                with suppress(sqlite3.DatabaseError), closing(open_read_only(file)) as db:
                    root = dict(db.execute("SELECT * FROM meta")).get("root")
                    if root is None or os.path.isdir(root):
                        found.append(work(db))
                        continue
                CacheDatabase(file, SCHEMA, _VERSION).discard()
        return found

    def changes(self) -> Changes:
        """By content, so new file times alone are no change."""
        query = "SELECT path, stamp, digest, skipped FROM files"
        known = self.peek(lambda db: {row[0]: row[1:] for row in db.execute(query)}, None)
        if known is None:
            return Changes(missing=True)
        scan = self._scan()
        policy = Policy(self.workspace.settings, scan.templates)
        changes = Changes(missing=False)
        for path, stamp in scan.stamps.items():
            name = policy.stored_name(path)
            old_stamp, old_digest, skipped = known.pop(name, (None, "", ""))
            if old_stamp is None:
                changes.added.append(name)
            elif policy.refusal(path, stamp):
                if not skipped:
                    changes.changed.append(name)
            else:
                untouched = stamp == old_stamp != walk.UNSETTLED and skipped != source.DENIED
                if not untouched and self._digest(path, policy) != old_digest:
                    changes.changed.append(name)
        changes.removed.extend(sorted(known))
        return changes

    def _digest(self, path: str, policy: Policy) -> str:
        with suppress(source.Unusable):
            return source.digest(source.read_bytes(str(self.workspace.root), path, policy.max_bytes))
        return ""

    def _scan(self) -> walk.Scan:
        watcher = self.watcher
        return watcher.scan() if watcher else walk.scan(self.workspace)

    def _database(self) -> CacheDatabase:
        return CacheDatabase(self._file_in(self.workspace.cache_dir), SCHEMA, _VERSION)

    def _file_in(self, cache: Path) -> Path:
        return cache / _FOLDER / f"{self.workspace.checkout_name}.sqlite"

    @contextmanager
    def _nearest(self) -> Iterator[sqlite3.Connection | None]:
        """This checkout's index, or else the newest of another: a worktree's, or a restored cache's."""
        own = self._file_in(self.workspace.readable_cache_dir)
        usual = self._file_in(self.workspace.usual_cache_dir).parent
        for file in [own] if own.exists() else sorted(usual.glob("*.sqlite"), key=_written, reverse=True):
            try:
                db = open_read_only(file)
            except sqlite3.DatabaseError:
                continue
            with closing(db):
                if CacheDatabase(file, SCHEMA, _VERSION).is_current(db):
                    yield db
                    return
        yield None

    def _copy_nearest(self, target: sqlite3.Connection) -> bool:
        with self._nearest() as db, suppress(sqlite3.DatabaseError):
            if db is not None:
                db.backup(target)
                return True
        return False

    def _seed(self, database: CacheDatabase) -> None:
        """Starts from a copy of the nearest index, so that only what differs is parsed."""
        if not any(self._file_in(self.workspace.usual_cache_dir).parent.glob("*.sqlite")):
            return
        with locked(database.creation_lock):
            if not database.file.exists():
                draft = database.file.with_suffix(".draft")
                draft.unlink(missing_ok=True)
                with closing(connect(draft)) as db:
                    self._copy_nearest(db)
                database.discard()
                draft.replace(database.file)


def _written(file: Path) -> float:
    with suppress(FileNotFoundError):  # A rebuild has just removed it.
        return file.stat().st_mtime
    return 0


def _has_failed_files(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM files WHERE skipped = ?", (source.PARSER_FAILED,)).fetchone() is not None


def _matches(db: sqlite3.Connection, scan: walk.Scan, policy: Policy) -> bool:
    return bool(scan.signature) and (meta(db, "scan"), meta(db, "policy")) == (scan.signature, policy.stamp)
