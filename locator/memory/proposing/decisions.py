"""Mines the user's conversations for what they decided. A turn is scored once, and waits for its place."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from locator.identity.people import People
from locator.memory.actor import TIDY
from locator.memory.entries import VERSION, Version, derived_id, from_dict
from locator.memory.proposing.anchoring import Fates, anchor_for
from locator.memory.proposing.statements import Statement, answered, statements_in
from locator.memory.reading.views import Viewer
from locator.search import words
from locator.search.rationale.wording import agrees, only_steers, telling_terms
from locator.sessions.queries import Edit
from locator.sessions.recalling.exchanges import Exchange, edits, exchange_around
from locator.sessions.short_ids import short_session
from locator.sessions.times import DAY, LATEST, iso
from locator.store.cache import LISTED
from locator.store.sqlite import meta, set_meta

MOST_WAITING = 20
"""With so many unanswered, no more are proposed."""
_BACKLOG = "mining backlog"
_PATIENCE = 14 * DAY
"""For so long, code that is not here may yet be written or merged."""
_LONGEST_YES = 60
_FEWEST_SHARED, _SHARED_PART = 4, 0.5
_MOST_EDITS = 150
_APPROVAL = """b.kind = 'result' AND b.ok AND EXISTS (
    SELECT 1 FROM blocks c WHERE c.call_id = b.call_id AND c.call_id != '' AND c.tool = 'ExitPlanMode')"""
_SOURCES = {
    "said": "you said so",
    "answered": "you answered so",
    "planned": "you approved this plan",
    "agreed": "you agreed to this",
}


@dataclass
class Backlog:
    """It holds no words, so there is nothing in it to forget."""

    read_to: int = 0
    """The number of the last turn that was scored."""
    scores: dict[str, float] = field(default_factory=dict)
    """Of the statements that are yet to be proposed, by "TURN:PLACE"."""
    not_before: dict[str, float] = field(default_factory=dict)
    """When to look again for the code of those that had none."""

    @classmethod
    def load(cls, db: sqlite3.Connection) -> "Backlog":
        return cls(**json.loads(meta(db, _BACKLOG) or "{}"))

    def save(self, db: sqlite3.Connection) -> None:
        set_meta(db, _BACKLOG, json.dumps(vars(self)))


class Miner:
    def __init__(
        self, db: sqlite3.Connection, backlog: Backlog, people: People, viewer: Viewer, fates: Fates
    ) -> None:
        self._db, self._backlog, self._people = db, backlog, people
        self._viewer, self._fates = viewer, fates

    def room(self) -> int:
        query = "SELECT count(*) FROM memories WHERE status = 'proposed' AND agent = ? AND session != ''"
        return max(0, MOST_WAITING - int(self._db.execute(query, [TIDY.agent]).fetchone()[0]))

    def drafts(self) -> Iterator[Version]:
        """The best first. Those that are taken or passed over leave the backlog."""
        self._score_new_turns()
        scores, not_before = self._backlog.scores, self._backlog.not_before
        earlier, now = self._proposed(), self._viewer.now
        for key in sorted(scores, key=scores.__getitem__, reverse=True):
            if not_before.get(key, 0.0) > now:
                continue
            score, (turn, _, place) = scores.pop(key), key.rpartition(":")
            not_before.pop(key, None)
            if not (found := self._statements(turn)[int(place) :]):
                continue
            statement, quoted = found[0]
            if any(_are_alike(one.text, statement.text) for one in earlier):
                continue
            query = "SELECT s.id, t.time FROM turns t JOIN sessions s ON s.n = t.session WHERE t.id = ?"
            session, time = self._db.execute(query, [turn]).fetchone()
            draft = Version(
                "",
                derived_id("correction", *words.terms(statement.text)),
                "lesson" if statement.standing else "decision",
                statement.text,
                session=session,
                turn=quoted,
                reason=f"{_SOURCES[statement.voice]} on {iso(time)[:10]}, "
                f"in session {short_session(session)}: `locator get {quoted[:8]}`",
            )
            if placed := self._anchored(draft, turn, time):
                earlier.append(placed)
                yield placed
            elif time > now - _PATIENCE:
                scores[key], not_before[key] = score, now + (now - time) / 2

    def _anchored(self, draft: Version, turn: str, time: float) -> Version | None:
        exchange, checkout = exchange_around(self._db, turn), self._viewer.checkout
        if not exchange:
            return None
        onwards = list(islice(self._edits_from(exchange, time), _MOST_EDITS))
        (ended,) = self._db.execute("SELECT ended FROM sessions WHERE n = ?", [exchange.session]).fetchone()
        if anchor := anchor_for(draft.text, onwards, min(exchange.end, ended + 1), self._fates, checkout):
            return replace(
                draft, kind="decision", anchors=(anchor,), branch=checkout.branch, commit=checkout.head
            )
        return draft if draft.kind == "lesson" else None

    def _edits_from(self, exchange: Exchange, time: float) -> Iterator[Edit]:
        """The rest of its session, then those that carried on: what one plans, the next often builds."""
        query = """SELECT s.n FROM sessions own JOIN sessions s ON s.n = own.n
            OR (s.replica, s.root, s.branch) = (own.replica, own.root, own.branch)
                AND s.started BETWEEN ?2 AND own.ended + ?3
            WHERE own.n = ?1 ORDER BY s.n != own.n, s.started"""
        for (session,) in self._db.execute(query, (exchange.session, time, DAY)).fetchall():
            turns = dict(self._db.execute("SELECT id, n FROM turns WHERE session = ?", [session]))
            yield from edits(
                self._db, replace(exchange, session=session, start=time, end=LATEST, turns=turns)
            )

    def _score_new_turns(self) -> None:
        (last,) = self._db.execute("SELECT coalesce(max(n), 0) FROM turns").fetchone()
        rows = self._db.execute(
            f"""SELECT DISTINCT t.id FROM turns t CROSS JOIN blocks b ON b.turn = t.n
            WHERE t.n > ? AND t.subagent = '' AND t.replica IN {LISTED}
                AND (b.kind = 'text' AND 'user' IN (t.role, b.origin) OR {_APPROVAL})""",
            (self._backlog.read_to, json.dumps(list(self._people.mine))),
        )
        for (turn,) in rows.fetchall():
            for place, (statement, _) in enumerate(self._statements(turn)):
                self._backlog.scores[f"{turn}:{place}"] = statement.score
        self._backlog.read_to = last

    def _statements(self, turn: str) -> list[tuple[Statement, str]]:
        """What a turn of the user's says or agrees to, each with the turn that has those words."""
        query = f"""SELECT t.role, b.origin, iif(b.kind = 'text', b.text, NULL)
            FROM turns t CROSS JOIN blocks b ON b.turn = t.n
            WHERE t.id = ? AND (b.kind = 'text' OR {_APPROVAL}) ORDER BY b.n"""
        found: list[tuple[list[Statement], str]] = []
        question = ""
        for role, origin, text in self._db.execute(query, [turn]).fetchall():
            if text is None:
                found += [(statements_in(plan, "planned"), id) for id, plan in self._said_before(turn)]
            elif origin != "user" and role != "user":
                question = text
            elif origin == "assistant":
                found.append((statements_in(text, "planned"), turn))
            elif origin != "user":
                continue
            elif question:
                found.append((answered(question, text), turn))
                question = ""
            elif _is_plain_yes(text):
                offers = [(id, said) for id, said in self._said_before(turn) if _is_one_offer(said)]
                found += [(statements_in(said, "agreed"), id) for id, said in offers]
            else:
                found.append((statements_in(text, "said"), turn))
        return [(one, id) for some, id in found for one in some]

    def _said_before(self, turn: str) -> list[tuple[str, str]]:
        """The last words before the turn, if they are the agent's."""
        query = """SELECT t.id, b.text, b.origin FROM turns yes CROSS JOIN turns t ON t.session = yes.session
            CROSS JOIN blocks b ON b.turn = t.n
            WHERE yes.id = ? AND t.subagent = '' AND (t.time, t.seq) < (yes.time, yes.seq) AND b.kind = 'text'
            ORDER BY t.time DESC, t.seq DESC, b.n DESC LIMIT 1"""
        rows = self._db.execute(query, [turn])
        return [(id, text) for id, text, origin in rows if origin == "assistant"]

    def _proposed(self) -> list[Version]:
        """Whatever the answer was."""
        query = """SELECT e.body FROM memory_entries e WHERE e.type = ?
            AND json_extract(e.body, '$.source') = ? AND json_extract(e.body, '$.turn') != ''"""
        entries = (from_dict(json.loads(body)) for (body,) in self._db.execute(query, (VERSION, TIDY.name)))
        return [one for one in entries if isinstance(one, Version)]


def _is_plain_yes(text: str) -> bool:
    return len(text) <= _LONGEST_YES and agrees(text) and only_steers(text) and not _picks(text)


def _picks(text: str) -> bool:
    return any(character.isdigit() or character == "?" for character in text)


def _is_one_offer(text: str) -> bool:
    """Where it lists alternatives, a yes does not say which it is for."""
    close = text.rstrip("*_ \n").rpartition("\n")[2]
    return "?" in close and " or " not in close and words.terms(text).count(words.stem("option")) < 2


def _are_alike(old: str, new: str) -> bool:
    """Also where one is a shorter telling, as an answer is of the plan that follows from it."""
    ours, theirs = telling_terms(old), telling_terms(new)
    needed = max(_FEWEST_SHARED, _SHARED_PART * min(len(ours), len(theirs)))
    return old in new or new in old or len(ours & theirs) >= needed
