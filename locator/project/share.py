"""Backup, sync and the staleness check."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.git import git_line, literal
from locator.project.reports import Report
from locator.project.services import Keeper, Services
from locator.project.share_view import REMOTE_COPIES, open_view
from locator.share.committed.check import check, starting_commit
from locator.share.merging.backup import export, import_
from locator.share.merging.forgetting import erase_theirs
from locator.share.merging.local import Local
from locator.share.merging.spared import lately_spared
from locator.share.results import Checked, Outgoing, Remote, Synced, SyncReport, SyncStatus, Transferred
from locator.share.sync import bindings, syncing
from locator.share.sync.committed_code import committed_keys
from locator.share.sync.remote_state import sessions_only_here
from locator.share.sync.vectors import PRIVATE, PUBLIC
from locator.store.files import locked
from locator.store.progress import Progress, no_progress
from locator.store.tombstones import Tombstone

if TYPE_CHECKING:
    from locator.history.results import Why


class ShareService(Keeper):
    def check(self, base: str | None, index: bool, explain: bool, committed_only: bool) -> Checked:
        changes = self.services.code.index.changes() if index else None
        start = starting_commit(self.workspace, base) if base is not None else ""
        checked = check(self.workspace, changes, start, explain=explain, committed_only=committed_only)
        return replace(checked, story=self._story(start, committed_only)) if explain and start else checked

    def _story(self, start: str, committed_only: bool) -> "Why | None":
        services = self.services
        if committed_only:
            url = bindings.source_url(self.workspace)
            unlike_head = ("status", "--porcelain", "--untracked-files", "--ignored", "--")
            if not url or git_line(self.workspace.root, *unlike_head, literal(url)):
                return None
            services = open_view(self.stores, url, fresh=True)
        story = services.why.explain(f"{start[:12]}..HEAD", None, None)
        return story if story.brief and story.brief.conversations else None

    def export(self, file: str | os.PathLike[str]) -> Transferred:
        path = Path(file).expanduser().absolute()
        if self.stores.records.can_write():
            self.services.maintenance.update_sessions()
        return Transferred(str(path), export(self.local(), path))

    def import_(
        self, file: str | os.PathLike[str], any_project: bool, mine: bool, progress: Progress
    ) -> Transferred:
        path, local = Path(file).expanduser().absolute(), self.local(progress)
        return Transferred(str(path), import_(local, path, any_project=any_project, mine=mine), local.notes)

    def sync(
        self,
        remote: str | os.PathLike[str] | None,
        choices: tuple[str | None, str | None, bool | None, bool | None],
        push: bool,
        approve: Callable[[Outgoing], bool] | None,
        progress: Progress,
    ) -> Synced:
        """`choices` are those that a remote keeps: name, conversations, vectors, background."""
        local, chosen = self.local(progress), choices != (None,) * len(choices)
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
                self.services.maintenance.update_sessions(progress=progress)
            return Synced(
                syncing.sync(local, remotes, push=push, approve=approve, chosen=chosen), local.notes
            )

    def status(self, remote: str | None) -> SyncStatus:
        local, remotes = self.local(), self.remotes()
        if remote is not None:
            remotes = [bindings.find(remotes, self.workspace, remote)]
        if not remotes:
            return syncing.status(local, remotes)
        with syncing.one_at_a_time(local):
            self.services.maintenance.update_sessions()
            return syncing.status(local, remotes)

    def sync_if_allowed(self) -> Synced:
        def allowed() -> list[Remote]:
            with self.stores.records.reading() as db:
                return [one for one in bindings.bound(db) if one.background]

        if not self.stores.file.exists() or not allowed():
            return Synced([])
        local = self.local()
        with syncing.one_at_a_time(local):
            self.services.maintenance.update_sessions()
            done = syncing.sync(local, allowed(), push=True, approve=None, automatic=True)
            return Synced(done, local.notes)

    def remotes(self) -> list[Remote]:
        with self.stores.records.reading() as db:
            return bindings.configured(db, self.workspace)

    def unbind(self, remote: str) -> Remote:
        with syncing.one_at_a_time(self.local()):
            found = bindings.find(self.remotes(), self.workspace, remote)
            with self.stores.records.writing() as db:
                bindings.unbind(db, found)
        return found

    def remote(self, name: str, configured_only: bool) -> Services:
        remotes = self.remotes()
        found = (
            bindings.named(remotes, name)
            if configured_only
            else bindings.resolve(remotes, self.workspace, name)
        )
        return open_view(self.stores, found.url)

    def local(self, progress: Progress = no_progress) -> Local:
        shared = (*PUBLIC, *PRIVATE)
        return Local(
            self.workspace,
            self.stores.records,
            forget=lambda stones, actor: self.services.forget.apply(stones, actor=actor),
            vector_stores=lambda: {
                c.name: self.services.vectors.store(c)
                for c in self.services.maintenance.corpora()
                if c.name in shared
            },
            update_index=lambda: self.services.maintenance.update(progress),
            committed_code=lambda: self.services.code.index.read(
                lambda db: committed_keys(self.workspace, db), progress
            ),
            cited_turns=lambda shas: self.services.why.cited_turns(shas),
            progress=progress,
        )

    def erase(self, db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
        return erase_theirs(db, stones)

    def clear_derived(self) -> None:
        if (copies := self.workspace.data_dir / REMOTE_COPIES).exists():
            with locked(copies.with_suffix(".lock")):
                shutil.rmtree(copies, ignore_errors=True)

    def reports(self) -> dict[str, Report]:
        with self.stores.records.reading() as db:
            return {"sync": SyncReport(bindings.bound(db), sessions_only_here(db), lately_spared(db))}
