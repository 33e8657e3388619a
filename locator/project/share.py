"""Backup, sync and the staleness check."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.project.memory import MemoryApi
from locator.store.progress import Progress, no_progress

if TYPE_CHECKING:
    import sqlite3

    from locator.project import Project
    from locator.project.reports import Report
    from locator.share.local import Local
    from locator.share.results import Checked, Outgoing, Remote, Synced, SyncStatus, Transferred
    from locator.store.records import Part
    from locator.store.tombstones import Tombstone

REMOTE_COPIES = "remotes"
"""In the data folder: the copies from which `remote` answers."""


class ShareApi(MemoryApi):
    def check(self, *, base: str | None = None, index: bool = True) -> Checked:
        """Whether the code index is fresh and every anchored memory still matches its code. Changes nothing.

        With `base`, only anchors that went stale since that commit count. `index=False` checks memories
        alone. The folder that `sync.source` names is read as well, and it is an error if that is missing.
        """
        from locator.share.check import check

        return check(self.workspace, self.code_changes() if index else None, base)

    def export(self, file: str | os.PathLike[str]) -> Transferred:
        """Writes all that cannot be rebuilt to a file of JSON Lines, which replaces any that is there."""
        from locator.share.backup import export
        from locator.share.results import Transferred

        path = Path(file).expanduser().absolute()
        if self._records.can_write():
            self.update_sessions()
        return Transferred(str(path), export(self._local(), path))

    def import_(
        self, file: str | os.PathLike[str], *, any_project: bool = False, progress: Progress | None = None
    ) -> Transferred:
        """Merges a file that `export` wrote. Twice is the same as once.

        What was forgotten there is forgotten here. Another project's file is refused without `any_project`.
        """
        from locator.share.backup import import_
        from locator.share.results import Transferred

        path = Path(file).expanduser().absolute()
        return Transferred(str(path), import_(self._local(progress), path, any_project=any_project))

    def sync(
        self,
        remote: str | os.PathLike[str] | None = None,
        *,
        name: str | None = None,
        conversations: str | None = None,
        vectors: bool | None = None,
        background: bool | None = None,
        push: bool = True,
        approve: Callable[[Outgoing], bool] | None = None,
        progress: Progress | None = None,
    ) -> Synced:
        """Pulls from and pushes to every remote, or to one: by its name, or by an address, which binds it.

        An address is a folder, "s3://BUCKET/PREFIX" or "hf://datasets/OWNER/NAME". `name`, `conversations`
        ("none", "cited" or "all"), `vectors` and `background` are kept with the remote. The first push, and
        the first after `conversations` is widened, happens only if `approve` returns true for what would go.
        """
        from locator.share import bindings, syncing
        from locator.share.results import Synced

        local, choices = self._local(progress), (name, conversations, vectors, background)
        chosen = choices != (None,) * len(choices)
        with syncing.one_at_a_time(local):
            remotes = known = self.remotes()
            if remote is not None:
                remotes = [bindings.resolve(known, self.workspace, os.fspath(remote))]
                chosen = chosen or remotes[0].name != remote
            if not remotes:
                raise LocatorError("No remote is bound. Bind one with `locator sync REMOTE`.")
            if chosen and len(remotes) > 1:
                raise LocatorError(f"Say which remote that is for: {', '.join(one.name for one in remotes)}.")
            if chosen:
                remotes = [bindings.with_choices(remotes[0], known, *choices)]
            # Sync itself may fail, and a choice to share less must hold all the same.
            syncing.keep_choices(local, remotes, known)
            if push:
                self.update_sessions(progress=progress)
            return Synced(syncing.sync(local, remotes, push=push, approve=approve, chosen=chosen))

    def sync_status(self, remote: str | None = None) -> SyncStatus:
        """Whether this machine is in step with its remotes, ahead, behind, or both. Nothing is exchanged."""
        from locator.share import bindings, syncing

        local, remotes = self._local(), self.remotes()
        if remote is not None:
            remotes = [bindings.find(remotes, self.workspace, remote)]
        if not remotes:
            return syncing.status(local, remotes)
        with syncing.one_at_a_time(local):
            self.update_sessions()
            return syncing.status(local, remotes)

    def sync_if_allowed(self) -> Synced:
        """For a hook's detached process: syncs with the remotes for which the user has allowed that.

        It asks nothing, so it only pulls from a remote to which the user has not agreed to push.
        """
        from locator.share.results import Synced

        def allowed() -> list[Remote]:
            from locator.share.bindings import bound

            with self._records.reading() as db:
                return [one for one in bound(db) if one.background]

        if not self._memory_file().exists() or not allowed():
            return Synced([])
        from locator.share import syncing

        local = self._local()
        with syncing.one_at_a_time(local):
            self.update_sessions()
            return Synced(syncing.sync(local, allowed(), push=True, approve=None))

    def remotes(self) -> list[Remote]:
        """Those that are bound on this machine, and the repository's own source."""
        from locator.share.bindings import configured

        with self._records.reading() as db:
            return configured(db, self.workspace)

    def unbind(self, remote: str) -> Remote:
        """Stops syncing with a remote. What it holds, and what was pulled from it, stays."""
        from locator.share import bindings, syncing

        with syncing.one_at_a_time(self._local()):
            found = bindings.find(self.remotes(), self.workspace, remote)
            with self._records.writing() as db:
                bindings.unbind(db, found)
        return found

    def remote(self, name: str, *, configured_only: bool = False) -> Project:
        """A read-only view whose `recall`, `get` and `why` answer from a published memory, unmerged.

        `name` is a remote's name or, without `configured_only`, any address. Each call brings a cached
        copy up to date; where the remote is out of reach, that copy answers and says so in its notes.
        """
        from locator.project.share_view import open_view
        from locator.share import bindings

        remotes = self.remotes()
        found = (
            bindings.named(remotes, name)
            if configured_only
            else bindings.resolve(remotes, self.workspace, name)
        )
        return open_view(self.workspace, self._records, found.url)

    def _local(self, progress: Progress | None = None) -> Local:
        from locator.share.committed import committed_keys
        from locator.share.local import Local
        from locator.share.vectors import PRIVATE, PUBLIC

        shown, shared = progress or no_progress, (*PUBLIC, *PRIVATE)
        return Local(
            self.workspace,
            self._records,
            forget=lambda stones, actor: self._apply_tombstones(stones, actor=actor),
            vector_stores=lambda: {
                c.name: self._vector_store(c) for c in self._corpora() if c.name in shared
            },
            update_index=lambda: self._update(shown),
            committed_code=lambda: self._code.read(lambda db: committed_keys(self.workspace, db), shown),
            cited_turns=self._cited_turns,
            progress=shown,
        )

    def _record_parts(self) -> list[Part]:
        from locator.share.schema import SHARE

        return [*super()._record_parts(), SHARE]

    def _erase(self, db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
        from locator.share.forgetting import erase_theirs

        return super()._erase(db, stones) + erase_theirs(db, stones)

    def _after_forget(self) -> None:
        import shutil

        from locator.store.files import locked

        super()._after_forget()
        if (copies := self.workspace.data_dir / REMOTE_COPIES).exists():
            with locked(copies.with_suffix(".lock")):
                shutil.rmtree(copies, ignore_errors=True)

    def _reports(self) -> dict[str, Report]:
        from locator.share.bindings import bound
        from locator.share.known import sessions_only_here
        from locator.share.results import SyncReport

        reports = super()._reports()
        with self._records.reading() as db:
            return reports | {"sync": SyncReport(bound(db), sessions_only_here(db))}
