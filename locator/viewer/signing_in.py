"""Trading a token for a cookie, so that no page's address holds it; and giving the cookie up."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from locator.viewer.access import Access
from locator.viewer.failures import sign_in_page
from locator.viewer.guard import COOKIE, reading_tokens
from locator.viewer.templating import render


async def sign_in(request: Request) -> Response:
    access: Access = request.app.state.access
    # A person's token outlives the launch, so it is never taken from an address.
    given = await request.form(max_files=0) if access.asks_for_token else request.query_params
    token, page = str(given.get("token", "")).strip(), "/" + str(given.get("next", "")).lstrip("/")
    with reading_tokens():
        cookie = access.sign_in(token)
    if cookie is None:
        cause = "That token is unknown or revoked. " * bool(token and access.asks_for_token)
        return sign_in_page(request, page, cause + access.refusal, tried=bool(token))
    response = RedirectResponse(access.base + page, 303)
    # Behind a TLS proxy, only the origin tells.
    secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, cookie, path=access.base, httponly=True, samesite="lax", secure=secure)
    return response


async def sign_out(request: Request) -> Response:
    access: Access = request.app.state.access
    access.sign_out(request.cookies.get(COOKIE, ""))
    request.state.visitor = None
    again = "Your token" if access.asks_for_token else "The link that `locator view` printed"
    values = {"title": "Signed out", "message": f"{again} signs you in again.", "next": "/", "resume": False}
    response = render(request, "sign_in.html", asks_for_token=access.asks_for_token, **values)
    response.delete_cookie(COOKIE, path=access.base, httponly=True)
    return response


async def signed_in(request: Request) -> Response:
    """Only someone who is gets past the guard."""
    return Response(status_code=204)


ROUTES = [Route("/sign-out", sign_out, methods=["POST"]), Route("/signed-in", signed_in)]
