"""`locator projects`: every store on this machine, and the user's say in which one a checkout uses."""

import os
from datetime import UTC, datetime
from pathlib import Path

from locator.errors import LocatorError
from locator.git import git_line
from locator.identity import choosing
from locator.identity.registry import FILE_NAME, PLAIN_FOLDER, POINTER, Registry, read_pointer
from locator.identity.results import Moved, Projects, Store
from locator.store.files import disk_use
from locator.workspace import Workspace, data_home

_LAST_COMMIT = """SELECT json_extract(body, '$.commit') AS sha FROM memory_entries WHERE sha != ''
    ORDER BY time DESC LIMIT 1"""


def list_stores(workspace: Workspace | None) -> Projects:
    """The latest first. It makes no store for the folder that it is run in."""
    registry = Registry(data_home())
    current = workspace.known_project_id() if workspace else ""
    found = [_describe(registry, store, current) for store in registry.stores()]
    return Projects(sorted(found, key=lambda one: (one.current, one.last_used), reverse=True))


def adopt(workspace: Workspace, id: str) -> Moved:
    found = [store for store in Registry(data_home()).stores() if id and store.startswith(id.lower())]
    if len(found) != 1:
        cause = f"{len(found)} stores have" if found else "No store has"
        raise LocatorError(f"{cause} an id that starts with {id!r}. `locator projects list` shows the ids.")
    return _move(workspace, found[0])


def detach(workspace: Workspace) -> Moved:
    return _move(workspace, "")


def doubts(workspace: Workspace) -> list[str]:
    """For `status` and `doctor`: where the rules may have chosen the wrong store."""
    registry, own = Registry(data_home()), workspace.project_id
    if not (note := workspace.checkout):
        return []
    reasons = dict.fromkeys(note.replaces, "was used in this folder before")
    reasons |= dict.fromkeys(note.left, "was used by this checkout, or the one that it was copied from")
    for store in registry.stores():
        notes = registry.checkouts(store)
        if note.origin and any(one.origin == note.origin for one in notes):
            reasons.setdefault(store, "was used with this origin")
        elif not notes and workspace.has_git and _names_commit_of(workspace, registry, store):
            reasons.setdefault(store, "has a memory from one of this repository's commits")
    told = [
        f"The store {store} ({held}) {reason}. If it is this project's: `locator projects adopt {store}`."
        for store, reason in reasons.items()
        if store != own and (held := _holdings(registry, store))
    ]
    told += [
        f"{other.folder} uses this store too, and has another origin. If it is another project, run "
        "`locator projects detach` in one of the two."
        for other in registry.checkouts(own)
        if other.is_live and other.origin != note.origin
    ]
    return told


def holdings(memories: int, sessions: int) -> str:
    parts = [(memories, "memory", "memories"), (sessions, "session", "sessions")]
    return ", ".join(f"{count:,} {one if count == 1 else many}" for count, one, many in parts if count)


def _holdings(registry: Registry, store: str) -> str:
    return holdings(registry.memories(store), registry.sessions(store))


def _names_commit_of(workspace: Workspace, registry: Registry, store: str) -> bool:
    shas = registry.ask(store, _LAST_COMMIT)
    return any(git_line(workspace.root, "cat-file", "-t", "--end-of-options", sha) for sha in shas)


def _move(workspace: Workspace, store: str) -> Moved:
    registry, before = Registry(data_home()), workspace.project_id
    if not workspace.can_keep_id():
        raise LocatorError(
            f"{workspace.site.own_dir} or {registry.home} cannot be written from here, as in an agent's "
            "sandbox. Run the command in a terminal of your own."
        )
    after = choosing.move(registry, workspace.site, store)
    notes = ["Restart agents and editors that are open here, since they keep the store that they began with."]
    return Moved(
        _describe(registry, after, after), _describe(registry, before, after), notes * (after != before)
    )


def _describe(registry: Registry, store: str, current: str) -> Store:
    folder, notes = registry.folder(store), registry.checkouts(store)
    read = registry.folders_read(store)
    live = {note.folder for note in notes if note.is_live} | {one for one in read if _points_at(one, store)}
    database = folder / FILE_NAME
    times = [*map(registry.last_use, notes), (database if database.exists() else folder).stat().st_mtime]
    return Store(
        id=store,
        path=str(folder),
        checkouts=sorted(live),
        former_checkouts=sorted({*(note.folder for note in notes), *filter(_is_no_worktree, read)} - live),
        origins=sorted({note.origin for note in notes if note.origin and (note.is_live or not live)}),
        memories=registry.memories(store),
        sessions=registry.sessions(store),
        bytes=disk_use(folder),
        last_used=datetime.fromtimestamp(max(times), UTC).isoformat(timespec="seconds"),
        current=store == current,
    )


def _points_at(checkout: str, store: str) -> bool:
    pointers = (Path(checkout, own, POINTER) for own in (".git/locator", PLAIN_FOLDER))
    return next(filter(None, map(read_pointer, pointers)), None) == store


def _is_no_worktree(checkout: str) -> bool:
    return not os.path.isfile(f"{checkout}/.git")
