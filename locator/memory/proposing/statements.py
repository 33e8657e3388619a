"""Which words of a conversation state a decision or a rule that can be understood without the rest."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from locator.search.rationale.sentences import Sentence, sentences
from locator.search.rationale.wording import REASONS, telling_terms, wording

Voice = Literal["said", "answered", "planned", "agreed"]
"""The user's own words or answer, or an agent's: in a plan that the user approved, or before their yes."""

LEAST_SCORE = 2.6
_LONGEST = 480
_FEWEST_TERMS, _AMPLE_TERMS = 3, 10
_LONGEST_UNSIGNED = 250
"""In a longer message, a line without "I" or "we" was probably pasted: a log, or a reviewer's comment."""
_LONGEST_ANSWER = 200
_MOST_OF_A_PLAN = 3

WEIGHTS = {
    "rejects": 1.5,
    "reason": 1.0,
    "guards": 1.0,
    "rule": 0.75,
    "limit": 0.5,
    "standing": 2.0,
    "design": 1.0,
    "substance": 1.0,
    "own words": 1.0,
    "dangles": -1.0,
    "hedges": -1.0,
    "reports": -1.25,
    "errand": -1.25,
}
"""Set by reading proposals. Below 0 are the signs of what will mean nothing in a month."""
_PATTERNS = {
    # "It returns nothing instead of an error" rejects no alternative: someone has to choose.
    "rejects": r"\b(?:use|using|keep|copy|store|go with|should|must|we|i|let'?s|default)\b"
    r".*(?:\binstead\b|\brather\b|\(not )|^\W*(?:instead of|rather than)\b|\bprefer"
    r"|\b(?:don'?t|do not) (?:want|use)\b|^\W*(?:don'?t|do not) "
    r"|\b(?:on purpose|deliberately|intentionally|(?:we|i) (?:\w+ly )?(?:cho+se|decided))"
    r"|\bwould be (?:worse|wrong)\b|\bis (?:safer|simpler|cleaner)\b"
    r"|\b(?:has no|does(?: not|n'?t) support)\b.*\bso\b",
    "guards": r"\b(?:this|which|to) (?:prevent|avoid|ensure|guarantee|keep|preserve)s?\b|\bso \w+ can\b",
    "rule": r"\b(?:must|should|shouldn'?t)\b(?! have\b| see\b)|\b(?:i|we)(?: want|'d like| would like)\b"
    r"|\blet'?s (?:only|keep|make|always|not)\b",
    "limit": r"\b(?:only|never|always|by default|must not|should not|shouldn'?t)\b",
    "standing": r"(?:^|[,;:] |\b(?:please|we|should|must|and|but) )(?:always|never) "
    r"(?!mind\b|\w+(?:ed|[^s]s)\b)|\bin this (?:codebase|project)\b"
    r"|\bfrom now on\b|\bin (?:the )?future,|\bi (?:already )?told you\b|^remember(?: that| to|[:,])"
    r"|\bwe (?:don'?t|do not) use\b|^(?:no|nope)\W+(?:don'?t|do not) use\b",
    "dangles": r"\b(?:option|approach|step|phase|task) [\dA-D]\b|#\d|\blines? \d|\w:\d\d"
    r"|\b(?:above|below|the same for|the one|the (?:method|function) is)\b",
    "hedges": r"\b(?:maybe|perhaps|probably|wonder\w*|not sure|i guess|might|could|in theory|seems?|hmm+"
    r"|consider|something like)\b",
    "reports": r"\b(?:was|were|wasn't|currently|right now|noticed|root cause|bug|incorrectly|this causes)\b",
    "errand": r"\b(?:prs?|pull requests?|review\w*|tickets?|rebas\w+|lint\w*|todo|plan|readme|docs?|comments?"
    r"|investigate|let'?s (?:check|see)|look at"
    r"|check (?:if|whether|how)|verify|merge conflicts?|you(?: just)? should)\b",
}
_SHOWS = {name: re.compile(pattern, re.I) for name, pattern in _PATTERNS.items()}
_LEANS_BACK = re.compile(
    r"\W*(?:(?:and|but|so|also)\W+)?(?:it|this|that|these|those|they|then|instead(?! of)|otherwise)\b", re.I
)
_DECIDES = frozenset(("rejects", "guards", "rule", "standing"))
_DESIGN = re.compile(
    r"\b(?:decisions?|design|approach|why|rationale|trade-?offs?|constraints?|solution)\b", re.I
)
_CHORES = re.compile(r"\b(?:verif\w+|tests?|testing|files|problems?|bugs?|root cause)\b", re.I)
_PASSING = re.compile(
    r"\b(?:for now|this time|just yet|that one|this one)\b|\[(?:REDACTED|FORGOTTEN)\]", re.I
)
_SCOPE = re.compile(r"\bpart of this\b|\b(?:proceed|next|first|commit(?:ted)? (?:it|this|these))\b", re.I)
_PERSON = re.compile(r"\b(?:i|we|let'?s|our|us)\b", re.I)
_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)]|\W*\n)\s*(?<=\s)")
_ASKS = re.compile(
    r"\W*(?:can|could|should|would|do|does|is|are|why|why don'?t|how|what) (?:we|you|i|it|there|the)\b", re.I
)


