"""One model's vectors in LanceDB, the store of record, with the flat copy kept in step."""

import shutil
import warnings
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from locator.search import ann
from locator.search.embedders import Vectors
from locator.search.flat import FlatVectors, Keys, append_rows, is_among, replace_rows

_MAX_VERSIONS = 16
_READ_BATCH = 16_384


class VectorTable:
    """The caller holds the folder's write lock: LanceDB does not keep keys unique by itself."""

    def __init__(self, folder: Path, model_id: str) -> None:
        self._name = model_id
        self._lance_folder = folder / f"{model_id}.lance"
        self._flat_file = folder / f"{model_id}.flat"
        self._table: Any = None
        self._recover()

    @cached_property
    def _db(self) -> Any:
        """LanceDB takes a second or more to import, which a first vector need not wait for."""
        return ann.connect(self._lance_folder.parent)

    def keys(self) -> list[int]:
        """Oldest first."""
        keys: list[int] = self._copied_keys().tolist()
        return keys

    def lacking(self, keys: Sequence[int]) -> list[int]:
        """Those of `keys` that have no vector here, in their order."""
        wanted, stored = np.array(keys, np.int64), np.sort(self._copied_keys())
        missing: list[int] = wanted[~is_among(wanted, stored)].tolist()
        return missing

    def add(self, keys: Sequence[int], vectors: Vectors) -> None:
        """Stores vectors under keys that are not here yet."""
        halves = vectors.astype(np.float16)
        column = pa.FixedSizeListArray.from_arrays(pa.array(halves.ravel()), halves.shape[1])
        rows = pa.table({"key": pa.array(keys, pa.int64()), "vector": column})
        if self._table is None:
            self._table = self._db.create_table(self._name, rows)
        else:
            self._table.add(rows)
        append_rows(self._flat_file, keys, halves.astype(np.float32))

    def batches(self) -> Iterator[tuple[list[int], Vectors]]:
        if self._table is None:
            return
        for batch in self._table.search().limit(None).to_batches(_READ_BATCH):
            if batch.num_rows:
                values = batch["vector"].flatten().to_numpy(zero_copy_only=False)
                yield batch["key"].to_pylist(), values.reshape(batch.num_rows, -1).astype(np.float32)

    def drop(self, keys: Collection[int]) -> None:
        """Removes vectors from disk, old versions included."""
        if self._table is None or not keys:
            return
        # A delete only marks rows, and compaction leaves lightly marked files alone, so write it anew.
        gone, schema = np.fromiter(keys, np.int64), self._table.schema
        kept = [
            batch.filter(pa.array(~np.isin(batch["key"].to_numpy(), gone)))
            for batch in self._table.search().limit(None).to_batches(_READ_BATCH)
        ]
        self._table = self._db.create_table(self._name, pa.Table.from_batches(kept, schema), mode="overwrite")
        del kept
        self._compact()
        replace_rows(self._flat_file, self.batches())

    def tidy(self) -> None:
        if self._table is None:
            return
        due = ann.is_due(self._table)
        # Compaction comes first: afterwards it would have to rewrite the new index too.
        if due or len(self._table.list_versions()) > _MAX_VERSIONS:
            self._compact()
        if due:
            ann.build(self._table)

    def _copied_keys(self) -> Keys:
        flat = FlatVectors.open(self._flat_file)
        return flat.keys if flat else np.empty(0, np.int64)

    def _compact(self) -> None:
        # It warns of other writers, whom the lock keeps out, and of readers, who fall back on the copy.
        with warnings.catch_warnings(action="ignore"):
            self._table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)

    def _recover(self) -> None:
        """After a kill the copy may lag the table. A table that cannot be read is embedded again."""
        try:
            if self._lance_folder.exists():
                self._table = self._db.open_table(self._name)
                stored = self._table.search().select(["key"]).limit(None).to_arrow()["key"].to_numpy()
                if not np.array_equal(np.sort(stored), np.sort(self._copied_keys())):
                    replace_rows(self._flat_file, self.batches())
                return
        except (RuntimeError, ValueError, OSError) as error:
            if isinstance(error, OSError) and error.errno:
                raise
            self._table = None
            shutil.rmtree(self._lance_folder)
        self._flat_file.unlink(missing_ok=True)
