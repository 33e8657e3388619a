"""The JSON Lines form for any other agent: one turn a line. docs/transcripts.md describes it."""

import re

from locator.sessions.model import Block
from locator.sessions.readers import blocks
from locator.sessions.readers.contract import Format
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.patches import Change
from locator.sessions.readers.source import UNKNOWN_RECORD
from locator.values import Record, digest, records, seconds, string

_AGENT_NAME = re.compile(r"\w[\w .-]{0,39}")


class Reader(LineReader):
    agent = "generic"

    @staticmethod
    def recognises(record: Record) -> bool:
        return (
            _AGENT_NAME.fullmatch(string(record.get("agent"))) is not None
            and bool(_session(record))
            and record.get("role") in ("user", "assistant", "tool")
        )

    def feed(self, record: Record) -> None:
        if not self.recognises(record):
            self.collector.skipped[UNKNOWN_RECORD] += 1
            return
        session, cwd, subagent = _session(record), string(record.get("cwd")), string(record.get("subagent"))
        draft = self.collector.draft(record["agent"].lower(), session, cwd)
        draft.branch = string(record.get("branch")) or draft.branch
        draft.title = string(record.get("title")) or draft.title
        parts = ([{"text": record["text"]}] if "text" in record else []) + records(record.get("blocks"))
        found = [block for part in parts for block in self._blocks(part, record["role"], subagent)]
        identity = (
            record["id"] if "id" in record else (record.get("time") or self.offset, record["role"], parts)
        )
        if record.get("time") and not seconds(record["time"]):
            self.collector.skipped["time that is not ISO 8601 or a number"] += 1
        draft.add(digest(session, identity), self.time(record.get("time")), found, cwd=cwd, subagent=subagent)

    def recorded_cwd(self) -> None:
        """One file may hold the sessions of many projects."""

    def _blocks(self, part: Record, role: str, subagent: str) -> list[Block]:
        text, tool, call_id = string(part.get("text")), string(part.get("tool")), string(part.get("call_id"))
        path, ok = string(part.get("path")), part["ok"] if isinstance(part.get("ok"), bool) else None
        match part.get("kind", "result" if role == "tool" else "text"):
            case "text":
                return blocks.prompt(text, by_agent=bool(subagent)) if role == "user" else blocks.reply(text)
            case "thinking":
                return blocks.thinking(text)
            case "call":
                return [Block("call", "assistant", text, tool, call_id, part.get("shell") is True, path)]
            case "result":
                return blocks.result(text, call_id, ok, tool)
            case "edit":
                return blocks.edits(tool, [Change(path, string(part.get("old_text")), text)], call_id, ok)
        self.collector.skipped[UNKNOWN_RECORD] += 1
        return []


def _session(record: Record) -> str:
    session = record.get("session")
    return str(session) if type(session) is int else string(session)


FORMAT = Format(lines=Reader)
