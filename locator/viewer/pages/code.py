"""Folders, a file with the origin of each block, and the story of any target."""

import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from locator.errors import LocatorError
from locator.history.results import Block, Conversation
from locator.memory.results import Anchored
from locator.viewer.jobs import Jobs
from locator.viewer.markup import highlighted
from locator.viewer.pages.common import or_not_found, project_of
from locator.viewer.templating import render

_LINES = re.compile(r"([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?")
_HUES = 6
_PATIENCE = 0.05
_HIGHLIGHTED_AT_ONCE = 40_000
_MAY_WRAP = 50
_DEEPEST_INDENT = 32
_SESSIONS_OF_A_FOLDER = 8


@dataclass(frozen=True)
class Row:
    """Lines with one origin. A memory's first line starts a new row, so that it can stand above them."""

    start: int
    end: int
    block: Block | None
    memories: list[Anchored]


@dataclass
class Writer:
    """A conversation that wrote part of a file."""

    conversation: Conversation
    hue: int
    lines: int = 0


def code(request: Request) -> Response:
    project, path = project_of(request), request.path_params["path"].strip("/")
    inside = f"{path}/" if path else ""
    below = [file.removeprefix(inside) for file in project.files() if file.startswith(inside)]
    if path and not below:
        return _file(request, path)
    folders = Counter(name.partition("/")[0] for name in below if "/" in name)
    files = sorted((name for name in below if "/" not in name), key=str.lower)
    recent = project.sessions(file=path or None, limit=_SESSIONS_OF_A_FOLDER)
    values = {"folders": sorted(folders.items()), "files": files, "recent": recent}
    return render(request, "folder.html", path=path, inside=inside, **values)


def why(request: Request) -> Response:
    jobs: Jobs = request.app.state.jobs
    with or_not_found():
        answer = jobs.start(project_of(request).why, request.query_params.get("target", "")).result()
    return render(request, "story.html" if "panel" in request.query_params else "why.html", answer=answer)


def _file(request: Request, path: str) -> Response:
    """The code comes at once. Where history takes longer, the page asks again with `wait`."""
    project, notes = project_of(request), []
    jobs: Jobs = request.app.state.jobs
    with or_not_found():
        text = project.read_file(path).removesuffix("\n")
    chosen = _LINES.fullmatch(request.query_params.get("lines", ""))
    first, last = (int(chosen[1]), int(chosen[2] or chosen[1])) if chosen else (0, 0)
    memories, symbols = project.anchored(path), project.symbols(path, text=text)
    colours = jobs.start(highlighted, path, text)
    if len(text) <= _HIGHLIGHTED_AT_ONCE:
        colours.result()
    origins = jobs.start(project.provenance, path)
    story = jobs.start(project.why, f"{path}:{first}-{last}") if chosen else None
    started: list[Future[Any]] = [colours, origins, *filter(None, [story])]
    ready, pending = wait(started, None if "wait" in request.query_params else _PATIENCE)
    blocks, answer = [], None
    try:
        blocks = origins.result() if origins in ready else []
        answer = story.result() if story and story in ready else None
    except LocatorError as error:
        notes.append(str(error))
    lines = colours.result() if colours in ready else text.split("\n")
    values: dict[str, object] = {
        "lines": lines,
        "rows": _rows(len(lines), blocks, memories),
        "writers": _writers(blocks),
    }
    values |= {"indents": [_indent(line) for line in text.split("\n")], "first": first, "last": last}
    values |= {"answer": answer, "symbols": symbols, "notes": notes, "pending": bool(pending)}
    return render(request, "file.html", path=path, **values)


def _indent(line: str) -> int:
    """In columns, for a line that may be long enough to wrap."""
    if len(line) < _MAY_WRAP:
        return 0
    return min(len(line.removesuffix(line.lstrip()).expandtabs(4)) // 4 * 4, _DEEPEST_INDENT)


def _rows(count: int, blocks: Sequence[Block], memories: Sequence[Anchored]) -> list[Row]:
    starting = {block.start_line: block for block in blocks}
    anchored: dict[int, list[Anchored]] = {}
    for memory in memories:
        anchored.setdefault(max(1, min(memory.start_line, count)), []).append(memory)
    starts = sorted({1, *(start for start in starting if start <= count), *anchored})
    rows, block = [], None
    for start, following in pairwise([*starts, count + 1]):
        block = starting.get(start, block)
        rows.append(Row(start, following - 1, block, anchored.get(start, [])))
    return rows


def _writers(blocks: Sequence[Block]) -> dict[str, Writer]:
    writers: dict[str, Writer] = {}
    for block in blocks:
        for conversation in block.sessions[:1]:
            writer = writers.setdefault(conversation.id, Writer(conversation, len(writers) % _HUES))
            writer.lines += block.end_line - block.start_line + 1
    return writers


ROUTES = [Route("/code/{path:path}", code), Route("/why", why)]
