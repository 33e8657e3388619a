"""Fills the room with the best sentences, joined into passages that can be read alone."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from locator.search.rationale.signals import Candidate, Signals, Source, Text, measure, score
from locator.search.rationale.weights import WEIGHTS
from locator.search.rationale.wording import telling_terms

_SOURCE_COST = 30
"""In characters: the speaker's name and the citation."""
_GAP_COST = 4
_SHORTLIST = 40
_MOST_SOURCES = 5
_FLOOR = 0.01
"""A sentence is not worth reading if it is less likely than this share of the best."""
_REPEATED_SHARE = 0.75
_LEANS_BACK = re.compile(r"\W*(?:This|That|These|Those|It|They|But|So|However|Otherwise|Instead|And)\b")


class Passage(NamedTuple):
    """Whole sentences, exactly as `text[start:end]` of its source has them."""

    source: int
    text: str
    start: int
    end: int
    score: float
    """Of its best sentence."""


def choose(
    sources: Sequence[Source], topics: Mapping[str, Set[str]], room: int, weights: Signals = WEIGHTS
) -> list[Passage]:
    """About `room` characters, in the order of the sources. The best sentence comes even if longer."""
    return fill([source.text for source in sources], measure(sources, topics), room, weights)


def excerpt(
    text: str, room: int, question: str = "", join: Callable[[Iterable[str]], str] = " … ".join
) -> str:
    """What one text says of the reason, with " … " between its passages."""
    if len(text) <= room:
        return text
    passages = choose([Source(Text(text))], {"question": telling_terms(question)}, room)
    return join(passage.text for passage in passages)


def fill(
    texts: Sequence[Text],
    candidates: Sequence[Candidate],
    room: int,
    weights: Signals,
    needed: Sequence[Sequence[Candidate]] = (),
) -> list[Passage]:
    """The best of each group in `needed` is taken whatever its score."""
    scores = {(one.source, one.sentence): score(one.signals, weights) for one in candidates}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:_SHORTLIST]
    ranked = [key for key in ranked if scores[key] - scores[ranked[0]] >= math.log(_FLOOR)]
    groups = ([(one.source, one.sentence) for one in group] for group in needed if group)
    certain = [*(max(group, key=scores.__getitem__) for group in groups), *ranked[:1]]
    chosen: dict[int, set[int]] = {}
    for source, at in dict.fromkeys([*certain, *ranked]):
        one_voice_too_many = source not in chosen and len(chosen) >= _MOST_SOURCES
        held = chosen.get(source, set())
        too_long = at not in held and len(texts[source].sentences[at].text) > room + 2 * _GAP_COST
        if (source, at) not in certain and (
            one_voice_too_many or too_long or _repeats(texts[source].terms[at], texts, chosen)
        ):
            continue
        for wanted in (_in_context(texts[source], at), {at}):
            cost = _size(texts[source], held | wanted) - _size(texts[source], held)
            if cost <= room or ((source, at) in certain and len(wanted) == 1):
                chosen[source] = held | wanted
                room -= cost
                break
    passages = []
    for source in sorted(chosen):
        text = texts[source]
        for at in _gaps(text, chosen[source]):
            if (cost := len(text.sentences[at].text)) <= room:
                chosen[source].add(at)
                room -= cost
        for run in _runs(text, chosen[source]):
            start, end = text.sentences[run[0]].start, text.sentences[run[-1]].end
            best = max(scores.get((source, at), -math.inf) for at in run)
            passages.append(Passage(source, text.text[start:end], start, end, best))
    return passages


def _repeats(terms: Set[str], texts: Sequence[Text], chosen: Mapping[int, Set[int]]) -> bool:
    """Agents say a thing in their plan, again as they do it, and once more in their summary."""
    said = (texts[source].terms[at] for source, held in chosen.items() for at in held)
    return any(len(terms & other) > _REPEATED_SHARE * len(terms) for other in said)


def _in_context(text: Text, at: int) -> set[int]:
    """A sentence with the one that it refers back to, and the one that it announces."""
    sentence, wanted = text.sentences[at], {at}
    if at and _LEANS_BACK.match(sentence.text) and _follows(text, at):
        wanted.add(at - 1)
    announces = sentence.form == "heading" or "lead_in" in text.signals[at]
    if announces and at + 1 < len(text.sentences) and _follows(text, at + 1):
        wanted.add(at + 1)
    return wanted


def _gaps(text: Text, chosen: Set[int]) -> list[int]:
    """Single sentences that are missing from the middle of a paragraph."""
    around = ((at, at + 2) for at in sorted(chosen) if at + 1 not in chosen and at + 2 in chosen)
    return [
        first + 1
        for first, last in around
        if "\n" not in text.text[text.sentences[first].end : text.sentences[last].start]
    ]


def _follows(text: Text, at: int) -> bool:
    """Whether nothing stands between a sentence and the one before."""
    return not text.text[text.sentences[at - 1].end : text.sentences[at].start].strip()


def _runs(text: Text, chosen: Set[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for at in sorted(chosen):
        if at - 1 in chosen and _follows(text, at):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs


def _size(text: Text, chosen: Set[int]) -> int:
    words = sum(len(text.sentences[at].text) + 1 for at in chosen)
    return words + _GAP_COST * len(_runs(text, chosen)) + _SOURCE_COST * bool(chosen)
