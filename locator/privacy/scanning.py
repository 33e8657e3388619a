"""Runs the rules over a text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import re2

from locator.privacy.catalog import CANDIDATE, vendor_secrets
from locator.privacy.patterns import RULES, Rule
from locator.privacy.reading import Span

_AUTOMATON_BYTES = 32 << 20
"""With less, RE2 keeps throwing away the states that it has built."""


def own_secrets(data: bytes) -> list[tuple[str, Span]]:
    """The rule and the span of each credential that our own rules find."""
    rules = [RULES[index] for index in _triggers().Match(data) or ()]
    return [(rule.name, span) for rule in rules for span in _picked(rule, data)]


def other_secrets(data: bytes) -> list[tuple[str, Span]]:
    """The same for the vendors' rules, which are slow to load."""
    if not _candidate_trigger().Match(data):
        return []
    return list(vendor_secrets(data, _picked(CANDIDATE, data)))


def replaced(data: bytes, spans: Iterable[Span], mark: bytes) -> bytes:
    """The lines keep their numbers."""
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [data[position:start], mark]
        parts += re.findall(rb"\r\n?|\n", data[max(start, position) : end])
        position = max(position, end)
    return b"".join([*parts, data[position:]])


def _picked(rule: Rule, data: bytes) -> Iterator[Span]:
    pattern, position = _compiled(rule.pattern), 0
    while match := pattern.search(data, position):
        position = match.end() if rule.whole else match.start(pattern.groups)
        for start, end in rule.pick(match):
            position = max(position, end)
            if data[start:end] not in b"[REDACTED][FORGOTTEN]":
                yield start, end


@cache
def _triggers() -> Any:
    return _screen(RULES)


@cache
def _candidate_trigger() -> Any:
    """Apart from the others, since its counting would multiply their states."""
    return _screen([CANDIDATE])


def _screen(rules: Iterable[Rule]) -> Any:
    """Tells in one pass which of the rules may match."""
    triggers = re2.Set.SearchSet(_options())
    for rule in rules:
        # Word boundaries only narrow a pattern, and they make its automaton slow to build.
        triggers.Add((rule.trigger or rule.pattern).replace(r"\b", "").encode())
    triggers.Compile()
    return triggers


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = _AUTOMATON_BYTES
    options.log_errors = False
    return options
