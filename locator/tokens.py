"""How many tokens a text takes, without a tokenizer. It errs on the high side, whatever the model."""

import re
from bisect import bisect

BYTES_PER_TOKEN = 4
"""The usual rate, for a size that is a guide. A hard limit takes `count_tokens`."""

_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}| {2,4}| (?=[^A-Za-z])|[^ ]")
# Tokenizers cut what is not a word into very short pieces.
_UNWORDLY = re.compile(r"[b-df-hj-np-tv-xz]{3}|[jqz]|(?<=[A-Za-z0-9])[A-Z]")
_TWO_AT_MOST = re.compile("[\u00a0-\u07ff\u2010-\u203a\u3000-\u30ff]")


def count_tokens(text: str) -> int:
    count = len(_PIECE.findall(text)) + len(_UNWORDLY.findall(text))
    if text.isascii():
        return count
    # A character outside the vocabulary takes a token for each of its bytes.
    rest = _TWO_AT_MOST.sub("", text)
    return count + len(text) - len(rest) + len(rest.encode(errors="replace")) - len(rest)


def clip_tokens(text: str, most: int) -> str:
    """As much of its start as fits, ending in an ellipsis if it was cut."""
    if count_tokens(text) <= most:
        return text
    lengths = range(1, min(len(text), most * 8) + 1)
    fitting = bisect(lengths, most, key=lambda length: count_tokens(text[:length] + "…"))
    return text[:fitting] + "…" if fitting else ""
