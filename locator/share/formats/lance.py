"""Vectors as the files of a Lance dataset, with the columns `key`, `source` and `vector`."""

import tempfile
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from locator.search.ann import connect
from locator.search.embedders import Vectors
from locator.share.formats import wire
from locator.share.formats.manifests import piece_of
from locator.share.storage.base import File

_TABLE = "vectors"
_MOST_ROWS = 100_000
_LENGTH_TOLERANCE = 0.05


class Rows(NamedTuple):
    keys: list[int]
    sources: list[int]
    vectors: Vectors

    def at(self, places: list[int]) -> "Rows":
        return Rows([self.keys[n] for n in places], [self.sources[n] for n in places], self.vectors[places])


def joined(batches: list[Rows]) -> Rows:
    keys, sources, vectors = zip(*batches, strict=True)
    return Rows(list(chain(*keys)), list(chain(*sources)), np.concatenate(vectors))


def pack(piece: str, rows: Rows) -> list[File]:
    halves = rows.vectors.astype(np.float16)
    columns = {
        "key": pa.array(rows.keys, pa.int64()),
        "source": pa.array(rows.sources, pa.int64()),
        "vector": pa.FixedSizeListArray.from_arrays(pa.array(halves.ravel()), halves.shape[1]),
    }
    with tempfile.TemporaryDirectory() as folder:
        connect(Path(folder)).create_table(_TABLE, pa.table(columns))
        top = Path(folder, f"{_TABLE}.lance")
        files = {f"{piece}/{file.relative_to(top).as_posix()}": file for file in sorted(top.rglob("*"))}
        return [(path, file.read_bytes()) for path, file in files.items() if piece_of(path)]


def unpack(piece: str, files: list[File]) -> Rows:
    """For files whose names have been checked."""
    with tempfile.TemporaryDirectory() as folder:
        for path, data in files:
            # Lance's own manifest can name data anywhere.
            if "/_versions/" in path and (b"://" in data or b"../" in data):
                raise wire.Malformed("it points outside itself")
            file = Path(folder, f"{_TABLE}.lance", path.removeprefix(f"{piece}/"))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        try:
            table = connect(Path(folder)).open_table(_TABLE).search().limit(_MOST_ROWS).to_arrow()
            keys, sources = (
                table[name].to_numpy().astype(np.int64, casting="equiv") for name in ("key", "source")
            )
            values = table["vector"].combine_chunks().flatten().to_numpy(zero_copy_only=False)
            vectors = values.reshape(len(keys), -1).astype(np.float32)
        except Exception as error:  # Lance and Arrow raise errors of many kinds.
            raise wire.Malformed(f"it is not a dataset of vectors ({type(error).__name__})") from None
    # Written so that a NaN fails.
    if not (np.linalg.norm(vectors, axis=1) < 1 + _LENGTH_TOLERANCE).all():
        raise wire.Malformed("its vectors are not of unit length")
    return Rows(keys.tolist(), sources.tolist(), vectors)
