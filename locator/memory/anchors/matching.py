"""Is this the anchored code, give or take added type hints and what was hidden in the stored copy?

A fingerprint answers for code that is just the same. Otherwise the stored copy is compared with the code
token by token. Where a secret was taken out of the copy, any value fits. So neither a secret nor the rules
that find secrets have a part in the answer.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from locator.memory.anchors.fingerprints import BLOCK_END, TYPE_IMPORT, Source, Token, fingerprint, is_break
from locator.memory.entries import FORGOTTEN_MARK, HIDDEN, SECRET_MARK, Anchor

# One word each, so that the copy still parses.
_SECRET, _FORGOTTEN = "locator0secret", "locator0forgotten"
_HIDDEN_WORD = re.compile(rf"\w*(?:(?:{HIDDEN.pattern})\w*)+")
_LONGEST_HIDDEN = 4000
"""In tokens."""
_DATA = {"text", "markdown", "rst", "ini", "toml", "yaml", "json", "xml", "bash", "make", "dockerfile"}
_TEMPLATE = re.compile(r"\$[({]|\{\{")
_EXPRESSION = re.compile(r"""["'(\[{]|[A-Za-z_][\w.]*[(\[]""")
_PLAIN_NAME = re.compile(r"[A-Za-z_.]+")
_SURROUNDINGS = (
    ("", ""),
    ("class _ {", "}"),
    ("", "}"),
    ("", " " * 80 + "pass"),
    ("def _(", "): pass"),
    ("function _(", ") {}"),
)
"""A part of a file parses as it did there only with the like of what stood before and after it."""


class Hole(NamedTuple):
    """Stands for what was hidden."""

    more_lines: int
    secret: bool
    unquoted: bool
    """It follows `=` or `:` in a program, where most values are code and no secret."""
    assigned: bool
    """It follows ` = `, where even a plain word is code."""

    def fits(self, run: Sequence[Token], line: str) -> bool:
        if run[0].line != run[-1].line:
            return run[0].text == run[1].text == "-"  # A key in PEM.
        value = "".join(token.text for token in run)
        if not self.secret or value == SECRET_MARK:
            return True
        if self.unquoted:
            code = _EXPRESSION.match(value) or (self.assigned and _PLAIN_NAME.fullmatch(value))
            return value in line and not code
        return value.count('"') < 2 and not _TEMPLATE.match(value)


Pattern = Sequence[str | Hole]


def is_same(anchor: Anchor, source: Source, tokens: Sequence[Token]) -> bool:
    """For the tokens of a symbol or of a file."""
    if fingerprint([token.text for token in tokens]) == anchor.shape:
        return True
    tokens = _without_imports(tokens)
    pattern = _code_pattern(anchor, source.language)
    return bool(pattern) and len(tokens) in _ends(pattern, tokens, 0, source)


def same_lines(anchor: Anchor, source: Source) -> list[tuple[int, int]]:
    if runs := source.find_lines(anchor.shape):
        return runs
    if pattern := _code_pattern(anchor, source.language):
        runs = list(_runs(pattern, _without_imports(source.flat), source))
    if runs or not HIDDEN.search(anchor.text):
        return runs
    # Comments, or lines that cannot be parsed by themselves.
    copy = Source(anchor.path, _with_holes(anchor.text), source.language)
    coded = {token.line for token in source.flat} if pattern else set()
    return [run for run in _runs(_pattern(copy.words, copy), source.words, source) if run[0] not in coded]


@lru_cache(maxsize=64)
def _code_pattern(anchor: Anchor, language: str) -> Pattern:
    """Empty unless the copy can be cut into tokens as the code was: a token too few would hide a change."""
    readings = []
    for before, after in _SURROUNDINGS:
        before = "<?php " * (language == "php" and not anchor.text.lstrip().startswith("<?")) + before
        copy, tokens = _parsed(anchor, anchor.text, language, before, after)
        as_then = fingerprint([token.text for token in tokens]) == anchor.shape
        if HIDDEN.search(anchor.text):
            copy, tokens = _parsed(anchor, _with_holes(anchor.text), language, before, after)
            readings.append((tokens, copy))
        if as_then:
            return _pattern(tokens, copy)
    if not readings or anchor.form == "lines":
        return ()
    # Hiding more of it later took its fingerprint away, but a whole definition needs no such proof.
    return _pattern(*min(readings, key=lambda reading: reading[1].has_errors))


def _parsed(anchor: Anchor, text: str, language: str, before: str, after: str) -> tuple[Source, list[Token]]:
    copy, last = Source(anchor.path, f"{before}\n{text}\n{after}\n", language), text.count("\n") + 2
    if anchor.form == "symbol":
        return copy, copy.definition(anchor.name, 2, last)
    return copy, [t for t in (copy.code if anchor.form == "file" else copy.flat) if 2 <= t.line <= last]


def _with_holes(text: str) -> str:
    return _HIDDEN_WORD.sub(lambda found: _FORGOTTEN if FORGOTTEN_MARK in found[0] else _SECRET, text)


def _pattern(tokens: Sequence[Token], copy: Source) -> Pattern:
    pattern: list[str | Hole] = []
    for token in _without_imports(tokens):
        if token.text not in (_SECRET, _FORGOTTEN):
            pattern.append(token.text)
            continue
        line, *below = copy.lines[token.line - 1 :]
        # A secret of several lines leaves them empty, but for what followed it on the last.
        empty = next((n for n, row in enumerate(below) if row), len(below))
        unquoted = pattern[-1:] in (["="], [":"]) and copy.language not in _DATA
        goes_on = line.endswith(token.text) and not unquoted
        more_lines = empty + 1 if goes_on and empty else 0
        pattern.append(Hole(more_lines, token.text == _SECRET, unquoted, f" = {_SECRET}" in line))
    return pattern


def _without_imports(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.hint != TYPE_IMPORT]


def _runs(pattern: Pattern, tokens: Sequence[Token], source: Source) -> Iterator[tuple[int, int]]:
    for start, first in enumerate(tokens):
        if (first.text == pattern[0] or first.hint or isinstance(pattern[0], Hole)) and is_break(
            tokens, start
        ):
            ends = [end for end in _ends(pattern, tokens, start, source) if is_break(tokens, end)]
            if ends:
                yield first.line, tokens[min(ends) - 1].line


def _ends(pattern: Pattern, tokens: Sequence[Token], start: int, source: Source) -> set[int]:
    """Every place where the pattern can end. It may pass over whole hints."""
    places = _past_hints(tokens, [start])
    for wanted in pattern:
        if isinstance(wanted, Hole):
            reached = [end for at in places for end in _hole_ends(wanted, tokens, at, source)]
        else:
            reached = [at + 1 for at in places if at < len(tokens) and tokens[at].text == wanted]
        if not (places := _past_hints(tokens, reached)):
            break
    return places


def _past_hints(tokens: Sequence[Token], places: Iterable[int]) -> set[int]:
    found = set(places)
    for at in list(found):
        while at < len(tokens) and (hint := tokens[at].hint) and (not at or tokens[at - 1].hint != hint):
            while at < len(tokens) and tokens[at].hint == hint:
                at += 1
            found.add(at)
    return found


def _hole_ends(hole: Hole, tokens: Sequence[Token], start: int, source: Source) -> Iterator[int]:
    for last in range(start, min(len(tokens), start + _LONGEST_HIDDEN)):
        first = tokens[start]
        if tokens[last].text == BLOCK_END or tokens[last].line > first.line + hole.more_lines:
            return
        if hole.fits(tokens[start : last + 1], source.lines[first.line - 1]):
            yield last + 1
