"""Cuts a file into symbols and chunks. docs/languages.md gives the rules and how to add a language."""

from locator.code.chunking.grammars import check_grammars
from locator.code.chunking.languages import language_named, language_of
from locator.code.chunking.model import KINDS, Chunk, Outline, Symbol
from locator.code.chunking.outlining import outline

# Raised whenever the same text would give another outline, so that stored ones are rebuilt.
VERSION = 5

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
