"""How far a request to forget reaches, in the project's store, the machine-wide one and other projects'."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from locator.identity.registry import Registry
from locator.memory.entries import VERSION
from locator.memory.storing import excerpts, ledger
from locator.memory.storing.copies import (
    Going,
    copies_elsewhere,
    copies_in,
    sessions_elsewhere,
    texts_of,
    tombstone_of,
)
from locator.memory.storing.state import History
from locator.search.phrases import Phrases
from locator.sessions.recalling.copies import TurnCopies
from locator.sessions.recalling.sources import Match
from locator.sessions.results import Copy
from locator.store.cache import LISTED
from locator.store.records import Records
from locator.store.tombstones import Tombstone
from locator.workspace import data_home


@dataclass(frozen=True)
class Reach:
    stones: dict[str, list[Tombstone]]
    """By scope: those that were asked for, and those of the copies that go too."""
    copies: list[Copy]
    agent_files: set[str]


def reach_of(
    stores: Mapping[str, Records],
    matches: Sequence[Match],
    stones: Sequence[Tombstone],
    text: str | None,
    *,
    confined: bool,
) -> Reach:
    """`stones` are those of `matches`, of a time and of `text`. Nothing is changed."""
    records, memories = stores["project"], _named_memories(stores, matches)
    pasts = [past for named in memories.values() for past in named]
    pieces = [stone.key for stone in stones if stone.kind == excerpts.EXCERPT]
    with records.reading() as db:
        turns = TurnCopies(db, stones)
        sessions = [id for (id,) in db.execute("SELECT id FROM sessions")]
        written = [one.text for one in excerpts.select(db, f"id IN {LISTED}", json.dumps(pieces))]
        written += [words for past in pasts for words in texts_of(past)]
        near = [one.session for past in pasts for one in past.versions.values()]
        copies = list(turns.copies(Phrases([*written, *turns.texts(typed_only=True)]), near))
    going = Going(
        Phrases([*written, *turns.texts()]),
        frozenset(turns.turns),
        frozenset(turn.session for turn in turns.turns.values()),
        memories,
        frozenset(pieces),
        text,
        keeps_memories=any(stone.kind == "before" for stone in stones),
    )
    more = turns.tombstones()
    for scope, store in stores.items():
        with store.reading() as db:
            found = list(copies_in(db, scope, going, records.replica))
        copies += found
        more += [tombstone_of(copy) for copy in found if not copy.command]
    registry = Registry(data_home())
    others = [] if confined else [store for store in registry.stores() if store != records.folder.name]
    copies += [
        copy for store in others for copy in sessions_elsewhere(registry, store, stones, text, sessions)
    ]
    if "global" in stores and (memories["global"] or text):
        copies += [copy for store in others for copy in copies_elsewhere(registry, store, going)]

    # A key gives a memory the same id in both stores, and only one of them may have been named.
    own, shared = ({past.shown.memory for past in memories[scope]} for scope in ("project", "global"))
    by_scope = {
        "project": [stone for stone in stones if stone.kind != VERSION or stone.key not in shared - own],
        "global": [stone for stone in stones if stone.kind != VERSION or stone.key in shared],
    }
    by_scope["project"] += [stones[0]._replace(kind=kind, key=key) for kind, key in more]
    return Reach(by_scope, copies, turns.files)


def _named_memories(stores: Mapping[str, Records], matches: Sequence[Match]) -> dict[str, list[History]]:
    """By scope. An id that both stores have means the project's."""
    found: dict[str, list[History]] = {"project": [], "global": []}
    for match in matches:
        for scope, store in stores.items():
            with store.reading() as db:
                named = "id = ?1 OR id = (SELECT memory FROM memory_entries WHERE id = ?1)"
                if pasts := ledger.histories(db, named, match.id):
                    found[scope] += pasts
                    break
    return found
