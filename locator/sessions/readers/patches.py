"""Splits patches into changes, one a hunk. A hunk's context lines are in both its old and new text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_FILE_HEADER = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.*)\n?(?:\*\*\* Move to: (.*)\n?)?", re.M)
_DIFF_HEADER = re.compile(r"^--- (.*)\n\+\+\+ (.*)\n(?=@@)", re.M)


class Change(NamedTuple):
    path: str
    old: str
    new: str


def patch_changes(patch: str, path: str = "") -> list[Change]:
    """Reads a `*** Begin Patch` text or a unified diff. `path`, if given, names a diff's one file."""
    parts = _FILE_HEADER.split(patch)
    if len(parts) > 1:
        files = [
            ((moved or name).strip(), body)
            for name, moved, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
        ]
    elif path:
        files = [(path, _DIFF_HEADER.sub("", patch, count=1))]
    else:
        parts = _DIFF_HEADER.split(patch)
        files = [
            (_diff_path(old if new.startswith("/dev/null") else new), body)
            for old, new, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
        ]
    return [
        change
        for name, body in files
        for change in list(_hunks(name, _lines(body))) or [Change(name, "", "")]
    ]


def _diff_path(header: str) -> str:
    name = header.partition("\t")[0].strip()
    return name[2:] if name.startswith(("a/", "b/")) else name


def _lines(body: str) -> list[str]:
    # Not splitlines: a form feed or U+2028 in source code ends no line.
    return body.removesuffix("\n").split("\n")


def _hunks(path: str, lines: Iterable[str]) -> Iterator[Change]:
    old: list[str] = []
    new: list[str] = []
    for line in (*lines, "@@"):
        mark = line[:1] or " "
        if line.startswith(("@@", "*** ")):
            if old != new:
                yield Change(path, "".join(old), "".join(new))
            old, new = [], []
        if mark in " -":
            old.append(line[1:] + "\n")
        if mark in " +":
            new.append(line[1:] + "\n")
