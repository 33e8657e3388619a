"""What a name refers to, by scope, imports, package and receiver. It knows no language: queries do."""

import posixpath
import sqlite3
from collections.abc import Callable, Sequence

from locator.code.chunking.references import Span
from locator.code.navigation.expressions import call_bracket, last_step, receiver_end
from locator.code.navigation.inference import Inference
from locator.code.navigation.meanings import (
    UNKNOWN,
    Foreign,
    Literal,
    Meaning,
    Meanings,
    Memo,
    Namespace,
    Path,
    Unknown,
    declarations_in,
    remembered,
)
from locator.code.navigation.modules import Modules, join, stem_of
from locator.code.navigation.rules import Rules
from locator.code.navigation.scopes import CLASSES, FUNCTIONS, MODULES, Declaration, ScopedFile, name_parts
from locator.code.navigation.signatures import fits
from locator.code.navigation.symbol_table import SymbolTable
from locator.code.navigation.visibility import Visibility, is_type


class Resolver(Memo):
    """For one consistent view of the index."""

    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__()
        self.table = SymbolTable(db)
        self.modules = Modules(db)
        self.names = Visibility(self)
        self.types = Inference(self)

    @remembered
    def resolve(self, file: ScopedFile, at: int) -> Meanings:
        """What the word at `at` may be."""
        name = file.word_at(at)
        if at not in file.members:
            own = [Namespace(self.package(file))] if file.rules.module_words else []
            found = (
                self.types.keyword(file, at, name)
                or self._submodules(own, file, at)
                or self.names.visible(file, at, name)
            )
        else:
            row = file.taken_from.get(at, {})
            if "source" in row:
                holders = [self.module(file, row["source"])]
            else:
                end = row["receiver"].end if "receiver" in row else receiver_end(file.text, at)
                holders = self.types.evaluate(file, end)
            members = (one for holder in holders for one in self.member(holder, name, file.rules))
            found = self._submodules(holders, file, at) or list(members)
        return _narrowed(found, file, at) or [UNKNOWN]

    def _submodules(self, holders: Sequence[Meaning], file: ScopedFile, at: int) -> Meanings:
        """Inside a path, a module wins over a function of its name."""
        if not file.rules.module_words or not file.text.startswith(b"::", file.word_end(at)):
            return []
        stems = [
            join(one.stem, file.word_at(at))
            for one in holders
            if isinstance(one, Namespace) and one.stem is not None
        ]
        return [Namespace((f"/{stem}",)) for stem in stems if self.modules.files(stem, file.rules)]

    def module(self, file: ScopedFile, source: Span) -> Meaning:
        named = file.text_in(source).strip("\"'`")
        stem = self.modules.find(file, named)
        return Namespace((f"/{stem}",) if stem is not None else name_parts(named))

    # Qualified names

    def package(self, file: ScopedFile) -> Path:
        if file.rules.shared_by != "project":
            return (f"/{stem_of(file.path, file.rules)}",)
        return tuple(part for span in file.spans("package") for part in name_parts(file.text_in(span)))

    def qualified(self, one: Declaration) -> Path:
        return next(iter(self._qualified(one)), (one.name,))

    @remembered
    def _qualified(self, one: Declaration) -> list[Path]:
        if one.role == "extension" and (extended := declarations_in(self.resolve(one.file, one.at))):
            return [self.qualified(extended[0])]
        if owner := self.owner(one):
            return [(*self.qualified(owner), one.name)]
        if one.is_private and one.parent is None and one.file.rules.shared_by == "project":
            return [(f"/{one.file.path}", one.name)]
        above = self.qualified(one.parent) if one.parent else self.package(one.file)
        return [(*above, *one.owners, one.name or f"{one.file.id}:{one.at}")]

    def owner(self, one: Declaration) -> Declaration | None:
        """What a definition such as `A::b` or `func (A) b` is added to."""
        if not one.owners or one.role in MODULES:
            return None
        first, *rest = one.owners
        found = self.names.lookup(one.file, one.extent.start, first, one.parent)
        for name in rest:
            members = [member for holder in found for member in self.member(holder, name, one.file.rules)]
            found = list(declarations_in(members)) or found  # `prototype` is no member.
        return next((each for each in declarations_in(found) if each is not one), None)

    @remembered
    def inside(self, path: Path, name: str, rules: Rules) -> list[Declaration]:
        """The definitions whose qualified name is `path` and then `name`, in whichever file."""
        stem = Namespace(path).stem
        if stem is None and rules.shared_by != "project":
            return []
        rows = self.table.defining(name, rules.family)
        if stem is not None and len(path) == 1:
            rows = [row for row in rows if stem_of(row.path, rules) == stem]
        else:
            rows = [row for row in rows if row.owner in path[-1:] or (stem is None and not row.owner)]
        return [
            one
            for file_id in dict.fromkeys(row.file_id for row in rows)
            for one in self.table.file(file_id).declared(name)
            if one.is_symbol and self.qualified(one)[:-1] == path
        ]

    def below(self, package: Path, path: Path, name: str, rules: Rules) -> Meanings:
        """`path` and `name` from a package, or else from the nearest one around it that has them."""
        for length in range(len(package), -1, -1):
            if found := self.inside((*package[:length], *path), name, rules):
                return list(found)
        return []

    # Members

    @remembered
    def member(self, holder: Meaning, name: str, rules: Rules) -> Meanings:
        if isinstance(holder, Namespace):
            return self._in_namespace(holder, name, rules)
        if isinstance(holder, Foreign) and not holder.gives_anything:
            return [Foreign(gives_anything=holder.is_container)]
        if isinstance(holder, Literal):
            return self.types.entry(holder, name)
        if not isinstance(holder, Declaration):
            return [UNKNOWN]
        if found := self.own_members(holder, name):
            return found
        if holder.role not in CLASSES | MODULES or "annotation" in holder.parts:
            return [one for held in self.types.behind(holder) for one in self.member(held, name, rules)]
        if name in rules.makers:
            return [holder]
        inherited = [one for base in self.types.bases(holder) for one in self.member(base, name, rules)]
        if declared := declarations_in(inherited):
            return [one for one in declared if one.parent is declared[0].parent]
        if holder.role in MODULES:
            return [
                Namespace(
                    (*self.qualified(holder), name), guessed=holder.role == "namespace" and name.islower()
                )
            ]
        return [UNKNOWN if UNKNOWN in inherited else Unknown(missing_from=holder)]

    @remembered
    def own_members(self, holder: Declaration, name: str) -> Meanings:
        if holder.role == "local" and holder.is_local:
            return []
        here = [
            one
            for one in holder.file.declared(name)
            if one.parent is holder and not one.is_local and not one.owners
        ]
        found = [*here, *self.inside(self.qualified(holder), name, holder.file.rules)]
        # A constructor that bears its class's name is reached through the class.
        found = [one for one in found if not (one.name == holder.name and one.role in FUNCTIONS)]
        # An assignment to a property declares nothing.
        declared = [one for one in found if one.at not in one.file.members or one.role != "field"]
        return self.followed(declared or found)

    def _in_namespace(self, space: Namespace, name: str, rules: Rules) -> Meanings:
        if space.stem is None:
            found = self.below(space.around, space.path, name, rules)
            return found or [
                Namespace((*space.path, name), space.guessed and not name[:1].isupper(), space.around)
            ]
        if rules.module_words and name == rules.module_words[1]:
            return [Namespace((f"/{posixpath.dirname(space.stem)}",))]
        if found := self.exported(space, name, rules):
            return found
        if name == "default" and (found := self.defaults(space, rules)):
            return found
        below = join(space.stem, name)
        if not self.modules.exists(below, rules):
            found = [one for held in self.defaults(space, rules) for one in self.member(held, name, rules)]
        return found or [Namespace((f"/{below}",))]

    @remembered
    def exported(self, holder: Meaning, name: str, rules: Rules) -> Meanings:
        """What importing everything from `holder` brings under a name."""
        if not isinstance(holder, Namespace):
            return list(declarations_in(self.member(holder, name, rules)))
        if holder.stem is None or rules.shared_by == "folder":
            return self.below(holder.around, holder.path, name, rules)
        found: Meanings = []
        for file in map(self.table.file, self.modules.files(holder.stem, rules)):
            top = [one for one in file.declared(name) if one.parent is None and not one.is_member]
            public = [one for one in top if not one.is_private]
            renamed = [one for one in public if one.role == "alias" and "value" in one.parts]
            found += self.followed(renamed or public) or self.names.by_wildcard(file, None, name)
        return found

    @remembered
    def defaults(self, space: Namespace, rules: Rules) -> Meanings:
        """What a module is when it is used as a value."""
        found: Meanings = []
        for file in map(self.table.file, [] if space.stem is None else self.modules.files(space.stem, rules)):
            for span in file.spans("default"):
                defined = [one for one in file.definitions(span) if span.start in (one.at, one.extent.start)]
                for one in defined or self.types.evaluate(file, span.end):
                    found += [one, *self.defaults(one, rules)] if isinstance(one, Namespace) else [one]
        return found

    # Imports

    def followed(self, declarations: list[Declaration]) -> Meanings:
        return [meaning for one in declarations for meaning in self.follow(one)]

    @remembered
    def follow(self, one: Declaration) -> Meanings:
        """What an import stands for. Anything else stands for itself."""
        file, parts = one.file, one.parts
        if one.role == "alias":
            if "member" in parts:
                return self.resolve(file, parts["member"].start)
            if "source" in parts:
                return [self.module(file, parts["source"])]
            return self.types.evaluate(file, parts.get("value", parts["alias"]).end)
        if one.role == "local" and "value" in parts:
            # `x = require("y")` and `x = y.x` are imports too.
            end = parts["value"].end
            step = last_step(file.text, end)
            repeats = step.word in file.members and not step.brackets and file.word_at(step.word) == one.name
            if end in file.required or (repeats and one.parent is None):
                return self.types.evaluate(file, end)
        return [one]


def _narrowed(found: Meanings, file: ScopedFile, at: int) -> Meanings:
    """Among namesakes of one scope, those that the place calls for: a type, a function, so many arguments."""
    if len(declarations_in(found)) < 2:
        return found
    called = call_bracket(file, at) is not None
    tests: list[Callable[[Declaration], bool]] = []
    if at in file.type_words:
        tests.append(is_type)
    elif not file.in_import(at):
        tests += [lambda one: one.role != "type", lambda one: (one.role in FUNCTIONS) == called]
    if "overloads" in file.rules.traits:
        tests.append(lambda one: fits(one, file, at))
    for test in tests:
        kept = [one for one in found if not isinstance(one, Declaration) or test(one)]
        found = kept if declarations_in(kept) else found
    return found
