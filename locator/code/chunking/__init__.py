"""Cuts a file into symbols and chunks. docs/languages.md gives the rules and how to add a language."""

from importlib import import_module
from typing import TYPE_CHECKING

from locator.code.chunking.languages import language_named, language_of

if TYPE_CHECKING:
    from locator.code.chunking.grammars import check_grammars
    from locator.code.chunking.model import Chunk, Outline, Symbol
    from locator.code.chunking.outlining import outline

# Raised whenever the same text would give another outline, so that stored ones are rebuilt.
VERSION = 5
KINDS = ("function", "method", "class", "type", "constant", "module", "section", "code", "text")

__all__ = [
    "KINDS",
    "VERSION",
    "Chunk",
    "Outline",
    "Symbol",
    "check_grammars",
    "language_named",
    "language_of",
    "outline",
]
# Imported on first use: a query of an unchanged project parses nothing.
_HOMES = {
    "check_grammars": "grammars",
    "outline": "outlining",
    "Chunk": "model",
    "Outline": "model",
    "Symbol": "model",
}

if not TYPE_CHECKING:  # The checker would let any name pass.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
