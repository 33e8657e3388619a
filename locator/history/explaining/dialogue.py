"""What was said in one session, and where each text stands to an edit."""

import math
import sqlite3
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

from locator.history.commits.lines import essences
from locator.history.linking.writes import SessionKey, Write
from locator.history.results import QuoteKind
from locator.search.rationale.signals import Text
from locator.search.rationale.wording import agrees, is_bare, only_steers, telling_terms

_REQUEST_SIZE = 1200
_MAX_REQUESTS_BACK = 6
_JUST_BEFORE = 3
_TEXTS_COMPARED = 12
_EDITS_COMPARED = 8
_DROPPED_SHARE = 0.5
"""An edit is dropped when a later one takes away this share of its lines."""

_TURNS = """SELECT t.id, t.role, t.subagent, t.time, b.origin, b.kind, b.text
    FROM turns t LEFT JOIN blocks b ON b.turn = t.n AND b.kind IN ('text', 'thinking')
    WHERE t.session = (SELECT n FROM sessions WHERE id = ? AND agent = ?) ORDER BY t.time, t.seq, t.id, b.n"""
_EDITS = f"""SELECT t.id, b.time, b.old_text, b.text FROM blocks b CROSS JOIN turns t ON t.n = b.turn
    WHERE b.path != '' AND b.path = ? AND b.time <= ? AND b.kind = 'edit' AND b.ok IS NOT 0
        AND t.session = (SELECT n FROM sessions WHERE id = ? AND agent = ?)
    ORDER BY b.time DESC, t.seq DESC, b.n DESC LIMIT {_EDITS_COMPARED}"""


@dataclass(frozen=True)
class Said:
    turn: str
    text: Text
    origin: str
    kind: QuoteKind
    subagent: str

    @property
    def opens(self) -> bool:
        """It gives the agent a task: the user's words, or a plan that the user approved."""
        return self.kind in ("request", "plan")

    @cached_property
    def words(self) -> set[str]:
        return telling_terms(self.text.text)

    @cached_property
    def only_steers(self) -> bool:
        return only_steers(self.text.text[:_REQUEST_SIZE])


class Dialogue:
    """A place is an index into `said`. That of a turn is the first after its own words."""

    def __init__(self, db: sqlite3.Connection, session: SessionKey) -> None:
        self._db, self._session = db, session
        self.said: list[Said] = []
        self.places: dict[str, int] = {}
        self._subagents: dict[str, str] = {}
        self._times: list[tuple[float, str]] = []
        for turn, role, subagent, time, origin, block, text in db.execute(
            _TURNS, (session.id, session.agent)
        ):
            if text and not text.isspace():
                kind: QuoteKind = "thinking" if block == "thinking" else "remark"
                if not subagent and "user" in (role, origin):
                    kind = "request" if origin == "user" else "plan"
                self.said.append(Said(turn, Text(text.strip()), origin, kind, subagent))
            self.places[turn], self._subagents[turn] = len(self.said), subagent
            self._times.append((time, turn))
        self._prompts = [at for at, said in enumerate(self.said) if said.opens]

    def turn_before(self, time: float) -> str:
        """The last turn by then, or else the last of all."""
        return next((turn for when, turn in reversed(self._times) if when <= time), self._times[-1][1])

    def prompts_before(self, turn: str) -> list[int]:
        """The latest first."""
        return self._prompts[: bisect_left(self._prompts, self.places[turn])][::-1]

    def request_for(self, turn: str) -> int:
        """Where the request that led to a turn stands, past a bare "yes" or "/review". -1 for none."""
        asked = self.prompts_before(turn)[:_MAX_REQUESTS_BACK]
        telling = (at for at in asked if not self.said[at].only_steers)
        worded = (at for at in asked if not is_bare(self.said[at].text.text))
        return next(telling, next(worded, -1))

    def request_text(self, turn: str) -> str:
        at = self.request_for(turn)
        return self.said[at].text.text[:_REQUEST_SIZE] if at >= 0 else ""

    def exchange(self, turn: str) -> range:
        """From the request that led to a turn, or the proposal that it agrees to, until the next prompt."""
        following = self._prompts[bisect_left(self._prompts, self.places[turn]) :]
        start = max(self.request_for(turn), 0)
        if start and agrees(self.said[start].text.text) and self._closes(start - 1):
            start -= 1
        return range(start, following[0] if following else len(self.said))

    def nearness(self, turn: str, back: int, ahead: int) -> dict[int, dict[str, float]]:
        """The signals of so many texts before and after a turn."""
        place, request = self.places[turn], self.request_for(turn)
        exchange = bisect_left(self._prompts, place)
        found = {}
        for at in range(max(place - back, 0), min(place + ahead, len(self.said))):
            said = self.said[at]
            apart = bisect_right(self._prompts, at) - exchange
            steps = place - at if at < place else at - place + 1
            facts = {
                said.kind: True,
                "same_exchange": apart == 0,
                "previous_exchange": apart == -1,
                "its_request": at == request,
                "just_before": 0 < place - at <= _JUST_BEFORE,
                "afterwards": at >= place,
                "other_subagent": said.subagent not in ("", self._subagents[turn]),
                "proposal": at < place and self._closes(at),
                "closing": at >= place and self._closes(at),
            }
            signals = {name: 1.0 for name, holds in facts.items() if holds}
            signals["texts_apart"] = math.log(steps) / math.log(100)
            signals["prompts_apart"] = math.log(1 + abs(apart)) / math.log(10)
            found[at] = signals
        return found

    def _closes(self, at: int) -> bool:
        """Whether it is the agent's last word before a prompt, or of all."""
        return self.said[at].kind == "remark" and all(one.opens for one in self.said[at + 1 : at + 2])

    def last_change_of_mind(self, write: Write, path: str) -> int:
        """The place from which the talk is of what `write` did, and not of a design given up. 0 if always."""
        place = self.places[write.turn]
        retractions = [
            at
            for at in range(max(self.exchange(write.turn).start, place - _TEXTS_COMPARED), place)
            if self.said[at].kind != "thinking"
            and any("retraction" in signals for signals in self.said[at].text.signals)
        ]
        rows = self._db.execute(_EDITS, (path, write.time, self._session.id, self._session.agent))
        edits = [Write(self._session, *row) for row in rows if self.places[row[0]] <= place]
        dropped = [
            self.places[edit.turn]
            for number, edit in enumerate(edits)
            if any(_takes_away(later, edit.added) for later in edits[:number])
        ]
        return max([*retractions, *dropped], default=0)


def _takes_away(edit: Write, lines: set[str]) -> bool:
    gone = edit.removes(lines) if edit.old else lines.difference(essences(edit.new))
    return len(gone) >= _DROPPED_SHARE * len(lines) > 0
