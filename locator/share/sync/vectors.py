"""Vectors travel with what they were made from, so that nobody embeds the same text twice."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from locator.errors import LocatorError, ModelUnavailable
from locator.memory.entries import VERSION
from locator.memory.storing import ledger
from locator.search.corpus import text_key
from locator.search.vectors import VectorStore
from locator.share.formats import wire
from locator.share.formats.manifests import RECORDS, Piece
from locator.share.merging.local import Local
from locator.share.sync.remote_state import NO_SOURCE, Known
from locator.share.sync.snapshot import Snapshot
from locator.store.cache import LISTED

if TYPE_CHECKING:
    from locator.share.formats.lance import Rows

PUBLIC = ("code", "commits")
"""Corpora that any clone has. The vectors of the others go with a record, and are forgotten with it."""
PRIVATE = ("conversations", "memories")
_DEFAULT_WIDTH = 384


def fetch(snapshot: Snapshot, piece: Piece) -> Rows:
    from locator.share.formats.lance import unpack  # noqa: PLC0415

    try:
        return unpack(piece.path, snapshot.files(piece))
    except wire.Malformed as error:
        raise _refusal(snapshot, piece, str(error)) from None


class Arrivals:
    """The vectors of a pull: fetched and checked first, and stored once their texts are here."""

    def __init__(self, local: Local, snapshot: Snapshot, *, wanted: bool, before_push: bool) -> None:
        self._local, self._snapshot = local, snapshot
        self.sources: dict[str, dict[int, int]] = {}
        """Of each piece that was read for the first time."""
        self._rows: dict[str, list[Rows]] = defaultdict(list)
        pieces = [piece for piece in snapshot.pieces.values() if piece.holds != RECORDS]
        self._stores = local.vector_stores() if pieces and wanted else {}
        with local.records.reading() as db:
            known = Known(db, snapshot.storage.url)
            read = {path: known.vectors(path) for path in known.pieces().keys() & {p.path for p in pieces}}
        usable = [p for p in pieces if p.holds in self._stores and p.model == self._stores[p.holds].model.id]
        self._earlier = [(piece, read[piece.path]) for piece in usable if piece.path in read]
        # Those of no use here too, since the push may be the one that has to erase them.
        needed = [p for p in pieces if p in usable or (before_push and p.holds in PRIVATE)]
        unread = [p for p in needed if p.path not in read]
        for done, piece in enumerate(unread, 1):
            rows = self._keep(piece) if piece in usable else fetch(snapshot, piece)
            self.sources[piece.path] = dict(zip(rows.keys, rows.sources, strict=True))
            local.progress("Pulling vectors", done, len(unread))

    def store(self) -> int:
        corpora = {*self._rows, *(piece.holds for piece, _ in self._earlier)}
        if any(name in self._rows or not self._stores[name].open() for name in corpora.intersection(PUBLIC)):
            # Vectors that the index does not know would be tidied away as unused.
            self._local.update_index()
        lacking = {
            name: set(self._stores[name].corpus.keys()) - _held(self._stores[name]) for name in corpora
        }
        for piece, keys in self._earlier:
            # As after `index --remove`, or a switch to a branch that someone else has embedded.
            if not lacking[piece.holds].isdisjoint(keys):
                self._keep(piece)
        return sum(_add(self._stores[name], rows, name in PUBLIC) for name, rows in self._rows.items())

    def _keep(self, piece: Piece) -> Rows:
        rows = fetch(self._snapshot, piece)
        if (width := _width(self._stores[piece.holds])) == rows.vectors.shape[1]:
            self._rows[piece.holds].append(rows)
        elif width:
            raise _refusal(self._snapshot, piece, "its vectors have the wrong width")
        return rows


def unshared(
    local: Local,
    store: VectorStore,
    held: set[int],
    digests: Mapping[str, int],
) -> dict[int, int]:
    """The keys, with their sources, of vectors that may go and are not `held`.

    `digests` has the records that the remote holds in the same version as we do, by key.
    """
    keys = _held(store) - held
    if keys:
        keys.intersection_update(store.corpus.keys())
    if not keys or store.corpus.name in PUBLIC:
        return dict.fromkeys(
            keys & local.committed_code() if keys and store.corpus.name == "code" else keys, NO_SOURCE
        )
    with local.records.reading() as db:
        made_from = _turn_keys(db, keys) if store.corpus.name == "conversations" else _memory_keys(db, keys)
        return {key: digests[record] for key, record in made_from if record in digests}


def stored_rows(store: VectorStore, sources: Mapping[int, int]) -> Iterator[Rows]:
    from locator.share.formats.lance import Rows  # noqa: PLC0415

    with store.writing() as table:
        for keys, vectors in table.batches():
            if places := [place for place, key in enumerate(keys) if key in sources]:
                yield Rows(keys, [sources.get(key, NO_SOURCE) for key in keys], vectors).at(places)


def _turn_keys(db: sqlite3.Connection, keys: set[int]) -> Iterator[tuple[int, str]]:
    query = (
        f"SELECT p.key, 'turn:' || t.id FROM passages p JOIN turns t ON t.n = p.turn WHERE p.key IN {LISTED}"
    )
    return db.execute(query, (json.dumps(list(keys)),))


def _memory_keys(db: sqlite3.Connection, keys: set[int]) -> Iterator[tuple[int, str]]:
    for past in ledger.histories(db, f"key IN {LISTED}", json.dumps(list(keys))):
        yield text_key(past.shown.searched), f"{VERSION}:{past.shown.id}"


def _held(store: VectorStore) -> set[int]:
    flat = store.open()
    return set(flat.keys.tolist()) if flat else set()


def _width(store: VectorStore) -> int | None:
    """None if the model is not here to ask."""
    from locator.search.embedders import load_embedder  # noqa: PLC0415

    if flat := store.open():
        return flat.width
    try:
        return _DEFAULT_WIDTH if store.model.is_default else len(load_embedder(store.model).embed_query("a"))
    except ModelUnavailable:
        return None


def _add(store: VectorStore, pieces: list[Rows], spare: bool) -> int:
    """`spare` also keeps those that no text needs yet, such as the code of the next `git pull`."""
    import numpy as np  # noqa: PLC0415

    with store.writing() as table:
        # Asked under the lock: a text forgotten meanwhile must leave no vector behind.
        wanted, have = set(store.corpus.keys()), set(table.keys())
        new = {
            key: vector
            for rows in pieces
            for key, vector in zip(rows.keys, rows.vectors, strict=True)
            if key not in have and (spare or key in wanted)
        }
        if new:
            table.add(list(new), np.stack(list(new.values())))
    return len(new)


def _refusal(snapshot: Snapshot, piece: Piece, cause: str) -> LocatorError:
    return LocatorError(
        f"{snapshot.storage.url}: {piece.path} is refused: {cause}. Restore it. Nothing was changed."
    )
