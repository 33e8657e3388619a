"""The answer to "why is this here?" in Markdown: a few lines for a hover, or a page."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from locator.code.results import MemoryNote
from locator.history.results import CommitStory, Conversation, Quote, Why
from locator.render.plain import clip
from locator.render.why import NONE_KNOWN, short_session
from locator.sessions.readers import display_name
from locator.sessions.results import counted
from locator_lsp.markdown import literal, prose, quoted

STALE = "the code has changed since"

_SUBJECT = 100
_HOVER_QUOTE = 280
_HOVER_MEMORIES = 3
_HOVER_OTHER_COMMITS = 2
_PARTS = {
    "introduced": "Introduced",
    "changed": "Changed",
    "reverted": "Tried and reverted",
    "removed": "Removed",
}


def brief(why: Why, reasons: Mapping[str, str]) -> str:
    """Empty when nothing is known. `reasons` has the rationale of memories, by id."""
    parts = [_memory(memory, reasons, _HOVER_QUOTE) for memory in why.memories[:_HOVER_MEMORIES]]
    commits = [commit for commit in why.commits if commit.sha or commit.sessions]
    if commits:
        main = _main_commit(commits)
        parts.append(_title(main))
        if main.sessions:
            parts += _exchange(main.sessions[0])
        elif main.body:
            parts.append(literal(clip(main.body, _HOVER_QUOTE)))
        # Those whose lines have all been replaced since are left to the page.
        others = [one for one in commits if one is not main and (one.spans or one.reverted_by)]
        shown = others[-_HOVER_OTHER_COMMITS:]
        rows = [f"- {_PARTS.get(one.part, 'Also')}: {_title(one, strong=False)}" for one in shown]
        if more := len(others) - len(shown) + why.omitted:
            rows.append(f"- and {counted(more, 'more commit')}")
        parts.append("\n".join(rows))
    return "\n\n".join(filter(None, parts))


def _main_commit(commits: Sequence[CommitStory]) -> CommitStory:
    """The one that explains most: with a conversation if any has one, and behind the most lines."""

    def weight(commit: CommitStory) -> tuple[bool, bool, int]:
        lines = sum(span.end_line - span.start_line + 1 for span in commit.spans)
        return commit.part != "reverted", bool(commit.sessions), lines

    return max(commits, key=weight)


def page(why: Why, title: str, reasons: Mapping[str, str]) -> tuple[str, list[tuple[int, Conversation]]]:
    """The Markdown, and the line from 0 at which each conversation is told."""
    parts = [f"# {literal(title)}", *(_memory(memory, reasons) for memory in why.memories)]
    conversations = []
    for commit in why.commits:
        parts.append(f"## {literal(clip(commit.subject, 2 * _SUBJECT))}")
        facts = [_PARTS.get(commit.part, ""), _byline(commit), *map(literal, commit.references)]
        facts.append(f"undone by `{commit.reverted_by[:7]}`" if commit.reverted_by else "")
        facts.append("" if commit.sessions else NONE_KNOWN)
        parts += filter(None, [" · ".join(filter(None, facts)), prose(commit.body)])
        for session in commit.sessions:
            conversations.append((sum(part.count("\n") + 2 for part in parts), session))
            agent = literal(display_name(session.agent))
            parts.append(
                f"**{agent}**, session {literal(short_session(session.id))}, {literal(session.evidence)}."
            )
            parts += [quoted(_said(turn, agent)) for turn in session.turns]
        for pointer in commit.pointers:
            named = (
                f"Its {pointer.source} names {pointer.url or pointer.id}, which is not here. {pointer.hint}"
            )
            parts.append(literal(named))
    if why.omitted:
        parts.append(f"{counted(why.omitted, 'more commit')}: `locator why --limit` shows them.")
    if not why.commits and not why.memories:
        parts.append("No commit, conversation or decision is known.")
    return "\n\n".join([*parts, *map(literal, why.notes)]) + "\n", conversations


def telling_turn(session: Conversation) -> str:
    """The id to open a conversation at: the request that led to the lines, where that is known."""
    return next((turn.id for turn in session.turns), None) or next(iter(session.evidence_turns), session.id)


def memory_label(kind: str, stale: bool) -> str:
    return f"Stale {kind}" if stale else kind.capitalize()


def day(moment: str | None) -> str:
    try:
        date = datetime.fromisoformat(moment or "")
    except ValueError:
        return ""
    return f"{date.day} {date:%b %Y}"


def _memory(memory: MemoryNote, reasons: Mapping[str, str], limit: int = 0) -> str:
    words = " — ".join(filter(None, [memory.text, reasons.get(memory.id)]))
    text = literal(clip(words, limit) if limit else words)
    return f"**{literal(memory_label(memory.kind, memory.stale))}:** {text}" + f" *({STALE})*" * memory.stale


def _title(commit: CommitStory, *, strong: bool = True) -> str:
    subject, mark = literal(clip(commit.subject, _SUBJECT)), "**" * strong
    return " · ".join(filter(None, [subject and f"{mark}{subject}{mark}", _byline(commit)]))


def _byline(commit: CommitStory) -> str:
    who = ", ".join(filter(None, [literal(clip(commit.author, _SUBJECT)), day(commit.date)]))
    return f"`{commit.sha[:7]}` · {who}" if commit.sha else ""


def _exchange(session: Conversation) -> list[str]:
    """The request, and the agent's first remark."""
    agent = literal(display_name(session.agent))
    firsts = [next((t for t in session.turns if t.role == role), None) for role in ("user", "assistant")]
    return [_said(t, agent, _HOVER_QUOTE) for t in firsts if t] or [f"{agent} {literal(session.evidence)}."]


def _said(turn: Quote, agent: str, limit: int = 0) -> str:
    words = turn.text + " …" * turn.clipped
    return f"**{'You' if turn.role == 'user' else agent}:** {literal(clip(words, limit) if limit else words)}"
