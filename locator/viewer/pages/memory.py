"""Memories, the review queue, and one memory with its versions and what relates to it."""

import math

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from locator.errors import LocatorError
from locator.memory.kinds import KINDS
from locator.memory.results import Link, Saved
from locator.viewer.charts import Node, graph
from locator.viewer.links import Links
from locator.viewer.pages.common import links_of, or_not_found, page_number, project_of, require_reviewer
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
    with or_not_found():
        view = project_of(request).memory(request.path_params["id"])
    nodes = [Node(link.kind, link.label, _address(links_of(request), link)) for link in view.related]
    return render(request, "memory.html", view=view, graph=graph(nodes), outcome=_outcome(request))


async def change(request: Request) -> Response:
    require_reviewer(request)
    to, id, action = links_of(request), request.path_params["id"], request.path_params["action"]
    form = await request.form(max_files=0)
    # Browsers send each line break of a text area as CRLF.
    text, why, back = (str(form.get(name, "")).replace("\r\n", "\n") for name in ("text", "why", "back"))
    project = project_of(request)

    def apply() -> Saved:
        if action == "edit":
            return project.edit_memory(id, text=text, why=why)
        verdicts = {
            "accept": project.accept,
            "reject": project.reject,
            "verify": project.verify_memory,
            "done": project.finish_memory,
        }
        if action not in verdicts:
            raise HTTPException(404)
        return verdicts[action](id)

    try:
        saved = await run_in_threadpool(apply)
    except LocatorError as error:
        if action != "edit":
            raise
        return render(request, "edit.html", 400, problem=str(error), id=id, text=text, why=why, back=back)
    page = "/review" if back == "review" else f"/memory/{saved.memory.id}"
    return RedirectResponse(to.page(page, outcome=saved.outcome), 303)


def _outcome(request: Request) -> str:
    return _OUTCOMES.get(request.query_params.get("outcome", ""), "")


def _address(to: Links, link: Link) -> str:
    if link.kind in ("symbol", "file"):
        path, _, line = link.id.rpartition(":")
        return to.code(path, int(line))
    return {"memory": to.memory, "commit": to.why, "session": to.session}.get(link.kind, to.record)(link.id)


ROUTES = [
    Route("/memory", memories),
    Route("/review", review),
    Route("/memory/{id}", memory),
    Route("/memory/{id}/{action}", change, methods=["POST"]),
]
