"""Aider: one Markdown file a repository, in which every line but the model's has a mark."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

from locator.agent_table import AGENTS
from locator.sessions.model import Block
from locator.sessions.readers import blocks, side_files
from locator.sessions.readers.collector import Collector, Draft
from locator.sessions.readers.contract import Format, Whole
from locator.sessions.readers.patches import Change, patch_changes
from locator.sessions.readers.replacements import replacements
from locator.sessions.readers.source import Reading, Source
from locator.values import digest

_USER, _AIDER, _MODEL = "#### ", "> ", ""
_TIME = r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)"
_START = re.compile(rf"^# aider chat started at {_TIME} *$", re.M)
_INPUT = re.compile(rf"^# {_TIME}\S*\n\+(.*)", re.M)
_MODE = re.compile(r"\A/(?:ask|code|architect|context)\b\s*")
_RUN = re.compile(r"(?:!|/run |/test |/(?=git ))(.*)", re.S)
_NOT_A_PROMPT = re.compile(
    r"<blank>\Z|/[a-z-]+(?:\s|\Z)|# Fix any errors below|# Question: |.*\(Y\)es/\(N\)o"
)
_THINKING = re.compile(r"<(thinking-content-\w+)>(.*?)(?:</\1>|\Z)", re.S)
_FENCED = re.compile(r"^(`{3,})[^`\n]*\n(.*?)(?:^\1 *$|\Z)", re.M | re.S)
_CLOSING = re.compile(r"`{3,} *\n?")
_APPLIED = re.compile(r"^Applied edit to (.*)$", re.M)
_ACTION = re.compile(r"^(?:Commit ([0-9a-f]{7,}) |Running )(.*)$", re.M)


def find(roots: Sequence[Path]) -> Iterator[Source]:
    for root, path in zip(roots, AGENTS["aider"].places(roots), strict=True):
        if os.path.isfile(path) and side_files.is_really_in(path, root):
            yield Source("aider", path, str(root))


def _read(data: bytes, source: Source, modified: float) -> Reading:
    collector = Collector()
    typed = side_files.content(source.path.parent / ".aider.input.history")
    inputs = _INPUT.findall(_decoded(typed))
    _, *rest = _START.split(_decoded(data))
    for started, text in zip(rest[::2], rest[1::2], strict=True):
        draft = collector.draft("aider", re.sub("[-:]", "", started).replace(" ", "-"), source.cwd)
        _add_session(draft, text, started, [one for one in inputs if one[0] >= started])
    return collector.reading("")


def _decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _add_session(draft: Draft, text: str, clock: str, inputs: list[tuple[str, str]]) -> None:
    """`inputs` are the times and first lines of what was typed from `clock` on."""
    groups = groupby(_lines(text), itemgetter(0))
    joined = ((mark, "\n".join(line for _, line in run).strip("\n")) for mark, run in groups)
    runs = [(mark, said) for mark, said in joined if said.strip()]
    native_id, last = draft.session, list[str]()
    for (mark, said), (next_mark, next_said) in pairwise([*runs, (_USER, "")]):
        if mark == _AIDER:
            continue
        native_id = digest(native_id, mark, said)
        if mark == _USER:
            first = said.partition("\n")[0].strip()
            if later := next((inputs[n:] for n, (_, line) in enumerate(inputs) if line.strip() == first), []):
                clock, inputs = later[0][0], later[1:]
            said = _MODE.sub("", said)
            # It logs `/ask TEXT` again as TEXT, and an architect's reply as the editor's prompt.
            found = [] if said.split() == last else _typed(said, native_id)
        else:
            found = _reply(said, next_said if next_mark == _AIDER else "", native_id)
        draft.add(native_id, _seconds(clock), found)
        last = _THINKING.sub("", said).split()


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Aider ends its own lines with two spaces, which tells them from a model's headings and quotes."""
    ending = "  " if re.search(r"^(?:####|>) .*  $", text, re.M) else ""  # An editor may have trimmed them.
    mark, is_open = _MODEL, False
    for line in text.split("\n"):
        if is_open or (line.startswith(_AIDER) and mark != _MODEL):
            # One message of Aider's may take many lines, and only its first has the mark.
            mark, is_open = _AIDER, not line.endswith(ending)
        else:
            marks = (one for one in (_USER, _AIDER) if f"{line} ".startswith(one) and line.endswith(ending))
            mark = next(marks, _MODEL)
        yield mark, line.removeprefix(mark.strip()).removeprefix(" ").rstrip() if mark else line


