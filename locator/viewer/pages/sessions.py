"""The timeline of conversations, a replay, and any record in full."""

import math
from contextlib import suppress
from itertools import groupby

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from locator import Project
from locator.errors import LocatorError
from locator.memory.kinds import KINDS as MEMORY_KINDS
from locator.place import parse_place
from locator.render.plain import day
from locator.sessions.readers import AGENTS
from locator.sessions.results import Passage, SessionCommit, SessionView
from locator.viewer.failures import told
from locator.viewer.pages.common import links_of, or_not_found, page_number, project_of
from locator.viewer.replay import Sought, replay
from locator.viewer.templating import render

TURNS_A_PAGE = 120
_SESSIONS_A_PAGE = 60


def timeline(request: Request) -> Response:
    filters = {name: request.query_params.get(name, "").strip() for name in ("agent", "since", "path")}
    page = page_number(request)
    try:
        found = project_of(request).sessions(
            agents=[filters["agent"]] if filters["agent"] else [],
            since=filters["since"] or None,
            paths=[filters["path"]] if filters["path"] else [],
            offset=(page - 1) * _SESSIONS_A_PAGE,
            limit=_SESSIONS_A_PAGE,
        )
    except LocatorError as error:
        return render(
            request, "timeline.html", 400, problem=told(request, error), filters=filters, agents=AGENTS
        )
    days = [(name, list(group)) for name, group in groupby(found.sessions, lambda one: day(one.ended))]
    values = {"page": page, "pages": math.ceil(found.total / _SESSIONS_A_PAGE), "agents": AGENTS}
    return render(request, "timeline.html", found=found, days=days, filters=filters, **values)


def session(request: Request) -> Response:
    project, id, page = project_of(request), request.path_params["id"], page_number(request)
    turn, notes = request.query_params.get("turn", ""), []
    # A fork repeats its parent's turns, which are stored once: the turn says where.
    if found := _turn_named(project, turn or id):
        if not turn:
            return RedirectResponse(links_of(request).record(found.id), 303)
        id, turn, page = f"{found.agent}:{found.session}", found.id, found.offset // TURNS_A_PAGE + 1
    elif turn:
        notes.append("The turn that this link names is not here. It may have been forgotten, or not shared.")
    with or_not_found():
        # One more than is shown: its time says which commits belong to this page.
        view = project.session(id, offset=(page - 1) * TURNS_A_PAGE, limit=TURNS_A_PAGE + 1)
    sought = _sought(project, turn, request.query_params.get("lines", ""))
    entries = replay(view.turns[:TURNS_A_PAGE], _commits_during(view), sought=sought)
    values = {"page": page, "pages": math.ceil(view.total / TURNS_A_PAGE), "turn": turn}
    return render(request, "session.html", view=view, entries=entries, notes=[*notes, *view.notes], **values)


def record(request: Request) -> Response:
    to = links_of(request)
    with or_not_found():
        passage = project_of(request).get(request.path_params["id"], around=0)
    if passage.path:
        return RedirectResponse(to.code(passage.path, passage.start_line, passage.end_line), 303)
    if passage.kind == "commit":
        return RedirectResponse(to.commit(passage.id), 303)
    if passage.kind in MEMORY_KINDS:
        return RedirectResponse(to.memory(passage.id), 303)
    if passage.session and passage.kind in ("turn", "session") and "full" not in request.query_params:
        return RedirectResponse(to.session(passage.session, passage.id * (passage.kind == "turn")), 303)
    entries = replay([turn for turn in passage.turns if turn.id == passage.id], full=True)
    return render(request, "record.html", passage=passage, entries=entries)


def _turn_named(project: Project, id: str) -> Passage | None:
    with suppress(LocatorError):
        if (passage := project.get(id, around=0)).kind == "turn":
            return passage
    return None


def _sought(project: Project, turn: str, lines: str) -> Sought | None:
    if turn and (place := parse_place(lines)):
        with suppress(LocatorError):  # Without the file, the link still leads to the turn.
            text = project.read_file(place.path).split("\n")[place.start - 1 : place.end]
            return Sought(turn, place.path, "\n".join(text))
    return None


def _commits_during(view: SessionView) -> list[SessionCommit]:
    if not view.turns:
        return []
    start = view.turns[0].time if view.offset else ""
    following = view.turns[TURNS_A_PAGE:]
    return [c for c in view.commits if start <= c.time and (not following or c.time < following[0].time)]


ROUTES = [
    Route("/sessions", timeline),
    Route("/sessions/{id:path}", session),
    Route("/get/{id:path}", record),
]
