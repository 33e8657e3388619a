"""The web application behind `locator view` and `locator serve`."""

import sqlite3

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from locator import Project
from locator.errors import LocatorError
from locator.viewer import api, signing_in
from locator.viewer.access import PAGES, Access
from locator.viewer.failures import failure, page_of
from locator.viewer.guard import Guard
from locator.viewer.jobs import Jobs
from locator.viewer.links import API, ASSETS
from locator.viewer.pages import code, commit, forget, memory, memory_forms, search, sessions, status, story
from locator.viewer.recent import Recent
from locator.viewer.templating import ASSET_FOLDER

# Named here, since Windows takes them from a registry that other programs get wrong.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ASSETS = {file.name: file for file in ASSET_FOLDER.iterdir() if file.suffix in _MEDIA_TYPES}
_KEPT = 64


def build_app(project: Project, access: Access, *, for_programs: bool = False) -> Starlette:
    """The pages and, with `for_programs`, MCP and the JSON API: for a team, and so of this project alone."""
    if for_programs:
        project = project.confined()
    modules = (search, code, story, commit, sessions, memory, memory_forms, forget, status, signing_in)
    pages = [route for module in modules for route in module.ROUTES]
    routes: list[BaseRoute] = [
        Route("/", signing_in.sign_in, methods=["GET", "POST"]),
        Route(ASSETS + "/{name}", _asset),
        Mount(access.base, routes=pages),
        Route(PAGES + "{rest:path}", _from_another_launch),
    ]
    lifespan = None
    if for_programs:
        # A gate: `locator view` need not wait for the MCP library.
        from locator.viewer.mcp_endpoint import mcp_app  # noqa: PLC0415

        mcp = mcp_app(project)
        routes += [Mount(API, routes=api.ROUTES), *mcp.routes]
        lifespan = mcp.router.lifespan_context
    app = Starlette(
        routes=routes,
        middleware=[Middleware(Guard, access=access)],
        exception_handlers=dict.fromkeys((HTTPException, LocatorError, OSError, sqlite3.Error), failure),
        lifespan=lifespan,
    )
    app.state.project, app.state.access, app.state.jobs = project, access, Jobs()
    app.state.is_for_team = for_programs
    app.state.pasted, app.state.sent, app.state.forgotten = (Recent[object](_KEPT) for _ in range(3))
    return app


def _from_another_launch(request: Request) -> Response:
    return RedirectResponse(request.app.state.access.base + page_of(request), 303)


async def _asset(request: Request) -> Response:
    if not (file := _ASSETS.get(request.path_params["name"])):
        raise HTTPException(404)
    headers = {"Cache-Control": "max-age=31536000, immutable"}  # Its address holds its checksum.
    return FileResponse(file, media_type=_MEDIA_TYPES[file.suffix], headers=headers)