def _seconds(local_time: str) -> float:
    try:
        return max(0.0, datetime.fromisoformat(local_time).timestamp())
    except (ValueError, OverflowError, OSError):
        return 0.0


def _typed(text: str, native_id: str) -> list[Block]:
    if command := _RUN.match(text):
        return blocks.user_command(command[1].strip(), native_id)
    return [] if _NOT_A_PROMPT.match(text) else blocks.prompt(text)


def _reply(text: str, report: str, native_id: str) -> list[Block]:
    """`report` is what Aider then did with it."""
    applied = [path.replace("\\", "/") for path in _APPLIED.findall(report)]
    found = [block for _, thought in _THINKING.findall(text) for block in blocks.thinking(thought)]
    for piece in _pieces(_THINKING.sub("", text), applied):
        if isinstance(piece, str):
            found += blocks.reply(piece)
        else:
            found += blocks.edits("edit", [piece], "", piece.path in applied)
    # A commit before the edits holds what the user had left uncommitted.
    for n, (sha, rest) in enumerate(_ACTION.findall(report[max(0, report.find("Applied edit to ")) :])):
        call_id, command = f"{native_id}-{n}", f"git commit -m {shlex.quote(rest)}" if sha else rest
        found += blocks.call("shell", {"command": command}, call_id) if applied or not sha else []
        found += blocks.result(f"[HEAD {sha}] {rest}", call_id, True) if applied and sha else []
    return found


def _pieces(text: str, applied: list[str]) -> Iterator[str | Change]:
    """The prose, and the edits in whichever format the model was asked for."""
    return _around_replacements(text, applied) if any(replacements(text)) else _around_fences(text, applied)


def _around_replacements(text: str, applied: list[str]) -> Iterator[str | Change]:
    position, path = 0, ""
    for one in replacements(text):
        before = text[position : one.start].split("\n")
        while before and (not before[-1].strip() or before[-1].startswith("```")):
            before.pop()
        if before and (name := _named(before[-1], applied)):
            path, before = name, before[:-1]
        yield "\n".join(before[:-1] if before and before[-1].startswith("```") else before)
        yield Change(path, one.old, one.new)
        position = closing.end() if (closing := _CLOSING.match(text, one.end)) else one.end
    yield text[position:]


def _around_fences(text: str, applied: list[str]) -> Iterator[str | Change]:
    """Whole files, and diffs."""
    position = 0
    for fence in _FENCED.finditer(text):
        before, _, line = text[position : fence.start()].rstrip("\n").rpartition("\n")
        if (path := _named(line, applied)) in applied:
            yield before
            yield Change(path, "", fence[2])
        elif applied and (changes := patch_changes(fence[2])):
            yield f"{before}\n{line}"
            yield from changes
        else:
            continue
        position = fence.end()
    yield text[position:]


def _named(line: str, applied: list[str]) -> str:
    """The file that the line above an edit names. Aider also accepts its last name alone."""
    name = line.strip("#*`: \t").replace("\\", "/")
    known = (path for path in applied if name in (path, path.rpartition("/")[2]))
    return name if name in applied else next(known, name if re.fullmatch(r"[^\s./]*[./]\S*\w", name) else "")


FORMAT = Format(find, whole=Whole(re.compile(rb"(?:\xef\xbb\xbf)?\s*# aider chat started at ").match, _read))
