"""Sessions and turns as people look at them."""

import json
import os
import sqlite3
from functools import partial

from locator.sessions import queries
from locator.sessions.model import Block
from locator.sessions.queries import IN_ORDER
from locator.sessions.recalling.sources import Filters, Match
from locator.sessions.results import Digest, Passage, Sessions, SessionSummary, SessionView, TurnView
from locator.sessions.schema import TurnRecord, session_key
from locator.sessions.short_ids import short_session
from locator.sessions.storing.digest import lacks_title, made_title, shorten, stored_digest
from locator.sessions.times import iso
from locator.store.records import Records

TITLE = "iif(s.title != '', s.title, s.request)"
TOUCHES = "b.path != '' AND (b.path = :file OR b.path BETWEEN :file || '/' AND :file || '0')"
_STARTS = "BETWEEN ?1 AND ?1 || x'f48fbfbf'"
_MOST_MATCHES = 6
_LABEL_SIZE = 60
_MOST_TOOL_TURNS = 6
"""Of the tool calls and results around a turn, so many are shown on each side."""


def session_filter(db: sqlite3.Connection, filters: Filters) -> tuple[str, dict[str, object]]:
    """SQL over `sessions s`, with its parameters."""
    conditions = ["s.turns", "s.ended >= :since"]
    if filters.agents:
        conditions.append("s.agent IN (SELECT value FROM json_each(:agents))")
    if filters.file:
        conditions.append(
            f"s.n IN (SELECT u.session FROM blocks b JOIN turns u ON u.n = b.turn WHERE {TOUCHES})"
        )
    values = {"since": filters.since, "agents": json.dumps(filters.agents), "file": filters.file}
    if filters.paths:
        held = (path for (path,) in db.execute("SELECT DISTINCT path FROM blocks WHERE path != ''"))
        values["paths"] = json.dumps(list(filter(filters.paths, held)))
        conditions.append(
            """s.n IN (SELECT u.session FROM blocks b JOIN turns u ON u.n = b.turn
            WHERE b.path != '' AND b.path IN (SELECT value FROM json_each(:paths)))"""
        )
    return " AND ".join(conditions), values


def list_sessions(db: sqlite3.Connection, filters: Filters, offset: int, limit: int | None) -> Sessions:
    condition, values = session_filter(db, filters)
    found = db.execute(
        f"SELECT n FROM sessions s WHERE {condition} ORDER BY ended DESC, id", values
    ).fetchall()
    page = found[offset : None if limit is None else offset + limit]
    return Sessions([summary(db, number) for (number,) in page], len(found))


def summary(db: sqlite3.Connection, number: int) -> SessionSummary:
    id, agent, title, started, ended, turns, branch, owner, parent = db.execute(
        f"""SELECT id, agent, {TITLE}, started, ended, turns, branch, owner, forked_from
        FROM sessions s WHERE n = ?""",
        (number,),
    ).fetchone()
    title = made_title(db, number) if lacks_title(db, number) else title
    twin = db.execute("SELECT 1 FROM sessions WHERE id = ? AND agent != ? AND turns", (id, agent)).fetchone()
    short = session_key(agent, id) if twin else short_id(db, id)
    return SessionSummary(id, agent, title, iso(started), iso(ended), turns, branch, owner, parent, short)


def short_id(db: sqlite3.Connection, session: str) -> str:
    beside = db.execute(
        "SELECT (SELECT max(id) FROM sessions WHERE id < ?1), (SELECT min(id) FROM sessions WHERE id > ?1)",
        (session,),
    ).fetchone()
    shared = max(len(os.path.commonprefix([session, other or ""])) for other in beside)  # noqa: RUF071
    return session[: max(shared + 1, len(short_session(session)))]


def digest_of(db: sqlite3.Connection, agent: str, session: str) -> Digest:
    query = "SELECT digest FROM sessions WHERE id = ? AND agent = ?"
    row = db.execute(query, (session, agent)).fetchone()
    return stored_digest(row[0]) if row else Digest()


def session_view(
    db: sqlite3.Connection, agent: str, session: str, offset: int, limit: int | None, file: str
) -> SessionView:
    (number,) = db.execute("SELECT n FROM sessions WHERE id = ? AND agent = ?", (session, agent)).fetchone()
    about = summary(db, number)
    if file:
        ids = _timeline(db, number, file)
        turns, total = (
            queries.turns_by_id(db, ids[offset : None if limit is None else offset + limit]),
            len(ids),
        )
    else:
        turns, total = queries.session_turns(db, agent, session, offset=offset, limit=limit), about.turns
    return SessionView(
        about, digest_of(db, agent, session), [turn_view(turn) for turn in turns], offset, total
    )


def _timeline(db: sqlite3.Connection, session: int, file: str) -> list[str]:
    """The turns that read or changed a file, each after the request and the remark that led to it."""
    rows = db.execute(
        f"""SELECT t.id, t.role = 'user' OR max(b.origin = 'user'), max(b.kind = 'text'), max({TOUCHES})
        FROM turns t CROSS JOIN blocks b ON b.turn = t.n
        WHERE t.session = :session GROUP BY t.n {IN_ORDER}""",
        {"session": session, "file": file},
    )
    ids: list[str] = []
    request = remark = ""
    for id, asked, said, touches in rows:
        if said:
            request, remark = (id, "") if asked else (request, id)
        if touches:
            ids += [request, remark, id]
    return list(dict.fromkeys(filter(None, ids)))


