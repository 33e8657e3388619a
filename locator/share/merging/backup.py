"""`export` and `import`: everything that cannot be rebuilt, in one file of JSON Lines."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from locator.errors import LocatorError
from locator.identity.marks import is_one_project
from locator.memory.entries import VERSION
from locator.memory.storing import excerpts
from locator.sessions import queries
from locator.share.formats import wire
from locator.share.formats.spool import Spool, spooled
from locator.share.merging.arrivals import merge
from locator.share.merging.forgetting import as_shared
from locator.share.merging.local import CARRIERS, Local
from locator.share.merging.restoring import authorship, sender_of
from locator.share.results import Counts
from locator.store.files import replacing
from locator.store.journal import writes
from locator.store.tombstones import Tombstone, tombstones

_START, _END = "locator-export", "end"
_UNTOUCHED = "Nothing was changed."

Lines = Iterator[tuple[int, bytes]]
"""Those that are not blank, with their numbers."""


def export(local: Local, file: Path) -> Counts:
    """The file appears whole or not at all, and only its owner can read it."""
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise LocatorError(f"Cannot write {file}. Name an ordinary file in a folder that exists.")
    checksum, types, memories = hashlib.sha256(), Counter[str](), set()
    with replacing(file, 0o600) as out, local.records.reading() as db:
        head = {"type": _START, "format": wire.FORMAT, "project": local.marks, **authorship(local, db)}
        out.write(wire.encode(head))
        for record in _everything(db):
            out.write(line := wire.encode(record))
            checksum.update(line)
            types[record["type"]] += 1
            if record["type"] == VERSION:
                memories.add(record["memory"])
        out.write(wire.encode({"type": _END, "records": types.total(), "sha256": checksum.hexdigest()}))
    return Counts(len(memories), types[wire.SESSION], types[wire.TURN], types[wire.TOMBSTONE])


def import_(local: Local, file: Path, *, any_project: bool, mine: bool = False) -> Counts:
    local.records.require_writable()
    try:
        stream = file.open("rb")
    except OSError as error:
        raise LocatorError(f"Cannot read {file}: {error.strerror}.") from None
    with stream, spooled(local.records.folder) as spool:
        lines = ((number, line) for number, line in enumerate(wire.lines_of(stream), 1) if line)
        head = _read_head(file, lines)
        if not any_project and not is_one_project(local.marks, [head["project"]]):
            raise LocatorError(
                f"{file} is another project's: it has no root commit or origin in common with this one. "
                f"{_UNTOUCHED} To merge it all the same, add --any-project."
            )
        stones, total = _read_body(file, lines, spool)
        sender = sender_of(local, head, stones, spool, mine=mine)
        return merge(local, sender, stones, spool.records(), total)


def _everything(db: sqlite3.Connection) -> Iterator[wire.Record]:
    """In an order that depends on the records alone."""
    yield from map(wire.from_tombstone, tombstones(db))
    for (body,) in db.execute("SELECT body FROM memory_entries ORDER BY memory, time, id"):
        yield wire.decode(body.encode())
    for session in queries.session_records(db):
        # One whose turns are all forgotten is shown nowhere, and goes nowhere.
        if turns := queries.session_turns(db, session.agent, session.id):
            yield wire.from_session(session)
            yield from map(wire.from_turn, turns)
    for one in excerpts.select(db, "kind = ? ORDER BY time, id", excerpts.MESSAGE):
        yield {name: value for name, value in one._asdict().items() if name != "kind"} | {"type": one.kind}
    # How records reached this store is no part of them.
    for write in sorted({write for write in writes(db) if write.actor not in CARRIERS}):
        yield {"type": wire.WRITE, **write._asdict()}


def _read_head(file: Path, lines: Lines) -> wire.Record:
    try:
        head = wire.decode(next(lines, (0, b""))[1])
    except wire.Malformed:
        head = {}
    if head.get("type") == _START and type(head.get("format")) is int and head["format"] > wire.FORMAT:
        raise LocatorError(f"{file} has a newer format ({head['format']}). Upgrade locator. {_UNTOUCHED}")
    marks = head.get("project")
    listed = isinstance(marks, list) and all(isinstance(mark, str) for mark in marks)
    if (head.get("type"), head.get("format")) != (_START, wire.FORMAT) or not listed:
        raise LocatorError(
            f"{file} was not written by `locator export`. For an agent's transcript, use "
            "`locator sessions import`."
        )
    return head


def _read_body(file: Path, lines: Lines, spool: Spool) -> tuple[list[Tombstone], int]:
    checksum, stones, count = hashlib.sha256(), [], 0
    for number, line in chain(lines, [(0, b"")]):
        try:
            if (end := wire.decode(line)).get("type") == _END:
                break
            record = wire.checked(line, wire.EXPORTED)
            if record["type"] == wire.TOMBSTONE:
                stones.append(stone := Tombstone(**wire.values(record)))
                wire.checked(wire.encode(wire.from_tombstone(as_shared(stone))), wire.EXPORTED)
            else:
                spool.add(record)
        except wire.Malformed as error:
            cause = f"is damaged at line {number}: {error}" if next(lines, None) else "is truncated"
            raise LocatorError(f"{file} {cause}. Copy or export it again. {_UNTOUCHED}") from None
        # As it was written, whatever has become of its spacing and escapes.
        checksum.update(wire.encode(record))
        count += 1
    if (end.get("records"), end.get("sha256")) != (count, checksum.hexdigest()) or next(lines, None):
        raise LocatorError(f"{file} does not match its checksum. Copy or export it again. {_UNTOUCHED}")
    return stones, count - len(stones)
