"""A corpus's vectors under one model: search them, fill them in, remove them."""

from __future__ import annotations

import json
import os
import time
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from locator.search.corpus import Corpus
from locator.search.models import Model
from locator.store.files import locked, write_atomically
from locator.store.progress import Progress

if TYPE_CHECKING:
    from locator.search.embedders import Vectors
    from locator.search.flat import FlatVectors
    from locator.search.table import VectorTable

Embed = Callable[[Sequence[str]], "Vectors"]

BATCH = 256
_SAVE_SECONDS = 5
_MOST_WAITING = 32_000
_MOST_ASKED_BYTES = 1 << 16
# Unused vectors are kept, so that switching back to a branch embeds nothing. All together may be twice
# as many as were ever in use at once, and this many more.
_SPARE_LEAST = 256

# Listing a large corpus is slow, and a server is asked for its status again and again.
_counted: dict[Path, tuple[str, tuple[int, int]]] = {}


class VectorStore:
    def __init__(self, corpus: Corpus, model: Model) -> None:
        self.corpus = corpus
        self.model = model
        self._flat_file = corpus.folder / f"{model.id}.flat"
        self._state_file = corpus.folder / f"{model.id}.json"
        self._asked_file = corpus.folder / f"{model.id}.asked"

    def open(self) -> FlatVectors | None:
        """The vectors so far, or None. Imports nothing heavy when there are none."""
        stamp = self._flat_stamp()
        return _opened(self._flat_file, stamp) if stamp else None

    def is_complete(self) -> bool:
        """Cheap enough for every query."""
        return self._state().get("complete") == self._stamp(self.corpus.version())

    def coverage(self) -> tuple[int, int]:
        """How many of the corpus's texts have a vector, and how many there are."""
        if self.is_complete() and (count := self.last_count()):
            return count, count
        stamp = self._stamp(self.corpus.version())
        counted_at, counts = _counted.get(self._flat_file, ("", (0, 0)))
        if counted_at != stamp:
            wanted = set(self.corpus.keys())
            flat = self.open() if wanted else None
            counts = len(wanted.intersection(flat.keys.tolist())) if flat else 0, len(wanted)
            _counted[self._flat_file] = stamp, counts
        return counts

    def rough_share(self) -> float:
        """Of the texts, how many have a vector. Cheap enough for a query; 1 if the corpus has no sample."""
        flat, sample = self.open(), set(self.corpus.sample())
        return (flat.count(sample) if flat else 0) / len(sample) if sample else 1

    def ask_for(self, keys: Iterable[int]) -> None:
        """Has these embedded next, by whichever process is filling in vectors or next does."""
        with suppress(OSError):
            self.corpus.folder.mkdir(parents=True, exist_ok=True)
            with self._asked_file.open("ab") as out:
                if out.tell() < _MOST_ASKED_BYTES:
                    out.write(array("q", keys))

    def last_count(self) -> int:
        """How many texts the corpus had when it was last complete."""
        return int(self._state().get("count", 0))

    def tidy_problem(self) -> str:
        return self._state().get("tidy_problem", "")

    def fill(self, embed: Embed, progress: Progress, *, batch: int = BATCH) -> int:
        """Embeds what is missing and returns how many. What was embedded before a failure is kept."""
        version = self.corpus.version()
        wanted = list(dict.fromkeys(self.corpus.keys()))
        if not wanted and not self._flat_file.exists():
            self._save_state(version, 0, 0, "")
            return 0
        with self.writing() as table:
            missing = table.lacking(wanted)
        added = self._embed(missing, embed, progress, batch) if missing else 0
        with self.writing() as table:
            complete = not table.lacking(wanted)
            live = {*self.corpus.keys(), *self.corpus.also_keep()}
            largest = max(len(live), int(self._state().get("largest", 0)))
            problem = self._tidy(table, live, largest)
            if complete:
                self._save_state(version, len(wanted), largest, problem)
        return added

    def purge(self) -> None:
        """Removes from disk, under every model, each vector whose text has left the corpus."""
        if tables := list(self.corpus.folder.glob("*.lance")):
            from locator.search.table import VectorTable  # noqa: PLC0415

            with locked(self.corpus.folder / "write.lock"):
                live = set(self.corpus.keys())
                for folder in tables:
                    table = VectorTable(self.corpus.folder, folder.stem)
                    table.drop(set(table.keys()) - live)

    @contextmanager
    def writing(self) -> Iterator[VectorTable]:
        from locator.search.table import VectorTable  # noqa: PLC0415

        with locked(self.corpus.folder / "write.lock"):
            yield VectorTable(self.corpus.folder, self.model.id)

    def _embed(self, missing: list[int], embed: Embed, progress: Progress, batch: int) -> int:
        from concurrent.futures import ThreadPoolExecutor  # noqa: PLC0415

        stage = f"Embedding {self.corpus.name}"
        waiting: dict[int, Vectors] = {}
        left, added, saved_at = set(missing), 0, time.monotonic()
        # Embedding goes on during a save, the first of which takes seconds to import LanceDB.
        with ThreadPoolExecutor(1) as saver:
            saving = saver.submit(self._save, {})
            try:
                for keys, awaited in self._batches(missing, left, batch):
                    progress(stage, len(missing) - len(left), len(missing))
                    left.difference_update(keys)
                    if texts := self.corpus.texts(keys):
                        waiting.update(zip(texts, embed(list(texts.values())), strict=True))
                    # Saving costs more as the table grows, so it is done less often, as far as memory allows.
                    due = time.monotonic() - saved_at > _SAVE_SECONDS * (1 + added / 20_000)
                    if due or awaited or len(waiting) >= _MOST_WAITING:
                        added += saving.result()
                        saving, waiting, saved_at = saver.submit(self._save, waiting), {}, time.monotonic()
            finally:
                last = saver.submit(self._save, waiting)
        added += saving.result() + last.result()
        progress(stage, len(missing), len(missing))
        return added

    def _batches(self, missing: list[int], left: set[int], size: int) -> Iterator[tuple[list[int], bool]]:
        """What queries asked for goes first, the latest foremost. True marks the last batch of that."""
        rest = (key for key in missing if key in left)
        asked: list[int] = []
        while True:
            asked = [key for key in dict.fromkeys(self._take_asked() + asked) if key in left]
            if not (keys := asked[:size] or list(islice(rest, size))):
                return
            yield keys, 0 < len(asked) <= size

    def _take_asked(self) -> list[int]:
        """A request that is made at this very moment may be lost, which only delays its vectors."""
        keys = array("q")
        with suppress(OSError, ValueError):
            data = self._asked_file.read_bytes()
            self._asked_file.unlink()
            keys.frombytes(data)
        return keys.tolist()

    def _save(self, waiting: dict[int, Vectors]) -> int:
        if not waiting:
            return 0
        import numpy as np  # noqa: PLC0415

        with self.writing() as table:
            # Asked again under the lock: a text forgotten meanwhile must leave no vector behind.
            still_there = self.corpus.texts(list(waiting)) if self.corpus.forgettable else waiting
            if keys := table.lacking(sorted(still_there)):
                table.add(keys, np.stack([waiting[key] for key in keys]))
        return len(keys)

    def _tidy(self, table: VectorTable, live: set[int], largest: int) -> str:
        unused = [key for key in table.keys() if key not in live]  # noqa: SIM118
        spare = 2 * largest - len(live) + _SPARE_LEAST
        try:
            if len(unused) > spare:
                table.drop(unused[: -(spare - largest // 2 - _SPARE_LEAST // 2)])
            table.tidy()
        except (OSError, RuntimeError, ValueError) as error:
            return str(error)
        return ""

    def _flat_stamp(self) -> tuple[int, ...]:
        try:
            found = os.stat(self._flat_file)
        except OSError:
            return ()
        return found.st_size, found.st_mtime_ns, found.st_ino

    def _stamp(self, version: str) -> str:
        return f"{version} {self._flat_stamp()[:2]}"

    def _state(self) -> dict[str, str]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._state_file.read_bytes()))
        return {}

    def _save_state(self, version: str, count: int, largest: int, problem: str) -> None:
        state = {"complete": self._stamp(version), "count": str(count), "tidy_problem": problem}
        state["largest"] = str(largest)
        write_atomically(self._state_file, json.dumps(state).encode())


@lru_cache(maxsize=8)
def _opened(file: Path, stamp: tuple[int, ...]) -> FlatVectors | None:
    from locator.search.flat import FlatVectors  # noqa: PLC0415

    return FlatVectors.open(file)
