"""The brief of a range or of a conversation: one screen, and the rest folded or named with its command."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from locator.render.background import background_markdown, link
from locator.render.markdown import commented, details, escaped, labelled, literal, prose, quoted
from locator.render.plain import clip, inert, reflowed, wrapped
from locator.render.sessions import ID_LENGTH, fate_in_words
from locator.render.speakers import THINKING, speaker
from locator.search.rationale.choose import excerpt
from locator.sessions.readers import display_name
from locator.text import counted

if TYPE_CHECKING:
    from locator.code.results import MemoryNote
    from locator.history.results import Brief, CommitStory, ConversationBrief, Dropped, Quote, Why

_SCREEN = 48
"""In lines."""
_MOST_ROWS = 5
_MOST_COMMITS = 4
_WORTH_TELLING = 0.1
"""A conversation with less of the change than this gets one line."""
_TITLE = 72
_BODY = 400
_STATEMENT = 240
_LARGEST = "The largest part has no known conversation:"

Section = tuple[str, str, Sequence["Quote"]]
"""A label, our own words, and the quotes."""


def render_brief(answer: Why, brief: Brief) -> str:
    commits = {commit.sha: commit for commit in answer.commits}
    head = [wrapped("", _tally(answer, brief))]
    if central := central_commit(brief, commits):
        head += ["", wrapped("", f"{_LARGEST} {_row(central)}")]
        head += [wrapped("  ", clip(excerpt(central.body, _BODY), 2 * _BODY))] * bool(central.body)
    decisions = [wrapped(f"  {_kind(one)}: ", clip(one.text, _STATEMENT), one.id) for one in brief.decisions]
    unexplained = [f"  {_row(commits[one.sha])}  ({percent(one.share)})" for one in brief.unexplained]
    tail = [
        *_listed("Decisions that it touches:", decisions),
        *_listed("No known conversation:", unexplained),
        *(wrapped("  ", hint) for hint in _fetching(answer)),
        *["", _earlier(answer)] * bool(answer.omitted),
    ]
    told: list[str] = []
    rest = list(brief.conversations)
    while rest and (not told or rest[0].share >= _WORTH_TELLING):
        more = ["", *_conversation(rest[0], _part(rest[0]), whole=False)]
        rows = ["\n"] + [""] * min(len(rest) - 1, _MOST_ROWS)
        if told and "\n".join([*head, *told, *more, *rows, *tail]).count("\n") >= _SCREEN:
            break
        told += more
        del rest[0]
    others = [f"  {one.short_id}  {clip(one.title, _TITLE)}  ({percent(one.share)})" for one in rest]
    hint = f"All of it: locator why {answer.target} --format markdown. One commit: locator why HASH"
    listed = _listed("Also, each told by `locator sessions show ID --brief`:", others)
    return inert("\n".join([*head, *told, *listed, *tail, "", hint]))


def render_session_brief(brief: ConversationBrief) -> str:
    return inert("\n".join(_conversation(brief, _hashes(brief), whole=True)))


def render_brief_markdown(answer: Why, brief: Brief) -> str:
    """Stored text can add no HTML, image, link or mention to it."""
    commits = {commit.sha: commit for commit in answer.commits}
    parts = [escaped(_tally(answer, brief))]
    if central := central_commit(brief, commits):
        parts.append(f"{_LARGEST} {_commit_markdown(central)}")
        parts += [quoted(commented(excerpt(central.body, _BODY)))] * bool(central.body)
    for rank, one in enumerate(brief.conversations):
        about = escaped(_introduction(one, _part(one)))
        first, *others = [_markdown(section, one) for section in _topics(one)] or [[]]
        first += _markdown(_dropped(one.dropped), one)
        folded = [part for topic in others for part in topic]
        folded.append("\n".join(f"- {_commit_markdown(commits[sha])}" for sha in one.commits))
        if rank:
            parts += details(f"{clip(one.title, _TITLE)} ({percent(one.share)})", [about, *first, *folded])
        else:
            parts += [f"### {escaped(clip(one.title, 2 * _TITLE))}", about, *first]
            parts += details("More of this conversation" if others else "Its commits", folded)
    if brief.decisions:
        rows = [
            f"- **{escaped(_kind(one))}:** {escaped(one.text)} {_citation(one.id)}" for one in brief.decisions
        ]
        parts += ["### Decisions that it touches", *_folded_rows(rows)]
    if brief.unexplained:
        rows = [_unexplained_markdown(commits[one.sha], one.share) for one in brief.unexplained]
        parts += ["### No known conversation", *_folded_rows(rows), *map(escaped, _fetching(answer))]
    return "\n\n".join(parts + [escaped(_earlier(answer))] * bool(answer.omitted))


def render_brief_page(answer: Why, brief: Brief, title: str) -> tuple[str, list[tuple[int, str]]]:
    """For an editor, so without HTML. Also each conversation's line from 0, and an id that opens it."""
    commits = {commit.sha: commit for commit in answer.commits}
    parts, conversations = [f"# {literal(title)}", literal(_tally(answer, brief))], []
    if central := central_commit(brief, commits):
        parts.append(f"{_LARGEST} {_commit_markdown(central, literal)}")
        parts += [quoted(prose(excerpt(central.body, _BODY)))] * bool(central.body)
    if brief.decisions:
        rows = [f"- **{literal(_kind(one))}:** {literal(one.text)}" for one in brief.decisions]
        parts += ["## Decisions that it touches", "\n".join(rows)]
    for one in brief.conversations:
        sections = [section for topic in _topics(one) for section in topic] + _dropped(one.dropped)
        start = next((quote.id for _, _, quotes in sections for quote in quotes), one.id)
        conversations.append((sum(part.count("\n") + 2 for part in parts), start))
        parts += [
            f"## {literal(clip(one.title, _TITLE)) or 'Untitled'}",
            literal(_introduction(one, _part(one))),
        ]
        for label, words, quotes in sections:
            said = [
                labelled(f"*{literal(who)}:*", what, prose) for _, who, what in _said(quotes, one.speaker)
            ]
            parts += [f"**{label}** {literal(words)}".rstrip(), quoted("\n\n".join(said))] * bool(said)
    if brief.unexplained:
        rows = [
            f"- {_commit_markdown(commits[one.sha], literal)} · {percent(one.share)}"
            for one in brief.unexplained
        ]
        parts += ["## No known conversation", "\n".join(rows), *map(literal, _fetching(answer))]
    notes = [_earlier(answer)] * bool(answer.omitted) + answer.notes
    return "\n\n".join([*parts, *map(literal, notes)]) + "\n", conversations


