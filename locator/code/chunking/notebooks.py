"""A Jupyter notebook as code. Each line stays on its line of the JSON, so that git and editors agree."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from typing import Any

from locator.code.chunking.languages import language_named
from locator.text import storable

_USUAL_KERNEL = "python"
_KERNEL_NOTE = re.compile(r" kernel: (\w+)\s*\Z")
_HASH_COMMENTS = ("python", "r", "julia", "bash", "ruby", "elixir", "powershell")
_DASH_COMMENTS = ("sql", "haskell", "lua")
_SAME_LINE = " ↵ "


class _Placed(str):
    """A JSON string that knows where it was."""

    offset: int


def cells_as_code(text: str, clean: Callable[[str], str] = str) -> str | None:
    """The cells, with prose as comments, and every other line empty. None for what is not a notebook.

    `clean` is given each cell, and must keep its line count.
    """
    line_ends = [match.start() for match in re.finditer("\n", text)]
    rows: list[list[str]] = [[] for _ in range(len(line_ends) + 1)]
    try:
        book = _load(text)
        kernel = _kernel(book.get("metadata") or {})
        mark = "# " if kernel in _HASH_COMMENTS else "-- " if kernel in _DASH_COMMENTS else "// "
        for cell in book["cells"]:
            lead = "" if cell["cell_type"] == "code" else mark
            for offset, line in _lines(cell["source"], clean):
                if line.strip():
                    rows[bisect_left(line_ends, offset)].append(lead + line)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    if kernel != _USUAL_KERNEL:
        rows[text.rstrip().count("\n")].append(f"{mark}kernel: {kernel}")
    return "\n".join(map(_SAME_LINE.join, rows))


def kernel_of(code: str) -> str:
    """The language of what `cells_as_code` gave."""
    note = _KERNEL_NOTE.search(code[-200:])
    return (note and language_named(note[1])) or _USUAL_KERNEL


def _load(text: str) -> Any:
    def placed(source: str, offset: int, strict: bool) -> tuple[str, int]:
        value, end = scanstring(source, offset, strict)
        string = _Placed(value)
        string.offset = offset
        return string, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = placed
    decoder.scan_once = py_make_scanner(decoder)  # The scanner in C never calls `parse_string`.
    return decoder.decode(text)


def _kernel(metadata: dict[str, Any]) -> str:
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language")
    return language_named(name or "") or _USUAL_KERNEL


def _lines(source: _Placed | list[_Placed], clean: Callable[[str], str]) -> Iterator[tuple[int, str]]:
    """Each line of a cell, with the offset of the string in which it starts."""
    pieces = [source] if isinstance(source, str) else source
    offsets = []
    starts_a_line = True
    for piece in filter(None, pieces):
        offsets += [piece.offset] * (starts_a_line + piece.count("\n", 0, -1))
        starts_a_line = piece.endswith("\n")
    lines = clean(storable("".join(pieces)).replace("\r", "")).split("\n")
    return zip(offsets, lines, strict=False)
