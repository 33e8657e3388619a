"""Every line that holds a text or matches a pattern. Only the stored text is read, which has no secrets."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from locator.code.indexing.packing import unpacked
from locator.code.navigation.holders import Holders
from locator.code.ranking.filters import Filters
from locator.code.results import CodeHit
from locator.errors import LocatorError
from locator.search.words import match_expression, terms
from locator.store.cores import usable_cores
from locator.text import storable

MAX_PATTERN_LENGTH = 10_000
MAX_LEFT_OUT = 100_000
"""Counting stops here."""
_WIDTH = 200
_BATCH = 64
_MOST_THREADS = 8
_AUTOMATON_BYTES = 32 << 20

# RE2's short classes are ASCII; ripgrep's take every script.
_WORD, _SPACE = r"\pL\pM\p{Nd}\p{Nl}\p{Pc}", r"\t\v\f\r\x{85}\pZ"
_IN_CLASS = {r"\w": _WORD, r"\s": _SPACE, r"\d": r"\p{Nd}", r"\D": r"\P{Nd}"}
_ALONE = {key: f"[{value}]" for key, value in _IN_CLASS.items()} | {
    r"\W": f"[^{_WORD}]",
    r"\S": f"[^{_SPACE}]",
}
_CLASS_OR_ESCAPE = re.compile(r"\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*+\]?")
_ESCAPE = re.compile(r"\\.")
# With a separator on both sides, a word is the same term whatever the file has around the query.
_WHOLE_WORD = re.compile(r"(?<=[ -/:-@\[-`{-~])(?:[A-Z]?[a-z]+|[A-Z]+)(?=[ -/:-@\[-`{-~])")
_MOST_TERMS = 8

Find = Callable[[bytes, int], tuple[int, int] | None]
"""Where the first match from an offset on starts and ends."""


class Pattern(NamedTuple):
    in_ascii: Find
    in_any: Find
    terms: list[str]
    """A file that lacks one of these has no match."""

    def finder(self, text: bytes) -> Find:
        return self.in_ascii if self.in_any is self.in_ascii or text.isascii() else self.in_any

    def spans(self, line: str) -> Iterator[tuple[int, int]]:
        """Of every match that is not empty, in characters."""
        text, at = line.encode(), 0
        while at < len(text) and (found := self.finder(text)(text, at)):
            start, end = (len(text[:offset].decode(errors="ignore")) for offset in found)
            if start < end:
                yield start, end
            at = max(found[1], found[0] + 1)


class _File(NamedTuple):
    id: int
    path: str
    language: str


def compile_pattern(query: str, *, is_regex: bool) -> Pattern:
    query = storable(query).removesuffix("\n").removesuffix("\r")
    if not query:
        raise LocatorError("The query is empty. Give the text to find.")
    if len(query) > MAX_PATTERN_LENGTH:
        raise LocatorError(f"The query has {len(query):,} characters; the limit is {MAX_PATTERN_LENGTH:,}.")
    if "\n" in query or (is_regex and r"\n" in _CLASS_OR_ESCAPE.findall(query)):
        raise LocatorError("A match lies within one line, so the query cannot hold a line break.")
    if not is_regex:
        return _literal(query)
    plain = wide = _regex(query)
    if (widened := _CLASS_OR_ESCAPE.sub(_in_all_scripts, query)) != query:
        with suppress(LocatorError):  # Repeated hundreds of times, such a class is too large.
            wide = _regex(widened)
    return Pattern(plain, wide, [])


def _literal(query: str) -> Pattern:
    wanted = query.encode()

    def find(text: bytes, start: int) -> tuple[int, int] | None:
        return (at, at + len(wanted)) if (at := text.find(wanted, start)) >= 0 else None

    return Pattern(find, find, terms(" ".join(_WHOLE_WORD.findall(query)[:_MOST_TERMS])))


def _regex(pattern: str) -> Find:
    import re2  # noqa: PLC0415

    options = re2.Options()
    # A match that cannot leave its line keeps the whole search linear.
    options.never_nl = options.never_capture = True
    options.log_errors, options.max_mem = False, _AUTOMATON_BYTES
    try:
        re2.compile(pattern.encode(), options)  # As it was typed, for the message.
        search: Any = re2.compile(b"(?m)" + pattern.encode(), options).search
    except re2.error as error:
        raise LocatorError(
            f"The pattern is invalid: {error.args[0].decode(errors='replace')[:_WIDTH]}. "
            "The syntax is RE2's, without look-around or back-references. The mode exact takes text."
        ) from None
    return lambda text, start: match.span() if (match := search(text, start)) else None


def _in_all_scripts(match: re.Match[str]) -> str:
    if match[0].startswith("["):
        return _ESCAPE.sub(lambda escape: _IN_CLASS.get(escape[0], escape[0]), match[0])
    return _ALONE.get(match[0], match[0])


def grep(
    db: sqlite3.Connection, repo: str, pattern: Pattern, filters: Filters, most: int
) -> tuple[list[CodeHit], int]:
    """The first `most` lines by path, and how many more there are."""
    hits: list[CodeHit] = []
    left_out = 0
    by_words = "id IN (SELECT rowid FROM file_search WHERE file_search MATCH :terms)"
    condition = by_words if pattern.terms else "chunk_count"
    rows = db.execute(
        f"SELECT id, path, language FROM files WHERE {condition} ORDER BY path",
        {"terms": match_expression(pattern.terms, "AND")},
    )
    files = [_File(*row) for row in rows if filters.admits(*row[1:])]
    for file, text in _files_that_match(db, files, pattern):
        holders = Holders(db, file.id)
        for number, at in _lines_that_match(text, pattern.finder(text)):
            if filters.kinds and holders.of(number).kind not in filters.kinds:
                continue
            if len(hits) < most:
                hits.append(_hit(repo, file, holders, text, number, at))
            elif (left_out := left_out + 1) >= MAX_LEFT_OUT:
                return hits, left_out
    return hits, left_out


def _files_that_match(
    db: sqlite3.Connection, files: list[_File], pattern: Pattern
) -> Iterator[tuple[_File, bytes]]:
    """Unpacking takes most of the time, and runs on several cores."""

    def matching(batch: list[tuple[_File, bytes]]) -> list[tuple[_File, bytes]]:
        texts = ((file, unpacked(packed)) for file, packed in batch)
        return [(file, text) for file, text in texts if pattern.finder(text)(text, 0)]

    threads = min(usable_cores(), _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(files), _BATCH * threads):
            some = files[start : start + _BATCH * threads]
            query = f"SELECT id, text FROM texts WHERE id IN ({','.join(str(file.id) for file in some)})"
            packed = dict(db.execute(query))
            work = [(file, packed[file.id]) for file in some]
            batches = [work[at : at + _BATCH] for at in range(0, len(work), _BATCH)]
            yield from chain.from_iterable(pool.map(matching, batches))


def _lines_that_match(text: bytes, find: Find) -> Iterator[tuple[int, int]]:
    """Each one's number, and the offset of its first match."""
    number, start = 1, 0
    last = len(text) - text.endswith(b"\n")  # What follows the last line break is no line.
    while start <= last and (found := find(text, start)) and (at := found[0]) <= last:
        number += text.count(b"\n", start, at)
        yield number, at
        number, start = number + 1, text.find(b"\n", at) + 1 or last + 1


def _hit(repo: str, file: _File, holders: Holders, text: bytes, number: int, at: int) -> CodeHit:
    start, end = text.rfind(b"\n", 0, at) + 1, text.find(b"\n", at)
    line = text[start : end if end >= 0 else None].decode()
    column = len(text[start:at].decode(errors="ignore"))
    if len(line) > _WIDTH:
        first = max(0, min(column - _WIDTH // 4, len(line) - _WIDTH))
        line = "…" * (first > 0) + line[first : first + _WIDTH] + "…" * (first + _WIDTH < len(line))
    holder = holders.of(number)
    return CodeHit(
        path=file.path,
        start_line=number,
        end_line=number,
        symbol=holder.name,
        kind=holder.kind,
        breadcrumb=holder.breadcrumb,
        score=0.0,
        snippet=line,
        repo=repo,
        language=file.language,
        line=number,
        column=column + 1,
        snippet_lines=(number,),
    )
