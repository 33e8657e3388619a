"""The named signals of each candidate for a report. docs/search.md says what each one means."""

import math
from collections import defaultdict

from locator.code.indexing.roles import roles
from locator.code.ranking.matches import Candidate, FileMatch, subject_parts
from locator.code.ranking.report import Report
from locator.code.ranking.signals import Evidence, add_quotes, overlap, relative, stems

# With so few lines of prose, it is a program's output; with so many, a person's account.
_OUTPUT_PROSE, _ACCOUNT_PROSE = 0, 2

Row = dict[str, float]


def measure_report(report: Report, candidates: list[Candidate]) -> Evidence:
    rows = list(map(_chunk_signals, candidates))
    relative(rows, "words", "title_words", "symbol_words")
    add_quotes(candidates, rows)
    by_file: dict[FileMatch, list[Row]] = defaultdict(list)
    for one, row in zip(candidates, rows, strict=True):
        by_file[one.file].append(row)
    files = {file: _file_signals(file, own) for file, own in by_file.items()}
    relative(
        list(files.values()), "file_words", "file_title_words", "file_symbols", "file_named", "path_words"
    )
    for one, row in zip(candidates, rows, strict=True):
        row |= files[one.file]
        if one.test:
            row["test"] = 1
    slide = max(0, (_ACCOUNT_PROSE - report.prose_lines) / (_ACCOUNT_PROSE - _OUTPUT_PROSE))
    return Evidence(rows, max((file.coverage for file in files), default=0), None, slide)


def _chunk_signals(one: Candidate) -> Row:
    body, title, name = one.file.idf, (one.file.by_title or one.file).idf, stems(one.symbol)
    return {
        "words": one.words,
        "symbol_words": sum(body.get(term, 0) for term in dict.fromkeys(stems(one.breadcrumb))),
        "symbol_covered": sum(term in title or term in body for term in name) / (len(name) + 1),
        "title_coverage": sum(weight for term, weight in title.items() if f" {term} " in one.terms),
        "chunk_size": math.log1p(one.end_line - one.start_line) / 4,
        "function": float(one.kind in ("function", "method")),
        **one.clues,
    }


def _file_signals(file: FileMatch, chunks: list[Row]) -> Row:
    *folders, name = subject_parts(file.path)
    titled, terms = file.by_title or file, tuple(file.idf)
    return {
        "file_words": file.words,
        "file_symbols": file.in_names,
        "file_title_words": titled.words,
        "file_title_symbols": titled.in_names,
        "file_best_words": max(chunk["words"] for chunk in chunks),
        "file_best_title": max(chunk["title_words"] for chunk in chunks),
        "file_member_named": max(chunk.get("member_named", 0) for chunk in chunks),
        "file_name": overlap(name, terms)[0],
        "path_words": sum(weight for term, weight in file.idf.items() if f" {term} " in file.place),
        "folder": 5 * sum(file.idf[term] for term in overlap("/".join(folders[1:]), terms)[1]),
        **file.clues,
        **dict.fromkeys(roles(file.path, file.language), 1.0),
    }
