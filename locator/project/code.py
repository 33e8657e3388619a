"""Where is the code that does X?"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from locator.errors import LocatorError
from locator.project.base import ProjectBase
from locator.project.reports import Check, Report
from locator.search.corpus import Corpus
from locator.search.meaning import embed_ahead
from locator.search.words import checked_query
from locator.store.progress import Progress, no_progress

if TYPE_CHECKING:
    from locator.code.candidates import Candidate
    from locator.code.chunking import Symbol
    from locator.code.evaluate import LocateScores
    from locator.code.index import CodeIndex
    from locator.code.query import Filters, Query
    from locator.code.results import Changes, CodeHit, Definition, Located, Reason

T = TypeVar("T")
MAX_RESULTS = 1000
MODES = ("hybrid", "keyword")


class CodeApi(ProjectBase):
    def locate(
        self,
        query: str = "",
        *,
        k: int = 10,
        paths: Sequence[str] = (),
        langs: Sequence[str] = (),
        kinds: Sequence[str] = (),
        mode: str = "hybrid",
        like: str | None = None,
        repos: Sequence[str | os.PathLike[str]] = (),
        explain: bool = False,
        progress: Progress | None = None,
    ) -> Located:
        """The `k` pieces of code that best fit `query`, or that are most like the code at `like` (PATH:LINE).

        `paths` are gitignore patterns, and one that starts with `!` excludes. `mode` is "hybrid" or
        "keyword". `repos` are other projects to search together with this one.
        """
        from locator.code import present, rank, similar
        from locator.code.query import Filters, Query
        from locator.code.results import Located

        if not 1 <= k <= MAX_RESULTS:
            raise LocatorError(f"k must be from 1 to {MAX_RESULTS:,}, not {k}.")
        if mode not in MODES:
            raise LocatorError(f"There is no mode {mode!r}. Use {' or '.join(MODES)}.")
        if like and query:
            raise LocatorError("Give a query or --like, not both.")
        filters, progress = Filters(paths, langs, kinds), progress or no_progress
        example = None
        if like:
            path, line = similar.split_place(like)
            path = self.workspace.relative(path)
            example = self._code.read(lambda db: similar.example_at(db, path, line), progress)
        parsed = example.query if example else Query.parse(checked_query(query))
        projects = {project.root: project for project in (self, *map(type(self), repos))}
        notes: list[str] = []

        def answer(waiting: list[CodeApi], found: list[Candidate]) -> tuple[list[CodeHit], bool]:
            """Each project's index stays open until the snippets are cut, so that they match the ranking."""
            if waiting:
                return waiting[0]._with_candidates(
                    parsed, filters, mode, k, notes, progress, lambda own: answer(waiting[1:], found + own)
                )
            if example:
                found = [one for one in found if not example.is_itself(str(self.root), one)]
            ranked, weak = rank.rank(parsed, found, k, similar=bool(example))
            return [present.present(hit, parsed, explain=explain) for hit in ranked], weak

        hits, weak = answer(list(projects.values()), [])
        if not hits:
            notes.append(self._why_nothing(filters))
        elif weak:
            notes.append("Nothing matches well. These are only the closest.")
        return Located(hits, list(dict.fromkeys(notes)), weak)

    def symbols(self, path: str, *, text: str | None = None) -> list[Symbol]:
        """The definitions in a file, or in `text` if that were its content."""
        from locator.code.chunking import outline

        return outline(path, self.read_file(path) if text is None else text).symbols

    def definitions(self, name: str) -> list[Definition]:
        """Where `name`, `Class.name` or `path:name` is defined."""
        from locator.code import catalog

        name = checked_query(name)
        return self._code.read(lambda db: catalog.definitions(db, name))

    def files(self) -> list[str]:
        """Every indexed file."""
        from locator.code import catalog

        return self._code.read(catalog.paths)

    def read_file(self, path: str) -> str:
        """An indexed file's text, with secrets masked. Denied, ignored and outside files are refused."""
        from locator.code import catalog

        inside = self.workspace.relative(path)
        return self._code.read(lambda db: catalog.text_of(db, inside))

    def code_changes(self) -> Changes:
        """How the files differ from the code index. It updates nothing."""
        return self._code.changes()

    def eval_locate(self, file: str | os.PathLike[str], *, mode: str = "hybrid") -> LocateScores:
        """Scores `locate` on a file of golden queries. Call `index` first, so that vectors are complete."""
        from locator.code.evaluate import DEPTH, evaluate
        from locator.search.golden import read_golden

        golden, root = read_golden(Path(file)), self.root.as_posix()
        return evaluate(
            golden, self.files(), root, lambda query: self.locate(query, k=DEPTH, mode=mode).results
        )

    @contextmanager
    def watching(self) -> Iterator[None]:
        """For servers. In a large project, file events then stand in for the scan before each query, and
        an approximate index for the scan of all vectors.
        """
        from locator.code.watch import Watcher

        self._code.watcher = watcher = Watcher(self.workspace)
        self._resident = True
        try:
            yield
        finally:
            self._code.watcher, self._resident = None, False
            watcher.close()

    def _code_reasons(self, terms: list[str]) -> list[Reason]:
        """Code that was written for a reason that has these terms."""
        return []

    @cached_property
    def _code(self) -> CodeIndex:
        from locator.code.index import CodeIndex

        return CodeIndex(self.workspace)

    def _with_candidates(
        self,
        query: Query,
        filters: Filters,
        mode: str,
        depth: int,
        notes: list[str],
        progress: Progress,
        use: Callable[[list[Candidate]], T],
    ) -> T:
        from locator.code.candidates import gather

        corpus = self._code_corpus()
        # Only in a server: loading the model beside the scan would slow both.
        ahead = self._resident and mode == "hybrid"
        wait_for_model = embed_ahead(query.text, self._vector_store(corpus)) if ahead else lambda: None
        reasons = self._code_reasons(query.terms) if query.name else []

        def search(db: sqlite3.Connection) -> T:
            meaning = None
            if mode == "hybrid":
                wait_for_model()
                meaning, note = self._meaning(corpus, query.text)
                notes.extend(filter(None, [note]))
            return use(gather(db, str(self.root), query, filters, meaning, reasons, depth))

        return self._code.read(search, progress)

    def _why_nothing(self, filters: Filters) -> str:
        files = len(self.files())
        if not files:
            return f"Nothing is indexed in {self.root}. `locator status` lists what was skipped."
        return f"No match in {files:,} files." + (" Try without the filters." if filters.narrow else "")

    def _code_corpus(self) -> Corpus:
        from locator.code import catalog

        index, usual = self._code, self.workspace.usual_cache_dir / "vectors" / "code"
        return Corpus(
            name="code",
            # In a read-only checkout, the vectors that are there already serve.
            folder=usual if usual.exists() else self.workspace.cache_dir / "vectors" / "code",
            version=lambda: index.peek(catalog.version, ""),
            keys=lambda: index.peek(catalog.vector_keys, []),
            texts=lambda keys: index.peek(lambda db: catalog.vector_texts(db, keys), {}),
            also_keep=lambda: [key for keys in index.in_other_checkouts(catalog.vector_keys) for key in keys],
            forgettable=False,
        )

    def _update(self, progress: Progress) -> dict[str, Report]:
        from locator.code import catalog

        return {**super()._update(progress), "code": self._code.update_and_read(catalog.report, progress)}

    def _corpora(self) -> list[Corpus]:
        return [*super()._corpora(), self._code_corpus()]

    def _reports(self) -> dict[str, Report]:
        from locator.code import catalog

        return {**super()._reports(), "code": self._code.update_and_read(catalog.report, no_progress)}

    def _checks(self) -> list[Check]:
        from locator.code import catalog
        from locator.code.chunking import check_grammars

        problems = "; ".join(f"{name}: {why}" for name, why in check_grammars().items() if why)
        fix = 'Reinstall them: pip install --force-reinstall "tree-sitter-language-pack==0.13.*"'
        grammars = Check("grammars", not problems, problems or "all load", fix if problems else "")
        try:
            self._code.read(catalog.verify)
            index = Check("code index", True, f"is sound, with {len(self.files()):,} files")
        except LocatorError as error:
            index = Check("code index", False, "cannot be updated", str(error))
        except (OSError, sqlite3.Error) as error:
            index = Check(
                "code index", False, str(error), "Check free space, then `locator index --rebuild`."
            )
        return [*super()._checks(), grammars, index]
