"""Matches the lines that one file gained and lost against what conversations wrote there."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from locator.agent_table import AGENTS
from locator.history.commits.diffs import FileDiff, Run
from locator.history.commits.lines import MIN_TELLING, essence, essences, unwrapped
from locator.history.linking.writes import SessionKey, Write

LOOK_BACK = 60 * 86_400
"""A branch may be squashed weeks after it was written."""
RECENT = 2 * 86_400
"""Weaker signs count only this near to the commit."""
_SAME_SITTING = 3 * 3600
_ROUNDING = 1.0
# These record no time for an edit, so theirs is that of the transcript's file, which may be after the commit.
UNTIMED_AGENTS = tuple(name for name, agent in AGENTS.items() if not agent.is_timed)
LOOK_AHEAD = RECENT
_MIN_FRAGMENT = 12
_MAX_FRAGMENT_SEARCHES = 200_000
_ENOUGH_CHARACTERS = 60
_ENOUGH_SHARE = 0.5
_NEARBY = 6


@dataclass
class FileMatch:
    """Only lines that the file did not have before are evidence: `return err` could be anybody's."""

    path: str
    texts: dict[int, str] = field(default_factory=dict)
    """The added lines."""
    writers: dict[int, Write] = field(default_factory=dict)
    """Who wrote each added line, where that is known."""
    evidence: Counter[Write] = field(default_factory=Counter)
    """How many of the telling lines, added or removed, each write explains."""
    telling: int = 0
    convincing: set[SessionKey] = field(default_factory=set)
    """The sessions whose part in this file cannot be chance."""
    fresh: int = 0
    """How many of the telling lines those sessions wrote in the hours before the commit."""
    latest: list[Write] = field(default_factory=list)
    """All that was written to the file shortly before, whether or not it matches."""


def linkable_period(db: sqlite3.Connection) -> tuple[float, float]:
    """When a commit can have been made, if it comes from a conversation in this store."""
    first, last = db.execute("SELECT min(started), max(ended) FROM sessions WHERE turns").fetchone()
    return (first - LOOK_AHEAD, last + LOOK_BACK) if last else (0, -1)


def match_file(
    file: FileDiff,
    before: Sequence[str],
    carried: Collection[int],
    writes: Iterable[Write],
    times: tuple[float, float],
    last_changed: Callable[[], float],
) -> FileMatch:
    """`before` is the file in the parent commit, and `times` are the author's and the committer's.

    `last_changed` gives the time of the commit that changed the file before this one.
    """
    ranked = _likeliest_first(writes, *times)
    recent = [write for write in ranked if write.time >= times[0] - RECENT]
    texts = {n: text for run in file.runs for n, text in enumerate(run.added, run.new_start)}
    added = {n: line for n, text in texts.items() if n not in carried and (line := essence(text))}
    had = Counter(essences("\n".join(before)))
    lost = Counter(essence(text) for run in file.runs for text in run.removed)
    kept = set(map(essence, texts.values()))
    new = {n for n, line in added.items() if len(line) >= MIN_TELLING and line not in had}
    gone = {line for line, n in lost.items() if len(line) >= MIN_TELLING and n >= had[line]} - kept
    if not new and not gone:
        # Nothing stands out, so all of it must do, and only for what was written just now.
        since = last_changed() if recent else 0.0
        ranked = recent = [write for write in recent if write.time >= since]
        new, gone = set(added), set(lost) - kept - {""}
    match = FileMatch(file.path, texts, telling=len(new) + len(gone), latest=recent)
    if not ranked:
        return match

    adders, removers = _first_writers(file, ranked, recent, set(added.values()), gone)
    found = {n: adders[added[n]] for n in new if added[n] in adders}
    found |= _rewrapped({n: added[n] for n in new - found.keys()}, ranked, recent, found.values())
    match.evidence.update([*found.values(), *removers.values()])
    lines: Counter[SessionKey] = Counter()
    characters: Counter[SessionKey] = Counter()
    for line, write in [*((added[n], write) for n, write in found.items()), *removers.items()]:
        lines[write.session] += 1
        characters[write.session] += len(line)
    few = {n: write for n, write in found.items() if characters[write.session] < _ENOUGH_CHARACTERS}
    elsewhere = _wrote_elsewhere(few, file, before) - {write.session for write in removers.values()}
    match.convincing = {
        session
        for session, count in lines.items()
        if characters[session] >= _ENOUGH_CHARACTERS
        or (count >= _ENOUGH_SHARE * match.telling and session not in elsewhere)
    }
    match.fresh = sum(
        count
        for write, count in match.evidence.items()
        if write.session in match.convincing and any(0 <= at - write.time <= _SAME_SITTING for at in times)
    )
    match.writers = dict(found)
    for run in file.runs:
        match.writers |= _plain_lines(run, added, found, ranked, match.convincing)
    return match


