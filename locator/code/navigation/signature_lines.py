"""The entries of an outline, and the line that stands for each."""

import re
import sqlite3
from typing import NamedTuple

from locator.code.chunking.model import SEPARATOR
from locator.code.indexing.schema import chunk_ids

_MOST_LINES = 40
_NAMED_BY_VALUE = 60
_BRACKET = re.compile(r"""[(\[{}\])]|"[^"]*"|'[^' ]*'""")
_COMMENT = re.compile(r"(?:^|\s)(?://|# |/\*.*?\*/).*")
_MACRO = re.compile(r"# *define\s+\w+\([^)]*\)")
_LEFT_OPEN = re.compile(r"(?:\s*(?:[:{=;,]|=>|\bdo|\bwhere))+$")


class Entry(NamedTuple):
    file: int
    path: str
    name: str
    kind: str
    breadcrumb: str
    start_line: int
    end_line: int
    name_line: int
    test: bool

    @property
    def owners(self) -> list[str]:
        return self.breadcrumb.split(SEPARATOR)[:-1]

    @property
    def owner(self) -> str:
        return self.breadcrumb.rpartition(SEPARATOR)[0].rpartition(SEPARATOR)[2]


def symbols_of(db: sqlite3.Connection, file_id: int, path: str) -> list[Entry]:
    query = """SELECT name, s.kind, s.breadcrumb, s.start_line, s.end_line, s.name_line, test
        FROM symbols s JOIN chunks ON id = chunk WHERE chunk BETWEEN ? AND ?
        ORDER BY s.start_line, s.end_line DESC"""
    return [Entry(file_id, path, *row) for row in db.execute(query, chunk_ids(file_id))]


def blocks_of(db: sqlite3.Connection, file_id: int, path: str) -> list[Entry]:
    """What has a name and is no symbol: the sections of prose, and tests that are calls, as in it("…")."""
    query = """SELECT kind, breadcrumb, start_line, end_line FROM chunks WHERE id BETWEEN ? AND ?
        AND kind IN ('section', 'code') AND breadcrumb != ''"""
    blocks: list[Entry] = []
    for kind, breadcrumb, start, end in db.execute(query, chunk_ids(file_id)):
        if blocks and blocks[-1].breadcrumb == breadcrumb:
            blocks[-1] = blocks[-1]._replace(end_line=end)
        else:
            name = breadcrumb.rpartition(SEPARATOR)[2]
            blocks.append(Entry(file_id, path, name, kind, breadcrumb, start, end, 0, False))
    return blocks


def signature(entry: Entry, lines: list[str], width: int) -> str:
    """From the line of its name to where its parameters close, on one line and without its body."""
    if not entry.name_line:
        return entry.name
    if macro := _MACRO.match(lines[entry.name_line - 1][:width]):
        return macro[0]
    text, depth = "", 0
    for line in lines[entry.name_line - 1 : min(entry.end_line, entry.name_line + _MOST_LINES)]:
        line = _COMMENT.sub("", line[: 4 * width]).strip()
        for bracket in _BRACKET.finditer(line):
            depth += (bracket[0] in "([{") - (bracket[0] in ")]}")
            if bracket[0] == "{" and depth == 1 and entry.name in text + line[: bracket.start()]:
                if entry.kind in ("function", "method", "class") and not line[: bracket.start()].endswith(
                    "interface"
                ):
                    line, depth = line[: bracket.start()], 0
                    break
                depth -= line.endswith("{")
        text += f" {line}"
        if depth <= 0 or entry.kind == "constant":
            break
    text = re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", " ".join(text.split()))
    text = _LEFT_OPEN.sub("", text.removeprefix("export ").removeprefix("default ")) + "…" * (depth > 0)
    width = _NAMED_BY_VALUE + len(entry.name) if entry.kind == "constant" else width
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"
