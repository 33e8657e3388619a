"""A change for its reviewer, in Markdown: what needs an answer, what else it touches, and its brief."""

import re
from collections.abc import Sequence
from dataclasses import replace

from locator.history.results import Why
from locator.memory.model import AnchorState
from locator.render.brief import render_brief_markdown
from locator.render.check import short_diff
from locator.render.markdown import details, escaped, fenced
from locator.render.plain import clip, inert
from locator.share.results import Checked, Touched
from locator.text import counted

_LARGEST = 65_000
"""In bytes. GitHub takes 65,536 characters."""
_LENGTHS = (100, 50, 25, 12, 6, 3, 1, 0)
"""Of each list. The first that fits is taken."""
_UNFOLDED = 3
_ROWS_UNFOLDED = 5
_TEXT = 300
_REASON = 600
_PLACES = 2
_TO_MEMORIES = {
    "removed": "Deleted",
    "forgotten": "Forgotten",
    "retired": "No longer checked",
    "reworded": "Reworded",
    "verified": "Confirmed",
    "added": "New",
}
_COMMAND = re.compile(r"`([^`]+)`")


def render_comment(checked: Checked) -> str:
    """Stored text can add no HTML, image, link or mention to it."""
    drafts = ("\n\n".join(_parts(checked, most)) for most in _LENGTHS)
    return next(draft for draft in drafts if len(draft.encode(errors="replace")) <= _LARGEST)


def _parts(checked: Checked, most: int) -> list[str]:
    def having(*effects: str) -> list[Touched]:
        return [one for one in checked.touched if one.effect in effects]

    stale, nearby = having("stale"), having("nearby")
    parts = [f"### {_headline(checked, len(stale), len(nearby))}"]
    told = [_stale(one) for one in stale[:most]]
    parts += [part for one in told[:_UNFOLDED] for part in one]
    if folded := [part for one in told[_UNFOLDED:] for part in one]:
        parts += details(f"{len(told) - _UNFOLDED} more to confirm", folded)
    parts += _left_out(len(stale) - most, checked.base)
    for heading, some in (
        ("What it does to recorded decisions", having(*_TO_MEMORIES)),
        ("It edits the code of these, and the check passes", having("edited")),
    ):
        rows = [_row(one) for one in some[:most]]
        parts += [f"#### {heading}", "\n".join(rows[:_ROWS_UNFOLDED])] * bool(rows)
        if rest := rows[_ROWS_UNFOLDED:]:
            parts += details(f"{len(rest)} more", ["\n".join(rest)])
        parts += _left_out(len(some) - most, checked.base)
    if nearby:
        rows = ["\n".join(map(_row, nearby[:most])), *_left_out(len(nearby) - most, checked.base)]
        parts += details(f"{counted(len(nearby), 'decision')} on other lines of the files it edits", rows)
    if len(checked.problems) > sum(len(one.anchors) for one in stale):
        parts.append("The code index is missing or stale: `locator index` brings it up to date.")
    return [*parts, *_brief(checked.story, most)]


def _brief(story: Why | None, most: int) -> list[str]:
    if not (story and (brief := story.brief)):
        return []
    shorter = replace(brief, conversations=brief.conversations[:most], decisions=())
    told = [f"**How it came about.** {render_brief_markdown(story, shorter)}"] if most else []
    rest = f"Not all conversations fit here. `locator why {story.target} --format markdown` tells all."
    return ["---", *told, *[rest] * (len(brief.conversations) > most)]


def _headline(checked: Checked, stale: int, nearby: int) -> str:
    if stale:
        return f"locator: the code has changed under {counted(stale, 'recorded decision')}"
    if not checked.base:
        return "locator: every recorded decision matches its code"
    if touched := len(checked.touched) - nearby:
        return f"locator: this change touches {counted(touched, 'recorded decision')}"
    return f"locator: this change touches {'the lines of ' * bool(nearby)}no recorded decision"


def _stale(one: Touched) -> list[str]:
    changes = (f"{_place(a)} {'is gone' if a.status == 'gone' else 'has changed'}" for a in one.anchors)
    parts = [f"#### {_statement(one)}", *[_reason(one)] * bool(one.why)]
    parts.append(f"{_some(list(changes))}.")
    diffs = [fenced(short_diff(anchor.diff), "diff") for anchor in one.anchors[:_PLACES] if anchor.diff]
    steps = "\n".join(f"- {_step(step)}" for step in one.advice)
    return [*parts, *(details("What changed", diffs) if diffs else []), steps]


def _row(one: Touched) -> str:
    label = f"**{_TO_MEMORIES[one.effect]}:** " if one.effect in _TO_MEMORIES else ""
    is_stale = one.effect in ("edited", "nearby") and any(anchor.stale for anchor in one.anchors)
    where = _some([_place(anchor) for anchor in one.anchors]) + ", stale before this change" * is_stale
    lines = [label + _statement(one) + f" ({where})" * bool(where), *[_reason(one)] * bool(one.why)]
    lines += [f"It said: {escaped(clip(one.earlier, _TEXT + _REASON))}"] * bool(one.earlier)
    if is_stale or one.effect == "edited":
        lines += [_step(step) for step in one.advice if "memory verify" in step]
    return "- " + "\\\n  ".join(lines)


def _statement(one: Touched) -> str:
    if one.text:
        return f"{escaped(one.kind.capitalize())}: " * (one.kind != "decision") + escaped(
            clip(one.text, _TEXT)
        )
    why_not = "" if one.effect == "forgotten" else ", which is not committed and so is not quoted"
    return f"Memory {_code(one.memory[:8])}{why_not}"


def _reason(one: Touched) -> str:
    return f"Why: {escaped(clip(one.why, _REASON))}"


def _place(anchor: AnchorState) -> str:
    if not anchor.path:
        return "Its code"
    where = _code(f"{anchor.path}:{anchor.start_line}")
    return f"{_code(anchor.symbol)} at {where}" if anchor.symbol else where


def _some(places: Sequence[str]) -> str:
    return "; ".join(places[:_PLACES]) + f"; and {len(places) - _PLACES} more" * (len(places) > _PLACES)


def _step(step: str) -> str:
    """Its commands are left exactly as they must be typed."""
    pieces = _COMMAND.split(step)
    return "".join(_code(one) if at % 2 else _spaced(one) for at, one in enumerate(pieces))


def _spaced(words: str) -> str:
    return " " * words.startswith(" ") + escaped(words) + " " * words.endswith(" ")


def _code(text: str) -> str:
    return "`" + clip(inert(text), _TEXT).replace("`", "'") + "`"


def _left_out(count: int, base: str) -> list[str]:
    command = "locator check --no-index --explain --json" + f" --base {base[:12]}" * bool(base)
    return [f"{count:,} more do not fit here. `{command}` lists all."] * (count > 0)
