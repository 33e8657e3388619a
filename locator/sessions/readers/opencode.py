"""OpenCode: sessions, messages and parts, in a database, in older versions' JSON files, or in an export.

Version 2 copies the old tables into `session_v2` and `session_message`, and writes only to those.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.readers import databases, opencode_parts, places
from locator.sessions.readers.collector import Collector, Draft
from locator.sessions.readers.contract import Database, Document, Folder, Format
from locator.sessions.readers.source import BROKEN, Reading, Source, Wanted
from locator.values import (
    Record,
    digest,
    dump,
    mapping,
    number,
    parse_object,
    records,
    sequence,
    string,
)

_OLD_TABLES = {"session", "message", "part"}
_NEW_TABLES = {"session_v2", "session_message"}
_SIDE_TABLES = {"session_part", "session_entry"}


def find(roots: Sequence[Path]) -> Iterator[Source]:
    data, chosen = AGENTS["opencode"].places(roots)
    # Each release channel has a database of its own.
    names = [name for name in places.names(data) if name.startswith("opencode") and name.endswith(".db")]
    for path in dict.fromkeys([chosen, *(data / name for name in names)]):
        if os.path.isfile(path):
            yield Source("opencode", path)
    if _is_storage(data / "storage"):
        yield Source("opencode", data / "storage")


def _is_storage(folder: Path) -> bool:
    return all(os.path.isdir(folder / name) for name in ("session", "message"))


def _is_export(document: Record) -> bool:
    return "id" in mapping(document.get("info")) and "messages" in document


def _read_export(document: Record, source: Source, modified: float) -> Reading:
    collector, info = Collector(), mapping(document.get("info"))
    draft, subagent = _draft(collector, info, {string(info.get("id")): string(info.get("parentID"))})
    for message in records(document.get("messages")):
        if "info" in message:
            opencode_parts.add_old(
                collector, draft, subagent, mapping(message["info"]), records(message.get("parts"))
            )
        else:
            opencode_parts.add_new(collector, draft, subagent, message)
    return collector.reading("")


def _read_database(path: Path, cursor: str, wanted: Wanted) -> Reading:
    collector, marks = Collector(), parse_object(cursor)
    with databases.opened(path) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if tables >= _OLD_TABLES:
            for draft, subagent, session, since in _changed(
                database, "session", "part", marks, wanted, collector
            ):
                for message, parts in _changed_messages(database, session["id"], since, collector):
                    opencode_parts.add_old(collector, draft, subagent, message, parts)
        if tables >= _NEW_TABLES:
            changed = _changed(database, "session_v2", "session_message", marks, wanted, collector)
            for draft, subagent, session, since in changed:
                moves, now = _moves(database, session["id"]), string(session.get("directory"))
                if moves and not subagent and wanted(moves[0][1]):
                    draft.cwd = moves[0][1]
                for seq, message in _new_messages(database, tables, session["id"], since, collector):
                    cwd = next((left for until, left in moves if seq < until), now)
                    opencode_parts.add_new(collector, draft, subagent, message, cwd)
        if not cursor:
            _count_unknown_tables(database, tables, collector)
    return collector.reading(dump(marks))


def _changed(
    database: sqlite3.Connection,
    table: str,
    content: str,
    marks: Record,
    wanted: Wanted,
    collector: Collector,
) -> Iterator[tuple[Draft, str, Record, int]]:
    """Of each changed session: its draft, its name as a subagent, its row, and its last known time."""
    sessions = list(databases.rows(database, f"SELECT * FROM {table} ORDER BY time_created"))
    parents = {string(session.get("id")): string(session.get("parent_id")) for session in sessions}
    for session in sessions:
        if not wanted(string(session.get("directory"))):
            continue
        own = string(session.get("id"))
        # A session's own time is no guide: its parts are updated after it.
        query = f"SELECT max(time_updated), count(*) FROM {content} WHERE session_id = ?"
        mark = [number(value) for value in database.execute(query, (own,)).fetchone()]
        known = marks[own] = mapping(marks.get(own))
        before = [number(value) for value in sequence(known.get(content))] or [0, 0]
        if mark != before:
            yield *_draft(collector, session, parents), session, before[0] if mark > before else 0
            known[content] = mark


def _moves(database: sqlite3.Connection, session: str) -> list[tuple[int, str]]:
    """When it was moved to another folder, and from which. Its own row names only the last."""
    query = """SELECT seq, json_extract(data, '$.previous.location.directory') FROM session_message
        WHERE session_id = ? AND type = 'location-switched' AND json_valid(data) ORDER BY seq"""
    return [(number(seq), string(left)) for seq, left in database.execute(query, (session,)) if left]


def _new_messages(
    database: sqlite3.Connection, tables: set[str], session: str, since: int, collector: Collector
) -> Iterator[tuple[int, Record]]:
    """Without the copies of what the old tables hold of it, or of a session that it was forked from."""
    copies = """WITH RECURSIVE lineage(id) AS (
            SELECT ? UNION SELECT fork_session_id FROM session_v2 JOIN lineage USING (id))
        SELECT time_created FROM message WHERE session_id IN lineage"""
    old = {time for (time,) in database.execute(copies, (session,))} if "message" in tables else set()
    query = """SELECT id, seq, type, time_created, data FROM session_message
        WHERE session_id = ? AND time_updated >= ? ORDER BY seq"""
    for own, seq, kind, created, data in database.execute(query, (session, since)).fetchall():
        if created not in old and (message := _record(data, collector)):
            if kind == "assistant" and not message.get("content") and "session_part" in tables:
                # Parts stand apart until their message is complete.
                parts = database.execute(
                    "SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal", (own,)
                )
                message["content"] = [_record(part, collector) for (part,) in parts]
            yield number(seq), {**message, "type": kind}


def _count_unknown_tables(database: sqlite3.Connection, tables: set[str], collector: Collector) -> None:
    """A later version may move its conversations again."""
    for table in sorted(tables - _OLD_TABLES - _NEW_TABLES - _SIDE_TABLES):
        columns = {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))}
        is_content = table.isidentifier() and columns >= {"session_id", "data"}
        if is_content and (count := database.execute(f'SELECT count(*) FROM "{table}"').fetchone()[0]):
            collector.unknown(f"table {table}", count)


def _read_storage(folder: Path, cursor: str, wanted: Wanted) -> Reading:
    collector, marks = Collector(), parse_object(cursor)
    sessions = _documents(folder / "session", collector)
    sessions.sort(key=lambda entry: number(mapping(entry[1].get("time")).get("created")))
    parents = {string(session.get("id")): string(session.get("parentID")) for _, session in sessions}
    for name, session in sessions:
        if not wanted(string(session.get("directory"))):
            continue
        messages = folder / "message" / name
        mark = digest(session, [Source("", file).stamp() for file in places.files(messages, ".json")])
        if marks.get(own := string(session.get("id"))) != mark:
            draft, subagent = _draft(collector, session, parents)
            for message_name, message in _documents(messages, collector):
                parts = [part for _, part in _documents(folder / "part" / message_name, collector)]
                opencode_parts.add_old(collector, draft, subagent, message, parts)
            marks[own] = mark
    return collector.reading(dump(marks))


def _changed_messages(
    database: sqlite3.Connection, session: str, since: int, collector: Collector
) -> Iterator[tuple[Record, list[Record]]]:
    changed = """
        SELECT id, data FROM message
        WHERE id IN (SELECT message_id FROM part WHERE session_id = ? AND time_updated >= ?)
        ORDER BY time_created, id
    """
    for own, data in database.execute(changed, (session, since)).fetchall():
        parts = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (own,))
        yield _record(data, collector), [_record(part, collector) for (part,) in parts]


def _documents(folder: Path, collector: Collector) -> list[tuple[str, Record]]:
    return [(file.stem, _record(file.read_bytes(), collector)) for file in places.files(folder, ".json")]


def _record(data: object, collector: Collector) -> Record:
    record = parse_object(data) if isinstance(data, bytes | str) else {}
    if not record:
        collector.skipped[BROKEN] += 1
    return record


def _draft(collector: Collector, session: Record, parents: dict[str, str]) -> tuple[Draft, str]:
    """The top conversation's transcript, and the session's name as a subagent of it."""
    own = string(session.get("id")) or digest(session)
    top = databases.top_session(own, parents)
    draft = collector.draft(
        "opencode", top, string(mapping(session.get("location") or session).get("directory"))
    )
    if top == own:
        draft.title = string(session.get("title"))
        draft.forked_from = string(session.get("fork_session_id"))
    return draft, "" if top == own else own


FORMAT = Format(
    find,
    document=Document(_is_export, _read_export),
    database=Database(_OLD_TABLES, _read_database, _NEW_TABLES),
    folder=Folder(_is_storage, _read_storage),
)
