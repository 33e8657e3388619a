"""Hermes: one database a profile, with messages in the shape of OpenAI's chat API."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, databases, places
from locator.sessions.readers.collector import Collector
from locator.sessions.readers.contract import Database, Format
from locator.sessions.readers.source import Reading, Source, Wanted
from locator.values import (
    Record,
    digest,
    dump,
    first_string,
    mapping,
    number,
    parse,
    parse_object,
    records,
    seconds,
    sequence,
    string,
    words,
)

_PARTS_PREFIX = "\0json:"
_INJECTED = (
    "Review the conversation above",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[IMPORTANT: ",
    "[System",
    "[Your active task list",
)
_SKILL_ARGUMENTS = "following instruction alongside the skill invocation: "
_STEERING = re.compile(r"\[OUT-OF-BAND USER MESSAGE[^\]]*\](.*)\[/OUT-OF-BAND USER MESSAGE\]\s*\Z", re.S)
"""What the user types while it works ends a tool's output, or is a message of its own."""
_NUDGES = (
    "[Continuing toward your standing goal]",
    "[ASYNC DELEGATION",
    "You just executed tool calls but returned an empty response.",
    "You've reached the maximum number of tool-calling iterations",
)
_ROLES = ("user", "assistant", "tool", "system", "session_meta")
_SHORTEST_UNIQUE = 24
"""Words or call ids of this length that come twice in a conversation are one message and its copy."""


def find(roots: Sequence[Path]) -> Iterator[Source]:
    home = AGENTS["hermes"].home
    for folder in (home, *(home / "profiles" / name for name in places.names(home / "profiles"))):
        if os.path.isfile(folder / "state.db"):
            yield Source("hermes", folder / "state.db")


def _read_database(path: Path, cursor: str, wanted: Wanted) -> Reading:
    collector, marks = Collector(), parse_object(cursor)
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
            since = before[0] if mark > before else 0
            for native_id, message in _originals(database, _lineage(own, sessions)):
                if message.get("session_id") == own and number(message.get("id")) > since:
                    subagent = "" if top == own else own
                    time = seconds(message.get("timestamp"))
                    draft.add(native_id, time, _blocks(message, subagent), subagent=subagent)
                    if message.get("role") not in _ROLES:
                        collector.unknown(message.get("role"))
            marks[own] = mark
    return collector.reading(dump(marks))


def _session(row: Record) -> Record:
    settings, parent = parse_object(string(row.get("model_config"))), string(row.get("parent_session_id"))
    delegated = "_delegate_from" in settings or row.get("source") == "subagent"
    return {
        "cwd": first_string(row, "cwd", "git_repo_root"),
        "title": string(row.get("title")),
        "branch": string(row.get("git_branch")),
        "parent": parent,
        "delegated": delegated,
        "fork": "" if delegated or "_reset_from" in settings else parent,
    }


def _lineage(session: str, sessions: dict[str, Record]) -> list[str]:
    """The session, after those that it was forked or continued from."""
    lineage = [session]
    while (earlier := sessions[lineage[0]]["fork"]) and earlier in sessions and earlier not in lineage:
        lineage.insert(0, earlier)
    return lineage


def _originals(database: sqlite3.Connection, lineage: list[str]) -> Iterator[tuple[str, Record]]:
    """Each message's id and first copy. Forks and compaction copy rows with new ids and times."""
    seen = set()
    for session in lineage:
        previous = ""
        for message in databases.rows(
            database, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", session
        ):
            content = _content(message)
            if message.get("_compressed_summary") or not (
                content or message.get("tool_calls") or message.get("tool_call_id")
            ):
                continue
            # Call ids come first, since a copy's tool output may be cut.
            call_ids = (string(call.get("id")) for call in _calls(message))
            mark = string(message.get("tool_call_id")) or "".join(call_ids) or content
            said = digest(content, _calls(message))
            context = "" if len(mark) >= _SHORTEST_UNIQUE else (previous, said)
            native_id, previous = digest(lineage[0], message.get("role"), mark, context), said
            if native_id not in seen:
                seen.add(native_id)
                yield native_id, message


def _content(message: Record) -> str:
    content = string(message.get("content"))
    if content.startswith(_PARTS_PREFIX):
        content = words(parse(content.removeprefix(_PARTS_PREFIX)))
    if message.get("role") != "tool" and content.startswith(_INJECTED):
        return content.partition(_SKILL_ARGUMENTS)[2]
    return content


def _calls(message: Record) -> list[Record]:
    return records(parse(string(message.get("tool_calls"))))


def _blocks(message: Record, subagent: str) -> list[Block]:
    content = _content(message)
    steering = _STEERING.search(content)
    match message.get("role"):
        case "user" if not content.startswith(_NUDGES):
            return blocks.prompt(_STEERING.sub(r"\1", content), by_agent=bool(subagent))
        case "assistant":
            return [
                *blocks.thinking(first_string(message, "reasoning", "reasoning_content")),
                *blocks.reply(content),
                *(block for call in _calls(message) for block in _call(call)),
            ]
        case "tool":
            content = content[: steering.start()] if steering else content
            answer = parse_object(content) if content.startswith("{") else {}
            failed = answer.get("error") or answer.get("exit_code") or answer.get("success") is False
            output = first_string(answer, "output", "content", "error") or content
            call_id, tool = string(message.get("tool_call_id")), string(message.get("tool_name"))
            asked = [answer, *records(answer.get("responses"))] if tool in ("clarify", "") else []
            return [
                *blocks.result(output, call_id, not failed if answer else None, tool),
                *blocks.answers((one.get("question"), one.get("user_response")) for one in asked),
                *blocks.prompt(steering[1] if steering else "", by_agent=bool(subagent)),
            ]
    return []


def _call(call: Record) -> list[Block]:
    function = mapping(call.get("function")) or call
    return blocks.call(string(function.get("name")), function.get("arguments"), string(call.get("id")))


FORMAT = Format(find, database=Database({"sessions", "messages"}, _read_database))
