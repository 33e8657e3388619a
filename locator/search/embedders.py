"""Text to unit vectors, by ONNX Runtime or by sentence-transformers."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from locator.errors import ModelUnavailable
from locator.search import models
from locator.search.models import Model

Vectors = NDArray[np.float32]
MAX_TOKENS = 128
_MAX_CHARACTERS = MAX_TOKENS * 12

_loading = threading.Lock()


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], *, threads: int = 1) -> Vectors:
        """One row of length 1 for each text, from its first `MAX_TOKENS` tokens."""

    def embed_query(self, query: str) -> Vectors: ...


def load_embedder(model: Model, *, download: bool = False) -> Embedder:
    """Loaded once a process. Only `download` may touch the network."""
    with _loading:
        if not model.onnx:
            return _sentence_transformer(model, download)
        folder = (
            model.folder or (models.download_default_model if download else models.cached_default_model)()
        )
        if folder is None:
            raise ModelUnavailable(f"The model {model.name} is not downloaded yet. Run `locator index`.")
        return _onnx(folder)


class OnnxEmbedder:
    def __init__(self, folder: Path, *, keep: bool = True) -> None:
        """`keep` is false for a folder that will not last."""
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        from tokenizers import Tokenizer  # noqa: PLC0415

        from locator.search.onnx_model import open_model  # noqa: PLC0415

        try:
            self._tokenizer = Tokenizer.from_file(str(folder / models.TOKENIZER_FILE))
            self._session = open_model(folder / models.ONNX_FILE, keep=keep)
        except Exception as error:  # Both libraries raise plain Exception.
            raise ModelUnavailable(
                f"The model in {folder} cannot be loaded ({error}). Delete it and run `locator index`."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._inputs = [given.name for given in self._session.get_inputs()]

    def embed(self, texts: Sequence[str], *, threads: int = 1) -> Vectors:
        # One text a run. The int8 model scales its activations over a whole batch, so in a batch a text's
        # vector would depend on its neighbours; alone it is the same everywhere, and needs no padding.
        if threads == 1:
            return np.stack([self.embed_query(text) for text in texts])
        from concurrent.futures import ThreadPoolExecutor  # noqa: PLC0415

        with ThreadPoolExecutor(threads) as pool:
            return np.stack(list(pool.map(self.embed_query, texts)))

    def embed_query(self, query: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(query[:_MAX_CHARACTERS]).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0].mean(axis=0)
        # Not linalg.norm, whose last bit depends on the processor's BLAS kernel.
        return np.asarray(vector / np.sqrt(np.square(vector).sum()), dtype=np.float32)


class SentenceTransformerEmbedder:
    def __init__(self, model: Model, download: bool) -> None:
        if model.folder and not model.folder.is_dir():
            raise ModelUnavailable(f"embedding.model names {model.folder}, which is not a folder.")
        if not model.folder and os.path.exists(model.name):
            raise ModelUnavailable(f"embedding.model is the relative path {model.name}. Give it in full.")
        try:
            from sentence_transformers import SentenceTransformer  # noqa: PLC0415
            from transformers.utils.logging import disable_progress_bar  # noqa: PLC0415
        except ImportError:
            raise ModelUnavailable(
                f"The model {model.name} needs sentence-transformers. Install locator with its extra "
                '`models` (pip install ".[models]" in its source), or unset embedding.model.'
            ) from None
        disable_progress_bar()
        device = None if model.device == "auto" else model.device
        try:
            self._model = SentenceTransformer(
                str(model.folder or model.name), device=device, local_files_only=not download
            )
        except Exception as error:  # From the hub, PyTorch or the model's own files.
            cause = str(error).partition("\n")[0]
            raise ModelUnavailable(
                f"The model {model.name} cannot be loaded on {model.device}: {cause} "
                "Check embedding.model and embedding.device, then run `locator index`."
            ) from error
        self._model.max_seq_length = min(self._model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
        self._busy = threading.Lock()  # Its tokenizer is not safe to share.

    def embed(self, texts: Sequence[str], *, threads: int = 1) -> Vectors:
        import torch  # noqa: PLC0415

        with self._busy:
            torch.set_num_threads(threads)
            clipped = [text[:_MAX_CHARACTERS] for text in texts]
            found = self._model.encode_document(clipped, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(found, dtype=np.float32)

    def embed_query(self, query: str) -> Vectors:
        with self._busy:
            found = self._model.encode_query(query, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(found, dtype=np.float32)


_onnx = cache(OnnxEmbedder)
_transformers: dict[Model, Embedder] = {}


def _sentence_transformer(model: Model, download: bool) -> Embedder:
    if model not in _transformers:
        _transformers[model] = SentenceTransformerEmbedder(model, download)
    return _transformers[model]
