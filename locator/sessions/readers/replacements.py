"""Reads SEARCH/REPLACE blocks, as Aider, Cline and Roo Code have their models write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARK = re.compile(r"^(?:[-<]{3,9} (SEARCH)>?|(={5,9})|[+>]{3,9} (REPLACE)>?)[ \t\r]*$\n?", re.M)
_LINE_HINTS = re.compile(r"\A(?::(?:start|end)_line:.*\n)+(?:-{7}\s*?\n)?")


class Replacement(NamedTuple):
    old: str
    new: str
    start: int
    end: int
    """Of the whole block, in the text."""


def replacements(text: str) -> Iterator[Replacement]:
    search = divider = None
    for mark in _MARK.finditer(text):
        if mark[1]:
            search, divider = mark, None
        elif mark[2]:
            divider = divider or (search and mark)
        elif search and divider:
            old = _LINE_HINTS.sub("", text[search.end() : divider.start()])
            yield Replacement(old, text[divider.end() : mark.start()], search.start(), mark.end())
            search = divider = None