def turn_view(turn: TurnRecord) -> TurnView:
    return TurnView(turn.id, turn.role, iso(turn.time), turn.blocks, turn.subagent)


def matches(records: Records, prefix: str) -> list[Match]:
    """The turns and sessions of a store whose ids begin so."""
    with records.reading() as db:
        ids = db.execute(f"SELECT id FROM turns WHERE id {_STARTS} LIMIT {_MOST_MATCHES}", (prefix,))
        turns = queries.turns_by_id(db, [id for (id,) in ids])
    found = [
        Match(
            t.id,
            "turn",
            _label(_full_text(t.blocks)),
            partial(_open_turn, records, t),
            partial(_turn_stones, t),
        )
        for t in turns
    ]
    return found + [match for match, _, _ in session_matches(records, prefix)]


def session_matches(records: Records, prefix: str) -> list[tuple[Match, str, str]]:
    """Each with its agent and id. `AGENT:ID` tells apart two agents' sessions that have one id."""
    with records.reading() as db:
        named = f"OR s.agent || ':' || s.id {_STARTS} AND length(?1) > length(s.agent) + 1" * (":" in prefix)
        rows = db.execute(
            f"""SELECT agent, id, {TITLE} FROM sessions s WHERE turns AND (id {_STARTS} {named})
            ORDER BY id LIMIT {_MOST_MATCHES}""",
            (prefix,),
        ).fetchall()
    found = []
    for agent, id, title in rows:
        alone = id.startswith(prefix) and sum(row[1] == id for row in rows) == 1
        opened, stones = (
            partial(_open_session, records, agent, id),
            partial(_session_stones, records, agent, id),
        )
        name = id if alone else session_key(agent, id)
        found.append((Match(name, "session", _label(title), opened, stones), agent, id))
    return found


def _label(text: str) -> str:
    return shorten(" ".join(text.split()), _LABEL_SIZE)


def _turn_stones(turn: TurnRecord) -> list[tuple[str, str]]:
    """Its session's title too, which the agent may have made from it."""
    return [("turn", turn.id), ("title", session_key(turn.agent, turn.session))]


def _session_stones(records: Records, agent: str, session: str) -> list[tuple[str, str]]:
    """Its turns too, or a fork's copies of them would come back."""
    query = "SELECT t.id FROM turns t JOIN sessions s ON s.n = t.session WHERE s.id = ? AND s.agent = ?"
    with records.reading() as db:
        turns = [("turn", id) for (id,) in db.execute(query, (session, agent))]
    return [("session", session_key(agent, session)), *turns]


def _full_text(blocks: tuple[Block, ...]) -> str:
    return "\n\n".join(block.text for block in blocks if block.text)


def _open_session(records: Records, agent: str, session: str, around: int) -> Passage:
    with records.reading() as db:
        view = session_view(db, agent, session, 0, 0, "")
    about = view.session
    text = "\n\n".join(filter(None, (view.digest.request, view.digest.outcome)))
    note = f"`locator sessions show {about.short_id}` replays it."
    return Passage(
        session, "session", text, session, agent, about.started, about.title, about.owner, notes=[note]
    )


def _open_turn(records: Records, turn: TurnRecord, around: int) -> Passage:
    with records.reading() as db:
        number, title = db.execute(
            f"SELECT n, {TITLE} FROM sessions s WHERE id = ? AND agent = ?", (turn.session, turn.agent)
        ).fetchone()
        place = (number, turn.time, turn.seq, turn.id)
        earlier = "SELECT count(*) FROM turns WHERE session = ? AND (time, seq, id) < (?, ?, ?)"
        offset = db.execute(earlier, place).fetchone()[0]
        ids = [id for side in "<>" for id in _beside(db, place, turn.subagent, side, around)]
        turns = tuple(map(turn_view, queries.turns_by_id(db, [turn.id, *ids])))
    text, time = _full_text(turn.blocks), iso(turn.time)
    return Passage(turn.id, "turn", text, turn.session, turn.agent, time, title, turn.owner, turns, offset)


def _beside(
    db: sqlite3.Connection, place: tuple[object, ...], subagent: str, side: str, count: int
) -> list[str]:
    """The next `count` turns on one side in which something is said, and the nearest tool traffic."""
    order = "DESC" if side == "<" else "ASC"
    rows = db.execute(
        f"""SELECT id, EXISTS (SELECT 1 FROM blocks WHERE turn = t.n AND kind IN ('text', 'thinking'))
        FROM turns t WHERE session = ? AND (time, seq, id) {side} (?, ?, ?) AND subagent = ?
        ORDER BY time {order}, seq {order}, id {order}""",
        (*place, subagent),
    )
    ids = []
    for distance, (id, said) in enumerate(rows):
        if count <= 0:
            break
        if said or distance < _MOST_TOOL_TURNS:
            ids.append(id)
        count -= said
    return ids
