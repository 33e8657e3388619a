"""One search over code, conversations, commits and memory."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from urllib.parse import quote

from click import unstyle
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from locator import Project
from locator.code.chunking import KINDS as CODE_KINDS
from locator.code.navigation.grep import MAX_LEFT_OUT, Pattern, compile_pattern
from locator.code.ranking.report import read_report
from locator.code.results import LINE_MODES, MODES, CodeHit
from locator.errors import LocatorError
from locator.memory.kinds import KINDS as MEMORY_KINDS
from locator.place import parse_place
from locator.render.code import grouped
from locator.search.words import MAX_QUERY_LENGTH, query_terms
from locator.sessions.readers import AGENTS
from locator.viewer.failures import told
from locator.viewer.links import Links
from locator.viewer.markup import Span, highlighted, words_with
from locator.viewer.pages.common import links_of, project_of, sent_fields
from locator.viewer.templating import checksum, render

_FILTERS = ("path", "mode", "lang", "kind", "agent", "since")
_SCOPES = {
    "": ("path", "mode"),
    "code": ("path", "mode", "lang", "kind"),
    "conversations": ("path", "agent", "since"),
    "commits": ("path", "since"),
    "memory": ("path", "agent", "since"),
}
"""Each with the filters that it offers. The others are carried along, and named where they do not apply."""
_RECALLED = {"": (), "conversations": ("turn",), "commits": ("commit",), "memory": ("memory", "section")}
_MIXED_RESULTS = 8
_RESULTS = 25
_LINES = 500
_ON_THE_FRONT_PAGE = 6
_LONGEST_IN_AN_ADDRESS = 1500
_ID = re.compile(r"[0-9a-f][0-9a-f-]{6,63}")
_RANGE = re.compile(r"([^\s:]*?)\.\.\.?([^\s:]*)")


async def submit(request: Request) -> Response:
    """The form is posted, since a report does not fit an address. Back and Reload need the results at one."""
    sent = await sent_fields(request)
    query, pasted = sent.get("q", ""), ""
    if len(quote(query, errors="replace")) > _LONGEST_IN_AN_ADDRESS:
        query, pasted = "", checksum(request.app.state.access.base, query)
        request.app.state.pasted.put(pasted, sent["q"])
    chosen = {name: sent.get(name, "").strip() for name in ("in", *_FILTERS)}
    return RedirectResponse(links_of(request).page("/", q=query, pasted=pasted, **chosen), 303)


def search(request: Request) -> Response:
    project, asked = project_of(request), request.query_params
    pasted, scope = asked.get("pasted", ""), asked.get("in", "")
    if scope not in _SCOPES:
        raise LocatorError(f"Cannot search in {scope!r}. Choose from {', '.join(filter(None, _SCOPES))}.")
    filters = {name: asked.get(name, "").strip() for name in _FILTERS}
    # Spaces count in exact text. A log's colours could not be shown in the box.
    query = (request.app.state.pasted.get(pasted) or "") if pasted else asked.get("q", "")
    query = query if filters["mode"] in LINE_MODES else unstyle(query).strip()
    values: dict[str, object] = {"query": query, "scope": scope}
    if not (query or scope or pasted or any(filters.values())):
        recent = project.sessions(limit=_ON_THE_FRONT_PAGE)
        memories, waiting = project.memories(limit=_ON_THE_FRONT_PAGE), len(project.review().proposals)
        return render(request, "home.html", recent=recent, memories=memories, waiting=waiting, **values)
    if filters["mode"] not in LINE_MODES and (page := _named(project, links_of(request), query, scope)):
        return RedirectResponse(page, 303)
    values |= {"scopes": _SCOPES, "filters": filters, "code": None, "recalled": None}
    values |= {"code_kinds": CODE_KINDS, "memory_kinds": MEMORY_KINDS, "agents": AGENTS, "modes": LINE_MODES}
    values |= {"address": {"pasted": pasted} if pasted else {"q": query}}
    problems = []
    if pasted and not query:
        problems.append("The viewer no longer holds the text that was pasted here. Paste it again.")
    wanted, k = frozenset(query_terms(query[:MAX_QUERY_LENGTH])), _RESULTS if scope else _MIXED_RESULTS
    values["wanted"] = wanted
    try:
        if query and scope in ("", "code"):
            values |= _code(project, query, filters, k, wanted)
        if query.strip() and scope in _RECALLED:
            values |= _recalled(project, query, filters, k, scope)
    except LocatorError as error:
        problems.append(told(request, error))
    return render(request, "search.html", 400 if problems else 200, problems=problems, **values)


def _named(project: Project, to: Links, query: str, scope: str) -> str | None:
    """The page of what the whole query names. Conversations and memory may be searched for such a name."""
    if scope in ("conversations", "memory") or "\n" in query or len(query) > _LONGEST_IN_AN_ADDRESS:
        return None
    with suppress(LocatorError):
        if place := parse_place(query):
            path = project.workspace.relative(place.path)
            if not project.last_version(path):
                project.read_file(path)
            return to.code(path, max(place.start, 0), place.end)
    if _ID.fullmatch(query.lower()):
        with suppress(LocatorError):  # First, since `get` would count as a use of it.
            return to.memory(project.memory(query).memory.id)
        with suppress(LocatorError):
            if not (passage := project.get(query.lower(), around=0)).path:
                return to.record(passage.id)
    # With one end known, the story's page says what is wrong with the other.
    for end in filter(None, ends.groups() if (ends := _RANGE.fullmatch(query)) else ()):
        with suppress(LocatorError):
            if project.get(f"{end}^0", around=0).kind == "commit":
                return to.why(query)
    return None


def _code(
    project: Project, query: str, filters: Mapping[str, str], k: int, wanted: frozenset[str]
) -> dict[str, object]:
    mode = filters["mode"] or MODES[0]
    paths, langs, kinds = (_listed(filters[name]) for name in ("path", "lang", "kind"))
    k = _LINES if mode in LINE_MODES else k
    found = project.locate(query, k=k, paths=paths, langs=langs, kinds=kinds, mode=mode)
    pattern = compile_pattern(query, is_regex=mode == "regex") if mode in LINE_MODES else None
    hits, lines = [], iter(found.results)
    for hit in grouped(found):
        if pattern:
            marks = tuple(_matches(pattern, islice(lines, len(hit.snippet_lines))))
        else:
            marks = words_with(wanted, hit.snippet)
        hits.append((hit, highlighted(hit.path, hit.snippet, marks)))
    return {"code": hits, "located": found, "most_counted": MAX_LEFT_OUT}


def _matches(pattern: Pattern, lines: Iterable[CodeHit]) -> Iterator[Span]:
    """In the snippet that `grouped` makes of these lines. It strips them, and a match may need the spaces."""
    offset = 0
    for line in lines:
        indent, width = len(line.snippet) - len(line.snippet.lstrip()), len(line.snippet.strip())
        for span in pattern.spans(line.snippet):
            start, end = (offset + min(max(edge - indent, 0), width) for edge in span)
            if start < end:
                yield start, end
        offset += width + 1


def _recalled(
    project: Project, query: str, filters: Mapping[str, str], k: int, scope: str
) -> dict[str, object]:
    recall = partial(
        project.recall,
        k=k,
        kinds=_RECALLED[scope],
        agents=_listed(filters["agent"]) if scope != "commits" else [],
        since=filters["since"] or None,
        paths=_listed(filters["path"]),
        counts_as_use=False,
    )
    answer = recall(query[:MAX_QUERY_LENGTH])
    cut = [f"Searched by the first {MAX_QUERY_LENGTH:,} characters."] * (len(query) > MAX_QUERY_LENGTH)
    marks: dict[str, object] = {}
    # Nobody has said most of a trace's words, though its subject may well have come up.
    if (
        not answer.results
        and "\n" in query
        and (title := read_report(query[:MAX_QUERY_LENGTH]).title.strip())
    ):
        answer, cut = recall(title), [f"Nothing matches the whole text. Searched for “{title}”."]
        marks["wanted"] = frozenset(query_terms(title))
    return {"recalled": answer.results, "recall_notes": [*cut, *answer.notes], **marks}


def _listed(value: str) -> list[str]:
    return [value] if value else []


ROUTES = [Route("/", search), Route("/search", submit, methods=["POST"])]
