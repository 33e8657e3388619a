"""A commit with its diff, fit to be shown: without denied files, and with secrets masked."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from locator.code.chunking.languages import NOTEBOOK, language_of
from locator.code.indexing.policy import HISTORY_FILE
from locator.code.indexing.source import Unusable, refuse_generated, source_text
from locator.git import as_input
from locator.history.commits.diffs import Diffs, FileDiff, Run
from locator.history.commits.log import Changed, Commit, against_first_parent, parse_raw
from locator.history.commits.repository import Repository
from locator.privacy.redact import redact
from locator.sessions.results import Passage
from locator.sessions.times import iso
from locator.text import storable
from locator.workspace import Workspace

MAX_CHARACTERS = 400_000
_CONTEXT = 3
_NAMED = 5
_MOST_FILES = 100
# Not git's whole syntax: `:/text` searches messages as they were written, secrets included.
_REVISION = re.compile(r"[\w./+-]+(?:[~^]\d*)*")


def opened(workspace: Workspace, name: str) -> Passage | None:
    """The commit that git knows by a hash, a branch, a tag or the like of HEAD~2."""
    repository = Repository(workspace)
    if not (sha := _REVISION.fullmatch(name) and repository.commit_named(name)):
        return None
    diffs = Diffs(repository)
    commit = diffs.commit(sha)
    message = redact(commit.message)
    changes, denies = changes_of(repository, commit), repository.deny.denies
    # What a move to a denied path takes away is that file's contents.
    hidden = {change.old_path for change in changes if denies(change.path)}
    diff, notes = _patch(repository, diffs, sha, hidden)
    return Passage(
        sha,
        "commit",
        storable("\n".join([message, "", *_listed(changes, denies)]).strip()),
        time=iso(commit.authored),
        title=message.partition("\n")[0],
        owner=redact(commit.author),
        notes=notes,
        diff=diff,
    )


def is_in_history(workspace: Workspace, *shas: str) -> bool:
    """Unlike a stash, a dropped commit, or one in which a tool keeps conversations."""
    history = ("--exclude=entire/*", "--branches", "--exclude=*/entire/*", "--remotes", "--tags", "HEAD")
    outside = ("rev-list", "--ignore-missing", "-1", "--stdin", "--not", *history, "--")
    return not Repository(workspace).run(*outside, stdin=as_input(shas))


def changes_of(repository: Repository, commit: Commit) -> list[Changed]:
    """With renames, and with denied paths."""
    options = ("--stdin", "--always", "--root", "-r", "-z", "--raw", "-M")
    changes = dict(parse_raw(repository.each("diff-tree", *options, stdin=against_first_parent([commit]))))
    return changes.get(commit.sha, [])


def _listed(changes: list[Changed], denies: Callable[[str], bool]) -> list[str]:
    files = [
        f"{status} {f'{old} -> ' if old and not denies(old) else ''}{path}"
        for path, status, old, *_ in changes
        if not denies(path)
    ]
    return files[:_MOST_FILES] + [f"and {len(files) - _MOST_FILES:,} more"] * (len(files) > _MOST_FILES)


def _patch(repository: Repository, diffs: Diffs, sha: str, hidden: set[str]) -> tuple[str, list[str]]:
    """Against its first parent; and a note on what it leaves out."""
    parent = next(iter(diffs.commit(sha).parents), "")
    parts: list[str] = []
    unshown = dict.fromkeys(file.path for file in diffs.files(sha) if file.path not in hidden)
    room = MAX_CHARACTERS
    # Git takes a file's name also for the folder that replaced it, with its denied files.
    for file in [file for file in diffs.of(sha) if file.path in unshown]:
        try:
            refuse_generated(file.path)
            is_shown = room > 0 and not HISTORY_FILE.search(file.path)
            part = _file_patch(repository, file, parent, sha) if is_shown else ""
        except Unusable:
            continue
        room -= len(part)
        if part and room >= 0:
            parts.append(part)
            unshown.pop(file.path, None)
            unshown.pop(file.old_path, None)
    names = ", ".join(list(unshown)[:_NAMED]) + f" and {len(unshown) - _NAMED:,} more" * (
        len(unshown) > _NAMED
    )
    note = f"No lines are shown of {names}: only moved, or binary, generated, or past the size limit."
    return storable("\n".join(parts)), [storable(note)] if unshown else []


def _file_patch(repository: Repository, file: FileDiff, parent: str, sha: str) -> str:
    """Git says which lines changed. They are taken from the whole files, since a secret may span hunks."""
    before, after = repository.blobs([f"{parent or sha}:{file.old_path or file.path}", f"{sha}:{file.path}"])
    old = _lines(file.old_path, before) if file.old_path else []
    new = _lines(file.path, after)
    lines = [f"--- {f'a/{file.old_path}' if file.old_path else '/dev/null'}"]
    lines.append(f"+++ {'/dev/null' if after is None else f'b/{file.path}'}")
    for group in _groups(file.runs):
        hunk = _hunk(group, old, new)
        # The lines of a notebook's outputs are empty.
        if language_of(file.path) != NOTEBOOK or any(line[0] in "+-" and line[1:] for line in hunk):
            lines += hunk
    return "\n".join(lines)


def _lines(path: str, data: bytes | None) -> list[str]:
    return source_text(path, data).removesuffix("\n").split("\n") if data else []


def _groups(runs: list[Run]) -> Iterator[list[tuple[range, range]]]:
    """The old and new rows of each run, those together whose context would touch."""
    group: list[tuple[range, range]] = []
    for run in runs:
        old, new = _rows(run.old_start, len(run.removed)), _rows(run.new_start, len(run.added))
        if group and new.start - group[-1][1].stop > 2 * _CONTEXT:
            yield group
            group = []
        group.append((old, new))
    yield group


def _rows(start: int, count: int) -> range:
    # For no lines, git gives the number of the line before.
    first = start - 1 if count else start
    return range(first, first + count)


def _hunk(group: list[tuple[range, range]], old: list[str], new: list[str]) -> list[str]:
    lead = min(_CONTEXT, group[0][1].start)
    old_row, new_row = (rows.start - lead for rows in group[0])
    body = [f" {line}" for line in new[new_row : new_row + lead]]
    for (removed, added), following in zip_longest(group, group[1:]):
        body += [f"-{line}" for line in old[removed.start : removed.stop]]
        body += [f"+{line}" for line in new[added.start : added.stop]]
        end = following[1].start if following else added.stop + _CONTEXT
        body += [f" {line}" for line in new[added.stop : end]]
    old_count, new_count = (sum(line[0] != other for line in body) for other in "+-")
    return [f"@@ -{old_row + bool(old_count)},{old_count} +{new_row + bool(new_count)},{new_count} @@", *body]
