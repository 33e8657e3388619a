"""`refs` as text."""

from collections.abc import Callable, Iterator
from itertools import groupby

from locator.code.navigation.results import Reference, References, Target
from locator.render.code import Style, unstyled
from locator.render.plain import clip, inert

_WIDTH = 140
_MEMORY_WIDTH = 200
_NOTHING = {
    "uses": "Nothing uses it by name. A framework, reflection or another project still may.",
    "calls": "It uses no other symbol of the project.",
    "tests": "No test names it, or one of its callers.",
}
_IMPORTS = "Imported by tests"
_UNCERTAIN = "Possibly, or a namesake"


def render_references(
    answer: References, *, path: Callable[[str], str] = str, style: Style = unstyled
) -> str:
    """`path` respells a path for the reader."""

    def heading(file: str, line: int, name: str, remark: str = "") -> str:
        place = inert(f"{path(file)}:{line}").replace("\n", "\ufffd")
        parts = {"place": place, "name": inert(name), "faint": inert(remark)}
        return "  ".join(style(role, text) for role, text in parts.items() if text)

    def uses(references: list[Reference]) -> Iterator[str]:
        for _, alike in groupby(references, lambda one: (one.path, one.breadcrumb, one.via)):
            first, *_ = group = list(alike)
            yield "  " + heading(
                first.path, first.line, first.breadcrumb, first.via and f"through {first.via}"
            )
            yield from (
                f"    {style('faint', str(one.line))}  {inert(clip(one.text, _WIDTH))}" for one in group
            )

    def used(references: list[Reference]) -> Iterator[str]:
        lines: dict[Target, list[str]] = {}
        for one in references:
            if one.definition:
                lines.setdefault(one.definition, []).append(str(one.line))
        for one_used, numbers in lines.items():
            remark = f"{one_used.kind}, on line{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
            yield "  " + heading(one_used.path, one_used.line, one_used.breadcrumb, remark)

    calls = answer.relation == "calls"
    sections: dict[str, list[Reference]] = {}
    for one in answer.results:
        in_tests = _IMPORTS if one.kind == "import" else "Tests"
        title = "Uses" if calls else in_tests if one.test else "Used by"
        sections.setdefault(title if one.certain else _UNCERTAIN, []).append(one)
    out = [heading(one.path, one.line, one.breadcrumb, one.kind) for one in answer.targets]
    last = {_IMPORTS: 1, _UNCERTAIN: 2}
    for title, references in sorted(sections.items(), key=lambda one: last.get(one[0], 0)):
        listed = list(used(references) if calls else uses(references))
        out += ["", f"{title} ({len(listed if calls else references):,})", *listed]
    if not sections:
        out += ["", _NOTHING[answer.relation]]
    if touched := list(_touched(answer, path)):
        out += ["", "A change here would touch", *map(inert, touched)]
    return "\n".join(out)


def _touched(answer: References, path: Callable[[str], str]) -> Iterator[str]:
    for memory in answer.memories:
        stale = ", stale" if memory.stale else ""
        yield f"  {memory.kind} {memory.id[:8]}{stale}: {clip(memory.text, _MEMORY_WIDTH)}"
    for one in answer.changes_with:
        yield f"  {path(one.path)}  changed with this file in {one.together} of {one.of} commits"
