"""GitHub Copilot in VS Code: one document a chat, or a log of changes that builds that document."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from locator.agent_table import AGENTS
from locator.paths import from_uri
from locator.sessions.model import Block
from locator.sessions.readers import blocks, places, side_files
from locator.sessions.readers.collector import Collector, Draft
from locator.sessions.readers.contract import Format, Whole
from locator.sessions.readers.patches import Change
from locator.sessions.readers.source import BROKEN, Reading, Source
from locator.values import (
    Record,
    digest,
    first_string,
    mapping,
    parse_object,
    records,
    seconds,
    sequence,
    string,
    words,
)

_HEAD = re.compile(rb'\s*\{(?:"kind":\s*0,\s*"v":|.{0,2000}?"responderUsername"\s*:)', re.S)
_START, _SET, _PUSH, _DELETE = range(4)
_FIRST_FOLDER = re.compile(r'"folders"\s*:\s*\[[^\]]*?"path"\s*:\s*"([^"]*)"')
_EMPTY_FENCE = re.compile(r"^`{3,}\w*\s*^`{3,}$", re.M)
_FAILED = re.compile(
    r"ERROR|String replacement failed|Applying patch failed|The user (?:chose to skip|cancel)"
)


def find(roots: Sequence[Path]) -> Iterator[Source]:
    spellings = places.spellings(roots)
    for storage in AGENTS["copilot-vscode"].places(roots):
        for name in places.names(storage):
            cwd = _folder_of(window := storage / name)
            if cwd and places.is_in(cwd, spellings):
                for path in places.files(window / "chatSessions", ".json", ".jsonl"):
                    yield Source("copilot-vscode", path, cwd)


def _folder_of(storage: Path) -> str:
    """The window's folder, or the first of its folders."""
    window = parse_object(side_files.content(storage / "workspace.json"))
    if file := _local(window.get("workspace")):
        first = _FIRST_FOLDER.search(side_files.content(Path(file)).decode(errors="replace"))
        return os.path.normpath(Path(file).parent / first[1]) if first else ""
    return _local(window.get("folder"))


def _local(uri: object) -> str:
    return from_uri(string(uri)) if string(uri).startswith("file://") else ""


def _path(path: object) -> str:
    """A URI has a slash before a drive's letter."""
    return re.sub("^/(?=[A-Za-z]:)", "", string(path))


def _read(data: bytes, source: Source, modified: float) -> Reading:
    collector = Collector()
    if re.match(rb'\s*\{"kind"', data):
        chat = _replayed(data, collector)
    elif not (chat := parse_object(data)) and data:
        collector.skipped[BROKEN] += 1
    requests = records(chat.get("requests"))
    session = string(chat.get("sessionId")) or digest(*(one.get("requestId") for one in requests[:1]))
    draft = collector.draft("copilot-vscode", session, source.cwd)
    draft.title = string(chat.get("customTitle"))
    time = seconds(chat.get("creationDate")) or modified
    for request in requests:
        time = seconds(request.get("timestamp")) or time
        _add_request(draft, request, time)
    return collector.reading("")


def _replayed(log: bytes, collector: Collector) -> Record:
    chat: Record = {}
    *lines, unfinished = log.split(b"\n")
    for line in filter(bytes.strip, [*lines, unfinished] if parse_object(unfinished) else lines):
        change = parse_object(line)
        if change.get("kind") == _START:
            chat = mapping(change.get("v"))
        elif change and change.get("kind") not in (_SET, _PUSH, _DELETE):
            collector.unknown(f"kind {change.get('kind')}")
        else:
            try:
                _apply(change, chat)
            except (LookupError, TypeError, ValueError, AttributeError):
                collector.skipped[BROKEN] += 1
    return chat


def _apply(change: Record, chat: Record) -> None:
    *steps, last = change["k"]
    for step in steps:
        chat = chat[step]
    if change["kind"] == _PUSH:
        # With an index, the list is first cut there.
        chat[last] = sequence(chat.get(last))[: change.get("i")] + sequence(change.get("v"))
    else:
        chat[last] = change.get("v")


