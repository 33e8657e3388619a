"""Measures sentences. A sentence's score is the sum of its signals, each times its weight."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from functools import cache, cached_property, partial
from types import MappingProxyType
from typing import NamedTuple

from locator.search.rationale.sentences import Sentence, sentences
from locator.search.rationale.wording import telling_terms, wording

Signals = Mapping[str, float]
_LONGEST_TEXT = 20_000
_FULL_LENGTH = 160
_TERMS_OF_A_FULL_MATCH = 6
_LEAST_TOTAL = 3.0


class Text:
    """A turn or a message. It is read once, however often it is measured."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def sentences(self) -> list[Sentence]:
        return sentences(self.text[:_LONGEST_TEXT])

    @cached_property
    def terms(self) -> list[set[str]]:
        return [telling_terms(sentence.text) for sentence in self.sentences]

    @cached_property
    def signals(self) -> list[Signals]:
        return [_own_signals(sentence) for sentence in self.sentences]


class Source(NamedTuple):
    text: Text
    signals: Signals = MappingProxyType({})
    """What the caller knows of the whole text: who said it, and how near to the matter."""


class Candidate(NamedTuple):
    source: int
    sentence: int
    signals: Signals


def measure(sources: Sequence[Source], topics: Mapping[str, Set[str]]) -> list[Candidate]:
    """Every sentence. The topic "question" gives `question`, `question_nearby` and `question_text`."""
    wanted = frozenset[str]().union(*topics.values())
    shared = [[wanted & terms for terms in source.text.terms] for source in sources]
    uses = Counter(term for text in shared for terms in text for term in terms)
    count = sum(map(len, shared))
    worths = {name: _worths(terms, uses, count) for name, terms in topics.items() if terms}
    candidates = []
    matches = cache(partial(_matches, worths))  # Most sentences share the same few terms, or none.
    none: frozenset[str] = frozenset()
    for number, (source, held) in enumerate(zip(sources, shared, strict=True)):
        whole = {**source.signals, **matches(none.union(*held), "_text")}
        for at, own in enumerate(source.text.signals):
            nearby = none.union(*held[max(at - 2, 0) : at + 3])
            signals = {**whole, **own, **matches(held[at], ""), **matches(nearby, "_nearby")}
            candidates.append(Candidate(number, at, signals))
    return candidates


def score(signals: Signals, weights: Signals) -> float:
    return sum([value * weights[name] for name, value in signals.items() if name in weights])


def _own_signals(sentence: Sentence) -> Signals:
    signals = dict.fromkeys(wording(sentence.text), 1.0)
    signals[sentence.form] = 1.0
    signals["length"] = math.sqrt(min(len(sentence.text) / _FULL_LENGTH, 1))
    return signals


def _worths(terms: Set[str], uses: Counter[str], count: int) -> dict[str, float]:
    """A term is worth less the more sentences use it. The rarest few make up 1."""
    rarity = {term: math.log(1 + count / uses[term]) for term in terms if term in uses}
    total = max(sum(sorted(rarity.values())[-_TERMS_OF_A_FULL_MATCH:]), _LEAST_TOTAL)
    return {term: worth / total for term, worth in rarity.items()}


def _matches(worths: Mapping[str, Signals], terms: Set[str], suffix: str) -> dict[str, float]:
    return {
        name + suffix: min(1.0, math.fsum(map(worth.__getitem__, shared)))
        for name, worth in worths.items()
        if (shared := worth.keys() & terms)
    }
