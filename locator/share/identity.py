"""Whose data is this? Two checkouts are one project if they have a root commit or an origin in common."""

import hashlib
from collections.abc import Iterable

from locator.git import git_line
from locator.workspace import Workspace

_NAMELESS = "none"
"""For a folder without commits or an origin, which has nothing to tell it from another."""


def project_marks(workspace: Workspace, project_id: str) -> list[str]:
    marks = [f"root:{sha}" for sha in _root_commits(workspace)]
    if workspace.origin:
        marks.append(f"origin:{hashlib.sha256(workspace.origin.encode(errors='replace')).hexdigest()[:32]}")
    # The id outlasts a late `git init`, and a rewrite of all history.
    return sorted([*(marks or [_NAMELESS]), f"id:{project_id}"])


def is_one_project(own: Iterable[str], others: Iterable[Iterable[str]]) -> bool:
    """A shallow clone shares only its origin with a full one, which shares only its root with a fork."""
    known, rest = set(own), {frozenset(marks) for marks in others}
    while joined := {marks for marks in rest if marks & known}:
        known.update(*joined)
        rest -= joined
    return not rest


def shallow_commits(workspace: Workspace) -> set[str]:
    try:
        return set((workspace.common_dir / "shallow").read_text().split()) if workspace.common_dir else set()
    except OSError:
        return set()


def _root_commits(workspace: Workspace) -> list[str]:
    if not workspace.has_git:
        return []
    roots = git_line(workspace.root, "rev-list", "--max-parents=0", "HEAD", "--").split()
    # Where a shallow clone is cut, a commit only seems to have no parents.
    cut = shallow_commits(workspace)
    return [sha for sha in roots if sha not in cut or not _has_parent(workspace, sha)]


def _has_parent(workspace: Workspace, sha: str) -> bool:
    return "\nparent " in git_line(workspace.root, "cat-file", "commit", sha).partition("\n\n")[0]
