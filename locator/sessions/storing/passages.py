"""Cuts blocks into the passages that are searched, and keeps their keyword index."""

import re
import sqlite3
from collections.abc import Iterator

from locator.search import words
from locator.search.corpus import text_key
from locator.sessions.model import Block
from locator.sessions.storing.tools import is_own_call
from locator.store.sqlite import meta, set_meta

PASSAGE_SIZE = 560
"""In characters: about what the embedder reads."""
SAID = ("text", "thinking")
_TOOL_PASSAGES = 3
_VERSION = f"1 {words.VERSION}"
_BREAKS = (re.compile(r"\n\s*\n"), re.compile(r"\n"), re.compile(r"[.!?]\s|[。！？]"), re.compile(r"\s"))


def cut(text: str) -> Iterator[tuple[int, int]]:
    """Starts and ends, at paragraphs where it can, else at lines, sentences or words."""
    start = 0
    while len(text) - start > PASSAGE_SIZE:
        # The last two share what is left, so that no scrap stands alone.
        size = min(PASSAGE_SIZE, (len(text) - start) * 2 // 3)
        end = start + size
        for pattern in _BREAKS:
            if found := list(pattern.finditer(text, start + size // 2, end)):
                end = found[-1].end()
                break
        yield start, end
        start = end
    if text[start:].strip():
        yield start, len(text)


def index_block(db: sqlite3.Connection, turn: int, number: int, block: Block) -> None:
    said = block.kind in SAID
    if block.kind == "call" and is_own_call(block):
        return
    for count, (start, end) in enumerate(cut(block.text)):
        if not said and count == _TOOL_PASSAGES:
            break
        passage = block.text[start:end]
        if terms := words.terms(passage):
            row = (turn, number, start, end - start, text_key(passage) if said else None)
            added = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            table = "said_words" if said else "tool_words"
            db.execute(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", (added, " ".join(terms)))


def unindex_turn(db: sqlite3.Connection, turn: int) -> None:
    for table in ("said_words", "tool_words"):
        db.execute(f"DELETE FROM {table} WHERE rowid IN (SELECT n FROM passages WHERE turn = ?)", (turn,))
    db.execute("DELETE FROM passages WHERE turn = ?", (turn,))


def is_current(db: sqlite3.Connection) -> bool:
    return meta(db, "passages") in ("", _VERSION)


def make_current(db: sqlite3.Connection) -> None:
    """Cuts and indexes everything again if the rules for either have changed."""
    if not is_current(db):
        for table in ("said_words", "tool_words", "passages"):
            db.execute(f"DELETE FROM {table}")
        rows = db.execute("SELECT n, turn, kind, origin, text, tool, shell FROM blocks")
        for number, turn, kind, origin, text, tool, shell in rows:
            index_block(db, turn, number, Block(kind, origin, text, tool, shell=bool(shell)))
    set_meta(db, "passages", _VERSION)
