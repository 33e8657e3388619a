"""What tells one repository from another: its root commits and the place that it was cloned from."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from locator.git import git_line, shallow_commits
from locator.paths import from_uri
from locator.regex import regex

_NAMELESS = "none"
"""For a folder without commits or an origin, which has nothing to tell it from another."""
_ON_A_HOST = regex(r"(?!file:)[a-z][a-z0-9+]+://|(?!file:)[^/\\:]{2,}:", re.IGNORECASE)


def digest(name: object) -> str:
    return hashlib.sha256(os.fsencode(str(name))).hexdigest()[:16]


def normal_origin(url: str) -> str:
    """One spelling for a remote's SSH and HTTPS addresses, without credentials. Remotes hold its hash."""
    address = re.sub(r"^[a-z+]+://", "", url.strip(), flags=re.IGNORECASE)
    address = re.sub(r"^[^/]*@", "", address)
    address = re.sub(r"^([^/:]+):(?:\d+/)?", r"\1/", address)
    return address.rstrip("/").removesuffix(".git").lower()


def origin_url(folder: Path) -> str:
    return git_line(folder, "config", "remote.origin.url")


def is_relative(url: str) -> bool:
    return bool(url) and not (_ON_A_HOST.match(url) or url.startswith("file:") or os.path.isabs(url))


def origin_place(folder: Path) -> str:
    """Where the origin leads, however it is spelt: through `insteadOf`, a link or a relative path."""
    if (url := git_line(folder, "ls-remote", "--get-url", "origin")) in ("", "origin"):
        return ""
    if _ON_A_HOST.match(url):
        return re.sub(r"/+", "/", normal_origin(url.partition("?")[0].lower())).rstrip("/")
    # Git takes the host of a file's URL for a server only on Windows.
    path = os.path.expanduser(
        from_uri(url if os.name == "nt" else re.sub("^file:(//[^/]*)?", "file://", url))
    )
    return os.path.realpath(folder / path).removesuffix(".git").rstrip("/\\")


def root_commits(folder: Path, common_dir: Path | None, *also: str) -> list[str]:
    """Those of HEAD, and `also` of other revisions."""
    if common_dir is None:
        return []
    roots = git_line(folder, "rev-list", "--max-parents=0", "--ignore-missing", "HEAD", *also, "--").split()
    # Where a shallow clone is cut, a commit only seems to have no parents.
    cut = shallow_commits(common_dir)
    return [sha for sha in roots if sha not in cut or not _has_parent(folder, sha)]


def project_marks(roots: Iterable[str], origin: str, project_id: str) -> list[str]:
    """What an export or a push says of its project."""
    marks = [f"root:{sha}" for sha in roots]
    if origin:
        marks.append(f"origin:{hashlib.sha256(origin.encode(errors='replace')).hexdigest()[:32]}")
    # The id outlasts a late `git init`, and a rewrite of all history.
    return sorted([*(marks or [_NAMELESS]), f"id:{project_id}"])


def is_one_project(own: Iterable[str], others: Iterable[Iterable[str]]) -> bool:
    """A shallow clone shares only its origin with a full one, which shares only its root with a fork."""
    known, rest = set(own), {frozenset(marks) for marks in others}
    while joined := {marks for marks in rest if marks & known}:
        known.update(*joined)
        rest -= joined
    return not rest


def _has_parent(folder: Path, sha: str) -> bool:
    return "\nparent " in git_line(folder, "cat-file", "commit", sha).partition("\n\n")[0]
