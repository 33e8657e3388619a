"""The first release that held a commit."""

import re
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from locator.history.commits.repository import Repository

_VERSION = re.compile(r"(?<!\d)(\d+(?:[._]\d+)+)(.*)|^(?:v|r|release[-_/]?)(\d+)(.*)", re.I)
_EARLY = re.compile(r"^[-._]?[ab]\d|^-?M\d|alpha|beta|rc|pre|dev|nightly|canary|next|snapshot", re.I)
_FORMAT = (
    "--format=%(refname:strip=2) %(objectname) %(*objectname) %(committerdate:unix)%(*committerdate:unix)"
)


class Release(NamedTuple):
    name: str
    sha: str
    early: bool
    """A candidate or a beta, which counts only until a final release follows."""
    time: int
    version: tuple[int, ...]
    package: str
    """What stands before the version, as in a repository of many packages."""


def releases(repository: Repository) -> list[Release]:
    """The tags that name a version."""
    found = []
    for row in repository.refs(_FORMAT, "refs/tags").split("\n")[:-1]:
        name, sha, tagged, time = row.split(" ")
        if time.isdigit() and (match := _VERSION.search(name)):
            version = tuple(map(int, re.findall(r"\d+", match[1] or match[3])))
            early = bool(_EARLY.search(match[2] or match[4] or ""))
            package = re.sub(r"[-_/@]*v?$", "", name[: match.start()]).rpartition("/")[2]
            found.append(Release(name, tagged or sha, early, int(time), version, package))
    return found


def first_release(known: Sequence[Release], holding: Set[str], paths: Iterable[str]) -> str:
    """`holding` are the commit and its descendants. Tags of packages outside `paths` do not count."""
    folders = {folder for path in paths for folder in path.split("/")[:-1]}
    if any(release.package in folders for release in known):
        known = [release for release in known if not release.package or release.package in folders]
    later = (release for release in known if release.sha in holding)
    first = min(later, key=lambda one: (one.early, one.time, one.version, not one.package), default=None)
    return first.name if first else ""
