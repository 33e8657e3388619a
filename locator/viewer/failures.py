"""A failure as JSON for programs, and as a page for people."""

from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from locator.errors import Ambiguous, LocatorError
from locator.memory.storing.version_check import VersionChanged
from locator.text import storable
from locator.viewer.access import PAGES
from locator.viewer.links import MCP, Links
from locator.viewer.server_paths import without_paths
from locator.viewer.templating import render

_TITLES = {400: "That did not work", 404: "Not found", 500: "Something went wrong"}


def is_for_programs(request: Request) -> bool:
    return str(request.scope["path"]).startswith(("/api/", MCP))


def told(request: Request, error: Exception | str) -> str:
    """An error in words. A team server names none of its folders."""
    state = request.app.state
    return without_paths(state.project.workspace, str(error)) if state.is_for_team else str(error)


def failure(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, LocatorError):
        status, message = 409 if isinstance(error, VersionChanged) else 400, str(error)
    else:
        status, message = 500, f"{error}. `locator doctor` checks the store."
    if message == "Not Found":
        message = "There is nothing at this address."
    message = told(request, message)
    if is_for_programs(request):
        return JSONResponse({"error": storable(message)}, status, headers)
    if isinstance(error, Ambiguous):
        choices = [(name, what, _with_choice(request, name)) for name, what in error.choices.items()]
        return render(request, "choices.html", 300, choices=choices)
    if status == 401:
        return sign_in_page(request, page_of(request), message)
    return render(request, "failure.html", status, title=_TITLES.get(status, "Refused"), message=message)


def _with_choice(request: Request, name: str) -> str:
    to, asked = Links(request.app.state.access.base), dict(request.query_params)
    if "target" not in asked:
        return to.record(name)
    return to.page(request.scope["path"].removeprefix(to.base), **asked | {"target": name})


def sign_in_page(request: Request, page: str, message: str, *, tried: bool = False) -> Response:
    """Outside the pages' own path a browser sends no cookie, so this never says that nobody is signed in."""
    values = {"title": "Sign in", "message": message, "next": page, "resume": not tried}
    return render(
        request, "sign_in.html", 401, asks_for_token=request.app.state.access.asks_for_token, **values
    )


def page_of(request: Request) -> str:
    """The page that a request is after, without the part of its address that changes with each launch."""
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if request.method == "POST" or not path.startswith(PAGES):
        return "/"
    return "/" + quote(path.removeprefix(PAGES).partition("/")[2]) + f"?{query}" * bool(query)
