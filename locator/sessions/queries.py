"""Reads stored conversations. Each function takes a connection from `Records.reading`."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from locator.sessions.model import Block
from locator.sessions.schema import SessionRecord, TurnRecord
from locator.sessions.times import LATEST
from locator.store.cache import LISTED

IN_ORDER = "ORDER BY t.time, t.seq, t.id"
_SESSION = "agent, id, root, branch, title, forked_from, owner, replica, version"
_JOINED = "blocks b CROSS JOIN turns t ON t.n = b.turn CROSS JOIN sessions s ON s.n = t.session"


class Edit(NamedTuple):
    agent: str
    session: str
    turn: str
    time: float
    path: str
    old_text: str
    new_text: str


def session_record(db: sqlite3.Connection, agent: str, session: str) -> SessionRecord | None:
    query = f"SELECT {_SESSION} FROM sessions WHERE id = ? AND agent = ?"
    row = db.execute(query, (session, agent)).fetchone()
    return SessionRecord(*row) if row else None


def session_records(db: sqlite3.Connection) -> list[SessionRecord]:
    """Also those without turns, which a merge has brought ahead of them."""
    return [SessionRecord(*row) for row in db.execute(f"SELECT {_SESSION} FROM sessions ORDER BY id, agent")]


def turns_by_id(db: sqlite3.Connection, ids: Iterable[str]) -> list[TurnRecord]:
    """In order of time. Ids that are not held are left out."""
    return list(turns_where(db, f"t.id IN {LISTED}", json.dumps(list(ids))))


def session_turns(
    db: sqlite3.Connection, agent: str, session: str, *, offset: int = 0, limit: int | None = None
) -> list[TurnRecord]:
    """In order, subagents' turns among them."""
    page = f"""t.n IN (
        SELECT n FROM turns t WHERE session = (SELECT n FROM sessions WHERE id = ? AND agent = ?)
        {IN_ORDER} LIMIT ? OFFSET ?)"""
    return list(turns_where(db, page, session, agent, -1 if limit is None else limit, offset))


def callers(db: sqlite3.Connection, agent: str, session: str, call_id: str) -> list[TurnRecord]:
    """The turns of a session that made a call."""
    condition = """s.id = ? AND s.agent = ? AND t.n IN (
        SELECT turn FROM blocks WHERE call_id != '' AND call_id = ? AND kind != 'result')"""
    return list(turns_where(db, condition, session, agent, call_id))


def turns_where(db: sqlite3.Connection, condition: str, *values: object) -> Iterator[TurnRecord]:
    """`condition` is SQL over `turns t` and `sessions s`."""
    rows = db.execute(
        f"""SELECT t.id, s.agent, s.id, t.role, t.time, t.seq, t.subagent, t.owner, t.replica, t.version,
            t.claim, b.kind, b.origin, b.text, b.tool, b.call_id, b.shell, b.path, b.old_text, b.ok
        FROM turns t CROSS JOIN sessions s ON s.n = t.session CROSS JOIN blocks b ON b.turn = t.n
        WHERE {condition} {IN_ORDER}, b.n""",
        values,
    )
    for head, group in groupby(rows, lambda row: row[:11]):
        id, agent, session, role, time, seq, *rest = head
        yield TurnRecord(id, agent, session, role, time, seq, tuple(_block(r[11:]) for r in group), *rest)


def edits(
    db: sqlite3.Connection, path: str | None = None, *, since: float = 0, until: float = LATEST
) -> list[Edit]:
    """Edits that did not fail, oldest first, of one path from the repository's root or of all."""
    rows = db.execute(
        f"""SELECT s.agent, s.id, t.id, b.time, b.path, b.old_text, b.text FROM {_JOINED}
        WHERE b.path != '' AND {"? IS NULL" if path is None else "b.path = ?"} AND b.time BETWEEN ? AND ?
        AND b.kind = 'edit' AND b.ok IS NOT 0 ORDER BY b.time, t.seq, b.n""",
        (path, since, until),
    )
    return [Edit(*row) for row in rows]


def _block(row: tuple[Any, ...]) -> Block:
    kind, origin, text, tool, call_id, shell, path, old_text, ok = row
    return Block(
        kind, origin, text, tool, call_id, bool(shell), path, old_text, None if ok is None else bool(ok)
    )
