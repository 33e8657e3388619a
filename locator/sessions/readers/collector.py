"""Gathers turns into transcripts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from locator.sessions.model import Block, Role, Transcript, Turn
from locator.sessions.readers.source import UNKNOWN_RECORD, Reading


@dataclass(slots=True)
class Draft:
    """A transcript being read."""

    agent: str
    session: str
    cwd: str = ""
    branch: str = ""
    title: str = ""
    forked_from: str = ""
    turns: dict[str, Turn] = field(default_factory=dict)
    empty: set[str] = field(default_factory=set)

    def add(
        self,
        native_id: str,
        time: float,
        blocks: Sequence[Block],
        *,
        cwd: str = "",
        subagent: str = "",
        role: Role | None = None,
    ) -> None:
        """A turn that is given again replaces itself, and one with no blocks is no turn."""
        if blocks:
            role = role or blocks[0].origin
            self.turns[native_id] = Turn(native_id, role, time, tuple(blocks), cwd or self.cwd, subagent)
        else:
            self.empty.add(native_id)

    def transcript(self) -> Transcript:
        turns, injected = tuple(self.turns.values()), tuple(sorted(self.empty - self.turns.keys()))
        return Transcript(
            self.agent, self.session, self.cwd, turns, self.branch, self.title, self.forked_from, injected
        )


class Collector:
    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self._drafts: dict[tuple[str, str], Draft] = {}
        self._unknown_types: set[str] = set()

    def unknown(self, kind: object = "", count: int = 1) -> None:
        """Counts a record of a type that the reader neither reads nor leaves out on purpose."""
        self.skipped[UNKNOWN_RECORD] += count
        if kind and isinstance(kind, str):
            self._unknown_types.add(kind[:40])

    def draft(self, agent: str, session: str, cwd: str) -> Draft:
        draft = self._drafts.get((agent, session))
        if draft is None:
            draft = self._drafts[agent, session] = Draft(agent, session)
        draft.cwd = draft.cwd or cwd
        return draft

    def reading(self, cursor: str, *, more: bool = False) -> Reading:
        transcripts = tuple(draft.transcript() for draft in self._drafts.values() if draft.turns)
        return Reading(transcripts, cursor, self.skipped, frozenset(self._unknown_types), more)
