"""Reads the little of an expression or a type that resolving needs, by its brackets and commas."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from locator.code.chunking.references import Span
from locator.code.navigation.marked import MarkedFile

MAX_BYTES = 6000
"""How far a bracket's partner is looked for."""

_STRING = rb""""(?:[^"\\\n]|\\.)*"|(?<![&<\w])'(?:[^'\\\n]|\\.)*'|`[^`]*`"""
_COMMENT = rb"(?<!\S)(?://|#) [^\n]*|/\*.*?\*/"
_PUNCTUATION = re.compile(rb"%s|%s|[-=]>|[][(){}<>,]" % (_STRING, _COMMENT), re.DOTALL)
_BACKWARDS = re.compile(rb""""[^"\n]*"|'[^'\n]*'|`[^`]*`|>[-=]|[][(){}<>]""")
_LAST_WORD = re.compile(rb"[\w$@\x80-\xff]+\Z")
_ACCESSOR = re.compile(rb"\s*(?:[?!]*\.|::|\??->|\\|:(?=\w))\s*\Z")
_GOES_ON = re.compile(rb"(?:\.|::|\\)[^\W\d]")
_TYPE_TOKEN = re.compile(rb"[\w$\x80-\xff]+|[-=]>|[\[({<]")
_CALL = re.compile(rb"(?:!|\?\.|\.|(?:::)?<[^();\n]*>|\[[\w.,* ]+\])?[ \t]*\(")


class Step(NamedTuple):
    """How an expression ends: `a.b(c)[d]` gives where b starts, and the two pairs of brackets."""

    word: int | None
    brackets: list[Span]
    start: int


class TypeName(NamedTuple):
    at: int
    arguments: Span | None


def last_step(text: bytes, end: int) -> Step:
    brackets: list[Span] = []
    while True:
        before = text[max(0, end - 200) : end]
        end -= len(before) - len(before.rstrip(b" \t!?:" if brackets else b" \t\r\n!?"))
        if text[end - 1 : end] not in (b")", b"]", b"}", b">") or (start := _opening(text, end)) is None:
            break
        if text[start] != ord("<"):
            brackets.insert(0, Span(start, end))
        end = start
    word = _LAST_WORD.search(text, max(0, end - 120), end)
    return Step(word.start() if word else None, brackets, end)


def receiver_end(text: bytes, member: int) -> int:
    accessor = _ACCESSOR.search(text[max(0, member - 120) : member].removesuffix(b"&").replace(b"&.", b"?."))
    return member - len(accessor[0]) if accessor else member - 1


def _opening(text: bytes, end: int) -> int | None:
    angle = text[end - 1] == ord(">")
    if angle and text[end - 2] in b"-= ":
        return None
    depth, start = 0, text.rfind(b"\n", 0, end) + 1 if angle else max(0, end - MAX_BYTES)
    for token in _BACKWARDS.finditer(text[start:end][::-1]):
        if len(token[0]) == 1:
            depth += (token[0] in (b">" if angle else b")]}")) - (token[0] in (b"<" if angle else b"([{"))
            if not depth:
                return end - token.end()
    return None


def items(text: bytes, start: int, *, angles: bool) -> list[Span] | None:
    """What commas part inside the bracket at `start`. The last item ends at its partner. None without one."""
    opening, closing = (b"([{<", b")]}>") if angles else (b"([{", b")]}")
    found: list[Span] = []
    depth, first = 0, start + 1
    for token in _PUNCTUATION.finditer(text, start, start + MAX_BYTES):
        if len(token[0]) > 1:
            continue
        depth += (token[0] in opening) - (token[0] in closing)
        if not depth:
            return [*found, Span(first, token.start())]
        if depth == 1 and token[0] == b",":
            found.append(Span(first, token.start()))
            first = token.end()
    return None


def without_comments(text: bytes) -> bytes:
    return re.sub(_COMMENT, b"", text).strip()


def call_bracket(file: MarkedFile, at: int) -> int | None:
    """Where the arguments open, if the word at `at` is called with brackets."""
    call = _CALL.match(file.text, file.word_end(at))
    return call.end() - 1 if call and not call[0].startswith(b".") else None


def type_names(file: MarkedFile, span: Span) -> Iterator[TypeName]:
    """The outermost words of a type, without their qualifiers, and any `[` or `{` that follows no name."""
    text, position = file.text, span.start
    found: list[TypeName] = []
    while token := _TYPE_TOKEN.search(text, position, span.end):
        at, position = token.span()
        if token[0] in (b"->", b"=>"):  # Of a function's type, only the result counts.
            found.clear()
        elif token[0] not in (b"[", b"(", b"{", b"<"):
            if not _GOES_ON.match(text, position):
                found.append(TypeName(at, None))
        elif (inside := items(text, at, angles=True)) is not None:
            arguments = Span(at + 1, inside[-1].end)
            follows_name = bool(found) and file.word_end(found[-1].at) == at
            if follows_name and arguments.start < arguments.end and found[-1].at in file.uses:
                found[-1] = TypeName(found[-1].at, arguments)
            elif token[0] in b"[{":
                found.append(TypeName(at, arguments))
            if follows_name or token[0] in b"{<":
                position = arguments.end
    return iter(found)
