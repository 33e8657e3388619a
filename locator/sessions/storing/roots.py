"""Where the project's root was when a session was recorded."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from locator.paths import as_git_lists, inside
from locator.sessions.model import Transcript

_INNER_WORKTREE = re.compile(r"(?:\.[\w-]+/worktrees|\.worktrees)/[^/]+/")
_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/")
# Windows also spells C:/shop as //?/C:/shop, and in Git Bash as /c/shop.
_LONG_FORM = re.compile(r"^//\?/(UNC/)?")
_IN_GIT_BASH = re.compile(r"^/([a-z])(?=/)")
_TELLING_DEPTH = 3
"""A path that ends in this many of the project's own names lies in another checkout of it."""


def normal(path: str, cwd: str = "") -> str:
    """With forward slashes, whatever system recorded it, and absolute if `cwd` is."""
    path = _LONG_FORM.sub(lambda found: "//" if found[1] else "", path.replace("\\", "/"))
    if cwd[1:2] == ":":
        path = _IN_GIT_BASH.sub(lambda found: f"{found[1].upper()}:", path)
    return posixpath.normpath(path if _ABSOLUTE.match(path) else posixpath.join(cwd, path)) if path else ""


def spellings_of(root: str) -> str:
    """A pattern for the start of a whole path into the root, or into a worktree that lies in it.

    Windows spells a folder with either slash, in any case, and in Git Bash as /c/shop.
    """
    if not root.strip("/"):
        return "(?!)"
    names = [re.escape(name) for name in root.split("/")]
    if root[1:2] == ":":
        names[0] = f"(?:{names[0]}|/{re.escape(root[0])})"
    slash = r"[/\\]{1,2}"
    worktree = rf"(?:\.[\w-]+{slash}|\.)worktrees{slash}[^/\\\s]+{slash}"
    return rf"(?:(?<=file://)|(?<![\w./\\-]))(?i:{slash.join(names)}{slash}(?:{worktree})?)"


class Roots:
    def __init__(self, root: Path, checkouts: Iterable[str]) -> None:
        self._name = root.name
        self._checkouts = sorted(map(normal, checkouts), key=len, reverse=True)
        self._exists = cache(lambda path: os.path.lexists(root / path))

    def recorded(self, transcript: Transcript, known: str = "") -> str:
        """The folder above the session's own from which most of its paths are files of this project."""
        cwd = normal(transcript.cwd)
        if cwd and os.path.isdir(cwd) and (checkout := self.checkout_of(cwd)):
            return checkout
        paths = {
            normal(block.path, normal(turn.cwd) or cwd)
            for turn in transcript.turns
            for block in turn.blocks
            if block.path
        }
        near = [cwd] if cwd else sorted(posixpath.dirname(path) for path in paths if _ABSOLUTE.match(path))
        folders = dict.fromkeys(str(f) for one in near for f in (one, *PurePosixPath(one).parents))

        def likelihood(folder: str) -> tuple[int, bool, bool, bool]:
            found = [inner for path in paths if (inner := inside(path, folder))]
            fit = sum(2 * self._exists(p) + ("/" in p and self._exists(posixpath.dirname(p))) for p in found)
            holds_cwd = self._exists(inside(cwd, folder) or "")
            ours = folder in self._checkouts or posixpath.basename(folder) == self._name
            return fit, folder == known, ours and holds_cwd, folder == cwd

        return max(folders, key=likelihood, default="")

    def relative(self, path: str, cwd: str, root: str) -> str:
        """From the repository's root, or absolute for a file outside it."""
        path = normal(path.replace("\0", ""), normal(cwd) or root)
        inner = inside(path, max(self.checkout_of(path), root if inside(path, root) else "", key=len))
        if inner is not None:
            worktree = _INNER_WORKTREE.match(inner)
            return as_git_lists(inner[worktree.end() :] if worktree else inner)
        names = path.split("/")
        if _ABSOLUTE.match(path) and not os.path.exists(path):
            for start in range(1, len(names) - _TELLING_DEPTH + 1):
                if self._exists(ending := "/".join(names[start:])):
                    return ending
        return path

    def checkout_of(self, path: str) -> str:
        return next((root for root in self._checkouts if inside(path, root) is not None), "")
