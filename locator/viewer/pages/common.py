"""What every view needs from a request."""

from collections.abc import Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException
from starlette.requests import Request

from locator import Project
from locator.errors import Ambiguous, LocatorError
from locator.viewer.links import Links

_MAX_DIGITS = 6


def project_of(request: Request) -> Project:
    project: Project = request.app.state.project
    return project


def links_of(request: Request) -> Links:
    return Links(request.app.state.access.base)


def page_number(request: Request) -> int:
    return number_in(request, "page", "a page number") or 1


def number_in(request: Request, name: str, what: str) -> int | None:
    if (given := request.query_params.get(name)) is None:
        return None
    if not (given.isascii() and given.isdigit() and len(given) <= _MAX_DIGITS and int(given)):
        raise LocatorError(f"{given!r} is not {what}.")
    return int(given)


async def sent_fields(request: Request) -> dict[str, str]:
    # Browsers send each line break of a text area as CRLF.
    return {
        name: str(value).replace("\r\n", "\n") for name, value in (await request.form(max_files=0)).items()
    }


def require_reviewer(request: Request) -> None:
    if not request.state.visitor.may_review:
        raise HTTPException(403, "The team server's pages only read. Use `locator view` on its machine.")


@contextmanager
def or_not_found() -> Iterator[None]:
    try:
        yield
    except Ambiguous:
        raise
    except LocatorError as error:
        raise HTTPException(404, str(error)) from None
