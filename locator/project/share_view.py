"""Answers from a published memory, through a cached copy that is kept apart from the project's own."""

import hashlib
import tempfile
import weakref
from dataclasses import dataclass, replace
from pathlib import Path

from locator import settings
from locator.project.services import Services
from locator.project.stores import PARTS, Stores
from locator.share.merging.local import Local
from locator.share.storage.base import Unreachable
from locator.share.sync.pull import look_at, pull
from locator.store.files import locked
from locator.store.records import ReadOnlyStore, Records
from locator.store.sqlite import meta, set_meta
from locator.store.tombstones import tombstones
from locator.workspace import Workspace

REMOTE_COPIES = "remotes"
"""In the data folder: the copies from which `remote` answers."""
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
        return own._replace(
            sessions=own.sessions._replace(discover=False),
            history=own.history._replace(adopt_transcripts=False),
            embedding=own.embedding._replace(background=False),
        )


class _Sealed(Records):
    def can_write(self) -> bool:
        return False

    def require_writable(self) -> None:
        raise ReadOnlyStore("A remote's memory can only be read. `locator sync REMOTE` merges it with yours.")


class _Copy(Stores):
    own = False

    @property
    def file(self) -> Path:
        return self.records.file


def open_view(stores: Stores, url: str, *, fresh: bool = False) -> Services:
    """A `fresh` copy is for one answer: it has no vectors, and nothing that the remote holds no more."""
    workspace, own = stores.workspace, stores.records
    # Where nothing can be kept, as in a sandbox, the copy lasts as long as the view.
    scratch = None if not fresh and own.can_write() else tempfile.TemporaryDirectory(prefix="locator-")
    copies = (Path(scratch.name) if scratch else own.folder) / REMOTE_COPIES
    # A confined view has a copy of its own, since the usual one may hold another project's memory.
    name = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:16] + "-confined" * stores.confined
    folder = copies / name
    apart = _Apart(workspace.root, workspace.git_dir, workspace.common_dir, folder)
    with locked(copies.with_suffix(".lock")):
        # Nothing is merged, so another project's memory may be asked too.
        local = Services(_Copy(apart)).share.local()
        notes = _refresh(local, own, url, any_project=not stores.confined, vectors=not fresh)
    view = _Copy(apart)
    view.records, view.notes = _Sealed(folder, *PARTS), tuple(notes)
    if scratch:
        weakref.finalize(view, scratch.cleanup)
    return Services(view)


def _refresh(local: Local, own: Records, url: str, *, any_project: bool, vectors: bool) -> list[str]:
    with local.records.reading() as db:
        complete = meta(db, _COMPLETE)
    with own.reading() as db:
        # What was forgotten on this machine must not come back by this way.
        local.take_in(tombstones(db), (), 0, "sync")
    try:
        snapshot = look_at(local, url, any_project=any_project)
        snapshot.require()
        pull(replace(local, backs_up=False), snapshot, vectors=vectors, before_push=False)
    except Unreachable as error:
        if not complete:
            raise
        return [f"Answered from the cached copy. {error}"]
    if not complete:
        with local.records.writing() as db:
            set_meta(db, _COMPLETE, "1")
    return []
