"""Which conversations a commit comes from."""

from collections.abc import Mapping, Sequence

from locator.history import messages
from locator.history.diffs import Diffs
from locator.history.results import Conversation, Pointer


class Linker:
    def __init__(self, diffs: Diffs) -> None:
        self._diffs = diffs
        self.notes: list[str] = []
        self.version = ""

    def committed(
        self, sha: str, lines: Mapping[str, set[int]]
    ) -> tuple[tuple[Conversation, ...], tuple[Pointer, ...]]:
        return (), tuple(
            Pointer(*named) for named in messages.named_sessions(self._diffs.commit(sha).message)
        )

    def uncommitted(self, path: str, lines: list[str], numbers: Sequence[int]) -> tuple[Conversation, ...]:
        return ()

    def by_line(
        self, sha: str, path: str, numbers: Sequence[int], lines: Sequence[str] = ()
    ) -> dict[int, tuple[Conversation, ...]]:
        return {}
