"""`why` as text for a terminal or an agent, and as Markdown for a pull request or a hover."""

from __future__ import annotations

import re
import textwrap
from datetime import datetime
from typing import TYPE_CHECKING

from locator.render.plain import clip
from locator.sessions.readers import display_name

if TYPE_CHECKING:
    from locator.history.results import CommitStory, Conversation, Pointer, Quote, Why

NONE_KNOWN = "No conversation is known."
_WIDTH = 100
_SUBJECT = 200
_BODY = 600
_BODY_IN_A_LIST = 240
_SESSIONS = 3
_FILES = 5
_SHORT_ID = 8
_SPEAKERS = {"request": "you:", "plan": "plan:", "remark": "agent:"}
_HEADINGS = {"request": "Request", "plan": "Plan", "remark": "Agent"}
_PARTS = {
    "introduced": "Introduced by",
    "changed": "Changed by",
    "reverted": "Tried in",
    "removed": "Removed by",
}
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]|^[#+=-]")


def render_why(answer: Why) -> str:
    """For people and agents alike. Each quote ends with the command that opens it."""
    parts = ["\n".join(_commit_text(commit, answer)) for commit in answer.commits]
    if answer.kind == "range" and answer.commits:
        parts.insert(0, _tally(answer))
        if unknown := [commit for commit in answer.commits if not commit.sessions]:
            parts.append("Without a known conversation: " + ", ".join(_short(c.sha) for c in unknown))
    if answer.omitted:
        parts.append(f"{_more(answer)}; raise --limit to see {'it' if answer.omitted == 1 else 'them'}.")
    for memory in answer.memories:
        stale = " (stale: the code has changed)" if memory.stale else ""
        parts.append(_wrapped(f"{memory.kind}{stale}: ", clip(memory.text, _BODY), memory.id))
    return "\n\n".join(parts) or f"No commits in {answer.target}."


def render_why_markdown(answer: Why) -> str:
    """Stored text stays text in it: it can add no markup, image, HTML or mention."""
    parts = [_escaped(_tally(answer))] if answer.kind == "range" and answer.commits else []
    apart = [c for c in answer.commits if not c.sessions and answer.kind == "range"]
    for commit in answer.commits:
        if commit not in apart:
            parts += _commit_markdown(commit, answer)
    if apart:
        rows = [f"- {_title_markdown(c)}. {_escaped(' '.join(_asides(c)))}".rstrip() for c in apart]
        parts += ["### No known conversation", "\n".join(rows)]
    if answer.omitted:
        parts.append(f"{_more(answer)}, not shown.")
    for memory in answer.memories:
        parts.append(f"**{_escaped(memory.kind)}**{' (stale)' * memory.stale}: {_escaped(memory.text)}")
    return "\n\n".join(parts) or _escaped(f"No commits in {answer.target}.")


def short_session(session_id: str) -> str:
    """Enough of an id to tell it apart. Some begin with a time, which neighbours share."""
    if re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f-]{21}", session_id):
        return session_id[:8]
    return session_id[:18] if re.fullmatch(r"[0-9a-f-]{36}", session_id) else session_id


def _commit_text(commit: CommitStory, answer: Why) -> list[str]:
    lead = f"{_PARTS[commit.part]} " if commit.part in _PARTS else ""
    if commit.sha is None:
        lines = [commit.subject + (f"  ({_extent(commit)})" if answer.kind != "line" else "")]
    else:
        lines = [f"{lead}{_short(commit.sha)}  {clip(commit.subject, _SUBJECT)}  ({_byline(commit, answer)})"]
    if commit.body:
        lines.append(_wrapped("  ", _body(commit, answer)))
    lines += [_wrapped("  ", aside) for aside in _asides(commit)]
    for session in commit.sessions[:_SESSIONS]:
        lines.append(f"  {_introduction(session)}")
        for turn in session.turns:
            lines.append(_wrapped(f"  {_SPEAKERS[turn.kind]:8}", _words(turn), turn.id))
    if rest := commit.sessions[_SESSIONS:]:
        lines.append(_wrapped("  ", "Also sessions " + ", ".join(short_session(one.id) for one in rest)))
    return lines if commit.sessions else [*lines, f"  {NONE_KNOWN}"]


