"""Why one line is there, in the few words that fit at its end."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from locator.history.results import CommitStory, Why
from locator.render.plain import clip, inert
from locator.render.why import memory_label
from locator.search.rationale.signals import Source, Text, measure, score
from locator.search.rationale.weights import WEIGHTS
from locator.search.rationale.wording import REASONS, telling_terms

_LONGEST = 200
_EXPLAINING = REASONS | {"fault"}
_NOT_ALONE = {"chatter", "asks", "lead_in", "heading", "row"}
_LEAST_SHARED_TERMS = 4
"""With fewer, most quotes are about another part of the commit, and its subject says more."""
_MARKUP = re.compile(r"\A(?:\d+[.)]|[-*+>•])\s+|(?<![\w`*])\*\*(\S.*?)\*\*(?!\w)")


@dataclass(frozen=True)
class LineReason:
    text: str
    """Plain, on one line."""
    source: Literal["quote", "decision", "commit"]


def line_reason(why: Why, line: str, surroundings: str) -> LineReason | None:
    """A sentence that gives a reason for this code, else a decision on it, else the commit's subject."""
    commit = why.commits[why.lead] if why.lead is not None else None
    if commit and (said := max(_reasons(commit, line, surroundings), default=None)):
        return LineReason(said[1], "quote")
    if memory := next((one for one in why.memories if not one.stale), None):
        return LineReason(_short(f"{memory_label(memory.kind, False)}: {memory.text}"), "decision")
    return LineReason(_short(commit.subject), "commit") if commit and commit.sha else None


def _reasons(commit: CommitStory, line: str, surroundings: str) -> Iterator[tuple[float, str]]:
    """It is read without its context, so a sentence must both explain and be about this code."""
    own, nearby = telling_terms(line), telling_terms(surroundings)
    quotes = [quote for one in commit.sessions[:1] for quote in one.turns if quote.kind != "thinking"]
    texts = [Text(quote.text) for quote in quotes]
    for found in measure([Source(text) for text in texts], {"lines": own, "surroundings": nearby}):
        text, signals = texts[found.source], found.signals.keys()
        thought = _rest_of_paragraph(text, found.sentence)
        terms = set().union(*(text.terms[at] for at in thought))
        is_about_it = len(terms & nearby) >= _LEAST_SHARED_TERMS
        if is_about_it and signals & _EXPLAINING and not signals & _NOT_ALONE:
            words = _MARKUP.sub(r"\1", _fitting([text.sentences[at].text for at in thought]))
            yield quotes[found.source].score + score(found.signals, WEIGHTS), f"“{_short(words)}”"


def _rest_of_paragraph(text: Text, first: int) -> list[int]:
    start, later = text.sentences[first].start, range(first, len(text.sentences))
    return [at for at in later if "\n" not in text.text[start : text.sentences[at].start]]


def _fitting(sentences: list[str]) -> str:
    """The first, and as many more as there is room for."""
    joined = list(accumulate(sentences, "{} {}".format))
    return next((words for words in reversed(joined) if len(words) <= _LONGEST), joined[0])


def _short(text: str) -> str:
    return inert(clip(text, _LONGEST))
