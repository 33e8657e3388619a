"""Memories as text."""

from collections.abc import Iterable, Sequence
from textwrap import indent

from locator.memory.kinds import KINDS, NARRATIVES
from locator.memory.results import AnchorState, Documents, Memory, MemoryView, Proposal, Saved
from locator.render.code import Style, unstyled
from locator.render.plain import clip, inert

GENERATED = "<!-- Written by `locator memory render`. Edits here are lost: use `locator memory edit`. -->"
_ID = 8
_LINE = 200
_DIFF_LINES = 40
_CHANGES = {
    "new": "new",
    "edit": "a change to a",
    "verify": "still holds:",
    "done": "done:",
    "retire": "retire a",
    "merge": "merge a",
    "promote": "for every project:",
    "conflict": "conflicting edit of a",
}
_HEADINGS = {"architecture": "Architecture", "soul": "Soul", "role": "Role", "goal": "Goal", "state": "State"}


def render_saved(saved: Saved) -> str:
    memory = saved.memory
    kind = f"global {memory.kind}" if memory.scope == "global" else memory.kind
    if saved.outcome == "proposed":
        what = (
            f"a change to {kind} {memory.id[:_ID]}, as"
            if saved.previous and memory.id != memory.version
            else kind
        )
        return (
            f"Proposed {what} {memory.version[:_ID]}. It waits for the user: /wrap-up, or `locator review`."
        )
    if saved.outcome == "rejected":
        return f"Rejected proposal {memory.version[:_ID]}"
    ended = {"done": "Finished", "retired": "Retired"}.get(memory.status)
    verb = ended or ("Already known:" if saved.outcome == "unchanged" else saved.outcome.capitalize())
    places = ", ".join(map(_place, memory.anchors))
    lines = [f"{verb} {kind} {memory.id[:_ID]}" + (f" at {places}" if places else "")]
    if saved.previous and saved.previous.text != memory.text:
        lines += [f"  now: {clip(memory.text, _LINE)}", f"  was: {clip(saved.previous.text, _LINE)}"]
    return inert("\n".join(lines))


def render_memories(memories: Sequence[Memory], *, style: Style = unstyled) -> str:
    lines = []
    for one in memories:
        key = f"{one.key}: " if one.key and one.key != one.kind else ""
        lines.append(f"{style('place', one.id[:_ID])}  {one.kind:9} {inert(clip(key + one.text, _LINE))}")
        if remarks := _remarks(one):
            lines.append(style("faint", f"{'':20}{inert(clip('; '.join(remarks), _LINE))}"))
    return "\n".join(lines)


def render_memory(view: MemoryView, *, style: Style = unstyled) -> str:
    one = view.memory
    head = f"{one.kind} {one.id}, {one.status}, by {one.source} ({one.owner}), {one.time[:10]}"
    parts = [style("name", inert(clip(head, _LINE))), _body(one)]
    parts += [_diff(anchor) for anchor in one.anchors if anchor.diff]
    if view.related:
        rows = (
            f"  {x.kind:8}{x.id if x.kind in ('symbol', 'file', 'session') else x.id[:_ID]}  {x.label}"
            for x in view.related
        )
        parts.append(style("name", "Related") + "\n" + inert("\n".join(rows)))
    if len(view.versions) > 1:
        rows = (
            f"  {v.version[:_ID]}  {v.time[:10]}  {v.status:10}  {v.source}  {clip(v.text, _LINE)}"
            for v in view.versions
        )
        parts.append(style("name", "Versions") + "\n" + inert("\n".join(rows)))
    return "\n\n".join(parts)


def render_proposals(proposals: Sequence[Proposal], *, style: Style = unstyled) -> str:
    return "\n\n".join(render_proposal(one, style=style) for one in proposals)


def render_proposal(proposal: Proposal, *, style: Style = unstyled) -> str:
    """In full, since a person must see all that they accept."""
    one, old = proposal.memory, proposal.current
    head = f"{_CHANGES[proposal.change]} {one.kind}, by {one.source} ({one.owner}), {one.time[:10]}"
    lines = [f"{style('place', proposal.id[:_ID])}  {style('name', inert(clip(head, _LINE)))}", _body(one)]
    if proposal.reason:
        lines.append(_labelled("because", proposal.reason))
    if old and proposal.change in ("edit", "conflict"):
        lines += [style("faint", "  It would replace:"), style("faint", indent(_body(old), "  "))]
    if old and proposal.change == "verify":
        lines += [_diff(anchor) for anchor in old.anchors if anchor.diff]
    return "\n".join(lines)


