"""Options and habits that all commands share."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from locator import Project
from locator.errors import LocatorError
from locator.place import parse_place
from locator.render.plain import inert, to_json
from locator.store.progress import Progress
from locator.text import decode

if TYPE_CHECKING:
    from locator.project.reports import Report

json_option = click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
stdin_option = click.option(
    "--stdin", "from_stdin", is_flag=True, help="Read one query a line, and print one line of JSON for each."
)

_MOST_STDIN_BYTES = 1_000_000
_PROGRESS_DELAY = 1.0
_STYLES: dict[str, dict[str, Any]] = {
    "place": {"fg": "magenta"},
    "name": {"bold": True},
    "faint": {"dim": True},
}


def open_project(path: str = ".") -> Project:
    project = Project(path)
    note(*project.workspace.settings.ignored)
    return project


def show(text: str) -> None:
    """A result, on stdout. Stored text in it cannot steer the terminal."""
    click.echo(inert(text))


def styled(role: str, text: str) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, **_STYLES[role])


def show_json(answer: object) -> None:
    click.echo(to_json(answer))


def note(*lines: str) -> None:
    """Anything that is not a result, on stderr."""
    for line in lines:
        click.secho(inert(line), err=True, dim=True)


def show_answer(answer: Any, as_json: bool, render: Callable[[Any], str]) -> None:
    """As JSON, or as its text if it has any; and then its notes."""
    if as_json:
        show_json(answer)
    elif text := render(answer):
        show(text)
    note(*answer.notes)


def show_styled(answer: Any, as_json: bool, render: Callable[..., str]) -> None:
    """The same, for a renderer that takes a `style`, and so makes stored text inert itself."""
    if as_json:
        show_json(answer)
    elif text := render(answer, style=styled):
        click.echo(text)
    note(*answer.notes)


def show_reports(reports: Mapping[str, "Report"], as_json: bool) -> None:
    if as_json:
        show_json(reports)
        return
    width = max(map(len, reports), default=0) + 2
    for name, report in reports.items():
        for number, line in enumerate(report.describe()):
            show(f"{'' if number else name.capitalize():{width}}{line}")


def confirm(question: str, yes: bool) -> None:
    """Returns only if the user agrees."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise LocatorError(f"{question} There is no terminal to ask at: add --yes to go ahead.")
    if not click.confirm(inert(question), err=True):
        note("Nothing was changed.")
        raise SystemExit(1)


def from_here(project: Project, target: str) -> str:
    """A PATH or PATH:LINE typed in a subfolder, as seen from the project's root. Anything else is kept."""
    place = parse_place(target, Path())
    path = place.path if place else target
    if not os.path.exists(path):
        return target
    return project.workspace.relative(os.path.abspath(path)) + target.removeprefix(path)


def stdin_text(too_long: str) -> str:
    """All of it. `too_long` is the refusal of more than a megabyte."""
    if len(data := sys.stdin.buffer.read(_MOST_STDIN_BYTES + 1)) > _MOST_STDIN_BYTES:
        raise LocatorError(too_long)
    if (text := decode(data)) is None:
        raise LocatorError("What came on stdin is not text.")
    return text


def stdin_lines() -> Iterator[str]:
    """Each line as soon as it arrives, so that a program can hold a conversation with us."""
    stream = sys.stdin.buffer
    first = stream.readline()
    # UTF-16 cannot be cut into lines before it is decoded.
    raw = [first + stream.read()] if b"\0" in first else chain([first], stream) if first else []
    for data in raw:
        text = decode(data)
        yield from (data.decode(errors="replace") if text is None else text).removesuffix("\n").split("\n")


def answer_stdin(answer: Callable[[str], object], empty: Mapping[str, Any]) -> None:
    """For --stdin: a query that fails gets `empty` and an "error", and the others go on."""
    for line in stdin_lines():
        try:
            show_json(answer(line))
        except LocatorError as error:
            show_json({**empty, "error": str(error)})


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Shows a bar with the time left, on stderr, once a stage has run for a second and needs another."""
    started: dict[str, float] = {}
    bars: dict[str, Any] = {}

    def report(stage: str, done: int, total: int) -> None:
        waited = time.monotonic() - started.setdefault(stage, time.monotonic())
        if (
            stage not in bars
            and waited > _PROGRESS_DELAY
            and waited * (total - done) > _PROGRESS_DELAY * done
        ):
            from tqdm import tqdm  # noqa: PLC0415

            terminal = sys.stderr.isatty()
            shape = "{desc} {percentage:3.0f}% {bar:24} {n_fmt} of {total_fmt}, {remaining} left"
            pause = 0.1 if terminal else 10
            bars[stage] = tqdm(
                desc=stage, total=total, initial=done, bar_format=shape, leave=not terminal, mininterval=pause
            )
        if stage in bars:
            bars[stage].total = total
            bars[stage].update(done - bars[stage].n)
            if done >= total:
                bars.pop(stage).close()

    try:
        yield report
    finally:
        for bar in bars.values():
            bar.close()
