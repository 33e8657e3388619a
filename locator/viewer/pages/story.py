"""The story of any target, the brief of a range, and the references of a symbol."""

import math
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from locator import Project
from locator.code.results import OutlineEntry
from locator.errors import Ambiguous, LocatorError
from locator.history.results import Span
from locator.viewer.failures import told
from locator.viewer.jobs import Jobs
from locator.viewer.markup import highlighted
from locator.viewer.pages.common import links_of, number_in, or_not_found, page_number, project_of
from locator.viewer.templating import render

_SURELY_AN_ID = 7
_LINES_SHOWN = 10
_WHOLE_OUTLINE = 200_000
_REFERENCES_A_PAGE = 200


def why(request: Request) -> Response:
    project, to, asked = project_of(request), links_of(request), request.query_params
    jobs: Jobs = request.app.state.jobs
    target, question = asked.get("target", "").strip(), asked.get("question", "").strip()
    if not target:
        return render(request, "ask.html", target="", question=question, problem="")
    if not question and (id := _record_named(project, target)):
        return RedirectResponse(to.record(id), 303)
    limit = number_in(request, "limit", "a number of commits")
    try:
        answer = jobs.start(project.why, target, question, limit=limit).result()
    except Ambiguous:
        raise
    except LocatorError as error:
        return render(
            request, "ask.html", 404, target=target, question=question, problem=told(request, error)
        )
    if answer.kind == "commit" and answer.commits:
        return RedirectResponse(to.commit(answer.commits[0].sha or "", question=question), 303)
    if answer.brief:
        commits = {commit.sha: commit for commit in answer.commits}
        return render(request, "brief.html", answer=answer, brief=answer.brief, commits=commits)
    lines, symbol = [], None
    if answer.spans and answer.kind != "file":
        span = answer.spans[0]
        with suppress(LocatorError):  # A file that is not indexed has a story too.
            shown = project.read_file(span.path).split("\n")[span.start_line - 1 : span.end_line]
            # The answer to a question should not be pushed off the screen.
            lines = [] if question else highlighted(span.path, "\n".join(shown[:_LINES_SHOWN]))
            symbol = symbol_around(outline_of(project, span.path), span)
    return render(request, "why.html", answer=answer, lines=lines, symbol=symbol)


def references(request: Request) -> Response:
    project, asked, page = project_of(request), request.query_params, page_number(request)
    target, relation = asked.get("target", "").strip(), asked.get("show", "")
    with or_not_found():
        found = project.refs(target, calls=relation == "calls", tests=relation == "tests")
    ordered = sorted(found.results, key=lambda one: (not one.certain, one.test))
    shown = ordered[(page - 1) * _REFERENCES_A_PAGE : page * _REFERENCES_A_PAGE]
    files: dict[tuple[bool, str], list[object]] = {}
    for one in shown:
        files.setdefault((one.certain, one.path), []).append((one, highlighted(one.path, one.text)[0]))
    values = {"page": page, "pages": math.ceil(len(ordered) / _REFERENCES_A_PAGE)}
    return render(request, "refs.html", found=found, files=files, target=target, show=relation, **values)


def outline_of(project: Project, path: str) -> list[OutlineEntry]:
    return project.outline(path, budget=_WHOLE_OUTLINE).results


def symbol_around(outline: list[OutlineEntry], span: Span) -> OutlineEntry | None:
    around = [one for one in outline if one.start_line <= span.start_line and span.end_line <= one.end_line]
    return min(around, key=lambda one: one.end_line - one.start_line, default=None)


def _record_named(project: Project, target: str) -> str:
    """The commit, turn, conversation or memory that it is an id of. Each has a page of its own."""
    if len(target) >= _SURELY_AN_ID and not {".", "/"} & set(target):
        with suppress(LocatorError):
            passage = project.get(target, around=0)
            return "" if passage.path else passage.id
    return ""


ROUTES = [Route("/why", why), Route("/refs", references)]
