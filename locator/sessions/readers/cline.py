"""Cline: one document a session or subagent, beside a manifest; in its older extension, one folder a task."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places, side_files, tasks
from locator.sessions.readers.collector import Collector
from locator.sessions.readers.contract import Format, Whole
from locator.sessions.readers.source import BROKEN, Reading, Source
from locator.values import (
    Record,
    digest,
    first_string,
    mapping,
    parse,
    parse_object,
    records,
    seconds,
    string,
    words,
)

_DOCUMENT = re.compile(
    rb'\s*\{[^{]{0,300}"(?:agent":\s*"(?:lead|subagent|teammate)|session_id":[^{]*"workspace_root)"'
)
_TYPED = re.compile(r'<user_(input|command)\b(?: slash="([^"]*)")?[^>]*>(.*)</user_\1>', re.S)
_ADDED = re.compile(r"<(mode_notice|file_content)\b[^>]*>.*?(?:</\1>|\Z)", re.S)


def find(roots: Sequence[Path]) -> Iterator[Source]:
    sessions, *extensions = AGENTS["cline"].places(roots)
    documents = places.files(sessions, ".json")
    yield from (Source("cline", path) for path in documents if path.name.endswith(".messages.json"))
    for extension in (sessions.parent, *extensions):
        yield from (Source("cline", path) for path in tasks.conversations(extension))


def _manifest(path: Path) -> Record:
    return parse_object(side_files.content(path.parent / f"{path.parent.name}.json"))


def _cwd(path: Path) -> str:
    if path.name != tasks.CONVERSATION:
        return first_string(_manifest(path), "cwd", "workspace_root")
    return tasks.told_cwd(path)


def _read(data: bytes, source: Source, modified: float) -> Reading:
    if data.lstrip().startswith(b"["):
        return tasks.read_task("cline", data, source.path, source.cwd, modified)
    collector, document = Collector(), parse_object(data)
    if not document:
        collector.skipped[BROKEN] += 1
    session, _, subagent = (string(document.get("sessionId")) or digest(data[:1000])).partition("__")
    draft = collector.draft("cline", session or subagent, source.cwd)
    about = mapping(_manifest(source.path).get("metadata"))
    draft.branch = string(mapping(about.get("git")).get("branch"))
    time, questions = 0.0, dict[str, str]()
    for message in records(document.get("messages")):
        time, content = seconds(message.get("ts")) or time, message.get("content")
        parts = [{"text": content}] if isinstance(content, str) else records(content)
        found: list[Block] = []
        if message.get("role") == "assistant":
            found = [block for part in parts for block in _written(part, questions)]
        elif message.get("role") != "user":
            collector.unknown(message.get("role"))
        elif not _is_injected(mapping(message.get("metadata"))):
            found = [block for part in parts for block in _received(part, questions, bool(subagent))]
        native_id = digest(message.get("id") or (session, content), message.get("ts"))
        draft.add(native_id, time or modified, found, subagent=subagent)
    return collector.reading("")


def _is_injected(metadata: Record) -> bool:
    """Reminders, hook context and summaries stand for no run of the user's."""
    return metadata.get("userRunSpan") == 0 or "displayRole" in metadata or "kind" in metadata


def _written(part: Record, questions: dict[str, str]) -> list[Block]:
    if part.get("type") != "tool_use":
        return blocks.thinking(string(part.get("thinking"))) or blocks.reply(string(part.get("text")))
    tool, given, call_id = string(part.get("name")), part.get("input"), string(part.get("id"))
    if tool == "ask_question":
        questions[call_id] = string(mapping(given).get("question"))
    if tool == "run_commands":
        return [Block("call", "assistant", "\n".join(_commands(given)), tool, call_id, shell=True)]
    if tool == "read_files" and (files := records(mapping(given).get("files"))):
        return [block for file in files for block in blocks.call(tool, file, call_id)]
    summary = string(mapping(given).get("summary")) if tool == "submit_and_exit" else ""
    return blocks.reply(summary) or blocks.call(tool, given, call_id)


def _commands(given: object) -> Iterator[str]:
    """A command, a program with its arguments, or a list of either, bare or under a name."""
    if isinstance(given, dict) and "args" in given:
        yield f"{string(given.get('command'))} {' '.join(words(given['args']).splitlines())}"
    elif isinstance(given, dict):
        yield from _commands(given.get("commands") or given.get("command") or given.get("cmd"))
    elif isinstance(given, list):
        yield from (command for one in given for command in _commands(one))
    else:
        yield string(given)


def _received(part: Record, questions: dict[str, str], by_agent: bool) -> list[Block]:
    if part.get("type") != "tool_result":
        text = _ADDED.sub("", string(part.get("text")))
        if typed := _TYPED.search(text):
            # A slash command holds its workflow's text, not the user's.
            text = f"/{typed[2]}" if typed[2] else typed[3]
        return [] if text.startswith("[SYSTEM]") else blocks.prompt(text, by_agent=by_agent)
    content, call_id = part.get("content"), string(part.get("tool_use_id"))
    parsed = parse(string(content)) if string(content).startswith(('{"query":', '[{"query":')) else content
    outcomes = [one for one in records(parsed) or [mapping(parsed)] if "query" in one]
    output = "\n".join(first_string(one, "result", "error") for one in outcomes) or words(content)
    ok = not part.get("is_error") and all(one.get("success") is not False for one in outcomes)
    answers = [(questions[call_id], output)] if ok and call_id in questions else []
    return [*blocks.result(output, call_id, ok, string(part.get("name"))), *blocks.answers(answers)]


FORMAT = Format(find, whole=Whole(lambda head: _DOCUMENT.match(head) or tasks.is_task(head), _read, _cwd))
