"""Chooses the few turns that explain an edit: the request that led to it, and what the agent said of it."""

import math
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from locator.history.results import Quote
from locator.history.writes import SessionKey
from locator.search.words import STOP_WORDS, terms

QUOTE_SIZE = 420
_REQUEST_SIZE = 1200
_MAX_REQUESTS_BACK = 6
_MAX_REMARKS = 60
_MIN_REQUEST_TERMS = 2
_MIN_REMARK_TERMS = 5
# Words that steer the work without saying what it is.
_STEERING = frozenset(
    terms(
        """yes yeah yep yup y ok okay k sure please pls continue go ahead on proceed do done fix fixes apply implement
        make let lets now that's sounds looks good great fine nice cool thanks thank lgtm right correct agreed no not
        all both option one two three first second last try again retry keep going next commit push pr change changes
        plan approach way just also add up about same too else any anything think like want need see d ll m re ve
        suggestion suggestions recommended recommendation issue issues thing things item items number address work
        start open create run test tests lint"""
    )
    + terms(" ".join(STOP_WORDS))
)
_REASONING = re.compile(
    r"\b(?:because|since|so that|otherwise|instead|rather than|avoids?|prevents?|ensures?|would|root cause|caused?"
    r"|the (?:problem|issue|bug|reason|fix)|chose|trade-?offs?|which means|why|context|goal)\b",
    re.I,
)
_PARAGRAPH = re.compile(r"(?:^(?!\s*$).*\n?)+", re.M)
_FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
_SENTENCE_END = re.compile(r"[.!?。](?=\s)|\n")

_OVERLAP_WEIGHT = 3.0
_REASON_WEIGHT = 0.45
_NEARNESS_WEIGHT = 1.0
_PROPOSAL_BONUS = 0.8
_CLOSING_BONUS = 0.35
_THINKING_PENALTY = 0.25
_OPENING_BONUS = 0.6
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
        return {term for term in terms(self.text) if term not in _STEERING and not term.isdigit()}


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

    def explain(self, turn: str, about: str, remarks: int) -> list[Quote]:
        """The request behind a turn and up to so many remarks, in the order spoken. `about` is the code."""
        place, subagent = self._places[turn]
        start = self.request_for(turn)
        end = next((at for at in range(place, len(self._said)) if self._said[at].opens), len(self._said))
        theirs = [
            at
            for at in range(start + 1, end)
            if not self._said[at].opens and self._said[at].subagent in ("", subagent)
        ]
        earlier = [at for at in theirs if at < place][::-1]
        bonus = {at: _NEARNESS_WEIGHT / (1 + steps) for steps, at in enumerate(earlier[:_MAX_REMARKS])}
        for at in range(start + 1, place):
            if self._said[at].opens and at - 1 in earlier:  # The user agreed to this.
                bonus[at - 1] = bonus.get(at - 1, 0) + _PROPOSAL_BONUS
        if closing := [at for at in theirs if at >= place and not self._said[at].thinking][-1:]:
            bonus[closing[0]] = _CLOSING_BONUS
        weights = self._weights(about, [*bonus, start] if start >= 0 else list(bonus))
        scored = []
        for at, extra in bonus.items():
            if len((said := self._said[at]).words) >= _MIN_REMARK_TERMS or len(bonus) <= remarks:
                score, quote = _best_passage(said, weights)
                scored.append((score + extra - _THINKING_PENALTY * said.thinking, at, quote))
        scored.sort(key=lambda one: one[:2], reverse=True)
        chosen: dict[str, tuple[int, Quote]] = {}
        for score, at, quote in scored:
            if len(chosen) < remarks and score >= _SECOND_REMARK * scored[0][0]:
                chosen.setdefault(quote.id, (at, quote))
        request = [_best_passage(self._said[start], weights)[1]] if start >= 0 else []
        return [*request, *(quote for _, quote in sorted(chosen.values(), key=lambda one: one[0]))]

    def _weights(self, about: str, places: Sequence[int]) -> dict[str, float]:
        """The code's words, each worth less the more remarks use it, and all together at most 1."""
        wanted = {term for term in terms(about) if term not in _STEERING}
        uses = Counter(term for at in places for term in self._said[at].words & wanted)
        weights = {term: 1 / math.sqrt(count) for term, count in uses.items()}
        total = max(sum(sorted(weights.values())[-12:]), 3.0)
        return {term: weight / total for term, weight in weights.items()}


def _best_passage(said: Said, weights: dict[str, float]) -> tuple[float, Quote]:
    def score(passage: str, first: bool) -> float:
        overlap = min(1.0, sum(weights.get(term, 0) for term in set(terms(passage))))
        reasons = min(2, len(set(map(str.lower, _REASONING.findall(passage)))))
        return _OVERLAP_WEIGHT * overlap + _REASON_WEIGHT * reasons + _OPENING_BONUS * (first and said.opens)

    text = said.text.strip()
    scored = [(score(passage, not at), -at, passage) for at, passage in enumerate(_passages(text))]
    best, _, passage = max(scored, default=(0.0, 0, text[:QUOTE_SIZE]))
    return best, Quote(said.turn, said.origin, passage, passage != text)


def _passages(text: str) -> Iterator[str]:
    """From the start of each paragraph of prose, as much as fits, to the end of a sentence."""
    if len(text) <= QUOTE_SIZE:
        yield text
        return
    fences = [fence.span() for fence in _FENCED.finditer(text)]
    for paragraph in _PARAGRAPH.finditer(text):
        start = paragraph.start()
        if any(first <= start < last for first, last in fences) or paragraph[0].lstrip().startswith("|"):
            continue
        stop = min((first for first, _ in fences if first > start), default=len(text))
        while start < min(paragraph.end(), stop):
            window = text[start : min(start + QUOTE_SIZE, stop)]
            if start + len(window) < stop:
                ends = [found.end() for found in _SENTENCE_END.finditer(window, QUOTE_SIZE // 3)]
                window = window[: ends[-1]] if ends else window.rpartition(" ")[0] or window
            if window.strip():
                yield window.strip()
            start += len(window)
