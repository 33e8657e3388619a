"""Files of golden queries: a table, or JSON Lines."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from locator.errors import LocatorError
from locator.text import read_text

_QUERY_HEADINGS = ("query", "question")
_TARGET_HEADINGS = ("target", "answer", "expected")
_HEAD_LINES = 10
"""A title may stand above the header."""


@dataclass(frozen=True)
class Golden:
    line: int
    query: str
    targets: tuple[str, ...]


def read_golden(file: Path) -> list[Golden]:
    """Rows are `QUERY, TARGETS` or `CATEGORY, QUERY, TARGETS...` with tabs; commas separate targets.

    Under a header, columns go by their names, and commas or semicolons may stand for the tabs.
    A JSON line is `{"query": ..., "targets": [...]}`. Blank lines and `#` comments are skipped.
    """
    lines = ["" if _is_comment(line) else line for line in read_text(file).split("\n")]
    opening = "".join("".join(lines).split())[:3]
    if opening == '[{"':
        raise LocatorError(f"{file} is one JSON array. Write one object a line, as `jq -c '.[]'` does.")
    is_json = opening.startswith('{"')
    found = list(_json_rows(lines) if is_json else _table_rows(lines))
    for row in found:
        if not row.query or not row.targets:
            form = '{"query": "…", "targets": ["…"]}' if is_json else "a query, a tab and its targets"
            raise LocatorError(
                f"{file}, line {row.line}: expected {form}, but found {lines[row.line - 1][:60]!r}."
            )
    if not found:
        raise LocatorError(f"{file} holds no queries. Write one a line: the query, a tab, its targets.")
    return found


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#") and "\t" not in line.strip()


def _table_rows(lines: list[str]) -> Iterator[Golden]:
    header, separator, names = _header(lines)
    for number, cells in _cells(lines, separator):
        if number > header and any(cells):
            query, listed = _by_name(cells, names) if names else _by_place(cells)
            targets = (target.strip() for cell in listed for target in cell.split(","))
            yield Golden(number, query, tuple(dict.fromkeys(filter(None, targets))))


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Its line, the separator and the columns' names. No names unless one of them is the targets'."""
    for separator in "\t,;":
        for place, (number, cells) in enumerate(row for row in _cells(lines, separator) if any(row[1])):
            names = [cell.lower() for cell in cells]
            has_query = any(name in _QUERY_HEADINGS for name in names)
            if has_query and any(name.removesuffix("s") in _TARGET_HEADINGS for name in names):
                return number, separator, names
            if not place and len(names) > 1 and _by_place(names)[0] in _QUERY_HEADINGS:
                return number, separator, []
            if place >= _HEAD_LINES:
                break
    return 0, "\t", []


def _cells(lines: list[str], separator: str) -> list[tuple[int, list[str]]]:
    """Each row with its last line's number. Quotes are a spreadsheet's, unless they do not fit that."""
    try:
        reader = csv.reader((line + "\n" for line in lines), delimiter=separator, strict=True)
        rows = [(reader.line_num, cells) for cells in reader]
    except csv.Error:
        rows = [(number, line.split(separator)) for number, line in enumerate(lines, 1)]
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows]


def _by_place(cells: list[str]) -> tuple[str, list[str]]:
    """Of three columns or more, the first is a category."""
    query, *listed = cells[1:] if any(cells[2:]) else cells
    return query, listed


def _by_name(cells: list[str], names: list[str]) -> tuple[str, list[str]]:
    named = list(zip(names, cells, strict=False))
    query = next((cell for name, cell in named if name in _QUERY_HEADINGS), "")
    listed = [cell for name, cell in named if name.removesuffix("s") in _TARGET_HEADINGS]
    return query, listed + cells[len(names) :]


def _json_rows(lines: list[str]) -> Iterator[Golden]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                row = dict(json.loads(line))
            except (ValueError, TypeError):
                row = {}
            targets = row.get("targets") or []
            listed = dict.fromkeys(map(str, targets if isinstance(targets, list) else [targets]))
            yield Golden(number, str(row.get("query") or ""), tuple(listed))
