"""Gathers the chunks that a report may be about."""

import math
import sqlite3
from dataclasses import replace
from heapq import nlargest

from locator.code.indexing.schema import CHUNK_BITS
from locator.code.ranking import quotes
from locator.code.ranking.lookup import Lookup, chunk_counts
from locator.code.ranking.matches import Candidate
from locator.code.ranking.pointers import Pointers
from locator.code.ranking.reader import Reader
from locator.code.ranking.report import Report
from locator.search.words import terms
from locator.store.sqlite import meta

_TERMS = 40
_TITLE_TERMS = 16
_FILES_BY_BODY = 20
_FILES_BY_TITLE = 16
_FILES_BY_PATH = 8
_FILES_BY_POINTERS = 16
_QUOTED_LINES = 30
_QUOTED_RUN = 4
_READ_FOR_COPIES = 30
_COMMON_WORD = 1 / 3
"""The rarity of a name such as `where`, which is no term."""


def for_report(reader: Reader, report: Report) -> dict[int, Candidate]:
    rarity = _rarities(reader.db, {*report.weights, *report.title_terms})
    body = _shares({term: report.weights.get(term, 0) * rarity[term] for term in rarity}, _TERMS)
    title = _shares({term: rarity.get(term, 0) for term in report.title_terms}, _TITLE_TERMS)
    pointers = Pointers(reader.db, report, lambda name: rarity.get("".join(terms(name)[-1:]), _COMMON_WORD))
    output = [quotes.squeezed(line) for line in report.output[:_QUOTED_LINES]]
    quoting = reader.search.by_phrases(quotes.term_runs(output, _QUOTED_RUN), [])
    proposed = _proposed(reader.search, list(body), list(title), pointers)
    files = reader.files({*proposed, *(chunk >> CHUNK_BITS for chunk in quoting)}, body)

    by_title = {file_id: replace(file, idf=title) for file_id, file in files.items()}
    for file_id, file in files.items():
        file.by_title, file.clues = by_title[file_id], pointers.files[file_id]
    scores, title_scores = reader.score_words(files), reader.score_words(by_title)
    both = {chunk: score + title_scores.get(chunk, 0) / 2 for chunk, score in scores.items()}
    pointed_at = (chunk for chunk in pointers.chunks if chunk >> CHUNK_BITS in files)
    found = reader.chunks(files, {*reader.best(both), *quoting, *pointed_at})
    for chunk, one in found.items():
        one.words, one.line = scores.get(chunk, 0), pointers.lines.get(chunk, 0)
        one.clues = pointers.chunks[chunk] | {"title_words": title_scores.get(chunk, 0)}

    for one in map(found.__getitem__, quoting):
        if quote := quotes.message(" ".join(output), one.lines()):
            one.quoted, one.line = quote.size, one.line or quote.line
    for one in nlargest(_READ_FOR_COPIES, found.values(), key=lambda one: one.words) if report.code else ():
        one.clues["copied"] = math.log1p(len(report.code.intersection(map(str.strip, one.lines().values()))))
    return found


def _proposed(search: Lookup, body: list[str], title: list[str], pointers: Pointers) -> set[int]:
    pointed_at = {file: signals for file, signals in pointers.files.items() if search.admits(file)}
    return {
        *search.own_code_first(body, _FILES_BY_BODY),
        *search.own_code_first(title, _FILES_BY_TITLE),
        *search.own_code_first(title, _FILES_BY_PATH, "place"),
        *nlargest(_FILES_BY_POINTERS, pointed_at, key=lambda file: sum(pointed_at[file].values())),
        *(file for file, signals in pointed_at.items() if "file_frame" in signals),
    }


def _rarities(db: sqlite3.Connection, wanted: set[str]) -> dict[str, float]:
    """From 0 to 1, for each term that the project has."""
    chunks = float(meta(db, "chunks")) + 1
    counts = chunk_counts(db, sorted(wanted))
    return {term: math.log(chunks / (count + 0.5)) / math.log(2 * chunks) for term, count in counts.items()}


def _shares(weights: dict[str, float], most: int) -> dict[str, float]:
    """The heaviest, scaled to add up to 1."""
    heaviest = sorted(filter(weights.get, weights), key=lambda term: (-weights[term], term))[:most]
    total = sum(map(weights.__getitem__, heaviest))
    return {term: weights[term] / total for term in heaviest}
