"""Whether a use is one of a given definition: certainly, possibly, or not."""

from locator.code.navigation.expressions import last_step, receiver_end
from locator.code.navigation.meanings import (
    UNKNOWN,
    Meanings,
    Namespace,
    Unknown,
    declarations_in,
    is_unknown,
)
from locator.code.navigation.resolver import Resolver
from locator.code.navigation.scopes import CLASSES, FUNCTIONS, MODULES, Declaration, ScopedFile, name_parts
from locator.code.navigation.signatures import arity, fits, has_parameters, is_called, takes_receiver


def meanings_at(resolver: Resolver, file: ScopedFile, at: int) -> Meanings:
    """A module that is used by name stands for its default export."""
    found: Meanings = []
    try:
        for one in resolver.resolve(file, at):
            defaults = resolver.defaults(one, file.rules) if isinstance(one, Namespace) else []
            found += declarations_in(defaults) or [one]
    except RecursionError:  # Generated code has chains of any length.
        return [UNKNOWN]
    return found


def is_same(resolver: Resolver, one: Declaration, other: Declaration) -> bool:
    """A prototype and its body are one, as are the parts of a class and the branches of a conditional."""
    if one is other:
        return True
    if one.name != other.name or resolver.qualified(one) != resolver.qualified(other):
        return False
    roles = {one.role, other.role}
    if "field" in roles or ("type" in roles and not roles <= CLASSES):
        return False
    if "overloads" in one.file.rules.traits and roles <= FUNCTIONS:
        takes = arity(one), arity(other)
        return "prototype" in roles and len(roles) > 1 and len({each and each.stop for each in takes}) == 1
    return one.file is other.file or bool(roles & {"prototype", "local"}) or roles <= CLASSES | MODULES


def is_certain(resolver: Resolver, meanings: Meanings) -> bool:
    """Whether all that a use may be is one thing. An import may bring a type and a value at once."""
    found = declarations_in(meanings)
    bodies = [one for one in found if one.role != "prototype"] or found
    return not is_unknown(meanings) and all(
        is_same(resolver, one, bodies[0])
        or (one.file is bodies[0].file and "type" in (one.role, bodies[0].role))
        for one in bodies
    )


def judge(resolver: Resolver, target: Declaration, file: ScopedFile, at: int) -> bool | None:
    """True if certain, False if possible, and None for a namesake's use."""
    meanings = meanings_at(resolver, file, at)
    found = declarations_in(meanings)
    if any(is_same(resolver, one, target) for one in found):
        return is_certain(resolver, meanings)
    if file.word_at(at) != target.name or not fits(target, file, at):
        return None
    spaces = [one for one in meanings if isinstance(one, Namespace) and one.stem is None]
    if target.is_member:
        is_foreign = not found and not any(isinstance(one, Namespace) and one.stem for one in meanings)
        possible = (
            (
                at in file.members
                and any(_may_be_of(resolver, one, target) for one in meanings if isinstance(one, Unknown))
            )
            or any(one.guessed for one in spaces)
            or (not _is_on_super(file, at) and any(_may_dispatch(resolver, one, target) for one in found))
            or (is_foreign and at in file.members and _extends_a_library(resolver, target))
        )
    else:
        possible = (
            not target.is_local
            and not target.is_private
            and any(_may_be_near(one, target, file, at) for one in spaces)
        )
    return False if possible else None


def constructed_class(resolver: Resolver, target: Declaration) -> Declaration | None:
    holder = class_of(resolver, target) if target.role in FUNCTIONS else None
    if holder is not None and holder.role == "extension":
        holder = next(iter(declarations_in(resolver.resolve(holder.file, holder.at))), None)
    is_constructor = holder and target.name in (holder.name, *target.file.rules.constructors)
    return holder if is_constructor else None


def constructs(file: ScopedFile, at: int) -> int | None:
    """Where the call is named, if the class at `at` is being instantiated."""
    after = file.word_end(at) + 1
    if after in file.members and file.word_at(after) in file.rules.makers:
        return after
    return at if is_called(file, at) else None


def class_of(resolver: Resolver, member: Declaration) -> Declaration | None:
    parent = member.parent
    return resolver.owner(member) or (parent if parent and parent.role in CLASSES | MODULES else None)


def may_be_a_field(target: Declaration, file: ScopedFile, at: int) -> bool:
    """Whether a method's name stands there without being called, as a field's would."""
    is_plain = target.role in FUNCTIONS and has_parameters(target) and target.at not in target.file.getters
    return (
        is_plain and "bare-calls" not in file.rules.traits and at in file.members and not is_called(file, at)
    )


def _may_be_of(resolver: Resolver, unknown: Unknown, target: Declaration) -> bool:
    heir = class_of(resolver, target)
    # Traits, extensions and mixins are added to a class from other files.
    if unknown.missing_from is None or heir is None or heir.role != "class":
        return True
    return unknown.missing_from.role in MODULES or resolver.types.inherits(heir, unknown.missing_from)


def _is_on_super(file: ScopedFile, at: int) -> bool:
    receiver = last_step(file.text, receiver_end(file.text, at)).word if at in file.members else None
    return receiver is not None and file.word_at(receiver) in file.rules.super_words


def _may_dispatch(resolver: Resolver, called: Declaration, target: Declaration) -> bool:
    """Whether a call of a base class's or an interface's method may end up in `target`."""
    base, heir = class_of(resolver, called), class_of(resolver, target)
    if base is None or heir is None or resolver.qualified(base) == resolver.qualified(heir):
        return False
    if "structural-types" in target.file.rules.traits and called.role == "prototype":
        wanted = [one.name for one in base.file.definitions(base.extent) if one.parent is base]
        return all(declarations_in(resolver.member(heir, name, target.file.rules)) for name in wanted)
    return resolver.types.inherits(heir, base)


def _extends_a_library(resolver: Resolver, target: Declaration) -> bool:
    """Whether `target` adds a method to a type that is not the project's."""
    parent = target.parent
    if takes_receiver(target):
        return True
    if parent is not None and parent.role == "extension":
        return not declarations_in(resolver.resolve(parent.file, parent.at))
    return target.role in FUNCTIONS and bool(target.owners) and resolver.owner(target) is None


def _may_be_near(space: Namespace, target: Declaration, file: ScopedFile, at: int) -> bool:
    """For a name whose module was not found: whether build settings or a script tag may supply `target`."""
    if len(space.path) > 1:
        return file.rules.module_separator == "/" and space.path[-2] in name_parts(target.file.path)[:-1]
    if "scripts" in file.rules.traits:
        return not file.imports and not target.file.imports
    return at in file.calls and file.rules.shared_by == "file"  # A macro needs no import.
