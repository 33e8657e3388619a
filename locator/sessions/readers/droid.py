"""Factory Droid: one JSON Lines file a session, with Anthropic's message parts."""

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

_BOOKKEEPING = ("agent_turn_outcome", "compaction_state", "session_end", "todo_state")
_NOT_TYPED = re.compile(
    r"Contents of \S.* \(lines? \d.*\):$|<system-notification>|Request (?:cancelled|interrupted) by user",
    re.M,
)
_QUESTION = re.compile(r"^\d+\. \[question\] ", re.M)


def find(roots: Sequence[Path]) -> Iterator[Source]:
    for sessions in AGENTS["droid"].places(roots):
        for project in places.project_folders(sessions, roots):
            yield from (Source("droid", path) for path in places.files(project, ".jsonl"))


class Reader(LineReader):
    agent = "droid"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "session_start" and "id" in record

    def feed(self, record: Record) -> None:
        kind = record.get("type")
        if kind == "session_start":
            caller = string(record.get("callingSessionId"))
            self.remember("session", caller or record.get("id"))
            self.remember("subagent", caller and record.get("id"))
            self.remember("cwd", record.get("cwd"))
            title = first_string(record, "sessionTitle", "title")
            self.draft().title = "" if caller or title == "New Session" else title
        elif kind == "message":
            native_id, subagent = string(record.get("id")) or digest(record), self.recall("subagent")
            found = self._blocks(mapping(record.get("message")))
            self.draft().add(native_id, self.time(record.get("timestamp")), found, subagent=subagent)
        elif kind not in _BOOKKEEPING:
            self.collector.unknown(kind)

    def _blocks(self, message: Record) -> list[Block]:
        if message.get("visibility") in ("llm_only", "user_only"):
            return []  # Context that it adds, and notices that it shows.
        content = message.get("content")
        parts = [{"text": content}] if isinstance(content, str) else records(content)
        read = self._written if message.get("role") == "assistant" else self._received
        return [block for part in parts for block in read(part)]

    def _written(self, part: Record) -> list[Block]:
        if part.get("type") != "tool_use":
            return blocks.thinking(string(part.get("thinking"))) or blocks.reply(string(part.get("text")))
        if part.get("name") == "AskUser":
            self.remember("question", part.get("id"))
        return blocks.call(string(part.get("name")), part.get("input"), string(part.get("id")))

    def _received(self, part: Record) -> list[Block]:
        if part.get("type") != "tool_result":
            text = string(part.get("text"))
            return (
                [] if _NOT_TYPED.match(text) else blocks.prompt(text, by_agent=bool(self.recall("subagent")))
            )
        output, call_id = words(part.get("content")), string(part.get("tool_use_id"))
        asked = _QUESTION.split(output)[1:] if call_id == self.recall("question") else []
        pairs = [one.strip().partition("\n[answer] ")[::2] for one in asked]
        return [*blocks.result(output, call_id, not part.get("is_error")), *blocks.answers(pairs)]


FORMAT = Format(find, lines=Reader)
