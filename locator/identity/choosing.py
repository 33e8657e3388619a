"""Which store a checkout uses, when it is new, moved or copied, or its origin has changed."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from locator.git import git_line
from locator.identity import marks
from locator.identity.registry import (
    PLAIN_FOLDER,
    POINTER,
    Checkout,
    Registry,
    Site,
    read_pointer,
    written_in,
)

_NEW = ""
"""In place of the id of a store that is still to be made."""


def settle(registry: Registry, site: Site) -> str:
    """Chooses, and writes the choice down."""
    with _one_at_a_time(registry):
        if store := registry.settled(site):
            return store
        note = choose(registry, site)
        before = registry.checkout(note.store, note.folder) if note.store else None
        note = _save(registry, note)
        if before and note.origin not in ("", before.origin):
            _call_back(registry, note)
        return note.store


def move(registry: Registry, site: Site, store: str = _NEW) -> str:
    """The user's own choice: that store, or else a new one."""
    with _one_at_a_time(registry):
        note = choose(registry, site)
        return store if store and note.store == store else _save(registry, _moved(note, store)).store


def choose(registry: Registry, site: Site) -> Checkout:
    """Writes nothing. The `store` is empty where a new one is needed."""
    pointer = _pointer_of(site)
    if not (pointer and (store := read_pointer(pointer))):
        return _place_newcomer(registry, site, _describe(site))
    before = registry.checkout(store, written_in(pointer.parent) or site.folder)
    now = _describe(site, before.roots if before else None)._replace(store=store)
    if before is None:
        return now  # Nothing is known against its pointer.
    if before.folder == now.folder:
        now = now._replace(replaces=before.replaces, arrived=before.arrived)
    else:
        now = _with_predecessors(registry, site, now)
    if before.folder != now.folder and before.is_live:
        # A copy is like a second clone. Without an origin, nothing says that it is the same project.
        is_clone = now.origin and now.origin == _origin_now(before)
        return now._replace(joined=True) if is_clone else _moved(now, _store_of_origin(registry, now))
    now = now._replace(since=before.since, joined=before.joined, left=before.left)
    # A relative origin leads elsewhere after a move, and another spelling leads to the same place.
    has_new_origin = now.url != before.url and now.origin != before.origin
    return _follow_origin(registry, now, before) if has_new_origin else now


def _pointer_of(site: Site) -> Path | None:
    own, plain = site.own_dir / POINTER, site.root / PLAIN_FOLDER / POINTER
    if read_pointer(own):
        return own
    # From before a late `git init`. One that came with the repository is a stranger's.
    return plain if read_pointer(plain) and not git_line(site.root, "ls-files", PLAIN_FOLDER) else None


def _describe(site: Site, roots: list[str] | None = None) -> Checkout:
    url = marks.origin_url(site.root) if site.common_dir else ""
    return Checkout(
        store=_NEW,
        folder=site.folder,
        pointer=str(site.own_dir / POINTER),
        stamp=site.stamp(),
        url=marks.digest(marks.normal_origin(url)),
        origin=marks.origin_place(site.root) if url else "",
        roots=roots or marks.root_commits(site.root, site.common_dir, "--branches", "--remotes"),
        since=time.time(),
        joined=False,
        left=[],
        replaces=[],
        arrived=0.0,
    )


def _place_newcomer(registry: Registry, site: Site, now: Checkout) -> Checkout:
    notes = [note for store in registry.stores() if (note := registry.checkout(store, now.folder))]
    same = [note for note in notes if note.origin == now.origin and set(note.roots) & set(now.roots)]
    if same:  # It has lost its pointer, or was cloned again.
        last = max(same, key=registry.last_use)
        return last._replace(pointer=now.pointer, stamp=now.stamp, url=now.url)
    store = _store_of_origin(registry, now) or _store_without_notes(registry, site)
    return _with_predecessors(registry, site, now._replace(store=store, joined=bool(store)))


