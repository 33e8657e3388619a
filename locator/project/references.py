"""Who uses a symbol? Joins the code index with the memories and the history that a change would touch."""

import re
import sqlite3
from dataclasses import replace

from locator.code.navigation import targets
from locator.code.navigation.references import Finder
from locator.code.navigation.results import Companion, References, Target
from locator.code.navigation.scopes import Declaration
from locator.errors import LocatorError
from locator.history.commits.companions import companions
from locator.place import parse_place
from locator.project.services import Service
from locator.search.words import checked_query
from locator.store.progress import Progress

MAX_COMPANIONS = 5
_COLUMN = re.compile(r":\d+:(\d{1,12})$")


class ReferenceService(Service):
    def refs(self, target: str, calls: bool, tests: bool, progress: Progress) -> References:
        if calls and tests:
            raise LocatorError("Ask for the calls or for the tests, not both.")
        target = checked_query(target)

        def answer(db: sqlite3.Connection) -> References:
            finder = Finder(db)
            meant = self._meant(finder, target)
            find = finder.calls if calls else finder.tests if tests else finder.uses
            return References(
                find(meant), list(map(finder.describe, meant)), find.__name__, notes=finder.notes
            )

        found = self.services.code.index.read(answer, progress)
        anchored = self.services.anchors.notes_on(
            [(one.path, one.start_line, one.end_line) for one in found.targets]
        )
        memories = list(dict.fromkeys(note for notes in anchored for note in notes))
        return replace(found, memories=memories, changes_with=self._companions(found.targets[0].path))

    def definitions_at(self, path: str, line: int, column: int) -> list[Target]:
        def answer(db: sqlite3.Connection) -> list[Target]:
            finder = Finder(db)
            found = targets.pointed_at(finder.resolver, self.workspace.relative(path), line, column)
            return list(dict.fromkeys(map(finder.describe, found)))

        return self.services.code.index.read(answer)

    def _meant(self, finder: Finder, target: str) -> list[Declaration]:
        if not (place := parse_place(target)):
            return targets.named(finder.resolver, target)
        path = self.workspace.relative(place.path)
        if (column := _COLUMN.search(target)) and (
            found := targets.pointed_at(finder.resolver, path, place.start, int(column[1]))
        ):
            return found
        return targets.around(finder.resolver, path, place.start)

    def _companions(self, path: str) -> list[Companion]:
        if not self.workspace.has_git:
            return []
        self.services.commits.refresh()
        found: list[tuple[str, int, int]] = self.services.commits.cache.read(
            lambda db: companions(db, path), []
        )
        return [Companion(*one) for one in found if (self.workspace.root / one[0]).exists()][:MAX_COMPANIONS]
