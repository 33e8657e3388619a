"""What an expression gives, as far as declared types and plain assignments tell."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from locator.code.chunking.references import Span
from locator.code.navigation.expressions import items, last_step, type_names
from locator.code.navigation.meanings import (
    CONTAINER,
    FOREIGN,
    UNKNOWN,
    Foreign,
    Literal,
    Meaning,
    Meanings,
    Memo,
    Namespace,
    declarations_in,
    remembered,
)
from locator.code.navigation.modules import stem_of
from locator.code.navigation.scopes import CLASSES, FUNCTIONS, MODULES, Declaration, ScopedFile

if TYPE_CHECKING:
    from locator.code.navigation.resolver import Resolver

_NOTHING = frozenset({"None", "null", "nil", "undefined", "nullptr"})
_ENTRY = re.compile(rb"(?:\s|(?://|--)[^\n]*|/\*.*?\*/|async )*+(?P<spread>\.\.\.)?", re.DOTALL)
_CHOICE = re.compile(r" (?:or|else|\|\||\?\?|\?:?) ")


class Inference(Memo):
    def __init__(self, resolver: Resolver) -> None:
        super().__init__()
        self._resolver = resolver

    def evaluate(self, file: ScopedFile, end: int) -> Meanings:
        """The expression that ends at `end`. A function stands for its result, and a class for an object."""
        text = file.text
        if end in file.required:
            return [self._resolver.module(file, file.required[end])]
        at, brackets, start = last_step(text, end)
        name = "" if at is None else file.word_at(at)
        found: Meanings
        if name in file.rules.own_module and not brackets:
            return [Namespace((f"/{stem_of(file.path, file.rules)}",))]
        if at is not None and (at in file.uses or self.keyword(file, at, name)):
            found = [UNKNOWN] if name in file.rules.untyped else self._resolver.resolve(file, at)
            if brackets and text[brackets[0].start] == ord("{") and text[:at].endswith((b"]", b"]*")):
                return [CONTAINER]
        elif brackets:
            first, *brackets = brackets
            opening = text[first.start : first.start + 1]
            if opening == b"(":
                found = self.evaluate(file, first.end - 1)
            elif text[max(0, start - 2) : start] == b"=>":
                found = [UNKNOWN]
            else:
                is_object = opening == b"{" and "open-objects" in file.rules.traits
                found = [Literal(file, first.start) if is_object else CONTAINER]
        else:
            return [FOREIGN if name[:1].isdigit() or text[start - 1 : start] in b"\"'`" else UNKNOWN]
        for span in brackets:
            if text[span.start] == ord("["):
                found = [one for held in found for one in self._elements(held)]
            elif text[span.start] == ord("("):
                found = [_result(one, file, name, span) for one in found]
        return found or [UNKNOWN]

    def entry(self, literal: Literal, name: str) -> Meanings:
        """A member of an object in braces. One that is not written there may have been added later."""
        file = literal.file
        for start, end in reversed(items(file.text, literal.start, angles=False) or []):
            key = _ENTRY.match(file.text, start, end)
            if key and key["spread"]:
                spread = [self._resolver.member(one, name, file.rules) for one in self.evaluate(file, end)]
                if found := [one for members in spread for one in members if _is_ours(one)]:
                    return found
            elif key and file.word_at(key.end()) == name:
                methods: Meanings = [
                    one for one in file.declared(name) if one.at == key.end() and one.is_symbol
                ]
                return methods or self.evaluate(file, end)
        return [UNKNOWN]

    def keyword(self, file: ScopedFile, at: int, word: str) -> Meanings:
        """What `self`, `super` and their like are here. Empty for any other word."""
        rules = file.rules
        if word in rules.module_words and file.text.startswith(b"::", at + len(word)):
            root, parent, _ = rules.module_words
            inline: Meanings = [scope for scope in file.scopes_at(at) if scope.role in MODULES]
            stem = self._resolver.modules.root_of(file) if word == root else stem_of(file.path, rules)
            around = [*inline, Namespace((f"/{stem}",)), Namespace((f"/{posixpath.dirname(stem)}",))]
            return [around[-2] if word == root else around[word == parent]]
        if word not in rules.self_words and word not in rules.super_words:
            return []
        for scope in file.scopes_at(at):
            if holder := self.holder(scope):
                return [holder] if word in rules.self_words else self.bases(holder) or [FOREIGN]
            if scope.role == "method" and scope.parent is None:
                break
        return [UNKNOWN]

    def holder(self, scope: Declaration) -> Declaration | None:
        """The class that a scope is, extends, or is a method of."""
        if scope.role in CLASSES | MODULES:
            return scope
        if scope.role == "method" and scope.parent is not None and scope.parent.role == "constant":
            return scope.parent
        return self._resolver.owner(scope)

    @remembered
    def bases(self, heir: Declaration) -> Meanings:
        """With those of its extensions in the same file. An extension inherits from what it extends."""
        file, qualified = heir.file, self._resolver.qualified
        extended = self._resolver.resolve(file, heir.at) if heir.role == "extension" else []
        spans = [
            span
            for one, span in file.bases
            if one is heir or (one.name == heir.name and qualified(one) == qualified(heir))
        ]
        found = [*map(_as_type, extended), *(one for span in spans for one in self.declared_type(file, span))]
        return [one for one in found if one is not heir]

    @remembered
    def behind(self, one: Declaration) -> Meanings:
        """The type of a variable or of a function's result, or else what was assigned."""
        file, parts = one.file, one.parts
        if "annotation" in parts and (found := self.declared_type(file, parts["annotation"])) != [UNKNOWN]:
            return found
        if "items" in parts:
            held = self.evaluate(file, parts["items"].end)
            return [element for each in held for element in self._elements(each)]
        if "value" not in parts or (one.role in FUNCTIONS and file.text[parts["value"].end - 1] == ord("}")):
            return [UNKNOWN]
        value = file.text_in(parts["value"])
        if value in _NOTHING:
            return []
        found = self.evaluate(file, parts["value"].end)
        if len(names := self._assigned_together(one)) > 1:
            return [part for each in found for part in self._nth_result(each, names.index(one.at))]
        return (
            [*found, UNKNOWN] if _CHOICE.search(value.partition("(")[0] + value.rpartition(")")[2]) else found
        )

    def _assigned_together(self, one: Declaration) -> list[int]:
        start, found = one.parts["value"].start, set[int]()
        if b"," in one.file.text[one.file.line_start(one.at) : start]:
            for table in one.file.tables["value"]:
                if "local" in table.names:
                    pairs = zip(table.starts("local"), table.starts("value"), strict=True)
                    found.update(at for at, value in pairs if value == start)
        return sorted(found) if one.at in found else []

    def _nth_result(self, function: Meaning, position: int) -> Meanings:
        if isinstance(function, Declaration) and (span := function.parts.get("annotation")):
            text = function.file.text
            results = items(text, span.start, angles=True) if text[span.start] == ord("(") else None
            if results and position < len(results):
                return self.declared_type(function.file, results[position])
        return [function if function == FOREIGN else UNKNOWN]

    @remembered
    def _elements(self, held: Meaning) -> Meanings:
        if isinstance(held, Foreign) and held.element_type:
            return self.declared_type(*held.element_type)
        if isinstance(held, Declaration) and held.role not in CLASSES:
            return [element for one in self.behind(held) for element in self._elements(one)]
        return [UNKNOWN]

    @remembered
    def declared_type(self, file: ScopedFile, span: Span) -> Meanings:
        """More than one for a union or a list of bases."""
        names = list(type_names(file, span))
        if any(file.text[name.at] == ord("[") for name in names):
            elements = [name.at for name in names if name.at in file.uses]
            return [
                Foreign(True, (file, Span(elements[-1], file.word_end(elements[-1]))) if elements else None)
            ]
        found: Meanings = []
        for at, arguments in names:
            word = file.word_at(at)
            if word in file.rules.wrappers and arguments:
                found += self.declared_type(file, arguments)
            elif not word or word in file.rules.untyped:
                found.append(UNKNOWN)
            elif at in file.uses or word in file.rules.self_words:
                for one in map(_as_type, self._resolver.resolve(file, at)):
                    found.append(_container(file, arguments) if one == FOREIGN and arguments else one)
        return found or [FOREIGN]

    def inherits(self, heir: Declaration, ancestor: Declaration) -> bool:
        qualified, waiting, seen = self._resolver.qualified, [heir], set()
        while waiting:
            for base in declarations_in(self.bases(waiting.pop())):
                if qualified(base) == qualified(ancestor):
                    return True
                if base not in seen:
                    seen.add(base)
                    waiting.append(base)
        return False


def _is_ours(one: Meaning) -> bool:
    return isinstance(one, Declaration | Literal)


def _as_type(one: Meaning) -> Meaning:
    return FOREIGN if isinstance(one, Namespace) and one.stem is None else one


def _container(file: ScopedFile, arguments: Span) -> Foreign:
    """With two type arguments it cannot be told which an index or a loop gives."""
    return CONTAINER if "," in file.text_in(arguments) else Foreign(True, (file, arguments))


def _result(callee: Meaning, file: ScopedFile, name: str, arguments: Span) -> Meaning:
    """A library's function may hand back what it was given, and a container what it holds."""
    if isinstance(callee, Namespace) and callee.guessed:
        return UNKNOWN
    if not isinstance(_as_type(callee), Foreign):
        return callee
    if isinstance(callee, Foreign) and callee.gives_anything:
        return UNKNOWN
    if name[:1].isupper() and b"{" not in file.text[arguments.start : arguments.end]:
        return FOREIGN if callee == FOREIGN else CONTAINER
    given = file.rules.word.finditer(file.text, *arguments)
    return UNKNOWN if any(word.start() in file.uses for word in given) else FOREIGN
