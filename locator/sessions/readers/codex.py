"""Codex: one JSON Lines file a thread, filed by date.

Recent versions record most things twice: as the model saw them (`response_item`) and as they happened
(`item_completed`). We read the second, and the first only in files that have no other.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from locator.agent_table import AGENTS
from locator.paths import from_uri
from locator.sessions.model import Block
from locator.sessions.readers import blocks, codex_tools, places
from locator.sessions.readers.contract import Format
from locator.sessions.readers.injected import inside, is_one_element
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import Source
from locator.values import (
    Record,
    first_string,
    mapping,
    number,
    parse,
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
_WARNINGS = (
    "Warning: The maximum number of unified exec processes",
    "Warning: Your account was flagged",
    "Another language model started to solve this problem",
    "<heartbeat>",
)
_LATE_ANSWERS = "send_user_message_question_reply"
_QUESTION_TOOL = "request_user_input"
_BOOKKEEPING = re.compile(
    r"event_msg|compacted|world_state|token_usage_record|inter_agent_.*|retained_context|security_risk_score"
    # Response items.
    r"|message|agent_message|additional_tools|ghost_snapshot|.*compaction.*|configuration_update"
    r"|(?:web_search|tool_search|image_generation)_.*"
    # Completed items.
    r"|HookPrompt|ContextCompaction|SubAgentActivity|CollabAgentToolCall|DynamicToolCall|FunctionCallOutput"
    r"|Image.*|.*ReviewMode|Sleep|Extension"
)


def find(roots: Sequence[Path]) -> Iterator[Source]:
    """Every project's: only a file's first line tells its folder."""
    for name in ("sessions", "archived_sessions"):
        for path in places.files(AGENTS["codex"].home / name, ".jsonl", ".jsonl.zst"):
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
            folder = from_uri(string(item.get("cwd")))
            self._add(string(item.get("id")), record, self._item(item), folder)
        elif kind == "event_msg" and payload.get("type") == "patch_apply_end" and not self._has_items():
            self._patched(payload)
        elif kind == "response_item":
            # No completed item holds a question or its answer.
            is_wanted = not self._has_items() or payload.get("name") == _QUESTION_TOOL or self._asked(payload)
            if is_wanted and not mapping(record.get("metadata")).get("compaction_output"):
                self._response(payload, record)
        else:
            self._leave_out(kind)

    def _leave_out(self, kind: object) -> None:
        if not _BOOKKEEPING.fullmatch(string(kind)):
            self.collector.unknown(kind)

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

    def _add(self, native_id: str, record: Record, found: list[Block], folder: str = "") -> None:
        if found or native_id:
            self.draft().add(
                native_id or self.chained_id(*(block.text for block in found)),
                self.time(record.get("timestamp")),
                found,
                cwd=folder or self.recall("turn_cwd"),
                subagent=self.recall("subagent"),
            )

    def _joined(self, texts: Iterable[str]) -> list[Block]:
        text = "\n".join(text for text in texts if not text.startswith(_NOT_TYPED))
        # The editor extension puts the open files before the user's words.
        return blocks.prompt(text.rpartition(_REQUEST_HEADING)[2], by_agent=bool(self.recall("subagent")))

    def _prompt(self, content: object) -> list[Block]:
        """Codex sends each thing of its own as one part, in a tag."""
        texts = _texts(content)
        replies = (one for text in texts for one in records(parse(inside(_LATE_ANSWERS, text))))
        return [
            *self._joined(text for text in texts if not (is_one_element(text) or text.startswith(_WARNINGS))),
            *blocks.answers((reply.get("question"), reply.get("answer")) for reply in replies),
        ]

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
                edits = blocks.edits("apply_patch", codex_tools.changes(item), call_id, completed)
                return [*edits, *blocks.result(output, call_id, completed, "apply_patch")]
            case "McpToolCall":
                tool = f"mcp__{string(item.get('server'))}__{string(item.get('tool'))}"
                output = words(mapping(item.get("result")).get("content"))
                output = output or string(mapping(item.get("error")).get("message"))
                called = blocks.call(tool, item.get("arguments"), call_id)
                return [*called, *blocks.result(output, call_id, completed, tool)]
            case "WebSearch":
                return blocks.call("web_search", {"query": item.get("query")}, call_id)
        self._leave_out(item.get("type"))
        return []

    def _response(self, item: Record, record: Record) -> None:
        call_id = string(item.get("call_id"))
        match item.get("type"):
            case "message" if item.get("role") == "user":
                marks = mapping(item.get("internal_chat_message_metadata_passthrough"))
                kinds = sequence(marks.get("content_item_kinds"))
                # Named by more than the user's words, so that ids stay as more is known to be injected.
                named_by = self._joined(_texts(item.get("content")))
                if named_by and (not kinds or "user.text" in kinds):
                    self._add(self.chained_id(named_by[0].text), record, self._prompt(item.get("content")))
            case "message" if item.get("role") == "assistant":
                self._add("", record, blocks.reply(words(item.get("content"))))
            case "reasoning":
                self._add("", record, blocks.thinking(words(item.get("summary") or item.get("content"))))
            case "function_call" | "custom_tool_call" | "local_shell_call":
                self._call(item, record)
            case "function_call_output" | "custom_tool_call_output":
                if asked := self._asked(item):
                    found = codex_tools.answers(asked, parse_object(words(item.get("output"))), call_id)
                else:
                    found = codex_tools.output(item.get("output"), call_id)
                self._add(call_id and f"{call_id}:result", record, found)
            case kind:
                self._leave_out(kind)

    def _call(self, item: Record, record: Record) -> None:
        call_id, tool = string(item.get("call_id")), string(item.get("name")) or "shell"
        if (namespace := string(item.get("namespace"))).startswith("mcp__"):
            tool = f"{namespace.rstrip('_')}__{tool}"
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        given = parse_object(string(item.get("arguments")))
        if tool == "exec":
            self.state["script"] = [self.offset]
        elif tool == _QUESTION_TOOL:
            self.state["question"] = [call_id, self.offset]
        found = codex_tools.call(tool, given or arguments, call_id)
        folder = string(given.get("workdir"))
        self._add(
            call_id,
            record,
            found,
            folder and posixpath.join(self.recall("turn_cwd") or self.recall("cwd"), folder),
        )

    def _asked(self, output: Record) -> Record:
        """The arguments of the question that this answers, if it does."""
        call_id, offset = sequence(self.state.get("question")) or (None, 0)
        if not call_id or output.get("call_id") != call_id:
            return {}
        return parse_object(string(mapping(self.record_at(offset).get("payload")).get("arguments")))

    def _patched(self, event: Record) -> None:
        """A script's patches join the script's own turn, so that they are forgotten with it."""
        lines = sequence(self.state.get("script"))
        if lines and string(event.get("call_id")).startswith("exec-"):
            lines.append(self.offset)
            record, *events = (self.record_at(number(offset)) for offset in lines)
            call, patches = mapping(record.get("payload")), [mapping(one.get("payload")) for one in events]
            call_id = string(call.get("call_id"))
            self._add(call_id, record, codex_tools.script(string(call.get("input")), call_id, patches))


def _texts(content: object) -> list[str]:
    return [string(part.get("text")) for part in records(content)]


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


FORMAT = Format(find, lines=Reader)
