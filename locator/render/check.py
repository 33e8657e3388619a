"""The staleness check, as text and as GitHub's annotations."""

from locator.render.plain import clip
from locator.share.results import Checked, Problem

_FILES_SHOWN = 20
_DIFF_LINES = 20
_DIFF_WIDTH = 110
_REASON_SIZE = 1000
"""With these, a message stays within the 4,096 characters that GitHub keeps of one."""
_ANNOTATIONS = 10
_TITLES = {"index-missing": "No index", "index-stale": "Stale index", "memory-stale": "Stale memory"}


def render_checked(checked: Checked, warn: bool = False) -> str:
    files = [problem for problem in checked.problems if problem.kind != "memory-stale"]
    lines = [_place(problem) + problem.message for problem in files[:_FILES_SHOWN]]
    if len(files) > _FILES_SHOWN:
        lines.append(f"and {len(files) - _FILES_SHOWN:,} more files; --json lists them.")
    lines += files[0].advice if files else ()
    for problem in checked.problems[len(files) :]:
        lines += [_place(problem) + problem.message, *(f"    {line}" for line in _details(problem))]
    return "\n".join([*lines, _summary(checked, warn)])


def render_annotations(checked: Checked, warn: bool = False) -> str:
    """Memories first, since GitHub drops without a word what is past its limit."""
    level = "warning" if warn else "error"
    problems = sorted(checked.problems, key=lambda problem: problem.kind != "memory-stale")
    shown = problems if len(problems) <= _ANNOTATIONS else problems[: _ANNOTATIONS - 1]
    lines = [_annotation(level, problem) for problem in shown]
    if rest := problems[len(shown) :]:
        lines.append(f"::{level} title=More problems::{len(rest):,} more are in this step's log.")
        told = (line for one in rest for line in (_place(one) + one.message, *_details(one)))
        # The runner obeys "::" at the start of a line, and "##[" anywhere in it.
        lines += ["| " + " ".join(line.splitlines()).replace("##[", "## [") for line in told]
    return "\n".join([*lines, _summary(checked, warn)])


def short_diff(diff: str) -> str:
    """Its first lines, each cut, so that what follows it always has room."""
    lines = [line[:_DIFF_WIDTH] + "…" * (len(line) > _DIFF_WIDTH) for line in diff.splitlines()]
    return "\n".join([*lines[:_DIFF_LINES], *["…"] * (len(lines) > _DIFF_LINES)])


def _annotation(level: str, problem: Problem) -> str:
    about = {"file": problem.path, "line": problem.start_line, "endLine": problem.end_line}
    given = {name: str(value) for name, value in about.items() if value} | {"title": _TITLES[problem.kind]}
    properties = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in given.items()
    )
    message = "\n".join([problem.message, *_details(problem)])
    return f"::{level} {properties}::{_escaped(message)}"


def _place(problem: Problem) -> str:
    line = f":{problem.start_line}" if problem.start_line else ""
    return f"{clip(problem.path, 1000)}{line}: " if problem.path else ""


def _details(problem: Problem) -> list[str]:
    reason = [f"Why: {clip(problem.why, _REASON_SIZE)}"] if problem.why else []
    return [*reason, *short_diff(problem.diff).splitlines(), *problem.advice]


def _summary(checked: Checked, warn: bool) -> str:
    count, memories = len(checked.problems), "memory" if checked.anchored == 1 else "memories"
    found = f"{'Warned' if warn else 'Failed'}, with {count:,} {'problem' if count == 1 else 'problems'}"
    verdict = "OK" if checked.ok else found
    before = f"; {checked.already_stale:,} stale before this change" if checked.already_stale else ""
    return f"{verdict}: {checked.anchored:,} anchored {memories} checked{before}."


def _escaped(text: str) -> str:
    """A line break would let stored text begin a workflow command of its own."""
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
