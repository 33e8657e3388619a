"""Reads a bug report, a log or a stack trace for its parts."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from locator.code.ranking.frames import Frame, read_frames
from locator.search.words import STOP_WORDS, query_terms, terms

_LONGEST_LINE = 400
_LONGEST_TITLE = 200
_MOST_FRAMES = 60
_MOST_TOKENS = 1500
_SHORTEST_CODE = 20
_PROSE_IN_OUTPUT = 2
_OTHER_LINES = 0.5
"""What a word counts outside prose."""

_TEMPLATE = re.compile(
    r"<!--(?:(?!<!--).){0,3000}?-->|^[ \t]*[-*] \[[ xX]\] [^\n]*|^_No response_"
    r"|!\[[^\]\n]{0,200}\]\([^()\s]*\)|</?(?:details|summary|img)\b[^<>]*>",
    re.S | re.M,
)
_HEADING = re.compile(r"#{1,6} .{,60}|\*\*[^*]{,60}\*\*:?|```\w*")
# `gh issue view` prints such fields above the body.
_FIELD = re.compile(r"(?:state|author|labels|comments|assignees|projects|milestone|number):\t.*|--")
_VERSION = re.compile(r"[-*|\s]*[\w .()/@`-]{1,40}?[\s:=|@]+`?(?:v?\d+\.\d.{,60}|None)")
_URL = re.compile(r"https?://\S+")
_PROSE = re.compile(r"(?:\b[A-Za-z][a-z']*,? ){3}[a-z]")
_LOGGED = re.compile(
    r"\W*(?:\d\d+[-/:]\d\d|[A-Z]{4,}\b|time=|[\w.$]*(?:Error|Exception|Warning|panic|Traceback)\b)"
)
_FAILURE = re.compile(r"(?i)error|exception|fatal|panic|warn|critical")
_PROMPT = re.compile(r"^(?:-*> *\d*|\d+ |[>E+-] )\s*")
_PATH = re.compile(r"(?<![\w./\\-])[\w-]+(?:(?:[./\\]|::)[\w-]+)+")
_PIECE = re.compile(rf".{{1,{_LONGEST_LINE}}}(?: |$)|.{{{_LONGEST_LINE}}}")
_AS_CODE = re.compile(r"(?<=[.`])[^\W\d]\w+|\b[^\W\d]\w+(?=\()|\b[a-zA-Z]+(?:_|[a-z][A-Z])\w+")
_WORD = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True)
class Report:
    title: str
    title_terms: list[str]
    weights: dict[str, float]
    """How much it dwells on each term."""
    words: Counter[str]
    """As they are spelt."""
    names: frozenset[str]
    """The words that it writes as code: called, after a dot, or in backticks."""
    frames: list[Frame]
    """The innermost first."""
    paths: list[str]
    """Whatever may name a file, a module or a member: `shop/gate.py`, `shop.gate`, `Gate::admit`."""
    code: frozenset[str]
    """Lines that may have been copied from the source."""
    output: list[str]
    """Lines that a program may have printed. Where some tell of a failure, its other lines are left out."""
    is_output: bool
    """A trace or a log, with hardly a word from a person."""


def read_report(text: str) -> Report:
    lines = [part for line in _TEMPLATE.sub("", text).splitlines() for part in _wrapped(line.rstrip())]
    frames = read_frames(lines)
    prose: list[str] = []
    other: list[str] = []
    title, fenced = "", False
    for number, whole in enumerate(lines):
        line = whole.strip()
        fenced ^= line.count("```") == 1
        if number in frames:
            line = frames[number].remark
        if not line or _FIELD.fullmatch(whole):
            continue
        if not title and not line.startswith(("```", "Traceback (")):
            title = _URL.sub("", line.removeprefix("title:\t"))[:_LONGEST_TITLE]
        elif _HEADING.fullmatch(line) or _VERSION.fullmatch(line):
            continue
        said = not fenced and not whole.startswith(("  ", "\t")) and not _LOGGED.match(line)
        (prose if said and _PROSE.search(line) else other).append(line.removeprefix("title:\t"))
    prose, other = list(dict.fromkeys(prose)), list(dict.fromkeys(other))
    calls = list(dict.fromkeys(frames.values()))[:_MOST_FRAMES]
    spoken = _words(prose)
    shown = _words([*other, *(frame.function for frame in calls)])
    kept = "\n".join(prose + other)
    messages = [line for line in other if _PROSE.search(line) or _LOGGED.match(line)]
    opens_as_output = 0 in frames or bool(_LOGGED.match("".join(lines[:1])))
    return Report(
        title=title,
        title_terms=query_terms(title),
        weights=_term_weights(spoken, shown),
        words=spoken + shown,
        names=frozenset(_AS_CODE.findall(_URL.sub("", kept))[:_MOST_TOKENS]),
        frames=calls,
        paths=list(dict.fromkeys(_PATH.findall(kept)))[:_MOST_TOKENS],
        code=frozenset(code for line in other if len(code := _PROMPT.sub("", line)) >= _SHORTEST_CODE),
        output=(list(filter(_FAILURE.search, messages)) or messages) + prose,
        is_output=not prose or (opens_as_output and len(prose) <= _PROSE_IN_OUTPUT),
    )


def _wrapped(line: str) -> list[str]:
    """Short pieces keep every pattern's cost in step with the report's length."""
    return [line] if len(line) <= _LONGEST_LINE else _PIECE.findall(line)


def _words(lines: list[str]) -> Counter[str]:
    found = Counter(_WORD.findall(_URL.sub("", "\n".join(lines))))
    return Counter({word: n for word, n in found.most_common(_MOST_TOKENS) if word.lower() not in STOP_WORDS})


def _term_weights(spoken: Counter[str], shown: Counter[str]) -> dict[str, float]:
    counts: dict[str, float] = {}
    for words, share in ((spoken, 1), (shown, _OTHER_LINES)):
        for word, count in words.items():
            for term in terms(word):
                counts[term] = counts.get(term, 0) + count * share
    return {term: math.log1p(count) for term, count in counts.items() if len(term) > 1}
