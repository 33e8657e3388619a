"""`check`: is the index stale, and do memories still match their code? It writes nothing."""

import shlex
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from locator.code.results import Changes
from locator.errors import LocatorError
from locator.git import commit_named, git_line, literal, shallow_commits
from locator.memory.anchors.checkout import Checkout
from locator.memory.reading.views import Viewer
from locator.memory.results import AnchorState, Memory
from locator.memory.storing.state import History
from locator.sessions.storing.digest import shorten
from locator.share.committed.source import Committed
from locator.share.committed.touched import Change, is_quotable
from locator.share.results import Checked, Problem, Touched
from locator.store.records import FILE_NAME
from locator.store.sqlite import open_read_only
from locator.workspace import Workspace, data_home

_REINDEX = ("`locator index` brings the index up to date.",)
_QUOTED = 200


def check(
    workspace: Workspace, changes: Changes | None, start: str, *, explain: bool, committed_only: bool
) -> Checked:
    """`changes` is None where the index is not to be checked, and `start` empty where all anchors count."""
    project_id = workspace.known_project_id()
    store = data_home() / "projects" / project_id / FILE_NAME
    committed = Committed(workspace, store)
    if committed.snapshot:
        committed.snapshot.require_project(workspace, workspace.project_marks(project_id))
    anchored = [past for past in committed.merged().values() if past.current and past.current.anchors]
    now, before = Viewer(Checkout(workspace)), Viewer(Checkout(workspace, start))
    # A memory that was recorded at one of these speaks of this change's own code.
    own_commits = {start, *git_line(workspace.root, "rev-list", f"{start}..HEAD").split()} if start else set()
    retied = _retied_since(workspace, committed, start) if start else set()
    public = _as_of(workspace, committed, "HEAD") if committed_only else None
    change = Change(now, before, committed, start, public) if explain and start else None
    problems, checked, excused = _index_problems(changes) if changes else [], 0, 0
    touched = []
    for past in anchored:
        if (memory := now.memory(past)).status != "accepted":
            continue
        checked += 1
        stale = [place for place, anchor in enumerate(memory.anchors) if anchor.stale]
        if start and past.shown.commit not in own_commits and memory.id not in retied:
            old = [at for at in stale if _was_stale(before.memory(past).anchors[at], memory.anchors[at])]
            stale, excused = [at for at in stale if at not in old], excused + len(old)
        if not is_quotable(past.shown, public):
            if stale:
                places = (_bare(memory.anchors[at], [now, before]) for at in stale)
                advice = _advice(memory, committed, None)
                touched.append(Touched(memory.id, "stale", anchors=tuple(places), advice=advice))
        elif stale:
            anchors = tuple(memory.anchors[at] for at in stale)
            advice = _advice(memory, committed, store)
            touched.append(Touched(memory.id, "stale", memory.kind, memory.text, memory.why, anchors, advice))
        elif change and (one := change.to_code(past, memory)):
            touched.append(replace(one, advice=_advice(memory, committed, store)))
    problems += [_problem(one, anchor) for one in touched if one.effect == "stale" for anchor in one.anchors]
    notes = [] if checked else ["No memory is anchored to code, so there was none to check."]
    told = change.with_edits_of_memories(touched) if change else touched if explain else []
    return Checked(not problems, problems, checked, excused, notes, start, told)


def _as_of(workspace: Workspace, committed: Committed, commit: str) -> dict[str, History]:
    """The folder's memories, as far as that commit has their files."""
    if not committed.folder:
        return {}
    files = git_line(workspace.root, "ls-tree", "-rz", "--name-only", commit, "--", literal(committed.folder))
    return committed.as_committed(set(files.split("\0")))


def _retied_since(workspace: Workspace, committed: Committed, start: str) -> set[str]:
    """The committed memories that this change ties to its own code. A rebase hides that from their commit."""
    then, now = _as_of(workspace, committed, start), committed.as_committed()
    return {memory for memory, past in then.items() if past.shown.anchors != now[memory].shown.anchors}


