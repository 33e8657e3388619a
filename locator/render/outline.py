"""Outlines as text."""

from itertools import groupby

from locator.code.results import Outlined, OutlineEntry
from locator.render.code import Style, unstyled
from locator.render.plain import inert


def render_outlined(answer: Outlined, *, style: Style = unstyled) -> str:
    lines = []
    for path, entries in groupby(answer.results, lambda entry: entry.path):
        lines.append(style("place", inert(path).replace("\n", "\ufffd")))
        lines += [_row(entry, style) for entry in entries]
    return "\n".join(lines)


def _row(entry: OutlineEntry, style: Style) -> str:
    lines = str(entry.start_line) + f"-{entry.end_line}" * (entry.end_line > entry.start_line)
    return f"{'  ' * (entry.depth + 1)}{style('faint', lines)} {inert(entry.signature)}"
