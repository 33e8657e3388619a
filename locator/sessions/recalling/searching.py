"""A store's turns as a source for `recall`, and as a corpus for the embedder."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from locator.search import words
from locator.search.corpus import Corpus
from locator.search.fusion import Candidate, TermCounts, count_terms
from locator.search.rationale.wording import wording
from locator.sessions.recalling.sources import Filters, RecallSource, Request
from locator.sessions.recalling.views import TITLE, session_filter
from locator.sessions.results import Neighbour, RecallHit
from locator.sessions.storing.digest import shorten
from locator.sessions.times import iso
from locator.store.cache import LISTED
from locator.store.records import Records

ROLES = ("user", "assistant", "tool")
BOOSTS = {"text": 1.0, "thinking": 0.9, "call": 0.6, "edit": 0.55, "result": 0.55}
SUBAGENT_BOOST = 0.8
REMARK_BOOST = 0.7
"""For "Let me look at the tests", which has a subject's words and says nothing of it."""
QUESTION_BOOST = 0.95
_REMARK_SIZE = 200
_SESSION_SHARE = 4
_TOOL_TERMS = 2
_TOOL_SHARE = 4
"""One candidate from tool traffic for so many from what was said."""
_NEIGHBOUR_SIZE = 240
_FARTHEST = 60
_PROMPTS_BACK = 3
_TELLING_PROMPT = 25

_PASSAGE = "substr(b.text, p.start + 1, p.size)"
_JOINS = """CROSS JOIN blocks b ON b.n = p.block CROSS JOIN turns t ON t.n = p.turn
    CROSS JOIN sessions s ON s.n = t.session"""


def turn_source(records: Records) -> RecallSource:
    return RecallSource(
        ("turn", *ROLES), partial(_candidates, records), partial(_counts, records), turn_corpus(records)
    )


def turn_corpus(records: Records) -> Corpus:
    """What people and agents said and thought. Tool traffic is searched by keyword alone."""

    def version() -> str:
        query = """SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'turns'),
            (SELECT total(turns) FROM sessions), (SELECT value FROM meta WHERE name = 'passages')"""
        with records.reading() as db:
            return str(db.execute(query).fetchone())

    def keys() -> list[int]:
        query = """SELECT p.key FROM passages p JOIN turns t ON t.n = p.turn JOIN blocks b ON b.n = p.block
            WHERE p.key IS NOT NULL ORDER BY t.subagent != '' OR b.kind != 'text', t.time DESC"""
        with records.reading() as db:
            return [key for (key,) in db.execute(query)]

    def texts(wanted: Sequence[int]) -> dict[int, str]:
        query = (
            f"SELECT p.key, {_PASSAGE} FROM passages p JOIN blocks b ON b.n = p.block WHERE p.key IN {LISTED}"
        )
        with records.reading() as db:
            return dict(db.execute(query, (json.dumps(list(wanted)),)))

    return Corpus("conversations", records.folder / "vectors" / "conversations", version, keys, texts)


def _counts(records: Records, terms: Sequence[str]) -> TermCounts:
    with records.reading() as db:
        return count_terms(db, "said_words", terms)


def roles(filters: Filters) -> Sequence[str]:
    return [role for role in ROLES if role in filters.kinds or "turn" in filters.kinds] or ROLES


def _turn_filter(db: sqlite3.Connection, filters: Filters) -> tuple[str, dict[str, object]]:
    if filters == Filters():
        return "", {}
    condition, values = session_filter(db, filters)
    condition += " AND t.time >= :since AND b.origin IN (SELECT value FROM json_each(:roles))"
    return f"AND {condition}", values | {"roles": json.dumps(roles(filters))}


def _searches(db: sqlite3.Connection, request: Request) -> Iterator[tuple[str, str, int]]:
    if not request.terms:
        return
    any_term = words.match_expression(request.terms)
    yield "said_words", any_term, request.limit
    if "tool" in request.filters.kinds:
        yield "tool_words", any_term, request.limit
        return
    # Tool traffic is vast and seldom the answer, so it must have the weightiest terms that any of it has.
    probe = "SELECT 1 FROM tool_words WHERE tool_words MATCH ? LIMIT 1"
    held = (term for term in request.terms if db.execute(probe, (words.match_expression([term]),)).fetchone())
    if needed := list(islice(held, _TOOL_TERMS)):
        yield "tool_words", words.match_expression(needed, "AND"), request.limit // _TOOL_SHARE


