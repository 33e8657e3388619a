"""The named signals of each candidate. docs/search.md says what each one means."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from locator.code.indexing.roles import is_sideline, roles
from locator.code.indexing.schema import name_key
from locator.code.ranking import weights
from locator.code.ranking.lookup import Named
from locator.code.ranking.matches import Candidate, FileMatch, subject_parts
from locator.code.ranking.names import nearness
from locator.code.ranking.query import Query
from locator.search.words import STOP_WORDS, plain_words, stem, terms

_MIN_PREFIX = 3
_TOP_CHUNKS = 3
_TYPES = ("class", "type", "module")
OTHER_CASE = 0.6
_OTHER_OWNER = 0.4
_LESSER_QUOTE = 0.4
_ALSO_A_WORD = 0.3


class Evidence(NamedTuple):
    signals: list[dict[str, float]]
    """For each candidate, in order. A signal that is left out is 0."""
    coverage: float
    """The largest share of the query's weight that one chunk holds. High when it uses the code's words."""
    closeness: float | None
    """The best similarity in meaning. None when vectors play no part."""
    slide: float
    """Where the weights stand between the two of each pair."""
    absent: bool = False
    """The query is one name, and the code does not have it."""


def measure(query: Query, candidates: list[Candidate]) -> Evidence:
    meanings = sorted(one.meaning for one in candidates if one.meaning is not None)
    use_meaning = len(meanings) * 2 > len(candidates)
    # A chunk that is too new to have a vector is taken to be as close as its rivals.
    unknown = meanings[len(meanings) * 3 // 4] if use_meaning else None
    by_file: dict[FileMatch, list[dict[str, float]]] = defaultdict(list)
    rows = []
    for one in candidates:
        rows.append(_chunk_signals(query, one, unknown))
        by_file[one.file].append(rows[-1])
    relative(rows, "words", "definition_size")
    add_quotes(candidates, rows)
    absent = is_absent(query, candidates)
    for one, row in zip(candidates, rows, strict=True):
        if one.near:
            nearest = max(closeness(query, named) for named in one.near)
            row["near_name"] = nearest if absent else nearest * _ALSO_A_WORD
    files = {file: _file_signals(query, file, own, unknown) for file, own in by_file.items()}
    relative(list(files.values()), "file_words")
    for one, row in zip(candidates, rows, strict=True):
        row |= files[one.file]
        if one.test and "test" not in query.asks_for:
            row["test"] = 1
    coverage = max((row["coverage"] for row in rows), default=0)
    return Evidence(rows, coverage, meanings[-1] if use_meaning else None, weights.slide(coverage), absent)


def is_absent(query: Query, candidates: list[Candidate]) -> bool:
    """Whether the query is one name that nothing defines or spells, or not within the owner that it gives."""
    if not query.is_name or any(one.quoted or query.text in one.file.path for one in candidates):
        return False
    term, owner = "".join(terms(query.name)[-1:]), "".join(query.owners[-1:]).lower()
    spelling = re.compile(rf"(?<!\w){re.escape(query.name)}(?!\w)")
    for one in candidates:
        if any(exactness(query, named) >= OTHER_CASE for named in one.named):
            return False
        has_term = one.has(term) or f" {term} " in one.file.place
        if not has_term or owner not in f"{one.file.path} {one.breadcrumb}".lower():
            continue
        if not query.is_spelt_as_code or any(map(spelling.search, (one.file.path, *one.lines().values()))):
            return False
    return True


def names_a_file(query: Query, files: Iterable[FileMatch]) -> bool:
    """As a path, or as a module."""
    path, module = f"/{query.text}", [*query.owners, query.name]
    return any(
        f"/{one.path}".endswith(path) or subject_parts(one.path)[-len(module) :] == module for one in files
    )


def exactness(query: Query, named: Named) -> float:
    """How surely the whole query names this definition."""
    if name_key(named.name) != name_key(query.name):
        return 0
    return (1 if named.name == query.name else OTHER_CASE) * _owned(query, named)


def closeness(query: Query, named: Named) -> float:
    """How likely the query is the start of this definition's name, or a slip for it."""
    return nearness(query.name, named.name) * _owned(query, named)


def _owned(query: Query, named: Named) -> float:
    return (
        1 if all(owner.lower() in named.breadcrumb.lower() for owner in query.owners[-1:]) else _OTHER_OWNER
    )


