"""Arranges a file's definitions in a tree, and gives each its doc comment, kind and breadcrumb."""

import re
from bisect import bisect_left

from locator.code.chunking.captures import Captures, Region
from locator.code.chunking.model import SEPARATOR, Symbol

CALLABLE = ("function", "method")
MAX_NESTING = 16
MAX_DOC_CHARS = 2000

_COMMENT_START = re.compile(r"^[ \t]*(?:/[/*]+[!<]?|\*+(?!/)|#+|--+(?:\[\[| ?[|^])?|\{- ?\|?)", re.MULTILINE)
_COMMENT_END = re.compile(
    r"\*+/|-\}|\]\]$|[-=/*#]{4,}|</?(?:summary|remarks|para|returns|p|c|code)>", re.MULTILINE
)


def nest(captures: Captures, lines: list[str]) -> Region:
    """The region of the whole file, with every definition among its members or theirs."""
    file = Region("scope", "code", 0, len(lines) - 1)
    open_regions = [file]
    for region in sorted(captures.regions, key=lambda region: (region.start_byte, -region.end_byte)):
        while len(open_regions) > 1 and not _encloses(open_regions[-1], region):
            open_regions.pop()
        parent = open_regions[-1]
        is_local = parent.kind in CALLABLE and (region.kind == "constant" or region.role == "prototype")
        if is_local or len(open_regions) > MAX_NESTING:
            continue
        previous = parent.members[-1] if parent.members else None
        if previous and previous.start_byte == region.start_byte and previous.name == region.name:
            continue
        _leave_comments_below(region, captures, lines)
        _take_lines_above(region, previous.last if previous else parent.name_row, captures, lines)
        if previous and _continues(previous, region, captures, lines):
            previous.last, previous.end_byte, previous.role = region.last, region.end_byte, region.role
            region = previous
        else:
            parent.members.append(region)
        open_regions.append(region)
    _drop_file_wide_namespaces(file)
    _describe_members(file)
    return file


def symbols_in(region: Region) -> list[Symbol]:
    symbols = []
    for member in region.members:
        if member.role not in ("scope", "extension"):
            span = member.first + 1, member.last + 1, member.name_row + 1, member.name_column
            symbols.append(Symbol(member.name, member.kind, member.breadcrumb, *span))
        if member.members:
            symbols += symbols_in(member)
    return symbols


def _encloses(outer: Region, inner: Region) -> bool:
    """Two names for one node, as in `var a, b int`, are side by side."""
    return inner.end_byte < outer.end_byte or (
        inner.end_byte == outer.end_byte and inner.start_byte > outer.start_byte
    )


def _leave_comments_below(region: Region, captures: Captures, lines: list[str]) -> None:
    """Where blocks end by indentation, a grammar may give a definition the next one's comment."""
    while (row := captures.comments.get(region.last, -1)) > region.name_row:
        if _indent(lines[row]) > _indent(lines[region.first]):
            return
        region.last = row - 1
        while not lines[region.last].strip() and region.last > region.name_row:
            region.last -= 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _take_lines_above(region: Region, floor: int, captures: Captures, lines: list[str]) -> None:
    """Extends a definition over the comments and prefixes above it, staying below the row `floor`."""
    comments, prefixes = captures.comments, captures.prefixes
    first = region.first
    doc_lines: list[str] = []
    while True:
        row = first - 1
        if row > floor and not lines[row].strip():
            # A blank line parts a plain comment from the code, but not an attribute or a /** block.
            row -= 1
            if doc_lines or not (row in prefixes or _is_doc_block(comments.get(row), lines)):
                break
        if prefixes.get(row, floor) > floor:
            first = prefixes[row]
            region.doc = captures.prefix_docs.get(first, region.doc)
        elif comments.get(row, floor) > floor and not lines[row].lstrip().startswith(("#!", "//!")):
            first = comments[row]
            doc_lines += reversed(lines[first : row + 1])
        else:
            break
    if captures.test_rows:
        region.test = not captures.test_rows.isdisjoint(range(first, region.first + 1))
    region.first = first
    region.comment = "\n".join(reversed(doc_lines))


def _is_doc_block(row: int | None, lines: list[str]) -> bool:
    # A block at the very top is a licence or describes the file.
    return bool(row and lines[row].lstrip().startswith("/**"))


def _continues(previous: Region, region: Region, captures: Captures, lines: list[str]) -> bool:
    """Whether a definition is a further clause of the one before it."""
    return (
        previous.role == "clause"
        and previous.name == region.name
        and not any(row in captures.prefix_docs for row in range(region.first, region.name_row))
        and all(
            row in captures.comments or not lines[row].strip()
            for row in range(previous.last + 1, region.first)
        )
    )


def _drop_file_wide_namespaces(file: Region) -> None:
    """A namespace around everything tells no definition from another. One with methods is more than that."""
    while True:
        main = [member for member in file.members if member.kind != "constant" and member.role != "prototype"]
        if len(main) != 1 or main[0].role != "namespace":
            return
        members = main[0].members
        has_methods = any(member.kind == "method" and not member.owners for member in members)
        if has_methods or all(member.kind == "constant" for member in members):
            return
        index = file.members.index(main[0])
        file.members[index : index + 1] = members


def _describe_members(parent: Region) -> None:
    holds_methods = parent.kind in ("class", "type")
    above = [parent.breadcrumb] if parent.breadcrumb else []
    for member in parent.members:
        owners = member.owners[1:] if member.owners[:1] == (parent.name,) else member.owners
        member.breadcrumb = SEPARATOR.join([*above, *owners, member.name])
        member.test |= parent.test
        if member.kind == "function" and holds_methods:
            member.kind = "method"
        if member.members:
            _describe_members(member)


def add_docs(parent: Region, captures: Captures, docstring_starts: list[int]) -> None:
    """Gives each definition its docstring, or else its attribute's text or its comment, as plain words."""
    for member in parent.members:
        doc = _docstring(member, captures, docstring_starts) or member.doc
        doc = doc or _COMMENT_END.sub(" ", _COMMENT_START.sub("", member.comment[: 2 * MAX_DOC_CHARS]))
        member.doc = " ".join(doc[: 2 * MAX_DOC_CHARS].split())[:MAX_DOC_CHARS]
        add_docs(member, captures, docstring_starts)


def _docstring(region: Region, captures: Captures, starts: list[int]) -> str:
    """The first docstring inside a definition, if it comes before any member."""
    index = bisect_left(starts, region.start_byte)
    limit = region.members[0].start_byte if region.members else region.end_byte
    return captures.docstrings[starts[index]] if index < len(starts) and starts[index] < limit else ""
