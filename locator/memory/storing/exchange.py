"""Memory as plain records, for export and sync; and what tombstones do to it."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import PurePosixPath
from typing import Any

from locator.errors import LocatorError
from locator.memory.actor import TIDY
from locator.memory.entries import (
    COUNTERS,
    MARK,
    STATES,
    VERDICTS,
    VERSION,
    Anchor,
    Entry,
    Mark,
    Version,
    from_dict,
    to_dict,
)
from locator.memory.kinds import DOCUMENT, KINDS, MAX_ANCHORED_TEXT
from locator.memory.storing import excerpts, ledger
from locator.privacy.redact import redact
from locator.sessions.times import LATEST
from locator.store.cache import LISTED
from locator.store.journal import log_write, mark_changed
from locator.store.records import Records
from locator.store.tombstones import FORGOTTEN, ForgottenTexts, Tombstone, bury, forgotten_before, tombstone
from locator.text import storable

TYPES = (VERSION, MARK)
_ID = re.compile(r"[0-9a-f]{16}")
_COMMIT = re.compile(r"(?:[0-9a-f]{40,64})?")
_SHAPE = re.compile(r"\d{1,9}:\d{1,12}:[0-9a-f]{16}")
_SOURCE = re.compile(r"user|locator|(?:user\+)?agent:[\w.-]{1,64}")
# Redaction and forgetting may lengthen a text that was within its limit.
_LONGEST = 4 * MAX_ANCHORED_TEXT
_LARGEST = 10**12


def records_since(db: sqlite3.Connection, seq: int = 0) -> Iterator[dict[str, Any]]:
    """Those stored after `seq` in the list of changes. Each has an "id", and a "type" in `TYPES`."""
    query = """SELECT e.body FROM changes c CROSS JOIN memory_entries e ON e.id = c.id AND e.type = c.kind
        WHERE c.seq > ? ORDER BY c.seq"""
    return (json.loads(body) for (body,) in db.execute(query, (seq,)))


def _private_versions(db: sqlite3.Connection) -> set[str]:
    """The ids of those that quote conversations without a person's leave: mined, and never accepted."""
    mined = """id IN (SELECT memory FROM memory_entries
        WHERE json_extract(body, '$.source') = ? AND json_extract(body, '$.parents') = '[]')"""
    found = set()
    for past in ledger.histories(db, mined, TIDY.name):
        accepted = {id for id, one in past.versions.items() if past.verdict(one) == "accept"}
        for id, one in past.versions.items():
            if accepted.isdisjoint({id, *past.ancestors([one])}):
                found.add(id)
    return found


