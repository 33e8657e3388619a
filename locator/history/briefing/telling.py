"""Tells one conversation: what was asked, what was decided and why, and what was tried and dropped."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from locator.history.briefing.work import Deed, Work
from locator.history.explaining.dialogue import Dialogue
from locator.history.explaining.remarks import Matter, Remarks
from locator.history.linking.writes import SessionKey
from locator.history.results import ConversationBrief, Dropped, Quote, Topic
from locator.search.rationale.choose import choose
from locator.search.rationale.signals import Source
from locator.search.rationale.weights import WEIGHTS
from locator.search.rationale.wording import REASONS, telling_terms
from locator.sessions.queries import IN_ORDER, Edit
from locator.sessions.recalling.exchanges import exchange_around, was_committed
from locator.sessions.recalling.views import summary
from locator.sessions.results import Fate
from locator.sessions.titles import PLAN

LEAD_ROOM = 700
"""In characters, for the topic that is read first."""
ROOM = 350
_ASKED_ROOM = 360
_DROPPED_ROOM = 160
_MOST_TOPICS = 3
_MOST_DROPPED = 3
_MOST_FILES = 3
_LEAST_SHARE = 0.1
"""Of the conversation's work, for a topic after the first."""
_LINES_COMPARED = 200
_SHARED_TERMS = 2
_GROUNDS = REASONS | {"fault", "contrast", "rule"}
_ASIDES = frozenset(("chatter", "row", "heading"))
# A reviewer wants the idea, which the commit's subject names, more than the details of its lines.
_WEIGHTS = {**WEIGHTS, "subject": WEIGHTS["question"], "choice": WEIGHTS["cause"], "item": -1.2, "lines": 0.4}
_EDITS = f"""SELECT s.agent, s.id, t.id, b.time, b.path, b.old_text, b.text
    FROM sessions s CROSS JOIN turns t ON t.session = s.n CROSS JOIN blocks b ON b.turn = t.n
    WHERE s.n = ? AND b.kind = 'edit' AND b.ok IS NOT 0
        AND b.path NOT GLOB '[/~]*' AND b.path NOT GLOB '?:/*' {IN_ORDER}, b.n"""


