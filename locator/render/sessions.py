"""Conversations as text."""

import difflib
import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice

from locator.render.code import Style, unstyled
from locator.render.markdown import joined
from locator.render.plain import clip, day, inert
from locator.render.speakers import speaker
from locator.sessions.model import Block
from locator.sessions.readers import display_name
from locator.sessions.results import (
    Copy,
    Excerpt,
    Fate,
    Forgotten,
    Passage,
    Recalled,
    RecallHit,
    Sessions,
    SessionView,
    TurnView,
)
from locator.sessions.short_ids import short_session
from locator.text import counted

ID_LENGTH = 8
FATES = {
    "here": "still here",
    "partly": "partly still here",
    "replaced": "since replaced",
    "reverted": "since reverted",
    "never committed": "never committed on any branch here",
}
_MARGIN = 10
_HIT_WIDTH = 600
_LINE_WIDTH = 160
_TITLE_WIDTH = 70
_SUBJECT_WIDTH = 50
_BREAK = re.compile(r"\s*\n\s*|(?<= …) (?=[-*#|]+ |\d+\. )")
_FOLDED_LINES = 3
_FOLDED_DIFF = 12
_FILES_NAMED = 12
_when = partial(day, clock=True)
_FORMS = {"thinking": "thought", "call": "ran", "edit": "wrote", "result": "output"}


def render_recalled(answer: Recalled, *, style: Style = unstyled) -> str:
    return "\n\n".join(render_hit(hit, style=style) for hit in answer.results)


