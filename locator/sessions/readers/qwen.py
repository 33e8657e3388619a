"""Qwen Code: one JSON Lines file a session or subagent, with Claude Code's envelope and Gemini's parts."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places
from locator.sessions.readers.contract import Format
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import Source
from locator.values import Record, digest, first_string, mapping, records, string, words

_TYPED = (None, "mid_turn_user_message", "realtime_message")
"""The subtypes of a user's line that a person wrote."""
_ADDED_TO_PROMPT = re.compile(r"--- Content from referenced files ---|<qwen:user-prompt-submit-context>")
_SHELL_OUTPUT = re.compile(r"^Output: (.*)\nError: ", re.M | re.S)
_ESCAPED_TAG = re.compile(r"&lt;(/?locator-context)&gt;")


def find(roots: Sequence[Path]) -> Iterator[Source]:
    for projects in AGENTS["qwen"].places(roots):
        for project in places.project_folders(projects, roots):
            for name in ("chats", "subagents"):
                yield from (Source("qwen", path) for path in places.files(project / name, ".jsonl"))


class Reader(LineReader):
    agent = "qwen"

    @staticmethod
    def recognises(record: Record) -> bool:
        return "uuid" in record and ("parts" in mapping(record.get("message")) or "systemPayload" in record)

    def feed(self, record: Record) -> None:
        self.remember("session", record.get("sessionId"))
        self.remember("cwd", self.recall("cwd") or record.get("cwd"))
        self.remember("branch", record.get("gitBranch"))
        self.remember("forked_from", mapping(record.get("forkedFrom")).get("sessionId"))
        subagent = (string(record.get("agentId")) or "subagent") if record.get("isSidechain") else ""
        parts = records(mapping(record.get("message")).get("parts"))
        payload = mapping(record.get("systemPayload"))
        found: list[Block] = []
        match record.get("type"):
            case "user":
                if record.get("subtype") in _TYPED and record.get("provenance") in (None, "real_user"):
                    text = string(payload.get("displayText")) or _ADDED_TO_PROMPT.split(words(parts))[0]
                    found = blocks.prompt(text, by_agent=bool(subagent))
            case "assistant":
                found = [block for part in parts for block in _written(part)]
            case "tool_result":
                found = _returned(parts, mapping(record.get("toolCallResult")))
            case "system":
                if title := string(payload.get("customTitle")):
                    self.draft().title = title
            case kind:
                self.collector.unknown(kind)
        native_id, time = string(record.get("uuid")) or digest(record), self.time(record.get("timestamp"))
        self.draft().add(native_id, time, found, cwd=string(record.get("cwd")), subagent=subagent)


def _written(part: Record) -> list[Block]:
    if call := mapping(part.get("functionCall")):
        tool, arguments = string(call.get("name")), mapping(call.get("args"))
        if tool == "tool_call":  # Stands for a tool that is loaded on demand.
            tool, arguments = string(arguments.get("name")), mapping(arguments.get("arguments"))
        return blocks.call(tool, arguments, string(call.get("id")))
    return (blocks.thinking if part.get("thought") else blocks.reply)(string(part.get("text")))


def _returned(parts: list[Record], outcome: Record) -> list[Block]:
    found = []
    for answer in filter(None, (mapping(part.get("functionResponse")) for part in parts)):
        tool, response = string(answer.get("name")), mapping(answer.get("response"))
        output = _ESCAPED_TAG.sub(r"<\1>", first_string(response, "output", "error"))
        if tool == "run_shell_command" and (printed := _SHELL_OUTPUT.search(output)):
            output = printed[1]
        ok = "error" not in response and outcome.get("status") in (None, "success")
        found += blocks.result(output, string(answer.get("id")), ok, tool)
    chosen = records(mapping(outcome.get("resultDisplay")).get("answers"))
    return found + blocks.answers(
        [(string(one.get("question")), string(one.get("answer"))) for one in chosen]
    )


FORMAT = Format(find, lines=Reader)
