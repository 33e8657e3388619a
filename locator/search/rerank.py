"""A cross-encoder's second opinion, which reads the query and a text together."""

import os
import threading
from collections.abc import Sequence
from typing import Any

from locator.errors import ModelUnavailable

_MAX_TOKENS = 192

_busy = threading.Lock()  # Its tokenizer is not safe to share.
_loaded: dict[tuple[str, str], Any] = {}


def relevance(name: str, device: str, query: str, texts: Sequence[str]) -> list[float]:
    """A logit for each text. Raises `ModelUnavailable`."""
    model = load_reranker(name, device)
    with _busy:
        pairs = [(query, text) for text in texts]
        return [float(s) for s in model.predict(pairs, activation_fn=lambda x: x, show_progress_bar=False)]


def load_reranker(name: str, device: str, *, download: bool = False) -> Any:
    """Loaded once a process. Only `download` may touch the network."""
    with _busy:
        if (name, device) not in _loaded:
            _loaded[name, device] = _load(os.path.expanduser(name), device, download)
        return _loaded[name, device]


def _load(name: str, device: str, download: bool) -> Any:
    # A relative path would let the repository at hand supply the model.
    if not os.path.isabs(name) and os.path.exists(name):
        raise ModelUnavailable(f"sessions.reranker is the relative path {name}. Give it in full.")
    try:
        from sentence_transformers import CrossEncoder  # noqa: PLC0415
        from transformers.utils.logging import disable_progress_bar  # noqa: PLC0415
    except ImportError:
        raise ModelUnavailable(
            f"The reranker {name} needs locator's extra `models`. Install that, or unset sessions.reranker."
        ) from None
    disable_progress_bar()
    try:
        chosen = None if device == "auto" else device
        return CrossEncoder(name, device=chosen, max_length=_MAX_TOKENS, local_files_only=not download)
    except Exception as error:  # From the hub, PyTorch or the model's own files.
        raise ModelUnavailable(
            f"The reranker {name} cannot be loaded ({type(error).__name__}). "
            "Check sessions.reranker, then run `locator index`, which downloads it."
        ) from error
