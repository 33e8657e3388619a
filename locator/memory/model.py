"""The results that a hook needs. It has no time to import the others."""

from dataclasses import dataclass, field
from typing import Literal

Status = Literal["accepted", "proposed", "done", "retired", "rejected", "superseded", "moved"]
AnchorStatus = Literal["fresh", "moved", "changed", "gone", "unmerged"]


@dataclass(frozen=True)
class AnchorState:
    """Where a memory's code is in one checkout or commit. If it is not there, where it was."""

    path: str
    start_line: int
    end_line: int
    symbol: str
    status: AnchorStatus
    """"unmerged": the code is on the memory's own branch, which has not been merged here."""
    stale: bool
    diff: str = ""
    """If stale: a unified diff from the anchored code to the present code."""


@dataclass(frozen=True)
class Anchored:
    start_line: int
    end_line: int
    id: str
    kind: str
    text: str
    stale: bool
    why: str = ""
    symbol: str = ""


@dataclass(frozen=True)
class Memory:
    """One version of a memory: the current one, unless `status` says otherwise."""

    id: str
    """The same for all versions."""
    version: str
    kind: str
    text: str
    status: Status
    source: str
    """"user", "agent:codex", or "user+agent:codex" once a person has accepted it."""
    owner: str
    time: str
    why: str = ""
    key: str = ""
    tags: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    pinned: bool = False
    scope: str = "project"
    """Or "global"."""
    anchors: tuple[AnchorState, ...] = ()
    stale: bool = False
    stale_reason: str = ""
    branch: str = ""
    unmerged: bool = False
    """It was made on `branch`, which has not been merged into this checkout."""
    confidence: float | None = None
    """From 0 to 1, for lessons and commands."""
    uses: int = 0
    successes: int = 0
    failures: int = 0
    session: str | None = None
    relayed_by: str = ""
    """The agent that passed on the person's acceptance."""


@dataclass(frozen=True)
class Context:
    text: str
    """Empty when there is nothing to tell."""
    tokens: int
    """An estimate that errs on the high side. Never more than `budget`."""
    budget: int
    ids: tuple[str, ...] = ()
    """The memories in it."""
    omitted: int = 0
    proposals: int = 0
    """How many wait for review."""
    notes: list[str] = field(default_factory=list)
