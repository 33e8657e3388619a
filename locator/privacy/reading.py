"""Reads the name and the value that a rule has come upon, and judges them. All looks around are bounded."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from locator.privacy.names import LEAST_SHAPE, SHORTEST, Kind, Place, kind_of
from locator.privacy.values import LONGEST_JUDGED, Shape, shape

Span = tuple[int, int]
Match = re.Match[bytes]
Pick = Callable[[Match], Iterator[Span]]

_LONGEST_NAME = 60
_NEARBY = 300

_NAME_BACKWARDS = re.compile(rb"[\w.-]*")
_QUOTED = re.compile(
    rb'''[bruNLf@]?(?:"""([^"\n]+)"""|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|`([^`\n]*)`|\\"([^"\\\n]*)\\"'''
    + "|“([^\n]*?)”|‘([^\n]*?)’)".encode()
)
_BARE = re.compile(rb"""(?:[^\s"'`\\\x80-\xff]|\\[^nrt"'\s])+""")
_NEXT_PARAMETER = re.compile(rb"[&;,][A-Za-z_][\w.-]*=|%26\w+%3D|&&|;[A-Z][a-z]+(?: |$)|</")
_CLOSERS = b".,;:)]}>"
_NAME = rb"[A-Za-z_$@][\w$]*"
_CODE = re.compile(
    # A call, an index or a generic type; a chain of members or operators; a bracket or a reference.
    rb"[&*!+~-]*%b(?:(?:[?!]?\.|::|->)%b)*[?!]?(?:[(\[<{].*)?" % (_NAME, _NAME)
    + rb"|[A-Za-z_.]+\d?(?:(?:[+|*/,=?:]|\|\||\?\?|&&)[A-Za-z_.]+\d?)+(?:[(\[].*)?|[(\[{/\\=>|:].*|[&*]+[a-z_'\[(].*"
)
_NUMBERED_NAME = re.compile(
    rb"(?i:\w*(?:pass|password|passwd|pwd?|secret|token|key|hash|arg|param|value|val|str|string|text|field|input))\d"
    rb"|[a-z]+(?:[A-Z][a-z]+)*(?:[A-Z][a-z]{2,})\d?(?:[A-Z][a-z]{2,})*|_+\w+"
)
_KEY_WORD = re.compile(
    rb"(?!(?i:my|super|top|very))(?:[A-Za-z./:_-]*[./:_-](?i:password|secret|token)s?(?:[./:_-][A-Za-z./:_-]*)?"
    rb"|(?i:password|secret)[./:_A-Z-][A-Za-z./:_-]*|[a-z]+(?:[A-Z][a-z]+)*Password[A-Za-z]*)"
)
_USER_KEY = re.compile(rb"""(?i:user(?:name)?|login)["']? *[:=]""")
_SECTION = re.compile(rb"^\[[\w .-]+\]\r?$", re.M)
_LINE_END = re.compile(rb"[ \t]*(?:[\r\n]|#|\Z)")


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
    if kind is not Kind.PASSWORD and found is Shape.MIXED and not re.search(rb"[0-9]", text):
        return False
    if value.quoted:
        # Quotes that close one string and open the next, as in `"password: " + name + "..."`.
        joins = text.startswith((b"+", b",", b")", b".")) and found < Shape.RANDOM
        return not joins and (kind is Kind.PASSWORD or b" " not in text)
    if place is Place.DATA:
        # In capitals, it is what a usage line calls the value.
        return not (text.isalpha() and text.isupper())
    return not _is_code(text, found)


def _is_code(text: bytes, found: Shape) -> bool:
    if text.rstrip(b"!").replace(b"_", b"").isalnum():
        return _NUMBERED_NAME.fullmatch(text) is not None and found < Shape.HEX
    if found is Shape.RANDOM and re.fullmatch(rb"[\w+/.-]+=*", text):
        return False
    return _CODE.fullmatch(text) is not None