def render_documents(answer: Documents) -> str:
    lines = []
    for one in answer.documents:
        held = f"{one.sections:,} section{'s' * (one.sections != 1)}"
        state = "waits for `locator review`" if one.status == "proposed" else one.problem or held
        lines.append(f"{one.id[:_ID]}  {one.path}  ({state})")
    return inert("\n".join(lines))


def project_page(memories: Sequence[Memory]) -> str:
    """PROJECT.md: what holds now."""
    parts = [GENERATED, "# Project memory"]
    for kind in (*NARRATIVES, *(kind for kind in KINDS if kind not in NARRATIVES)):
        if own := [one for one in reversed(memories) if one.kind == kind]:
            parts.append(f"## {_HEADINGS.get(kind) or kind.capitalize() + 's'}")
            whole = kind in NARRATIVES and kind != "state"
            parts.append(_markdown(own[0].text) if whole else "\n".join(map(_entry, own)))
    return "\n\n".join(parts) + "\n"


def ledger_page(versions: Iterable[Memory]) -> str:
    """LEDGER.md: every version that once held, the latest first."""
    cells = ((v.time[:10], v.id[:_ID], v.kind, v.status, v.source, v.owner, v.text) for v in versions)
    rows = [f"| {' | '.join(map(_cell, row))} |" for row in cells]
    head = ["| Date | Memory | Kind | Status | Source | Owner | Text |", "|---" * 7 + "|"]
    return "\n\n".join([GENERATED, "# Memory ledger", "\n".join([*head, *rows])]) + "\n"


def _entry(one: Memory) -> str:
    text = (
        f"`{one.text}`" if one.kind == "command" and not set("`\n") & set(one.text) else _markdown(one.text)
    )
    lines = [f"{'[ ] ' * (one.kind == 'task')}{f'**{_markdown(one.key)}**: ' * bool(one.key)}{text}"]
    lines += [f"Why: {_markdown(one.why)}"] if one.why else []
    lines.append(f"({_markdown('; '.join([one.id[:_ID], *_remarks(one)]))})")
    return "- " + indent("\n".join(lines), "  ")[2:]


def _markdown(text: str) -> str:
    """Its own Markdown stays. HTML and images, which a viewer would run or fetch, do not."""
    return inert(text).replace("<", "&lt;").replace("![", "!\\[")


def _cell(text: str) -> str:
    return _markdown(" ".join(text.split())).replace("|", "\\|")


def _body(one: Memory) -> str:
    facts = {
        "why": one.why,
        "key": one.key if one.key != one.kind else "",
        "triggers": ", ".join(one.triggers),
        "relayed": f"the verdict was passed on by {one.relayed_by}" if one.relayed_by else "",
    }
    lines = [indent(inert(one.text), "  "), *(_labelled(name, text) for name, text in facts.items() if text)]
    return "\n".join(
        [*lines, *(f"  {inert(clip(remark, 4 * _LINE))}" for remark in _remarks(one, brief=False))]
    )


def _labelled(name: str, text: str) -> str:
    return f"  {name}: " + indent(inert(text), "    ").lstrip()


def _remarks(one: Memory, *, brief: bool = True) -> list[str]:
    runs = one.successes + one.failures
    remarks = [
        one.status * (brief and one.status != "accepted"),
        f"STALE: {one.stale_reason}" * one.stale,
        f"from the unmerged branch {one.branch}" * one.unmerged,
        *(f"at {_place(anchor)}" for anchor in one.anchors),
        "global" * (one.scope == "global"),
        "pinned" * (one.pinned and one.kind not in NARRATIVES),
        f"confidence {one.confidence:.0%}" if one.confidence is not None else "",
        f"worked {one.successes:,} of {runs:,} times" * bool(runs),
        f"by {one.source}" * (brief and not one.source.startswith("user")),
        " ".join(f"#{tag}" for tag in one.tags),
    ]
    return list(filter(None, remarks))


def _place(anchor: AnchorState) -> str:
    return f"{anchor.path}:{anchor.start_line}-{anchor.end_line} {anchor.symbol}".rstrip()


def _diff(anchor: AnchorState) -> str:
    lines = anchor.diff.split("\n")
    more = (
        [f"… {len(lines) - _DIFF_LINES:,} more lines, which --json has"] if len(lines) > _DIFF_LINES else []
    )
    return indent(inert("\n".join([*(line[:_LINE] for line in lines[:_DIFF_LINES]), *more])), "    ")
