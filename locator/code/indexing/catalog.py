"""Plain look-ups in the code index."""

import posixpath
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial

from locator.code.indexing import passages
from locator.code.indexing.packing import unpacked_lines
from locator.code.indexing.roles import is_sideline
from locator.code.indexing.schema import CHUNK_BITS, chunk_ids
from locator.code.results import CodeReport, Skipped
from locator.store.sqlite import meta

_EXAMPLES = 3


def version(db: sqlite3.Connection) -> str:
    return meta(db, "version")


def lines_of(db: sqlite3.Connection, file_id: int) -> list[str]:
    return unpacked_lines(db.execute("SELECT text FROM texts WHERE id = ?", (file_id,)).fetchone()[0])


def verify(db: sqlite3.Connection) -> None:
    """Raises as for any corruption, so that the index is rebuilt."""
    (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(f"malformed code index: {verdict}")


def vector_keys(db: sqlite3.Connection) -> list[int]:
    """What is most likely to be asked for first: the project's own code, then tests, examples and data."""
    files = db.execute("SELECT id, path, language, summary_key FROM files WHERE chunk_count").fetchall()
    main: list[int] = []
    side: list[int] = []
    for file_id, path, language, summary_key in files:
        keys = side if is_sideline(path, language) else main
        keys.append(summary_key)
        query = "SELECT body_key, test FROM chunks WHERE id BETWEEN ? AND ?"
        for body_key, test in db.execute(query, chunk_ids(file_id)):
            (side if test else keys).append(body_key)
    return main + side


def vector_texts(db: sqlite3.Connection, keys: Sequence[int]) -> dict[int, str]:
    lines = lru_cache(maxsize=4)(partial(lines_of, db))
    texts = {}
    for key in keys:
        body = "SELECT id, breadcrumb, start_line, end_line FROM chunks WHERE body_key = ?"
        summary = "SELECT summary FROM files JOIN texts USING (id) WHERE summary_key = ?"
        if row := db.execute(body, (key,)).fetchone():
            chunk_id, breadcrumb, start, end = row
            code = "\n".join(lines(chunk_id >> CHUNK_BITS)[start - 1 : end])
            texts[key] = passages.body_text(breadcrumb, code)
        elif row := db.execute(summary, (key,)).fetchone():
            texts[key] = row[0]
    return texts


def report(db: sqlite3.Connection, parsed: int) -> CodeReport:
    languages: Counter[str] = Counter()
    plain, problems = [], {}
    skipped = defaultdict(list)
    for path, reason, language, problem in db.execute(
        "SELECT path, skipped, language, problem FROM files ORDER BY path"
    ):
        if reason:
            skipped[reason].append(path)
            continue
        languages[language] += 1
        if language == "text":
            plain.append(path)
        if problem:
            problems[language] = problem
    return CodeReport(
        files=languages.total(),
        symbols=db.execute("SELECT count(*) FROM symbols").fetchone()[0],
        chunks=db.execute("SELECT count(*) FROM chunks").fetchone()[0],
        languages=dict(languages.most_common()),
        text_extensions=_by_extension(plain),
        skipped=[Skipped(why, len(of), _by_extension(of), of[:_EXAMPLES]) for why, of in skipped.items()],
        grammar_problems=problems,
        parsed=parsed,
    )


def _by_extension(files: list[str]) -> dict[str, int]:
    return dict(Counter(posixpath.splitext(path)[1] or "(none)" for path in files).most_common())