def _name(match: Match) -> tuple[bytes, int]:
    """The whole name whose end is the match's first group, and where it starts."""
    start, end = match.span(1)
    head = _NAME_BACKWARDS.match(match.string[max(0, start - _LONGEST_NAME) : start][::-1])
    start -= head.end() if head else 0
    start += match.string[start - 1 : start + 1] in (b"\\n", b"\\t")
    return match.string[start:end], start


def _kind(data: bytes, name: bytes, start: int) -> Kind | None:
    word = name.lower()
    if word in (b"pass", b"pw") and _USER_KEY.search(data, max(0, start - _LONGEST_NAME), start):
        return Kind.PASSWORD
    if word in (b"key", b"sig", b"signature", b"sid") and data[start - 1 : start] in (b"?", b"&"):
        return Kind.TOKEN
    if word == b"key":
        # In prose the name's words stand apart: "my API key".
        before = data[max(0, start - _LONGEST_NAME) : start]
        if before.endswith(b" ") and before.strip():
            return kind_of(before.split()[-1].lower() + b"_key")
    return kind_of(name)


def named(place: Place) -> Pick:
    """For a pattern whose first group ends a name, and whose second starts its value."""

    def pick(match: Match) -> Iterator[Span]:
        data = match.string
        if kind := _kind(data, *_name(match)):
            value = read_value(data, match.start(2))
            if is_secret(value, kind, place):
                yield span_of(data, value)

    return pick


def unnamed(kind: Kind, place: Place) -> Pick:
    """For a pattern that knows by itself what stands at its only group."""

    def pick(match: Match) -> Iterator[Span]:
        value = read_value(match.string, match.start(1))
        if is_secret(value, kind, place):
            yield span_of(match.string, value)

    return pick


def exactly(kind: Kind, place: Place) -> Pick:
    """For a pattern whose only group is the whole value."""

    def pick(match: Match) -> Iterator[Span]:
        if is_secret(Value(match[1], match.start(1), quoted=True), kind, place):
            yield match.span(1)

    return pick


def spoken(match: Match) -> Iterator[Span]:
    """For a name and a value among other words, unless these declare a variable: `Token next2 = …`."""
    for start, end in named(Place.OPEN)(match):
        if not match.string.startswith((b" =", b" :=", b"="), end):
            yield start, end


def argument(match: Match) -> Iterator[Span]:
    """For a name that is a string or a function, and the string that follows it."""
    name, start = _name(match)
    if b"-" not in name or match.string[start - 1 : start] in b"\"'#":
        yield from named(Place.OPEN)(match)


def assigned(match: Match) -> Iterator[Span]:
    """For a name, a sign and a value, which may be a setting or a line of code."""
    data = match.string
    name, start = _name(match)
    if kind := _kind(data, name, start):
        value = read_value(data, match.start(2))
        sign = data[match.end(1) : match.start(2)]
        is_data = value.quoted or _is_setting(data, name, start, sign, value)
        if is_secret(value, kind, Place.DATA if is_data else Place.OPEN):
            yield span_of(data, value)


def _is_setting(data: bytes, name: bytes, start: int, sign: bytes, value: Value) -> bool:
    """Tells `password: swordfish` and `PASSWORD=swordfish` from `password: String` and `password = typed`."""
    before = data[max(0, start - 2) : start]
    chain = re.fullmatch(rb"[A-Za-z_]+(?:\.\w+)+|[&*]?[\w.:]*[(\[<].*", value.text)
    if sign == b"=":
        if name.startswith(b"-") or before.endswith((b"?", b"&", b";", b"=")):
            return True
        argument = before.endswith((b"(", b", ", b"  ", b"\t", b"{")) or value.closer.strip(b".")
        return not chain and (name.isupper() or not (argument or name.startswith((b"self.", b"this."))))
    if chain or value.closer or not _LINE_END.match(data, value.end, value.end + _NEARBY):
        return False
    if sign.strip(b"\"' ") == b":":
        return re.fullmatch(rb"[a-z0-9-]{6,}|\w+_\d{3,}", value.text) is not None and not _NUMBERED_NAME.fullmatch(value.text)
    return sign.strip() == b"=" and _SECTION.search(data, max(0, start - _NEARBY), start) is not None
