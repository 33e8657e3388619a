"""Which memories and archived messages hold what is being forgotten, and which of them may go with it."""

import json
import os
import shlex
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

from locator.identity.registry import Registry
from locator.memory.entries import VERSION, Version, derived_id
from locator.memory.kinds import DOCUMENT
from locator.memory.storing import excerpts, ledger
from locator.memory.storing.state import History
from locator.search.phrases import Phrases
from locator.sessions.results import Copy
from locator.store.cache import LISTED
from locator.store.records import FILE_NAME
from locator.store.sqlite import open_read_only
from locator.store.tombstones import Tombstone

_REUSES = 8
"""How often a key may have been forgotten and used again, and its copy still be recognised."""


@dataclass(frozen=True)
class Going:
    """What is being forgotten."""

    phrases: Phrases
    turns: frozenset[str]
    sessions: frozenset[str]
    """Of those turns."""
    memories: dict[str, list[History]]
    """By scope."""
    excerpts: frozenset[str]
    text: str | None
    keeps_memories: bool
    """Forgetting by age only names them."""


def copies_in(db: sqlite3.Connection, scope: str, going: Going, replica: str) -> Iterator[Copy]:
    """Those without a command go too. What a person wrote or accepted, or a teammate holds, is only named."""
    named = {past.shown.memory for past in going.memories[scope]}
    for past in ledger.histories(db, "kind != ? ORDER BY time", DOCUMENT):
        if past.shown.memory not in named and (reason := _relation(past, scope, going)):
            ours = all(version.replica == replica for version in past.versions.values())
            goes = scope == "project" and ours and _is_mere_copy(past, going)
            yield _copy(past, scope, reason, "" if goes else f"locator forget {past.shown.id[:8]}")
    for one in excerpts.select(db, excerpts.alive()) if going.phrases else ():
        if one.id in going.excerpts:
            continue
        if one.kind == excerpts.MESSAGE and going.phrases.contain(one.text):
            yield Copy(one.id, one.kind, "repeats it")
        elif going.phrases.quoted_in(one.text):
            yield Copy(one.id, one.kind, "has its words", f"locator forget {one.id[:8]}")


def copies_elsewhere(registry: Registry, store: str, going: Going) -> list[Copy]:
    """In another project's store, which is only read: the originals of machine-wide memories."""
    found = []
    with suppress(sqlite3.Error), closing(open_read_only(registry.folder(store) / FILE_NAME)) as db:
        promoted = "id IN (SELECT memory FROM memory_entries WHERE json_extract(body, '$.promote'))"
        for past in ledger.histories(db, promoted):
            if _is_original(past, going):
                reason, what = "is its original", past.shown.id[:8]
            elif going.text and any(going.text in text for text in texts_of(past)):
                reason, what = "holds the text, and was made machine-wide", "--text"
            else:
                continue
            found.append(_copy(past, f"project {store}", reason, _forgetting_in(registry, store, what)))
    return found


def sessions_elsewhere(
    registry: Registry, store: str, stones: Sequence[Tombstone], text: str | None, own_sessions: Sequence[str]
) -> Iterator[Copy]:
    """A session that changed several projects is in the store of each."""
    whole, turns = (
        json.dumps([one.key for one in stones if one.kind == kind]) for kind in ("session", "turn")
    )
    query = f"SELECT id FROM sessions WHERE agent || ':' || id IN {LISTED}"
    found = [(id, "session", id) for id in registry.ask(store, query, whole)]
    query = f"""SELECT t.id FROM turns t JOIN sessions s ON s.n = t.session
        WHERE t.id IN {LISTED} AND s.agent || ':' || s.id NOT IN {LISTED}"""
    found += [(id, "turn", id) for id in registry.ask(store, query, turns, whole)]
    if text:
        query = f"""SELECT DISTINCT s.id FROM sessions s CROSS JOIN turns t ON t.session = s.n
            CROSS JOIN blocks b ON b.turn = t.n WHERE s.id IN {LISTED} AND instr(b.text, ?)"""
        found += [
            (id, "session", "--text") for id in registry.ask(store, query, json.dumps(own_sessions), text)
        ]
    for id, kind, what in found:
        yield Copy(id, kind, "is stored there too", _forgetting_in(registry, store, what), f"project {store}")


def _forgetting_in(registry: Registry, store: str, what: str) -> str:
    live = [note.folder for note in registry.checkouts(store) if note.is_live]
    root = next(filter(os.path.isdir, live or registry.folders_read(store)), "CHECKOUT")
    return shlex.join(["locator", "-C", root, "forget", what])


def tombstone_of(copy: Copy) -> tuple[str, str]:
    return excerpts.EXCERPT if copy.kind == excerpts.MESSAGE else VERSION, copy.id


def texts_of(past: History) -> set[str]:
    versions = (one for one in past.versions.values() if one.kind != DOCUMENT)
    return {text for one in versions for text in (one.text, one.why) if text}


def _copy(past: History, scope: str, reason: str, command: str) -> Copy:
    kind = "proposal" if past.status(past.shown) == "proposed" else past.shown.kind
    return Copy(past.shown.memory, kind, reason, command, scope)


def _relation(past: History, scope: str, going: Going) -> str:
    if scope == "project" and _is_original(past, going):
        return "is its original"
    if scope == "global" and any(_was_promoted(one, past) for one in going.memories["project"]):
        return "is its machine-wide copy"
    if any(one.shown.memory == past.shown.memory for named in going.memories.values() for one in named):
        return "has the same key"
    if any(one.turn in going.turns for one in past.versions.values()):
        return "was taken from it"
    texts = texts_of(past) | {one.reason for one in past.versions.values() if one.merged_into}
    phrases = going.phrases
    return "has its words" * any(phrases.quoted_in(text) or phrases.contain(text) for text in texts)


def _is_original(past: History, going: Going) -> bool:
    return any(_was_promoted(past, copy) for copy in going.memories["global"])


def _was_promoted(original: History, copy: History) -> bool:
    return any(one.promote and copy.shown.memory in _copy_ids(one) for one in original.versions.values())


def _copy_ids(version: Version) -> Iterator[str]:
    """As `Writer.adopt` and `keyed_id` choose them."""
    key = version.key or f"from {version.memory}"
    id = derived_id(version.kind, key.casefold() if version.kind == "fact" else key)
    for _ in range(_REUSES):
        yield id
        id = derived_id(id)


def _is_mere_copy(past: History, going: Going) -> bool:
    versions = past.versions.values()
    if _is_original(past, going) and all(one.state == "moved" for one in versions):
        return not past.waiting  # Only the form in which it passed the review.
    if going.keeps_memories or any(past.source(one).startswith("user") for one in versions):
        return False
    return all(
        one.turn in going.turns or (one.session in going.sessions and going.phrases.contain(one.text))
        for one in versions
    )