def _commit_markdown(commit: CommitStory, answer: Why) -> list[str]:
    lead = f"{_PARTS[commit.part]} " if commit.part in _PARTS else ""
    parts = [f"{'###' if answer.kind == 'range' else '####'} {lead}{_title_markdown(commit)}"]
    facts = [f"{_byline(commit, answer)}."] * bool(commit.sha) + _asides(commit)
    parts += filter(None, [_escaped(" ".join(facts)), _escaped(_body(commit, answer))])
    for session in commit.sessions[:_SESSIONS]:
        parts.append(_escaped(_introduction(session)) + ("." if not session.turns else ":"))
        for turn in session.turns:
            speaker = _HEADINGS[turn.kind]
            parts.append(f"> **{speaker}:** {_escaped(_words(turn))} (`locator get {turn.id[:_SHORT_ID]}`)")
    return parts if commit.sessions else [*parts, NONE_KNOWN]


def _title_markdown(commit: CommitStory) -> str:
    subject = _escaped(clip(commit.subject, _SUBJECT))
    return f"`{_short(commit.sha)}` {subject}" if commit.sha else subject


def _byline(commit: CommitStory, answer: Why) -> str:
    day = (
        datetime.fromisoformat(commit.date)
        if re.match(r"\d{4}-", commit.date or "") and commit.date
        else None
    )
    line = clip(commit.author, _SUBJECT) + (f", {day.day} {day:%b %Y}" if day else "")
    return f"{line}; {_extent(commit)}" if commit.spans and answer.kind != "line" else line


def _extent(commit: CommitStory) -> str:
    count = sum(span.end_line - span.start_line + 1 for span in commit.spans)
    if len(commit.spans) > 3:
        return f"{count} lines"
    spans = [f"{s.start_line}" + f"-{s.end_line}" * (s.end_line > s.start_line) for s in commit.spans]
    return f"line{'s' * (count > 1)} {', '.join(spans)}"


def _body(commit: CommitStory, answer: Why) -> str:
    return clip(commit.body, _BODY if len(answer.commits) == 1 else _BODY_IN_A_LIST)


def _asides(commit: CommitStory) -> list[str]:
    asides = [f"Reverted by {_short(commit.reverted_by)}."] if commit.reverted_by else []
    if commit.files:
        more = f" and {len(commit.files) - _FILES} more" * (len(commit.files) > _FILES)
        asides.append(f"Changes {', '.join(commit.files[:_FILES])}{more}.")
    if commit.references:
        asides.append(f"See {', '.join(commit.references[:_FILES])}.")
    if commit.assisted_by and not commit.sessions:
        asides.append(f"The message credits {', '.join(commit.assisted_by)}.")
    return asides + [_pointed(pointer) for pointer in commit.pointers[:_SESSIONS]]


def _pointed(pointer: Pointer) -> str:
    return (
        f"Its {pointer.source} names {pointer.url or pointer.id}, which is not here. {pointer.hint}".strip()
    )


def _introduction(session: Conversation) -> str:
    return clip(
        f"{display_name(session.agent)}, session {short_session(session.id)}, {session.evidence}", 400
    )


def _words(turn: Quote) -> str:
    return " ".join(turn.text.split()) + (" …" if turn.clipped else "")


def _tally(answer: Why) -> str:
    count, known = len(answer.commits), sum(bool(commit.sessions) for commit in answer.commits)
    return f"{count} commit{'s' * (count != 1)} in {answer.target}, {known} with a known conversation."


def _more(answer: Why) -> str:
    which = "earlier" if answer.kind == "range" else "more"
    return f"{answer.omitted:,} {which} commit{'s' * (answer.omitted > 1)}"


def _short(sha: str | None) -> str:
    return (sha or "")[:7]


def _wrapped(lead: str, text: str, turn_id: str = "") -> str:
    indent = " " * min(len(lead), 10)
    lines = textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=lead,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines) + (f"   locator get {turn_id[:_SHORT_ID]}" if turn_id else "")


def _escaped(text: str) -> str:
    # GitHub notifies whoever follows an @, even an escaped one. A word joiner prevents it.
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split())).replace("@", "@\u2060")
