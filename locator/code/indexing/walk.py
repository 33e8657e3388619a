"""Which files a project has, and a cheap stamp for each that changes when the file does."""

import hashlib
import os
import posixpath
import stat
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from locator.git import git
from locator.identity.folders import is_home
from locator.privacy.deny import is_env_template
from locator.privacy.globs import check_patterns, matcher
from locator.text import decode
from locator.workspace import PLAIN_FOLDER, Workspace

IGNORE_FILE = ".locatorignore"
UNSETTLED = "unsettled"
"""The stamp of a file written so lately that another write could leave its time as it is."""
LINK = "link"
NESTED = "nested"

# Without git there may be no .gitignore to name these.
_NEVER_SOURCE = frozenset(
    {".git", ".hg", ".svn", ".jj", PLAIN_FOLDER, "node_modules", "__pycache__", ".tox", ".mypy_cache"}
)
_SECOND = 10**9
_FINE_CLOCK_TICK = _SECOND // 50
_COARSE_CLOCK_TICK = 2 * _SECOND


class Scan(NamedTuple):
    stamps: dict[str, str]
    signature: str
    """Equal for two scans only if nothing changed between them. Empty when that cannot be told."""
    templates: Sequence[str] = ()
    """The likes of .env.example that git tracks."""


def scan(workspace: Workspace) -> Scan:
    root = workspace.root
    paths, templates = _listed_by_git(root) if workspace.has_git else (sorted(_walked(root)), [])
    if ignore_files := [path for path in paths if path.endswith(IGNORE_FILE)]:
        paths = _not_ignored(root, paths, ignore_files)
    now, top = time.time_ns(), os.path.join(root, "")
    stamps = {}
    for path in paths:
        try:
            found = os.lstat(top + path)
        except OSError:
            continue
        if stat.S_ISREG(found.st_mode):
            written = found.st_mtime_ns
            tick = _FINE_CLOCK_TICK if written % _SECOND else _COARSE_CLOCK_TICK
            settled = not -tick < now - written < tick
            stamps[path] = f"{found.st_size} {written} {found.st_ctime_ns}" if settled else UNSETTLED
        elif stat.S_ISLNK(found.st_mode):
            stamps[path] = LINK
        elif stat.S_ISDIR(found.st_mode) and os.path.lexists(f"{top}{path}/.git"):
            stamps[path.rstrip("/")] = NESTED
    if UNSETTLED in stamps.values():
        return Scan(stamps, "", templates)
    listing = "\0".join([*stamps, *stamps.values()])
    return Scan(stamps, hashlib.sha256(os.fsencode(listing)).hexdigest(), templates)


def _listed_by_git(root: Path) -> tuple[list[str], list[str]]:
    """All paths, and the tracked templates among them."""
    # What a repository of dotfiles does not track is the rest of the home.
    untracked = () if is_home(root) else ("--others", "--exclude-standard")
    listing = git(root, "ls-files", "-z", "-t", "--cached", *untracked)
    tagged = os.fsdecode(listing).split("\0")[:-1]  # As in "H a.py"; the tag of an untracked file is "?".
    templates = [entry[2:] for entry in tagged if entry[0] != "?" and is_env_template(entry[2:])]
    return sorted(entry[2:] for entry in tagged), templates


def _walked(root: Path) -> Iterator[str]:
    pending: list[tuple[str, list[str]]] = [("", [])]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(root / folder)}
        except OSError:
            continue
        if folder and ".git" in entries:
            yield folder
        elif not (folder and "pyvenv.cfg" in entries):
            if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
                lines, _ = _patterns(root / folder / ".gitignore")
                rules = rules + [_from_root(folder, line) for line in lines]
            ignored = matcher(rules)
            for name, entry in entries.items():
                if not entry.is_dir(follow_symlinks=False):
                    if not ignored(folder + name):
                        yield folder + name
                elif name not in _NEVER_SOURCE and not ignored(f"{folder}{name}/"):
                    pending.append((f"{folder}{name}/", rules))


def _not_ignored(root: Path, paths: list[str], ignore_files: list[str]) -> list[str]:
    patterns: list[str] = []
    for path in sorted(ignore_files, key=len):
        if posixpath.basename(path) == IGNORE_FILE and (root / path).is_file():
            lines, is_text = _patterns(root / path)
            if is_text:
                check_patterns(lines, path)
            patterns += [_from_root(path.removesuffix(IGNORE_FILE), line) for line in lines]
    ignored = matcher(patterns)
    return [path for path in paths if not ignored(path)]


def _patterns(file: Path) -> tuple[list[str], bool]:
    """An ignore file's lines, and whether it is text. As in git, the sound lines of any other still count."""
    data = file.read_bytes()
    if (text := decode(data)) is not None:
        return text.split("\n"), True
    return [line for line in data.decode(errors="replace").splitlines() if line.isprintable()], False


def _from_root(folder: str, pattern: str) -> str:
    """A pattern from an ignore file in `folder`, as it would be written at the root."""
    if not folder or not pattern.strip() or pattern.startswith("#"):
        return pattern
    sign, body = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    literal = "".join(f"\\{c}" if c in "[]*?\\" else c for c in folder)
    return f"{sign}/{literal}{body.lstrip('/') if '/' in body.rstrip('/ ') else '**/' + body}"
