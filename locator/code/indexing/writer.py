"""Brings the code index in line with a scan. The caller holds the index's write lock."""

import os
import posixpath
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from locator.code.indexing import source, walk
from locator.code.indexing.file_terms import FileTerms
from locator.code.indexing.policy import CONVERSATION, Policy
from locator.code.indexing.pool import parse_all
from locator.code.indexing.rows import Job, Parsed
from locator.code.indexing.schema import PLAIN_KEY, chunk_ids, term_line
from locator.search.corpus import text_key
from locator.search.words import terms
from locator.store.cache import transaction
from locator.store.progress import Progress
from locator.store.sqlite import meta, set_meta

# A killed run keeps what it has committed.
_FILES_A_COMMIT = 2000
_CACHE_KIB = 64_000
_STAGE = "Indexing code"
_TRY_AGAIN = "try again"
"""In place of a stamp."""


def update(
    db: sqlite3.Connection,
    root: Path,
    scan: walk.Scan,
    policy: Policy,
    progress: Progress,
    *,
    retry_failed: bool,
) -> int:
    """Returns how many files were parsed."""
    db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    same_policy = meta(db, "policy") == policy.stamp
    known = dict(db.execute("SELECT path, iif(problem = '', stamp, '') FROM files"))
    failed = {
        path for (path,) in db.execute("SELECT path FROM files WHERE skipped = ?", (source.PARSER_FAILED,))
    }
    if retry_failed:
        known |= dict.fromkeys(failed, "")
    stamps: dict[str, str] = {}
    refused, jobs, newly_denied = [], [], False
    for path, stamp in scan.stamps.items():
        name = path if path in known else policy.stored_name(path)
        if known.pop(name, "") == stamp != walk.UNSETTLED and same_policy:
            continue
        stamps[name] = stamp
        stored = db.execute("SELECT digest, problem FROM files WHERE path = ?", (name,))
        digest, problem = stored.fetchone() or ("", "")
        if reason := policy.refusal(path, stamp):
            refused.append(Parsed(name, skipped=reason))
            newly_denied |= bool(digest) and reason in (source.DENIED, CONVERSATION)
        else:
            jobs.append(Job(str(root), path, policy.max_bytes, "" if problem else digest))
    writer = _Writer(db)
    with transaction(db):
        db.execute("DELETE FROM meta WHERE name = 'scan'")
        if not same_policy:
            db.execute("DELETE FROM meta WHERE name = 'policy'")
        for path in known:  # What the scan did not find.
            writer.remove(path)
        writer.flush()
    with closing(parse_all(jobs)) as results:
        stream = chain(refused, _reported(results, len(jobs), progress))
        for _ in range(0, len(refused) + len(jobs), _FILES_A_COMMIT):
            with transaction(db):
                for parsed in islice(stream, _FILES_A_COMMIT):
                    # A first failure may be the machine's fault. After a second, queries stop waiting for it.
                    doubtful = parsed.skipped == source.PARSER_FAILED and parsed.path not in failed
                    writer.store(parsed, _TRY_AGAIN if doubtful else stamps[parsed.path])
                writer.flush()
    with transaction(db):
        # Files whose grammar failed are tried again by every run.
        settled = not db.execute(
            "SELECT 1 FROM files WHERE problem != '' OR stamp = ?", (_TRY_AGAIN,)
        ).fetchone()
        set_meta(db, "scan", scan.signature if settled else "")
        set_meta(db, "policy", policy.stamp)
        set_meta(db, "root", os.fsencode(root))
    if newly_denied:
        # A file that is denied now must not linger in free pages or old index segments.
        db.execute("INSERT INTO file_search (file_search) VALUES ('optimize')")
        db.execute("VACUUM")
    db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)")
    return writer.parsed


def _reported(results: Iterator[Parsed], total: int, progress: Progress) -> Iterator[Parsed]:
    for done, parsed in enumerate(results, 1):
        progress(_STAGE, done, total)
        yield parsed


