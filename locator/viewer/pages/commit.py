"""A commit's diff, beside the conversations that led to it."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from locator.history.results import CommitStory
from locator.viewer.jobs import Jobs
from locator.viewer.markup import HUES
from locator.viewer.pages.common import or_not_found, page_number, project_of
from locator.viewer.templating import render

LINES_A_PAGE = 1000
_HUNK = re.compile(r"@@ -(\d+),(\d+) \+(\d+),(\d+) @@")
_CHANGES = {"+": "added", "-": "removed", " ": "same"}


@dataclass
class File:
    path: str
    old_path: str
    number: int
    page: int
    """Where its first line is."""
    is_deleted: bool
    added: int = 0
    removed: int = 0


@dataclass(frozen=True)
class Line:
    file: File
    change: str
    number: int = 0
    """In the old file for a removed line, and else in the new."""
    text: str = ""


def commit(request: Request) -> Response:
    project, name, page = project_of(request), request.path_params["name"], page_number(request)
    jobs: Jobs = request.app.state.jobs
    with or_not_found():
        passage = project.get(name, around=0)
    if passage.kind != "commit":
        raise HTTPException(404, f"There is no commit {name!r}.")
    answer = jobs.start(project.why, passage.id, request.query_params.get("question", "").strip()).result()
    lines = list(_lines(passage.diff))
    shown = lines[(page - 1) * LINES_A_PAGE : page * LINES_A_PAGE]
    values: dict[str, object] = {
        "files": [file for file, _ in groupby(lines, lambda line: line.file)],
        "shown": [(file, list(group)) for file, group in groupby(shown, lambda line: line.file)],
        "hues": _hues(answer.commits[0]),
    }
    values |= {"page": page, "pages": math.ceil(len(lines) / LINES_A_PAGE)}
    return render(request, "commit.html", passage=passage, answer=answer, **values)


def _lines(diff: str) -> Iterator[Line]:
    """A hunk's counts say where it ends, since a line of code may look like a heading."""
    rest, count, files = iter(diff.split("\n")), 0, 0
    for heading in rest:
        if heading.startswith("--- "):
            old_path, path = (_path(line) for line in (heading, next(rest)))
            file = File(path or old_path, old_path, files, count // LINES_A_PAGE + 1, not path)
            files += 1
        elif hunk := _HUNK.fullmatch(heading):
            old, old_left, new, new_left = map(int, hunk.groups())
            if file.added or file.removed:
                count += 1
                yield Line(file, "gap")
            while (old_left or new_left) and (line := next(rest, "")):
                change, count = _CHANGES[line[0]], count + 1
                yield Line(file, change, old if change == "removed" else new, line[1:])
                if change != "added":
                    old, old_left, file.removed = old + 1, old_left - 1, file.removed + (change == "removed")
                if change != "removed":
                    new, new_left, file.added = new + 1, new_left - 1, file.added + (change == "added")


def _path(heading: str) -> str:
    return "" if heading[4:] == "/dev/null" else heading[6:]


def _hues(story: CommitStory) -> dict[tuple[str, int], int]:
    """For each added line, that of the conversation which wrote it."""
    return {
        (span.path, number): rank % HUES
        for rank, conversation in enumerate(story.sessions)
        for span in conversation.spans
        for number in range(span.start_line, span.end_line + 1)
    }


ROUTES = [Route("/commit/{name:path}", commit)]
