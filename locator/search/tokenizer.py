"""An ONNX model's tokenizer."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

from tokenizers import Tokenizer

_SHORT = 200


class TokenIds:
    """Loading a whole vocabulary takes ten times as long as embedding a query, and most processes have one
    query. So a first short text is cut with only the entries that occur in it, which gives the same tokens.
    """

    def __init__(self, file: Path, max_tokens: int) -> None:
        self._text, self._max_tokens = file.read_text(encoding="utf-8"), max_tokens
        self._unused: list[dict[str, Any]] = [json.loads(self._text)]

    def __call__(self, text: str) -> list[int]:
        try:
            tokenizer = self._narrowed(self._unused.pop(), text)
        except IndexError:
            tokenizer = self._whole
        ids: list[int] = tokenizer.encode(text).ids
        return ids

    @cached_property
    def _whole(self) -> Any:
        return self._loaded(self._text)

    def _narrowed(self, description: dict[str, Any], text: str) -> Any:
        model = description["model"]
        if model.get("type") != "WordPiece" or not description["normalizer"] or len(text) > _SHORT:
            return self._whole
        vocabulary, prefix = model["vocab"], model["continuing_subword_prefix"]
        model["vocab"] = {token["content"]: token["id"] for token in description["added_tokens"]}
        tokenizer = self._loaded(json.dumps(description))
        parts = {
            mark + word[start:end]
            for word in tokenizer.normalizer.normalize_str(text).split()
            for start in range(len(word))
            for end in range(start + 1, len(word) + 1)
            for mark in ("", prefix)
        }
        model["vocab"] |= {one: vocabulary[one] for one in (*parts, model["unk_token"]) if one in vocabulary}
        return self._loaded(json.dumps(description))

    def _loaded(self, description: str) -> Any:
        tokenizer = Tokenizer.from_str(description)
        tokenizer.no_padding()
        tokenizer.enable_truncation(self._max_tokens)
        return tokenizer
