"""What one file declares, and in which scope."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, repeat

from locator.code.chunking.model import ROLES
from locator.code.chunking.references import Row, Span, Table
from locator.code.navigation.marked import MarkedFile

CLASSES = frozenset({"class", "type", "extension"})
MODULES = frozenset({"module", "namespace"})
FUNCTIONS = frozenset({"function", "method", "clause", "prototype"})
_RANK = ("name", "alias", "local", "field")
"""Where captures meet on one name, the first gives its role."""
_NAME_PART = re.compile(r"\w+")
_LAST_PART = re.compile(r"""([\w$]+)(?:[/.]v\d+)?["'`]?$""")
_INDENT = re.compile(rb"[ \t]*")


@dataclass(eq=False)
class Declaration:
    """A definition, a variable, a field or an import. A block is one without a name."""

    file: ScopedFile
    name: str
    at: int
    role: str
    extent: Span
    parts: Row

    @cached_property
    def parent(self) -> Declaration | None:
        around = (scope for scope in self.file.scopes_at(self.at) if scope.extent != self.extent)
        if self.role == "field":
            return next((scope for scope in around if scope.role in CLASSES), None)
        return next(around, None)

    @property
    def is_member(self) -> bool:
        """Whether it is reached through an object or a class."""
        in_class = self.parent is not None and self.parent.role in CLASSES
        return in_class or self.role in ("method", "field") or "owner" in self.parts

    @property
    def is_local(self) -> bool:
        """Whether it lives inside a function, out of other files' reach."""
        parent = self.parent
        return parent is not None and parent.role not in CLASSES | MODULES and not self.is_member

    @property
    def is_symbol(self) -> bool:
        return (
            "name" in self.parts
            and self.role not in ("scope", "extension")
            and not (self.role == "constant" and self.is_local)
        )

    @cached_property
    def is_private(self) -> bool:
        """Whether it is at the top of its file, and marked as that file's alone."""
        if self.is_member or self.file.path.endswith(self.file.rules.headers):
            return False
        start = min(self.extent.start, self.file.line_start(self.at))
        start = next((span.start for span in self.file.imports if span.start <= self.at < span.end), start)
        return any(start <= mark <= self.at for mark in self.file.private_marks)

    @cached_property
    def owners(self) -> tuple[str, ...]:
        return name_parts(self.file.text_in(self.parts["owner"])) if "owner" in self.parts else ()

    def sees(self, at: int) -> bool:
        """A variable is not yet there in its own type or first value."""
        if self.role in CLASSES | FUNCTIONS | MODULES:
            return True
        kinds = ("annotation", "value", "items", *(() if "source" in self.parts else ("alias",)))
        own = (self.parts[kind] for kind in kinds if kind in self.parts)
        if any(span.start <= at < span.end for span in own) and not self.is_symbol:
            return False
        return at >= self.at or not self.is_local or "hoists" in self.file.rules.traits


def name_parts(text: str) -> tuple[str, ...]:
    return tuple(_NAME_PART.findall(re.sub(r"<.*>|\[.*\]", "", text)))


