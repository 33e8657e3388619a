"""What a bare name means at a place: a declaration in a scope around it, in its package, or an import."""

from __future__ import annotations

from typing import TYPE_CHECKING

from locator.code.chunking.references import Row
from locator.code.navigation.expressions import call_bracket
from locator.code.navigation.meanings import Meaning, Meanings, Memo, Namespace, Path, remembered
from locator.code.navigation.modules import join, stem_of
from locator.code.navigation.scopes import CLASSES, MODULES, Declaration, ScopedFile

if TYPE_CHECKING:
    from locator.code.navigation.resolver import Resolver


class Visibility(Memo):
    def __init__(self, resolver: Resolver) -> None:
        super().__init__()
        self._resolver = resolver

    def visible(self, file: ScopedFile, at: int, name: str) -> Meanings:
        if found := self.lookup(file, at, name, next(file.scopes_at(at), None)):
            return found
        if file.rules.module_words:
            for stem in (join(stem_of(file.path, file.rules), name), self._resolver.modules.find(file, name)):
                if stem is not None and self._resolver.modules.exists(stem, file.rules):
                    return [Namespace((f"/{stem}",))]
        guessed = not name[:1].isalpha() or ("implicit-self" in file.rules.traits and not name[:1].isupper())
        return [Namespace((name,), guessed, self._package_at(file, at))]

    def lookup(self, file: ScopedFile, at: int, name: str, scope: Declaration | None) -> Meanings:
        rules, in_function = file.rules, False
        implicit_self = "implicit-self" in rules.traits
        is_call = "overloads" in rules.traits and call_bracket(file, at) is not None
        while True:
            here = [one for one in file.in_scope(name, scope) if one.sees(at)]
            if at in file.type_words:
                here = [one for one in here if is_type(one)]
            elif is_call:
                here = [one for one in here if one.role != "local"]
            if scope is None or scope.role not in CLASSES:
                here = [one for one in here if one.role != "method" or implicit_self]
            elif in_function or implicit_self:
                here = [one for one in here if one.at in file.type_words and not one.is_symbol]
            if found := self._resolver.followed(_latest(here, at)):
                return found
            if scope is not None and (implicit_self or (scope.role in MODULES and rules.shared_by != "file")):
                holders = (
                    [scope]
                    if scope.role in CLASSES | MODULES
                    else filter(None, [self._resolver.owner(scope)])
                )
                found = [one for holder in holders for one in self._resolver.exported(holder, name, rules)]
                if found := [one for one in found if at not in file.type_words or is_type(one)]:
                    return found
            if scope is None:
                found = self._resolver.below(self._package_at(file, at), (), name, rules)
            # An import's own path owes nothing to wildcards, which might go in a circle.
            if not found and file.wildcards and not file.in_import(at):
                found = self.by_wildcard(file, scope, name)
            if found or scope is None:
                return found
            in_function |= scope.role not in CLASSES
            scope = scope.parent

    def _package_at(self, file: ScopedFile, at: int) -> Path:
        if file.rules.shared_by == "file":
            return ()
        namespaces = (
            self._resolver.qualified(scope) for scope in file.scopes_at(at) if scope.role == "namespace"
        )
        return next(namespaces, None) or self._resolver.package(file)

    def by_wildcard(self, file: ScopedFile, scope: Declaration | None, name: str) -> Meanings:
        rows = [row for row in file.wildcards if next(file.scopes_at(row["wildcard"].start), None) is scope]
        return [
            one
            for row in rows
            for held in self._sources(file, row)
            for one in self._resolver.exported(held, name, file.rules)
        ]

    def _sources(self, file: ScopedFile, wildcard: Row) -> Meanings:
        if "source" in wildcard:
            return [self._resolver.module(file, wildcard["source"])]
        return self._opened(file, wildcard["wildcard"].end)

    @remembered
    def _opened(self, file: ScopedFile, end: int) -> Meanings:
        return self._resolver.types.evaluate(file, end)


def is_type(one: Meaning) -> bool:
    if not isinstance(one, Declaration):
        return True
    return one.role in CLASSES | MODULES or one.role == "alias" or one.at in one.file.type_words


def _latest(same_scope: list[Declaration], at: int) -> list[Declaration]:
    """Of a variable's assignments, the last before `at`, and earlier ones as long as that is in a branch."""
    if len(same_scope) < 2 or any(one.role != "local" for one in same_scope):
        return same_scope
    kept = []
    for one in reversed([one for one in same_scope if one.at < at] or same_scope):
        kept.append(one)
        if one.file.indent(one.at) <= one.file.indent(at):
            break
    untold = "hoists" in kept[0].file.rules.traits and not any("annotation" in one.parts for one in kept)
    # Where a function has one variable of a name, its declared type holds for all assignments.
    return kept + [one for one in same_scope if untold and "annotation" in one.parts]
