"""Cursor: one JSON Lines file a conversation, with no ids, no folder, no tool results and few times."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from locator.sessions.model import Block
from locator.sessions.readers import blocks, places
from locator.sessions.readers.contract import Format
from locator.sessions.readers.injected import inside, is_one_element
from locator.sessions.readers.lines import LineReader
from locator.sessions.readers.source import Source
from locator.text import storable
from locator.values import Record, mapping, records, string, words

_TIME = re.compile(
    r"([A-Z][a-z]{2})[a-z]{0,6} (\d\d?, \d{4}, \d\d?:\d\d [AP]M) \(UTC(?:([+-])(\d\d?):?(\d\d)?)?\)"
)
_WAKE_UPS = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions",
    "The beginning of the above subagent result is already visible",
)
_TIMESTAMP = re.compile(r"<timestamp>[^<]*</timestamp>")
_HIDDEN_THINKING = "[REDACTED]"


def find(roots: Sequence[Path]) -> Iterator[Source]:
    for project in places.project_folders(places.folder("CURSOR_DATA_DIR", ".cursor") / "projects", roots):
        for root in places.spellings(roots):
            if cwd := _folder_named(_squeezed(project.name), Path(root)):
                for path in places.files(project / "agent-transcripts", ".jsonl"):
                    yield Source("cursor", path, cwd)
                break


def _squeezed(path: str) -> str:
    return "".join(f"{word}-" for word in re.findall("[a-z0-9]+", path.lower()))


def _folder_named(name: str, folder: Path) -> str:
    """The folder, or one under it, that Cursor would give the name. This tells `shop/old` from `shop-old`."""
    own = _squeezed(str(folder))
    if not name.startswith(own):
        return ""
    if name == own:
        return str(folder)
    with suppress(OSError):
        for child in sorted(os.listdir(folder)):
            fits = (part := _squeezed(child)) and name.startswith(own + part) and (folder / child).is_dir()
            if fits and (found := _folder_named(name, folder / child)):
                return found
    return ""


class Reader(LineReader):
    agent = "cursor"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("role") in ("user", "assistant") and "content" in mapping(record.get("message"))

    def feed(self, record: Record) -> None:
        if not self.recognises(record):
            if record.get("type") != "turn_ended":
                self.collector.unknown(record.get("type") or record.get("role"))
            return
        if self.path.parent.name == "subagents":
            self.remember("session", storable(self.path.parent.parent.name))
            self.remember("subagent", storable(self.path.stem))
        draft, subagent, content = self.draft(), self.recall("subagent"), record["message"]["content"]
        text = words(content)
        time = _time(inside("timestamp", text)) if record["role"] == "user" else None
        if not time and not self.recall("chain"):
            # With no time in it, the same first prompt may well open another conversation.
            self.remember("chain", subagent or draft.session)
        if record["role"] == "user":
            found = blocks.prompt(_query(text), by_agent=bool(subagent))
        else:
            parts = [{"text": content}] if isinstance(content, str) else records(content)
            found = [block for part in parts for block in _written(part)]
        draft.add(self.chained_id(content), self.time(time), found, subagent=subagent)


def _query(text: str) -> str:
    """The user's words, where the line is no notice or wake-up of Cursor's own."""
    if "<user_query>" in text:
        query = inside("user_query", text)
        return "" if query.startswith(_WAKE_UPS) else query
    text = _TIMESTAMP.sub("", text).strip()
    return "" if is_one_element(text) or text.startswith(_WAKE_UPS) else text


def _written(part: Record) -> list[Block]:
    if part.get("type") == "tool_use":
        return blocks.call(string(part.get("name")), part.get("input"), string(part.get("id")))
    return blocks.reply(string(part.get("text")).removesuffix(_HIDDEN_THINKING))


def _time(text: str) -> str | None:
    """Reads `Friday, Dec 25, 2026, 9:34 AM (UTC+1)`. Anything else may be ISO 8601 already."""
    if not (found := _TIME.search(text)):
        return text or None
    month, rest, sign, hours, minutes = found.groups()
    zone = f"{sign or '+'}{hours or 0:0>2}{minutes or '00'}"
    try:
        return datetime.strptime(f"{month} {rest} {zone}", "%b %d, %Y, %I:%M %p %z").isoformat()
    except ValueError:
        return None


FORMAT = Format(find, lines=Reader)
