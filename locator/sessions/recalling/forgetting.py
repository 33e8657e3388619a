"""Forgets for good, and says where the agents still keep it."""

import json
import mmap
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from locator.errors import LocatorError
from locator.sessions.recalling.sources import Match
from locator.sessions.results import Forgotten
from locator.sessions.schema import REPOSITORY
from locator.sessions.storing.writing import Writer
from locator.sessions.typed_times import parse_time
from locator.store.cache import LISTED
from locator.store.journal import log_write
from locator.store.records import SCRUB_OWED, Records, owe_scrub
from locator.store.sqlite import meta
from locator.store.tombstones import Tombstone, bury, text_tombstone_key
from locator.text import storable


class _DryRun(Exception):
    """Rolls the transaction back."""


def tombstones_for(
    records: Records, matches: Sequence[Match], before: str | datetime | None, text: str | None
) -> list[Tombstone]:
    keys: list[tuple[str, str]] = []
    for match in matches:
        if not (own := match.tombstones()):
            raise LocatorError(
                f"{match.id} is a {match.kind}, which locator only reads. It cannot forget it."
            )
        keys += own
    now = time.time()
    if before is not None:
        # A time to come would keep out conversations that have not been held yet.
        limit = max(0.0, min(parse_time(before), now))
        # Digits too far down to count keep it apart from a teammate's for the same day.
        keys.append(("before", f"{limit:.3f}000000{int(records.replica[:8], 16)}"))
        with records.reading() as db:
            titled = (
                "SELECT agent || ':' || id FROM sessions WHERE title != '' AND started < ? AND replica != ?"
            )
            keys += [("title", key) for (key,) in db.execute(titled, (limit, REPOSITORY))]
    if text is not None:
        keys.append(("text", text_tombstone_key(storable(text))))
    if not keys:
        raise LocatorError("Say what to forget: ids, a time to forget everything before, or a text.")
    return [Tombstone(kind, key, now, records.owner, records.replica) for kind, key in keys]


def apply_tombstones(
    records: Records,
    stones: Sequence[Tombstone],
    erase_others: Callable[[sqlite3.Connection, Sequence[Tombstone]], int],
    *,
    text: str | None,
    dry_run: bool,
    actor: str,
) -> Forgotten:
    """Removes the records, and notes in the same transaction that their traces are still to be cleared."""
    held = "SELECT count(*) FROM sessions WHERE turns"
    with suppress(_DryRun), records.writing() as db:
        before, new = db.execute(held).fetchone()[0], bury(db, stones)
        turns, touched = Writer(db).erase(new)
        others = erase_others(db, new) if new else 0
        sessions = before - db.execute(held).fetchone()[0]
        if dry_run:
            raise _DryRun
        if new:
            log_write(db, actor, "forget", count=turns + others)
            owe_scrub(db)
    with records.reading() as db:
        return Forgotten(sessions, turns, others, _agent_files(db, touched, text), dry_run)


def scrub_if_owed(records: Records, clear_derived: Callable[[], None]) -> None:
    with records.reading() as db:
        owed = meta(db, SCRUB_OWED)
    if owed and records.can_write():
        clear_derived()
        records.scrub()
        with records.writing() as db:
            db.execute("DELETE FROM meta WHERE name = ? AND value = ?", (SCRUB_OWED, owed))


def _agent_files(db: sqlite3.Connection, sessions: Iterable[str], text: str | None) -> list[str]:
    """The files that those sessions came from, and any file read so far that holds the text."""
    query = f"SELECT path FROM session_sources WHERE session IN {LISTED}"
    found = {path for (path,) in db.execute(query, (json.dumps(list(sessions)),)) if os.path.exists(path)}
    if text is not None:
        # Also where we stored none of it: in clipped output, or as a credential that was redacted.
        spellings = {storable(text), *(json.dumps(text, ensure_ascii=flag)[1:-1] for flag in (True, False))}
        wanted = [spelling.encode(errors="replace") for spelling in spellings]
        for (path,) in db.execute("SELECT DISTINCT path FROM session_sources").fetchall():
            files = Path(path).rglob("*.json") if os.path.isdir(path) else (Path(path), Path(f"{path}-wal"))
            found |= {str(file) for file in files if _holds(file, wanted)}
    return sorted(found)


def _holds(file: Path, spellings: list[bytes]) -> bool:
    with (
        suppress(OSError, ValueError),
        file.open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        return any(data.find(spelling) >= 0 for spelling in spellings)
    return False
