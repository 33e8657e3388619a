"""Texts that are searched with memories but never shared: sections of documents, and compacted messages."""

import json
import re
import sqlite3
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from locator.memory.entries import derived_id
from locator.memory.storing import ledger
from locator.search import words
from locator.search.corpus import text_key
from locator.sessions.times import DAY
from locator.store.cache import LISTED
from locator.store.tombstones import ForgottenTexts, Tombstone, tombstone

SECTION, MESSAGE = "section", "message"
EXCERPT = "excerpt"
"""The kind of their tombstones."""
MESSAGE_LIFE = 30 * DAY
_PIECE = re.compile(r"\S.{0,1500}(?=\n|\Z)|\S.{0,1500}(?=\s)|\S.{0,1500}", re.S)
COLUMNS = "id, kind, source, title, text, time"


class Excerpt(NamedTuple):
    id: str
    kind: str
    source: str
    """The document's memory, or the harness's name for the conversation."""
    title: str
    text: str
    time: float

    @property
    def searched(self) -> str:
        return f"{self.title}\n{self.text}" if self.kind == SECTION else self.text


def alive() -> str:
    """SQL over `excerpts`. What has expired or been removed is hidden at once, and deleted by `prune`."""
    return f"""iif(excerpts.kind = '{MESSAGE}', excerpts.time > {time.time() - MESSAGE_LIFE:.0f},
        source IN (SELECT id FROM memories WHERE status = 'accepted' AND pinned = 0 AND kind = 'doc'))"""


def select(db: sqlite3.Connection, where: str, *values: object) -> list[Excerpt]:
    return [Excerpt(*row) for row in db.execute(f"SELECT {COLUMNS} FROM excerpts WHERE {where}", values)]


def add(db: sqlite3.Connection, excerpts: Iterable[Excerpt]) -> None:
    mask = ForgottenTexts.of(db).mask
    for one in excerpts:
        if not tombstone(db, EXCERPT, one.id):
            one = one._replace(title=mask(one.title), text=mask(one.text), source=mask(one.source))
            remove(db, "id = ?", one.id)
            row = (*one, text_key(one.searched))
            number = db.execute("INSERT INTO excerpts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
            terms = " ".join(words.terms(one.searched))
            db.execute("INSERT INTO excerpt_words (rowid, terms) VALUES (?, ?)", (number, terms))
    ledger.touch(db)


def add_messages(db: sqlite3.Connection, conversation: str, messages: Iterable[tuple[str, str]]) -> None:
    """A long one is cut into pieces, so that each can be found."""
    from locator.sessions.storing.cleaning import clean_text  # noqa: PLC0415

    mask, now, pieces = ForgottenTexts.of(db).mask, time.time(), []
    conversation = clean_text(conversation)
    for role, text in messages:
        title = ", ".join(filter(None, (clean_text(role), conversation)))
        for piece in _PIECE.findall(mask(clean_text(text))):
            pieces.append(Excerpt(derived_id(title, piece), MESSAGE, conversation, title, piece.strip(), now))
    add(db, pieces)


def remove(db: sqlite3.Connection, where: str, *values: object) -> int:
    numbers = db.execute(f"SELECT n FROM excerpts WHERE {where}", values).fetchall()
    if numbers:
        db.executemany("DELETE FROM excerpt_words WHERE rowid = ?", numbers)
        db.executemany("DELETE FROM excerpts WHERE n = ?", numbers)
        ledger.touch(db)
    return len(numbers)


def prune(db: sqlite3.Connection) -> int:
    db.execute(
        "DELETE FROM documents WHERE memory NOT IN (SELECT id FROM memories WHERE status = 'accepted')"
    )
    return remove(db, f"NOT {alive()}")


def erase(db: sqlite3.Connection, stones: Sequence[Tombstone], cutoff: float, texts: ForgottenTexts) -> int:
    named = json.dumps([stone.key for stone in stones if stone.kind == EXCERPT])
    count = prune(db) + remove(db, f"id IN {LISTED} OR (kind = ? AND time < ?)", named, MESSAGE, cutoff)
    every = select(db, "1 ORDER BY n") if texts else []
    if holding := [one for one in every if texts.mask(whole := "\0".join(one[2:5])) != whole]:
        add(db, holding)
    return count + len(holding)
