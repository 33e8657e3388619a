"""The project memory that hooks add to a conversation: at its start, for a prompt, and on anchored code."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from locator import Project
from locator.agents.events import PROMPT, TOOL, Event
from locator.agents.quoting import defused, wrapped
from locator.errors import LocatorError
from locator.identity.registry import FILE_NAME
from locator.memory.anchors.prefilter import may_have_anchors
from locator.render.anchored import render_anchored
from locator.text import read_text

if TYPE_CHECKING:
    from locator.agents.shown import Shown
    from locator.agents.touched import Touch
    from locator.memory.model import Context

_STARTED = "start"
_MOST_ANCHORED = 5
_ANCHORED_HEADING = "From locator: what was recorded about this code. Tell the user before you go against it."


def briefing(project: Project, event: Event, touches: list[Touch], shown: Shown) -> str:
    """What to add for this event, or ""."""
    if event.kind != TOOL:
        return _remembered(project, event, shown)
    opening = _remembered(project, event, shown) if event.starts_late else ""
    anchored = _anchored(project, touches, shown) if project.workspace.settings.agents.anchors else ""
    return "\n".join(filter(None, (opening, anchored)))


def _remembered(project: Project, event: Event, shown: Shown) -> str:
    settings, parts = project.workspace.settings.agents, []
    # Some agents cannot take context at a session's start, so the first prompt stands in for it.
    if settings.start_tokens and _STARTED not in shown:
        context = _context(project, "", settings.start_tokens, event)
        parts += [context] if shown.claim(_STARTED) else []
    if settings.prompt_tokens and event.kind == PROMPT and event.prompt.strip():
        context = _context(project, event.prompt, settings.prompt_tokens, event)
        told = {id for part in parts for id in part.ids}
        is_news = not context.ids or any(id not in told and f"told-{id}" not in shown for id in context.ids)
        parts += [context] if is_news else []
    for id in (id for part in parts for id in part.ids):
        shown.claim(f"told-{id}")
    shown.keep_setup(root=str(project.root), store=_store(project), per_prompt=bool(settings.prompt_tokens))
    return "\n".join(wrapped(part.text) for part in parts if part.text)


def _store(project: Project) -> str:
    return str(project.workspace.data_dir / FILE_NAME)


def _context(project: Project, query: str, tokens: int, event: Event) -> Context:
    from locator.tokens import clip_tokens, count_tokens  # noqa: PLC0415

    budget = max(0, tokens - count_tokens(wrapped("x")))
    context = project.context(query, budget=budget, session=event.session)
    return replace(context, text=clip_tokens(defused(context.text), budget))


def _anchored(project: Project, touches: list[Touch], shown: Shown) -> str:
    store, parts, room = _store(project), [], _MOST_ANCHORED
    for touch in touches:
        with suppress(LocatorError):  # The file is outside the project, or denied.
            path = project.workspace.relative(touch.path)
            if not may_have_anchors(store, str(project.root), path):
                continue
            ranges = touch.lines(read_text(Path(touch.path)))
            new = []
            for one in project.anchored(path):
                overlaps = any(one.start_line <= last and first <= one.end_line for first, last in ranges)
                if room and overlaps and shown.claim(one.id):
                    new.append(one)
                    room -= 1
            parts += [render_anchored(path, new)] if new else []
    return wrapped("\n".join(parts), _ANCHORED_HEADING) if parts else ""
