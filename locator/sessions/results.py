"""What questions about conversations return. Times are ISO 8601, in UTC."""

from dataclasses import dataclass, field
from typing import Literal

from locator.sessions.model import Block
from locator.text import counted


@dataclass(frozen=True)
class Neighbour:
    """A turn beside a hit, clipped."""

    id: str
    role: str
    text: str


@dataclass(frozen=True)
class Excerpt:
    """Whole sentences of one turn, verbatim. `id` opens it with `get`."""

    id: str
    role: str
    block: str
    text: str


@dataclass(frozen=True)
class Fate:
    """What became of the code that an exchange wrote."""

    state: Literal["here", "partly", "replaced", "reverted", "never committed"]
    place: str = ""
    """`PATH:FIRST-LAST` of the longest part that is still here."""
    commit: str = ""
    """The commit that took most of the rest away."""
    subject: str = ""


@dataclass(frozen=True)
class RecallHit:
    id: str
    kind: str
    """ "turn", "commit", or a memory's kind."""
    text: str
    """The passage that best answers, verbatim. `get` has the rest."""
    session: str | None = None
    agent: str | None = None
    time: str = ""
    score: float = 0.0
    role: str = ""
    """Where a turn's passage came from: "user", "assistant" or "tool"."""
    block: str = ""
    """Its form: "text", "thinking", "call", "result" or "edit"."""
    title: str = ""
    """The session's title or first request, or a section's breadcrumb."""
    owner: str = ""
    scope: str = "project"
    stale: bool = False
    clipped: bool = False
    before: Neighbour | None = None
    """The prompt that led to a turn, or what a prompt replies to."""
    after: Neighbour | None = None
    """How the agent ended that exchange, or else the next prompt."""
    excerpts: tuple[Excerpt, ...] = ()
    """What to read of a turn's exchange, in the order spoken: the request, and what best answers."""
    fate: Fate | None = None
    """None if the exchange wrote no code, or it cannot be told."""
    speaker: str = "user"
    """Who typed the prompts: "you", a teammate's name, or "user" where that is not known."""


@dataclass(frozen=True)
class Recalled:
    results: list[RecallHit]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class TurnView:
    id: str
    role: str
    time: str
    blocks: tuple[Block, ...]
    subagent: str = ""


@dataclass(frozen=True)
class Passage:
    """A turn, commit, memory, section or piece of code in full."""

    id: str
    kind: str
    text: str
    session: str | None = None
    agent: str | None = None
    time: str = ""
    title: str = ""
    owner: str = ""
    turns: tuple[TurnView, ...] = ()
    """For a turn: itself among its neighbours, in order."""
    offset: int = 0
    """For a turn: how many of its session's turns come before it."""
    notes: list[str] = field(default_factory=list)
    diff: str = ""
    """For a commit: without denied files, and with secrets masked."""
    path: str = ""
    """For code, with the first and last line of `text`."""
    start_line: int = 0
    end_line: int = 0
    speaker: str = "user"
    """Who typed the prompts: "you", a teammate's name, or "user" where that is not known."""


@dataclass(frozen=True)
class SessionSummary:
    id: str
    agent: str
    title: str
    """The agent's own title, or else the request, plan or commit that says what it was about."""
    started: str
    ended: str
    turns: int
    branch: str = ""
    owner: str = ""
    forked_from: str = ""
    short_id: str = ""
    """Enough to name it in `session`, `get` and `forget`."""
    speaker: str = "user"
    """Who typed the prompts: "you", a teammate's name, or "user" where that is not known."""


@dataclass(frozen=True)
class Sessions:
    sessions: list[SessionSummary]
    """The latest first."""
    total: int
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CommandRun:
    command: str
    runs: int
    failures: int
    ok: bool | None
    """How its last run ended."""


@dataclass(frozen=True)
class Digest:
    """A session at a glance, in its own words."""

    request: str = ""
    outcome: str = ""
    files: tuple[str, ...] = ()
    commands: tuple[CommandRun, ...] = ()
    left_open: tuple[str, ...] = ()


@dataclass(frozen=True)
class SessionCommit:
    sha: str
    subject: str
    time: str
    evidence: str = ""


@dataclass(frozen=True)
class SessionView:
    session: SessionSummary
    digest: Digest
    turns: list[TurnView]
    offset: int
    total: int
    """How many turns there are to page through."""
    commits: list[SessionCommit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SessionsReport:
    """What is stored, and what this run added."""

    sessions: int
    turns: int
    agents: dict[str, int]
    """Sessions by agent."""
    new_turns: int = 0
    sessions_read: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    """Records and files, by reason."""
    not_understood: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def describe(self) -> list[str]:
        agents = ", ".join(f"{agent} {count:,}" for agent, count in self.agents.items())
        held = f"{counted(self.sessions, 'session')}, {counted(self.turns, 'turn')} ({agents})"
        lines = [held if self.sessions else "no conversations yet"]
        if self.new_turns:
            lines.append(f"{counted(self.new_turns, 'turn')} added or updated now")
        if self.skipped:
            lines.append("skipped: " + ", ".join(f"{why} {count:,}" for why, count in self.skipped.items()))
        if self.not_understood:
            more = len(self.not_understood) - 3
            named = ", ".join(self.not_understood[:3]) + (f" and {more:,} more" if more > 0 else "")
            lines.append(f"not understood: {named}")
        return [*lines, *self.notes]


@dataclass(frozen=True)
class Copy:
    """Another record that holds what is forgotten."""

    id: str
    kind: str
    """"session", "message", "section", "proposal", or a memory's kind."""
    reason: str
    command: str = ""
    """What removes it, if it stays. Empty if it goes too."""
    scope: str = "project"
    """Or "global", or "project ID" for another project."""


@dataclass(frozen=True)
class Forgotten:
    sessions: int
    """Removed whole."""
    turns: int
    """Removed, or cleared of the text."""
    others: int
    """Memories and other records."""
    agent_files: list[str]
    """The agents' own files that still hold it. locator never changes them."""
    dry_run: bool = False
    notes: list[str] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
