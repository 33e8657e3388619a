"""The tasks of Cline's and Roo Code's extensions: a list of messages, whose calls may be XML in the text."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.sessions.model import Block
from locator.sessions.readers import blocks, places, side_files
from locator.sessions.readers.collector import Collector
from locator.sessions.readers.patches import Change
from locator.sessions.readers.replacements import replacements
from locator.sessions.readers.source import BROKEN, Reading
from locator.text import storable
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
)

CONVERSATION = "api_conversation_history.json"

_SAYING = ("ask_followup_question", "attempt_completion", "plan_mode_respond", "act_mode_respond")
"""Tools by which the agent speaks to the user, who may answer."""
_TOOLS = (
    *_SAYING,
    *("access_mcp_resource", "apply_diff", "apply_patch", "browser_action", "codebase_search", "condense"),
    *("execute_command", "insert_content", "list_code_definition_names", "list_files", "new_task"),
    *("read_file", "replace_in_file", "search_and_replace", "search_files", "summarize_task", "switch_mode"),
    *("update_todo_list", "use_mcp_tool", "web_fetch", "write_to_file", "thinking"),
)
_CALL = re.compile(rf"<({'|'.join(_TOOLS)})>(.*?)(?:</\1>|\Z)", re.S)
_ARGUMENT = re.compile(r"<(?!args>|file>)(\w+)>\n?(.*?)(?:</\1>|\Z)", re.S)
_RESULT = re.compile(r"\[(\w+)[^\n]*?(?:\n.*?)??\] Result:\s*", re.S)
_ENVIRONMENT = re.compile(r"<environment_details>.*?(?:</environment_details>|\Z)", re.S)
_TYPED = re.compile(r"<(task|feedback|answer|user_message)>(.*?)(?:</\1>|\Z)", re.S)
_OPENS_WITH_TAG = re.compile(r"<(?:task|feedback|user_message|explicit_instructions)\b")
_QUOTES_USER = re.compile(
    r"\[TASK RESUMPTION\]|The user (?:denied|approved|provided|has)|Command is still running|You seem to be"
)
_CWD = re.compile(rb"# Current Work(?:ing|space) Directory \((.{1,1000}?)\) Files")
_FAILED = re.compile(
    r"The (?:tool execution failed|user denied)|Skipping tool|Unable to apply|<error_details>"
    r'|\{"status":"(?:error|denied)"'
)


def conversations(extension: Path) -> Iterator[Path]:
    paths = (extension / "tasks" / task / CONVERSATION for task in places.names(extension / "tasks"))
    return filter(os.path.isfile, paths)


def told_cwd(path: Path) -> str:
    """The folder that the first message names to the model."""
    found = _CWD.search(side_files.content(path))
    return string(parse(b'"%s"' % found[1])) if found else ""


def is_task(head: bytes) -> bool:
    return bool(re.match(rb'\s*\[\s*\{\s*"(?:role|ts)"', head)) and b"<environment_details>" in head


def read_task(agent: str, data: bytes, path: Path, cwd: str, modified: float, parent: str = "") -> Reading:
    """`parent` is the top task, if that started this one."""
    collector, messages = Collector(), records(parse(data))
    if not messages:
        return Reading(skipped=Counter([BROKEN] * (data.strip() != b"[]")))
    task = storable(path.parent.name) if path.name == CONVERSATION else digest(messages[0])
    draft = collector.draft(agent, parent or task, cwd)
    # Cline names a task by the time at which it began.
    time = seconds(int(task) if re.fullmatch("[0-9]{13}", task) else None) or modified
    calls: list[Block] = []
    for index, message in enumerate(messages):
        time, content = seconds(message.get("ts")) or time, message.get("content")
        native_id = digest(task, message.get("ts") or index, content)
        parts = [{"text": content}] if isinstance(content, str) else records(content)
        if (
            message.get("isSummary")
            or message.get("isTruncationMarker")
            or message.get("type") == "reasoning"
        ):
            continue
        if message.get("role") == "assistant":
            found = calls = [b for n, part in enumerate(parts) for b in _written(part, f"{native_id}-{n}")]
        elif message.get("role") == "user":
            found = _received(parts, calls, by_agent=bool(parent) and not index)
        else:
            collector.unknown(message.get("role"))
            continue
        draft.add(native_id, time, found, subagent=task if parent else "")
    return collector.reading("")


def _written(part: Record, name: str) -> list[Block]:
    if part.get("type") == "tool_use":
        return _call(string(part.get("name")), mapping(part.get("input")), string(part.get("id")))
    if part.get("type") in ("thinking", "reasoning"):
        return blocks.thinking(first_string(part, "thinking", "text"))
    text, *rest = _CALL.split(string(part.get("text")))
    found = blocks.reply(text)
    for n, (tool, body, after) in enumerate(zip(rest[::3], rest[1::3], rest[2::3], strict=True)):
        if tool == "thinking":
            found += blocks.thinking(body)
        else:
            for file in body.split("<file>")[1:] if body.lstrip().startswith("<args>") else [body]:
                found += _call(tool, dict(_ARGUMENT.findall(file)), f"{name}-{n}")
        found += blocks.reply(after)
    return found


def _call(tool: str, given: Record, call_id: str) -> list[Block]:
    path = first_string(given, "path", "absolutePath").strip()
    if tool in _SAYING:
        said = first_string(given, "question", "result", "response")
        return [*blocks.reply(said), *blocks.call(tool, {}, call_id)]
    if tool == "use_mcp_tool":
        name = f"{string(given.get('server_name'))}__{string(given.get('tool_name'))}"
        return blocks.call(name, given.get("arguments"), call_id)
    diff = re.sub(r"\A\s*<content>(?:<!\[CDATA\[)?", "", string(given.get("diff")))
    changes = [Change(path, one.old, one.new) for one in replacements(diff)]
    if tool in ("search_and_replace", "insert_content"):
        changes += [
            Change(path, string(one.get("search")), first_string(one, "replace", "content"))
            for one in records(given.get("operations")) or [given]
            if one.keys() & {"replace", "content"}
        ]
    if changes:
        return blocks.edits(tool, changes, call_id, None)
    return blocks.call(tool, {**given, "path": path or None}, call_id)


def _received(parts: list[Record], calls: Sequence[Block], *, by_agent: bool) -> list[Block]:
    tools = {call.call_id: call.tool for call in calls if call.call_id}
    found: list[Block] = []
    for call_id, pieces in _by_call(parts, dict(tools)):
        tool = tools.get(call_id, "")
        said = [_typed(piece, tool, is_output=bool(call_id) and not n) for n, piece in enumerate(pieces)]
        if call_id:
            output = "\n".join(pieces)
            found += blocks.result(output, call_id, not _FAILED.match(output), tool)
        found += [block for text in said for block in blocks.prompt(text, by_agent=by_agent)]
    return found


def _by_call(parts: list[Record], waiting: dict[str, str]) -> list[tuple[str, list[str]]]:
    """Each call's output, in pieces. An XML call's is the text from its heading on. The rest has no call."""
    groups: list[tuple[str, list[str]]] = [("", [])]
    for part in parts:
        is_native = part.get("type") == "tool_result"
        content = part.get("content") if is_native else part.get("text")
        texts = [content] if isinstance(content, str) else [one.get("text") for one in records(content)]
        if is_native:
            groups.append((string(part.get("tool_use_id")), []))
        for text in (_ENVIRONMENT.sub("", string(text)).strip() for text in texts):
            if heading := _RESULT.match(text):
                text = text[heading.end() :]
                if not is_native:
                    call_id = next((id for id, tool in waiting.items() if tool == heading[1]), "unknown")
                    waiting.pop(call_id, None)
                    groups.append((call_id, []))
            groups[-1][1].extend([text] if text else [])
        if is_native:
            groups.append(("", []))
    return groups


def _typed(text: str, tool: str, *, is_output: bool) -> str:
    """The user's words are tagged. A file that a tool has read may hold such tags too."""
    if text.startswith('{"status":'):
        return string(parse_object(text).get("feedback"))
    may_be = tool in _SAYING or _QUOTES_USER.match(text) or (_OPENS_WITH_TAG.match(text) and not is_output)
    found = _TYPED.search(text) if may_be else None
    return found[2] if found else ""
