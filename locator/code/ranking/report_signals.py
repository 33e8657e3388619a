"""The named signals of each candidate for a report. docs/search.md says what each one means."""

import math
import re
from collections import Counter, defaultdict
from heapq import nlargest
from itertools import pairwise

from locator.code.indexing.roles import roles
from locator.code.ranking.matches import Candidate, FileMatch, subject_parts
from locator.code.ranking.report import Report
from locator.code.ranking.signals import Evidence, add_quotes, overlap, relative, stems
from locator.search.words import terms

_TOP_CHUNKS = 3
_FOLDER_SCALE = 5
_DOCS = re.compile(r"(?:^|/)docs?/")

Row = dict[str, float]


def measure_report(report: Report, candidates: list[Candidate]) -> Evidence:
    rows = list(map(_chunk_signals, candidates))
    relative(rows, "words", "title_words", "symbol_words")
    add_quotes(candidates, rows)
    by_file: dict[FileMatch, dict[Candidate, Row]] = defaultdict(dict)
    for one, row in zip(candidates, rows, strict=True):
        by_file[one.file][one] = row
    pairs = [pair for pair in pairwise(terms(report.title)) if set(pair) <= {*report.title_terms}]
    languages = Counter(file.language for file in by_file)
    files = {file: _file_signals(file, own, pairs) for file, own in by_file.items()}
    for file, row in files.items():
        row["language"] = languages[file.language]
    relative(list(files.values()), "file_words", "file_title_words", "file_named", "path_words", "language")
    for one, row in zip(candidates, rows, strict=True):
        row |= files[one.file]
        if one.test:
            row["test"] = 1
    coverage = max((file.coverage for file in files), default=0)
    return Evidence(rows, coverage, None, float(report.is_output))


def _chunk_signals(one: Candidate) -> Row:
    body, title, name = one.file.idf, (one.file.by_title or one.file).idf, stems(one.symbol)
    held, code = set(one.codes), one.file.terms.code
    return {
        "words": one.words,
        "coverage": sum(
            weight for part in (body, title) for term, weight in part.items() if code(term) in held
        ),
        "symbol_words": sum(body.get(term, 0) for term in dict.fromkeys(stems(one.breadcrumb))),
        "symbol_covered": sum(term in title or term in body for term in name) / (len(name) + 1),
        "chunk_size": math.log1p(one.end_line - one.start_line) / 4,
        "function": float(one.kind in ("function", "method")),
        **one.clues,
    }


def _file_signals(file: FileMatch, chunks: dict[Candidate, Row], title_pairs: list[tuple[str, str]]) -> Row:
    *folders, name = subject_parts(file.path)
    titled, wanted, rows = file.by_title or file, tuple(file.idf), chunks.values()
    phrases = sum(any(one.has(*pair) for one in chunks) for pair in title_pairs)
    return {
        "file_words": file.words,
        "file_title_words": titled.words,
        "file_title_symbols": titled.in_names,
        "file_title_phrase": 2 * phrases / (len(title_pairs) + 1),
        "file_top_words": sum(nlargest(_TOP_CHUNKS, (row["words"] for row in rows))) / _TOP_CHUNKS,
        "file_top_titles": sum(nlargest(_TOP_CHUNKS, (row["title_words"] for row in rows))) / _TOP_CHUNKS,
        "file_member_named": max(row.get("member_named", 0) for row in rows),
        "file_name": overlap(name, wanted)[0],
        "path_words": sum(weight for term, weight in file.idf.items() if f" {term} " in file.place),
        "folder": _FOLDER_SCALE
        * sum(file.idf[term] for term in sorted(overlap("/".join(folders), wanted)[1])),
        **({"example": 1} if _DOCS.search(file.path) else {}),
        **file.clues,
        **dict.fromkeys(roles(file.path, file.language), 1.0),
    }
