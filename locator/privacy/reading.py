"""Reads the value that a rule has come upon, and judges it by its kind, its place and its shape."""

import re
from typing import NamedTuple

from locator.privacy.names import LEAST_SHAPE, SHORTEST, Kind, Place
from locator.privacy.values import LONGEST_JUDGED, Shape, looks_generated, looks_like_base62, shape
from locator.regex import regex

Span = tuple[int, int]

_QUOTED = regex(
    rb'''[bruNLf@]?(?:"""([^"\n]+)"""|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|`([^`\n]*)`|\\"([^"\\\n]*)\\"'''
    + "|“([^\n]*?)”|‘([^\n]*?)’)".encode()
)
_BARE = regex(rb"""(?:[^\s"'`\\\x80-\xff]|[\xc3-\xd3][\x80-\xbf]|\\[^nrt"'\s\x80-\xff])+""")
"""Beyond ASCII, only Latin, Greek and Cyrillic letters: Chinese follows a value without a space."""
_NEXT_PARAMETER = regex(rb"[&;,][A-Za-z_][\w.-]*=|%26\w+%3D|&&|;[A-Z][a-z]+(?: |$)|</")
_CLOSERS = b".,;:)]}>"
_NAME = rb"[A-Za-z_$@][\w$]*"
_CODE = regex(
    # A call, an index or a generic type; a chain of members or operators; a bracket or a reference.
    rb"[&*!+~-]*%b(?:(?:[?!]?\.|::|->)%b)*[?!]?(?:[(\[<{].*)?" % (_NAME, _NAME)
    + rb"|[A-Za-z_.]+\d?(?:(?:[+|*/,=?:]|\|\||\?\?|&&)[A-Za-z_.]+\d?)+(?:[(\[].*)?"
    + rb"|[(\[{/\\=>|:].*|[&*]+[a-z_'\[(].*"
)
NUMBERED_NAME = regex(
    rb"(?i:\w*(?:pass|password|passwd|pwd?|secret|token|key|hash|arg|param|value|val|str|string|text|field|input))\d"
    rb"|[a-z]+(?:[A-Z][a-z]+)*(?:[A-Z][a-z]{2,})\d?(?:[A-Z][a-z]{2,})*|_+\w+"
    rb"|\w+(?:Key|Token|Credentials?|Auth|Provider|Config|Type|Error|Exception)"
)
"""`password2`, `Ed448Key`: a name, for all its digits."""
_MINIFIED = regex(rb"^![01][,;)}]|\)\{|\}\)|^[\w.]+,\w+:|^\w+;(?:let|var) ?$|^!?[a-z]\w?\.\w+[.?]")
_KEY_WORD = regex(
    rb"(?!(?i:my|super|top|very))(?:[A-Za-z./:_-]*[./:_-](?i:password|secret|token)s?(?:[./:_-][A-Za-z./:_-]*)?"
    rb"|(?i:password|secret)[./:_A-Z-][A-Za-z./:_-]*|[a-z]+(?:[A-Z][a-z]+)*Password[A-Za-z]*)"
)
"""`forgot-password`, `auth/RESET_PASSWORD`: it speaks of a password, and is none."""


class Value(NamedTuple):
    text: bytes
    start: int
    quoted: bool
    closer: bytes = b""
    """Punctuation that ends a bare value and belongs to the sentence or the code around it."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def read_value(data: bytes, start: int) -> Value:
    """A string or a bare word. Of a very long one, the start."""
    limit = start + LONGEST_JUDGED
    if string := _QUOTED.match(data, start, start + 20 * LONGEST_JUDGED):
        return Value(string[string.lastindex or 0], string.start(string.lastindex or 0), quoted=True)
    start += data[start : start + 1] in (b'"', b"'")  # Its end was clipped.
    word = _BARE.match(data, start, limit)
    whole = _NEXT_PARAMETER.split(word[0], maxsplit=1)[0] if word else b""
    text = whole.rstrip(_CLOSERS)
    return Value(text, start, False, whole[len(text) :])


def span_of(data: bytes, value: Value) -> Span:
    if not value.quoted and len(value.text + value.closer) >= LONGEST_JUDGED - 1:
        return value.start, (rest.end() if (rest := _BARE.match(data, value.start)) else value.end)
    return value.start, value.end


def is_secret(value: Value, kind: Kind, place: Place) -> bool:
    text = value.text[:LONGEST_JUDGED]
    if len(text) < SHORTEST[kind]:
        return False
    found = shape(text)
    if found < LEAST_SHAPE[kind][place] or (found is Shape.WORDS and _KEY_WORD.fullmatch(text)):
        return False
    unusual = found is Shape.RANDOM or re.search(rb"[0-9]", text) or looks_like_base62(text)
    if kind is not Kind.PASSWORD and not unusual:
        return False
    if value.quoted:
        # Quotes that close one string and open the next, as in `"password: " + name + "..."`.
        joins = text.startswith((b"+", b",", b")", b".")) and found < Shape.RANDOM
        return not joins and (kind is Kind.PASSWORD or b" " not in text)
    if _MINIFIED.search(text):
        return False
    if place is Place.DATA:
        # In capitals, it is what a usage line calls the value.
        return not (found is Shape.WORDS and text.isalpha() and text.isupper())
    return not _is_code(text, found)


def _is_code(text: bytes, found: Shape) -> bool:
    if text.rstrip(b"!").replace(b"_", b"").isalnum():
        return NUMBERED_NAME.fullmatch(text) is not None and found < Shape.HEX
    if found is Shape.RANDOM and re.fullmatch(rb"[\w+/.-]+=*", text):
        return False
    return _CODE.fullmatch(text) is not None and not looks_generated(text)