def _best(db: sqlite3.Connection, table: str, condition: str, values: dict[str, object]) -> list[int]:
    """The best keyword matches, of which no session, nor its subagents, may take more than a share."""
    joins = f"CROSS JOIN passages p ON p.n = {table}.rowid {_JOINS}" if condition else ""
    query = f"""WITH best AS (
            SELECT {table}.rowid AS n, bm25({table}) AS score FROM {table} {joins}
            WHERE {table} MATCH :match {condition} ORDER BY score LIMIT :limit * {_SESSION_SHARE}
        ), placed AS (
            SELECT best.*, row_number() OVER (PARTITION BY t.session, t.subagent = '' ORDER BY score) AS place
            FROM best CROSS JOIN passages p ON p.n = best.n CROSS JOIN turns t ON t.n = p.turn
        ) SELECT n FROM placed WHERE place * {_SESSION_SHARE} <= :limit ORDER BY score LIMIT :limit"""
    return [n for (n,) in db.execute(query, values)]


def _worth(text: str, kind: str, origin: str) -> float:
    """How likely a passage is to answer anything, whatever the subject."""
    if len(text) < _REMARK_SIZE and origin == "assistant" and wording(text) & {"chatter", "lead_in"}:
        return BOOSTS[kind] * REMARK_BOOST
    return BOOSTS[kind] * (QUESTION_BOOST if text.endswith("?") else 1)


def _candidates(records: Records, request: Request) -> Iterator[Candidate[RecallHit]]:
    with records.reading() as db:
        condition, values = _turn_filter(db, request.filters)
        found: list[int] = []
        for table, match, limit in _searches(db, request):
            found += _best(db, table, condition, values | {"match": match, "limit": limit})
        near = db.execute(f"SELECT n FROM passages WHERE key IN {LISTED}", (json.dumps(request.keys),))
        found += [n for (n,) in near]
        rows = db.execute(
            f"""SELECT t.id, {_PASSAGE}, s.id, s.agent, t.time, b.origin, b.kind, {TITLE}, t.owner, p.key,
                t.subagent, t.seq, p.size < length(b.text), (SELECT terms FROM said_words WHERE rowid = p.n)
            FROM passages p {_JOINS} WHERE p.n IN (SELECT value FROM json_each(:found)) {condition}""",
            values | {"found": json.dumps(found)},
        ).fetchall()
    for id, text, session, agent, time, origin, kind, title, owner, *rest in rows:
        key, subagent, seq, clipped, terms = rest
        hit = RecallHit(
            id,
            "turn",
            text.strip(),
            session,
            agent,
            iso(time),
            0,
            origin,
            kind,
            title,
            owner,
            clipped=bool(clipped),
        )
        boost = _worth(hit.text, kind, origin) * (SUBAGENT_BOOST if subagent else 1)
        yield Candidate(id, hit, text, key, time, f"{agent}:{session}", boost, place=seq, terms=terms)


def with_neighbours(records: Records, hits: list[RecallHit]) -> list[RecallHit]:
    with records.reading() as db:
        return [replace(hit, before=_before(db, hit), after=_after(db, hit)) for hit in hits]


def _before(db: sqlite3.Connection, hit: RecallHit) -> Neighbour | None:
    """What a prompt replies to; for anything else, the prompt that led to it, past a bare "yes"."""
    earlier = _spoken(db, hit.id, "<")
    if hit.role == "user":
        return next(earlier, None)
    prompts = list(islice((turn for turn in earlier if turn.role == "user"), _PROMPTS_BACK))
    return next(
        (turn for turn in prompts if len(turn.text) >= _TELLING_PROMPT), prompts[0] if prompts else None
    )


def _after(db: sqlite3.Connection, hit: RecallHit) -> Neighbour | None:
    """The agent's last word before the next prompt, which is its answer; or else that prompt."""
    answer = None
    for turn in _spoken(db, hit.id, ">"):
        if turn.role == "user":
            return answer or turn
        answer = turn
    return answer


def _spoken(db: sqlite3.Connection, turn: str, side: str) -> Iterator[Neighbour]:
    """Outwards from a turn."""
    place = db.execute("SELECT session, time, seq, id, subagent FROM turns WHERE id = ?", (turn,)).fetchone()
    order = "DESC" if side == "<" else "ASC"
    rows = db.execute(
        f"""SELECT t.id, b.origin, substr(b.text, 1, {_NEIGHBOUR_SIZE + 1})
        FROM turns t CROSS JOIN blocks b ON b.turn = t.n
        WHERE t.session = ? AND (t.time, t.seq, t.id) {side} (?, ?, ?) AND t.subagent = ? AND b.kind = 'text'
        ORDER BY t.time {order}, t.seq {order}, t.id {order} LIMIT {_FARTHEST}""",
        place or (None,) * 5,
    )
    return (Neighbour(id, role, shorten(text, _NEIGHBOUR_SIZE)) for id, role, text in rows)
