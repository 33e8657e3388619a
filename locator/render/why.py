"""`why` as text for a terminal or an agent, and as Markdown for a pull request or an editor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from locator.render.background import background_markdown, background_text, link
from locator.render.markdown import commented, escaped, joined, labelled, literal, prose, quoted
from locator.render.plain import clip, day, reflowed, wrapped
from locator.render.speakers import THINKING, heading_for, speaker
from locator.search.rationale.choose import excerpt
from locator.sessions.readers import display_name
from locator.sessions.short_ids import short_session

if TYPE_CHECKING:
    from locator.code.results import MemoryNote
    from locator.history.results import CommitStory, Conversation, Pointer, Quote, Why

NONE_KNOWN = "No conversation is known."
STALE = "the code has changed since"
_SUBJECT = 200
_BODY = 600
_BODY_IN_A_LIST = 240
_SESSIONS = 3
_FILES = 5
_SHORT_ID = 8
_HOVER_SUBJECT = 100
_HOVER_QUOTE = 280
_HOVER_MEMORIES = 3
_HOVER_OTHER_COMMITS = 2
_HEADINGS = {"request": "Request", "plan": "Plan", "remark": "Agent", "thinking": "Agent"}
_PARTS = {
    "introduced": "Introduced by",
    "changed": "Changed by",
    "reverted": "Tried in",
    "removed": "Removed by",
}
_LABELS = {
    "introduced": "Introduced",
    "changed": "Changed",
    "reverted": "Tried and reverted",
    "removed": "Removed",
}


def render_why(answer: Why) -> str:
    """For people and agents alike. Each quote ends with the command that opens it."""
    if answer.brief:
        from locator.render.brief import render_brief  # noqa: PLC0415

        return render_brief(answer, answer.brief)
    hinted: set[str] = set()
    parts = []
    for in_passing, commits in groupby(_lead_first(answer), _in_passing):
        told = ["\n".join(_commit_text(commit, answer, hinted)) for commit in commits]
        parts += ["\n".join(told)] if in_passing else told
    if answer.omitted:
        parts.append(f"{_more(answer)}; raise --limit to see {'it' if answer.omitted == 1 else 'them'}.")
    for memory in answer.memories:
        stale = " (stale: the code has changed)" if memory.stale else ""
        said = clip(memory.text, _BODY) + f"\nWhy: {clip(memory.why, _BODY)}" * bool(memory.why)
        parts.append(wrapped(f"{memory.kind}{stale}: ", said, memory.id))
    return "\n\n".join(parts) or f"No commits in {answer.target}."


def render_why_markdown(answer: Why) -> str:
    """Stored text stays text in it: it can add no link, image, HTML or mention."""
    if answer.brief:
        from locator.render.brief import render_brief_markdown  # noqa: PLC0415

        return render_brief_markdown(answer, answer.brief)
    parts = [part for commit in _lead_first(answer) for part in _commit_markdown(commit, answer)]
    if answer.omitted:
        parts.append(f"{_more(answer)}, not shown.")
    for memory in answer.memories:
        parts.append(f"**{escaped(memory.kind)}**{' (stale)' * memory.stale}: {escaped(memory.text)}")
        parts += [f"Why: {escaped(memory.why)}"] * bool(memory.why)
    return "\n\n".join(parts) or escaped(f"No commits in {answer.target}.")


def render_why_hover(why: Why) -> str:
    """Empty when nothing is known."""
    parts = [_memory(memory, _HOVER_QUOTE) for memory in why.memories[:_HOVER_MEMORIES]]
    commits = [commit for commit in why.commits if commit.sha or commit.sessions]
    if commits:
        main = max(commits, key=_weight)
        parts.append(_title(main))
        if main.sessions:
            parts += _exchange(main.sessions[0])
        elif main.body:
            parts.append(prose(_gist(main.body, _HOVER_QUOTE)))
        parts += background_markdown(main, literal, alone=False)
        # Those whose lines have all been replaced since are left to the page.
        others = [
            one for one in commits if one is not main and (one.spans or one.reverted_by or one.cosmetic)
        ]
        shown = others[-_HOVER_OTHER_COMMITS:]
        rows = [f"- {_label(one) or 'Also'}: {_title(one, strong=False)}" for one in shown]
        if more := len(others) - len(shown) + why.omitted:
            rows.append(f"- and {_commits(more, 'more')}")
        parts.append("\n".join(rows))
    return "\n\n".join(filter(None, parts))


def render_why_page(why: Why, title: str) -> tuple[str, list[tuple[int, Conversation]]]:
    """The Markdown, and the line from 0 at which each conversation is told."""
    parts = [f"# {literal(title)}", *[f"*{literal(why.question)}*"] * bool(why.question)]
    parts += [_memory(memory) for memory in why.memories]
    conversations = []
    for commit in _lead_first(why) if why.question else why.commits:
        parts.append(f"## {literal(clip(commit.subject, _SUBJECT))}")
        facts = [_label(commit), _credit(commit)]
        facts.append(f"undone by `{commit.reverted_by[:7]}`" if commit.reverted_by else "")
        facts.append("" if commit.sessions else NONE_KNOWN)
        parts += filter(None, [" · ".join(filter(None, facts)), prose(commit.body)])
        for session in commit.sessions:
            conversations.append((sum(part.count("\n") + 2 for part in parts), session))
            agent = literal(display_name(session.agent))
            parts.append(
                f"**{agent}**, session {literal(short_session(session.id))}, {literal(session.evidence)}."
            )
            parts += [quoted(_said(turn, session)) for turn in _by_turn(session)]
        parts += background_markdown(commit, literal, alone=True)
        parts += [literal(_pointed(pointer)) for pointer in worth_fetching(commit)]
    if why.omitted:
        parts.append(f"{_commits(why.omitted, 'more')}: `locator why --limit` shows them.")
    if not why.commits and not why.memories:
        parts.append("No commit, conversation or decision is known.")
    return "\n\n".join([*parts, *map(literal, why.notes)]) + "\n", conversations


def memory_label(kind: str, stale: bool) -> str:
    return f"Stale {kind}" if stale else kind.capitalize()


def _lead_first(answer: Why) -> list[CommitStory]:
    return [commit for _, commit in sorted(enumerate(answer.commits), key=lambda one: one[0] != answer.lead)]


def _commit_text(commit: CommitStory, answer: Why, hinted: set[str]) -> list[str]:
    """`hinted` has the hints about fetching that were given already."""
    lead = _lead(commit)
    if commit.sha is None:
        lines = [commit.subject + (f"  ({_extent(commit)})" if answer.kind != "line" else "")]
    else:
        lines = [f"{lead}{_short(commit.sha)}  {clip(commit.subject, _SUBJECT)}  ({_byline(commit, answer)})"]
    if _in_passing(commit):
        return lines
    for session in commit.sessions[:_SESSIONS]:
        lines.append(f"  {_introduction(session)}")
        turns = list(_by_turn(session))
        start = _start_of_the_reason(turns)
        said = [wrapped(f"  {_who(turn, session) + ': ':8}", _words(turn), turn.id) for turn in turns]
        lines += [*said[start:], *(["  Earlier in that session:", *said[:start]] if start else [])]
    if rest := commit.sessions[_SESSIONS:]:
        lines.append(wrapped("  ", "Also sessions " + ", ".join(short_session(one.id) for one in rest)))
    if commit.body:
        lines.append(wrapped("  commit: " if commit.sessions else "  ", reflowed(_body(commit, answer))))
    background = background_text(commit, alone=_leads(commit, answer))
    lines += [wrapped("  ", aside) for aside in [*background, *_asides(commit, hinted)]]
    return lines if commit.sessions else [*lines, f"  {NONE_KNOWN}"]


def _commit_markdown(commit: CommitStory, answer: Why) -> list[str]:
    if _in_passing(commit):
        return [f"{_lead(commit)}{_title_markdown(commit)}"]
    parts = [f"#### {_lead(commit)}{_title_markdown(commit)}"]
    facts = [f"{_byline(commit, answer)}."] * bool(commit.sha) + _asides(commit)
    parts += filter(None, [escaped(" ".join(facts)), commented(_body(commit, answer))])
    for session in commit.sessions[:_SESSIONS]:
        parts.append(escaped(_introduction(session)) + ("." if not session.turns else ":"))
        for turn in _by_turn(session):
            label = f"**{_HEADINGS[turn.kind]}** (`locator get {turn.id[:_SHORT_ID]}`):"
            words = THINKING * (turn.kind == "thinking") + turn.text + " …" * turn.clipped
            parts.append(quoted(labelled(label, [words], commented)))
    parts += background_markdown(commit, escaped, alone=_leads(commit, answer))
    return parts if commit.sessions else [*parts, NONE_KNOWN]


def _in_passing(commit: CommitStory) -> bool:
    return bool(commit.cosmetic) and not commit.sessions


def _lead(commit: CommitStory) -> str:
    if commit.cosmetic:
        return f"Later, {commit.cosmetic} changed in "
    return f"{_PARTS[commit.part]} " if commit.part in _PARTS else ""


def _label(commit: CommitStory) -> str:
    return f"Changed {commit.cosmetic}" if commit.cosmetic else _LABELS.get(commit.part, "")


def _leads(commit: CommitStory, answer: Why) -> bool:
    return len(answer.commits) == 1 or (answer.lead is not None and commit is answer.commits[answer.lead])


def _title_markdown(commit: CommitStory) -> str:
    subject = escaped(clip(commit.subject, _SUBJECT))
    return f"{link(f'`{_short(commit.sha)}`', commit.url)} {subject}" if commit.sha else subject


def _byline(commit: CommitStory, answer: Why) -> str:
    line = _author(commit)
    return f"{line}; {_extent(commit)}" if commit.spans and answer.kind != "line" else line


def _author(commit: CommitStory) -> str:
    return ", ".join(filter(None, [clip(commit.author, _SUBJECT), day(commit.date)]))


def _extent(commit: CommitStory) -> str:
    count = _line_count(commit)
    if len(commit.spans) > 3:
        return f"{count} lines"
    spans = [f"{s.start_line}" + f"-{s.end_line}" * (s.end_line > s.start_line) for s in commit.spans]
    return f"line{'s' * (count > 1)} {', '.join(spans)}"


def _body(commit: CommitStory, answer: Why) -> str:
    room = _BODY if _leads(commit, answer) else _BODY_IN_A_LIST
    return _gist(commit.body, room, answer.question)


def _gist(text: str, room: int, question: str = "") -> str:
    """Whole sentences, where they fit."""
    chosen = excerpt(text, room, question, joined) or text
    chosen += " …" * (not text.endswith(chosen[-20:]))
    return chosen if len(chosen) <= 2 * room else clip(chosen, 2 * room)


def _asides(commit: CommitStory, hinted: set[str] | None = None) -> list[str]:
    asides = [f"Reverted by {_short(commit.reverted_by)}."] if commit.reverted_by else []
    if commit.files:
        count = max(commit.file_count, len(commit.files))
        more = f" and {count - _FILES:,} more" * (count > _FILES)
        asides.append(f"Changes {', '.join(commit.files[:_FILES])}{more}.")
    if commit.assisted_by and not commit.sessions:
        asides.append(f"The message credits {', '.join(commit.assisted_by)}.")
    hinted = set() if hinted is None else hinted
    for pointer in worth_fetching(commit)[:_SESSIONS]:
        asides.append(_pointed(replace(pointer, hint="") if pointer.hint in hinted else pointer))
        hinted.add(pointer.hint)
    return asides


def worth_fetching(commit: CommitStory) -> tuple[Pointer, ...]:
    """None, where the conversations that we hold wrote most of the lines."""
    written = sum(span.end_line - span.start_line + 1 for one in commit.sessions for span in one.spans)
    return () if 2 * written > _line_count(commit) else commit.pointers


def _pointed(pointer: Pointer) -> str:
    return (
        f"Its {pointer.source} names {pointer.url or pointer.id}, which is not here. {pointer.hint}".strip()
    )


def _introduction(session: Conversation) -> str:
    return clip(
        f"{display_name(session.agent)}, session {short_session(session.id)}, {session.evidence}", 400
    )


def _by_turn(session: Conversation) -> Iterator[Quote]:
    """The passages of one turn as one quote."""
    for _, group in groupby(session.turns, lambda quote: (quote.id, quote.kind)):
        quotes = list(group)
        text, score = joined(quote.text for quote in quotes), max(quote.score for quote in quotes)
        yield replace(quotes[0], text=text, score=score)


def _start_of_the_reason(turns: Sequence[Quote]) -> int:
    """The likeliest turn, or the one that it replies to."""
    best = max(range(len(turns)), key=lambda at: turns[at].score, default=0)
    return best - 1 if best == 1 or (best and turns[best - 1].kind == "request") else best


def _who(turn: Quote, session: Conversation) -> str:
    return {"request": speaker("user", session.speaker), "plan": "plan"}.get(turn.kind, "agent")


def _words(turn: Quote) -> str:
    return THINKING * (turn.kind == "thinking") + reflowed(turn.text) + (" …" if turn.clipped else "")


def _more(answer: Why) -> str:
    return _commits(answer.omitted, "earlier" if answer.kind == "range" else "more")


def _commits(count: int, which: str) -> str:
    return f"{count:,} {which} commit{'s' * (count > 1)}"


def _short(sha: str | None) -> str:
    return (sha or "")[:7]


def _weight(commit: CommitStory) -> tuple[bool, bool, bool, int]:
    """The commit that explains most has a conversation if any has one, and is behind the most lines."""
    return commit.part != "reverted", not commit.cosmetic, bool(commit.sessions), _line_count(commit)


def _line_count(commit: CommitStory) -> int:
    return sum(span.end_line - span.start_line + 1 for span in commit.spans)


def _memory(memory: MemoryNote, limit: int = 0) -> str:
    passages = [_gist(one, limit) if limit else one for one in (memory.text, memory.why) if one]
    has_lines = any("\n" in one for one in passages)
    label = f"**{literal(memory_label(memory.kind, memory.stale))}:**"
    told = labelled(label, passages if has_lines else [" — ".join(passages)], prose)
    return told + (("\n\n" if "\n" in told else " ") + f"*({STALE})*") * memory.stale


def _title(commit: CommitStory, *, strong: bool = True) -> str:
    subject, mark = literal(clip(commit.subject, _HOVER_SUBJECT)), "**" * strong
    return " · ".join(filter(None, [subject and f"{mark}{subject}{mark}", _credit(commit)]))


def _credit(commit: CommitStory) -> str:
    return f"{link(f'`{commit.sha[:7]}`', commit.url)} · {literal(_author(commit))}" if commit.sha else ""


def _exchange(session: Conversation) -> list[str]:
    """The request, and the likeliest reason."""
    agent = literal(display_name(session.agent))
    ranked = sorted(session.turns, key=lambda turn: turn.score, reverse=True)
    best = [next((t for t in ranked if t.role == role), None) for role in ("user", "assistant")]
    return [_said(t, session, _HOVER_QUOTE) for t in best if t] or [f"{agent} {literal(session.evidence)}."]


def _said(turn: Quote, session: Conversation, limit: int = 0) -> str:
    words = _gist(turn.text, limit) if limit else turn.text
    words = THINKING * (turn.kind == "thinking") + words + " …" * (turn.clipped and not words.endswith("…"))
    who = heading_for(session.speaker) if turn.role == "user" else display_name(session.agent)
    return labelled(f"**{literal(who)}:**", [words], prose)