class Teller:
    def __init__(self, db: sqlite3.Connection, session: SessionKey) -> None:
        self._db = db
        (self._number,) = db.execute("SELECT n FROM sessions WHERE agent = ? AND id = ?", session).fetchone()
        self._dialogue = Dialogue(db, session)
        made = map(Edit._make, db.execute(_EDITS, [self._number]))
        self.attempts = [list(edits) for _, edits in groupby(made, self._request_of)]
        """The edits that each request led to."""

    def brief(
        self, work: Work, share: float, room: int, given_up: Sequence[tuple[list[Edit], Fate]]
    ) -> ConversationBrief:
        about = summary(self._db, self._number)
        largest = sorted(given_up, key=lambda one: -sum(len(edit.new_text) for edit in one[0]))
        topics = tuple(self._topics(work, room))
        dropped = [self._dropped(edits, fate) for edits, fate in largest[:_MOST_DROPPED]]
        dropped += self._retractions(work, [quote for topic in topics for quote in topic.decided])
        return ConversationBrief(
            about.id,
            about.agent,
            about.short_id,
            about.title,
            about.owner,
            round(share, 3),
            tuple(work.commits),
            tuple(sorted(work.files, key=lambda path: -work.files[path])[:_MOST_FILES]),
            topics,
            tuple(one for one in dropped if one.quotes)[:_MOST_DROPPED],
        )

    def went_into_a_commit(self, edits: Sequence[Edit]) -> bool:
        """Then "never committed" only means that this clone lacks the branch."""
        exchange = exchange_around(self._db, edits[-1].turn)
        return bool(exchange and was_committed(self._db, exchange, edits[-1].time))

    def talk(self) -> Work:
        """For a conversation that left no code: each answer, weighed by its length."""
        work = Work()
        for said in self._dialogue.said:
            if said.kind == "remark" and not said.subagent:
                work.deeds[said.turn] = Deed(len(said.text.text), [said.text.text])
        return work

    def _request_of(self, edit: Edit) -> int:
        return self._dialogue.request_for(edit.turn)

    def _topics(self, work: Work, room: int) -> Iterator[Topic]:
        """One for each of the requests that led to most of the work. Nothing is quoted twice."""
        by_request: dict[int, dict[str, Deed]] = defaultdict(dict)
        for turn, deed in work.deeds.items():
            by_request[self._dialogue.request_for(turn)][turn] = deed
        ranked = sorted(by_request.items(), key=lambda one: -_weight(one[1].values()))
        told: list[Quote] = []
        for rank, (request, deeds) in enumerate(ranked[:_MOST_TOPICS]):
            if rank and _weight(deeds.values()) < _LEAST_SHARE * work.weight:
                break
            asked = self._opening(request)
            decided = self._decided(self._remarks(deeds), [*asked, *told], ROOM if rank else room)
            told += [*asked, *decided]
            yield Topic(asked, decided)

    def _decided(self, remarks: Remarks, told: Sequence[Quote], room: int) -> tuple[Quote, ...]:
        """Where not all fits, only the sentences that give grounds."""
        fresh = [
            one
            for one in remarks.candidates
            if _ASIDES.isdisjoint(one.signals)
            and ("lead_in" not in one.signals or "cause" in one.signals)
            and not self._dialogue.said[one.source].subagent
            and not any(remarks.sentence(one) in quote.text for quote in told)
        ]
        if sum(len(remarks.sentence(one)) for one in fresh) > room:
            fresh = [one for one in fresh if not _GROUNDS.isdisjoint(one.signals)] or fresh
        remarks.candidates = fresh
        return tuple(remarks.quotes(room, _WEIGHTS)) if fresh else ()

    def _opening(self, request: int) -> tuple[Quote, ...]:
        """A request states its matter first, and a plan the problem that it solves."""
        if request < 0:
            return ()
        text = self._dialogue.said[request].text
        worded = [one for one in text.sentences if one.form != "heading" and not PLAN.fullmatch(one.text)]
        if len(text.text) <= _ASKED_ROOM or not worded:
            return (self._quote(request, text.text[:_ASKED_ROOM]),)
        first = worded[0]
        fitting = (one.end for one in worded if one.end - first.start <= _ASKED_ROOM)
        words = text.text[first.start : max(fitting, default=first.end)]
        return (self._quote(request, words.partition("\n#")[0].rstrip()),)

    def _remarks(self, deeds: dict[str, Deed]) -> Remarks:
        turn = max(deeds, key=lambda turn: deeds[turn].weight)
        lines = [line for deed in deeds.values() for line in deed.lines]
        texts = {
            "lines": "\n".join(deeds[turn].lines[:_LINES_COMPARED]),
            "surroundings": "\n".join(lines[:: 1 + len(lines) // _LINES_COMPARED]),
            "subject": deeds[turn].subject,
        }
        topics = {name: telling_terms(text) for name, text in texts.items()}
        return Remarks(self._dialogue, Matter([turn], topics, deeds[turn].edit))

    def _dropped(self, edits: Sequence[Edit], fate: Fate) -> Dropped:
        """The request for it, and the next one if that speaks of the same code."""
        said, asked = self._dialogue.said, self._request_of(edits[0])
        terms = telling_terms("\n".join(edit.new_text[:2000] for edit in edits[:20]))
        following = self._dialogue.exchange(edits[-1].turn).stop
        places = [asked] * (asked >= 0)
        if following < len(said) and len(said[following].words & terms) >= _SHARED_TERMS:
            places.append(following)
        quotes = [
            self._quote(at, passage.text)
            for at in places
            for passage in choose([Source(said[at].text)], {"lines": terms}, _DROPPED_ROOM)
        ]
        return Dropped(tuple(quotes), fate, tuple(dict.fromkeys(edit.path for edit in edits))[:_MOST_FILES])

    def _retractions(self, work: Work, told: Sequence[Quote]) -> Iterator[Dropped]:
        """Where the agent gave up a design in so many words, with the sentence that follows."""
        turns = [turn for turn, deed in work.deeds.items() if deed.edit]
        terms = telling_terms("\n".join(line for turn in turns for line in work.deeds[turn].lines[:20]))
        for at in sorted({at for turn in turns for at in self._dialogue.exchange(turn)}):
            said = self._dialogue.said[at]
            for number, signals in enumerate(said.text.signals if said.kind == "remark" else ()):
                if "retraction" in signals and "chatter" not in signals:
                    pair = said.text.sentences[number : number + 2]
                    pair = [one for one in pair if one.paragraph == pair[0].paragraph]
                    quote = self._quote(at, said.text.text[pair[0].start : pair[-1].end])
                    if len(telling_terms(quote.text) & terms) >= _SHARED_TERMS and not _among(quote, told):
                        yield Dropped((quote,))
                        break

    def _quote(self, at: int, text: str) -> Quote:
        said = self._dialogue.said[at]
        return Quote(said.turn, said.origin, text, text != said.text.text, said.kind)


def _weight(deeds: Iterable[Deed]) -> float:
    return sum(deed.weight for deed in deeds)


def _among(quote: Quote, others: Iterable[Quote]) -> bool:
    return any(quote.text in other.text or other.text in quote.text for other in others)