def render_hit(hit: RecallHit, *, style: Style = unstyled) -> str:
    marks = [mark for mark in ("stale" * hit.stale, hit.scope * (hit.scope != "project")) if mark]
    where = f"session {short_session(hit.session)}" if hit.session else ""
    origin = display_name(hit.agent or "") if hit.kind == "turn" else hit.kind
    head = style("name", _flat(", ".join(filter(None, (origin, where, _when(hit.time), *marks)))))
    lines = [f"{head}  {style('place', f'locator get {_flat(hit.id[:ID_LENGTH])}')}"]
    if hit.kind == "turn":
        lines += _exchange(hit, style)
    else:
        if hit.title and not _flat(hit.text).startswith(hit.title[: _TITLE_WIDTH // 2]):
            lines.append(style("faint", _labelled("in", _flat(hit.title, _TITLE_WIDTH))))
        # A subject or a heading has no full stop, so it would run into the next sentence.
        parts = hit.text.split("\n\n", 1) if hit.kind in ("commit", "section") else [hit.text]
        lines += [f"  {_flat(part, _HIT_WIDTH)}" for part in parts]
        lines[-1] += " …" * (hit.clipped and len(parts[-1]) < _HIT_WIDTH)
    if hit.fate:
        lines.append(_labelled("code", _flat(fate_in_words(hit.fate))))
    return "\n".join(lines)


def _exchange(hit: RecallHit, style: Style) -> Iterator[str]:
    """Each turn under its speaker. One that the heading does not cite ends in its own id."""
    for id, label, text in said_in(hit):
        cited = "" if id == hit.id else " " + style("faint", f"[{_flat(id[:ID_LENGTH])}]")
        yield _labelled(label, inert(_BREAK.sub("\n", text))) + cited


def said_in(hit: RecallHit) -> Iterator[tuple[str, str, str]]:
    """The id and speaker of each turn that is quoted, and its excerpts with a mark for each gap."""
    excerpts = hit.excerpts or [Excerpt(hit.id, hit.role, hit.block, hit.text)]
    for (id, role, block), group in groupby(excerpts, lambda one: (one.id, one.role, one.block)):
        yield id, _FORMS.get(block) or speaker(role, hit.speaker), joined(one.text for one in group)


def fate_in_words(fate: Fate) -> str:
    said = ", ".join(filter(None, (FATES[fate.state], fate.place)))
    by = "; changed by" if fate.place else " by"
    return said + f"{by} {fate.commit[:7]} {clip(fate.subject, _SUBJECT_WIDTH)}" * bool(fate.commit)


def _render_code(code: Passage, style: Style) -> str:
    name = [style("name", inert(code.title))] if code.title else []
    lines = ["  ".join([style("place", inert(code.id).replace("\n", "\ufffd")), *name])]
    width, blanks = len(str(code.end_line)), 0
    for number, line in enumerate(inert(code.text).split("\n"), code.start_line):
        blanks = 0 if line else blanks + 1
        if blanks < 3:  # A notebook has an empty line for each line of its outputs.
            lines.append(f"{style('faint', f'{number:{width}}')}  {line}".rstrip())
    return "\n".join(lines)


def render_passage(passage: Passage, *, style: Style = unstyled) -> str:
    if passage.path:
        return _render_code(passage, style)
    origin = display_name(passage.agent or "") if passage.session else passage.kind
    where = f"session {passage.session}" if passage.session else passage.id
    head = ", ".join(filter(None, (origin, where, _when(passage.time), passage.owner)))
    lines = [style("name", _flat(head))]
    if passage.title and not passage.text.startswith(passage.title[: _TITLE_WIDTH // 2]):
        lines.append(style("faint", _flat(passage.title, _LINE_WIDTH)))
    if not passage.turns:
        return "\n".join([*lines, "", inert("\n\n".join(filter(None, [passage.text, passage.diff])))])
    for turn in passage.turns:
        chosen = turn.id == passage.id
        lines += _turn(turn, passage.speaker, style, full=chosen, mark=">" if chosen else " ")
    return "\n".join(lines)


def render_sessions(answer: Sessions, *, style: Style = unstyled) -> str:
    rows = [
        (_flat(s.short_id), _flat(display_name(s.agent)), _when(s.ended), counted(s.turns, "turn"), s.title)
        for s in answer.sessions
    ]
    ids, agents, times, turns = (max((len(row[n]) for row in rows), default=0) for n in range(4))
    return "\n".join(
        f"{style('place', id.ljust(ids))}  {agent:{agents}}  {time:>{times}}  {count:>{turns}}  "
        + _flat(title, _TITLE_WIDTH)
        for id, agent, time, count, title in rows
    )


def render_session(view: SessionView, *, full: bool = False, style: Style = unstyled) -> str:
    """The digest, on the first page, and then the turns. Without `full`, tool traffic is folded."""
    about = view.session
    facts = [display_name(about.agent), f"session {about.id}", _when(about.started)]
    facts += [counted(about.turns, "turn"), about.branch and f"on {about.branch}", about.owner]
    facts += [about.forked_from and f"forked from {short_session(about.forked_from)}"]
    lines = [style("name", _flat(", ".join(filter(None, facts))))]
    if not view.offset:
        lines += [_labelled(label, inert(text)) for label, text in _digest(view) if text]
    for turn in view.turns:
        lines += _turn(turn, about.speaker, style, full=full)
    return "\n".join(lines)


def render_forgotten(answer: Forgotten) -> str:
    counts = {"session": answer.sessions, "turn": answer.turns, "other record": answer.others}
    found = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    if answer.dry_run:
        lines = [f"This affects {found}." if found else "Nothing that is stored matches."]
    else:
        lines = [
            f"Forgotten: {found}." if found else "Nothing that is stored matched. It is kept out from now on."
        ]
    if gone := [copy for copy in answer.copies if not copy.command]:
        lines += ["That includes these copies:", *(f"  {_copy(copy)}" for copy in gone)]
    if kept := [copy for copy in answer.copies if copy.command]:
        lines.append("These stay, unless you forget them too:")
        lines += [f"  {_copy(copy)}: {inert(copy.command)}" for copy in kept]
    if answer.agent_files:
        lines += ["The agents' own files still hold it, and locator never changes them:"]
        lines += [f"  {_flat(file)}" for file in answer.agent_files]
    return "\n".join(lines)


def _copy(copy: Copy) -> str:
    id = short_session(copy.id) if copy.kind == "session" else copy.id[:ID_LENGTH]
    where = "" if copy.scope == "project" else f" ({copy.scope})"
    return _flat(f"{copy.kind} {id}{where} {copy.reason}")


def _digest(view: SessionView) -> Iterator[tuple[str, str]]:
    digest = view.digest
    more = len(digest.files) - _FILES_NAMED
    yield "request", clip(digest.request, _HIT_WIDTH)
    yield "outcome", clip(digest.outcome, _HIT_WIDTH)
    yield "files", ", ".join(digest.files[:_FILES_NAMED]) + (" and more" if more > 0 else "")
    runs = []
    for run in digest.commands:
        failed = "failed" if run.runs == 1 else f"failed {run.failures} of {run.runs} runs"
        last = ", then passed" if run.ok else ""
        runs.append(run.command + (f"  ({failed}{last})" if run.failures else ""))
    yield "ran", "\n".join(runs)
    yield "commits", "\n".join(f"{commit.sha[:7]}  {commit.subject}" for commit in view.commits)
    yield "open", "\n".join(digest.left_open)


def _turn(turn: TurnView, person: str, style: Style, *, full: bool, mark: str = " ") -> list[str]:
    lines = []
    for block in turn.blocks:
        label, text = _block(block, person, full)
        if text.strip():
            said = _labelled("subagent" if turn.subagent and label == "agent" else label, inert(text))
            lines.append(said if block.kind == "text" or mark == ">" else style("faint", said))
    # An output belongs under its call.
    if lines and (turn.role != "tool" or mark == ">"):
        head = f"{mark} {_flat(turn.id[:ID_LENGTH])}  {_when(turn.time).rpartition(' ')[2]}"
        lines[:0] = ["", style("place", head)]
    return lines


def _block(block: Block, person: str, full: bool) -> tuple[str, str]:
    failed = " (failed)" if block.ok is False else ""
    if block.kind == "text":
        return speaker(block.origin, person), block.text
    if block.kind == "edit":
        changes = difflib.unified_diff(block.old_text.splitlines(), block.text.splitlines(), n=1, lineterm="")
        diff = "\n".join(line for line in islice(changes, 2, None) if not line.startswith("@@"))
        return "wrote", f"{block.path}{failed}\n{diff if full else _folded(diff, _FOLDED_DIFF)}".strip()
    text = block.text.strip("\n")
    if block.kind == "call" and not block.shell:
        text = f"{block.tool} {block.path if block.path and not full else text}"
    text = text if full else _folded(text, _FOLDED_LINES)
    if block.kind == "call":
        return ("ran" if block.shell else "tool"), text + failed
    return _FORMS[block.kind], text


def _folded(text: str, most: int) -> str:
    lines = [line for line in text.split("\n") if line.strip()]
    kept = [line if len(line) <= _LINE_WIDTH else line[:_LINE_WIDTH] + "…" for line in lines[:most]]
    return "\n".join(kept + [f"… {counted(len(lines) - most, 'more line')}"] * (len(lines) > most))


def _labelled(label: str, text: str) -> str:
    """Every line is indented, so that stored text cannot pass for a heading of ours."""
    lines = f"  {label + ': ':{_MARGIN}}" + text.replace("\n", "\n" + " " * (_MARGIN + 2))
    return "\n".join(line.rstrip() for line in lines.split("\n"))


def _flat(text: str, limit: int = 1_000) -> str:
    return inert(clip(text, limit))
