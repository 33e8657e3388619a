"""pi: one JSON Lines file a session. Its entries form a tree, and every branch is kept."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places
from locator.sessions.readers.contract import Format
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import Source
from locator.values import Record, digest, mapping, records, string, words

_BOOKKEEPING = (
    *("branch_summary", "compaction", "context_edit", "custom", "custom_message", "label", "model_change"),
    *("thinking_level_change", "usage"),
)
_ROLES = ("user", "assistant", "toolResult", "bashExecution")
_INJECTED_ROLES = ("system", "custom", "hookMessage", "branchSummary", "compactionSummary")


def find(roots: Sequence[Path]) -> Iterator[Source]:
    sessions, chosen = AGENTS["pi"].places(roots)
    folders = list(places.project_folders(sessions, roots))
    if os.environ.get("PI_CODING_AGENT_SESSION_DIR"):
        folders.append(chosen)
    for folder in folders:
        yield from (Source("pi", path) for path in places.files(folder, ".jsonl"))


class Reader(LineReader):
    agent = "pi"

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        return (kind == "session" and "cwd" in record) or (kind == "message" and "parentId" in record)

    def feed(self, record: Record) -> None:
        kind = record.get("type")
        if kind == "session":
            self.remember("session", record.get("id"))
            self.remember("cwd", record.get("cwd"))
            self.remember("forked_from", string(record.get("parentSession")).rpartition("_")[2].split(".")[0])
        elif kind == "session_info":
            self.draft().title = string(record.get("name"))
        elif kind == "message":
            message = mapping(record.get("message"))
            # Eight hex digits alone are unique in one session only.
            native_id = digest(record.get("id") or message, record.get("timestamp"))
            self.draft().add(native_id, self.time(record.get("timestamp")), _blocks(message, native_id))
            if message.get("role") not in (*_ROLES, *_INJECTED_ROLES):
                self.collector.unknown(message.get("role"))
        elif kind not in _BOOKKEEPING:
            self.collector.unknown(kind)


def _blocks(message: Record, native_id: str) -> list[Block]:
    content = message.get("content")
    match message.get("role"):
        case "user":
            return blocks.prompt(words(content))
        case "assistant":
            return [block for part in records(content) for block in _written(part)]
        case "toolResult":
            call_id, tool = string(message.get("toolCallId")), string(message.get("toolName"))
            # pi has no tool for questions of its own. This is the one of its example extension.
            asked = mapping(message.get("details")) if tool == "question" else {}
            return [
                *_nested_calls(message, call_id),
                *blocks.result(words(content), call_id, not message.get("isError"), tool),
                *blocks.answers([(asked.get("question"), asked.get("answer"))]),
            ]
        case "bashExecution":
            return [
                *blocks.user_command(string(message.get("command")), native_id),
                *blocks.result(string(message.get("output")), native_id, message.get("exitCode") == 0),
            ]
    return []


def _nested_calls(result: Record, call_id: str) -> Iterator[Block]:
    """What a script did. They share its result."""
    for call in records(mapping(result.get("nestedCalls")).get("calls")):
        if "arguments" in call:
            yield from blocks.call(
                string(call.get("name")), call["arguments"], call_id, call.get("status") == "ok"
            )


def _written(part: Record) -> list[Block]:
    if part.get("type") == "toolCall":
        return blocks.call(string(part.get("name")), part.get("arguments"), string(part.get("id")))
    return blocks.thinking(string(part.get("thinking"))) or blocks.reply(string(part.get("text")))


FORMAT = Format(find, lines=Reader)
