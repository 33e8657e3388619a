"""GitHub Copilot CLI: one log of events a session, which holds its subagents' too."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places
from locator.sessions.readers.contract import Format
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import Source
from locator.values import Record, digest, first_string, mapping, number, string

_BOOKKEEPING = (
    *("abort", "assistant.fusion_", "assistant.turn_", "external_tool.", "hook.", "human_response.", "mcp."),
    *("permission.", "session.", "skill.", "subagent.", "system.", "tool_search."),
)
_HOOK_GUIDANCE = re.compile(r'\n\nTool "[^"\n]*" \w+\. Additional guidance from \w+ hooks:')
_SHELL_ID = re.compile(r"shellId: ([\w-]+)")
_ANSWER = re.compile(r"\AUser (?:selected|responded):\s*")
_MOST_OPEN_CALLS = 200


def find(roots: Sequence[Path]) -> Iterator[Source]:
    for sessions in AGENTS["copilot"].places(roots):
        for name in places.names(sessions):
            # Early versions kept a file for each session, not a folder.
            path = sessions / name if name.endswith(".jsonl") else sessions / name / "events.jsonl"
            if os.path.isfile(path):
                yield Source("copilot", path)


class Reader(LineReader):
    agent = "copilot"
    ignored_prefixes = (b'{"type":"system.message"', b'{"type":"hook.', b'{"type":"session.usage_')

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("session.start", "user.message") and "data" in record

    def feed(self, record: Record) -> None:
        kind, data = string(record.get("type")), mapping(record.get("data"))
        subagent = string(record.get("agentId")) or string(data.get("parentToolCallId"))
        if kind in ("session.start", "session.resume", "session.context_changed") and not subagent:
            context = mapping(data.get("context")) or data
            self.remember("session", data.get("sessionId"))
            self.remember("cwd", self.recall("cwd") or context.get("cwd"))
            self.remember("folder", context.get("cwd"))
            self.remember("branch", context.get("branch"))
        elif found := self._blocks(kind, data, subagent):
            native_id, time = string(record.get("id")) or digest(record), self.time(record.get("timestamp"))
            self.draft().add(native_id, time, found, cwd=self.recall("folder"), subagent=subagent)

    def _blocks(self, kind: str, data: Record, subagent: str) -> list[Block]:
        text, call_id = string(data.get("content")), string(data.get("toolCallId"))
        match kind:
            case "user.message":
                return blocks.prompt(text, by_agent=bool(subagent)) if subagent or _is_typed(data) else []
            case "assistant.message":
                return [*blocks.thinking(string(data.get("reasoningText"))), *blocks.reply(text)]
            case "assistant.reasoning":
                return blocks.thinking(text)
            case "tool.user_requested":
                self.remember("user_call", call_id)
                return blocks.user_command(string(mapping(data.get("arguments")).get("command")), call_id)
            case "tool.execution_start":
                self._note("calls", call_id, self.offset)
                made = blocks.call(string(data.get("toolName")), data.get("arguments"), call_id)
                return [] if call_id and call_id == self.recall("user_call") else made
            case "tool.execution_complete":
                return self._returned(data, call_id)
            case "session.task_complete":
                return blocks.reply(string(data.get("summary")))
            case "permission.completed":
                outcome = mapping(data.get("result"))
                by_user = outcome.get("kind") == "denied-interactively-by-user"
                return blocks.prompt(string(outcome.get("feedback"))) if by_user else []
        if not kind.startswith(_BOOKKEEPING):
            self.collector.unknown(kind)
        return []

    def _returned(self, data: Record, call_id: str) -> list[Block]:
        start = mapping(self.state.get("calls")).pop(call_id, None)
        call = mapping(self.record_at(abs(number(start))).get("data")) if start is not None else {}
        tool, arguments = string(call.get("toolName")), mapping(call.get("arguments"))
        output = first_string(mapping(data.get("result")), "content", "text_result_for_llm")
        output = _HOOK_GUIDANCE.split(output or string(mapping(data.get("error")).get("message")))[0]
        ok = bool(data.get("success")) and not mapping(data.get("shellExecution")).get("exitCode")
        if tool in ("bash", "powershell"):
            for shell in _SHELL_ID.findall(output)[-1:]:
                self._note("shells", digest(shell), call_id)
        elif tool in ("read_bash", "read_powershell"):
            # What a command prints late is still that command's output.
            call_id = (
                string(mapping(self.state.get("shells")).get(digest(arguments.get("shellId")))) or call_id
            )
        found = blocks.result(output, call_id, ok, tool)
        if tool == "ask_user" and _ANSWER.match(output):
            found += blocks.answers(
                [(first_string(arguments, "question", "message"), _ANSWER.sub("", output))]
            )
        return found

    def _note(self, table: str, key: str, value: object) -> None:
        latest = list(mapping(self.state.get(table)).items())[-_MOST_OPEN_CALLS:]
        self.state[table] = dict([*latest, (key, value)])


def _is_typed(message: Record) -> bool:
    """Skills, schedules, other agents and autopilot write in the user's place too."""
    is_injected = message.get("isAutopilotContinuation") or message.get("source") not in (None, "", "user")
    return not is_injected and not string(message.get("content")).startswith("<skill-context")


FORMAT = Format(find, lines=Reader)
