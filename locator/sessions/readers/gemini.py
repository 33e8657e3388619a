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
from locator.sessions.readers.injected import inside
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import Reading, Source
from locator.text import storable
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

_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})$", re.M)
_SHELL_NOISE = re.compile(
    r"^(?:Process Group PGID: .*|(?:Error|Signal|Background PIDs): (?:\(none\)|0))$\n?", re.M
)
_ATTACHED_FILES = "--- Content from referenced files ---"
_CONTINUE = "Please continue."
_NUDGE = re.compile(
    r"^(?:\[System: You [^\]]*\]|System: (?:Potential loop detected|Please continue).*)", re.M | re.S
)
_OWN_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n(.*)",
    re.S,
)
_STEERING = ("User steering update:", "User hints:")
_BACKGROUND = "Background execution update:"
_PLAN_REJECTED = re.compile(r"Plan rejected\. User feedback: (.*?)(?:\n\nThe plan is stored at.*)?\Z", re.S)
_NOTICES = ("info", "error", "warning")
_CONTROL = ("$set", "$patch", "$rewindTo")


def find(roots: Sequence[Path]) -> Iterator[Source]:
    projects = AGENTS["gemini"].home / "tmp"
    spellings = places.spellings(roots)
    # Older versions named the folder by the hash of the project's path, and recorded the path nowhere.
    hashed = {hashlib.sha256(os.fsencode(root)).hexdigest(): root for root in spellings}
    for name in places.names(projects):
        cwd = hashed.get(name) or _project_root(projects / name)
        if cwd and places.is_in(cwd, spellings):
            for path in places.files(projects / name / "chats", ".jsonl", ".json"):
                yield Source("gemini", path, cwd)


def _project_root(project: Path) -> str:
    try:
        return (project / ".project_root").read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


class Reader(LineReader):
    agent = "gemini"
    _looked_up: tuple[int, dict[str, Record]] = (-1, {})
    """The messages of the line that was last looked back at. One line may hold them all."""

    @staticmethod
    def recognises(record: Record) -> bool:
        header = "sessionId" in record and "projectHash" in record
        return header or _is_document(record) or record.get("type") == "gemini"

    def feed(self, record: Record) -> None:
        # What a control line removes or rewords stays: a memory keeps what the user has seen.
        if "sessionId" in record:
            self._session(record)
            for message in records(record.get("messages")):
                self._message(message)
        elif "type" in record:
            self._message(record)
        elif record.keys().isdisjoint(_CONTROL):
            self.collector.unknown(next(iter(record), ""))
        for message in records(mapping(record.get("$set")).get("messages")):
            self._message(message, is_copy=True)
        for update in _updates(record):
            self._complete(update)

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

    def _message(self, message: Record, *, is_copy: bool = False) -> None:
        """A copy counts only if it has something new, since its text may have been cut or reworded."""
        subagent, kind = self.recall("subagent"), message.get("type")
        if kind not in ("user", "gemini"):
            if kind not in _NOTICES:
                self.collector.unknown(kind)
            return
        native_id = string(message.get("id")) or self.chained_id(self.recall("session"), message)
        found = _received(message, subagent) if kind == "user" else _written(message)
        known = self._rebuilt(native_id) if is_copy else {}
        if known and (kind == "user" or not _adds_to(_written(known), found)):
            return
        self._lines()[native_id] = [self.offset]
        self.draft().add(native_id, self.time(message.get("timestamp")), found, subagent=subagent)

    def _complete(self, update: Record) -> None:
        """A patch may bring the words or the results that a message still lacked."""
        native_id = string(update.get("id"))
        if (known := self._rebuilt(native_id)).get("type") != "gemini":
            return
        if _adds_to(_written(known), found := _written(_patched(known, update))):
            self._lines()[native_id].append(self.offset)
            self.draft().add(
                native_id, self.time(known.get("timestamp")), found, subagent=self.recall("subagent")
            )

    def _lines(self) -> Record:
        """For each message, where it was last written and then completed."""
        self.state["lines"] = mapping(self.state.get("lines"))
        return mapping(self.state["lines"])

    def _rebuilt(self, native_id: str) -> Record:
        message: Record = {}
        for offset in sequence(self._lines().get(native_id)):
            if number(offset) != self._looked_up[0]:
                line = self.record_at(number(offset))
                held = (line, *records(mapping(line.get("$set", line)).get("messages")), *_updates(line))
                self._looked_up = offset, {string(one.get("id")): one for one in held}
            change = self._looked_up[1].get(native_id, {})
            message = _patched(message, change) if message else change
        return message


