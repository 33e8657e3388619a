"""The staleness check, as text and as GitHub's annotations."""

from locator.render.plain import clip
from locator.share.results import Checked, Problem

_FILES_SHOWN = 20
_DIFF_LINES = 20
_REASON_SIZE = 2000
_TITLES = {"index-missing": "No index", "index-stale": "Stale index", "memory-stale": "Stale memory"}


def render_checked(checked: Checked) -> str:
    files = [problem for problem in checked.problems if problem.kind != "memory-stale"]
    lines = [_place(problem) + problem.message for problem in files[:_FILES_SHOWN]]
    if len(files) > _FILES_SHOWN:
        lines.append(f"and {len(files) - _FILES_SHOWN:,} more files; --json lists them.")
    lines += files[0].advice if files else ()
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
        message = "\n".join([problem.message, *_details(problem)])
        lines.append(f"::error {properties}::{_escaped(message)}")
    return "\n".join([*lines, _summary(checked)])


def _place(problem: Problem) -> str:
    line = f":{problem.start_line}" if problem.start_line else ""
    return f"{clip(problem.path, 1000)}{line}: " if problem.path else ""


def _details(problem: Problem) -> list[str]:
    diff = problem.diff.splitlines()
    reason = [f"Why: {clip(problem.why, _REASON_SIZE)}"] if problem.why else []
    return [*reason, *diff[:_DIFF_LINES], *["…"] * (len(diff) > _DIFF_LINES), *problem.advice]


def _summary(checked: Checked) -> str:
    count, memories = len(checked.problems), "memory" if checked.anchored == 1 else "memories"
    verdict = "OK" if checked.ok else f"Failed, with {count:,} {'problem' if count == 1 else 'problems'}"
    before = f"; {checked.already_stale:,} stale before this change" if checked.already_stale else ""
    return f"{verdict}: {checked.anchored:,} anchored {memories} checked{before}."


def _escaped(text: str) -> str:
    """A line break would let stored text begin a workflow command of its own."""
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
