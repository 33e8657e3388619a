"""Where is the code that does X? Joins the code index, history's reasons and the memories on each hit."""

import os
import re
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from locator.code.navigation.holders import with_whole
from locator.code.ranking import present, rank, similar
from locator.code.ranking.candidates import gather
from locator.code.ranking.filters import Filters
from locator.code.ranking.guesses import guess_meanings, lacking_vectors
from locator.code.ranking.matches import Candidate
from locator.code.ranking.query import Query
from locator.code.results import LINE_MODES, MAX_LINES, MAX_QUERY_LENGTH, MODES, CodeHit, Located, Reason
from locator.errors import LocatorError
from locator.history import reasons
from locator.history.commits.cache import CommitCache
from locator.project.services import Service
from locator.search.words import checked_query
from locator.store.progress import Progress
from locator.text import counted

if TYPE_CHECKING:
    from locator.code.evaluate import LocateScores

_Answer = tuple[list[CodeHit], rank.Ranking]
MAX_RESULTS = 1000
_LAST_WORD = re.compile(r"\S +((?:\./)?\.?\w[\w.-]*(?:/\.?\w[\w.-]*)*/?)$")


class LocateService(Service):
    def locate(
        self,
        query: str,
        k: int,
        paths: Sequence[str],
        langs: Sequence[str],
        kinds: Sequence[str],
        mode: str,
        like: str | None,
        others: Sequence["LocateService"],
        explain: bool,
        progress: Progress,
    ) -> Located:
        most = MAX_LINES if mode in LINE_MODES else MAX_RESULTS
        if not 1 <= k <= most:
            raise LocatorError(f"k must be from 1 to {most:,}, not {k}.")
        if mode not in MODES:
            raise LocatorError(f"There is no mode {mode!r}. Use {', '.join(MODES[:-1])} or {MODES[-1]}.")
        if others and self.stores.confined:
            raise LocatorError("Other repositories cannot be searched from here.")
        if like and query:
            raise LocatorError("Give a query or --like, not both.")
        filters, root, example = Filters(paths, langs, kinds), str(self.workspace.root), None
        projects = {one.workspace.root: one for one in (self, *others)}
        notes = [] if paths else self._folder_hint(query)
        if mode in LINE_MODES:
            if like:
                raise LocatorError(f"--like finds similar code, so it cannot go with the mode {mode}.")
            everywhere = list(projects.values())
            lines = self.services.navigation.lines(everywhere, query, mode == "regex", filters, k, progress)
            return lines if lines.results else replace(lines, notes=[self._why_nothing(filters), *notes])
        if like:
            path, line = similar.split_place(like)
            path = self.workspace.relative(path)
            example = self.services.code.index.read(lambda db: similar.example_at(db, path, line), progress)
        parsed = example.query if example else Query.parse(checked_query(query, MAX_QUERY_LENGTH))

        def answer(waiting: list[LocateService], found: list[Candidate]) -> _Answer:
            """Each project's index stays open until the snippets are cut, so that they match the ranking."""
            if waiting:
                return waiting[0].with_candidates(
                    parsed, filters, mode, k, notes, progress, lambda own: answer(waiting[1:], found + own)
                )
            if example:
                found = [one for one in found if not example.is_itself(root, one)]
            ranking = rank.rank(parsed, found, k, similar=bool(example))
            return [present.present(hit, parsed, explain=explain) for hit in ranking.hits], ranking

        hits, ranking = answer(list(projects.values()), [])
        if ranking.nearest_names is not None:
            notes.append(_absence(parsed, ranking.nearest_names, filters))
        if not hits:
            notes.append(self._why_nothing(filters))
        elif ranking.weak and not ranking.nearest_names:
            notes.append("Nothing matches well. These are only the closest.")
        return Located(self._with_memories(hits), list(dict.fromkeys(notes)), ranking.weak)

    def with_candidates(
        self,
        query: Query,
        filters: Filters,
        mode: str,
        depth: int,
        notes: list[str],
        progress: Progress,
        use: Callable[[list[Candidate]], _Answer],
    ) -> _Answer:
        code, explained = self.services.code, self.reasons(query.terms) if query.name else []

        def search(db: sqlite3.Connection) -> _Answer:
            meaning = None
            # The model reads only a report's first few lines.
            if by_meaning := mode == "hybrid" and not query.report:
                meaning, note = self.services.vectors.meaning(code.corpus(db), query.text)
                notes.extend(filter(None, [note]))
            root = str(self.workspace.root)
            found = gather(db, root, query, filters, meaning, explained, depth)
            if by_meaning:
                self.services.vectors.ask_for(code.corpus(), lacking_vectors(found))
                guess_meanings(found)
            hits, ranking = use(found)
            return [with_whole(db, hit) if hit.repo == root else hit for hit in hits], ranking

        return code.index.read(search, progress)

    def reasons(self, terms: list[str]) -> list[Reason]:
        """Code that was written for a reason that has these terms."""
        if not self.workspace.has_git or not reasons.could_match(terms):
            return []
        commit_cache = CommitCache(self.workspace)
        if not reasons.is_prepared(commit_cache, stamp := commit_cache.refs_stamp()):
            length = reasons.history_length(self.workspace.root, stamp)
            if length < 2:  # A first commit explains nothing.
                return []
            if length > reasons.FEW_COMMITS or not self.services.commits.read_if_few():
                self.services.vectors.start_background()
        return reasons.code_reasons(commit_cache, terms)

    def evaluate(self, file: Path, search: Callable[[str, int], Located]) -> "LocateScores":
        from locator.code.evaluate import DEPTH, evaluate  # noqa: PLC0415
        from locator.search.golden import read_golden  # noqa: PLC0415

        golden, files, root = read_golden(file), self.services.code.files(), self.workspace.root.as_posix()
        return evaluate(golden, files, root, lambda query: search(query, DEPTH).results)

    def _with_memories(self, hits: list[CodeHit]) -> list[CodeHit]:
        root = str(self.workspace.root)
        places = [(hit.path, hit.start_line, hit.end_line) for hit in hits if hit.repo == root]
        notes = iter(self.services.anchors.notes_on(places))
        return [replace(hit, memories=tuple(next(notes))) if hit.repo == root else hit for hit in hits]

    def _folder_hint(self, query: str) -> list[str]:
        """For the habit of `grep WORD FOLDER`."""
        last = "\n" not in query and _LAST_WORD.search(query[-300:])
        if last and (last[0].endswith("/") or os.path.isdir(self.workspace.root / last[1])):
            return [f"{last[1]} was searched as a word. To search only that folder, use --path {last[1]}"]
        return []

    def _why_nothing(self, filters: Filters) -> str:
        if not (files := len(self.services.code.files())):
            return f"Nothing is indexed in {self.workspace.root}. `locator status` lists what was skipped."
        return f"No match in {counted(files, 'file')}." + (
            " Try without the filters." if filters.narrow else ""
        )


def _absence(query: Query, nearest: list[str], filters: Filters) -> str:
    where = "in what the filters allow" if filters.narrow else "in the indexed code"
    return f"{query.text} is nowhere {where}." + (f" Nearest names: {', '.join(nearest)}." if nearest else "")
