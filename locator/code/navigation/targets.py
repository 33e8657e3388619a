"""From a symbol or a place to the definition that is meant."""

from locator.code.chunking.references import Span
from locator.code.indexing.schema import chunk_ids
from locator.code.navigation.definitions import definitions
from locator.code.navigation.files import text_of
from locator.code.navigation.matching import meanings_at
from locator.code.navigation.meanings import declarations_in
from locator.code.navigation.resolver import Resolver
from locator.code.navigation.scopes import Declaration, ScopedFile
from locator.errors import Ambiguous, LocatorError

_LISTED = 12


def named(resolver: Resolver, name: str) -> list[Declaration]:
    """One definition, or its overloads. Namesakes are refused, since their uses must not be mixed."""
    found = definitions(resolver.table.db, name)
    if not found and resolver.table.db.execute("SELECT 1 FROM files WHERE path = ?", (name,)).fetchone():
        raise LocatorError(f"{name} is a file. Give a symbol in it, or a line as {name}:LINE.")
    meant: dict[tuple[str, ...], list[Declaration]] = {}
    for each in found:
        file = _file(resolver, each.path)
        within = [
            one
            for one in file.declared(each.name)
            if each.start_line <= file.line_of(one.at) <= each.end_line
        ]
        for one in [one for one in within if one.is_symbol][:1]:
            meant.setdefault(resolver.qualified(one), []).append(one)
    # A class and its constructors have one name.
    groups = [group for path, group in meant.items() if path[:-1] not in meant]
    if not groups:
        raise LocatorError(
            f"No symbol is named {name[:100]}. Give PATH:LINE, or search with `locator locate`."
        )
    if len(groups) > 1:
        places = {f"{one.file.path}:{one.file.line_of(one.at)}": ".".join(_owned(one)) for one, *_ in groups}
        listed = [f"{place}  {owned}" for place, owned in places.items()][:_LISTED]
        more = [f"and {len(places) - _LISTED:,} more"] if len(places) > _LISTED else []
        asked = f"{len(groups):,} symbols are named {name}. Give the place of one:"
        raise Ambiguous("\n  ".join([asked, *listed, *more]), places)
    return [one for one in groups[0] if one.role != "prototype"] or groups[0]


def around(resolver: Resolver, path: str, line: int) -> list[Declaration]:
    """What the line defines, or else the innermost symbol that it is in."""
    file = _line_checked(_file(resolver, path), line)
    query = """SELECT name_line FROM symbols
        WHERE chunk BETWEEN ? AND ? AND ? BETWEEN start_line AND end_line ORDER BY start_line DESC LIMIT 1"""
    innermost = resolver.table.db.execute(query, (*chunk_ids(file.id), line)).fetchone() or ()
    spans = [Span(file.line_starts[number - 1], file.line_starts[number]) for number in (line, *innermost)]
    found = [one for span in spans for one in file.definitions(span) if one.is_symbol]
    if not found:
        raise LocatorError(
            f"{path}:{line} is in no symbol. `locator outline {path}` lists those of the file."
        )
    return found[:1]


def pointed_at(resolver: Resolver, path: str, line: int, column: int) -> list[Declaration]:
    """The symbols that the name at a column defines or refers to."""
    file = _line_checked(_file(resolver, path), line)
    start, end = file.line_starts[line - 1], file.line_starts[line]
    at = start + len(file.text[start:end].decode(errors="replace")[: column - 1].encode())
    for word in file.rules.word.finditer(file.text, start, end):
        if word.start() <= at <= word.end():
            found = [
                one
                for one in file.declared(file.word_at(word.start()))
                if one.at == word.start() and one.is_symbol
            ]
            if not found and word.start() in file.uses:
                found = declarations_in(meanings_at(resolver, file, word.start()))
            symbols = [one for one in found if one.is_symbol]
            return [one for one in symbols if one.role != "prototype"] or symbols
    return []


def _file(resolver: Resolver, path: str) -> ScopedFile:
    db = resolver.table.db
    if row := db.execute("SELECT id FROM files WHERE path = ? AND chunk_count", (path,)).fetchone():
        return resolver.table.file(row[0])
    text_of(db, path)  # It names the reason why a file is not indexed.
    raise LocatorError(f"{path} is empty.")


def _line_checked(file: ScopedFile, line: int) -> ScopedFile:
    lines = len(file.line_starts) - 1 - file.text.endswith(b"\n")
    if not 1 <= line <= lines:
        raise LocatorError(f"{file.path} has lines 1 to {lines:,}, and no line {line}.")
    return file


def _owned(one: Declaration) -> list[str]:
    return [*(_owned(one.parent) if one.parent else []), *one.owners, *filter(None, [one.name])]
