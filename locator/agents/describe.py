"""What `install` and `uninstall` did, as text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from locator.agents.bundled import skill_folder
from locator.agents.catalog import AGENTS
from locator.agents.installer import Change, Outcome
from locator.agents.survey import Presence

_DONE = {"create": "created", "update": "updated", "remove": "removed"}


def describe_outcome(outcome: Outcome, *, adding: bool, dry_run: bool) -> str:
    lines = [f"{AGENTS[outcome.agent].title}, for this {outcome.scope}:"]
    lines += (f"  {line}" for line in _changes(outcome.changes, adding, dry_run))
    if not outcome.changed and not outcome.failed:
        lines.append("  already up to date" if adding else "  nothing to remove")
    if outcome.changed and adding and not dry_run:
        steps = [*outcome.todo, f"Restart {AGENTS[outcome.agent].title} if it is running."]
        lines += ["Left for you:", *(f"  {step}" for step in steps)]
    return "\n".join(lines)


def describe_survey(presences: Sequence[Presence]) -> str:
    lines, width = [], max([11, *(len(one.title) for one in presences if one.found)]) + 2
    for one in filter(lambda one: one.found, presences):
        states = [f"installed for this {s}" + ", out of date" * (s in one.out_of_date) for s in one.installed]
        steps = [" --scope project" * (scope == "project") for scope in one.out_of_date] if states else [""]
        hint = "; ".join(f"locator install {one.agent}{step}" for step in steps)
        lines.append(
            f"{one.title:{width}}{'; '.join(states) or 'not installed'}" + f"   ({hint})" * bool(hint)
        )
    if missing := [one.agent for one in presences if not one.found]:
        lines.append(f"Not found: {', '.join(missing)}.")
    return "\n".join([*lines, "For any other MCP client: locator install --print"])


def _changes(changes: Sequence[Change], adding: bool, dry_run: bool) -> Iterator[str]:
    ordered = sorted(changes, key=lambda change: (change.what == "skill", change.action not in _DONE))
    for (action, what), grouped in groupby(ordered, key=lambda change: (change.action, change.what)):
        group = list(grouped)
        if action not in _DONE:
            for change in group:
                yield from _left_alone(change, adding)
            continue
        verb = f"would {action}" if dry_run else _DONE[action]
        if what == "skill":
            skills = sorted({folder for change in group if (folder := skill_folder(Path(change.path)))})
            yield f"{verb} skills in {_short(skills[0].parent)}: {', '.join(one.name for one in skills)}"
        else:
            yield from (f"{verb} {_short(Path(change.path))} ({what})" for change in group)


def _left_alone(change: Change, adding: bool) -> Iterator[str]:
    yield f"left {_short(Path(change.path))} untouched: {change.reason}"
    if change.by_hand:
        yield f"  Mend it and run this again, or {'add' if adding else 'remove'} this by hand:"
        yield from textwrap.indent(change.by_hand.strip(), "    ").split("\n")


def _short(path: Path) -> str:
    return ("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path).as_posix()
