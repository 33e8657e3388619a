"""What questions about memory return. Times are ISO 8601, in UTC; lines count from 1, inclusive."""

from dataclasses import dataclass, field
from typing import Literal

from locator.memory.model import Anchored as Anchored
from locator.memory.model import AnchorState as AnchorState
from locator.memory.model import Context as Context
from locator.memory.model import Memory as Memory
from locator.memory.model import Status as Status

Change = Literal["new", "edit", "verify", "done", "retire", "merge", "promote", "conflict"]
Outcome = Literal["saved", "updated", "unchanged", "proposed", "accepted", "rejected"]
OVER = ".."
"""In a proposal's `version`, between the version that holds and the proposed one."""


@dataclass(frozen=True)
class Memories:
    memories: list[Memory]
    """The latest first."""
    total: int
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Saved:
    """What came of a write."""

    memory: Memory
    outcome: Outcome
    """"proposed": it waits for a person, and whatever was accepted before still holds."""
    previous: Memory | None = None
    """The version that it replaces, or would replace."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Proposal:
    id: str
    """What `accept` and `reject` take. It names exactly this version."""
    change: Change
    memory: Memory
    current: Memory | None = None
    """What holds until then."""
    reason: str = ""
    """Why `tidy` proposes it."""

    @property
    def version(self) -> str:
        """For a write's `version`: this proposal, still waiting, and what it would replace."""
        return (self.current.version if self.current else "") + OVER + self.id


@dataclass(frozen=True)
class Review:
    proposals: list[Proposal]
    """The oldest first."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Link:
    kind: str
    """"symbol", "file", "commit", "session", "turn" or "memory"."""
    id: str
    """PATH:LINE for code. `get` opens the others."""
    label: str


@dataclass(frozen=True)
class MemoryView:
    memory: Memory
    versions: list[Memory]
    """All of them, the latest first."""
    related: list[Link]
    turn: str | None = None
    """The turn that it came from, if we hold it."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Document:
    id: str
    path: str
    """From the project's root, or absolute for one outside."""
    status: Status
    sections: int
    problem: str = ""


@dataclass(frozen=True)
class Documents:
    documents: list[Document]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class MemoryReport:
    memories: dict[str, int]
    """Accepted ones, by kind."""
    open_tasks: int = 0
    stale_facts: int = 0
    stale_anchors: int = 0
    proposals: int = 0
    documents: int = 0
    activity: dict[str, int] = field(default_factory=dict)
    """Writes to memory in the last 30 days, by actor."""
    uses_global: bool = False

    def describe(self) -> list[str]:
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in self.memories.items())
        lines = [kinds or "nothing yet: `locator remember` adds to it"]
        counts = {
            "open tasks": self.open_tasks,
            "stale facts": self.stale_facts,
            "stale anchors": self.stale_anchors,
            "documents": self.documents,
            "proposals for `locator review`": self.proposals,
        }
        if any(counts.values()):
            lines.append(", ".join(f"{name}: {count:,}" for name, count in counts.items() if count))
        if self.activity:
            lines.append("writes in 30 days: " + ", ".join(f"{a} {n:,}" for a, n in self.activity.items()))
        return [*lines, "the machine-wide store is in use"] if self.uses_global else lines
