"""Files of golden queries: one a line, in tab-separated columns, or JSON Lines."""

import json
from dataclasses import dataclass
from pathlib import Path

from locator.errors import LocatorError
from locator.text import read_text

_HEADINGS = {"query", "question"}


@dataclass(frozen=True)
class Golden:
    line: int
    query: str
    targets: tuple[str, ...]
    category: str = ""


def read_golden(file: Path) -> list[Golden]:
    """Rows are `QUERY, TARGETS` or `CATEGORY, QUERY, TARGETS...`; targets are separated by commas.

    A JSON line is `{"query": ..., "targets": [...]}`. Blank lines, `#` comments and a header are skipped.
    """
    rows = [(n, line) for n, line in enumerate(read_text(file).split("\n"), 1) if line.strip()]
    found: list[Golden] = []
    for number, line in rows:
        if line.lstrip().startswith("#") and "\t" not in line.strip():
            continue
        category, query, targets = _json_row(line) if line.lstrip().startswith('{"') else _tab_row(line)
        if not found and query.lower() in _HEADINGS:
            continue
        if not query or not targets:
            raise LocatorError(
                f"{file}, line {number}: expected a query, a tab and its targets, but found {line[:60]!r}."
            )
        found.append(Golden(number, query, tuple(dict.fromkeys(targets)), category))
    if not found:
        raise LocatorError(f"{file} holds no queries. Write one a line: the query, a tab, its targets.")
    return found


def _tab_row(line: str) -> tuple[str, str, list[str]]:
    cells = [_unquoted(cell.strip()) for cell in line.rstrip().split("\t")]
    category, query, *rest = cells if len(cells) > 2 else ["", *cells]
    return category, query, [target.strip() for cell in rest for target in cell.split(",") if target.strip()]


def _unquoted(cell: str) -> str:
    """As spreadsheets write a cell that holds a comma or a quote."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _json_row(line: str) -> tuple[str, str, list[str]]:
    try:
        row = json.loads(line)
    except ValueError:
        return _tab_row(line)
    targets = row.get("targets") or []
    listed = targets if isinstance(targets, list) else [targets]
    return str(row.get("category", "")), str(row.get("query", "")), [str(target) for target in listed]
