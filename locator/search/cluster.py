"""Embedding spread over a Ray cluster. Its workers need the same locator, but no network and no checkout."""

import logging
import os
import socket
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from locator.errors import LocatorError
from locator.search import models
from locator.search.embedders import Embedder, OnnxEmbedder, Vectors, load_embedder
from locator.search.models import Model
from locator.search.vectors import Embed

_TEXTS_A_TASK = 32
_TASKS_A_CORE = 8
_RETRIES = 10
_CONNECT_SECONDS = 5

_loaded: dict[str, Embedder] = {}


@contextmanager
def on_cluster(address: str, model: Model) -> Iterator[tuple[Embed, int]]:
    """A function that embeds there, and how many texts at a time keep the cluster busy.

    Ray runs a lost worker's tasks again elsewhere.
    """
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray  # noqa: PLC0415
    except ImportError:
        raise LocatorError(
            '--ray needs the extra `cluster`: pip install ".[cluster]" in locator\'s source.'
        ) from None
    _check_reachable(address)
    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError) as error:
        raise LocatorError(f"Cannot join the Ray cluster at {address}: {error}") from None
    try:
        resource = "GPU" if not model.onnx and model.device.startswith("cuda") else "CPU"
        units = int(ray.cluster_resources().get(resource, 0))
        if not units:
            raise LocatorError(
                f"The Ray cluster at {address} has no {resource}. Add a worker with `ray start`."
            )
        task = ray.remote(num_gpus=int(resource == "GPU"), max_retries=_RETRIES, max_calls=0)(_embed_there)
        files = ray.put(_model_files(model))

        def embed(texts: Sequence[str]) -> Vectors:
            starts = range(0, len(texts), _TEXTS_A_TASK)
            # In a list, the files are fetched only by a worker that lacks them.
            parts = [task.remote(model, [files], texts[start : start + _TEXTS_A_TASK]) for start in starts]
            try:
                return np.concatenate(ray.get(parts))
            except ray.exceptions.RayError as error:
                raise RuntimeError(f"on the cluster: {str(error).strip().splitlines()[-1]}") from error

        yield embed, units * _TASKS_A_CORE * _TEXTS_A_TASK
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray itself goes on trying a wrong address for many minutes."""
    if address == "auto":
        return
    try:
        place = urlsplit(address if "//" in address else f"//{address}")
        if not (place.hostname and place.port):
            raise ValueError("give HOST:PORT, ray://HOST:PORT or auto")
        socket.create_connection((place.hostname, place.port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise LocatorError(f"No Ray cluster answers at {address}: {error}. See `ray status`.") from None


def _model_files(model: Model) -> dict[str, bytes]:
    if not model.onnx:
        return {}
    folder = model.folder or models.download_default_model()
    return {name: (folder / name).read_bytes() for name in (models.TOKENIZER_FILE, models.ONNX_FILE)}


def _embed_there(model: Model, files: list[Any], texts: Sequence[str]) -> Vectors:
    if not model.onnx:
        return load_embedder(model, download=True).embed(texts)
    if model.id not in _loaded:
        import ray  # noqa: PLC0415

        with tempfile.TemporaryDirectory() as folder:
            for name, data in ray.get(files[0]).items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(data)
            embedder = OnnxEmbedder(model, Path(folder), keep=False)
            vectors = embedder.embed(texts)
        _loaded[model.id] = embedder
        return vectors
    return _loaded[model.id].embed(texts)
