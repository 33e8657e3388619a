"""Chooses the few turns that explain an edit: the request that led to it, and what the agent said of it."""

import math
import re
import sqlite3
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from locator.history.explaining.stretch import best_passage
from locator.history.linking.writes import SessionKey
from locator.history.results import Quote, QuoteKind
from locator.search.words import STOP_WORDS, terms

_REQUEST_SIZE = 1200
_MAX_REQUESTS_BACK = 6
_MAX_TASKS_BACK = 20
_MAX_REMARKS = 60
_MIN_REQUEST_TERMS = 2
_MIN_REMARK_TERMS = 5
# Words that steer the work without saying what it is.
_STEERING_WORDS = """yes yeah yep yup y ok okay k sure please pls continue go ahead on proceed do done fix
    fixes apply implement make let lets now that's sounds looks good great fine nice cool thanks thank
    lgtm right correct agreed no not all both option one two three first second last try again retry keep
    going next commit push pr change changes plan approach way just also add up about same too else any
    anything think like want need see d ll m re ve suggestion suggestions recommended recommendation issue
    issues thing things item items number address work start open create run test tests lint use subagent
    subagents execute executing"""
_STEERING = frozenset(terms(" ".join([_STEERING_WORDS, *STOP_WORDS])))

_AGREEING = re.compile(r"\W*(?:yes|yeah|yep|ok|okay|sure|go|do|let'?s|sounds|option|agreed?)\b", re.I)

_CONTEXT_WORTH = 0.5
_TERMS_FOR_A_FULL_SCORE = 12
_LEAST_TOTAL_WEIGHT = 2.0
_NEARNESS_WEIGHT = 1.0
_PROPOSAL_BONUS = 0.8
_CLOSING_BONUS = 0.2
_THINKING_PENALTY = 0.25
_LEAST_SECOND_WORTH = 0.9
_SECOND_REMARK = 0.6
"""A second remark is quoted if it scores this share of the first."""

_TURNS = """SELECT t.id, t.role, t.subagent, t.time, b.origin, b.kind, b.text
    FROM turns t LEFT JOIN blocks b ON b.turn = t.n AND b.kind IN ('text', 'thinking')
    WHERE t.session = (SELECT n FROM sessions WHERE id = ? AND agent = ?) ORDER BY t.time, t.seq, t.id, b.n"""


@dataclass(frozen=True)
class Said:
    turn: str
    text: str
    origin: str
    opens: bool
    """It gives the agent a task: the user's words, or a plan that the user approved."""
    thinking: bool
    subagent: str

    @cached_property
    def words(self) -> set[str]:
        return _telling_terms(self.text)


