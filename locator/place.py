"""A path with lines, as people, compilers and code hosts spell it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from locator.regex import regex

# A negative line is taken, so that the caller can say that lines count from 1.
_PLACE = regex(r"(.+?)(?::|#L)(-?\d{1,12})(?:[-–]L?(\d{1,12})|:\d{1,12})?", re.ASCII)


class Place(NamedTuple):
    path: str
    start: int
    end: int
    is_range: bool = False
    """Whether an end was given, be it the same line."""


def parse_place(text: str, folder: Path | None = None) -> Place | None:
    """Reads `a.py:10`, `a.py:10-20`, `a.py#L10-L20` and `a.py:10:5`, whose column is dropped.

    None where no line is named. A file in `folder` whose own name ends like a line is taken at its name.
    """
    found = _PLACE.fullmatch(text)
    if not found or (folder and os.path.exists(folder / text)):
        return None
    name, _, line = text.rpartition(":")
    if folder and len(name) > len(found[1]) and line.isdecimal() and os.path.exists(folder / name):
        return Place(name, int(line), int(line))
    return Place(found[1], int(found[2]), int(found[3] or found[2]), bool(found[3]))
