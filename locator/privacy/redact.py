"""Removes credentials and private spans from text before it is stored."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from locator.privacy.catalog import CANDIDATE, vendor_secrets
from locator.privacy.patterns import RULES, Rule, Span

VERSION = 1
"""Raised when the rules change, so that what was stored under older ones can be redacted again."""

REDACTED = "[REDACTED]"

_MARK = REDACTED.encode()
_SCREENED = (*RULES, CANDIDATE)
_PRIVATE_TAG = re.compile(r"<(/?)private>", re.I)


def redact(text: str) -> str:
    """Replaces each credential with `[REDACTED]`. The lines keep their numbers."""
    original = data = _encoded(text)
    # Our own rules go first: most often they leave nothing to load the vendors' rules for.
    while spans := _spans(data):
        data = _replaced(data, spans)
    return text if data is original else data.decode("utf-8", "surrogatepass")


def find_secrets(text: str) -> list[str]:
    """The names of the rules that find a credential in the text. Empty for what `redact` returns."""
    data = _encoded(text)
    rules = _screen(data)
    own = list(_own_secrets(data, rules))
    rest = _replaced(data, [span for _, span in own])
    return sorted({name for name, _ in (*own, *_other_secrets(rest, rules))})


def strip_private(text: str) -> str:
    """Removes `<private>…</private>` spans. One that is never closed runs to the end."""
    kept, position, depth = [], 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            if not depth:
                kept.append(text[position : tag.start()])
            depth += 1
        elif depth:
            depth -= 1
            position = tag.end()
    return "".join(kept) + ("" if depth else text[position:])


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _spans(data: bytes) -> list[Span]:
    rules = _screen(data)
    if not rules:
        return []
    return [span for _, span in list(_own_secrets(data, rules)) or _other_secrets(data, rules)]


def _own_secrets(data: bytes, rules: list[Rule]) -> Iterator[tuple[str, Span]]:
    for rule in rules:
        if rule is not CANDIDATE:
            yield from ((rule.name, span) for span in _picked(rule, data))


def _other_secrets(data: bytes, rules: list[Rule]) -> Iterator[tuple[str, Span]]:
    return vendor_secrets(data, _picked(CANDIDATE, data) if CANDIDATE in rules else ())


def _picked(rule: Rule, data: bytes) -> Iterator[Span]:
    for match in _compiled(rule.pattern).finditer(data):
        span = rule.pick(match)
        if span and data[span[0] : span[1]] not in _MARK:
            yield span


def _replaced(data: bytes, spans: list[Span]) -> bytes:
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [data[position:start], _MARK]
        parts += re.findall(rb"\r\n?|\n", data[max(start, position) : end])
        position = max(position, end)
    return b"".join([*parts, data[position:]])


def _screen(data: bytes) -> list[Rule]:
    """The rules that may match, found in one pass."""
    return [_SCREENED[index] for index in _triggers().Match(data) or ()]


@cache
def _triggers() -> Any:
    import re2

    triggers = re2.Set.SearchSet(_options())
    for rule in _SCREENED:
        triggers.Add((rule.trigger or rule.pattern).encode())
    triggers.Compile()
    return triggers


@cache
def _compiled(pattern: str) -> Any:
    import re2

    return re2.compile(pattern.encode(), _options())


def _options() -> Any:
    import re2

    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return options
