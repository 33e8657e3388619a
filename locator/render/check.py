"""The staleness check, as text and as GitHub's annotations."""

from locator.render.plain import clip
from locator.share.results import Checked, Problem

_FILES_SHOWN = 20
_DIFF_LINES = 20
_REINDEX = "`locator index` brings the index up to date."
_TITLES = {"index-missing": "No index", "index-stale": "Stale index", "memory-stale": "Stale memory"}


def render_checked(checked: Checked) -> str:
    files = [problem for problem in checked.problems if problem.kind != "memory-stale"]
    lines = [_place(problem) + problem.message for problem in files[:_FILES_SHOWN]]
    if len(files) > _FILES_SHOWN:
        lines.append(f"and {len(files) - _FILES_SHOWN:,} more files; --json lists them.")
    lines += [_REINDEX] * any(problem.kind == "index-stale" for problem in files)
    for problem in checked.problems[len(files) :]:
        lines += [_place(problem) + problem.message, *(f"    {line}" for line in _details(problem))]
    return "\n".join([*lines, _summary(checked)])


def render_annotations(checked: Checked) -> str:
    lines = []
    for problem in checked.problems:
        about = {"file": problem.path, "line": problem.start_line, "endLine": problem.end_line}
        given = {name: str(value) for name, value in about.items() if value} | {
            "title": _TITLES[problem.kind]
        }
        properties = ",".join(
            f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
            for name, value in given.items()
        )
        details = _details(problem) if problem.memory else [_REINDEX] * (problem.kind == "index-stale")
        message = "\n".join([problem.message, *details])
        lines.append(f"::error {properties}::{_escaped(message)}")
    return "\n".join([*lines, _summary(checked)])


def _place(problem: Problem) -> str:
    line = f":{problem.start_line}" if problem.start_line else ""
    return f"{clip(problem.path, 1000)}{line}: " if problem.path else ""


def _details(problem: Problem) -> list[str]:
    id, diff = (problem.memory or "")[:8], problem.diff.splitlines()
    fix = f"If it still holds: `locator memory verify {id}`. If not: `locator memory edit {id}` or `done`."
    return [*diff[:_DIFF_LINES], *["…"] * (len(diff) > _DIFF_LINES), fix]


def _summary(checked: Checked) -> str:
    count, memories = len(checked.problems), "memory" if checked.anchored == 1 else "memories"
    verdict = "OK" if checked.ok else f"Failed, with {count:,} {'problem' if count == 1 else 'problems'}"
    before = f"; {checked.already_stale:,} stale before this change" if checked.already_stale else ""
    return f"{verdict}: {checked.anchored:,} anchored {memories} checked{before}."


def _escaped(text: str) -> str:
    """A line break would let stored text begin a workflow command of its own."""
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
