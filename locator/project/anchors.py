"""The memories that are tied to given lines. Every `locate` and `why` asks, and most often there are none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from locator.code.results import MemoryNote
from locator.memory.probes import anchor_rows
from locator.project.services import Service

if TYPE_CHECKING:
    from locator.memory.results import Anchored


class AnchorService(Service):
    def in_files(self, paths: Sequence[str], text: str | None = None) -> dict[str, list[Anchored]]:
        """`text` stands in for their content."""
        if not paths or not (rows := anchor_rows(str(self.stores.file))):
            return {}
        from locator.memory.listing import anchored_in  # noqa: PLC0415

        buffers = {} if text is None else dict.fromkeys(paths, text)
        return anchored_in(self.stores.records, self.workspace, rows, paths, buffers)

    def notes_on(
        self, places: Sequence[tuple[str, int, int]], text: str | None = None
    ) -> list[list[MemoryNote]]:
        """For each path with its first and last line."""
        anchored = self.in_files([path for path, _, _ in places], text)
        return [_notes(anchored.get(path, []), start, end) for path, start, end in places]


def _notes(anchored: Sequence[Anchored], start: int, end: int) -> list[MemoryNote]:
    within = (one for one in anchored if one.start_line <= end and start <= one.end_line)
    return list(dict.fromkeys(MemoryNote(one.id, one.kind, one.text, one.stale) for one in within))
