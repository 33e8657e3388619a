"""Finds where the source spells a query's text: word for word, or as a message with holes for values."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from locator.search.words import terms

_LITERAL = re.compile(r"""(["`]|(?<!\w\w)')((?:\\.|(?!\1)[^\\])*)(?:\1|\\?$)""")
_HOLE = re.compile(
    r"[$#%]?\{+[^{}]*\}+|\\\([^()]*\)|\$\w+|%(?:\(\w+\)|\d\$)?[-+#0]*[\d*]*(?:\.[\d*]+)?[lhzj]*[a-zA-Z@]"
    r"|(?<=/)(?:[:*]\w+|<[\w:]+>)|\\(?:u\w{4}|x\w\w)|\{\{|\}\}|%%"
)
_ESCAPE = re.compile(r"\\([nrt]|\W)")
_COMMENT = re.compile(r"\s*(?:#(?![\[{])|//|/\*|\* |-- |>>>)")
_WORD = re.compile(r"[^\W\d_]{2,}")
_LONGEST_LINE = 1000
_SURE_WORDS = 4
"""So many words in a row do not come by chance."""
_MOST_OF_IT = 0.6
_IN_PART = 0.95
"""A whole string outranks one that goes on."""
_IN_COMMENT = 0.7
_NEARBY_LINES = 2
_CUT_EDGE = 10


class Quote(NamedTuple):
    size: float
    """How many characters of the query it accounts for."""
    line: int


def term_runs(lines: Iterable[str], length: int) -> list[tuple[str, ...]]:
    """Each run of neighbouring terms, as the index has them. A shorter line is one run."""
    runs: list[tuple[str, ...]] = []
    for own in filter(None, map(terms, lines)):
        runs += (tuple(own[n : n + length]) for n in range(max(len(own) - length, 0) + 1))
    return list(dict.fromkeys(runs))


def squeezed(text: str) -> str:
    return " ".join(text.split())


def quote_in(lines: dict[int, str], text: str, *, only_strings: bool) -> Quote:
    """For a short query. Two or three plain words are a quote only where they are a whole string."""
    is_phrase = 1 < len(text.split()) < _SURE_WORDS and text.replace(" ", "").isalpha()
    quotes = [message(text, lines), None if is_phrase or only_strings else verbatim(text, lines)]
    return max(filter(None, quotes), key=lambda quote: quote.size, default=Quote(0, 0))


def verbatim(text: str, lines: dict[int, str]) -> Quote | None:
    """Where the lines have all of `text`, whatever their line breaks."""
    whole = "\n".join(lines.values())
    if text.partition(" ")[0] not in whole:
        return None
    before, after = (r"\b" if re.match(r"\w", edge) else "" for edge in (text[0], text[-1]))
    pattern = before + r"\s+".join(map(re.escape, text.split())) + after
    numbers = [min(lines) + whole.count("\n", 0, found.start()) for found in re.finditer(pattern, whole)]
    quotes = [Quote(len(text) * (_IN_COMMENT if _COMMENT.match(lines[n]) else _IN_PART), n) for n in numbers]
    return max(quotes, key=lambda quote: quote.size, default=None)


def message(text: str, lines: dict[int, str]) -> Quote | None:
    """Where the lines' string literals would print most of `text`."""
    printed = [
        (number, found)
        for number, line in lines.items()
        if ('"' in line or "'" in line or "`" in line) and len(line) <= _LONGEST_LINE
        if not _COMMENT.match(line)
        for _, literal in _LITERAL.findall(line)
        if (found := _printed(literal, text))
    ]
    quotes = []
    for number, own in printed:
        # A message is often joined from several literals.
        nearby = [other for n, other in printed if abs(n - number) <= _NEARBY_LINES]
        places = set().union(*(other.places for other in nearby))
        words = max(own.words, sum(text[n] == " " for n in places) + 1)
        if own.words >= 2 and (round(words * own.share) >= _SURE_WORDS or own.reach >= _MOST_OF_IT):
            # On a tie, the line that gives most of it.
            quotes.append((Quote(len(places) * own.share, number), len(own.places)))
    return max(quotes, key=lambda pair: (pair[0].size, pair[1]))[0] if quotes else None


class _Printed(NamedTuple):
    places: set[int]
    """The characters of the text that a literal's fixed parts give."""
    words: int
    """A route counts one more."""
    share: float
    """Less than 1 where the text was cut, or the message only resembles it."""
    reach: float
    """The share of the text that the whole literal spans, with its values."""


def _printed(literal: str, text: str) -> _Printed | None:
    pieces = [squeezed(_ESCAPE.sub(_unescaped, piece)) for piece in _HOLE.split(literal)]
    places: set[int] = set()
    at = words = 0
    for piece in filter(None, pieces):
        start, end = _find(piece, text, at)
        places.update(range(start, end))
        # A lone sign at the start may be anywhere, and says nothing of where the rest begins.
        if (own_words := len(_WORD.findall(text[start:end]))) or (words and end):
            at, words = end, words + own_words
    if not words:
        return None
    if len(places) < (fixed := sum(map(len, pieces))):
        return _Printed(places, words, _IN_PART * len(places) / min(fixed, len(text)), 0)
    # A hole at either end is taken to hold one word.
    start = min(places) if pieces[0] else text.rfind(" ", 0, max(min(places) - 1, 0)) + 1
    end = at if pieces[-1] else f"{text}  ".find(" ", at + 1)
    return _Printed(places, words + literal.startswith("/"), 1, (end - start) / len(text))


def _find(piece: str, text: str, at: int) -> tuple[int, int]:
    """Where the text has a piece, or what is left of it where the text was cut."""
    if (start := text.find(piece, at)) >= 0:
        return start, start + len(piece)
    if not at and (cut := piece.find(text[:_CUT_EDGE])) >= 0 and text.startswith(piece[cut:]):
        return 0, len(piece) - cut
    if (start := text.find(piece[:_CUT_EDGE], at)) >= 0 and piece.startswith(text[start:]):
        return start, len(text)
    return 0, 0


def _unescaped(escape: re.Match[str]) -> str:
    return " " if escape[1] in "nrt" else escape[1]
