"""Which code vectors may be shared: work in progress stays on this machine."""

import os
import sqlite3

from locator.code.indexing.schema import chunk_ids
from locator.git import GitFailed, git
from locator.workspace import Workspace


def committed_keys(workspace: Workspace, index: sqlite3.Connection) -> set[int]:
    """The vector keys of the files that are as HEAD has them. `index` is the code index, up to date."""

    def paths(*args: str) -> set[str]:
        return set(os.fsdecode(git(workspace.root, *args)).split("\0"))

    try:
        tracked = paths("ls-tree", "-rz", "--name-only", "HEAD") if workspace.has_git else set()
        clean = tracked and tracked - paths("diff", "-z", "--name-only", "--no-renames", "HEAD", "--")
    except GitFailed:
        return set()
    keys = set()
    for number, path, summary in index.execute("SELECT id, path, summary_key FROM files WHERE chunk_count"):
        if path in clean:
            bodies = index.execute("SELECT body_key FROM chunks WHERE id BETWEEN ? AND ?", chunk_ids(number))
            keys.update([summary, *(key for (key,) in bodies)])
    return keys
