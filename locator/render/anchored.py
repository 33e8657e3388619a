"""The memories on some lines, as a hook tells them."""

from collections.abc import Sequence

from locator.memory.model import Anchored
from locator.render.plain import clip, inert

_ID = 8
_WIDTH = 400


def render_anchored(path: str, found: Sequence[Anchored]) -> str:
    lines = []
    for one in found:
        stale = " (stale: the code has changed since)" if one.stale else ""
        why = f" Why: {clip(one.why, _WIDTH)}" if one.why else ""
        place = f"{path}:{one.start_line}-{one.end_line}"
        lines.append(f"{place} {one.kind} {one.id[:_ID]}{stale}: {clip(one.text, _WIDTH)}{why}")
    return inert("\n".join(lines))
