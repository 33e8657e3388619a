"""The tables of the code index, and the encodings that their writer and readers share."""

import re
from collections.abc import Iterable
from functools import lru_cache

from locator.search.words import FTS_TOKENIZER, plain_words

CHUNK_BITS = 16
"""A chunk's id is its file's id, shifted by this much, plus its number within the file."""
MAX_CHUNKS = 1 << CHUNK_BITS

PLAIN_KEY = "lower(replace({}, '_', ''))"
"""The `name_key` of most names, in SQL."""

# Full-text search only picks candidate files. Their chunks are scored from `contents` (`file_terms.py`),
# which keeps a query's cost nearly independent of the project's size. A key or a breadcrumb is stored only as
# far as the name does not give it.
SCHEMA = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL, digest TEXT NOT NULL,
    skipped TEXT NOT NULL, language TEXT NOT NULL, problem TEXT NOT NULL, lines INTEGER NOT NULL,
    chunk_count INTEGER NOT NULL, length INTEGER NOT NULL, summary_key INTEGER
);
CREATE TABLE contents (
    id INTEGER PRIMARY KEY, place TEXT NOT NULL, names_length INTEGER NOT NULL, vocabulary TEXT NOT NULL,
    codes BLOB NOT NULL, sizes BLOB NOT NULL
);
CREATE TABLE texts (id INTEGER PRIMARY KEY, summary TEXT NOT NULL, text BLOB NOT NULL, refs BLOB NOT NULL);
CREATE VIRTUAL TABLE file_search USING fts5(place, names, words, content='', tokenize={FTS_TOKENIZER});
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, start_line INTEGER NOT NULL, end_line INTEGER NOT NULL, symbol TEXT NOT NULL,
    kind TEXT NOT NULL, owners TEXT NOT NULL, name_line INTEGER NOT NULL, test INTEGER NOT NULL,
    body_key INTEGER NOT NULL, breadcrumb TEXT AS (owners || symbol)
);
CREATE TABLE symbols (
    chunk INTEGER, number INTEGER, name TEXT NOT NULL, odd_key TEXT, kind TEXT NOT NULL, owners TEXT NOT NULL,
    start_line INTEGER NOT NULL, end_line INTEGER NOT NULL, name_line INTEGER NOT NULL,
    key TEXT AS (coalesce(odd_key, {PLAIN_KEY.format("name")})), breadcrumb TEXT AS (owners || name),
    PRIMARY KEY (chunk, number)
) WITHOUT ROWID;
CREATE TABLE terms (term TEXT PRIMARY KEY, chunks INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX files_by_summary ON files (summary_key);
CREATE INDEX chunks_by_body ON chunks (body_key);
CREATE INDEX symbols_by_key ON symbols (key)
"""

_QUALIFIER = re.compile(r"\s*(?:::|->|[.:#›>\\])\s*")


def term_line(terms: Iterable[str]) -> str:
    """Each term between spaces of its own, so that `f" {term} " in line` finds only that term."""
    return f" {'  '.join(terms)} "


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The same for `send_with_retry`, `SendWithRetry` and "send with retry"."""
    is_plain = name.isascii() and name.isidentifier()
    return (name.replace("_", "").lower() if is_plain else "".join(plain_words(name))) or name


def name_parts(name: str) -> list[str]:
    """`Client.send()`, `Client::send` and `Client › send` all give Client, send."""
    return [part for part in _QUALIFIER.split(name.strip("` ").removesuffix("()")) if part]


def chunk_ids(file_id: int) -> tuple[int, int]:
    """The first and the last id that a file's chunks can have."""
    return file_id << CHUNK_BITS, ((file_id + 1) << CHUNK_BITS) - 1
