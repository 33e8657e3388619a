"""Answers from a published memory, through a cached copy that is kept apart from the project's own."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from locator import settings
from locator.project import Project
from locator.project.share import REMOTE_COPIES
from locator.search.corpus import Corpus
from locator.search.meaning import Meaning
from locator.sessions.sources import RecallSource
from locator.share.pull import look_at, pull
from locator.share.storage.base import Unreachable
from locator.store.files import locked
from locator.store.records import ReadOnlyStore, Records, meta, set_meta
from locator.store.tombstones import Tombstone, tombstones
from locator.workspace import Workspace

_COMPLETE = "copied"


@dataclass(frozen=True)
class _Apart(Workspace):
    """The same checkout with another data folder, into which nothing of this machine's finds its way."""

    folder: Path = Path()

    @property
    def data_dir(self) -> Path:
        return self.folder

    @property
    def settings(self) -> settings.Settings:
        own = super().settings
        return replace(
            own,
            sessions=replace(own.sessions, discover=False),
            history=replace(own.history, adopt_transcripts=False),
            embedding=replace(own.embedding, background=False),
        )


class _Sealed(Records):
    def can_write(self) -> bool:
        return False

    def require_writable(self) -> None:
        raise ReadOnlyStore("A remote's memory can only be read. `locator sync REMOTE` merges it with yours.")


class _Copy(Project):
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def _corpora(self) -> list[Corpus]:
        return [
            corpus for corpus in super()._corpora() if corpus.folder.is_relative_to(self.workspace.data_dir)
        ]

    def _forget_globally(self, stones: Sequence[Tombstone], *, dry_run: bool) -> int:
        return 0

    def _stores(self, *, asked: bool = False) -> dict[str, Records]:
        return {"project": self._records}

    def _memory_file(self) -> Path:
        return self._records.file


class _View(_Copy):
    def __init__(self, workspace: Workspace, notes: list[str], scratch: object) -> None:
        super().__init__(workspace)
        self._notes = notes
        self._scratch = scratch

    @cached_property
    def _records(self) -> Records:
        return _Sealed(self.workspace.data_dir, *self._record_parts())

    def _fresh_sessions(self) -> list[str]:
        return list(self._notes)

    def _recall_sources(self) -> list[RecallSource]:
        """Without commits, which are this checkout's."""
        return [source for source in super()._recall_sources() if "commit" not in source.kinds]

    def _meaning(self, corpus: Corpus, query: str) -> tuple[Meaning | None, str]:
        """Without the advice to run `locator index`, which adds nothing to a remote's vectors."""
        return super()._meaning(corpus, query)[0], ""


def open_view(workspace: Workspace, own: Records, url: str) -> Project:
    # Where nothing can be kept, as in a sandbox, the copy lasts as long as the view.
    scratch = None if own.can_write() else tempfile.TemporaryDirectory(prefix="locator-")
    copies = (Path(scratch.name) if scratch else own.folder) / REMOTE_COPIES
    folder = copies / hashlib.sha256(url.encode(errors="replace")).hexdigest()[:16]
    apart = _Apart(workspace.root, workspace.git_dir, workspace.common_dir, folder)
    with locked(copies.with_suffix(".lock")):
        notes = _refresh(_Copy(apart), own, url)
    return _View(apart, notes, scratch)


def _refresh(copy: _Copy, own: Records, url: str) -> list[str]:
    local = copy._local()
    with local.records.reading() as db:
        complete = meta(db, _COMPLETE)
    with own.reading() as db:
        # What was forgotten on this machine must not come back by this way.
        local.take_in(tombstones(db), (), 0, "sync")
    try:
        # Nothing is merged, so another project's memory may be asked too.
        snapshot = look_at(local, url, any_project=True)
        snapshot.require()
        pull(replace(local, backs_up=False), snapshot, vectors=True)
    except Unreachable as error:
        if not complete:
            raise
        return [f"Answered from the cached copy. {error}"]
    if not complete:
        with local.records.writing() as db:
            set_meta(db, _COMPLETE, "1")
    return []
