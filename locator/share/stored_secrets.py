"""Finds the secrets that were stored before the rules knew them. Nothing is changed here."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from locator.memory.entries import VERSION
from locator.memory.storing import excerpts, exchange
from locator.privacy.redact import secrets_in
from locator.sessions import queries
from locator.share.formats import wire
from locator.store.tombstones import SHORTEST_TEXT


@dataclass(frozen=True)
class StoredSecret:
    """Where one was first found. It holds nothing of the secret."""

    id: str
    kind: str
    """"turn", "session", "memory", "message" or "section"."""
    after: str
    """The few words before it."""
    scope: str = "project"
    """Or "global"."""


def stored_secrets(db: sqlite3.Connection, scope: str) -> dict[str, StoredSecret]:
    """By the text to forget."""
    found: dict[str, StoredSecret] = {}
    for id, kind, texts in _texts(db, scope):
        for secret in (secret for text in texts for secret in secrets_in(text)):
            if len(secret.text.strip()) >= SHORTEST_TEXT:
                found.setdefault(secret.text, StoredSecret(id, kind, secret.lead, scope))
    return found


def _texts(db: sqlite3.Connection, scope: str) -> Iterator[tuple[str, str, list[str]]]:
    for record in exchange.records_since(db):
        if record["type"] == VERSION:
            yield record["memory"], "memory", wire.texts_of(record)
    for one in excerpts.select(db, excerpts.alive()):
        yield one.id, one.kind, [one.title, one.text]
    for session in queries.session_records(db) if scope == "project" else ():
        for turn in queries.session_turns(db, session.agent, session.id):
            yield turn.id, "turn", wire.texts_of(wire.from_turn(turn))
        yield session.id, "session", wire.texts_of(wire.from_session(session))
