"""The code index, and exact answers from it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from locator.code import chunking
from locator.code.indexing import catalog, embedded
from locator.code.indexing.index import CodeIndex
from locator.code.navigation.definitions import definitions
from locator.code.navigation.files import paths, text_of
from locator.code.results import Definition
from locator.errors import LocatorError
from locator.project.services import Keeper
from locator.search.corpus import Corpus
from locator.search.words import checked_query
from locator.store.progress import Progress, no_progress
from locator.text import counted

if TYPE_CHECKING:
    from locator.project.reports import Check, Report


class CodeService(Keeper):
    @cached_property
    def index(self) -> CodeIndex:
        return CodeIndex(self.workspace)

    def symbols(self, path: str, text: str | None) -> list[chunking.Symbol]:
        return chunking.outline(path, self.read_file(path) if text is None else text).symbols

    def definitions(self, name: str) -> list[Definition]:
        name = checked_query(name)
        return self.index.read(lambda db: definitions(db, name))

    def files(self) -> list[str]:
        return self.index.read(paths)

    def read_file(self, path: str) -> str:
        inside = self.workspace.relative(path)
        return self.index.read(lambda db: text_of(db, inside))

    @contextmanager
    def watching(self) -> Iterator[None]:
        from locator.code.indexing.watch import Watcher  # noqa: PLC0415
        from locator.history.commits.kept import keeping  # noqa: PLC0415

        with closing(Watcher(self.workspace)) as watcher, keeping(self.workspace):
            self.index.watcher, self.services.vectors.resident = watcher, True
            try:
                yield
            finally:
                self.index.watcher, self.services.vectors.resident = None, False

    def corpus(self, db: sqlite3.Connection | None = None) -> Corpus:
        """`db` is the index, where a query has it open."""
        index, usual = self.index, self.workspace.usual_cache_dir / "vectors" / "code"
        return Corpus(
            name="code",
            # In a read-only checkout, the vectors that are there already serve.
            folder=usual if usual.exists() else self.workspace.cache_dir / "vectors" / "code",
            version=lambda: catalog.version(db) if db else index.peek(catalog.version, ""),
            keys=lambda: index.peek(embedded.keys, []),
            texts=lambda keys: index.peek(lambda db: embedded.texts(db, keys), {}),
            also_keep=lambda: [key for keys in index.in_other_checkouts(embedded.keys) for key in keys],
            forgettable=False,
            sample=lambda: index.peek(embedded.sample, []),
        )

    def corpora(self) -> list[Corpus]:
        return [self.corpus()]

    def update(self, progress: Progress) -> dict[str, Report]:
        return {"code": self.index.update_and_read(catalog.report, progress, retry_failed=True)}

    def reports(self) -> dict[str, Report]:
        return {"code": self.index.update_and_read(catalog.report, no_progress)}

    def checks(self) -> list[Check]:
        from locator.project.reports import Check  # noqa: PLC0415

        problems = "; ".join(f"{name}: {why}" for name, why in chunking.check_grammars().items() if why)
        fix = 'Reinstall them: pip install --force-reinstall "tree-sitter-language-pack==0.13.*"'
        grammars = Check("grammars", not problems, problems or "all load", fix if problems else "")
        try:
            self.index.read(catalog.verify)
            index = Check("code index", True, f"is sound, with {counted(len(self.files()), 'file')}")
        except LocatorError as error:
            index = Check("code index", False, "cannot be updated", str(error))
        except (OSError, sqlite3.Error) as error:
            index = Check(
                "code index", False, str(error), "Check free space, then `locator index --rebuild`."
            )
        return [grammars, index]
