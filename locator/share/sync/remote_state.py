"""Remembers what a remote holds, so that no piece is fetched twice and no record sent twice."""

import json
import sqlite3
from array import array
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from locator.sessions.schema import REPOSITORY
from locator.share.formats import wire
from locator.store.cache import LISTED
from locator.store.tombstones import Tombstone, forgotten_before

NO_SOURCE = 0
"""Of a vector made from code or a commit."""
_OF_REMOTE = "remote_pieces p CROSS JOIN remote_records r ON r.piece = p.n WHERE p.url = ?"


class Row(NamedTuple):
    key: str
    rank: str
    parent: str
    time: float | None
    digest: int

    @classmethod
    def of(cls, record: wire.Record) -> "Row":
        return cls(*wire.label(record), record.get("time"), wire.digest(record))


class Known:
    def __init__(self, db: sqlite3.Connection, url: str) -> None:
        self._db, self._url = db, url

    def manifests(self) -> dict[str, bytes]:
        return dict(self._db.execute("SELECT path, body FROM remote_manifests WHERE url = ?", (self._url,)))

    def pieces(self) -> dict[str, int]:
        """Each with how far it has been swept."""
        return dict(self._db.execute("SELECT path, swept FROM remote_pieces WHERE url = ?", (self._url,)))

    def digests(self, pieces: Collection[str]) -> dict[tuple[str, str], int]:
        """By key and rank."""
        query = f"SELECT key, rank, digest FROM {_OF_REMOTE} AND p.path IN {LISTED}"
        rows = self._db.execute(query, (self._url, json.dumps(list(pieces))))
        return {(key, rank): digest for key, rank, digest in rows}

    def live_digests(self, pieces: Collection[str]) -> set[int]:
        query = f"SELECT digest FROM {_OF_REMOTE} AND p.path IN {LISTED}"
        return {digest for (digest,) in self._db.execute(query, (self._url, json.dumps(list(pieces))))}

    def vectors(self, piece: str) -> dict[int, int]:
        """Each key with its source."""
        query = "SELECT vectors FROM remote_pieces WHERE url = ? AND path = ?"
        row = self._db.execute(query, (self._url, piece)).fetchone()
        numbers = array("q", row[0] if row and row[0] else b"")
        return dict(zip(numbers[::2], numbers[1::2], strict=True))

    def may_hold(self, piece: str, stones: Collection[Tombstone]) -> bool:
        """False if none of the piece's records is among those that the tombstones name."""
        if any(stone.kind == "text" for stone in stones):
            return True
        named = json.dumps([f"turn:{s.key}" if s.kind == "turn" else s.key for s in stones])
        query = f"""SELECT 1 FROM {_OF_REMOTE} AND p.path = ?
            AND (key IN {LISTED} OR parent IN {LISTED} OR time < ?) LIMIT 1"""
        values = (self._url, piece, named, named, forgotten_before(stones))
        return bool(self._db.execute(query, values).fetchone())

    def add_manifests(self, bodies: Mapping[str, bytes]) -> None:
        rows = [(self._url, path, body) for path, body in bodies.items()]
        self._db.executemany("INSERT OR REPLACE INTO remote_manifests VALUES (?, ?, ?)", rows)

    def add_records(self, piece: str, rows: Iterable[Row], swept: int) -> None:
        number = self._add_piece(piece, swept, None)
        query = "INSERT OR REPLACE INTO remote_records VALUES (?, ?, ?, ?, ?, ?)"
        self._db.executemany(query, ((number, *row) for row in rows))

    def add_vectors(self, piece: str, sources: Mapping[int, int]) -> None:
        self._add_piece(piece, 0, array("q", chain.from_iterable(sources.items())).tobytes())

    def mark_swept(self, pieces: Iterable[str], swept: int) -> None:
        query = "UPDATE remote_pieces SET swept = ? WHERE url = ? AND path = ?"
        self._db.executemany(query, [(swept, self._url, piece) for piece in pieces])

    def drop(self, paths: Iterable[str]) -> None:
        """Pieces and manifests that the remote no longer has."""
        where, values = f"url = ? AND path IN {LISTED}", (self._url, json.dumps(list(paths)))
        self._db.execute(
            f"DELETE FROM remote_records WHERE piece IN (SELECT n FROM remote_pieces WHERE {where})", values
        )
        self._db.execute(f"DELETE FROM remote_pieces WHERE {where}", values)
        self._db.execute(f"DELETE FROM remote_manifests WHERE {where}", values)

    def clear(self) -> None:
        self.drop([*self.pieces(), *self.manifests()])

    def _add_piece(self, piece: str, swept: int, vectors: bytes | None) -> int | None:
        self.drop([piece])
        row = (self._url, piece, swept, vectors)
        return self._db.execute("INSERT INTO remote_pieces VALUES (NULL, ?, ?, ?, ?)", row).lastrowid


def last_tombstone(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM changes WHERE kind = 'tombstone'").fetchone()[0])


def sessions_only_here(db: sqlite3.Connection) -> int:
    query = """SELECT count(DISTINCT session) FROM turns
        WHERE 'turn:' || id NOT IN (SELECT key FROM remote_records) AND replica != ?"""
    return int(db.execute(query, (REPOSITORY,)).fetchone()[0])
