"""Which code a tool call read or edited, whatever the agent calls its tools and arguments."""

import os
import re
import shlex
from collections.abc import Iterator

from locator.agents.events import Event
from locator.editor_paths import native

_PATH_KEYS = ("file_path", "filePath", "absolute_path", "path")
_NEW_TEXT_KEYS = ("new_string", "newString", "newText", "new_str", "new_text")
_FILE_TOOL = re.compile(r"read|edit|write|replace|patch|create", re.IGNORECASE)
_PATCH_FILE = re.compile(r"^\*\*\* (?:Update|Add) File: (.+)\n", re.MULTILINE)
_READERS = ("cat", "nl", "sed", "head", "tail", "bat")
_SED_RANGE = re.compile(r"(\d{1,9}),(\d{1,9})p")
_LAST_LINE = 10**9


class Touch:
    """A file, and either a range of its lines or the pieces of text that an edit left in it."""

    def __init__(
        self, path: str, first: int = 1, last: int = _LAST_LINE, pieces: tuple[str, ...] = ()
    ) -> None:
        self.path, self._range, self._pieces = path, (first, last), pieces

    def lines(self, text: str) -> list[tuple[int, int]]:
        """Inclusive ranges. An edit that cannot be found again counts for the whole file."""
        starts = [(text.find(piece), piece) for piece in self._pieces]
        if not starts or any(start < 0 or not piece.strip() for start, piece in starts):
            return [self._range]
        firsts = [(text.count("\n", 0, start) + 1, piece) for start, piece in starts]
        return [(first, first + piece.rstrip("\n").count("\n")) for first, piece in firsts]


def touched(event: Event) -> list[Touch]:
    # One call may read several files, run several commands or make several replacements.
    several = next(filter(None, map(event.arguments.get, ("files", "commands", "replacements"))), None)
    calls = several if isinstance(several, list) else [event.arguments]
    found = [
        touch
        for call in calls
        for touch in _touches(event.tool, call if isinstance(call, dict) else {"command": call})
    ]
    for touch in found:
        touch.path = os.path.join(event.folder, native(touch.path))
    return [touch for touch in found if os.path.isfile(touch.path)]


def _touches(tool: str, arguments: dict[str, object]) -> Iterator[Touch]:
    path, command = _text(arguments, *_PATH_KEYS), _text(arguments, "command")
    patch = _text(arguments, "patch", "patchText", "input") or command
    if "*** Begin Patch" in patch:
        yield from _patched(patch)
    elif command:
        yield from _read_by(command)
    elif path and _FILE_TOOL.search(tool):
        edits = arguments.get("edits")
        parts = [
            part for part in (edits if isinstance(edits, list) else [arguments]) if isinstance(part, dict)
        ]
        pieces = tuple(_text(part, *_NEW_TEXT_KEYS) for part in parts if part.keys() & _NEW_TEXT_KEYS)
        if isinstance(span := arguments.get("view_range"), list):
            arguments = dict(zip(("start_line", "end_line"), span, strict=False))
        first = _number(arguments, "offset", "start_line", "startLine") or 1
        last = (
            _number(arguments, "end_line", "endLine")
            or first + (_number(arguments, "limit") or _LAST_LINE) - 1
        )
        yield Touch(path, first, last, () if arguments.get("replace_all") else pieces)


def _patched(patch: str) -> Iterator[Touch]:
    _, *parts = _PATCH_FILE.split(patch)
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        hunks = [hunk.split("\n") for hunk in re.split(r"^@@.*\n", body, flags=re.MULTILINE) if hunk]
        pieces = ("\n".join(line[1:] for line in hunk if line[:1] in ("+", " ")) for hunk in hunks)
        yield Touch(path.strip(), pieces=tuple(pieces))


def _read_by(command: str) -> Iterator[Touch]:
    for pipeline in re.split(r"&&|\|\||[;\n]", command):
        try:
            words = shlex.split(pipeline.partition("|")[0])
        except ValueError:
            continue
        if words and words[0] in _READERS:
            span = _SED_RANGE.search(pipeline)
            lines = (int(span[1]), int(span[2])) if span else (1, _LAST_LINE)
            yield from (Touch(word, *lines) for word in words[1:])


def _text(arguments: dict[str, object], *names: str) -> str:
    return next((value for name in names if isinstance(value := arguments.get(name), str)), "")


def _number(arguments: dict[str, object], *names: str) -> int:
    return next((value for value in map(arguments.get, names) if isinstance(value, int) and value > 0), 0)
