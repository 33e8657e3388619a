"""Finds the folders in which agents keep their transcripts."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from locator.paths import inside

_LONGEST_NAME = 200
"""Claude Code cuts a longer folder name here, and adds a hash."""


@dataclass
class Visited:
    """What a search for transcripts has looked at."""

    starts: set[str] = field(default_factory=set)
    """Folders that it listed or walked from, whether or not they exist."""
    subfolders: set[str] = field(default_factory=set)
    passed_over: list[str] = field(default_factory=list)
    """Files of a kind that was not sought."""


_VISITED: ContextVar[Visited | None] = ContextVar("visited", default=None)


@contextmanager
def watching() -> Iterator[Visited]:
    token = _VISITED.set(visited := Visited())
    try:
        yield visited
    finally:
        _VISITED.reset(token)


def folder(variable: str, *default: str) -> Path:
    """The folder that an environment variable names, or else the default one in the home."""
    named = os.environ.get(variable)
    return Path(os.path.expanduser(named)) if named else Path.home().joinpath(*default)


def names(parent: Path) -> list[str]:
    if visited := _VISITED.get():
        visited.starts.add(str(parent))
    try:
        return sorted(os.listdir(parent))
    except OSError:
        return []


def files(parent: Path, *suffixes: str) -> Iterator[Path]:
    """Files at any depth, a folder's own before those of its subfolders."""
    if visited := _VISITED.get():
        visited.starts.add(str(parent))
    for path, subfolders, found in os.walk(parent):
        subfolders.sort()
        if visited:
            visited.subfolders.add(path)
            visited.passed_over += [os.path.join(path, name) for name in found if not name.endswith(suffixes)]
        base = Path(path)
        yield from (base / name for name in sorted(found) if name.endswith(suffixes))


def spellings(roots: Sequence[Path]) -> list[str]:
    """An agent may have recorded a root with its links resolved, or not, and its accents in either form."""
    names = [name for root in roots for name in (str(root), os.path.realpath(root))]
    names += [normalize(form, name) for name in names for form in ("NFC", "NFD")]
    return list(dict.fromkeys(names))


def is_in(folder: str, roots: Sequence[str]) -> bool:
    return any(inside(folder.replace(os.sep, "/"), root.replace(os.sep, "/")) is not None for root in roots)


def project_folders(parent: Path, roots: Sequence[Path]) -> Iterator[Path]:
    """Folders named after a root or a folder under it, whatever became of the path's punctuation.

    Such names are ambiguous (`shop-old` reads like `shop/old`), so this may give too many, never too few.
    """
    if roots:
        pattern = re.compile("|".join(map(_name_pattern, spellings(roots))), re.I | re.A)
        yield from (parent / name for name in names(parent) if pattern.match(name))


def _name_pattern(root: str) -> str:
    gap = "[^a-z0-9]"
    ending = "(?![a-z0-9])" if len(root) < _LONGEST_NAME else ""
    return f"{gap}*" + f"{gap}+".join(re.findall("[A-Za-z0-9]+", root[: _LONGEST_NAME - 1])) + ending
