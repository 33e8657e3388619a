"""What a session was about, in its own words, where the agent gave it no title."""

import re
from collections.abc import Iterable, Sequence

from locator.regex import regex
from locator.search.rationale.wording import agrees, only_steers, telling_terms

_READ = 640
_MOST_REQUESTS = 12
PLAN = regex(r"\s*(?:please )?implement (?:the following|this) plan[:.]?\s*", re.I)
_HEADING = regex(r"#+ +(?:(?:implementation )?plan *[:–—-] *)?(.+)", re.I)
_OPENING = regex(
    r"(?:(?:/[\w:-]+(?=\s|$)|(?:hi|hello|hey)(?: there| claude| codex| gemini)?(?=\s*(?:[,.!]|$))"
    r"|good (?:morning|afternoon|evening)\b|(?:ok|okay|thanks|thank you)(?=[,.!]))[\s,.!:–—-]*)+",
    re.I,
)
_ADDRESS = regex(r"https?://\S+")
# They name a chore that any branch has.
_CHORES = """review reviewing look take check address respond feedback comment comments branch local current
    parent main origin merge conflicts rebase lint errors failing failures build unit got opened together
    discuss debug help quickly valid agents multiple working through bit other
    aspects different especially open summary"""
_LEAST_TERMS = 2
_LEAST_WORDS = 3
_SUBJECT = regex(
    r"""\bgit\b[^\n|;&]*\scommit\b[^\n]*?\s-a?m\s*(?:"\$\(cat <<.*\n\s*(.+)|"([^"\n]+)|'([^'\n]+))"""
)
_ROUTINE = regex(r"merge\b|wip\b|fixup!", re.I)


def title_from(requests: Sequence[str], commands: Iterable[str]) -> str:
    """The first request. If that is only a chore, the first commit's subject or else a later request."""
    asked = list(filter(None, map(_matter, requests[:_MOST_REQUESTS])))
    if asked and _names_a_matter(asked[0]):
        return asked[0]
    subjects = (match[match.lastindex or 0] for match in map(_SUBJECT.search, commands) if match)
    committed = (subject for subject in subjects if _names_a_matter(subject) and not _ROUTINE.match(subject))
    later = (text for text in asked[1:] if _names_a_matter(text) and not agrees(text))
    # A later request is often a reply, which says less than a plain "review this branch".
    fallback = asked[0] if asked and not _is_empty(asked[0]) else next(later, "".join(asked[:1]))
    return next(committed, fallback)


def _matter(request: str) -> str:
    text = request[:_READ].strip()
    for preamble in (_OPENING, PLAN):
        text = text[match.end() :] if (match := preamble.match(text)) else text
    return heading[1] if (heading := _HEADING.match(text)) else text


def _is_empty(request: str) -> bool:
    return only_steers(request) and len(request.split()) < _LEAST_WORDS


def _names_a_matter(request: str) -> bool:
    words = _ADDRESS.sub("", request)
    return not only_steers(words) and len(telling_terms(words) - telling_terms(_CHORES)) >= _LEAST_TERMS