def _wrote_elsewhere(found: dict[int, Write], file: FileDiff, before: Sequence[str]) -> set[SessionKey]:
    """The sessions that wrote these lines only amid other code, as anybody writes `if err != nil`."""
    after = essences("\n".join(file.applied_to(before))) if found else []
    matched = {line for number in found for line in after[number - 1 : number]}
    here = set()
    for number, write in found.items():
        nearby = "".join(map(unwrapped, after[max(0, number - 1 - _NEARBY) : number + _NEARBY]))
        around = write.around(after[number - 1], matched) if number <= len(after) else []
        if not around or any(unwrapped(line) in nearby for line in around):
            here.add(write.session)
    return {write.session for write in found.values()} - here


def _likeliest_first(writes: Iterable[Write], authored: float, committed: float) -> list[Write]:
    """The latest before the author date; then before the committer date, which an amend or a fixup moves."""

    def tier(write: Write) -> int:
        return (write.time > authored + _ROUNDING) + (write.time > max(authored, committed) + _ROUNDING)

    possible = [write for write in writes if tier(write) < 2 or write.session.agent in UNTIMED_AGENTS]
    possible.reverse()
    return sorted(possible, key=tier)


def _first_writers(
    file: FileDiff, ranked: list[Write], recent: list[Write], added: set[str], gone: set[str]
) -> tuple[dict[str, Write], dict[str, Write]]:
    adders: dict[str, Write] = {}
    removers: dict[str, Write] = {}
    replaced = {essence(text) for run in file.runs if run.added for text in run.removed}
    near, all_replaced = set(recent), "\n".join(replaced)
    for write in ranked:
        wrote, took = write.adds(added), write.removes(gone)
        for old, new in (pair for pair in write.substitutions if pair[0] in all_replaced):
            changed = {line: line.replace(old, new) for line in replaced if old in line}
            wrote |= added.intersection(changed.values())
            took |= {line for line, result in changed.items() if result in added} & gone
        for line in wrote:
            # Writing a file anew repeats its lines. They stay with the edit that first brought them.
            earlier = adders.setdefault(line, write)
            if not earlier.old and not earlier.shell and write in near and write.time < earlier.time:
                adders[line] = write
        for line in took:
            removers.setdefault(line, write)
    return adders, removers


def _rewrapped(
    lines: dict[int, str], ranked: list[Write], recent: list[Write], matched: Iterable[Write]
) -> dict[int, Write]:
    """Lines that a formatter broke or joined between the edit and the commit."""
    sessions, near = {write.session for write in matched}, set(recent)
    likely = [write for write in ranked if write in near or write.session in sessions]
    found = {}
    for number, line in list(lines.items())[: _MAX_FRAGMENT_SEARCHES // max(len(likely), 1)]:
        if len(fragment := unwrapped(line)) >= _MIN_FRAGMENT and (
            write := next((write for write in likely if write.holds(fragment)), None)
        ):
            found[number] = write
    return found


def _plain_lines(
    run: Run, added: dict[int, str], found: dict[int, Write], ranked: list[Write], convincing: set[SessionKey]
) -> dict[int, Write]:
    """Lines that are no evidence themselves go with their neighbours, if that edit holds them too."""
    numbers = range(run.new_start, run.new_start + len(run.added))
    above: dict[int, Write | None] = {}
    below: dict[int, Write | None] = {}
    for order, nearest in ((numbers, above), (numbers[::-1], below)):
        last = None
        for number in order:
            nearest[number] = last = found.get(number, last)
    others = [write for write in ranked if write.session in convincing]
    plain = {}
    for number, text in zip(numbers, run.added, strict=True):
        if number in found or (number not in added and text.strip()):
            continue
        line, beside = essence(text), [write for write in (above[number], below[number]) if write]
        if not re.search(r"\w", line):
            choices = beside if len({write.session for write in beside}) == 1 else []
        else:
            choices = [write for write in beside if line in write.added or write.holds(unwrapped(line))]
            choices = choices or [write for write in others if line in write.added]
        if choices:
            plain[number] = choices[0]
    return plain
