"""Templates, and the small formats that they use. Every value is escaped unless `markup` made it."""

import hashlib
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path, PureWindowsPath

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from locator.history.results import Conversation, Quote
from locator.memory.results import Memory
from locator.render.brief import central_commit, percent
from locator.render.plain import clip, day, inert, local_time
from locator.render.sessions import FATES, fate_in_words, said_in
from locator.render.speakers import heading_for
from locator.render.why import worth_fetching
from locator.sessions.readers import display_name
from locator.text import counted
from locator.viewer import markup
from locator.viewer.links import ASSETS, Links

ASSET_FOLDER = Path(__file__).parent / "assets"


def render(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    visitor = getattr(request.state, "visitor", None)
    if visitor:  # To anyone else, the project's name and the pages' address stay unknown.
        state = request.app.state
        values |= {"to": Links(state.access.base), "project_name": state.project.root.name}
    html = _environment().get_template(template).render(values, visitor=visitor)
    # Characters that reorder a line could make code read otherwise than it runs.
    return HTMLResponse(inert(html.replace("\r\n", "\n")).encode(errors="replace"), status)


def compile_templates() -> None:
    for name in _environment().list_templates():
        _environment().get_template(name)


def checksum(*shown: object) -> str:
    """For a form to carry what it showed, where that has no version."""
    return hashlib.sha256(repr(shown).encode(errors="replace")).hexdigest()[:16]


def code_checksum(memory: Memory) -> str:
    return checksum(*(anchor.diff for anchor in memory.anchors))


def _is_confirmable(memory: Memory) -> bool:
    """Stale, over code that the page can show."""
    return memory.stale and all(one.status == "changed" and one.diff for one in memory.anchors if one.stale)


def _clock(time: str | None) -> str:
    return f"{moment:%H:%M}" if (moment := local_time(time)) else ""


def _duration(started: str, ended: str) -> str:
    start, end = local_time(started), local_time(ended)
    minutes = round((end - start).total_seconds() / 60) if start and end else 0
    if minutes < 90:
        return f"{max(minutes, 1)} min"
    return f"{round(minutes / 60)} h" if minutes < 48 * 60 else f"{round(minutes / (24 * 60))} days"


def _turn_of(conversation: Conversation) -> str:
    """Where a replay should open: at the edit, or else at what is quoted."""
    return next(iter([*conversation.evidence_turns, *(quote.id for quote in conversation.turns)]), "")


def _by_turn(quotes: Iterable[Quote]) -> list[list[Quote]]:
    return [list(group) for _, group in groupby(quotes, lambda quote: (quote.id, quote.kind))]


@cache
def _asset(name: str) -> str:
    return f"{ASSETS}/{name}?{zlib.crc32((ASSET_FOLDER / name).read_bytes()):08x}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"asset": _asset, "fates": FATES, "hue_count": markup.HUES}
    # A stored path that lies outside the project is absolute.
    environment.tests["inside"] = lambda path: bool(path) and not PureWindowsPath(path).anchor
    environment.tests["confirmable"] = _is_confirmable
    environment.tests["named"] = lambda owner: owner not in ("", "unknown")
    environment.tests["referable"] = lambda symbol: symbol.kind not in ("section", "code", "text")
    environment.filters |= {
        "agent": display_name,
        "by_turn": _by_turn,
        "central_commit": central_commit,
        "clip": clip,
        "clock": _clock,
        "code_checksum": code_checksum,
        "counted": counted,
        "day": day,
        "duration": _duration,
        "excerpt": markup.excerpt,
        "fate_in_words": fate_in_words,
        "heading_for": heading_for,
        "marked": markup.marked,
        "number": "{:,}".format,
        "percent": percent,
        "prose": markup.prose,
        "said_in": said_in,
        "ticks": markup.ticks,
        "turn_of": _turn_of,
        "typed": markup.typed,
        "unified": markup.unified_lines,
        "worth_fetching": worth_fetching,
    }
    return environment
