"""Hermes: one database a profile, with messages in the shape of OpenAI's chat API."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from locator.sessions.model import Block
from locator.sessions.readers import blocks, databases, places
from locator.sessions.readers.collector import Collector, Draft
from locator.sessions.readers.source import Reading, Source, Wanted
from locator.sessions.readers.values import (
    Record,
    digest,
    dump,
    first_string,
    mapping,
    number,
    parse,
    records,
    seconds,
    sequence,
    string,
    words,
)

TABLES = {"sessions", "messages"}

_PARTS_PREFIX = "\0json:"
_INJECTED = (
    "Review the conversation above",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[System:",
    "[SYSTEM:",
)


def locate(roots: Sequence[Path]) -> Iterator[Source]:
    home = places.folder("HERMES_HOME", ".hermes")
    for folder in (home, *(home / "profiles" / name for name in places.names(home / "profiles"))):
        if os.path.isfile(folder / "state.db"):
            yield Source("hermes", folder / "state.db")


def read_database(path: Path, cursor: str, wanted: Wanted) -> Reading:
    collector, marks = Collector(), mapping(parse(cursor))
    with databases.opened(path) as database:
        rows = databases.rows(database, "SELECT * FROM sessions ORDER BY started_at")
        sessions = {string(row.get("id")): _session(row) for row in rows}
        parents = {own: session["parent"] for own, session in sessions.items() if session["delegated"]}
        for own, session in sessions.items():
            top = databases.top_session(own, parents)
            cwd = session["cwd"] or sessions.get(top, session)["cwd"]
            # What it imported from other agents is read from theirs.
            if session["title"].startswith("Imported from") or not wanted(cwd):
                continue
            query = "SELECT max(id), count(*) FROM messages WHERE session_id = ?"
            mark = [number(value) for value in database.execute(query, (own,)).fetchone()]
            before = [number(value) for value in sequence(marks.get(own))] or [0, 0]
            if mark == before:
                continue
            draft = collector.draft("hermes", top, cwd)
            if top == own:
                draft.title, draft.branch, draft.forked_from = (
                    session["title"],
                    session["branch"],
                    session["fork"],
                )
            messages = databases.rows(
                database, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", own
            )
            _messages(draft, "" if top == own else own, messages, before[0] if mark > before else 0)
            marks[own] = mark
    return collector.reading(dump(marks))


def _session(row: Record) -> Record:
    settings, parent = mapping(parse(string(row.get("model_config")))), string(row.get("parent_session_id"))
    return {
        "cwd": first_string(row, "cwd", "git_repo_root"),
        "title": string(row.get("title")),
        "branch": string(row.get("git_branch")),
        "parent": parent,
        "delegated": "_delegate_from" in settings or row.get("source") == "subagent",
        "fork": "" if "_reset_from" in settings else parent,
    }


def _messages(draft: Draft, subagent: str, messages: Iterable[Record], after: int) -> None:
    seen = set()
    for message in messages:
        content = string(message.get("content"))
        if content.startswith(_PARTS_PREFIX):
            content = words(parse(content.removeprefix(_PARTS_PREFIX)))
        if message.get("_compressed_summary") or content.startswith(_INJECTED):
            continue
        calls = records(parse(string(message.get("tool_calls"))))
        call_ids = message.get("tool_call_id") or [call.get("id") for call in calls]
        # Compaction copies recent rows under new ids, with tool output cut. The first copy is the whole one.
        native_id = digest(message.get("role"), message.get("timestamp"), call_ids or content)
        if native_id not in seen and number(message.get("id")) > after:
            found = _blocks(message, content, calls, subagent)
            draft.add(native_id, seconds(message.get("timestamp")), found, subagent=subagent)
        seen.add(native_id)


def _blocks(message: Record, content: str, calls: list[Record], subagent: str) -> list[Block]:
    match message.get("role"):
        case "user":
            return blocks.prompt(content, by_agent=bool(subagent))
        case "assistant":
            return [
                *blocks.thinking(first_string(message, "reasoning", "reasoning_content")),
                *blocks.reply(content),
                *(block for call in calls for block in _call(call)),
            ]
        case "tool":
            answer = mapping(parse(content)) if content.startswith("{") else {}
            failed = answer.get("error") or answer.get("exit_code") or answer.get("success") is False
            output = first_string(answer, "output", "content", "error") or content
            call_id, tool = string(message.get("tool_call_id")), string(message.get("tool_name"))
            return blocks.result(output, call_id, not failed if answer else None, tool)
    return []


def _call(call: Record) -> list[Block]:
    function = mapping(call.get("function")) or call
    return blocks.call(string(function.get("name")), function.get("arguments"), string(call.get("id")))