def shareable(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    """All but the private versions, and the verdicts on them."""
    private = _private_versions(db)
    return (
        record for record in records_since(db) if private.isdisjoint((record["id"], record.get("version")))
    )


def merge(db: sqlite3.Connection, records: Iterable[Mapping[str, Any]], *, actor: str = "user") -> int:
    """Stores those that are new and not forgotten, and counts them. A malformed one refuses them all."""
    entries = [checked(record) for record in records]
    mask = ForgottenTexts.of(db).mask
    new: dict[str, Entry] = {}
    for one in entries:
        if tombstone(db, VERSION, one.memory):
            continue
        known = new.get(one.id) or ledger.entry(db, one.id)
        if known is None or _is_higher_count(one, known):
            new[one.id] = _redacted(one.cleaned(mask)) if isinstance(one, Version) else one
    if new:
        ledger.put(db, new.values())
        log_write(db, actor, "merge memories", count=len(new))
    return len(new)


def checked(record: Mapping[str, Any]) -> Entry:
    try:
        one = from_dict(record) if record["type"] in TYPES else None
        sound = one is not None and to_dict(one) == dict(record) and _is_sound(one)
    except (KeyError, TypeError, ValueError, AttributeError):
        sound = False
    if not (sound and one):
        name = str(record.get("id"))[:40] if isinstance(record, Mapping) else ""
        raise LocatorError(
            f"The memory record {name!r} is malformed, or comes from a newer locator. Nothing was changed."
        )
    return one


def erase(db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
    """Applies new tombstones, and counts the memories and excerpts that they touch."""
    named = json.dumps([stone.key for stone in stones if stone.kind == VERSION])
    gone = db.execute(
        f"SELECT id, type, memory FROM memory_entries WHERE memory IN {LISTED}", (named,)
    ).fetchall()
    for id, kind, _ in gone:
        db.execute("DELETE FROM memory_entries WHERE id = ?", (id,))
        mark_changed(db, kind, [id])
    touched = {memory for _, _, memory in gone}
    for memory in touched:
        ledger.refresh(db, memory)
    if texts := ForgottenTexts(stones):
        rows = db.execute("SELECT body FROM memory_entries WHERE type = ?", (VERSION,)).fetchall()
        # Most hold nothing, and one look at the whole record is cheaper than one at each field.
        suspects = [one.cleaned(texts.mask) for one in map(_version, rows) if _holds(one, texts)]
        ledger.put(db, suspects)
        touched |= {one.memory for one in suspects}
    return len(touched) + excerpts.erase(db, stones, forgotten_before(stones), texts)


def forget_in(records: Records, stones: Sequence[Tombstone], *, dry_run: bool) -> int:
    """For the machine-wide store. It keeps tombstones only if they removed something."""
    if not stones:
        return 0
    with records.writing() as db:
        db.execute("SAVEPOINT trial")
        count = erase(db, bury(db, stones))
        if dry_run or not count:
            db.execute("ROLLBACK TO trial")
    return count


def _redacted(version: Version) -> Version:
    """Ours are redacted already, but a file to import may come from anywhere."""
    text, why = (part if FORGOTTEN in part else redact(part) for part in (version.text, version.why))
    return version if version.kind == DOCUMENT else replace(version, text=text, why=why)


def _version(row: tuple[str]) -> Version:
    one = from_dict(json.loads(row[0]))
    assert isinstance(one, Version)
    return one


def _holds(version: Version, texts: ForgottenTexts) -> bool:
    pieces: list[str] = []

    def collect(text: str) -> str:
        pieces.append(text)
        return text

    version.cleaned(collect)
    return texts.mask(whole := "\0".join(pieces)) != whole


def _is_higher_count(one: Entry, known: Entry) -> bool:
    if not (isinstance(one, Mark) and isinstance(known, Mark) and known.action in COUNTERS):
        return False
    return (one.memory, one.action) == (known.memory, known.action) and (one.count, one.time) > (
        known.count,
        known.time,
    )


def _is_sound(one: Entry) -> bool:
    if not all(_has_type(getattr(one, field.name), str(field.type)) for field in fields(one)):
        return False
    if not (
        all(map(_ID.fullmatch, (one.id, one.memory))) and _SOURCE.fullmatch(one.source) and one.time < LATEST
    ):
        return False
    if isinstance(one, Mark):
        return one.action in COUNTERS or (one.action in VERDICTS and bool(_ID.fullmatch(one.version)))
    return (
        one.kind in (*KINDS, DOCUMENT)
        and one.state in STATES
        and bool(one.text and _COMMIT.fullmatch(one.commit))
        and all(map(_ID.fullmatch, one.parents))
        and all(map(_is_sound_anchor, one.anchors))
    )


def _is_sound_anchor(anchor: Anchor) -> bool:
    path = PurePosixPath(anchor.path.replace("\\", "/"))
    return (
        all(map(_has_type, anchor, ("str", "str", "int", "int", "str", "str", "str", "str", "int")))
        and anchor.form in ("symbol", "lines", "file")
        and bool(_SHAPE.fullmatch(anchor.shape) and path.parts)
        and not (path.is_absolute() or {"..", ".git"} & set(path.parts) or path.parts[0].endswith(":"))
    )


def _has_type(value: Any, name: str) -> bool:
    if name == "str":
        return (
            type(value) is str and len(value) <= _LONGEST and "\0" not in value and storable(value) == value
        )
    if name == "tuple[str, ...]":
        return all(_has_type(item, "str") for item in value)
    if name in ("int", "float"):
        return type(value) in ((int,) if name == "int" else (int, float)) and 0 <= value < _LARGEST
    return name != "bool" or type(value) is bool
