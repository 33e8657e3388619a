"""Claude Code: one JSON Lines file a session, and one for each subagent."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places
from locator.sessions.readers.contract import Format
from locator.sessions.readers.injected import inside
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import BROKEN, Source
from locator.values import Record, digest, first_string, mapping, number, records, sequence, string, words

_NOT_TYPED = (
    "<agent-notification>",
    "<bash-notification>",
    "<cross-session-message",
    "<scheduled-task",
    "<task-notification>",
    "<teammate-message",
    "<tick>",
    "[Request interrupted by user",
    "Base directory for this skill:",
    "Caveat: The messages below were generated",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "The user wants to clarify these questions.",
    "This session is being continued from a previous conversation",
)
_TASK = '{"task_id":'
"""Starts the entry that a background task leaves in the queue."""
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_ANSWERED = "User has answered your questions: "
_ANSWER = re.compile(r'"(.*?)"="(.*?)"(?:, (?=")|\. You can now|\.?$)', re.S)
_APPROVED_PLAN = "Implement the following plan:"
_PLAN_FOOTER = "\n\nIf you need specific details from before exiting plan mode"
_REJECTION = "The user doesn't want to proceed with this tool use."
_REJECTION_REASON = "the user said:\n"
_TITLES = {"summary": "summary", "custom-title": "customTitle", "ai-title": "aiTitle"}
_PARTS = re.compile(
    r"|text|image|document|fallback|compaction|tool_reference|.*(?:thinking|tool_use|_result)"
)
_BOOKKEEPING = re.compile(
    r"system|summary|tag|mode|progress|last-prompt|call-started|tools-used|cost-state|turn-duration|result"
    r"|(?:api-request|agent-|file-history-|marble-origami-|artifact-|bridge-|observer-|speculation-).*"
    r"|.*-(?:title|snapshot|link|latch|state|mode|replacement|ref)|saved_hook_context|relocated|continued-in"
)


def find(roots: Sequence[Path]) -> Iterator[Source]:
    for project in places.project_folders(AGENTS["claude"].home / "projects", roots):
        yield from (Source("claude", path) for path in places.files(project, ".jsonl"))


class Reader(LineReader):
    agent = "claude"
    ignored_prefixes = (b'{"type":"api-request', b'{"type":"file-history-snapshot"')

    def __init__(self, stream: BinaryIO, source: Source, modified: float) -> None:
        super().__init__(stream, source, modified)
        self._delivered: dict[int, str] = {}
        """The ids of queued messages, by where they were queued."""

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            # Qwen Code has the same outside, with `parts` in it.
            return "content" in mapping(record.get("message")) and ("uuid" in record or "sessionId" in record)
        return kind in ("queue-operation", "file-history-snapshot", "last-prompt") or "leafUuid" in record

    def feed(self, record: Record) -> None:
        kind = string(record.get("type"))
        self.remember("session", record.get("sessionId"))
        self.remember("branch", record.get("gitBranch"))
        if not self.recall("cwd"):
            # The first one: later lines follow the shell, which may leave the project.
            self.remember("cwd", record.get("cwd"))
        if kind in ("user", "assistant"):
            subagent = (string(record.get("agentId")) or "subagent") if record.get("isSidechain") else ""
            self._message(record, subagent)
        elif kind == "progress":
            self._progress(record)
        elif kind == "queue-operation":
            self._queue(record)
        elif kind == "attachment":
            attachment = mapping(record.get("attachment"))
            by_user = attachment.get("commandMode", "prompt") == "prompt" and _typed_by_user(attachment)
            if attachment.get("type") == "queued_command" and by_user and not record.get("isSidechain"):
                self._queued(words(attachment.get("prompt")), record)
        elif kind in _TITLES and record.get("sessionId"):
            # Without a session id it may be the title of any other session in the folder.
            self.draft().title = string(record.get(_TITLES[kind]))
        elif not _BOOKKEEPING.fullmatch(kind):
            self.collector.unknown(kind)

    def _message(self, record: Record, subagent: str) -> None:
        message = mapping(record.get("message"))
        content = message.get("content")
        if not isinstance(content, str | list):
            self.collector.skipped[BROKEN] += 1
            return
        if record.get("isMeta") or record.get("isCompactSummary") or message.get("model") == "<synthetic>":
            return
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else records(content)
        for part in parts:
            if not _PARTS.fullmatch(string(part.get("type"))):
                self.collector.unknown(part.get("type"))
        native_id = string(record.get("uuid")) or digest(record.get("timestamp"), parts)
        if record.get("type") == "assistant":
            found = [block for part in parts for block in _written(part)]
        else:
            found = [block for part in parts for block in _received(part, record, native_id, subagent)]
        prompted = record.get("type") == "user" and not subagent and bool(found) and found[0].kind == "text"
        if prompted:
            self.state["prompt"] = native_id
        draft = self.draft()
        original = first_string(record, "requestSessionId") or first_string(
            mapping(record.get("forkedFrom")), "sessionId"
        )
        if original and original != draft.session:
            draft.forked_from = original
        time, cwd = self.time(record.get("timestamp")), string(record.get("cwd"))
        draft.add(native_id, time, found, cwd=cwd, subagent=subagent, role="user" if prompted else None)

    def _progress(self, record: Record) -> None:
        """Some versions repeat a subagent's lines in its parent's file, which may be all that was kept."""
        data = mapping(record.get("data"))
        line = mapping(data.get("message"))
        if data.get("type") == "agent_progress" and line.get("type") in ("user", "assistant"):
            self._message({"cwd": record.get("cwd"), **line}, string(data.get("agentId")) or "subagent")

    def _queue(self, record: Record) -> None:
        """A message typed mid-turn gets a line of its own on `dequeue`, but none on `remove`.

        Neither need say which entry it takes. A task's may stay for good, and a slash command waits.
        """
        waiting = self.state["queue"] = sequence(self.state.get("queue"))
        operation, named = record.get("operation"), words(record.get("content"))
        if operation == "enqueue":
            if not named.startswith(_TASK):
                waiting.append(self.offset)
        elif operation == "popAll":
            waiting.clear()
        else:
            for offset in waiting:
                text = self._queued_at(offset)
                if text == named if named else operation != "remove" or not _SLASH_COMMAND.match(text):
                    waiting.remove(offset)
                    if operation == "remove":
                        self._delivered[offset] = self._queued(text, record)
                    break
            else:
                if named and operation == "remove":
                    self._queued(named, record)
        if self.is_rereading:
            self._keep_stored_id(operation, named)

    def _keep_stored_id(self, operation: object, named: str) -> None:
        """Version 1 of the reader always took the oldest entry, so it stored some late, and some in error."""
        waiting = self.state["oldest first"] = sequence(self.state.get("oldest first"))
        if operation == "enqueue":
            waiting.append(self.offset)
        elif operation == "popAll":
            waiting.clear()
        elif waiting:
            offset = waiting.pop(0)
            if operation == "remove" and not named:
                draft, stored = self.draft(), self._queued_id(self._queued_at(offset))
                draft.empty.add(stored)
                if turn := draft.turns.pop(self._delivered.get(offset, ""), None):
                    draft.turns[stored] = replace(turn, native_id=stored)

    def _queued_at(self, offset: object) -> str:
        return words(self.record_at(number(offset)).get("content"))

    def _queued_id(self, text: str) -> str:
        """The same for the queue's record, the attachment that repeats it, and a fork's copy of that."""
        return digest(self.recall("prompt") or self.recall("session"), text)

    def _queued(self, text: str, record: Record) -> str:
        self.draft().add(native_id := self._queued_id(text), self.time(record.get("timestamp")), typed(text))
        return native_id


def _written(part: Record) -> list[Block]:
    kind = part.get("type")
    if kind == "thinking":
        return blocks.thinking(string(part.get("thinking")))
    if kind not in ("tool_use", "server_tool_use"):
        return blocks.reply(string(part.get("text")))
    tool, arguments = string(part.get("name")), mapping(part.get("input"))
    if tool == "ExitPlanMode" and (plan := string(arguments.get("plan"))):
        return [*blocks.reply(plan), *blocks.call(tool, {}, string(part.get("id")))]
    return blocks.call(tool, arguments, string(part.get("id")))


def _received(part: Record, record: Record, native_id: str, subagent: str) -> list[Block]:
    if part.get("type") == "tool_result":
        output, reason = words(part.get("content")), ""
        if output.startswith(_REJECTION):
            output, reason = _REJECTION, output.partition(_REJECTION_REASON)[2]
        call_id = string(part.get("tool_use_id"))
        return [
            *blocks.result(output, call_id, not part.get("is_error")),
            *typed(reason),
            *_answers(output, record),
        ]
    text = string(part.get("text")).strip()
    if subagent:
        return [] if text.startswith(_NOT_TYPED) else blocks.prompt(text, by_agent=True)
    if text.startswith("<bash-input>"):
        return blocks.user_command(inside("bash-input", text), native_id)
    if text.startswith(("<bash-stdout>", "<bash-stderr>")):
        output = "\n".join(filter(None, (inside("bash-stdout", text), inside("bash-stderr", text))))
        return blocks.result(output, string(record.get("parentUuid")), None)
    return typed(text) if _typed_by_user(record) else []


def _typed_by_user(record: Record) -> bool:
    origin = mapping(record.get("origin")).get("kind")
    return origin in (None, "human") and record.get("promptSource") != "system" and not record.get("isMeta")


def _answers(output: str, record: Record) -> list[Block]:
    """To AskUserQuestion. A subagent's line may have them only in the words of the result."""
    details = mapping(record.get("toolUseResult"))
    if "questions" not in details:
        return blocks.answers(_ANSWER.findall(output)) if output.startswith(_ANSWERED) else []
    notes = mapping(details.get("annotations"))
    return blocks.answers(
        (question, [words(answer), mapping(notes.get(question)).get("notes")])
        for question, answer in mapping(details.get("answers")).items()
    )


def typed(text: str) -> list[Block]:
    """What the user wrote of a line that stands in the user's role."""
    if text.startswith((*_NOT_TYPED, _TASK)):
        return []
    if text.startswith(("<command-name>", "<command-message>")):
        arguments = inside("command-args", text)
        return blocks.prompt(f"{inside('command-name', text)} {arguments}") if arguments else []
    if text.startswith(_APPROVED_PLAN):
        # It opens a session in the user's place, but the agent wrote it.
        return blocks.prompt(text.partition(_PLAN_FOOTER)[0], by_agent=True)
    return blocks.prompt(text)


FORMAT = Format(find, lines=Reader)
