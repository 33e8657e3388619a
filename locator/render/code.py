"""`locate` results as text."""

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from locator.code.results import CodeHit, Located
from locator.paths import seen_from
from locator.render.plain import clip, inert

_MEMORY_WIDTH = 200
Style = Callable[[str, str], str]
"""Takes a role (place, name, faint) and its text."""


def unstyled(role: str, text: str) -> str:
    return text


def render_hit(hit: CodeHit, *, start: str | None = None, style: Style = unstyled) -> str:
    """With `start`, the path is given from that folder, as a terminal can open it."""
    place = inert(f"{path_from(hit, start)}:{hit.start_line}-{hit.end_line}").replace("\n", "\ufffd")
    name = [style("name", inert(hit.breadcrumb))] if hit.breadcrumb else []
    lines = ["  ".join([style("place", place), *name, style("faint", kind_of(hit))])]
    width = len(str(hit.snippet_lines[-1]))
    for number, text in zip(hit.snippet_lines, inert(hit.snippet).split("\n"), strict=True):
        lines.append(f"  {style('faint', f'{number:{width}}')}  {text}")
    for memory in hit.memories:
        stale = ", stale" if memory.stale else ""
        lines.append(f"  {memory.kind} {memory.id[:8]}{stale}: {inert(clip(memory.text, _MEMORY_WIDTH))}")
    if hit.signals:
        parts = ", ".join(f"{name} {part:+.2f}" for name, part in hit.signals.items())
        lines.append(style("faint", f"  score {hit.score:.2f} = {parts}"))
    return "\n".join(lines)


def kind_of(hit: CodeHit) -> str:
    return f"part of {hit.kind} {hit.part_of[0]}-{hit.part_of[1]}" if hit.part_of else hit.kind


def grouped(answer: Located) -> list[CodeHit]:
    """The hits to show. Matching lines of one symbol go under one heading."""
    if answer.left_out is None:
        return answer.results
    hits = []
    for _, group in groupby(answer.results, lambda hit: (hit.repo, hit.path, hit.breadcrumb, hit.kind)):
        own = list(group)
        hits.append(
            replace(
                own[0],
                end_line=own[-1].line,
                snippet="\n".join(hit.snippet.strip() for hit in own),
                snippet_lines=tuple(hit.line for hit in own),
            )
        )
    return hits


def render_located(answer: Located) -> str:
    return "\n".join(map(render_hit, grouped(answer)))


def render_vimgrep(hit: CodeHit, start: str) -> str:
    text = hit.snippet.split("\n")[hit.snippet_lines.index(hit.line)].strip()
    label = f"{hit.breadcrumb}{' (part)' * bool(hit.part_of)}: " if hit.breadcrumb else ""
    return f"{path_from(hit, start)}:{hit.line}:{hit.column}:{label}{text}"


def path_from(hit: CodeHit, start: str | None) -> str:
    if start is None:
        return hit.path
    whole = os.path.join(hit.repo, hit.path)
    return min(seen_from(start, whole), whole.replace(os.sep, "/"), key=len)
