"""The project memory that hooks add to a conversation: at its start, for a prompt, and on anchored code."""

from __future__ import annotations

import hashlib
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from locator.agents.events import COMPACT, PROMPT, TOOL, Event
from locator.agents.quoting import defused, wrapped
from locator.errors import LocatorError
from locator.workspace import Workspace

if TYPE_CHECKING:
    from locator.agents.touched import Touch
    from locator.memory.results import Context

_FOLDER = "briefed"
_KEPT_SECONDS = 30 * 86_400
_STARTED = "start"
_MOST_ANCHORED = 5
_ANCHORED_HEADING = "From locator: what was recorded about this code. Tell the user before you go against it."


class Shown:
    """What one conversation has been shown since its start or its last compaction: a file for each."""

    def __init__(self, workspace: Workspace, event: Event) -> None:
        name = hashlib.sha256(f"{event.session}\n{event.subagent}".encode(errors="replace")).hexdigest()
        self._folder = workspace.cache_dir / _FOLDER / name[:16]

    def __contains__(self, name: str) -> bool:
        return (self._folder / name).exists()

    def claim(self, name: str) -> bool:
        """True for only one of the hooks that ask, even if they run at once."""
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            (self._folder / name).touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def forget_old_conversations(workspace: Workspace) -> None:
    for folder in (workspace.cache_dir / _FOLDER).glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder)


def briefing(workspace: Workspace, event: Event, touches: list[Touch]) -> str:
    """What to add for this event, or ""."""
    shown, settings = Shown(workspace, event), workspace.settings.agents
    if event.kind == TOOL:
        return _anchored(workspace, touches, shown) if settings.anchors else ""
    if event.kind == COMPACT or event.source in ("compact", "clear"):
        shown.clear()
    if event.kind == COMPACT:
        return ""
    parts = []
    # Some agents cannot take context at a session's start, so the first prompt stands in for it.
    if settings.start_tokens and _STARTED not in shown:
        context = _context(workspace, "", settings.start_tokens, event)
        parts += [context] if shown.claim(_STARTED) else []
    if settings.prompt_tokens and event.kind == PROMPT and event.prompt.strip():
        context = _context(workspace, event.prompt, settings.prompt_tokens, event)
        told = {id for part in parts for id in part.ids}
        is_news = not context.ids or any(id not in told and f"told-{id}" not in shown for id in context.ids)
        parts += [context] if is_news else []
    for id in (id for part in parts for id in part.ids):
        shown.claim(f"told-{id}")
    return "\n".join(wrapped(part.text) for part in parts if part.text)


def _context(workspace: Workspace, query: str, tokens: int, event: Event) -> Context:
    from locator import Project
    from locator.memory.tokens import clip_tokens, count_tokens

    budget = max(0, tokens - count_tokens(wrapped("x")))
    context = Project(workspace.root).context(query, budget=budget, session=event.session)
    return replace(context, text=clip_tokens(defused(context.text), budget))


def _anchored(workspace: Workspace, touches: list[Touch], shown: Shown) -> str:
    from locator.memory.probes import may_have_anchors

    store, parts, room = str(workspace.data_dir / "memory.sqlite"), [], _MOST_ANCHORED
    for touch in touches:
        with suppress(LocatorError):  # The file is outside the project, or denied.
            path = workspace.relative(touch.path)
            if not may_have_anchors(store, str(workspace.root), path):
                continue
            from locator import Project
            from locator.render.memory import render_anchored
            from locator.text import read_text

            ranges = touch.lines(read_text(Path(touch.path)))
            new = []
            for one in Project(workspace.root).anchored(path):
                overlaps = any(one.start_line <= last and first <= one.end_line for first, last in ranges)
                if room and overlaps and shown.claim(one.id):
                    new.append(one)
                    room -= 1
            parts += [render_anchored(path, new)] if new else []
    return wrapped("\n".join(parts), _ANCHORED_HEADING) if parts else ""
