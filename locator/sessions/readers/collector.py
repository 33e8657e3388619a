"""Gathers turns into transcripts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from locator.sessions.model import Block, Role, Transcript, Turn
from locator.sessions.readers.source import Reading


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


class Collector:
    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self._drafts: dict[tuple[str, str], Draft] = {}

    def draft(self, agent: str, session: str, cwd: str) -> Draft:
        draft = self._drafts.get((agent, session))
        if draft is None:
            draft = self._drafts[agent, session] = Draft(agent, session)
        draft.cwd = draft.cwd or cwd
        return draft

    def reading(self, cursor: str) -> Reading:
        transcripts = tuple(
            Transcript(d.agent, d.session, d.cwd, tuple(d.turns.values()), d.branch, d.title, d.forked_from)
            for d in self._drafts.values()
            if d.turns
        )
        return Reading(transcripts, cursor, self.skipped)
