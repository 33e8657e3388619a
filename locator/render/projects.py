"""The stores on this machine, as text."""

from datetime import datetime

from locator.identity.results import Moved, Projects, Store
from locator.store.projects import holdings


def render_stores(stores: Projects) -> str:
    return "\n".join(line for store in stores.projects for line in _lines(store))


def render_moved(moved: Moved) -> str:
    now, before = moved.project, moved.previous
    if now.id == before.id:
        return f"This checkout uses the store {now.id} already."
    return (
        f"This checkout uses the store {now.id} ({_held(now)}).\n"
        f"The store {before.id} ({_held(before)}) is as it was.\n"
        f"To go back: `locator projects adopt {before.id}`."
    )


def _lines(store: Store) -> list[str]:
    used = datetime.fromisoformat(store.last_used).astimezone()
    facts = f"{_held(store)}; {store.bytes / 1e6:.1f} MB; last used {used:%Y-%m-%d %H:%M}"
    places = [*store.checkouts, *(f"{folder} (formerly)" for folder in store.former_checkouts)]
    details = [*(places or ["no checkout is known"]), *(f"origin {origin}" for origin in store.origins)]
    return [f"{'*' if store.current else ' '} {store.id}  {facts}", *(f"    {line}" for line in details)]


def _held(store: Store) -> str:
    return holdings(store.memories, store.sessions) or "empty"
