"""The words that signal a reason, and those that signal its absence."""

import re
from functools import cache

from locator.regex import regex
from locator.search.words import STOP_WORDS, terms

_PHRASES = {
    "cause": """because|since|so that|so (?:the|it|we|they|you|a|if)|otherwise|due to|which means|this means
        |that's why|reasons?|rationale|caus(?:e[sd]?|ing)|leads? to|leading to|result(?:s|ing) in|that way""",
    "purpose": """avoid(?:s|ing)?|prevent(?:s|ing)?|ensur(?:es?|ing)|allow(?:s|ing)|in order to
        |to (?:keep|make)|preserv(?:es?|ing)|guarantees?|needed|simpler|safer|cleaner|robust""",
    "choice": """instead|rather than|trade-?offs?|cho(?:sen?|osing)|decid\\w+|decision|prefer(?:red)?
        |on purpose|deliberately|intentional(?:ly)?|alternatives?""",
    "fault": """bugs?|problems?|the issue|wrong(?:ly)?|incorrect(?:ly)?|invalid|silently|br(?:eaks?|oken?)
        |fail(?:s|ing|ed|ures?)?|crash(?:es)?|panics?|leak(?:s|ing)?|los(?:es?|t|ing)|missing|stale|race|deadlocks?
        |brittle|fragile|duplicat\\w+|inconsisten\\w+|unsafe|ignor(?:e[sd]|ing)|corrupt\\w*|risk\\w*""",
    "denial": """\\w+n't|cannot|not|never|no|without|only""",
    "contrast": """but|however|even (?:though|when|if)|although|whereas|currently|previously""",
    "supposing": """would|could|might|will|if|when""",
    "rule": """must|should|always|needs? to|ha(?:ve|s) to|(?:i|we) (?:want|need)""",
    "retraction": """scrap th(?:at|is)|scratch that|never mind|on second thoughts?|change of plans?
        |(?:that|this|it) (?:won't|will not|doesn't|didn't) work|i was wrong
        |(?:different|another) approach""",
    "chatter": """let me|let's (?:check|see|look|run)|i'll|i will|now (?:i|let's|update|add|run)
        |i need to|tests? (?:all |now |still )?pass\\w*|all (?:\\d+ )?tests|lint\\w*|here's
        |here (?:is|are)|want me to|would you like|shall i|should i
        |the user (?:\\w+ )?(?:wants?|asks?|asking|asked|says?|said)""",
}
_DEED = regex(
    r"[\W\d]*(?:i(?:'ve)? )?(?:add|updat|creat|remov|chang|implement|renam|mov|replac|modifi|fix|run|verify)"
    r"(?:e|ed)?\b"
)
_NEXT_STEP = regex(
    r"\W*(?:next,|now,? (?:for|on to) |(?:now|next|first|then|finally),? "
    r"(?:add|update|create|remove|change|implement|rename|move|replace|fix|run|verify|check|commit)\b)",
    re.I,
)
_FILLER_WORDS = """yes yeah yep yup y ok okay k sure please pls let lets now that's sounds looks good
    great fine nice cool thanks thank lgtm agreed no not all both just also up about same too else any
    anything think like want need see d ll m re ve thing things way make use here one two again"""
# Words that steer the work without saying what it is.
_STEERING_WORDS = """continue go ahead on proceed do done fix fixes apply implement right correct option three
    first second last try retry keep going next commit push pr change changes plan approach add suggestion
    suggestions recommended recommendation issue issues item items number address work start open create run
    test tests lint subagent subagents execute executing"""
_LEAST_TERMS = 2
_SLASH_COMMAND = regex(r"\A/[\w:-]+(?=\s|$)")
_ASSENT = regex(
    r"\W*(?:y|yes|yeah|yep|yup|ok|okay|sure|go|do|let'?s|sounds|agreed?|continue|proceed|lgtm|please)\b", re.I
)

REASONS = frozenset(("cause", "purpose", "choice"))


@cache
def _phrases() -> re.Pattern[str]:
    kinds = "|".join(f"(?P<{name}>{phrases})" for name, phrases in _PHRASES.items())
    return re.compile(re.sub(r"\n +", "", rf"\b(?=\w)(?:{kinds})\b"))


@cache
def _terms_of(words: str) -> frozenset[str]:
    return frozenset(terms(" ".join([words, *STOP_WORDS])))


def wording(text: str) -> set[str]:
    """The kinds of `_PHRASES` that a sentence or a short passage shows, and "deed", "lead_in" or "asks"."""
    text = text.lower().replace("’", "'").rstrip("*_ \n")
    found = {match.lastgroup or "" for match in _phrases().finditer(text)}
    ends = {"deed": _DEED.match(text), "lead_in": text.endswith(":"), "asks": text.endswith("?")}
    return found | {name for name, shown in ends.items() if shown}


def telling_terms(text: str) -> set[str]:
    """The terms that say what a text is about."""
    return {term for term in set(terms(text)) - _terms_of(_FILLER_WORDS) if not term.isdigit()}


def only_steers(prompt: str) -> bool:
    """Whether it says nothing of the work, as "fix the second one" and "/review this branch" do."""
    found = telling_terms(_SLASH_COMMAND.sub("", prompt)) - _terms_of(_STEERING_WORDS)
    return len(found) < (1 if prompt.endswith("?") else _LEAST_TERMS)


def announces_a_step(sentence: str) -> bool:
    """As "Now check the imports" does, and "Now it checks the imports" does not."""
    return bool(_NEXT_STEP.match(sentence))


def agrees(prompt: str) -> bool:
    return bool(_ASSENT.match(prompt))


def is_bare(prompt: str) -> bool:
    """Whether it is no request at all by itself: a "yes, do it", or a slash command."""
    return bool(agrees(prompt) or _SLASH_COMMAND.match(prompt)) and only_steers(prompt)
