"""Writes a plan to a remote: the pieces, then the manifest that makes them visible, then the deletions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from locator.share.formats import wire
from locator.share.formats.manifests import RECORDS, Manifest, Piece, new_stem
from locator.share.merging.local import Local
from locator.share.results import Outgoing, Remote
from locator.share.storage.base import MARKER, File
from locator.share.sync import vectors
from locator.share.sync.outgoing import Plan
from locator.share.sync.remote_state import Known, Row
from locator.share.sync.snapshot import Snapshot

if TYPE_CHECKING:
    from locator.share.formats.lance import Rows

_PIECE_BYTES = 8 << 20
"""Small enough that forgetting one turn rewrites little."""


class Push:
    def __init__(self, local: Local, snapshot: Snapshot, remote: Remote, plan: Plan) -> None:
        self._local, self._snapshot, self._remote, self._plan = local, snapshot, remote, plan
        self._stem = new_stem(snapshot.open_part(local.records.replica))
        self._pieces: list[Piece] = []
        self._rows: dict[str, list[Row]] = {}
        self._sources: dict[str, dict[int, int]] = {}
        self._manifest: dict[str, bytes] = {}
        self.bytes_written = 0

        listed = [p for p in snapshot.pieces.values() if p.holds != RECORDS and p.path not in plan.removes]
        with local.records.reading() as db:
            held = [(piece, Known(db, remote.url).vectors(piece.path)) for piece in listed]
        self._outlived = [
            piece
            for piece, sources in held
            if piece.holds in vectors.PRIVATE and not plan.live.issuperset(sources.values())
        ]
        """Pieces with vectors whose record is forgotten."""
        self._stores = local.vector_stores() if remote.vectors else {}
        self._new_vectors = {}
        for name, store in self._stores.items():
            keys = {
                key
                for piece, sources in held
                if (piece.holds, piece.model) == (name, store.model.id)
                for key, source in sources.items()
                if name in vectors.PUBLIC or source in plan.live
            }
            self._new_vectors[name] = vectors.unshared(local, store, keys, plan.digests)
        self._removes = list(dict.fromkeys([*plan.removes, *(piece.path for piece in self._outlived)]))

    @property
    def is_needed(self) -> bool:
        return self._needs_manifest or bool(self._plan.deletes)

    @property
    def _needs_manifest(self) -> bool:
        return bool(self._plan.spool.size or self._removes or any(self._new_vectors.values()))

    def preview(self) -> Outgoing:
        plan = self._plan
        counts = replace(plan.counts, vectors=sum(map(len, self._new_vectors.values())))
        owner, public = self._local.records.owner, self._snapshot.storage.is_public()
        about = (plan.spool.size, plan.samples, plan.erased, plan.held_back)
        return Outgoing(self._remote, owner, counts, *about, public, plan.trimmed, plan.newly_cited)

    def run(self) -> None:
        snapshot = self._snapshot
        beside = (
            []
            if snapshot.exists
            else [*snapshot.storage.create(), (MARKER, wire.encode({"format": wire.FORMAT}))]
        )
        replaced = (snapshot.pieces[path] for path in self._removes if path in snapshot.pieces)
        deletes = [file for piece in replaced for file in piece.files if file in snapshot.sizes]
        snapshot.storage.change(self._counted(beside), [*deletes, *self._plan.deletes])
        with self._local.records.writing() as db:
            known = Known(db, self._remote.url)
            known.drop(self._removes)
            known.add_manifests(self._manifest)
            for path, rows in self._rows.items():
                known.add_records(path, rows, self._plan.swept)
            for path, sources in self._sources.items():
                known.add_vectors(path, sources)

    def _counted(self, first: list[File]) -> Iterator[File]:
        for files in (first, self._record_files(), self._vector_files(), self._manifest_file()):
            for path, data in files:
                self.bytes_written += len(data)
                yield path, data

    def _record_files(self) -> Iterator[File]:
        lines: list[bytes] = []
        size = done = 0
        for line in self._plan.spool.lines():
            lines.append(line)
            size, done = size + len(line), done + len(line)
            if size >= _PIECE_BYTES or done == self._plan.spool.size:
                path, data = f"{self._stem}-{len(self._pieces)}.jsonl", b"".join(lines)
                self._pieces.append(Piece.of(path, len(lines), [(path, data)]))
                self._rows[path] = [Row.of(wire.decode(one)) for one in lines]
                yield path, data
                self._local.progress("Pushing", done, self._plan.spool.size)
                lines, size = [], 0

    def _vector_files(self) -> Iterator[File]:
        for piece in self._outlived:
            rows = vectors.fetch(self._snapshot, piece)
            if places := [n for n, source in enumerate(rows.sources) if source in self._plan.live]:
                yield from self._datasets([rows.at(places)], piece.holds, piece.model)
        for name, sources in self._new_vectors.items():
            # All at once, so that the store is not locked while files travel.
            if sources and (batches := list(vectors.stored_rows(self._stores[name], sources))):
                yield from self._datasets(batches, name, self._stores[name].model.id)

    def _datasets(self, batches: list[Rows], corpus: str, model: str) -> Iterator[File]:
        from locator.share.formats import lance  # noqa: PLC0415

        whole = lance.joined(batches)
        most = _PIECE_BYTES // (2 * whole.vectors.shape[1])
        for start in range(0, len(whole.keys), most):
            rows = whole.at(list(range(start, min(start + most, len(whole.keys)))))
            path = f"{self._stem}-{len(self._pieces)}.lance"
            files = lance.pack(path, rows)
            self._pieces.append(Piece.of(path, len(rows.keys), files, corpus, model))
            self._sources[path] = dict(zip(rows.keys, rows.sources, strict=True))
            yield from files

    def _manifest_file(self) -> Iterator[File]:
        if self._needs_manifest:
            records = self._local.records
            manifest = Manifest(self._local.marks, records.owner, self._pieces, self._removes, records.person)
            self._manifest[f"{self._stem}.json"] = manifest.encode()
        yield from self._manifest.items()