def add_quotes(candidates: list[Candidate], rows: list[dict[str, float]]) -> None:
    """The code that wrote a text outranks its near likenesses, and the tests and manuals that repeat it."""
    quoting = [(one, row) for one, row in zip(candidates, rows, strict=True) if one.quoted]
    own = [one for one, _ in quoting if not one.test and not is_sideline(one.file.path, one.file.language)]
    most = max((one.quoted for one, _ in quoting), default=0)
    writers = [one for one in own if one.quoted >= most * _LESSER_QUOTE] or [one for one, _ in quoting]
    best = max((one.quoted for one in writers), default=0)
    for one, row in quoting:
        wrote_it = one.quoted == best and one in writers
        row["quoted"] = 1 if wrote_it else _LESSER_QUOTE * min(1, one.quoted / best)


def _chunk_signals(query: Query, one: Candidate, unknown: float | None) -> dict[str, float]:
    idf, own, place, code_of = one.file.idf, one.codes, one.file.place, one.file.terms.code
    coverage = phrases = 0.0
    previous = ""
    for term, weight in idf.items():
        code = code_of(term)
        here = code and code in own
        if here or f" {term} " in place:
            coverage += weight
        if here and previous and previous + code in own:
            phrases += 1
        previous = code if here else ""
    row = {
        "words": one.words,
        "coverage": coverage,
        "symbol_words": sum(map(idf.__getitem__, idf.keys() & stems(one.breadcrumb))),
        "phrase": phrases / max(len(idf) - 1, 1),
        "chunk_size": math.log1p(min(one.length, 2000) / 100),
        "function": float(one.kind in ("function", "method")),
        "defines": float(one.name_line > 0),
        "history": one.reason,
    }
    if one.kind in _TYPES and (own_name := stems(one.symbol)):
        row["type_name"] = sum(word in idf for word in own_name) / len(own_name)
    if one.named:
        row["definition"] = max(exactness(query, named) for named in one.named)
        row["definition_size"] = max(exactness(query, named) * math.log1p(named.lines) for named in one.named)
        row["mentioned"] = float(any(named.name in query.mentions for named in one.named))
    if unknown is not None:
        row["meaning"] = unknown if one.meaning is None else one.meaning
    return row


def _file_signals(
    query: Query, file: FileMatch, chunks: list[dict[str, float]], unknown: float | None
) -> dict[str, float]:
    *folders, name = subject_parts(file.path)
    terms = tuple(file.idf)
    name_share, matched = overlap(name, terms)
    # A query usually names its subject first.
    first = min((place for place, term in enumerate(file.idf) if term in matched), default=0)
    row = {
        "file_words": file.words,
        "file_coverage": file.coverage,
        "file_symbols": file.in_names,
        "file_best_words": max(chunk["words"] for chunk in chunks),
        "file_matches": math.log1p(sum(chunk["words"] for chunk in chunks)),
        "file_name": name_share / (1 + first / 2),
        "file_name_whole": float(name_share == 1),
        "file_name_words": sum(file.idf[term] for term in matched),
        "file_name_exact": float(name_key(name) in map(name_key, (query.name, *query.mentions))),
        "folder": sum(file.idf[term] for term in overlap("/".join(folders), terms)[1]),
        "file_symbol_count": math.log1p(min(file.names_length, 10_000) / 200) / 2,
        "file_size": math.log1p(min(file.lines, 3000) / 50),
        **dict.fromkeys(roles(file.path, file.language) - query.asks_for, 1.0),
    }
    if unknown is not None:
        best = sorted((chunk["meaning"] for chunk in chunks), reverse=True)[:_TOP_CHUNKS]
        row["file_meaning"] = unknown if file.meaning is None else file.meaning
        row["file_best_meaning"] = best[0]
        row["file_top_meanings"] = sum(best) / len(best)
    return row


@lru_cache(maxsize=1024)
def overlap(name: str, terms: tuple[str, ...]) -> tuple[float, set[str]]:
    """The share of a name that the query covers, and the terms that do."""
    words = stems(name)
    covered, matched = 0.0, set()
    for word in words:
        hits = [term for term in terms if (word in term or term in word) and _meets(word, term)]
        matched.update(hits)
        if hits:
            whole = any(term.startswith(word) for term in hits)
            covered += 1 if whole else min(1, sum(map(len, hits)) / len(word))
    return covered / max(len(words), 1), matched


def _meets(word: str, term: str) -> bool:
    """`auth` meets `authentication`; `routergroup` meets `router` and `group`."""
    if min(len(word), len(term)) < _MIN_PREFIX:
        return word == term
    return term.startswith(word) or word.startswith(term) or (len(term) > _MIN_PREFIX and term in word)


@lru_cache(maxsize=1 << 14)
def stems(name: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in plain_words(name) if word not in STOP_WORDS)


def relative(rows: list[dict[str, float]], *names: str) -> None:
    """Scales a signal so that the best candidate has 1."""
    for name in names:
        if best := max((row.get(name, 0) for row in rows), default=0):
            for row in rows:
                if name in row:
                    row[name] /= best
