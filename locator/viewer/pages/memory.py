"""Memories, the review queue, and one memory with its versions and what relates to it."""

import math

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from locator.memory.kinds import KINDS
from locator.memory.results import Link
from locator.place import parse_place
from locator.viewer.charts import Node, graph
from locator.viewer.links import Links
from locator.viewer.pages.common import links_of, or_not_found, page_number, project_of
from locator.viewer.templating import render

_A_PAGE = 40
_OUTCOMES = {
    "accepted": "Accepted.",
    "rejected": "Rejected. It stays among the memory's versions.",
    "updated": "Saved.",
    "saved": "Saved.",
    "unchanged": "Nothing changed.",
    "proposed": "Saved as a proposal, since an agent started this viewer.",
}


def memories(request: Request) -> Response:
    project, page = project_of(request), page_number(request)
    filters = {name: request.query_params.get(name, "") for name in ("kind", "status", "stale")}
    found = project.memories(
        kinds=[filters["kind"]] if filters["kind"] else [],
        status=filters["status"] or "accepted",
        stale=bool(filters["stale"]),
        offset=(page - 1) * _A_PAGE,
        limit=_A_PAGE,
    )
    values = {"page": page, "pages": math.ceil(found.total / _A_PAGE), "kinds": KINDS, "filters": filters}
    return render(request, "memories.html", found=found, waiting=len(project.review().proposals), **values)


def review(request: Request) -> Response:
    proposals = project_of(request).review().proposals
    values = {"proposals": proposals[:_A_PAGE], "waiting": len(proposals), "outcome": _outcome(request)}
    return render(request, "review.html", **values)


def memory(request: Request) -> Response:
    project = project_of(request)
    with or_not_found():
        view = project.memory(request.path_params["id"])
    waiting = project.review().proposals if view.memory.status == "proposed" else []
    # Its forms stand for the version that this page shows, as a proposal if it is one.
    shown = next((one for one in waiting if one.id == view.memory.version and not one.current), view.memory)
    nodes = [Node(link.kind, link.label, _address(links_of(request), link)) for link in view.related]
    values = {"version": shown.version, "graph": graph(nodes), "outcome": _outcome(request)}
    is_waiting = any(one.status == "proposed" for one in view.versions)
    return render(request, "memory.html", view=view, waiting=is_waiting, **values)


def _outcome(request: Request) -> str:
    return _OUTCOMES.get(request.query_params.get("outcome", ""), "")


def _address(to: Links, link: Link) -> str:
    if link.kind in ("symbol", "file") and (place := parse_place(link.id)):
        return to.code(place.path, place.start)
    if link.kind == "commit":
        return to.commit(link.id)
    return {"memory": to.memory, "session": to.session}.get(link.kind, to.record)(link.id)


ROUTES = [
    Route("/memory", memories),
    Route("/review", review),
    Route("/memory/{id}", memory),
]
