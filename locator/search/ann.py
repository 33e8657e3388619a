"""LanceDB's approximate index, for servers with many vectors.

It beats the flat scan only on large tables, and only where LanceDB's import is paid once.
"""

import os
import threading
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from locator.search.embedders import Vectors

MIN_VECTORS = 50_000
# A question lies between clusters of code rather than in one, so all partitions are searched. The speed
# comes from RaBitQ's one bit a dimension, and the caller scores what it finds again, exactly.
_PARTITIONS = 64
_BITS_A_BYTE = 8
_LANCE_ERRORS = (RuntimeError, ValueError, OSError)


def connect(folder: Path) -> Any:
    os.environ.setdefault("LANCEDB_LOG", "error")
    import lancedb  # noqa: PLC0415

    return lancedb.connect(folder, read_consistency_interval=timedelta(0))


def is_due(table: Any) -> bool:
    """Whether a table has grown large enough for an index. Once it has one, compaction keeps it current."""
    whole_bytes = table.schema.field("vector").type.list_size % _BITS_A_BYTE == 0
    return bool(whole_bytes and table.count_rows() >= MIN_VECTORS and not table.list_indices())


def build(table: Any) -> None:
    from lancedb.index import IvfRq  # noqa: PLC0415

    table.create_index("vector", config=IvfRq(num_partitions=_PARTITIONS, num_bits=1, max_iterations=10))


class AnnSearch:
    """Opens its table in the background. Until then, and on any failure, the caller scans instead."""

    def __init__(self, folder: Path, model_id: str) -> None:
        self._folder, self._name = folder, model_id
        self._table: Any = None
        self._opening: threading.Thread | None = None

    def nearest(self, query: Vectors, count: int, rows: int) -> list[int] | None:
        if rows < MIN_VECTORS:
            return None
        if (table := self._table) is None:
            if not (self._opening and self._opening.is_alive()):
                self._opening = threading.Thread(target=self.open)
                self._opening.start()
            return None
        try:
            found = table.search(query).nprobes(_PARTITIONS).select(["key", "_distance"]).limit(count)
            return list(found.to_arrow()["key"].to_pylist())
        except _LANCE_ERRORS:  # The writer has replaced the files that we had open.
            self._table = None
            return None

    def open(self) -> None:
        with suppress(*_LANCE_ERRORS):
            table = connect(self._folder).open_table(self._name)
            if table.list_indices():
                self._table = table


searcher = cache(AnnSearch)