def _with_predecessors(registry: Registry, site: Site, now: Checkout) -> Checkout:
    others = [store for store in registry.stores() if store != now.store]
    notes = {store: note for store in others if (note := registry.checkout(store, now.folder))}
    earlier = [store for store in others if store in notes or str(site.root) in registry.folders_read(store)]
    times = list(map(registry.last_use, notes.values()))
    # Git writes this file when it makes a repository, and never again.
    if earlier and site.common_dir and (made := site.common_dir / "description").exists():
        times.append(made.stat().st_mtime)
    return now._replace(replaces=earlier, arrived=max(times, default=0.0))


def _follow_origin(registry: Registry, now: Checkout, before: Checkout) -> Checkout:
    """A repository that has moved looks like a template's clone that has become a project of its own.

    So the store goes with the checkout that began it, and any other leaves.
    """
    others = [one for one in registry.checkouts(now.store) if one.is_live and one.folder != now.folder]
    if now.origin and any(_origin_now(one) == now.origin for one in others):
        return now
    there = _store_of_origin(registry, now)
    if registry.is_empty(now.store):
        return _moved(now, there) if there or (others and before.origin) else now
    return now if not before.origin or min([now, *others], key=_seniority) is now else _moved(now, there)


def _call_back(registry: Registry, note: Checkout) -> None:
    """Clones that left for the origin which their store now has, and have stored nothing since."""
    for store in registry.stores():
        for other in registry.checkouts(store):
            went_ahead = other.origin == note.origin and other.left[-1:] == [note.store]
            if went_ahead and other.is_live and registry.is_empty(store):
                registry.save(_moved(other, note.store))


def _store_of_origin(registry: Registry, now: Checkout) -> str:
    """An address can be used again, so the history must not be another one."""
    found = []
    for store in registry.stores() if now.origin else ():
        notes = registry.checkouts(store)
        if store == now.store or not any(note.origin == now.origin for note in notes):
            continue
        live = [note for note in notes if note.is_live]
        first = min(live, key=_seniority) if live else max(notes, key=registry.last_use)
        if _origin_now(first) == now.origin and _may_share_history(first, now):
            found.append((not live, first.since if live else -registry.last_use(first), store))
    return min(found)[-1] if found else _NEW


def _store_without_notes(registry: Registry, site: Site) -> str:
    """One from a release that kept no notes, but a file for each origin that a store ever had."""
    candidates = [marks.digest(site.common_dir or site.root)]  # Where no pointer could be written.
    url = marks.origin_url(site.root) if site.common_dir else ""
    file = registry.home / "origins" / marks.digest(marks.normal_origin(url))
    if url and not marks.is_relative(url) and (store := read_pointer(file)):
        times = [one.stat().st_mtime_ns for one in file.parent.iterdir() if read_pointer(one) == store]
        candidates += [store] if file.stat().st_mtime_ns == max(times) else []
    return next((s for s in candidates if registry.folder(s).is_dir() and not registry.checkouts(s)), _NEW)


def _may_share_history(known: Checkout, now: Checkout) -> bool:
    if not (known.roots and now.roots) or set(known.roots) & set(now.roots):
        return True
    # Its history may have been rewritten since.
    common_dir = Path(known.pointer).parents[1]
    return known.is_live and bool(set(marks.root_commits(Path(known.folder), common_dir)) & set(now.roots))


def _origin_now(note: Checkout) -> str:
    """It may have changed since locator last ran there."""
    has_git = Path(note.pointer).parent.name != PLAIN_FOLDER
    return marks.origin_place(Path(note.folder)) if has_git and note.is_live else note.origin


def _seniority(note: Checkout) -> tuple[bool, float]:
    return note.joined, note.since


def _moved(note: Checkout, store: str) -> Checkout:
    return note._replace(
        store=store,
        since=time.time(),
        joined=bool(store),
        left=[one for one in dict.fromkeys([*note.left, note.store]) if one not in (store, _NEW)],
        replaces=[one for one in note.replaces if one != store],
        arrived=0.0 if store in note.replaces else note.arrived,
    )


def _save(registry: Registry, note: Checkout) -> Checkout:
    note = note._replace(store=note.store or os.urandom(8).hex())
    registry.save(note)
    return note


@contextmanager
def _one_at_a_time(registry: Registry) -> Iterator[None]:
    from filelock import FileLock  # noqa: PLC0415

    with FileLock(registry.lock):
        yield
