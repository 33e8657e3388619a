"""The steps after a hit: matching lines, outlines, and the code or commit that a name means."""

import os
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from locator.code.navigation import grep, outlines, reading
from locator.code.navigation.definitions import definitions
from locator.code.ranking.filters import Filters
from locator.code.results import CodeHit, Located, Outlined
from locator.errors import LocatorError
from locator.place import parse_place
from locator.project.services import Service
from locator.sessions.results import Passage
from locator.store.progress import Progress
from locator.text import storable

_LEANING_HITS = 20


class NavigationService(Service):
    def lines(
        self,
        projects: Sequence[Service],
        query: str,
        is_regex: bool,
        filters: Filters,
        k: int,
        progress: Progress,
    ) -> Located:
        pattern = grep.compile_pattern(query, is_regex=is_regex)
        hits: list[CodeHit] = []
        left_out = 0
        for one in projects:
            search = partial(
                grep.grep, repo=str(one.workspace.root), pattern=pattern, filters=filters, most=k - len(hits)
            )
            found, more = one.services.code.index.read(search, progress)
            hits, left_out = hits + found, left_out + more
        count = "at least " * (left_out >= grep.MAX_LEFT_OUT) + f"{left_out:,}"
        note = f"Left out: {count} more matching line{'s' * (left_out > 1)}. Raise k, or narrow the search."
        return Located(hits, [note] * bool(left_out), left_out=left_out)

    def outline(self, path: str, budget: int | None, query: str, progress: Progress) -> Outlined:
        if budget is not None and budget < outlines.LEAST_BUDGET:
            raise LocatorError(f"The budget must be {outlines.LEAST_BUDGET} tokens or more, not {budget}.")
        inside = self.workspace.relative(storable(path))
        inside = "" if inside == "." else inside
        hits, notes = [], []
        if query.strip():
            within = ["/" + "".join(f"[{c}]" if c in "[*?{" else c for c in inside)] if inside else []
            found = self.services.locate.locate(
                query, _LEANING_HITS, within, (), (), "hybrid", None, (), False, progress
            )
            hits, notes = (
                found.results,
                ["Nothing matches the query well."] * (found.weak or not found.results),
            )
        answer = self.services.code.index.read(
            lambda db: outlines.outline_of(db, inside, budget, hits), progress
        )
        return replace(answer, notes=answer.notes + notes)

    def was_defined(self, name: str) -> bool:
        """By the index as it is, so without waiting for one to be built."""
        return self.services.code.index.peek(lambda db: bool(definitions(db, name)), False)

    def code(self, target: str) -> Passage | None:
        """None where it names no symbol and no file."""
        place = parse_place(target, self.workspace.root)

        def read(db: sqlite3.Connection) -> reading.Code | None:
            path = self.workspace.relative(place.path if place else target)
            if reading.file_id_of(db, path) is not None:
                return reading.read_place(db, path, place)
            found = reading.read_symbol(db, target)
            if not found and os.path.isdir(self.workspace.root / path):
                raise LocatorError(f"{path} is a folder. `locator outline` maps it.")
            return found or (reading.read_place(db, path, place) if place else None)

        if not (code := self.services.code.index.read(read)):
            return None
        path, start, end, _ = code.place
        return Passage(
            f"{path}:{start}-{end}",
            "code",
            code.text,
            title=code.breadcrumb,
            notes=code.notes,
            path=path,
            start_line=start,
            end_line=end,
        )