def _topics(one: ConversationBrief) -> list[list[Section]]:
    decided = "Decided" if one.files else "Answered"
    return [[("Asked", "", topic.asked), (decided, "", topic.decided)] for topic in one.topics]


def _dropped(dropped: Sequence[Dropped]) -> list[Section]:
    return [
        ("Dropped", f"{', '.join(one.files)}: {fate_in_words(one.fate)}" if one.fate else "", one.quotes)
        for one in dropped
    ]


def _said(quotes: Sequence[Quote], person: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each turn's id and speaker, and its passages."""
    for (id, kind, role), group in groupby(quotes, lambda quote: (quote.id, quote.kind, quote.role)):
        passages = [quote.text + " …" * quote.clipped for quote in group]
        passages[0] = THINKING * (kind == "thinking") + passages[0]
        yield id, "plan" if kind == "plan" else speaker(role, person), passages


def _conversation(one: ConversationBrief, part: str, *, whole: bool) -> list[str]:
    topics, dropped = (_topics(one), one.dropped) if whole else (_topics(one)[:1], one.dropped[:1])
    lines = [clip(one.title, 100) or "Untitled", wrapped("  ", _introduction(one, part))]
    for rank, sections in enumerate([*topics, _dropped(dropped)]):
        lines += [""] * bool(whole and rank and sections)
        for label, words, quotes in sections:
            rows = [(" ".join(words.split()), "")] * bool(words)
            rows += [
                (f"{who}: {reflowed(' '.join(what))}", id) for id, who, what in _said(quotes, one.speaker)
            ]
            for at, (text, id) in enumerate(rows):
                lines.append(wrapped(f"  {'' if at else label:8}", text, id))
    if len(topics) < len(one.topics) or len(dropped) < len(one.dropped):
        lines.append(f"  More    locator sessions show {one.short_id} --brief")
    return lines


def _markdown(sections: Sequence[Section], one: ConversationBrief) -> list[str]:
    parts = []
    person = "user" if one.speaker == "you" else one.speaker  # Others will read it.
    for label, words, quotes in sections:
        said = [
            labelled(f"*{escaped(who)}* {_citation(id)}:", passages, commented)
            for id, who, passages in _said(quotes, person)
        ]
        parts += [f"**{label}** {escaped(words)}".rstrip(), quoted("\n\n".join(said))] * bool(said)
    return parts


def _tally(answer: Why, brief: Brief) -> str:
    size = f"{counted(brief.files, 'file')}, +{brief.added:,} -{brief.removed:,}"
    known = len(answer.commits) - len(brief.unexplained)
    return (
        f"{counted(len(answer.commits), 'commit')} in {answer.target} ({size}), "
        f"{known} with a known conversation."
    )


def central_commit(brief: Brief, commits: dict[str | None, CommitStory]) -> CommitStory | None:
    """The one that outweighs every conversation, if there is one."""
    best = max((one.share for one in brief.conversations), default=0)
    return next((commits[one.sha] for one in brief.unexplained if one.share > best), None)


def _introduction(one: ConversationBrief, part: str) -> str:
    where = f"Most in {one.files[0]}." if one.files else ""
    return f"{display_name(one.agent)}, session {one.short_id}{part}. {where}".rstrip()


def _part(one: ConversationBrief) -> str:
    return f", {percent(one.share)} of the change{_hashes(one)}"


def _hashes(one: ConversationBrief) -> str:
    named = ", ".join(sha[:7] for sha in one.commits[:_MOST_COMMITS])
    more = len(one.commits) - _MOST_COMMITS
    return f", in {named}" * bool(named) + f" and {more} more" * (more > 0)


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def _kind(memory: MemoryNote) -> str:
    return memory.kind + " (stale)" * memory.stale


def _earlier(answer: Why) -> str:
    return f"{counted(answer.omitted, 'earlier commit')} left out; raise --limit to take in all."


def _fetching(answer: Why) -> list[str]:
    named = [commit.pointers[0] for commit in answer.commits if commit.pointers and not commit.sessions]
    hint = next((pointer.hint for pointer in named if pointer.hint), "")
    said = f"{len(named)} of them name{'s' * (len(named) == 1)} a conversation that is not here. {hint}"
    return [said.rstrip()] * bool(named)


def _row(commit: CommitStory) -> str:
    return f"{(commit.sha or '')[:7]}  {clip(commit.subject, _TITLE)}"


def _listed(heading: str, rows: Sequence[str]) -> list[str]:
    more = len(rows) - _MOST_ROWS
    return ["", heading, *rows[:_MOST_ROWS], *[f"  and {more} more"] * (more > 0)] if rows else []


def _commit_markdown(commit: CommitStory, escape: Callable[[str], str] = escaped) -> str:
    short = (commit.sha or "")[:7]
    return f"{link(f'`{short}`', commit.url)} {escape(clip(commit.subject, 200))}"


def _unexplained_markdown(commit: CommitStory, share: float) -> str:
    facts = [percent(share), *background_markdown(commit, escaped, alone=False)]
    facts += [escaped(f"credits {', '.join(commit.assisted_by)}")] * bool(commit.assisted_by)
    return f"- {_commit_markdown(commit)} · {' · '.join(facts)}"


def _citation(id: str) -> str:
    return f"(`locator get {id[:ID_LENGTH]}`)"


def _folded_rows(rows: Sequence[str]) -> list[str]:
    rest = rows[_MOST_ROWS:]
    return ["\n".join(rows[:_MOST_ROWS]), *(details(f"{len(rest)} more", ["\n".join(rest)]) if rest else [])]
