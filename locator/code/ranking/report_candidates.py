"""Gathers the chunks that a report may be about."""

import math
from dataclasses import replace
from heapq import nlargest

from locator.code.indexing.schema import CHUNK_BITS
from locator.code.ranking import quotes
from locator.code.ranking.lookup import chunk_counts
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


def for_report(reader: Reader, report: Report) -> dict[int, Candidate]:
    db, search = reader.db, reader.search
    chunks = float(meta(db, "chunks"))
    counts = chunk_counts(db, list({*report.weights, *report.title_terms}))
    idf = {term: math.log((chunks + 1) / (count + 0.5)) for term, count in counts.items()}
    body = _shares({term: report.weights.get(term, 0) * idf[term] for term in idf}, _TERMS)
    title = _shares({term: idf[term] for term in report.title_terms if term in idf}, _TITLE_TERMS)
    rarity = {word: idf.get("".join(terms(word)[-1:]), 0) / math.log(2 * chunks + 2) for word in report.words}
    pointers = Pointers(db, report, rarity)
    pointed_at = filter(search.admits, pointers.files)
    output = [quotes.squeezed(line) for line in report.output[:_QUOTED_LINES]]
    quoting = search.by_phrases(quotes.term_runs(output, 4), [])
    ids = {
        *search.own_code_first(list(body), _FILES_BY_BODY),
        *search.own_code_first(list(title), _FILES_BY_TITLE),
        *search.own_code_first(list(title), _FILES_BY_PATH, "place"),
        *nlargest(
            search.scaled(_FILES_BY_POINTERS), pointed_at, key=lambda file: sum(pointers.files[file].values())
        ),
        *(file for file, own in pointers.files.items() if "file_frame" in own and search.admits(file)),
        *(chunk >> CHUNK_BITS for chunk in quoting),
    }
    files = reader.files(ids, body)
    by_title = {file_id: replace(file, idf=title) for file_id, file in files.items()}
    postings = reader.postings(files, {*body, *title})
    scores, title_scores = reader.score_words(files, postings), reader.score_words(by_title, postings)
    for file_id, file in files.items():
        titled = by_title[file_id]
        file.by_title = titled
        file.clues = pointers.files[file_id]
    both = {chunk: score + title_scores.get(chunk, 0) / 2 for chunk, score in scores.items()}
    chosen = {
        *reader.best(both),
        *quoting,
        *(chunk for chunk in pointers.chunks if chunk >> CHUNK_BITS in files),
    }
    found = reader.chunks(files, chosen)
    for chunk, one in found.items():
        one.words, one.line = scores.get(chunk, 0), pointers.lines.get(chunk, 0)
        one.clues = pointers.chunks[chunk] | {"title_words": title_scores.get(chunk, 0)}
    printed = " ".join(output)
    for one in filter(None, map(found.get, quoting)):
        if quote := quotes.message(printed, one.lines()):
            one.quoted, one.line = quote.size, one.line or quote.line
    if report.code:
        for one in nlargest(30, found.values(), key=lambda one: one.words):
            one.clues["copied"] = math.log1p(
                len(report.code.intersection(map(str.strip, one.lines().values())))
            )
    return found


def _shares(weights: dict[str, float], most: int) -> dict[str, float]:
    """The heaviest, scaled to add up to 1."""
    heaviest = sorted(filter(weights.get, weights), key=lambda term: (-weights[term], term))[:most]
    total = sum(map(weights.__getitem__, heaviest))
    return {term: weights[term] / total for term in heaviest}
