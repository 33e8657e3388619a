"""Gemini CLI: a log of changes in which a message's last copy wins, or, in older versions, one document."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places
from locator.sessions.readers.contract import Document, Format
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import UNKNOWN_RECORD, Reading, Source
from locator.text import storable
from locator.values import Record, first_string, mapping, records, string, words

_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})$", re.M)
_SHELL_NOISE = re.compile(
    r"^(?:Process Group PGID: .*|(?:Error|Signal|Background PIDs): (?:\(none\)|0))$\n?", re.M
)
_ATTACHED_FILES = "--- Content from referenced files ---"


def find(roots: Sequence[Path]) -> Iterator[Source]:
    projects = AGENTS["gemini"].home / "tmp"
    spellings = places.spellings(roots)
    # Older versions named the folder by the hash of the project's path, and recorded the path nowhere.
    hashed = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in spellings}
    for name in places.names(projects):
        cwd = hashed.get(name) or _project_root(projects / name)
        if cwd and any(Path(cwd).is_relative_to(root) for root in spellings):
            for path in places.files(projects / name / "chats", ".jsonl", ".json"):
                yield Source("gemini", path, cwd)


def _project_root(project: Path) -> str:
    try:
        return (project / ".project_root").read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


class Reader(LineReader):
    agent = "gemini"

    @staticmethod
    def recognises(record: Record) -> bool:
        header = "sessionId" in record and ("projectHash" in record or "messages" in record)
        return header or record.get("type") == "gemini"

    def feed(self, record: Record) -> None:
        # Control lines only hide or reword what the user has seen, and a memory keeps that as it was.
        if "sessionId" in record:
            self._session(record)
            for message in records(record.get("messages")):
                self._message(message)
        elif "type" in record:
            self._message(record)
        elif not any(name.startswith("$") for name in record):
            self.collector.skipped[UNKNOWN_RECORD] += 1

    def _session(self, header: Record) -> None:
        self.remember("session", header.get("sessionId"))
        folders = self.path.parents[:3]
        if header.get("kind") == "subagent":
            self.remember("subagent", header.get("sessionId"))
            if len(folders) > 1 and folders[1].name == "chats":
                self.remember("session", storable(folders[0].name))
        if not self.recall("cwd"):
            chats = next((folder for folder in folders if folder.name == "chats"), None)
            self.remember("cwd", chats and _project_root(chats.parent))

    def _message(self, message: Record) -> None:
        subagent = self.recall("subagent")
        if message.get("type") == "user":
            text = words(message.get("displayContent") or message.get("content"))
            found = blocks.prompt(text.partition(_ATTACHED_FILES)[0], by_agent=bool(subagent))
        elif message.get("type") == "gemini":
            found = _written(message)
        else:
            return
        native_id = string(message.get("id")) or self.chained_id(self.recall("session"), message)
        self.draft().add(native_id, self.time(message.get("timestamp")), found, subagent=subagent)


def _is_document(record: Record) -> bool:
    return "sessionId" in record and "messages" in record


def _read_document(document: Record, source: Source, modified: float) -> Reading:
    reader = Reader(BytesIO(), source, modified)
    reader.feed(document)
    return reader.collector.reading("")


def _written(message: Record) -> list[Block]:
    thoughts = (
        ": ".join(filter(None, (string(thought.get("subject")), string(thought.get("description")))))
        for thought in records(message.get("thoughts"))
    )
    return [
        *blocks.thinking("\n".join(thoughts)),
        *blocks.reply(words(message.get("content"))),
        *(block for call in records(message.get("toolCalls")) for block in _tool(call)),
    ]


def _tool(call: Record) -> list[Block]:
    tool, call_id, status = string(call.get("name")), string(call.get("id")), call.get("status")
    if status not in ("success", "error", "cancelled"):
        return blocks.call(tool, call.get("args"), call_id)
    responses = (
        mapping(part.get("functionResponse")).get("response") for part in records(call.get("result"))
    )
    output = "\n".join(first_string(mapping(response), "output", "error") for response in responses)
    output = output.replace("<untrusted_context>\n", "").replace("\n</untrusted_context>", "")
    ok = status == "success"
    if tool == "run_shell_command":
        ok = ok and _EXIT_CODE.findall(output)[-1:] in ([], ["0"])
        output = _SHELL_NOISE.sub("", output.partition("Output: ")[2] or output)
    return [*blocks.call(tool, call.get("args"), call_id, ok), *blocks.result(output, call_id, ok, tool)]


FORMAT = Format(find, lines=Reader, document=Document(_is_document, _read_document))