class ScopedFile(MarkedFile):
    def declared(self, name: str) -> list[Declaration]:
        """In the order of the text."""
        if name not in self._declared:
            merged: dict[tuple[int, bool], Declaration] = {}
            for capture, at, row in sorted(self._declaring(name), key=lambda found: _RANK.index(found[0])):
                one = (
                    self._definition(row)
                    if capture == "name"
                    else Declaration(self, name, at, capture, Span(at, at), row)
                )
                kept = merged.setdefault((at, capture == "field"), one)
                kept.parts = row | kept.parts
            # A field that holds a function is a method.
            found = [one for (at, is_field), one in merged.items() if not (is_field and at in self._made)]
            self._declared[name] = sorted(found, key=lambda one: one.at)
        return self._declared[name]

    def in_scope(self, name: str, scope: Declaration | None) -> list[Declaration]:
        """Those that a bare name can mean, and that stand directly in that scope."""
        if name not in self._by_scope:
            self._by_scope[name] = defaultdict(list)
            for one in self.declared(name):
                if one.role != "field" and not one.owners:
                    self._by_scope[name][one.parent].append(one)
        return self._by_scope[name].get(scope, [])

    def definitions(self, within: Span) -> list[Declaration]:
        """Those whose names start there."""
        named = {self.text_in(span) for span in self.spans("name") if within.start <= span.start < within.end}
        return sorted(
            (
                one
                for name in named
                for one in self.declared(name)
                if "name" in one.parts and within.start <= one.at < within.end
            ),
            key=lambda one: one.at,
        )

    def scopes_at(self, at: int) -> Iterator[Declaration]:
        """From the innermost outwards."""
        starts, scopes, parents = self._scopes
        index = bisect_right(starts, at) - 1
        while index >= 0:
            _, end, table, number = scopes[index]
            if at < -end:
                yield (
                    self._definition(table.row(number))
                    if "name" in table.names
                    else self._block(table.row(number))
                )
            index = parents[index]

    def in_import(self, at: int) -> bool:
        return any(span.start <= at < span.end for span in self.imports)

    def indent(self, at: int) -> int:
        found = _INDENT.match(self.text, self.line_start(at))
        return len(found[0]) if found else 0

    @cached_property
    def imports(self) -> list[Span]:
        return self.spans("import")

    @cached_property
    def private_marks(self) -> set[int]:
        return self.starts("private")

    @cached_property
    def base_lists(self) -> list[Span]:
        return self.spans("base")

    @cached_property
    def bases(self) -> list[tuple[Declaration, Span]]:
        """Each list of base classes, with the class that has it. An anonymous class's stands before it."""
        found = []
        for row in self.rows("base"):
            around = self.scopes_at(row.get("block", row["base"]).start)
            found += [(one, row["base"]) for one in around if one.role in CLASSES | MODULES][:1]
        return found

    @cached_property
    def wildcards(self) -> list[Row]:
        return list(self.rows("wildcard"))

    @cached_property
    def taken_from(self) -> dict[int, Row]:
        """The members whose module or receiver is named elsewhere than just before them."""
        tables = [table for table in self.tables["member"] if len(table.names) > 1]
        return {row["member"].start: row for table in tables for row in table.rows()}

    @cached_property
    def required(self) -> dict[int, Span]:
        """The module of each call that loads one, by the call's end."""
        return {row["import"].end: row["source"] for row in self.rows("import") if "source" in row}

    @cached_property
    def renamed(self) -> dict[int, list[str]]:
        """The names that imports and exports give, by the end of the word that they stand for."""
        found = defaultdict(list)
        for row in self.rows("alias"):
            if "member" in row or "value" in row:
                end = self.word_end(row["member"].start) if "member" in row else row["value"].end
                found[end].append(self.word_at(row["alias"].start))
        return found

    def module_names(self) -> list[str]:
        """The names under which whole modules are imported."""
        aliases = [row["alias"] for row in self.rows("alias") if "source" in row and "member" not in row]
        return [name for span in aliases if (name := self.word_at(span.start))]

    @cached_property
    def _declared(self) -> dict[str, list[Declaration]]:
        return {}

    @cached_property
    def _by_scope(self) -> dict[str, dict[Declaration | None, list[Declaration]]]:
        return {}

    @cached_property
    def _made(self) -> dict[int | Span, Declaration]:
        return {}

    def _declaring(self, name: str) -> Iterator[tuple[str, int, Row]]:
        """The rows that declare a name, each with its capture and where the name starts."""
        wanted = name.encode()
        for capture, table in self._declaring_tables:
            starts = table.starts(capture)
            for number in compress(count(), map(self.text.startswith, repeat(wanted), starts)):
                at = starts[number]
                if (table.ends(capture)[number] if capture == "name" else self.word_end(at)) == at + len(
                    wanted
                ):
                    yield "alias" if capture == "member" else capture, at, table.row(number)
        yield from (("alias", row["alias"].start, row) for row in self._aliases.get(name, ()))

    @cached_property
    def _declaring_tables(self) -> list[tuple[str, Table]]:
        named = [
            one for one in self.tables["name"] if "extension" not in one.names and "scope" not in one.names
        ]
        imported = [
            one for one in self.tables["source"] if "member" in one.names and "alias" not in one.names
        ]
        by_capture = {"name": named, "member": imported} | {
            one: self.tables[one] for one in ("local", "field")
        }
        return [(capture, table) for capture, tables in by_capture.items() for table in tables]

    @cached_property
    def _aliases(self) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in self.rows("alias"):
            if last := _LAST_PART.search(self.text_in(row["alias"])):
                found[last[1]].append(row)
        return found

    @cached_property
    def _scopes(self) -> tuple[list[int], list[tuple[int, int, Table, int]], list[int]]:
        """Their starts; each with its negated end and its row; and the index of the one around each."""
        scopes = [
            (start, -end, table, number)
            for role in (*ROLES, "block")
            for table in self.tables[role]
            for number, (start, end) in enumerate(zip(table.starts(role), table.ends(role), strict=True))
        ]
        scopes.sort(key=lambda scope: scope[:2])
        parents: list[int] = []
        for index, (start, *_) in enumerate(scopes):
            parent = index - 1
            while parent >= 0 and -scopes[parent][1] <= start:
                parent = parents[parent]
            parents.append(parent)
        return [scope[0] for scope in scopes], scopes, parents

    def _definition(self, row: Row) -> Declaration:
        at = row["name"].start
        if at not in self._made:
            (role,) = row.keys() & ROLES.keys()
            self._made[at] = Declaration(self, self.text_in(row["name"]), at, role, row[role], row)
        return self._made[at]

    def _block(self, row: Row) -> Declaration:
        extent, role = row["block"], "class" if "base" in row else "block"
        if extent not in self._made:
            self._made[extent] = Declaration(self, "", extent.start, role, extent, {})
        return self._made[extent]