def _add_request(draft: Draft, request: Record, time: float) -> None:
    id = string(request.get("requestId")) or digest(draft.session, time, request.get("message"))
    # A button that was pressed, or a terminal that has finished, sends a request too.
    if not (request.get("isSystemInitiated") or request.get("confirmation")):
        draft.add(id, time, blocks.prompt(string(mapping(request.get("message")).get("text"))))
    parts = records(request.get("response"))
    metadata = mapping(mapping(request.get("result")).get("metadata"))
    shown = list(_shown(parts, id))
    # The model's own rounds hold more than the window shows, but only a finished request has them.
    rounds = [_round(one, metadata, shown) for one in records(metadata.get("toolCallRounds"))]
    if rounds:
        told = {block.path for found in rounds for block in found if block.kind == "edit"}
        rounds[-1] += [block for block in shown if block.kind == "edit" and block.path not in told]
    for n, found in enumerate(rounds or [shown]):
        draft.add(f"{id}:{n}", time, found)
    draft.add(f"{id}:answers", time, blocks.answers([pair for part in parts for pair in _answers(part)]))


def _round(round: Record, metadata: Record, shown: list[Block]) -> list[Block]:
    found = blocks.thinking(words(mapping(round.get("thinking")).get("text")))
    found += blocks.reply(string(round.get("response")))
    for call in records(round.get("toolCalls")):
        tool, call_id = string(call.get("name")), string(call.get("id"))
        given = parse_object(string(call.get("arguments")))
        output = _flattened(mapping(metadata.get("toolCallResults")).get(call_id))
        if not output and "command" in given:
            ran = {block.call_id for block in shown if block.shell and block.text == given["command"]}
            output = "\n".join(b.text for b in shown if b.kind == "result" and b.call_id in ran)
        ok = not _FAILED.match(output) if output else None
        for arguments in records(given.get("replacements")) or [given]:
            found += blocks.call(tool, arguments, call_id, ok)
        found += blocks.result(output, call_id, ok, tool) if output else []
    return found


def _flattened(result: object) -> str:
    """A tool's result is a tree of prompt elements."""
    texts, pending = [], [result]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            texts.append(node)
        elif isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, dict):
            texts.append("\n" if node.get("lineBreakBefore") and texts else "")
            pending += (node.get(name) for name in ("content", "value", "node", "children", "text"))
    return "".join(texts).strip()


def _shown(parts: list[Record], id: str) -> Iterator[Block]:
    text = ""
    for n, part in enumerate(parts):
        if "kind" not in part:
            text += string(part.get("value"))
        elif part["kind"] == "inlineReference":
            target = mapping(part.get("inlineReference"))
            path = string((mapping(target.get("uri")) or target).get("path"))
            text += string(target.get("name")) or path.rpartition("/")[2]
        elif found := _action(part, f"{id}-{n}"):
            before, fence, rest = text.rstrip().rpartition("\n```")
            # An edit is shown inside a fence of its own.
            is_fenced = found[0].kind == "edit" and fence and "\n" not in rest
            yield from (*blocks.reply(_EMPTY_FENCE.sub("", before if is_fenced else text)), *found)
            text = fence + rest if is_fenced else ""
    yield from blocks.reply(_EMPTY_FENCE.sub("", text))


def _action(part: Record, call_id: str) -> list[Block]:
    if part["kind"] == "thinking":
        return blocks.thinking(words(part.get("value")))
    if part["kind"] == "textEditGroup":
        uri = mapping(part.get("uri"))
        texts = [string(edit.get("text")) for group in sequence(part.get("edits")) for edit in records(group)]
        change = Change(string(uri.get("fsPath")) or _path(uri.get("path")), "", "\n".join(texts))
        return blocks.edits("edit", [change], call_id, True)
    terminal = mapping(part.get("toolSpecificData"))
    command = first_string(mapping(terminal.get("commandLine")), "userEdited", "original")
    if not (command := command or string(terminal.get("command"))):
        return []
    code = mapping(terminal.get("terminalCommandState")).get("exitCode")
    output = string(mapping(terminal.get("terminalCommandOutput")).get("text"))
    returned = blocks.result(output, call_id, None if code is None else code == 0) if output else []
    return [*blocks.call("run_in_terminal", {"command": command}, call_id), *returned]


def _answers(part: Record) -> Iterator[tuple[str, str]]:
    for question in records(part.get("questions")):
        given = mapping(part.get("data")).get(string(question.get("id")))
        values = given.values() if isinstance(given, dict) else [given]
        if answer := ", ".join(filter(None, map(words, values))):
            yield first_string(question, "message", "title"), answer


FORMAT = Format(find, whole=Whole(_HEAD.match, _read, lambda chat: _folder_of(chat.parent.parent)))
