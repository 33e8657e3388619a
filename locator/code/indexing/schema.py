"""The tables of the code index, and the encodings that their writer and readers share."""

import re
from collections.abc import Iterable
from functools import lru_cache

from locator.search.words import FTS_TOKENIZER, plain_words

CHUNK_BITS = 16
"""A chunk's id is its file's id, shifted by this much, plus its number within the file."""
MAX_CHUNKS = 1 << CHUNK_BITS

# Full-text search only picks candidate files. Their chunks are scored from `postings`, which keeps a
# query's cost nearly independent of the project's size. `words` holds one line of terms for each chunk.
SCHEMA = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL, digest TEXT NOT NULL,
    skipped TEXT NOT NULL, language TEXT NOT NULL, problem TEXT NOT NULL, lines INTEGER NOT NULL,
    chunk_count INTEGER NOT NULL, length INTEGER NOT NULL, summary_key INTEGER
);
CREATE TABLE contents (
    id INTEGER PRIMARY KEY, place TEXT NOT NULL, names_length INTEGER NOT NULL, starts BLOB NOT NULL,
    names TEXT NOT NULL, words TEXT NOT NULL
);
CREATE TABLE postings (
    file INTEGER, term TEXT, named INTEGER NOT NULL, pairs BLOB NOT NULL, PRIMARY KEY (file, term)
) WITHOUT ROWID;
CREATE TABLE texts (id INTEGER PRIMARY KEY, summary TEXT NOT NULL, text BLOB NOT NULL, refs BLOB NOT NULL);
CREATE VIRTUAL TABLE file_search USING fts5(
    place, names, words, content=contents, content_rowid=id, tokenize={FTS_TOKENIZER}
);
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, start_line INTEGER NOT NULL, end_line INTEGER NOT NULL, symbol TEXT NOT NULL,
    kind TEXT NOT NULL, breadcrumb TEXT NOT NULL, name_line INTEGER NOT NULL, test INTEGER NOT NULL,
    body_key INTEGER NOT NULL
);
CREATE TABLE symbols (
    chunk INTEGER NOT NULL, key TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
    breadcrumb TEXT NOT NULL, start_line INTEGER NOT NULL, end_line INTEGER NOT NULL,
    name_line INTEGER NOT NULL
);
CREATE TABLE terms (term TEXT PRIMARY KEY, chunks INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX files_by_summary ON files (summary_key);
CREATE INDEX chunks_by_body ON chunks (body_key);
CREATE INDEX symbols_by_key ON symbols (key);
CREATE INDEX symbols_by_chunk ON symbols (chunk)
"""

_QUALIFIER = re.compile(r"\s*(?:::|->|[.:#›>\\])\s*")


def term_line(terms: Iterable[str]) -> str:
    """Each term between spaces of its own, so that `line.count(f" {term} ")` is its frequency."""
    return f" {'  '.join(terms)} "


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """The same for `send_with_retry`, `SendWithRetry` and "send with retry"."""
    return "".join(plain_words(name)) or name


def name_parts(name: str) -> list[str]:
    """`Client.send()`, `Client::send` and `Client › send` all give Client, send."""
    return [part for part in _QUALIFIER.split(name.strip("` ").removesuffix("()")) if part]


def chunk_ids(file_id: int) -> tuple[int, int]:
    """The first and the last id that a file's chunks can have."""
    return file_id << CHUNK_BITS, ((file_id + 1) << CHUNK_BITS) - 1
