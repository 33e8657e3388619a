"""Folders, a file with the origin of each block, and the last version of one that is gone."""

import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from locator.errors import LocatorError
from locator.history.results import Block, Conversation, Span
from locator.memory.results import Anchored
from locator.viewer.failures import told
from locator.viewer.jobs import Jobs
from locator.viewer.markup import HUES, highlighted
from locator.viewer.pages.common import links_of, or_not_found, project_of
from locator.viewer.pages.story import outline_of, symbol_around
from locator.viewer.templating import checksum, render

_Result = TypeVar("_Result")
_LINES = re.compile(r"[^0-9]*([1-9][0-9]{0,8})(?:[^0-9]+([1-9][0-9]{0,8}))?\s*")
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
    first: Block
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


def _file(request: Request, path: str) -> Response:
    """The code comes at once. Where history takes longer, the page asks again with `wait`."""
    project, asked = project_of(request), request.query_params
    jobs: Jobs = request.app.state.jobs
    try:
        text = project.read_file(path).removesuffix("\n")
    except LocatorError as error:
        return _gone(request, path, error)
    version, outline = checksum(text), outline_of(project, path)
    chosen = _LINES.fullmatch(asked.get("lines", ""))
    first, last = sorted([int(chosen[1]), int(chosen[2] or chosen[1])]) if chosen else (0, 0)
    question = asked.get("question", "").strip()
    values: dict[str, object] = {"path": path, "first": first, "last": last, "question": question}
    values |= {"symbol": symbol_around(outline, Span(path, first, last))}
    if asked.get("panel", version) != version:
        return render(request, "panel.html", 409, changed=True, **values)
    story = None
    if chosen or "question" in asked:
        story = jobs.start(project.why, f"{path}:{first}-{last}" if chosen else path, question, of=version)
    if "panel" in asked and story:
        answer, problem = _outcome(request, story)
        return render(request, "panel.html", changed=False, answer=answer, problem=problem, **values)

    memories, colours = project.anchored(path), jobs.start(highlighted, path, text)
    if len(text) <= _HIGHLIGHTED_AT_ONCE:
        colours.result()
    origins = jobs.start(project.provenance, path, of=version)
    started: list[Future[Any]] = [colours, origins, *filter(None, [story])]
    ready, pending = wait(started, None if "wait" in asked else _PATIENCE)
    blocks, note = _outcome(request, origins) if origins in ready else (None, "")
    answer, problem = _outcome(request, story) if story and story in ready else (None, "")
    lines = colours.result() if colours in ready else text.split("\n")
    values |= {
        "lines": lines,
        "rows": _rows(len(lines), blocks or [], memories),
        "writers": _writers(blocks or []),
    }
    values |= {
        "indents": [_indent(line) for line in text.split("\n")],
        "version": version,
        "outline": outline,
    }
    values |= {"changed": False, "answer": answer, "problem": problem, "note": note, "is_asked": bool(story)}
    complete = links_of(request).base + quote(f"/code/{path}") + "?" + urlencode({**asked, "wait": 1})
    return render(request, "file.html", complete=complete * bool(pending), **values)


def _gone(request: Request, path: str, unread: LocatorError) -> Response:
    """The last version of a file that is no longer here."""
    if "panel" in request.query_params:
        return render(request, "panel.html", 409, changed=True, path=path)
    project = project_of(request)
    with or_not_found():
        if not (gone := project.last_version(path)):
            raise unread
    answer, _ = _outcome(request, request.app.state.jobs.start(project.why, gone.path))
    lines = highlighted(gone.path, gone.text.removesuffix("\n"))
    return render(request, "gone.html", path=gone.path, gone=gone, lines=lines, answer=answer)


def _outcome(request: Request, job: Future[_Result]) -> tuple[_Result | None, str]:
    """Where history cannot be read, the code is still shown."""
    try:
        return job.result(), ""
    except LocatorError as error:
        return None, told(request, error)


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
            writer = writers.setdefault(conversation.id, Writer(conversation, len(writers) % HUES, block))
            writer.lines += block.end_line - block.start_line + 1
    return writers


ROUTES = [Route("/code/{path:path}", code)]