class Statement(NamedTuple):
    score: float
    text: str
    voice: Voice
    standing: bool = False
    """A rule for all work, which needs no code to show that it holds."""


class _Quote(NamedTuple):
    text: str
    core: str
    """The sentence for which it was taken."""
    line: str
    heading: str


def statements_in(text: str, voice: Voice) -> list[Statement]:
    """Each is one to three sentences, as they stand in the text. A plan may hold several; the best first."""
    signed = voice != "said" or len(text) <= _LONGEST_UNSIGNED
    quotes = [quote for quote in _quotes(text) if signed or _PERSON.search(quote.line)]
    scored = [(one, quote.core) for quote in quotes if (one := _statement(quote, voice))]
    kept: list[Statement] = []
    for one, core in sorted(scored, reverse=True):
        if one.score >= LEAST_SCORE and not any(core in other.text for other in kept):
            kept.append(one)
    return kept[: _MOST_OF_A_PLAN if voice == "planned" else 1]


def answered(question: str, answer: str) -> list[Statement]:
    """A pick among an agent's options means nothing without the question, so that is quoted too."""
    text = f"{question}\n{answer}"
    if len(answer) > _LONGEST_ANSWER or len(text) > _LONGEST or "?" in answer or _PASSING.search(answer):
        return statements_in(answer, "said")
    signals = _signals(text) & {"reason", "errand"} | {"own words"}
    signals |= {"rejects"} if " or " in question else _signals(question) & {"rule"}
    signals |= {"errand"} if _SCOPE.search(question) else set()
    score = _score(signals, text)
    return [Statement(score, text, "answered")] if score >= LEAST_SCORE else []


def _quotes(text: str) -> Iterator[_Quote]:
    """Each sentence, and the same with what it leans on: the one that it refers to, and its reason."""
    said, heading = sentences(text), ""
    for at, one in enumerate(said):
        heading = one.text if one.form == "heading" else heading
        if not _is_claim(one):
            continue
        first = last = one
        if at and _LEANS_BACK.match(one.text) and _adjoin(text, said[at - 1], one):
            first = said[at - 1]
        if (after := said[at + 1 : at + 2]) and _adjoin(text, one, after[0]):
            last = after[0] if wording(after[0].text) & REASONS else one
        start = marker.end() if (marker := _MARKER.match(text, first.start)) else first.start
        line = text[text.rfind("\n", 0, start) + 1 : last.end]
        yield _Quote(text[start : last.end], one.text, line, heading)


def _is_claim(one: Sentence) -> bool:
    if one.form not in ("prose", "item") or _ASKS.match(one.text) or "?" in one.text:
        return False
    is_quoted = one.text.startswith(">")
    return not is_quoted and wording(one.text).isdisjoint(("lead_in", "retraction"))


def _adjoin(text: str, first: Sentence, second: Sentence) -> bool:
    return _is_claim(first) and _is_claim(second) and "\n" not in text[first.end : second.start]


def _statement(quote: _Quote, voice: Voice) -> Statement | None:
    text = quote.text
    is_design = voice != "said" and bool(_DESIGN.search(quote.heading))
    if _DECIDES.isdisjoint(_signals(quote.core)) or _LEANS_BACK.match(text):
        return None
    if len(text) > _LONGEST or _PASSING.search(text) or len(telling_terms(text)) < _FEWEST_TERMS:
        return None
    signals = _signals(text)
    if voice == "said":
        signals.add("own words")
    elif "chatter" in wording(text) or (_CHORES.search(quote.heading) and not is_design):
        return None
    else:
        signals = signals - {"standing"} | ({"design"} if is_design else set())
    return Statement(_score(signals, text), text, voice, "standing" in signals)


def _signals(text: str) -> set[str]:
    text = text.replace("’", "'")
    found = {name for name, pattern in _SHOWS.items() if pattern.search(text)}
    return found | ({"reason"} if wording(text) & (REASONS - {"choice"}) else set())


def _score(signals: set[str], text: str) -> float:
    substance = min(len(telling_terms(text)), _AMPLE_TERMS) / _AMPLE_TERMS
    return sum(WEIGHTS[name] for name in signals) + WEIGHTS["substance"] * substance
