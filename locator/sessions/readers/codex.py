"""Codex: one JSON Lines file a thread, filed by date.

Recent versions record most things twice: as the model saw them (`response_item`) and as they happened
(`item_completed`). We read the second, and the first only in files that have no other.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places
from locator.sessions.readers.contract import Format
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.patches import Change, patch_changes
from locator.sessions.readers.source import UNKNOWN_RECORD, Source
from locator.values import (
    Record,
    first_string,
    mapping,
    number,
    parse_object,
    records,
    sequence,
    string,
    words,
)

_NOT_TYPED = (
    "# AGENTS.md instructions",
    "<user_shell_command>",
    "<image",
    "</image>",
    "Warning: apply_patch",
)
_REQUEST_HEADING = "## My request for Codex:"
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.M)


def find(roots: Sequence[Path]) -> Iterator[Source]:
    """Every project's: only a file's first line tells its folder."""
    for name in ("sessions", "archived_sessions"):
        for path in places.files(AGENTS["codex"].home / name, ".jsonl"):
            yield Source("codex", path)


class Reader(LineReader):
    agent = "codex"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record

    def feed(self, record: Record) -> None:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "session_meta":
            self._session(payload)
        elif "ordinal" in record and number(record["ordinal"]) < number(self.state.get("first_own")):
            return
        elif kind == "turn_context":
            self.remember("turn_cwd", payload.get("cwd"))
        elif kind == "event_msg" and payload.get("type") == "item_completed" and self._has_items():
            item = mapping(payload.get("item"))
            self._add(string(item.get("id")), record, self._item(item))
        elif kind == "response_item" and not self._has_items():
            if not mapping(record.get("metadata")).get("compaction_output"):
                self._response(payload, record)
        elif not kind:
            self.collector.skipped[UNKNOWN_RECORD] += 1

    def _session(self, meta: Record) -> None:
        # A copied history comes with its own header, and so gets the ids that it had there.
        self.remember("chain", meta.get("id"))
        if self.recall("session"):
            return
        spawn = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
        if parent := first_string(meta, "parent_thread_id") or first_string(spawn, "parent_thread_id"):
            top = first_string(meta, "session_id")
            self.remember("session", top if top not in ("", meta.get("id")) else parent)
            self.remember("subagent", meta.get("id"))
        else:
            self.remember("session", meta.get("id"))
            self.remember("forked_from", meta.get("forked_from_id"))
        self.remember("cwd", meta.get("cwd"))
        self.remember("branch", mapping(meta.get("git")).get("branch"))
        self.remember("history_mode", meta.get("history_mode"))
        self.state["first_own"] = number(meta.get("subagent_history_start_ordinal"))

    def _has_items(self) -> bool:
        if "items" not in self.state:
            # Until a first turn has ended they may be yet to come, if the header promises them.
            promised = self.recall("history_mode") == "paginated"
            self.state["items"] = self.has_line(b'"item_completed"', b'Message"') or (
                promised and (bool(self.recall("subagent")) or not self.has_line(b'"task_complete"'))
            )
        return bool(self.state["items"])

    def _add(self, native_id: str, record: Record, found: list[Block]) -> None:
        if found:
            self.draft().add(
                native_id or self.chained_id(*(block.text for block in found)),
                self.time(record.get("timestamp")),
                found,
                cwd=self.recall("turn_cwd"),
                subagent=self.recall("subagent"),
            )

    def _prompt(self, content: object) -> list[Block]:
        texts = (string(part.get("text")) for part in records(content))
        text = "\n".join(text for text in texts if not text.startswith(_NOT_TYPED))
        # The editor extension puts the open files before the user's words.
        return blocks.prompt(text.rpartition(_REQUEST_HEADING)[2], by_agent=bool(self.recall("subagent")))

    def _item(self, item: Record) -> list[Block]:
        call_id, completed = string(item.get("id")), item.get("status") == "completed"
        match item.get("type"):
            case "UserMessage":
                return self._prompt(item.get("content"))
            case "AgentMessage" | "Plan":
                return blocks.reply(words(item.get("content") or item.get("text")))
            case "Reasoning":
                return blocks.thinking(words(item.get("summary_text") or item.get("raw_content")))
            case "CommandExecution":
                return _command(item)
            case "FileChange":
                output = first_string(item, "stdout", "stderr")
                edits = blocks.edits(
                    "apply_patch", _changes(mapping(item.get("changes"))), call_id, completed
                )
                return [*edits, *blocks.result(output, call_id, completed, "apply_patch")]
            case "McpToolCall":
                tool = f"mcp__{string(item.get('server'))}__{string(item.get('tool'))}"
                output = words(mapping(item.get("result")).get("content"))
                output = output or string(mapping(item.get("error")).get("message"))
                called = blocks.call(tool, item.get("arguments"), call_id)
                return [*called, *blocks.result(output, call_id, completed, tool)]
            case "WebSearch":
                return blocks.call("web_search", {"query": item.get("query")}, call_id)
        return []

    def _response(self, item: Record, record: Record) -> None:
        call_id = string(item.get("call_id"))
        match item.get("type"):
            case "message" if item.get("role") == "user":
                marks = mapping(item.get("internal_chat_message_metadata_passthrough"))
                kinds = sequence(marks.get("content_item_kinds"))
                if not kinds or "user.text" in kinds:
                    self._add("", record, self._prompt(item.get("content")))
            case "message" if item.get("role") == "assistant":
                self._add("", record, blocks.reply(words(item.get("content"))))
            case "reasoning":
                self._add("", record, blocks.thinking(words(item.get("summary") or item.get("content"))))
            case "function_call" | "custom_tool_call" | "local_shell_call":
                namespace, tool = string(item.get("namespace")), string(item.get("name")) or "shell"
                if namespace.startswith("mcp__"):
                    tool = f"{namespace.rstrip('_')}__{tool}"
                arguments = item.get("arguments") or item.get("input") or item.get("action")
                self._add(call_id, record, blocks.call(tool, arguments, call_id))
            case "function_call_output" | "custom_tool_call_output":
                self._add(
                    call_id and f"{call_id}:result", record, _output(words(item.get("output")), call_id)
                )


def _command(item: Record) -> list[Block]:
    call_id = string(item.get("id"))
    first, *rest = blocks.call("exec_command", {"command": item.get("command")}, call_id)
    parsed = records(item.get("parsed_cmd"))
    first = replace(
        first,
        origin="user" if item.get("source") == "user_shell" else "assistant",
        path=string(parsed[0].get("path")) if len(parsed) == 1 and parsed[0].get("type") == "read" else "",
    )
    output = string(item.get("aggregated_output"))
    return [first, *rest, *blocks.result(output, call_id, item.get("exit_code") == 0, first.tool)]


def _changes(changes: Record) -> Iterator[Change]:
    for path, value in changes.items():
        change = mapping(value)
        content = string(change.get("content"))
        if change.get("type") == "add":
            yield Change(path, "", content)
        elif change.get("type") == "delete":
            yield Change(path, content, "")
        else:
            yield from patch_changes(
                string(change.get("unified_diff")), string(change.get("move_path")) or path
            )


def _output(text: str, call_id: str) -> list[Block]:
    wrapped = parse_object(text) if text.startswith('{"output"') else {}
    if wrapped:
        code = mapping(wrapped.get("metadata")).get("exit_code")
        return blocks.result(string(wrapped.get("output")), call_id, None if code is None else code == 0)
    head, _, output = text.partition("Output:\n")
    if code := _EXIT_CODE.search(head):
        return blocks.result(output, call_id, code[1] == "0")
    return blocks.result(text, call_id, False if text.startswith("apply_patch verification failed") else None)


FORMAT = Format(find, lines=Reader)
