"""Given a place that a pattern has found, each of these yields the secrets that stand there."""

import re
from collections.abc import Callable, Iterator

from locator.privacy.names import Kind, Place, kind_of
from locator.privacy.reading import NUMBERED_NAME, Span, Value, is_secret, read_value, span_of
from locator.privacy.values import Shape, looks_english, looks_generated, shape

Match = re.Match[bytes]
Pick = Callable[[Match], Iterator[Span]]

# Every look around a match is bounded, which keeps the time linear.
_LONGEST_NAME = 60
_NEARBY = 300
_MANIFEST = 2000
"""How far from its data a Kubernetes manifest may name its kind."""
_SHORTEST_COOKIE = 10

_NAME_BACKWARDS = re.compile(rb"[\w.-]*")
_CHAIN = re.compile(rb"[A-Za-z_]+(?:\.\w+)+|[&*]?[\w.:]*[(\[<].*")
_USER_KEY = re.compile(rb"""(?i:user(?:name)?|login)["']? *[:=]""")
_SECTION = re.compile(rb"^\[[\w .-]+\]\r?$", re.M)
_LINE_END = re.compile(rb"[ \t]*(?:[\r\n]|#|\Z)")


def whole(match: Match) -> Iterator[Span]:
    yield match.span(1)


def unless_slug(match: Match) -> Iterator[Span]:
    if not re.fullmatch(rb"[a-z]{1,16}\d{0,2}(?:[_-][a-z]{1,16}\d{0,2})+", match[1]):
        yield match.span(1)


def unless_english(match: Match) -> Iterator[Span]:
    if shape(match[1]) > Shape.STAND_IN and not looks_english(match[1]):
        yield match.span(1)


def url_password(match: Match) -> Iterator[Span]:
    found = shape(match[1])
    port_or_path = re.match(rb"\d*[/?#]", match[1]) or (b"/" in match[1] and found < Shape.RANDOM)
    digest = match.string.startswith(b"@sha256:", match.end(1))
    if found > Shape.STAND_IN and not (port_or_path or digest):
        yield match.span(1)


def cookies(match: Match) -> Iterator[Span]:
    for cookie in re.finditer(rb"(?:^|;) *([^\s;=]+)=([^\s;]+)", match[1]):
        attribute = cookie[1].lower() in (b"domain", b"path", b"expires")
        if not attribute and len(cookie[2]) >= _SHORTEST_COOKIE and shape(cookie[2]) >= Shape.MIXED:
            yield match.start(1) + cookie.start(2), match.start(1) + cookie.end(2)


def manifest_data(match: Match) -> Iterator[Span]:
    data, (start, end) = match.string, match.span(1)
    before = data[max(0, start - _MANIFEST) : start].rpartition(b"\n---")[2]
    after = data[end : end + _MANIFEST].partition(b"---")[0]
    kinds = re.findall(rb"\bkind: *(\w+)", before)[-1:] or re.findall(rb"\bkind: *(\w+)", after)[:1]
    if kinds == [b"Secret"]:
        entry = rb"""(?m)^%b[\w.-]+: +["']?([^\s"']+)["']?\r?$""" % re.split(rb"\S", match[1], maxsplit=1)[0]
        for found in re.finditer(entry, re.split(rb"(?m)^ *(?:kind|metadata):", match[1], maxsplit=1)[0]):
            if shape(found[1]) > Shape.STAND_IN:
                yield start + found.start(1), start + found.end(1)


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
    between = match.string[match.end(1) : match.start(2)].strip()
    verb = _name(match)[0].lower() == b"pass" and between not in (b"is", b":")
    for start, end in named(Place.OPEN)(match):
        if not (verb or match.string.startswith((b" =", b" :="), end)):
            yield start, end


def option(match: Match) -> Iterator[Span]:
    """For `--password VALUE`, unless a sentence about the option goes on."""
    if re.match(rb"\s-p.", match.string[match.start() : match.start(1) + 1]):
        return  # `-pMySecret orders`: what looks like a name is the value.
    for start, end in named(Place.DATA)(match):
        if start > match.start(2) or not looks_english(match.string[start:end]):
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
        if sign == b":" and value.text.startswith((b"-", b"?", b"+")):
            return  # The shell's ${NAME:-default}.
        is_data = value.quoted or _is_setting(data, name, start, sign, value)
        if is_secret(value, kind, Place.DATA if is_data else Place.OPEN):
            yield span_of(data, value)


def _is_setting(data: bytes, name: bytes, start: int, sign: bytes, value: Value) -> bool:
    """Tells `password: swordfish` and `PASSWORD=swordfish` from `password: String` and `password = typed`."""
    before = data[max(0, start - 2) : start]
    chain = _CHAIN.fullmatch(value.text) and not looks_generated(value.text)
    if sign == b"=":
        if name.startswith(b"-") or before.endswith((b"?", b"&", b";", b"=")):
            return True
        argument = before.endswith((b"(", b", ", b"  ", b"\t", b"{")) or value.closer.strip(b".")
        return not chain and (name.isupper() or not (argument or name.startswith((b"self.", b"this."))))
    if chain or value.closer or not _LINE_END.match(data, value.end, value.end + _NEARBY):
        return False
    if sign.strip(b"\"' ") == b":":
        if name.istitle() and _USER_KEY.search(data, max(0, start - _LONGEST_NAME), start):
            return value.text.isalpha() and not value.text.endswith((b"Str", b"String"))
        return re.fullmatch(
            rb"[a-z0-9-]{6,}|\w+_\d{3,}", value.text
        ) is not None and not NUMBERED_NAME.fullmatch(value.text)
    return sign.strip() == b"=" and _SECTION.search(data, max(0, start - _NEARBY), start) is not None
