"""Chooses what to read of an exchange: its request, and the sentences that best answer the question."""

import math
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence, Set
from functools import lru_cache

from locator.search.rationale.choose import Passage, fill
from locator.search.rationale.signals import Candidate, Signals, Source, Text, measure
from locator.search.rationale.wording import REASONS
from locator.sessions.recalling.exchanges import Piece, Speech
from locator.sessions.recalling.weights import SENTENCE_WEIGHTS

ROOM = 640
"""In characters, for one hit."""
_MOST_READ = 4_000
"""Characters of a long exchange."""
_USUAL_SIZE = 500
_SHORT = 20
_LONGEST_REQUEST = 200
_YES_OR_NO = re.compile(r"\W*(?:yes|no)\b", re.I)
_text = lru_cache(maxsize=2048)(Text)
"""Questions on one subject meet the same turns, and cutting those up is a quarter of the work."""


def worth_reading(speech: Sequence[Speech], promise: Mapping[int, float]) -> list[Speech]:
    """The request, the first and last word on it, and the blocks of most `promise` between."""
    kept = {*speech[:2], *speech[-1:]}
    room = _MOST_READ
    for one in sorted(speech, key=lambda one: -promise.get(one.number, 0)):
        if room > 0:
            kept.add(one)
            room -= len(one.text)
    return [one for one in speech if one in kept]


def measured(
    speech: Sequence[Speech], pieces: Sequence[Piece], terms: Set[str], passages: Mapping[int, Signals]
) -> tuple[list[Text], list[Candidate]]:
    """`passages` gives the signals of the indexed passages, by key. Their sentences inherit them."""
    answers = [one for one in speech if one.role != "user"]
    sources = [Source(_text(one.text), _speech_signals(one, answers)) for one in speech]
    within: dict[int, list[Piece]] = {}
    for piece in pieces:
        within.setdefault(piece.block, []).append(piece)
    candidates = []
    for source, at, signals in measure(sources, {"question": terms}):
        sentence = sources[source].text.sentences[at]
        if speech[source].role != "user" and _is_filler(sentence.text, signals):
            continue
        held = within.get(speech[source].number)
        key = held[bisect_right(held, sentence.start, key=lambda piece: piece.start) - 1].key if held else 0
        candidates.append(Candidate(source, at, {**signals, **passages.get(key, {}), "late": math.log1p(at)}))
    return [source.text for source in sources], candidates


def _is_filler(sentence: str, signals: Signals) -> bool:
    """Such as "Great question!", or "Let me look at the tests", which only has the subject's words."""
    if "chatter" in signals and signals.keys().isdisjoint((*REASONS, "fault")):
        return "denial" not in signals or sentence.lower().startswith("let me")
    short = len(sentence) < _SHORT or "heading" in signals
    return short and not signals.get("question") and not _YES_OR_NO.match(sentence)


def _speech_signals(speech: Speech, answers: Sequence[Speech]) -> Signals:
    size = math.log(len(speech.text) / _USUAL_SIZE)
    if speech.role == "user":
        return {"user": 1.0}
    return {"size": size, "opening": float(speech is answers[0]), "closing": float(speech is answers[-1])}


def chosen(
    speech: Sequence[Speech], texts: Sequence[Text], candidates: Sequence[Candidate], terms: Set[str]
) -> list[Passage]:
    """Always some of the request and of the answer, and a sentence with all `terms` if there is one."""
    asking = [one for one in candidates if one.source == 0 and speech[0].role == "user"]
    brief = [one for one in asking if len(texts[0].sentences[one.sentence].text) <= _LONGEST_REQUEST]
    answering = [one for one in candidates if speech[one.source].role != "user"]
    exact = [one for one in candidates if terms and terms <= texts[one.source].terms[one.sentence]]
    return fill(texts, candidates, ROOM, SENTENCE_WEIGHTS, needed=(brief or asking, answering, exact))
