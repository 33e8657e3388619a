"""The uses of a definition, what it uses, and the tests that reach it."""

import posixpath
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from locator.code.chunking.references import Span
from locator.code.indexing.roles import roles
from locator.code.indexing.schema import chunk_ids
from locator.code.navigation.expressions import type_names
from locator.code.navigation.matching import (
    constructed_class,
    constructs,
    is_certain,
    is_same,
    judge,
    may_be_a_field,
    meanings_at,
)
from locator.code.navigation.meanings import UNKNOWN, Namespace, declarations_in
from locator.code.navigation.modules import stem_of
from locator.code.navigation.resolver import Resolver
from locator.code.navigation.results import Reference, Target
from locator.code.navigation.scopes import CLASSES, FUNCTIONS, Declaration, ScopedFile
from locator.code.navigation.signatures import fits, is_called

MAX_GUESSES = 3
"""A call on an unknown receiver is left out of `calls` when more methods than this have its name."""
MAX_CALLERS = 100
"""How many callers `tests` looks through."""
_TEXT_CHARS = 200


class Use(NamedTuple):
    file: ScopedFile
    at: int
    of: Declaration
    certain: bool


class Finder:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.resolver = Resolver(db)
        self.notes: list[str] = []
        self._symbols = cache(self._symbols_in)
        self._chunks = cache(self._chunks_in)

    def uses(self, targets: list[Declaration]) -> list[Reference]:
        return _in_order(self._reference(use) for target in targets for use in self._uses(target))

    def calls(self, targets: list[Declaration]) -> list[Reference]:
        found = [use for target in targets for use in self._used_by(target)]
        return _in_order(replace(self._reference(use), definition=self.describe(use.of)) for use in found)

    def tests(self, targets: list[Declaration]) -> list[Reference]:
        found, callers = [], dict[Declaration, bool]()
        for use in (use for target in targets for use in self._uses(target)):
            if (reference := self._reference(use)).test:
                found.append(reference)
            # A helper among the tests is a caller too.
            around = [one for one in use.file.scopes_at(use.at) if one.is_symbol and not one.is_local]
            if around and around[0] not in targets:
                callers[around[0]] = callers.get(around[0], False) or use.certain
        if len(callers) > MAX_CALLERS:
            self.notes.append(f"Tests were looked for through {MAX_CALLERS} of {len(callers):,} callers.")
        for caller in sorted(callers, key=lambda one: not callers[one])[:MAX_CALLERS]:
            via = self.describe(caller).breadcrumb
            for one in map(self._reference, self._uses(caller)):
                if one.test:
                    found.append(replace(one, via=via, certain=one.certain and callers[caller]))
        return _in_order(one for one in found if one.kind != "import")

    def describe(self, one: Declaration) -> Target:
        line = one.file.line_of(one.at)
        place = one.file.path, line, _column(one.file, one.at), one.name
        for name, kind, breadcrumb, start, end, name_line in self._symbols(one.file.id):
            if name == one.name and start <= line <= end and name_line <= line:
                return Target(*place, kind, breadcrumb, start, end)
        return Target(*place, "function" if one.role in FUNCTIONS else "constant", one.name, line, line)

    def _uses(self, target: Declaration) -> Iterator[Use]:
        if made := constructed_class(self.resolver, target):
            overloads = [one for one in target.file.declared(target.name) if one.parent is target.parent]
            for file, at, _, certain in self._named_uses(made):
                call = None if _inherits(file, at) else constructs(file, at)
                if call is not None and (len(overloads) < 2 or fits(target, file, call)):
                    rivals = [one for one in overloads if one.role in FUNCTIONS and fits(one, file, call)]
                    yield Use(
                        file,
                        at,
                        target,
                        certain and all(is_same(self.resolver, one, target) for one in rivals),
                    )
            if made.name == target.name:
                return
        yield from self._named_uses(target)

    def _named_uses(self, target: Declaration) -> Iterator[Use]:
        """Under its own name, and under each that an import or an export gives it."""
        table, family = self.resolver.table, target.file.rules.family
        confined = target.is_local or target.is_private
        files = [target.file.id, *([] if confined else table.mentioning(target.name, family))]
        waiting = [(file_id, target.name) for file_id in files] + self._default_imports(target)
        seen, uncalled, names_a_field = set(), [], False
        while waiting:
            if (step := waiting.pop()) in seen:
                continue
            seen.add(step)
            file = table.file(step[0])
            for at in file.uses_of(step[1]):
                certain = judge(self.resolver, target, file, at)
                if not certain and may_be_a_field(target, file, at):
                    names_a_field |= certain is None
                    uncalled += [] if certain is None else [Use(file, at, target, False)]
                    continue
                if certain is None:
                    continue
                yield Use(file, at, target, certain)
                for name in file.renamed.get(file.word_end(at), ()):
                    shared = any(not one.is_private and not one.is_local for one in file.declared(name))
                    waiting += [
                        (one, name) for one in (table.mentioning(name, family) if shared else [file.id])
                    ]
            table.forget(file)
        # Where a field is known to have the name, an unknown object's is taken for a field too.
        if not names_a_field:
            yield from uncalled

    def _default_imports(self, target: Declaration) -> list[tuple[int, str]]:
        """The files that may import `target` as a default export, with the names that they give it."""
        home, table = target.file, self.resolver.table
        stem = stem_of(home.path, home.rules)
        if not home.tables["default"] or target not in self.resolver.defaults(
            Namespace((f"/{stem}",)), home.rules
        ):
            return []
        # The package's top folder is imported as `..` or by the package's name.
        words = [posixpath.basename(stem)] if stem else ["import", "require"]
        files = {table.file(one) for word in words for one in table.mentioning(word, home.rules.family)}
        return [(file.id, name) for file in files for name in file.module_names()]

    def _used_by(self, user: Declaration) -> Iterator[Use]:
        file, resolver = user.file, self.resolver
        lines = self.describe(user)
        start, end = file.line_starts[lines.start_line - 1], file.line_starts[lines.end_line]
        for at in sorted(at for at in file.uses if start <= at < end):
            name = file.word_at(at)
            if name in file.rules.self_words or name in file.rules.super_words:
                continue
            meanings = meanings_at(resolver, file, at)
            found, certain = declarations_in(meanings), is_certain(resolver, meanings)
            if not found and UNKNOWN in meanings and is_called(file, at):
                found = self._methods_that_fit(file, at)
            found = [one for one in found if one.role != "prototype"] or found
            for one in found[:1] if certain else found:
                is_its_own = one.file is file and start <= one.at < end
                if one.is_symbol and not is_its_own:
                    yield Use(file, at, one, certain)

    def _methods_that_fit(self, file: ScopedFile, at: int) -> list[Declaration]:
        table, name = self.resolver.table, file.word_at(at)
        rows = [row for row in table.defining(name, file.rules.family) if row.owner]
        if len(rows) > MAX_GUESSES:
            return []
        namesakes = [
            one for file_id in {row.file_id for row in rows} for one in table.file(file_id).declared(name)
        ]
        return [one for one in namesakes if one.is_member and one.role in FUNCTIONS and fits(one, file, at)]

    def _reference(self, use: Use) -> Reference:
        file, at, line = use.file, use.at, use.file.line_of(use.at)
        if file.in_import(at):
            kind = "import"
        elif _inherits(file, at):
            kind = "inherit"
        elif constructs(file, at) is not None or (
            use.of.role in FUNCTIONS and "bare-calls" in file.rules.traits
        ):
            kind = "call"
        else:
            kind = "type" if use.of.role in CLASSES else "other"
        chunks = (chunk for chunk in self._chunks(file.id) if chunk[0] <= line <= chunk[1])
        *_, symbol, breadcrumb, test = next(chunks, (0, 0, "", "", False))
        around = [one for one in self._symbols(file.id) if one[3] <= line <= one[4]]
        if around and not breadcrumb.startswith(around[-1][2]):
            symbol, _, breadcrumb, *_ = around[-1]
        text = file.text_in(Span(file.line_starts[line - 1], file.line_starts[line] - 1)).strip()
        test = bool(test) or "test" in roles(file.path, file.language)
        return Reference(
            file.path,
            line,
            symbol,
            kind,
            use.certain,
            test,
            _column(file, at),
            breadcrumb,
            text[:_TEXT_CHARS],
        )

    def _symbols_in(self, file_id: int) -> list[tuple[str, str, str, int, int, int]]:
        query = """SELECT name, kind, breadcrumb, start_line, end_line, name_line FROM symbols
            WHERE chunk BETWEEN ? AND ? ORDER BY start_line, end_line DESC"""
        return self._db.execute(query, chunk_ids(file_id)).fetchall()

    def _chunks_in(self, file_id: int) -> list[tuple[int, int, str, str, bool]]:
        query = "SELECT start_line, end_line, symbol, breadcrumb, test FROM chunks WHERE id BETWEEN ? AND ?"
        return self._db.execute(query, chunk_ids(file_id)).fetchall()


def _inherits(file: ScopedFile, at: int) -> bool:
    spans = [span for span in file.base_lists if span.start <= at < span.end]
    return any(name.at == at for span in spans for name in type_names(file, span))


def _column(file: ScopedFile, at: int) -> int:
    return len(file.text_in(Span(file.line_start(at), at))) + 1


def _in_order(references: Iterable[Reference]) -> list[Reference]:
    """Certain before possible, and code before tests. The first on a line stands for the line."""
    ordered = sorted(
        references, key=lambda one: (not one.certain, one.test, bool(one.via), one.path, one.line, one.column)
    )
    kept: dict[object, Reference] = {}
    for one in ordered:
        kept.setdefault((one.path, one.line, one.definition), one)
    return list(kept.values())
