"""A conversation, commit or memory as a Markdown page."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from difflib import unified_diff
from html import unescape
from itertools import accumulate
from textwrap import shorten

from locator import Project
from locator.history.results import Conversation
from locator.render.markdown import fenced, literal, prose, quoted
from locator.render.plain import clip, day
from locator.render.speakers import heading_for
from locator.sessions.model import Block
from locator.sessions.readers import display_name
from locator.sessions.results import Passage, SessionView, TurnView
from locator.text import counted

_TURNS_EACH_SIDE = 500
_TITLE = 48
_CALL = 120
_EDIT_LINES = 30
_LETTERS_SOUGHT = 60
_LINES_IN_SIGHT = 6


@dataclass(frozen=True)
class Page:
    title: str
    markdown: str
    line: int = 0
    """Where to put the cursor, from 0."""


def telling_turn(session: Conversation) -> str:
    """The id to open a conversation at: the request that led to the lines, where that is known."""
    return next((turn.id for turn in session.turns), None) or next(iter(session.evidence_turns), session.id)


def open_page(project: Project, id: str, words: str = "") -> Page:
    passage = project.get(id, around=0)
    if passage.session is None or passage.kind not in ("turn", "session"):
        return _record(passage)
    offset = max(0, passage.offset - _TURNS_EACH_SIDE)
    view = project.session(f"{passage.agent}:{passage.session}", offset=offset, limit=2 * _TURNS_EACH_SIDE)
    return _opened_at(_replay(view, passage.id), words)


def _opened_at(page: Page, words: str) -> Page:
    """Further down in a long turn, where these words begin."""
    lines = [_letters(line) for line in page.markdown.split("\n")[page.line :]]
    found = "".join(lines).find(_letters(words)[:_LETTERS_SOUGHT])
    down = bisect_right(list(accumulate(map(len, lines))), found)
    return replace(page, line=page.line + down) if found > 0 and down > _LINES_IN_SIGHT else page


def _letters(text: str) -> str:
    """What is the same before and after it is made Markdown."""
    return "".join(filter(str.isalnum, unescape(text)))


def _record(passage: Passage) -> Page:
    title = _shortened(passage.title or f"{passage.kind.capitalize()} {passage.id[:8]}")
    facts = " · ".join(filter(None, [passage.kind, day(passage.time), passage.id]))
    return Page(title, f"# {literal(title)}\n\n{literal(facts)}\n\n{prose(passage.text)}\n")


def _replay(view: SessionView, wanted: str) -> Page:
    about = view.session
    agent, title = display_name(about.agent), _shortened(about.title) or about.short_id
    facts = [
        agent,
        day(about.started),
        f"session {about.short_id}",
        about.branch and f"branch {about.branch}",
    ]
    parts = [f"# {literal(title)}", literal(" · ".join(filter(None, facts)))]
    rest = "`locator sessions show` has them all."
    if view.offset:
        parts.append(f"*{counted(view.offset, 'earlier turn')} left out.* {rest}")
    speaker, start = "", 0
    for turn in view.turns:
        said = [text for block in turn.blocks if (text := _block(block, whole=turn.id == wanted))]
        if turn.id == wanted:
            start = len(parts)
        if said and _speaker(turn, agent, about.speaker) != speaker:
            speaker = _speaker(turn, agent, about.speaker)
            parts.append(f"## {literal(speaker)}")
        parts += said
    if later := view.total - view.offset - len(view.turns):
        parts.append(f"*{counted(later, 'later turn')} left out.* {rest}")
    line = sum(part.count("\n") + 2 for part in parts[: min(start, len(parts) - 1)])
    return Page(title, "\n\n".join(parts) + "\n", line)


def _shortened(title: str) -> str:
    """Between words, unless there are too few."""
    short = shorten(title, _TITLE, placeholder=" …")
    return short if len(short) > _TITLE // 2 else clip(title, _TITLE)


def _speaker(turn: TurnView, agent: str, person: str) -> str:
    if turn.subagent:
        return f"{agent}, to a subagent" if turn.role == "user" else f"Subagent of {agent}"
    return heading_for(person) if turn.role == "user" else agent


def _block(block: Block, *, whole: bool) -> str:
    """Tool traffic is cut short, except in the turn that was asked for."""
    if block.kind == "text":
        return prose(block.text)
    if block.kind == "thinking":
        return quoted(f"*Thinking*\n\n{prose(block.text)}") if block.text.strip() else ""
    if block.kind == "result":
        return fenced(block.text) if whole else "*That failed.*" * (block.ok is False)
    if block.kind == "edit":
        verb = "Failed to edit" if block.ok is False else "Edited"
        return f"*{verb}* {literal(block.path)}\n\n{fenced(_diff(block, whole), 'diff')}"
    if block.shell:
        return fenced(block.text if whole else clip(block.text, _CALL), "sh")
    return f"*{literal(block.tool) or 'Tool'}* {literal(block.path or clip(block.text, _CALL))}".rstrip()


def _diff(edit: Block, whole: bool) -> str:
    changes = list(unified_diff(edit.old_text.splitlines(), edit.text.splitlines(), lineterm="", n=1))[3:]
    lines = ["…" if line.startswith("@@") else line for line in changes]
    if not whole and len(lines) > _EDIT_LINES:
        lines[_EDIT_LINES:] = [f"… {counted(len(lines) - _EDIT_LINES, 'more line')}"]
    return "\n".join(lines)
