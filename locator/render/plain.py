"""Small pieces that every front end's text needs."""

import dataclasses
import json
import textwrap
from datetime import datetime
from typing import Any

from locator.regex import regex

# Everything that a terminal would obey, or that would reorder a line, except newline and tab.
_CONTROLS = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ITEM = regex(r"\s*(?:[-*+•]|\d{1,3}[.)]) ")
_BLOCK = regex(rf"{_ITEM.pattern}|\s*(?:\||(?:#{{1,6}}|>|\*\*\d{{1,3}}[.)]) )")
_GAP_BEFORE_A_BLOCK = regex(rf"(?<= …) (?={_BLOCK.pattern})|(?<=\| …) ")
_ROW_WIDTH = 400
"""A table's row is easier to read whole, be it wider than the rest."""
_WIDTH = 100
_SHORT_ID = 8


def inert(text: str) -> str:
    """Stored text made safe to print."""
    return _CONTROLS.sub("\ufffd", text)


def clip(text: str, limit: int) -> str:
    """On one line, and at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def wrapped(lead: str, text: str, turn_id: str = "") -> str:
    """Text after its label, with the command that opens its source. Its own line breaks stay."""
    indent, lines = " " * min(len(lead), 10), list[str]()
    for line in text.split("\n"):
        item = _ITEM.match(line)
        lines += textwrap.wrap(
            line,
            _ROW_WIDTH if line.startswith("|") else _WIDTH,
            initial_indent=indent if lines else lead,
            subsequent_indent=indent + " " * len(item[0] if item else ""),
            break_long_words=False,
            break_on_hyphens=False,
        )
    return "\n".join(lines) + (f"   locator get {turn_id[:_SHORT_ID]}" if turn_id else "")


def reflowed(text: str) -> str:
    """Markdown for `wrapped`: prose runs on, and each item, row, quote and heading has a line of its own."""
    lines: list[str] = []
    ended = True
    for line in _GAP_BEFORE_A_BLOCK.sub("\n", text).split("\n"):
        words, follows_a_block = " ".join(line.split()), bool(lines and _BLOCK.match(lines[-1]))
        if _BLOCK.match(line):
            lines.append(" " * min(len(line) - len(line.lstrip()), 6) + words)
        elif words and (not lines or (follows_a_block and (ended or not _ITEM.match(lines[-1])))):
            lines.append(words)
        elif words:
            lines[-1] += f" {words}"
        ended = not words
    return "\n".join(lines)


def local_time(time: str | None) -> datetime | None:
    """Every time is shown in the reader's zone, so that a commit and its conversation fall on one day."""
    try:
        return datetime.fromisoformat(time or "").astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def day(time: str | None, *, clock: bool = False) -> str:
    """Empty for what is no time."""
    moment = local_time(time)
    return f"{moment.day} {moment:%b %Y}" + f" {moment:%H:%M}" * clock if moment else ""


def to_json(answer: object) -> str:
    """One line of JSON, in which a dataclass is an object of its public fields."""
    text = json.dumps(answer, default=_fields, ensure_ascii=False)
    # JSON allows these raw, but line readers split at them.
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def _fields(value: Any) -> dict[str, Any]:
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if not f.name.startswith("_")}
