"""A page of turns as a person reads it: words, edits and commits in order, with tool traffic folded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches

from locator.history.commits.lines import essence, essences
from locator.render.plain import clip
from locator.sessions.model import Block
from locator.sessions.results import SessionCommit, TurnView
from locator.viewer.markup import DiffLine, diff_lines

# A page's size is bounded by these, however much was said. Each step links to its turn in full.
_MAX_WORDS = 8_000
_MAX_TOOL_TEXT = 2_500
_MAX_DIFF_LINES = 60
_MAX_DIFF_WIDTH = 400
_MAX_SOUGHT_LINES = 400
_CONTEXT = 3
_SUMMARY = 140
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_FOLDED = ("call", "result", "thinking")


@dataclass
class Step:
    kind: str
    """A block's kind."""
    turn: TurnView
    block: Block
    text: str = ""
    output: str = ""
    diff: list[DiffLine] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    cut: str = ""
    """The id of the turn that holds more than is shown."""
    anchors: list[str] = field(default_factory=list)
    """The turns that a link to this step may name."""

    @property
    def summary(self) -> str:
        return clip(self.block.path or self.text[: 4 * _SUMMARY], _SUMMARY)


@dataclass(frozen=True)
class Sought:
    """Lines of a file, and the turn that wrote them."""

    turn: str
    path: str
    text: str


@dataclass
class Entry:
    """One step, a run of folded ones, or a commit."""

    steps: list[Step] = field(default_factory=list)
    commit: SessionCommit | None = None

    @property
    def folded(self) -> bool:
        return bool(self.steps) and self.steps[0].kind in _FOLDED

    def holds(self, turn: str) -> bool:
        return any(turn in step.anchors for step in self.steps)


def replay(
    turns: Sequence[TurnView],
    commits: Sequence[SessionCommit] = (),
    *,
    full: bool = False,
    sought: Sought | None = None,
) -> list[Entry]:
    """Each commit, oldest first, goes before the first step that came after it."""
    entries: list[Entry] = []
    waiting, steps = list(commits), _steps(turns, full)
    if sought:
        _point_at(sought, steps)
    for step in steps:
        while waiting and waiting[0].time < step.turn.time:
            entries.append(Entry(commit=waiting.pop(0)))
        if entries and entries[-1].folded and step.kind in _FOLDED:
            entries[-1].steps.append(step)
        else:
            entries.append(Entry([step]))
    return entries + [Entry(commit=commit) for commit in waiting]


def _point_at(sought: Sought, steps: Sequence[Step]) -> None:
    """A turn may make several edits, and a long one is cut. So the link goes to the one with these lines."""
    wanted = essences(sought.text)[:_MAX_SOUGHT_LINES]

    def fit(step: Step) -> tuple[int, bool, int]:
        held = set(essences(step.block.text)) - set(essences(step.block.old_text))
        whole = sum(len(line) for line in wanted if line in held)
        return (
            whole,
            step.block.path == sought.path,
            sum(len(part) for part in held if _is_part(part, wanted)),
        )

    writing = [one for one in steps if one.turn.id == sought.turn and one.kind in ("edit", "call")]
    if not (best := max(writing, key=fit, default=None)):
        return
    for step in steps:
        step.anchors = [id for id in step.anchors if id != sought.turn]
    best.anchors.append(sought.turn)
    if best.kind == "edit":
        _show_lines(best, wanted)


def _show_lines(step: Step, wanted: list[str]) -> None:
    lines = diff_lines(step.block.old_text, step.block.text)
    rows = [at for at, line in enumerate(lines) if line.change in ("added", "same")]
    matcher = SequenceMatcher(None, wanted, [essence(lines[at].text) for at in rows], autojunk=False)
    runs = [
        run for run in matcher.get_matching_blocks() if re.search(r"\w", "".join(wanted[run.a :][: run.size]))
    ]
    marked = {at for run in runs for at in rows[run.b :][: run.size]} or _alike(lines, wanted)
    if not marked:
        return
    start = 0 if min(marked) <= 3 * _CONTEXT else min(marked) - _CONTEXT
    end = min(max(start + _MAX_DIFF_LINES, max(marked) + 1 + _CONTEXT), start + _MAX_SOUGHT_LINES)
    step.diff = [DiffLine("gap", "")] * bool(start) + [
        DiffLine(change + " chosen" * (at in marked), text[:_MAX_DIFF_WIDTH])
        for at, (change, text) in enumerate(lines[start:end], start)
    ]
    step.cut = step.cut or step.turn.id * bool(start)


def _alike(lines: list[DiffLine], wanted: list[str]) -> set[int]:
    """Where no line is the same: the words that it replaced, or an earlier form of the lines."""
    added = {essence(text): at for at, (change, text) in enumerate(lines) if change == "added"}
    short = [text for text in added if len(text) <= _MAX_DIFF_WIDTH]
    close = [text for line in wanted[:_CONTEXT] if line for text in get_close_matches(line, short, 1, 0.75)]
    return {added[text] for text in close or [text for text in added if _is_part(text, wanted)]}


def _is_part(text: str, lines: list[str]) -> bool:
    """An edit may replace only a word of a line, as a rename does."""
    return bool(re.search(r"\w", text)) and any(text in line for line in lines)


def _steps(turns: Sequence[TurnView], full: bool) -> list[Step]:
    steps: list[Step] = []
    calls: dict[str, Step] = {}
    for turn in turns:
        unanchored = [turn.id]
        for block in turn.blocks:
            if block.kind == "result" and (step := calls.pop(block.call_id, None)):
                step.output = _shown(block.text, _MAX_TOOL_TEXT, step, turn, full)
            elif block.text.strip() or block.kind in ("call", "edit"):
                steps.append(step := _step(turn, block, full))
                if block.call_id and block.kind != "result":
                    calls.setdefault(block.call_id, step)
            else:
                continue
            step.anchors += unanchored
            unanchored = []
    return steps


def _step(turn: TurnView, block: Block, full: bool) -> Step:
    step = Step(block.kind, turn, block)
    if block.kind != "edit":
        limit = _MAX_WORDS if block.kind == "text" else _MAX_TOOL_TEXT
        step.text = _shown(block.text, limit, step, turn, full)
        return step
    lines = diff_lines(block.old_text, block.text)
    step.added, step.removed = (sum(line.change == kind for line in lines) for kind in ("added", "removed"))
    short = [DiffLine(change, text[:_MAX_DIFF_WIDTH]) for change, text in lines[:_MAX_DIFF_LINES]]
    step.diff = lines if full else short
    step.cut = turn.id * (step.diff != lines)
    return step


def _shown(text: str, limit: int, step: Step, turn: TurnView, full: bool) -> str:
    if len(text) > limit and not full:
        text, step.cut = text[:limit] + "…", turn.id
    return _COLOURS.sub("", text).strip("\n")
