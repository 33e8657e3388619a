"""Forgetting: first what would go, and then no more than that."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from locator.errors import LocatorError
from locator.memory.kinds import KINDS as MEMORY_KINDS
from locator.viewer.jobs import Jobs
from locator.viewer.pages.common import or_not_found, project_of, require_reviewer, sent_fields
from locator.viewer.templating import checksum, render


async def forget(request: Request) -> Response:
    """GET says what would go. POST forgets, unless that has changed since."""
    require_reviewer(request)
    return await run_in_threadpool(_forget, request, (await sent_fields(request)).get("version", ""))


def _forget(request: Request, shown: str) -> Response:
    project, id, confirmed = project_of(request), request.path_params["id"], request.method == "POST"
    state = request.app.state
    with state.forgotten.lock:
        with or_not_found():
            try:
                passage = project.get(id, around=0)
            except LocatorError:
                # A second click, a reload or Back gets the answer that the first one had.
                if done := state.forgotten.get(id):
                    return render(request, "forget.html", **done)
                raise
        result = project.forget([id], dry_run=True)
        versions = project.memory(passage.id).versions if passage.kind in MEMORY_KINDS else []
        counts = result.sessions, result.turns, result.others
        version = checksum(passage.id, counts, result.copies, [one.version for one in versions])
        if confirmed and shown in ("", version):
            done = {"result": project.forget([id]), "back": "/sessions" if passage.session else "/memory"}
            state.forgotten.put(id, done)
            state.jobs = Jobs()  # One that is under way may have read what is forgotten.
            return render(request, "forget.html", **done)
    values = {"passage": passage, "result": result, "versions": versions, "version": version}
    return render(request, "forget.html", 409 if confirmed else 200, changed=confirmed, **values)


ROUTES = [Route("/forget/{id:path}", forget, methods=["GET", "POST"])]
