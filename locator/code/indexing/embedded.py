"""The texts of the code index that have vectors, and the order in which they get them."""

import sqlite3
from collections.abc import Sequence
from functools import lru_cache, partial

from locator.code.indexing import passages
from locator.code.indexing.catalog import lines_of
from locator.code.indexing.roles import is_sideline
from locator.code.indexing.schema import CHUNK_BITS, chunk_ids

_SAMPLE = 500
_SUMMARIES, _FUNCTIONS, _OTHER_SOURCE, _SIDELINES = _TIERS = range(4)


def keys(db: sqlite3.Connection) -> list[int]:
    """What is most likely to be asked for first: the project's own code, then tests, docs and data."""
    files = db.execute("SELECT id, path, language, summary_key FROM files WHERE chunk_count").fetchall()
    tiers: list[list[int]] = [[] for _ in _TIERS]
    query = "SELECT body_key, test, kind IN ('function', 'method') FROM chunks WHERE id BETWEEN ? AND ?"
    for file_id, path, language, summary_key in files:
        aside = is_sideline(path, language)
        tiers[_SIDELINES if aside else _SUMMARIES].append(summary_key)
        for key, test, function in db.execute(query, chunk_ids(file_id)):
            tiers[_SIDELINES if aside or test else _FUNCTIONS if function else _OTHER_SOURCE].append(key)
    return [key for tier in tiers for key in tier]


def sample(db: sqlite3.Connection) -> list[int]:
    """Keys are hashes, so the lowest are as good as drawn at random."""
    query = """SELECT body_key FROM chunks UNION SELECT summary_key FROM files WHERE summary_key NOTNULL
        ORDER BY 1 LIMIT ?"""
    return [key for (key,) in db.execute(query, (_SAMPLE,))]


def texts(db: sqlite3.Connection, keys: Sequence[int]) -> dict[int, str]:
    lines = lru_cache(maxsize=4)(partial(lines_of, db))
    found: dict[int, str] = {}
    for key in keys:
        body = "SELECT id, breadcrumb, start_line, end_line FROM chunks WHERE body_key = ?"
        summary = "SELECT summary FROM files JOIN texts USING (id) WHERE summary_key = ?"
        if row := db.execute(body, (key,)).fetchone():
            chunk_id, breadcrumb, start, end = row
            code = "\n".join(lines(chunk_id >> CHUNK_BITS)[start - 1 : end])
            found[key] = passages.body_text(breadcrumb, code)
        elif row := db.execute(summary, (key,)).fetchone():
            found[key] = row[0]
    return found
