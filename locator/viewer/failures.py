"""A failure as JSON for programs, and as a page for people."""

from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from locator.errors import LocatorError
from locator.text import storable
from locator.viewer.access import PAGES
from locator.viewer.links import MCP
from locator.viewer.templating import render

_TITLES = {400: "That did not work", 401: "Not signed in", 404: "Not found", 500: "Something went wrong"}


def is_for_programs(request: Request) -> bool:
    return str(request.scope["path"]).startswith(("/api/", MCP))


def failure(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, LocatorError):
        status, message = 400, str(error)
    else:
        status, message = 500, f"{error}. `locator doctor` checks the store."
    if message == "Not Found":
        message = "There is nothing at this address."
    if is_for_programs(request):
        return JSONResponse({"error": storable(message)}, status, headers)
    sign_in = status == 401 and request.app.state.access.asks_for_token
    title = _TITLES.get(status, "Refused")
    values = {"title": title, "message": message, "sign_in": sign_in, "next": page_of(request)}
    return render(request, "failure.html", status, **values)


def page_of(request: Request) -> str:
    """The page that a request is after, without the part of its address that changes with each launch."""
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if not path.startswith(PAGES):
        return "/"
    return "/" + quote(path.removeprefix(PAGES).partition("/")[2]) + f"?{query}" * bool(query)