def _updates(record: Record) -> list[Record]:
    patch = mapping(record.get("$patch"))
    return [one for one in (patch, *records(patch.get("updates"))) if "id" in one]


def _patched(message: Record, update: Record) -> Record:
    """Only what is missing is filled in. Patches also mask old output, and strip thoughts."""
    results = {string(call.get("id")): call.get("result") for call in records(update.get("toolCalls"))}
    calls = [
        {**call, "result": call.get("result") or results.get(string(call.get("id")))}
        for call in records(message.get("toolCalls"))
    ]
    goes_on = _said(update).startswith(_said(message)) and _said(update) != _said(message)
    return {**message, "content": (update if goes_on else message).get("content"), "toolCalls": calls}


def _adds_to(known: list[Block], found: list[Block]) -> bool:
    texts = [block.text for block in found]
    return found != known and all(any(text.startswith(block.text) for text in texts) for block in known)


def _said(message: Record) -> str:
    """A message that was copied from the model's history has its thoughts among its parts."""
    content = message.get("content")
    parts = [part for part in sequence(content) if not mapping(part).get("thought")]
    return words(parts) or string(content)


def _is_document(record: Record) -> bool:
    """Cline's has the same two fields, but gives its messages a `role`."""
    is_ours = "projectHash" in record or any("type" in one for one in records(record.get("messages")))
    return "sessionId" in record and "messages" in record and is_ours


def _read_document(document: Record, source: Source, modified: float) -> Reading:
    reader = Reader(BytesIO(), source, modified)
    reader.feed(document)
    return reader.collector.reading("")


def _received(message: Record, subagent: str) -> list[Block]:
    text = words(message.get("displayContent") or message.get("content")).partition(_ATTACHED_FILES)[0]
    if text.startswith(_BACKGROUND):
        return blocks.result(inside("background_output", text), "", None, "run_shell_command")
    if text.startswith(_STEERING):
        text = inside("user_input", text)
    if ran := _OWN_COMMAND.match(text):
        call_id = string(message.get("id"))
        return [*blocks.user_command(ran[1], call_id), *blocks.result(ran[2].strip("`\n"), call_id, None)]
    return [] if text.strip() == _CONTINUE else blocks.prompt(_NUDGE.sub("", text), by_agent=bool(subagent))


def _written(message: Record) -> list[Block]:
    thoughts = (
        ": ".join(filter(None, (string(thought.get("subject")), string(thought.get("description")))))
        for thought in records(message.get("thoughts"))
    )
    return [
        *blocks.thinking("\n".join(thoughts)),
        *blocks.reply(_said(message)),
        *(block for call in records(message.get("toolCalls")) for block in _tool(call)),
    ]


def _answers(tool: str, arguments: Record, output: str) -> list[Block]:
    if tool == "exit_plan_mode" and (feedback := _PLAN_REJECTED.match(output)):
        return blocks.prompt(feedback[1])
    given = mapping(parse_object(output).get("answers")) if tool == "ask_user" else {}
    questions = enumerate(records(arguments.get("questions")))
    return blocks.answers((asked.get("question"), given.get(str(at))) for at, asked in questions)


def _tool(call: Record) -> list[Block]:
    tool, call_id, status = string(call.get("name")), string(call.get("id")), call.get("status")
    ended = status in ("success", "error", "cancelled")
    if not ended and not call.get("result"):
        return blocks.call(tool, call.get("args"), call_id)
    responses = (
        mapping(part.get("functionResponse")).get("response") for part in records(call.get("result"))
    )
    output = "\n".join(first_string(mapping(response), "output", "error") for response in responses)
    output = output.replace("<untrusted_context>\n", "").replace("\n</untrusted_context>", "")
    ok = status == "success" if ended else None
    if tool == "run_shell_command":
        ok = ok and _EXIT_CODE.findall(output)[-1:] in ([], ["0"])
        output = _SHELL_NOISE.sub("", output.partition("Output: ")[2] or output)
    return [
        *blocks.call(tool, call.get("args"), call_id, ok),
        *blocks.result(output, call_id, ok, tool),
        *_answers(tool, mapping(call.get("args")), output),
    ]


FORMAT = Format(find, lines=Reader, document=Document(_is_document, _read_document))
