"""pi: one JSON Lines file a session. Its entries form a tree, and every branch is kept."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places
from locator.sessions.readers.contract import Format
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import UNKNOWN_RECORD, Source
from locator.values import Record, digest, mapping, records, string, words


def find(roots: Sequence[Path]) -> Iterator[Source]:
    sessions = AGENTS["pi"].home / "sessions"
    folders = list(places.project_folders(sessions, roots))
    if os.environ.get("PI_CODING_AGENT_SESSION_DIR"):
        folders.append(places.folder("PI_CODING_AGENT_SESSION_DIR"))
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
        elif not kind:
            self.collector.skipped[UNKNOWN_RECORD] += 1


def _blocks(message: Record, native_id: str) -> list[Block]:
    content = message.get("content")
    match message.get("role"):
        case "user":
            return blocks.prompt(words(content))
        case "assistant":
            return [block for part in records(content) for block in _written(part)]
        case "toolResult":
            call_id, tool = string(message.get("toolCallId")), string(message.get("toolName"))
            return blocks.result(words(content), call_id, not message.get("isError"), tool)
        case "bashExecution":
            return [
                *blocks.user_command(string(message.get("command")), native_id),
                *blocks.result(string(message.get("output")), native_id, message.get("exitCode") == 0),
            ]
    return []


def _written(part: Record) -> list[Block]:
    if part.get("type") == "toolCall":
        return blocks.call(string(part.get("name")), part.get("arguments"), string(part.get("id")))
    return blocks.thinking(string(part.get("thinking"))) or blocks.reply(string(part.get("text")))


FORMAT = Format(find, lines=Reader)
