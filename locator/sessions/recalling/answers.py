"""From the turns that match to the exchanges that answer: each once, ranked as a whole, and quoted."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from locator.search import fusion, words
from locator.search.fusion import Ranked
from locator.search.rationale import signals
from locator.search.rationale.choose import Passage
from locator.search.rationale.signals import Signals, Text, score
from locator.sessions.queries import Edit
from locator.sessions.recalling import exchanges, quoting
from locator.sessions.recalling.exchanges import Exchange, Piece, Speech
from locator.sessions.recalling.searching import roles, turn_source, with_neighbours
from locator.sessions.recalling.sources import Question, RecallSource
from locator.sessions.recalling.weights import EXCHANGE_WEIGHTS
from locator.sessions.results import Excerpt, Fate, RecallHit
from locator.sessions.times import iso
from locator.store.records import Records

Fates = Callable[[Sequence[Sequence[Edit]]], list[Fate | None]]

FATE_BOOSTS = {"here": 1.03, "partly": 1.0, "replaced": 0.93, "reverted": 0.93, "never committed": 0.93}
_COMPARED = 10
_K1, _B, _USUAL_TERMS = 1.2, 0.75, 800
_LOST_MATCH = 0.5
"""Where the excerpts lack this share of the query and the matching passage has it, that is shown instead."""


@dataclass
class Found:
    exchange: Exchange
    pieces: list[Piece]
    matches: Ranked[RecallHit] = field(default_factory=list)
    """Its turns that match, the best first."""
    signals: Signals = field(default_factory=dict)


class Answers:
    """Made anew for each question."""

    def __init__(self, records: Records, fates: Fates | None = None) -> None:
        self._records, self._fates = records, fates
        self.found: dict[str, Found] = {}
        """By the id of the turn that matches best."""
        self._nearness: dict[int, float] = {}

    def source(self) -> RecallSource:
        return replace(turn_source(self._records), rank=self._rank, complete=self._complete)

    def _rank(self, question: Question, matches: Ranked[RecallHit], count: int) -> Ranked[RecallHit]:
        with self._records.reading() as db:
            self.found = {one.matches[0][0].id: one for one in _gather(db, matches, count)}
            self._measure(question)
            best_first = sorted(self.found.values(), key=lambda one: -score(one.signals, EXCHANGE_WEIGHTS))
            # They trade the scores of their matches, which compare with those of commits and memories.
            worths = sorted((one.matches[0][1] for one in best_first), reverse=True)
            ranked = [(one.matches[0][0], worth) for one, worth in zip(best_first, worths, strict=True)]
            return self._with_fates(db, ranked, count)

    def _measure(self, question: Question) -> None:
        keys = {piece.key for one in self.found.values() for piece in one.pieces}
        self._nearness = question.meaning.similarities(keys) if question.meaning else {}
        nearest = {
            id: max(near)
            for id, one in self.found.items()
            if (near := [self._nearness[piece.key] for piece in one.pieces if piece.key in self._nearness])
        }
        sessions: dict[int, float] = {}
        for one in self.found.values():
            match = one.matches[0][1]
            sessions[one.exchange.session] = max(match, sessions.get(one.exchange.session, 0))
        for id, one in self.found.items():
            one.signals = {
                "match": one.matches[0][1],
                "session_match": sessions[one.exchange.session],
                "words": _bm25(one.pieces, question),
                # An exchange whose vectors are still to come must not lose to all that have them.
                "meaning": nearest.get(id, max(nearest.values(), default=0)),
                "subagent": float(bool(one.exchange.subagent)),
            }

    def _with_fates(self, db: sqlite3.Connection, ranked: Ranked[RecallHit], count: int) -> Ranked[RecallHit]:
        """Only those are looked into that may make the list."""
        if not (self._fates and ranked):
            return ranked
        listed = fusion.varied(ranked)
        bar = listed[:count][-1][1] * min(FATE_BOOSTS.values()) / max(FATE_BOOSTS.values())
        ids = {one.id for one, worth in listed if worth >= bar}
        texts = {one.text for one, worth in listed if worth >= bar}
        ranked = [(one, worth) for one, worth in ranked if one.id in ids or one.text in texts]
        held = [self.found[one.id].exchange for one, _ in ranked]
        edits = [exchanges.edits(db, exchange) for exchange in held]
        for (one, _), exchange, made, fate in zip(ranked, held, edits, self._fates(edits), strict=True):
            # A commit that this clone lacks was made on a branch that it does not have.
            if not (fate == Fate("never committed") and exchanges.was_committed(db, exchange, made[-1].time)):
                one.item = replace(one.item, fate=fate)
        return [(one, worth * _boost(one.item.fate)) for one, worth in ranked]

    def sentences(
        self, question: Question, found: Found
    ) -> tuple[list[Speech], list[Text], list[signals.Candidate]]:
        """What may be quoted of an exchange, measured."""
        wanted, since = roles(question.filters), question.filters.since
        speech = [one for one in found.exchange.speech if one.role in wanted and one.time >= since]
        near = {one.key: self._nearness[one.key] for one in found.pieces if one.key in self._nearness}
        usual = sum(near.values()) / max(len(near), 1)
        passages = {key: {"meaning": similarity - usual} for key, similarity in near.items()}
        promise: dict[int, float] = {}
        for one in found.pieces:
            worth = _coverage(one.terms.split(), question) + near.get(one.key, usual)
            promise[one.block] = max(worth, promise.get(one.block, 0))
        speech = quoting.worth_reading(speech, promise)
        return speech, *quoting.measured(speech, found.pieces, question.terms, passages)

    def _complete(self, question: Question, hits: list[RecallHit]) -> list[RecallHit]:
        shown: set[str] = set()
        return with_neighbours(self._records, [self._quoted(question, hit, shown) for hit in hits])

    def _quoted(self, question: Question, hit: RecallHit, shown: set[str]) -> RecallHit:
        speech, texts, candidates = self.sentences(question, self.found[hit.id])
        fresh = [one for one in candidates if texts[one.source].sentences[one.sentence].text not in shown]
        chosen = quoting.chosen(speech, texts, fresh or candidates, question.terms)
        excerpts = [Excerpt(speech[at].turn, speech[at].role, "text", text) for at, text, *_ in chosen]
        said = " ".join(one.text for one in chosen)
        shown.update(one.text for text in texts for one in text.sentences if one.text in said)
        lost = _coverage(words.terms(hit.text), question) - _coverage(words.terms(said), question)
        if not chosen or lost >= _LOST_MATCH:
            request = [one for one in excerpts[:1] if one.role == "user" and one.id != hit.id]
            return replace(hit, excerpts=(*request, Excerpt(hit.id, hit.role, hit.block, hit.text)))

        def leads(one: Passage) -> tuple[bool, bool, float]:
            on_topic = not question.terms.isdisjoint(words.terms(one.text))
            return on_topic, speech[one.source].role != "user", one.score

        lead = max(chosen, key=leads)
        turn = speech[lead.source]
        if (turn.turn, turn.role, "text") != (hit.id, hit.role, hit.block):
            hit = replace(hit, id=turn.turn, role=turn.role, block="text", time=iso(turn.time))
            hit = replace(hit, text=lead.text, clipped=lead.text != turn.text.strip())
        return replace(hit, excerpts=tuple(excerpts))


def _gather(db: sqlite3.Connection, matches: Ranked[RecallHit], count: int) -> list[Found]:
    """The exchanges of the best matches, and enough of other sessions to fill a varied list."""
    found: list[Found] = []
    of_turn: dict[str, Found] = {}

    def exchanges_of(turns: Ranked[RecallHit], most: int) -> None:
        seen: set[int] = set()
        for turn, _ in turns:
            if len(seen) == most:
                break
            if turn.id not in of_turn and (exchange := exchanges.exchange_around(db, turn.id)):
                found.append(Found(exchange, exchanges.pieces(db, exchange)))
                of_turn.update({id: found[-1] for id in exchange.turns if id not in of_turn})
            seen.add(id(of_turn.get(turn.id)))

    exchanges_of(matches, _COMPARED)
    exchanges_of(fusion.varied(matches), count)
    for match in matches:
        if match[0].id in of_turn:
            of_turn[match[0].id].matches.append(match)
    return found


def _bm25(pieces: Sequence[Piece], question: Question) -> float:
    # Each term gets spaces of its own, so that it can be counted without splitting the text.
    spaced = "".join(f" {piece.terms.replace(' ', '  ')} " for piece in pieces if piece.terms)
    counts: Counter[str] = Counter()
    for form, term in question.forms.items():
        counts[term] += spaced.count(f" {form} ")
    damping = _K1 * (1 - _B + _B * (spaced.count(" ") // 2) / _USUAL_TERMS)
    return sum(question.shares[term] * n / (n + damping) for term, n in counts.items())


def _coverage(terms: Sequence[str], question: Question) -> float:
    return sum(question.shares[term] for term in {*map(question.forms.get, terms)} if term)


def _boost(fate: Fate | None) -> float:
    return FATE_BOOSTS[fate.state] if fate else 1.0
