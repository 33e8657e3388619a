"""The web application behind `locator view` and `locator serve`."""

from __future__ import annotations

import sqlite3
from typing import TYPE_CHECKING

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from locator.errors import LocatorError
from locator.viewer import api
from locator.viewer.access import PAGES, Access
from locator.viewer.failures import failure, page_of
from locator.viewer.guard import COOKIE, Guard
from locator.viewer.jobs import Jobs
from locator.viewer.links import API, ASSETS
from locator.viewer.pages import code, memory, search, sessions, status
from locator.viewer.templating import ASSET_FOLDER, render

if TYPE_CHECKING:
    from locator import Project

# Named here, since Windows takes them from a registry that other programs get wrong.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ASSETS = {file.name: file for file in ASSET_FOLDER.iterdir() if file.suffix in _MEDIA_TYPES}


def build_app(project: Project, access: Access, *, for_programs: bool = False) -> Starlette:
    """The pages and, with `for_programs`, MCP and the JSON API."""
    pages = [*search.ROUTES, *code.ROUTES, *sessions.ROUTES, *memory.ROUTES, *status.ROUTES]
    routes: list[BaseRoute] = [
        Route("/", _enter, methods=["GET", "POST"]),
        Route(ASSETS + "/{name}", _asset),
        Mount(access.base, routes=pages),
        Route(PAGES + "{rest:path}", _from_another_launch),
    ]
    lifespan = None
    if for_programs:
        from locator.viewer.mcp_endpoint import mcp_app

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
    return app


async def _enter(request: Request) -> Response:
    """Trades a token for a cookie, so that no page's address holds it."""
    access: Access = request.app.state.access
    # A person's token outlives the launch, so it is never taken from an address.
    given = await request.form(max_files=0) if access.asks_for_token else request.query_params
    token, page = str(given.get("token", "")).strip(), "/" + str(given.get("next", "")).lstrip("/")
    cookie = access.redeem(token)
    if cookie is None:
        values = {"title": "Not signed in", "message": access.refusal, "next": page}
        return render(request, "failure.html", 401, sign_in=access.asks_for_token, **values)
    response = RedirectResponse(access.base + page, 303)
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, cookie, path=access.base, httponly=True, samesite="lax", secure=secure)
    return response


def _from_another_launch(request: Request) -> Response:
    return RedirectResponse(request.app.state.access.base + page_of(request), 303)


async def _asset(request: Request) -> Response:
    if not (file := _ASSETS.get(request.path_params["name"])):
        raise HTTPException(404)
    headers = {"Cache-Control": "max-age=31536000, immutable"}  # Its address holds its checksum.
    return FileResponse(file, media_type=_MEDIA_TYPES[file.suffix], headers=headers)
