"""The JSON API. Its answers are those of the commands' `--json`."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from locator.errors import LocatorError
from locator.memory.actor import Actor
from locator.render.plain import clip, to_json
from locator.viewer.pages.common import project_of

_ERROR_LENGTH = 1000
Count = Annotated[int, Field(ge=0, le=10**9)]


class Arguments(BaseModel):
    """Only these reach `Project`: nothing that would open another folder, such as `repos`."""

    model_config = ConfigDict(extra="forbid")


class Locate(Arguments):
    query: str = ""
    k: Count = 10
    paths: list[str] = []
    langs: list[str] = []
    kinds: list[str] = []
    mode: str = "hybrid"
    like: str | None = None


class Outline(Arguments):
    path: str = ""
    budget: Count | None = None
    query: str = ""


class Refs(Arguments):
    target: str
    calls: bool = False
    tests: bool = False


class Why(Arguments):
    target: str
    question: str = ""
    limit: Count | None = None


class Recall(Arguments):
    query: str
    k: Count = 10
    kinds: list[str] = []
    agents: list[str] = []
    since: str | None = None
    file: str | None = None


class Get(Arguments):
    id: str
    around: Count = 2


class Context(Arguments):
    query: str = ""
    budget: Count = 1000


class Memories(Arguments):
    kinds: list[str] = []
    tags: list[str] = []
    status: str = "accepted"
    stale: bool = False
    offset: Count = 0
    limit: Count = 100


class Remember(Arguments):
    kind: str
    text: str
    why: str = ""
    key: str = ""
    at: list[str] = []
    tags: list[str] = []
    triggers: list[str] = []
    pin: bool = False
    version: str | None = None
    agent: Annotated[str, Field(min_length=1)] = "api"


_READING: dict[str, type[Arguments]] = {
    "locate": Locate,
    "outline": Outline,
    "refs": Refs,
    "why": Why,
    "recall": Recall,
    "get": Get,
    "context": Context,
    "memories": Memories,
    "status": Arguments,
}
_Model = TypeVar("_Model", bound=Arguments)


def _reader(name: str, model: type[Arguments]) -> Callable[[Request], Response]:
    lists = {key for key, field in model.model_fields.items() if get_origin(field.annotation) is list}

    def read(request: Request) -> Response:
        asked = request.query_params
        given = {key: asked.getlist(key) if key in lists else asked[key] for key in asked}
        return _answer(getattr(project_of(request), name)(**_checked(model, given).model_dump()))

    return read


async def _remember(request: Request) -> Response:
    visitor = request.state.visitor
    if not visitor.may_write:
        raise HTTPException(
            403, "This token only reads. `locator serve token add NAME --write` makes another."
        )
    asked = await _posted(Remember, request)
    # Always an agent's, whoever holds the token: so the review gate applies.
    actor = Actor(agent=asked.agent, person=visitor.person)
    values = asked.model_dump(exclude={"agent"})
    return _answer(await run_in_threadpool(project_of(request).remember, **values, actor=actor))


async def _locate(request: Request) -> Response:
    """For a report, which is too long for an address."""
    asked = await _posted(Locate, request)
    return _answer(await run_in_threadpool(project_of(request).locate, **asked.model_dump()))


async def _posted(model: type[_Model], request: Request) -> _Model:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send a JSON object, with `Content-Type: application/json`.")
    return _checked(model, await request.body())


def _checked(model: type[_Model], given: dict[str, Any] | bytes) -> _Model:
    try:
        return model.model_validate_json(given) if isinstance(given, bytes) else model.model_validate(given)
    except ValidationError as error:
        problems = [": ".join([*map(str, one["loc"]), one["msg"]]) for one in error.errors()]
        takes = ", ".join(model.model_fields) or "no arguments"
        raise LocatorError(f"{clip('. '.join(problems), _ERROR_LENGTH)}. It takes {takes}.") from None


def _answer(answer: object) -> Response:
    return Response(to_json(answer).encode(errors="replace"), media_type="application/json")


ROUTES = [
    *(Route(f"/{name}", _reader(name, model)) for name, model in _READING.items()),
    Route("/locate", _locate, methods=["POST"]),
    Route("/remember", _remember, methods=["POST"]),
]
