"""What is embedded for a piece of code."""

import posixpath

from locator.search.corpus import Code, text_key
from locator.search.words import plain_words

VERSION = 1
"""Raise it when a text below changes: keys are hashes of what the texts are made from."""
_BODY_CHARACTERS = 2000


def body_key(breadcrumb: str, code: str) -> int:
    return text_key(f"{VERSION}\0{breadcrumb}\0{code[:_BODY_CHARACTERS]}")


def body_text(breadcrumb: str, code: str) -> Code:
    code = code[:_BODY_CHARACTERS]
    return Code.of(f"{_words(breadcrumb)}: {_words(code)}", f"{breadcrumb}\n{code}")


def file_text(path: str, names: list[str]) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    listed = ", ".join(map(_words, list(dict.fromkeys(names))[:40]))
    return f"{_words(posixpath.basename(folder))} {_words(name)}: {listed}"


def _words(text: str) -> str:
    return " ".join(plain_words(text))
