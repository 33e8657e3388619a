"""Merges what a remote has and this machine lacks. Everything is checked before anything is stored."""

from dataclasses import replace

from locator.memory.entries import VERSION
from locator.share.formats import wire
from locator.share.formats.manifests import RECORDS, Piece
from locator.share.formats.spool import spooled
from locator.share.merging.arrivals import Sender, merge
from locator.share.merging.forgetting import THEIR_BEFORE
from locator.share.merging.local import Local
from locator.share.results import Counts
from locator.share.storage import open_storage
from locator.share.sync.remote_state import Known, Row
from locator.share.sync.snapshot import Snapshot, in_order
from locator.share.sync.vectors import Arrivals
from locator.store.tombstones import Tombstone


def look_at(local: Local, url: str, *, any_project: bool = False) -> Snapshot:
    with local.records.reading() as db:
        known = Known(db, url).manifests()
    snapshot = Snapshot(open_storage(local.workspace, url), known)
    if snapshot.new_manifests and not any_project:
        snapshot.require_project(local.workspace, local.marks)
    return snapshot


def unread_records(local: Local, snapshot: Snapshot) -> list[Piece]:
    with local.records.reading() as db:
        read = Known(db, snapshot.storage.url).pieces()
    return [piece for piece in snapshot.pieces.values() if piece.holds == RECORDS and piece.path not in read]


def pull(
    local: Local, snapshot: Snapshot, *, vectors: bool, before_push: bool, trusted: bool = True
) -> Counts:
    """A remote that the user has not chosen is not `trusted` to say whose its tombstones are."""
    url = snapshot.storage.url
    unread = unread_records(local, snapshot)
    rows: dict[str, list[Row]] = {}
    stones, total = [], 0
    with spooled(local.records.folder) as spool:
        for piece, records in zip(unread, in_order(snapshot.records, unread), strict=True):
            rows[piece.path] = [Row.of(record) for record in records]
            for record in records:
                if record["type"] != wire.TOMBSTONE:
                    # Only a person here decides what goes to this machine's own store.
                    spool.add(record | {"promote": False} if record["type"] == VERSION else record)
                    total += 1
                elif record["kind"] != THEIR_BEFORE:
                    stones.append(Tombstone(**wire.values(record)))
            local.progress("Pulling", len(rows), len(unread))
        arrivals = Arrivals(local, snapshot, wanted=vectors, before_push=before_push)
        counts = merge(local, Sender(url, snapshot.people, trusted), stones, spool.records(), total)
    counts = replace(counts, vectors=arrivals.store())

    with local.records.reading() as db:
        known = Known(db, url)
        gone = {*known.pieces(), *known.manifests()} - {*snapshot.pieces, *snapshot.manifests}
    if gone or rows or arrivals.sources or snapshot.new_manifests:
        with local.records.writing() as db:
            known = Known(db, url)
            known.drop(gone)
            known.add_manifests(snapshot.new_manifests)
            for path, held in rows.items():
                known.add_records(path, held, 0)
            for path, sources in arrivals.sources.items():
                known.add_vectors(path, sources)
    return counts
