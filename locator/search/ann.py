"""LanceDB's approximate index, for servers with many vectors.

It beats the flat scan only on large tables, and only where LanceDB's import is paid once.
"""

import math
import os
import threading
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from locator.search.embedders import Vectors

MIN_VECTORS = 200_000
PROBED_SHARE = 0.12
"""Of the partitions. A question lies between clusters of code rather than in one, so it needs many."""
_LEAST_PROBES = 20
_LANCE_ERRORS = (RuntimeError, ValueError, OSError)


def connect(folder: Path) -> Any:
    os.environ.setdefault("LANCEDB_LOG", "error")
    import lancedb

    return lancedb.connect(folder, read_consistency_interval=timedelta(0))


def partitions(rows: int) -> int:
    return max(1, int(math.sqrt(rows)))


def build(table: Any) -> bool:
    """Indexes a table that has grown large enough, and says whether it did. Compaction keeps it current."""
    rows = table.count_rows()
    if rows < MIN_VECTORS or table.list_indices():
        return False
    from lancedb.index import IvfSq

    config = IvfSq(distance_type="l2", num_partitions=partitions(rows), max_iterations=15, sample_rate=64)
    table.create_index("vector", config=config)
    return True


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
        probes = max(_LEAST_PROBES, int(partitions(rows) * PROBED_SHARE))
        try:
            found = table.search(query).nprobes(probes).select(["key", "_distance"]).limit(count)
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
