"""Chooses the passages of one conversation that explain some code, and the request that led to it."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from locator.history.explaining.dialogue import Dialogue
from locator.history.linking.writes import Write
from locator.history.results import Quote
from locator.search.rationale.choose import Passage, fill
from locator.search.rationale.signals import Candidate, Signals, Source, measure, score
from locator.search.rationale.weights import WEIGHTS
from locator.search.rationale.wording import REASONS, announces_a_step, is_bare

# How many texts are read, before the edit and after it.
_NEARBY = (6, 3)
_REACH = (130, 70)
_WITH_A_QUESTION = (600, 300)
_NEARLY_AS_WELL = 0.8
_MAX_TASKS_BACK = 20
_TERMS_OF_A_TASK = 2
_LEAST_TERMS = 3
_OPENING_SENTENCES = 3
_OF_THE_CODE = ("lines", "surroundings", "edit", "question")


@dataclass(frozen=True)
class Matter:
    """What is to be explained."""

    turns: Sequence[str]
    """Those that wrote most of it, the greatest share first."""
    topics: Mapping[str, Set[str]]
    edit: tuple[Write, str] | None = None
    """The first turn's edit, with its path."""
    nearby: bool = False
    """Only what was said just before and after is read, which is much quicker."""

    @property
    def terms(self) -> set[str]:
        return set().union(*(self.topics.get(name, ()) for name in _OF_THE_CODE))


class Remarks:
    """A candidate's source is its text's place in the dialogue."""

    def __init__(self, dialogue: Dialogue, matter: Matter) -> None:
        self._dialogue, self._said, self._matter = dialogue, dialogue.said, matter
        self._texts = [said.text for said in dialogue.said]
        self._terms = matter.terms
        self._requests = self._find_requests()
        self.candidates = self._measured()
        self._turning = dialogue.last_change_of_mind(*matter.edit) if matter.edit else 0

    def sentence(self, candidate: Candidate) -> str:
        return self._texts[candidate.source].sentences[candidate.sentence].text

    def quotes(self, room: int, weights: Signals = WEIGHTS) -> list[Quote]:
        """In the order spoken."""
        candidates = self._aloud_first(weights)
        needed = [[one for one in candidates if one.source == at] for at in self._requests]
        needed.append([one for one in candidates if one.source not in self._requests])
        needed.append(_on_the_question(candidates))
        passages = fill(self._texts, candidates, room, weights, needed)
        if kept := self._after_a_change_of_mind(candidates, passages):
            needed += [kept, kept[-1:]]  # The best tends to say what was wrong, and the last what to do.
            passages = fill(self._texts, candidates, room, weights, needed)
        quotes = [self._quote(passage) for passage in passages]
        asked = [quote for quote in quotes if quote.kind in ("request", "plan")]
        if all(is_bare(quote.text) for quote in asked):
            return [quote for quote in quotes if quote not in asked]
        return quotes

    def _quote(self, passage: Passage) -> Quote:
        said = self._said[passage.source]
        clipped = passage.text != said.text.text
        return Quote(said.turn, said.origin, passage.text, clipped, said.kind, round(passage.score, 2))

    def _find_requests(self) -> list[int]:
        """The last one, and if that only says how to go about it, the earlier one that names the matter."""
        turn = self._matter.turns[0]
        last = self._dialogue.request_for(turn)
        if last < 0 or self._said[last].words & self._terms:
            return [last] * (last >= 0)
        earlier = [at for at in self._dialogue.prompts_before(turn) if at < last][:_MAX_TASKS_BACK]
        tasks = (at for at in earlier if len(self._said[at].words & self._terms) >= _TERMS_OF_A_TASK)
        return [*islice(tasks, 1), last]

    def _measured(self) -> list[Candidate]:
        dialogue, matter = self._dialogue, self._matter
        reach = _NEARBY if matter.nearby else _WITH_A_QUESTION if matter.topics.get("question") else _REACH
        near: dict[int, Signals] = {at: {self._said[at].kind: 1, "texts_apart": 1} for at in self._requests}
        own = set(self._requests)
        for turn in reversed(matter.turns):
            exchange = dialogue.exchange(turn)
            own.update(exchange)
            for at, signals in dialogue.nearness(turn, *reach).items():
                if signals["texts_apart"] <= near.get(at, signals)["texts_apart"]:
                    near[at] = signals
        # Talk of other things is nobody's business here, and would be pushed with the cited turns.
        places = [
            at
            for at in sorted(near)
            if at in own or (not matter.nearby and self._said[at].words & self._terms)
        ]
        sources = [Source(self._texts[at], near[at]) for at in places]
        measured = (Candidate(places[one.source], *one[1:]) for one in measure(sources, matter.topics))
        return list(filter(self._is_worth_reading, measured))

    def _is_worth_reading(self, one: Candidate) -> bool:
        """A short conversation leaves room, which "Let me look" and asides must not fill."""
        signals, text = one.signals, self._texts[one.source]
        if "heading" in signals and len(text.terms[one.sentence]) <= _LEAST_TERMS and len(text.terms) > 1:
            return False
        if _explains(signals) or (one.source in self._requests and one.sentence < _OPENING_SENTENCES):
            return True
        if "chatter" in signals or len(text.terms[one.sentence]) < _LEAST_TERMS:
            return False
        if self._said[one.source].kind != "request" and announces_a_step(self.sentence(one)):
            return False
        well_placed = any(name in signals for name in ("just_before", "proposal", "closing"))
        return well_placed or any(signals.get(f"{name}_nearby") for name in _OF_THE_CODE)

    def _aloud_first(self, weights: Signals) -> list[Candidate]:
        """Thinking counts only if the agent said nothing aloud, or if it gives a better reason."""
        thought = [one for one in self.candidates if "thinking" in one.signals]
        aloud = [one for one in self.candidates if "thinking" not in one.signals]
        if not thought or all(one.source in self._requests for one in aloud):
            return self.candidates
        best = max(score(one.signals, weights) for one in aloud)
        return aloud + [
            one for one in thought if _explains(one.signals) and score(one.signals, weights) > best
        ]

    def _after_a_change_of_mind(
        self, candidates: Sequence[Candidate], passages: Sequence[Passage]
    ) -> list[Candidate]:
        """If a passage may be about a design that was given up, those that tell what replaced it."""
        remarks = (one.source for one in passages if self._said[one.source].kind != "request")
        if all(at >= self._turning for at in remarks):
            return []
        place = self._dialogue.places[self._matter.turns[0]]
        return [one for one in candidates if self._turning <= one.source < place]


def _explains(signals: Signals) -> bool:
    return "fault" in signals or not REASONS.isdisjoint(signals)


def _on_the_question(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those that have most of its words."""
    best = max((one.signals.get("question", 0) for one in candidates), default=0)
    return [one for one in candidates if one.signals.get("question", 0) > _NEARLY_AS_WELL * best]