class _Writer:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._term_changes: Counter[str] = Counter()
        self._changed = False
        self.parsed = 0

    def store(self, parsed: Parsed, stamp: str) -> None:
        db = self._db
        if parsed.unchanged:
            db.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, parsed.path))
            return
        self.remove(parsed.path)
        self._changed = True
        self.parsed += not parsed.skipped
        about = (parsed.path, stamp, parsed.digest, parsed.skipped, parsed.language, parsed.problem)
        sizes = (parsed.lines, len(parsed.chunks), len(parsed.terms[1].words) if parsed.terms else 0)
        summary_key = text_key(parsed.summary) if parsed.chunks else None
        file_id = db.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*about, *sizes, summary_key)
        ).lastrowid
        if not parsed.terms or file_id is None:
            return
        (packed, spelt), place = parsed.terms, term_line(terms(posixpath.splitext(parsed.path)[0]))
        db.execute(
            "INSERT INTO contents VALUES (?, ?, ?, ?, ?, ?)", (file_id, place, len(spelt.names), *packed)
        )
        db.execute(
            "INSERT INTO file_search (rowid, place, names, words) VALUES (?, ?, ?, ?)",
            (file_id, place, spelt.names, spelt.words),
        )
        db.execute(
            "INSERT INTO texts VALUES (?, ?, ?, ?)", (file_id, parsed.summary, parsed.text, parsed.references)
        )
        first = chunk_ids(file_id)[0]
        db.executemany(f"INSERT INTO chunks VALUES ({first} + ?, ?, ?, ?, ?, ?, ?, ?, ?)", parsed.chunks)
        odd_key = f"nullif(?4, {PLAIN_KEY.format('?3')})"
        db.executemany(
            f"INSERT INTO symbols VALUES ({first} + ?, ?, ?, {odd_key}, ?, ?, ?, ?, ?)", parsed.symbols
        )
        self._term_changes.update(spelt.chunk_counts)

    def remove(self, path: str) -> None:
        db = self._db
        for (file_id,) in db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchall():
            self._changed = True
            stored = "SELECT place, vocabulary, codes, sizes FROM contents WHERE id = ?"
            for place, *packed in db.execute(stored, (file_id,)).fetchall():
                # The full-text index keeps no copy of a row, so it has to be told what goes.
                names, words, chunk_counts = FileTerms(*packed).spelt()
                columns, row = "file_search, rowid, place, names, words", (file_id, place, names, words)
                db.execute(f"INSERT INTO file_search ({columns}) VALUES ('delete', ?, ?, ?, ?)", row)
                self._term_changes.subtract(chunk_counts)
            for table in ("files", "contents", "texts"):
                db.execute(f"DELETE FROM {table} WHERE id = ?", (file_id,))
            db.execute("DELETE FROM chunks WHERE id BETWEEN ? AND ?", chunk_ids(file_id))
            db.execute("DELETE FROM symbols WHERE chunk BETWEEN ? AND ?", chunk_ids(file_id))

    def flush(self) -> None:
        """Writes the totals that go with the rows so far."""
        if not self._changed:
            return
        db = self._db
        changes = sorted(item for item in self._term_changes.items() if item[1])
        db.executemany(
            "INSERT INTO terms VALUES (?1, ?2) ON CONFLICT (term) DO UPDATE SET chunks = chunks + ?2",
            changes,
        )
        db.executemany("DELETE FROM terms WHERE term = ? AND chunks = 0", [(t,) for t, n in changes if n < 0])
        files, chunks, length = db.execute(
            "SELECT count(*), total(chunk_count), total(length) FROM files WHERE chunk_count"
        ).fetchone()
        for name, value in {"files": files, "chunks": chunks, "length": length}.items():
            set_meta(db, name, value)
        set_meta(db, "version", os.urandom(8).hex())
        self._term_changes.clear()
        self._changed = False
