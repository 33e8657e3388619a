"""One search over code, conversations, commits and memory."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from locator.code.chunking import KINDS as CODE_KINDS
from locator.code.results import LINE_MODES, MODES
from locator.errors import LocatorError
from locator.memory.kinds import KINDS as MEMORY_KINDS
from locator.render.code import grouped
from locator.search.words import query_terms
from locator.sessions.readers import AGENTS
from locator.viewer.markup import highlighted
from locator.viewer.pages.common import project_of
from locator.viewer.templating import render

_SCOPES = {
    "": ("path",),
    "code": ("path", "lang", "kind", "mode"),
    "conversations": ("path", "agent", "since"),
    "commits": ("path", "since"),
    "memory": ("path", "since"),
}
"""Each with the filters that it takes."""
_RECALLED = {"": (), "conversations": ("turn",), "commits": ("commit",), "memory": ("memory", "section")}
_MIXED_RESULTS = 8
_RESULTS = 25
_LINES = 500
_ON_THE_FRONT_PAGE = 6


def search(request: Request) -> Response:
    project, asked = project_of(request), request.query_params
    query, scope = asked.get("q", "").strip(), asked.get("in", "")
    if scope not in _SCOPES:
        raise LocatorError(f"Cannot search in {scope!r}. Choose from {', '.join(filter(None, _SCOPES))}.")
    filters = {name: asked.get(name, "").strip() for name in _SCOPES[scope]}
    values: dict[str, object] = {"query": query, "scope": scope, "scopes": _SCOPES, "filters": filters}
    values |= {"code_kinds": CODE_KINDS, "memory_kinds": MEMORY_KINDS, "agents": AGENTS, "modes": LINE_MODES}
    if not query:
        recent = project.sessions(limit=_ON_THE_FRONT_PAGE)
        memories, waiting = project.memories(limit=_ON_THE_FRONT_PAGE), len(project.review().proposals)
        return render(request, "home.html", recent=recent, memories=memories, waiting=waiting, **values)

    def listed(name: str) -> list[str]:
        return [filters[name]] if filters.get(name) else []

    wanted, k = frozenset(query_terms(query)), _RESULTS if scope else _MIXED_RESULTS
    code = recalled = None
    notes, problem = [], ""
    try:
        if scope in ("", "code"):
            mode = filters.get("mode") or MODES[0]
            found = project.locate(
                asked["q"],
                k=_LINES if mode in LINE_MODES else k,
                paths=listed("path"),
                langs=listed("lang"),
                kinds=listed("kind"),
                mode=mode,
            )
            code = [(hit, highlighted(hit.path, hit.snippet, wanted)) for hit in grouped(found)]
            notes += found.notes
        if scope in _RECALLED:
            since, file = filters.get("since") or None, filters["path"] or None
            answer = project.recall(
                query, k=k, kinds=_RECALLED[scope], agents=listed("agent"), since=since, file=file
            )
            recalled = answer.results
            notes += answer.notes
    except LocatorError as error:
        problem = str(error)
    values |= {"code": code, "recalled": recalled, "wanted": wanted, "notes": list(dict.fromkeys(notes))}
    return render(request, "search.html", 400 if problem else 200, problem=problem, **values)


ROUTES = [Route("/", search)]