class Dialogue:
    """What was said in one session."""

    def __init__(self, db: sqlite3.Connection, session: SessionKey) -> None:
        self._said: list[Said] = []
        self._places: dict[str, tuple[int, str]] = {}
        self._times: list[tuple[float, str]] = []
        for turn, role, subagent, time, origin, kind, text in db.execute(_TURNS, (session.id, session.agent)):
            if text:
                opens = not subagent and "user" in (role, origin)
                self._said.append(Said(turn, text, origin, opens, kind == "thinking", subagent))
            self._places[turn] = len(self._said), subagent
            self._times.append((time, turn))

    def turn_before(self, time: float) -> str:
        """The last turn by then, or else the last of all."""
        return next((turn for when, turn in reversed(self._times) if when <= time), self._times[-1][1])

    def request_for(self, turn: str) -> int:
        """Where the request that led to a turn stands, past a bare "yes". -1 where there is none."""
        asked = [at for at in range(self._places[turn][0]) if self._said[at].opens][::-1][:_MAX_REQUESTS_BACK]
        telling = (at for at in asked if len(self._said[at].words) >= _MIN_REQUEST_TERMS)
        return next(telling, asked[0] if asked else -1)

    def request_text(self, turn: str) -> str:
        at = self.request_for(turn)
        return self._said[at].text[:_REQUEST_SIZE] if at >= 0 else ""

    def explain(self, turn: str, lines: str, context: str, remarks: int) -> list[Quote]:
        """The request behind a turn and up to so many remarks, in the order spoken.

        `lines` are the code asked about, and `context` is what stands around them and their commit's subject.
        """
        wanted = dict.fromkeys(_telling_terms(context), _CONTEXT_WORTH) | dict.fromkeys(
            _telling_terms(lines), 1.0
        )
        start = self.request_for(turn)
        requests = [*self._larger_task(start, wanted.keys()), start] if start >= 0 else []
        bonus = self._remarks(turn, start)
        weights = self._weights(wanted, [*bonus, *requests])
        room = max(1, remarks + 1 - max(1, len(requests)))
        worded = [at for at in bonus if len(self._said[at].words) >= _MIN_REMARK_TERMS] or list(bonus)
        passages = {at: _best_passage(self._said[at], weights) for at in (*worded, *requests)}
        scores = {
            at: passages[at][0] + bonus[at] - _THINKING_PENALTY * self._said[at].thinking for at in worded
        }
        chosen: dict[str, int] = {}
        for at in sorted(scores, key=scores.__getitem__, reverse=True):
            adds = passages[at][0] >= _LEAST_SECOND_WORTH and scores[at] >= _SECOND_REMARK * max(
                scores.values()
            )
            if not chosen or (len(chosen) < room and adds):
                chosen.setdefault(self._said[at].turn, at)
        return [passages[at][1] for at in sorted([*requests, *chosen.values()])]

    def _larger_task(self, start: int, wanted: Set[str]) -> list[int]:
        """Where the last request only says how to go about it, the earlier one that names the matter."""
        if self._said[start].words & wanted:
            return []
        asked = [at for at in range(start) if self._said[at].opens][::-1][:_MAX_TASKS_BACK]
        return [at for at in asked if len(self._said[at].words & wanted) >= _MIN_REQUEST_TERMS][:1]

    def _remarks(self, turn: str, start: int) -> dict[int, float]:
        """What the agent said between the request and the turn, and when it was done, each with a bonus."""
        place, subagent = self._places[turn]
        end = next((at for at in range(place, len(self._said)) if self._said[at].opens), len(self._said))
        said = self._said
        theirs = [
            at for at in range(start + 1, end) if not said[at].opens and said[at].subagent in ("", subagent)
        ]
        earlier = [at for at in theirs if at < place][::-1]
        bonus = {at: _NEARNESS_WEIGHT / (1 + steps) for steps, at in enumerate(earlier[:_MAX_REMARKS])}
        for at in range(max(start, 1), place):
            agreed = said[at].opens and (at > start or _AGREEING.match(said[at].text))
            if agreed and not said[at - 1].opens and not said[at - 1].subagent:
                bonus[at - 1] = bonus.get(at - 1, 0) + _PROPOSAL_BONUS
        if closing := [at for at in theirs if at >= place and not said[at].thinking][-1:]:
            bonus[closing[0]] = _CLOSING_BONUS
        return bonus

    def _weights(self, wanted: dict[str, float], places: Sequence[int]) -> dict[str, float]:
        """The code's terms, each worth less the more remarks use it. The best dozen make up 1."""
        uses = Counter(term for at in places for term in self._said[at].words & wanted.keys())
        weights = {term: wanted[term] / math.sqrt(count) for term, count in uses.items()}
        total = max(sum(sorted(weights.values())[-_TERMS_FOR_A_FULL_SCORE:]), _LEAST_TOTAL_WEIGHT)
        return {term: weight / total for term, weight in weights.items()}


def _best_passage(said: Said, weights: dict[str, float]) -> tuple[float, Quote]:
    text = said.text.strip()
    score, passage = best_passage(text, weights, is_request=said.opens and said.origin == "user")
    kind: QuoteKind = "request" if said.origin == "user" else "plan" if said.opens else "remark"
    return score, Quote(said.turn, said.origin, passage, passage != text, kind)


def _telling_terms(text: str) -> set[str]:
    return {term for term in terms(text) if term not in _STEERING and not term.isdigit()}
