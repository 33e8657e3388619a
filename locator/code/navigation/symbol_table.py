"""The project's files and definitions, loaded as a question needs them."""

import sqlite3
from functools import cache
from typing import NamedTuple

from locator.code.chunking.model import SEPARATOR
from locator.code.indexing.schema import CHUNK_BITS, name_key
from locator.code.navigation.rules import rules_of
from locator.code.navigation.scopes import ScopedFile
from locator.search.words import match_expression, terms


class Defined(NamedTuple):
    file_id: int
    path: str
    owner: str
    """The name before its own in its breadcrumb."""


class SymbolTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._files: dict[int, ScopedFile] = {}
        self.defining = cache(self._defining)

    def file(self, file_id: int) -> ScopedFile:
        if file_id not in self._files:
            self._files[file_id] = ScopedFile(self.db, file_id)
        return self._files[file_id]

    def forget(self, file: ScopedFile) -> None:
        """Frees a file of which nothing has been used."""
        if "tables" not in vars(file):
            del self._files[file.id]

    def mentioning(self, name: str, family: str) -> list[int]:
        """The files that may have a name. The full-text index holds each identifier whole."""
        if not (wanted := terms(name)):
            return []
        query = "SELECT id, language FROM files WHERE id IN (SELECT rowid FROM file_search(?))"
        rows = self.db.execute(query, (f"words : ({match_expression(dict.fromkeys(wanted), 'AND')})",))
        return [file_id for file_id, language in rows if rules_of(language).family == family]

    def _defining(self, name: str, family: str) -> list[Defined]:
        query = f"""SELECT files.id, path, language, breadcrumb FROM symbols
            JOIN files ON files.id = chunk >> {CHUNK_BITS} WHERE key = ? AND name = ? ORDER BY path"""
        return [
            Defined(file_id, path, ["", *breadcrumb.split(SEPARATOR)][-2])
            for file_id, path, language, breadcrumb in self.db.execute(query, (name_key(name), name))
            if rules_of(language).family == family
        ]