def _bare(anchor: AnchorState, viewers: Sequence[Viewer]) -> AnchorState:
    """Only what the repository shows itself. The names and the old code are the memory's."""
    is_known = any(viewer.checkout.text(anchor.path) is not None for viewer in viewers)
    bare = replace(anchor, symbol="", diff="")
    return bare if is_known else replace(bare, path="", start_line=0, end_line=0)


def _was_stale(then: AnchorState, now: AnchorState) -> bool:
    """Code that was not there yet, and is now, came with this change."""
    return then.stale and not (then.status == "gone" and now.status == "changed")


def starting_commit(workspace: Workspace, base: str) -> str:
    """Where this change left `base`; or `base` itself, where a shallow clone cannot tell."""
    if not workspace.has_git:
        raise LocatorError(f"--base needs git, and {workspace.root} is not a repository.")
    if not (commit := commit_named(workspace.root, base)):
        if base == "HEAD":
            return ""  # A hook, before the first commit.
        fetch = "This clone is shallow: run `git fetch --depth=1 origin REF`, and use --base FETCH_HEAD."
        hint = (
            fetch
            if shallow_commits(workspace.common_dir)
            else "Name a branch, tag or commit, or fetch it first."
        )
        raise LocatorError(f"{base!r} is not a commit here. {hint}")
    return git_line(workspace.root, "merge-base", commit, "HEAD") or commit


def _index_problems(changes: Changes) -> list[Problem]:
    if changes.missing:
        return [Problem("index-missing", "There is no code index. Run `locator index`.")]
    lists = {"added": changes.added, "changed": changes.changed, "removed": changes.removed}
    return [
        Problem("index-stale", f"The file was {how} since it was indexed.", path, advice=_REINDEX)
        for how, paths in lists.items()
        for path in paths
    ]


def _problem(one: Touched, anchor: AnchorState) -> Problem:
    what = f"{anchor.symbol or 'The code'} {'is gone' if anchor.status == 'gone' else 'has changed'}"
    said = f": {shorten(one.text, _QUOTED)}" if one.text else ". It is not committed, so it is not quoted."
    message = f"{what} since {one.kind} {one.memory[:8]} was recorded{said}"
    place = (anchor.path or None, anchor.start_line or None, anchor.end_line or None)
    return Problem("memory-stale", message, *place, one.memory, anchor.diff, one.why, one.advice)


def _advice(memory: Memory, committed: Committed, store: Path | None) -> tuple[str, ...]:
    """Every step for someone who has only a fresh clone. Without `store`, no remote is named."""
    id, in_folder = memory.id[:8], committed.holds(memory.id)
    gone = any(anchor.status == "gone" for anchor in memory.anchors)
    at, share = " --at PATH:LINE" * gone, " --share" * in_folder
    choices = (
        f"If it still holds{', for other code' * gone}: `locator memory verify {id}{at}{share}`",
        f'If it has changed: `locator memory edit {id} "NEW TEXT"{at}{share}` (--why replaces the reason)',
        f"If it no longer applies: `locator memory done {id}{share}`",
    )
    if in_folder:
        return (*choices, f"Then `git add {shlex.quote(committed.folder)}`, and commit it with your change.")
    if not store:
        first = f"To read it: `locator sync --pull`, then `locator memory show {id}`"
        return (first, *choices, "Then share your answer: `locator sync`")
    if remote := shlex.join(_remotes_holding(store, memory.id)[:1]):
        first = f"If your clone does not know it yet: `locator sync --pull {remote}`"
        return (first, *choices, f"Then share your answer: `locator sync {remote}`")
    return choices


def _remotes_holding(store: Path, memory: str) -> list[str]:
    query = """SELECT DISTINCT url FROM remotes JOIN remote_pieces p USING (url)
        JOIN remote_records r ON r.piece = p.n WHERE r.parent = ? ORDER BY url"""
    with closing(open_read_only(store)) as db:
        return [url for (url,) in db.execute(query, (memory,))]
