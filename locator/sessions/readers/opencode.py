"""OpenCode: sessions, messages and parts, in a database, in older versions' JSON files, or in an export."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.sessions.model import Block
from locator.sessions.readers import blocks, databases, places
from locator.sessions.readers.collector import Collector, Draft
from locator.sessions.readers.contract import Database, Document, Folder, Format
from locator.sessions.readers.source import BROKEN, Reading, Source, Wanted
from locator.values import (
    Record,
    digest,
    dump,
    first_string,
    mapping,
    number,
    parse_object,
    records,
    seconds,
    sequence,
    string,
)


def find(roots: Sequence[Path]) -> Iterator[Source]:
    data = places.folder("XDG_DATA_HOME", ".local", "share") / "opencode"
    # Each release channel has a database of its own.
    names = [name for name in places.names(data) if name.startswith("opencode") and name.endswith(".db")]
    for path in dict.fromkeys(data / name for name in (os.environ.get("OPENCODE_DB", ""), *names)):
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
        _message(draft, subagent, mapping(message.get("info")), records(message.get("parts")))
    return collector.reading("")


def _read_database(path: Path, cursor: str, wanted: Wanted) -> Reading:
    collector, marks = Collector(), parse_object(cursor)
    with databases.opened(path) as database:
        query = "SELECT id, parent_id, directory, title FROM session ORDER BY time_created"
        sessions = list(databases.rows(database, query))
        parents = {string(session["id"]): string(session["parent_id"]) for session in sessions}
        for session in sessions:
            if not wanted(string(session["directory"])):
                continue
            own = string(session["id"])
            # A session's own time is no guide: its parts are updated after it.
            query = "SELECT max(time_updated), count(*) FROM part WHERE session_id = ?"
            mark = [number(value) for value in database.execute(query, (own,)).fetchone()]
            before = [number(value) for value in sequence(marks.get(own))] or [0, 0]
            if mark != before:
                since = before[0] if mark > before else 0
                draft, subagent = _draft(collector, session, parents)
                for message, parts in _changed_messages(database, own, since, collector):
                    _message(draft, subagent, message, parts)
                marks[own] = mark
    return collector.reading(dump(marks))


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
                _message(draft, subagent, message, parts)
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
    draft = collector.draft("opencode", top, string(session.get("directory")))
    if top == own:
        draft.title = string(session.get("title"))
    return draft, "" if top == own else own


def _message(draft: Draft, subagent: str, message: Record, parts: list[Record]) -> None:
    if message.get("summary") is True or not message:
        return
    created, by_user = mapping(message.get("time")).get("created"), message.get("role") == "user"
    cwd = string(mapping(message.get("path")).get("cwd"))
    for index, part in enumerate(parts):
        if part.get("synthetic") or part.get("ignored"):
            continue
        started = mapping(part.get("time") or mapping(part.get("state")).get("time")).get("start")
        # A fork renews every id but keeps the times. An agent's text grows, so it cannot be in the id.
        mark = part.get("text") if by_user else part.get("callID") or started
        found = _prompt(part, subagent) if by_user else _written(part)
        time = seconds(started) or seconds(created)
        draft.add(digest(created, index, mark), time, found, cwd=cwd, subagent=subagent)


def _prompt(part: Record, subagent: str) -> list[Block]:
    text = string(part.get("text")) if part.get("type") == "text" else ""
    # `opencode run` quotes an argument that has spaces.
    if " " in text and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', ""):
        text = text[1:-1].replace('\\"', '"')
    return blocks.prompt(text, by_agent=bool(subagent))


def _written(part: Record) -> list[Block]:
    kind, state = part.get("type"), mapping(part.get("state"))
    if kind == "text":
        return blocks.reply(string(part.get("text")))
    if kind == "reasoning":
        return blocks.thinking(string(part.get("text")))
    if kind != "tool" or state.get("status") == "pending":
        return []
    tool, call_id = string(part.get("tool")), string(part.get("callID"))
    if state.get("status") == "running":
        return blocks.call(tool, state.get("input"), call_id)
    ok = state.get("status") == "completed" and not mapping(state.get("metadata")).get("exit")
    output = first_string(state, "output", "error")
    return [*blocks.call(tool, state.get("input"), call_id, ok), *blocks.result(output, call_id, ok, tool)]


FORMAT = Format(
    find,
    document=Document(_is_export, _read_export),
    database=Database({"session", "message", "part"}, _read_database),
    folder=Folder(_is_storage, _read_storage),
)
