"""The memories in the folder that `sync.source` names, as they would be after a pull. Nothing is written."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from locator.errors import LocatorError
from locator.memory.entries import MARK, VERSION, Entry, Version, from_dict
from locator.memory.storing.state import History
from locator.sessions.storing.cleaning import clean_text
from locator.share.formats import wire
from locator.share.formats.manifests import RECORDS
from locator.share.merging.forgetting import Sieve
from locator.share.storage import open_storage
from locator.share.storage.base import Storage
from locator.share.sync.bindings import source_url
from locator.share.sync.snapshot import Snapshot
from locator.store.cache import transaction
from locator.store.sqlite import open_read_only
from locator.store.tombstones import Tombstone, tombstones
from locator.workspace import Workspace


class Committed:
    """The folder's records beside the store's, of the memories whose ids begin with one of `prefixes`.

    Without prefixes, all of the folder is read and checked. `storage` stands in for the folder.
    """

    def __init__(
        self,
        workspace: Workspace,
        store: Path | None,
        prefixes: Sequence[str] = (),
        storage: Storage | None = None,
    ) -> None:
        self._prefixes = tuple(prefixes) or ("",)
        self.url = storage.url if storage else source_url(workspace) or ""
        self.snapshot = Snapshot(storage or open_storage(workspace, self.url), {}) if self.url else None
        if self.snapshot and not self.snapshot.exists:
            raise LocatorError(
                f"sync.source names {self.url}, which holds no shared memory. Create it with "
                f"`locator sync {self.url}` and commit it, or remove the setting."
            )
        read = list(self._read(self.snapshot, everything=not prefixes)) if self.snapshot else []
        self._files = {record.get("id"): f"{self.folder}/{piece}" for piece, record in read}
        found = [record for _, record in read]
        self._shared = [one for one in found if one["type"] in (VERSION, MARK) and self._is_wanted(one)]
        self._shared_stones = [Tombstone(**wire.values(r)) for r in found if r["type"] == wire.TOMBSTONE]
        self._own, self._own_stones = self._from_store(store) if store and store.exists() else ([], [])

    @classmethod
    def if_readable(cls, workspace: Workspace, store: Path, prefixes: Sequence[str]) -> "Committed | None":
        """For answers that can do without it. `check` tells what is wrong with the folder."""
        try:
            return cls(workspace, store, prefixes) if workspace.settings.sync.source else None
        except LocatorError:
            return None

    @property
    def folder(self) -> str:
        return self.url.removeprefix("./")

    def holds(self, memory: str) -> bool:
        return any(record["memory"] == memory for record in self._shared)

    def is_stored(self, memory: str) -> bool:
        return any(record["memory"] == memory for record in self._own)

    def merged(self) -> dict[str, History]:
        return _histories(self._entries([*self._shared, *self._own], self._own_stones))

    def as_committed(self, files: Container[str] | None = None) -> dict[str, History]:
        """As everyone else has them, but for strings that were forgotten here. Or as only `files` do."""
        records = [one for one in self._shared if files is None or self._files[one["id"]] in files]
        texts = [stone for stone in self._own_stones if stone.kind == "text"]
        return _histories(self._entries(records, texts))

    def less_forgotten(self, later: "Committed") -> dict[str, History]:
        """As committed, without what has been forgotten since."""
        return _histories(self._entries(self._shared, [*later._shared_stones, *later._own_stones]))

    def to_store(self) -> list[Entry]:
        """The folder's records as a pull would store them."""
        entries = self._entries(self._shared, self._own_stones)
        return [
            replace(e.cleaned(clean_text), promote=False) if isinstance(e, Version) else e for e in entries
        ]

    def _entries(self, records: Iterable[wire.Record], own_stones: Sequence[Tombstone]) -> list[Entry]:
        sieve = Sieve([*self._shared_stones, *own_stones])
        entries = (from_dict(kept) for record in records if (kept := sieve.what_remains(record)))
        # Anchored code is compared as it was stored, and redacted where it is shown.
        return [
            replace(replace(one, anchors=()).cleaned(clean_text), anchors=one.anchors)
            if isinstance(one, Version)
            else one
            for one in entries
        ]

    def _is_wanted(self, record: wire.Record) -> bool:
        return bool(record["memory"].startswith(self._prefixes))

    def _read(self, snapshot: Snapshot, *, everything: bool) -> Iterator[tuple[str, wire.Record]]:
        ids = "|".join(map(re.escape, self._prefixes))
        bears_on_them = re.compile(f'"memory":"(?:{ids})|"type":"{wire.TOMBSTONE}"'.encode()).search
        for piece in snapshot.pieces.values():
            if piece.holds != RECORDS:
                continue
            if everything:
                records = snapshot.records(piece)
            else:
                lines = filter(bears_on_them, snapshot.files(piece)[0][1].splitlines())
                records = [wire.checked(line, wire.SHARED) for line in lines]
            yield from ((piece.path, r) for r in records if r["type"] not in (wire.TURN, wire.SESSION))

    def _from_store(self, file: Path) -> tuple[list[wire.Record], list[Tombstone]]:
        with closing(open_read_only(file)) as db, transaction(db, write=False):
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'memory_entries'").fetchone():
                return [], []
            query = "SELECT CAST(body AS BLOB) FROM memory_entries WHERE memory BETWEEN ?1 AND ?1 || 'g'"
            bodies = [body for prefix in self._prefixes for (body,) in db.execute(query, (prefix,))]
            return list(map(wire.decode, bodies)), tombstones(db)


def _histories(entries: Iterable[Entry]) -> dict[str, History]:
    grouped: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        grouped[entry.memory][entry.id] = entry
    pasts = ((memory, History(grouped[memory].values())) for memory in sorted(grouped))
    return {memory: past for memory, past in pasts if past.versions}
