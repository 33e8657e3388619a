"""`check`: is the index stale, and do memories still match their code? It writes nothing."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

from locator.code.results import Changes
from locator.errors import LocatorError
from locator.git import git_line
from locator.memory.checkout import Checkout
from locator.memory.entries import MARK, VERSION, Entry, from_dict
from locator.memory.results import AnchorState, Memory
from locator.memory.state import History
from locator.memory.views import Viewer
from locator.sessions.cleaning import clean_text
from locator.sessions.digest import shorten
from locator.share import wire
from locator.share.bindings import source_url
from locator.share.forgetting import Sieve
from locator.share.identity import project_marks, shallow_commits
from locator.share.manifests import RECORDS
from locator.share.results import Checked, Problem
from locator.share.snapshot import Snapshot
from locator.share.storage import open_storage
from locator.store.cache import open_read_only, transaction
from locator.store.records import FILE_NAME
from locator.store.tombstones import Tombstone, tombstones
from locator.workspace import Workspace, data_home

_QUOTED = 200


def check(workspace: Workspace, changes: Changes | None, base: str | None) -> Checked:
    """`changes` is None where the index is not to be checked."""
    start = _starting_commit(workspace, base) if base is not None else None
    anchored = [past for past in _histories(workspace) if past.current and past.current.anchors]
    now, before = Viewer(Checkout(workspace)), Viewer(Checkout(workspace, start or ""))
    # A memory that was recorded at one of these speaks of this change's own code.
    own_commits = {start, *git_line(workspace.root, "rev-list", f"{start}..HEAD").split()} if start else set()
    problems, checked, excused = _index_problems(changes) if changes else [], 0, 0
    for past in anchored:
        if (memory := now.memory(past)).status != "accepted":
            continue
        checked += 1
        for place, anchor in enumerate(memory.anchors):
            if not anchor.stale:
                continue
            older = start and past.shown.commit not in own_commits
            if older and _was_stale(before.memory(past).anchors[place], anchor):
                excused += 1
            else:
                problems.append(_memory_problem(memory, anchor))
    notes = [] if checked else ["No memory is anchored to code, so there was none to check."]
    return Checked(not problems, problems, checked, excused, notes)


def _was_stale(then: AnchorState, now: AnchorState) -> bool:
    """Code that was not there yet, and is now, came with this change."""
    return then.stale and not (then.status == "gone" and now.status == "changed")


def _starting_commit(workspace: Workspace, base: str) -> str:
    """Where this change left `base`; or `base` itself, where a shallow clone cannot tell."""
    if not workspace.has_git:
        raise LocatorError(f"--base needs git, and {workspace.root} is not a repository.")
    asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{commit}}")
    if not (commit := git_line(workspace.root, *asked) if base.isprintable() else ""):
        if base == "HEAD":
            return ""  # A hook, before the first commit.
        fetch = "This clone is shallow: run `git fetch --depth=1 origin REF`, and use --base FETCH_HEAD."
        hint = fetch if shallow_commits(workspace) else "Name a branch, tag or commit, or fetch it first."
        raise LocatorError(f"{base!r} is not a commit here. {hint}")
    return git_line(workspace.root, "merge-base", commit, "HEAD") or commit


def _index_problems(changes: Changes) -> list[Problem]:
    if changes.missing:
        return [Problem("index-missing", "There is no code index. Run `locator index`.")]
    lists = {"added": changes.added, "changed": changes.changed, "removed": changes.removed}
    return [
        Problem("index-stale", f"The file was {how} since it was indexed.", path)
        for how, paths in lists.items()
        for path in paths
    ]


def _memory_problem(memory: Memory, anchor: AnchorState) -> Problem:
    what = f"{anchor.symbol or 'The code'} {'is gone' if anchor.status == 'gone' else 'has changed'}"
    message = f"{what} since {memory.kind} {memory.id[:8]} was recorded: {shorten(memory.text, _QUOTED)}"
    return Problem(
        "memory-stale", message, anchor.path, anchor.start_line, anchor.end_line, memory.id, anchor.diff
    )


def _histories(workspace: Workspace) -> list[History]:
    """As they would be after a pull from the repository's source."""
    project_id = workspace.known_project_id()
    records, stones = _from_source(workspace, project_id)
    if (file := data_home() / "projects" / project_id / FILE_NAME).exists():
        own_records, own_stones = _from_store(file)
        records, stones = records + own_records, stones + own_stones
    sieve = Sieve(stones)
    wanted = {record["memory"] for record in records if record.get("anchors")}
    entries: dict[str, dict[str, Entry]] = defaultdict(dict)
    for record in records:
        if record["memory"] in wanted and (kept := sieve.what_remains(record)):
            entries[kept["memory"]][kept["id"]] = from_dict(wire.map_text(kept, clean_text))
    return [History(entries[memory].values()) for memory in sorted(entries)]


def _from_source(workspace: Workspace, project_id: str) -> tuple[list[wire.Record], list[Tombstone]]:
    records: list[wire.Record] = []
    stones: list[Tombstone] = []
    if not (url := source_url(workspace)):
        return records, stones
    snapshot = Snapshot(open_storage(workspace, url), {})
    if not snapshot.exists:
        raise LocatorError(
            f"sync.source names {url}, which holds no shared memory, so nothing can be checked. Create it "
            f"with `locator sync {url}` and commit it, or remove the setting."
        )
    snapshot.require_project(workspace, project_marks(workspace, project_id))
    for piece in snapshot.pieces.values():
        for record in snapshot.records(piece) if piece.holds == RECORDS else ():
            if record["type"] in (VERSION, MARK):
                records.append(record)
            elif record["type"] == wire.TOMBSTONE:
                stones.append(Tombstone(**wire.values(record)))
    return records, stones


def _from_store(file: Path) -> tuple[list[wire.Record], list[Tombstone]]:
    with closing(open_read_only(file)) as db, transaction(db, write=False):
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'memory_entries'").fetchone():
            return [], []
        bodies = db.execute("SELECT CAST(body AS BLOB) FROM memory_entries")
        return [wire.decode(body) for (body,) in bodies], tombstones(db)
