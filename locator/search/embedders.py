"""Text to unit vectors, by ONNX Runtime or by sentence-transformers."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from locator.errors import ModelUnavailable
from locator.search import models
from locator.search.corpus import Code
from locator.search.models import Model

Vectors = NDArray[np.float32]
_MOST_TOKENS = 8192
_LONG_TOKEN = 12
"""In characters. What lies beyond a model's length in such tokens is not even tokenized."""
_ENCODING = {"normalize_embeddings": True, "show_progress_bar": False}

_loading = threading.Lock()


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], *, threads: int = 1) -> Vectors:
        """One row of length 1 for each text, read as `Model.reading` says."""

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
        return _onnx(model, folder)


class OnnxEmbedder:
    def __init__(self, model: Model, folder: Path, *, keep: bool = True) -> None:
        """`keep` is false for a folder that lasts only until the first texts are embedded."""
        from locator.search.onnx_model import open_model  # noqa: PLC0415
        from locator.search.tokenizer import TokenIds  # noqa: PLC0415

        self._model, self._folder = model, folder
        with self._explained():
            self._token_ids = TokenIds(folder / models.TOKENIZER_FILE, model.reading.max_tokens)
        self._open = partial(open_model, folder / models.ONNX_FILE, keep=keep)
        self._opening = threading.Lock()
        self._lasting: Any = None
        self._is_new = True

    def embed(self, texts: Sequence[str], *, threads: int = 1) -> Vectors:
        # One text a run. The int8 model scales its activations over a whole batch, so in a batch a text's
        # vector would depend on its neighbours; alone it is the same everywhere, and needs no padding.
        form, max_tokens, prompt = self._model.reading
        given = [prompt + _given(text, max_tokens, verbatim=form == "code") for text in texts]
        if threads == 1:
            return np.stack(list(map(self._vector, given)))
        from concurrent.futures import ThreadPoolExecutor  # noqa: PLC0415

        with ThreadPoolExecutor(threads) as pool:
            return np.stack(list(pool.map(self._vector, given)))

    def embed_query(self, query: str) -> Vectors:
        text = self._model.query_prompt + _given(query, self._model.reading.max_tokens)
        return self._vector(text, may_be_last=True)

    def _session(self, may_be_last: bool) -> Any:
        """Most processes embed one query and nothing else."""
        with self._opening:
            once, self._is_new = may_be_last and self._is_new, False
            if once:
                return self._open(once=True)
            self._lasting = self._lasting or self._open()
            return self._lasting

    def _vector(self, text: str, *, may_be_last: bool = False) -> Vectors:
        with self._explained():
            session = self._session(may_be_last)
            ids = np.array([self._token_ids(text)], dtype=np.int64)
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            inputs = {given.name: feed[given.name] for given in session.get_inputs()}
            vector = session.run(None, inputs)[0][0].mean(axis=0)
        # Not linalg.norm, whose last bit depends on the processor's BLAS kernel.
        return np.asarray(vector / np.sqrt(np.square(vector).sum()), dtype=np.float32)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Both libraries raise plain Exception.
            long = self._model.reading.max_tokens > models.PLAIN.max_tokens
            fix = "Lower embedding.max_tokens, or delete it" if long else "Delete it"
            raise ModelUnavailable(
                f"The model in {self._folder} cannot be used ({error}). {fix} and run `locator index`."
            ) from error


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
        # Many models are stored in half precision, which most processors only emulate.
        precision = {} if model.device.startswith(("cuda", "mps")) else {"dtype": "float32"}
        try:
            self._model = SentenceTransformer(
                str(model.folder or model.name),
                device=device,
                local_files_only=not download,
                model_kwargs=precision,
            )
        except Exception as error:  # From the hub, PyTorch or the model's own files.
            cause = str(error).partition("\n")[0]
            raise ModelUnavailable(
                f"The model {model.name} cannot be loaded on {model.device}: {cause} "
                "Check embedding.model and embedding.device, then run `locator index`."
            ) from error
        form, max_tokens, prompt = model.reading
        self._max_tokens = min(self._model.max_seq_length or _MOST_TOKENS, max_tokens or _MOST_TOKENS)
        if self._max_tokens != self._model.max_seq_length:
            with suppress(AttributeError):  # A model of static word vectors has no length to set.
                self._model.max_seq_length = self._max_tokens
        tokenizer = getattr(self._model, "tokenizer", None)
        self._verbatim = _knows_indentation(tokenizer) if form == "auto" else form == "code"
        self._prompt, self._query_prompt = prompt or None, model.query_prompt or None
        self._busy = threading.Lock()  # Its tokenizer is not safe to share.

    def embed(self, texts: Sequence[str], *, threads: int = 1) -> Vectors:
        import torch  # noqa: PLC0415

        given = [_given(text, self._max_tokens, verbatim=self._verbatim) for text in texts]
        with self._busy:
            torch.set_num_threads(threads)
            found = self._model.encode_document(given, prompt=self._prompt, **_ENCODING)
        return np.asarray(found, dtype=np.float32)

    def embed_query(self, query: str) -> Vectors:
        with self._busy:
            found = self._model.encode_query(query, prompt=self._query_prompt, **_ENCODING)
        return np.asarray(found, dtype=np.float32)


def _knows_indentation(tokenizer: Any) -> bool:
    """A vocabulary that was learnt from code has tokens for it. Others drop it, or spell out each space."""
    if not hasattr(tokenizer, "encode"):
        return False
    encoded = (tokenizer.encode(f"if a:\n{' ' * spaces}b") for spaces in (1, 12))
    flat, indented = (getattr(one, "ids", one) for one in encoded)
    return bool(flat != indented and len(indented) <= len(flat) + 2)


def _given(text: str, max_tokens: int, *, verbatim: bool = False) -> str:
    return (text.verbatim if verbatim and isinstance(text, Code) else text)[: max_tokens * _LONG_TOKEN]


_onnx = cache(OnnxEmbedder)
_transformers: dict[Model, Embedder] = {}


def _sentence_transformer(model: Model, download: bool) -> Embedder:
    if model not in _transformers:
        _transformers[model] = SentenceTransformerEmbedder(model, download)
    return _transformers[model]
