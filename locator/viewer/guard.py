"""What every request passes first: host, origin, credentials and size. And every response's headers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from locator.errors import LocatorError
from locator.viewer.access import Access
from locator.viewer.failures import failure, is_for_programs
from locator.viewer.links import ASSETS

MAX_BODY = 1_000_000
COOKIE = "locator"
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With "no-referrer", our own forms would say `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # What is forgotten must not live on in a browser's cache.
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        try:
            self._check_source(request)
            self._identify(request)
            unread = [{"type": "http.request", "body": await _body(request)}]
        except HTTPException as refusal:
            return await failure(request, refusal)(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)

    def _check_source(self, request: Request) -> None:
        headers = request.headers
        host = headers.get("host", "").lower()
        found = _HOST.fullmatch(host)
        if not found or not self._access.allows_host(found["v6"] or found["name"]):
            fix = "`locator serve --allow-host NAME` adds a name." * self._access.asks_for_token
            raise HTTPException(421, f"This server does not answer to that host name. {fix}".strip())
        origin = headers.get("origin")
        # A plain connection may come from a TLS proxy.
        schemes = {"https", request.scope["scheme"]}
        foreign = origin is not None and origin.lower() not in (f"{scheme}://{host}" for scheme in schemes)
        # Another port of this host is "same-site". All that any other site may do is link here.
        embedded = (
            headers.get("sec-fetch-site") in ("same-site", "cross-site")
            and headers.get("sec-fetch-dest") != "document"
        )
        unproven = origin is None and request.method not in ("GET", "HEAD") and not is_for_programs(request)
        if foreign or embedded or unproven:
            raise HTTPException(403, "Requests from other sites are refused.")

    def _identify(self, request: Request) -> None:
        path = request.scope["path"]
        if path == "/" or path.startswith(f"{ASSETS}/"):
            return
        with reading_tokens():
            if is_for_programs(request):
                scheme, _, token = request.headers.get("authorization", "").partition(" ")
                request.state.visitor = self._access.visitor(
                    token.strip() if scheme.lower() == "bearer" else ""
                )
            else:
                request.state.visitor = self._access.visitor_with(request.cookies.get(COOKIE, ""))
        if request.state.visitor is None:
            raise HTTPException(401, self._access.refusal, {"WWW-Authenticate": "Bearer"})


@contextmanager
def reading_tokens() -> Iterator[None]:
    """The cause names a path, which is not for someone who has not been let in."""
    try:
        yield
    except (LocatorError, OSError):
        raise HTTPException(500, "The tokens cannot be read. See `locator serve token list`.") from None


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"A request may hold at most {MAX_BODY:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise too_large
    return bytes(body)
