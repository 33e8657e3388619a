"""A file that is no longer here, as git last had it."""

import os

from locator.code.indexing.policy import HISTORY_FILE
from locator.code.indexing.source import Unusable, refuse_generated, source_text
from locator.git import literal
from locator.history.commits.log import read_commits
from locator.history.commits.patch import changes_of
from locator.history.commits.repository import Repository
from locator.history.explaining.explain import label
from locator.history.explaining.targets import checked_path
from locator.history.results import LastVersion

# With the full history, a file is found that came and went on one branch.
_REMOVAL = ("log", "-1", "--full-history", "--no-renames", "--diff-filter=D", "--format=%H", "--no-patch")


def last_version(repository: Repository, name: str) -> LastVersion | None:
    path, head = checked_path(repository, name), repository.head
    if not head or os.path.lexists(repository.root / path) or HISTORY_FILE.search(path):
        return None
    [data], removal = repository.blobs([f"{head}:{path}"]), None
    if data is not None:
        moves = {old: new for new, old in repository.staged_renames.items()}
    elif sha := repository.walk(*_REMOVAL, "--no-notes", head, "--", literal(path)).decode().strip():
        [data], commit = repository.blobs([f"{sha}^:{path}"]), read_commits(repository, [sha])[sha]
        moves, removal = {one.old_path: one.path for one in changes_of(repository, commit)}, label(commit)
    if data is None or len(data) > repository.workspace.settings.code.max_file_bytes:
        return None
    # What a move to a denied path took away is that file's contents.
    if (moved_to := moves.get(path, "")) and repository.deny.denies(moved_to):
        return None
    try:
        refuse_generated(path)
        return LastVersion(path, source_text(path, data), removal, moved_to)
    except Unusable:
        return None
