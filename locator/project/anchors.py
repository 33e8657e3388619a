"""The memories that are tied to given lines. Every `locate` and `why` asks, and most often there are none."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from locator.memory.anchors.prefilter import anchor_rows, committed_rows
from locator.project.services import Service

if TYPE_CHECKING:
    from locator.code.results import MemoryNote
    from locator.memory.model import Anchored
    from locator.memory.storing.state import History


class AnchorService(Service):
    def in_files(self, paths: Sequence[str], text: str | None = None) -> dict[str, list[Anchored]]:
        """`text` stands in for their content."""
        source = self.workspace.settings.sync.source if self.stores.own else ""
        committed = committed_rows(str(self.workspace.root), source) if paths and source else []
        if not paths or not (rows := anchor_rows(str(self.stores.file)) + committed):
            return {}
        from locator.memory.reading.anchored import accepted_histories, anchored_in  # noqa: PLC0415

        def histories(ids: Sequence[str]) -> Iterable[History]:
            if not {memory for memory, *_ in committed}.isdisjoint(ids):
                from locator.share.committed.source import Committed  # noqa: PLC0415

                if found := Committed.if_readable(self.workspace, self.stores.file, list(set(ids))):
                    return found.merged().values()
            return accepted_histories(self.stores.records, ids) if self.stores.file.exists() else []

        buffers = {} if text is None else dict.fromkeys(paths, text)
        return anchored_in(histories, self.workspace, rows, paths, buffers)

    def notes_on(
        self, places: Sequence[tuple[str, int, int]], text: str | None = None
    ) -> list[list[MemoryNote]]:
        """For each path with its first and last line."""
        anchored = self.in_files([path for path, _, _ in places], text)
        return [_notes(anchored[path], start, end) if path in anchored else [] for path, start, end in places]


def _notes(anchored: Sequence[Anchored], start: int, end: int) -> list[MemoryNote]:
    from locator.code.results import MemoryNote  # noqa: PLC0415

    within = (one for one in anchored if one.start_line <= end and start <= one.end_line)
    return list(dict.fromkeys(MemoryNote(one.id, one.kind, one.text, one.stale, one.why) for one in within))
