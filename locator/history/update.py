"""Keeps the cache of commits and the stored links up to date."""

from locator.history.commits.cache import CommitCache
from locator.history.commits.ingest import ingest
from locator.history.commits.line_changes import SLACK, read_changes
from locator.history.commits.repository import Repository
from locator.history.linking.link_store import inputs_stamp, links_database
from locator.history.reasons import FEW_COMMITS
from locator.store.progress import Progress, no_progress
from locator.store.records import Records
from locator.store.sqlite import set_meta
from locator.workspace import writable

_FEW_TRANSCRIPT_BYTES = 2_000_000


def update(
    commit_cache: CommitCache, records: Records | None, progress: Progress, most: int | None
) -> int | None:
    """How many commits were read, or None if more than `most` are left to read or link."""
    workspace = commit_cache.workspace
    if not writable(commit_cache.database.file.parent):
        return 0
    added = ingest(Repository(workspace), commit_cache, progress, most=most)
    if added is None or records is None or not records.can_write():
        return added
    from locator.history.update_links import update_links  # noqa: PLC0415

    with records.reading() as db:  # It also creates the store, which the stamp looks at.
        (first,) = db.execute("SELECT min(time) FROM blocks WHERE path != ''").fetchone()
    if first is not None:
        read_changes(commit_cache, first - SLACK, progress, most)
    stamp = inputs_stamp(workspace, commit_cache.refs_stamp())
    if not update_links(commit_cache, records, progress, most):
        return None
    links_database(workspace).use(lambda db: set_meta(db, "seen", stamp))
    return added


def update_if_small(commit_cache: CommitCache, records: Records) -> bool:
    """For `locate` in a short history. Says whether nothing is left for the background worker."""
    from locator.sessions import readers  # noqa: PLC0415
    from locator.sessions.storing.ingest import Ingest  # noqa: PLC0415

    workspace = commit_cache.workspace
    sources = (
        readers.discover(workspace.worktrees(), readers.AGENTS)
        if workspace.settings.sessions.discover
        else ()
    )
    if few := sum(source.path.stat().st_size for source in sources) <= _FEW_TRANSCRIPT_BYTES:
        Ingest(workspace, records).update(patience=0)
    return update(commit_cache, records, no_progress, FEW_COMMITS) is not None and few
