"""A memory keeps a copy of its code, which must not be served once that file is denied."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from locator.memory.results import Memory
from locator.privacy.deny import DenyList

if TYPE_CHECKING:
    from locator import Project


def without_denied_code(project: Project) -> Callable[[Memory], Memory]:
    deny = DenyList(project.workspace.settings.privacy)

    def cleaned(memory: Memory) -> Memory:
        anchors = (replace(one, diff="") if deny.denies(one.path) else one for one in memory.anchors)
        return replace(memory, anchors=tuple(anchors))

    return cleaned
