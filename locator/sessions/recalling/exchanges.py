"""An exchange: a request, and all that was said and done until the next. A bare "yes" starts none."""

import json
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from locator.search.rationale.wording import is_bare
from locator.sessions.queries import Edit
from locator.sessions.times import LATEST
from locator.store.cache import LISTED

_FARTHEST = 60
"""Blocks of speech on each side of the match, for an agent that worked alone for hours."""
_LONGEST_BARE = 300
_COMMITS = re.compile(r"\bgit\b[^\n|;&]*\scommit\b")


class Speech(NamedTuple):
    """A block that was said aloud."""

    number: int
    turn_number: int
    turn: str
    time: float
    role: str
    text: str
    typed: bool
    """A prompt, and not the user's pick among an agent's options."""

    @property
    def is_request(self) -> bool:
        return bool(self.typed and self.text) and not is_bare(self.text[:_LONGEST_BARE])


class Piece(NamedTuple):
    """One of the indexed passages of what was said or thought."""

    block: int
    start: int
    key: int
    terms: str


@dataclass(frozen=True)
class Exchange:
    session: int
    subagent: str
    start: float
    end: float
    speech: list[Speech]
    turns: dict[str, int]
    """The numbers of all its turns, by id."""


def exchange_around(db: sqlite3.Connection, turn: str) -> Exchange | None:
    """None for a turn that has just been forgotten."""
    query = "SELECT session, subagent, time, seq, id FROM turns WHERE id = ?"
    if not (place := db.execute(query, [turn]).fetchone()):
        return None
    turns: dict[str, int] = {}
    speech: list[Speech] = []
    start, end = place[2], LATEST
    for one in _outwards(db, place, "<="):
        turns[one.turn], start = one.turn_number, one.time
        if one.text:
            speech.insert(0, one)
            if one.is_request or len(speech) == _FARTHEST:
                break
    for one in _outwards(db, place, ">"):
        if one.is_request or len(speech) == 2 * _FARTHEST:
            end = one.time
            break
        turns[one.turn] = one.turn_number
        speech += [one] if one.text else []
    return Exchange(place[0], place[1], start, end, speech, turns)


def _outwards(db: sqlite3.Connection, place: tuple[object, ...], side: str) -> Iterator[Speech]:
    """A turn in which nothing was said comes without text."""
    order = "ASC" if side == ">" else "DESC"
    rows = db.execute(
        f"""SELECT b.n, t.n, t.id, t.time, b.origin, coalesce(b.text, ''), t.role = 'user'
        FROM turns t LEFT JOIN blocks b ON b.turn = t.n AND b.kind = 'text'
        WHERE t.session = ? AND t.subagent = ? AND (t.time, t.seq, t.id) {side} (?, ?, ?)
        ORDER BY t.time {order}, t.seq {order}, t.id {order}, b.n {order}""",
        place,
    )
    return map(Speech._make, rows)


def pieces(db: sqlite3.Connection, exchange: Exchange) -> list[Piece]:
    query = f"""SELECT p.block, p.start, p.key, w.terms
        FROM passages p CROSS JOIN said_words w ON w.rowid = p.n
        WHERE p.turn IN {LISTED} AND p.key IS NOT NULL ORDER BY p.n"""
    return list(map(Piece._make, db.execute(query, [json.dumps(list(exchange.turns.values()))])))


def edits(db: sqlite3.Connection, exchange: Exchange) -> list[Edit]:
    """Those that did not fail, oldest first, with those of the subagents that it set to work."""
    rows = db.execute(
        f"""SELECT s.agent, s.id, t.id, b.time, b.path, b.old_text, b.text
        FROM sessions s CROSS JOIN turns t ON t.session = s.n CROSS JOIN blocks b ON b.turn = t.n
        WHERE s.n = ? AND t.time BETWEEN ? AND ? AND (t.n IN {LISTED} OR (t.subagent != '' AND ? = ''))
            AND b.kind = 'edit' AND b.ok IS NOT 0
        ORDER BY t.time, t.seq, b.n""",
        (
            *(exchange.session, exchange.start, exchange.end),
            *(json.dumps(list(exchange.turns.values())), exchange.subagent),
        ),
    )
    return [Edit(*row) for row in rows]


def was_committed(db: sqlite3.Connection, exchange: Exchange, last_edit: float) -> bool:
    """Whether the agent went on to commit, before it wrote anything else."""
    rows = db.execute(
        """SELECT b.kind, substr(b.text, 1, 1000) FROM turns t CROSS JOIN blocks b ON b.turn = t.n
        WHERE t.session = ? AND t.time > ? AND b.ok IS NOT 0 AND (b.kind = 'edit' OR b.shell)
        ORDER BY t.time, t.seq, t.id""",
        (exchange.session, last_edit),
    )
    return any(_COMMITS.search(text) for _, text in takewhile(lambda row: row[0] != "edit", rows))
