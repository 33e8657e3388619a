"""What backup, sync and the staleness check return."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from locator.history.results import Why
    from locator.memory.model import AnchorState

State = Literal["in step", "ahead", "behind", "both", "no remote"]
Effect = Literal[
    "stale", "removed", "forgotten", "retired", "reworded", "verified", "added", "edited", "nearby"
]


@dataclass(frozen=True)
class Counts:
    memories: int = 0
    sessions: int = 0
    turns: int = 0
    tombstones: int = 0
    vectors: int = 0

    def __bool__(self) -> bool:
        return any(vars(self).values())


@dataclass(frozen=True)
class Remote:
    name: str
    url: str
    """A folder (from the project's root if it is inside), s3://BUCKET/PREFIX or hf://datasets/OWNER/NAME."""
    conversations: str = "none"
    """Which of the user's turns go there: "none", "cited" or "all"."""
    vectors: bool = True
    background: bool = False
    """Whether hooks may sync with it."""
    agreed: bool = False
    """Whether the user has agreed to push. Until then it is only read."""
    problem: str = ""
    """Why the last sync failed, if it did."""
    read_only: bool = False
    """It is the repository's `sync.source`, and the user has not bound it."""


@dataclass(frozen=True)
class HeldBack:
    """A record that stays on this machine."""

    id: str
    kind: str
    reason: str


@dataclass(frozen=True)
class Outgoing:
    """What a push would send."""

    remote: Remote
    owner: str
    """The name that goes with it."""
    counts: Counts
    bytes: int
    """Of the records."""
    samples: list[str]
    """The first words of some of its memories and sessions."""
    erased: int
    """Forgotten records that it removes from the remote."""
    held_back: list[HeldBack]
    public: bool
    """The host says that anyone can read the remote."""
    trimmed: int = 0
    """Records that go without what they hold of denied files."""
    newly_cited: int = 0
    """Old turns among them that `why` did not cite when the user agreed. The rest goes without a yes."""


@dataclass(frozen=True)
class Exchange:
    remote: Remote
    pulled: Counts
    pushed: Counts = Counts()
    erased: int = 0
    held_back: list[HeldBack] = field(default_factory=list)
    waiting: Outgoing | None = None
    """What was not pushed, since the user has not agreed."""
    bytes_read: int = 0
    bytes_written: int = 0
    trimmed: int = 0
    postponed: float = 0
    """In how many seconds an automatic push may go, if the host's limit held it back."""


@dataclass(frozen=True)
class Synced:
    remotes: list[Exchange]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Standing:
    remote: Remote
    state: State
    to_push: Counts
    to_pull: int
    """Records in files that this machine has not read."""
    held_back: list[HeldBack]


@dataclass(frozen=True)
class SyncStatus:
    state: State
    """Over all remotes."""
    remotes: list[Standing]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SyncReport:
    remotes: list[Remote]
    sessions_only_here: int
    """Those with turns that no remote held at the last sync."""
    notes: list[str] = field(default_factory=list)
    """Other people's deletions that were not carried out in full."""

    def describe(self) -> list[str]:
        lines = [
            f"{one.name}: {one.url}" + (f" (the last sync failed: {one.problem})" if one.problem else "")
            for one in self.remotes
        ] or ["no remote: `locator sync REMOTE` binds one, and `locator export FILE` makes a backup"]
        count = self.sessions_only_here
        return [
            *lines,
            f"{count:,} {'session exists' if count == 1 else 'sessions exist'} only on this machine",
            *self.notes,
        ]


@dataclass(frozen=True)
class Transferred:
    """By `export`, what the file holds. By `import`, what was new."""

    file: str
    counts: Counts
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Problem:
    kind: Literal["index-missing", "index-stale", "memory-stale"]
    message: str
    path: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    memory: str | None = None
    diff: str = ""
    """From the anchored code to the present code."""
    why: str = ""
    """The memory's reason."""
    advice: tuple[str, ...] = ()
    """What clears it, a step or a choice a line. Commands are in backticks."""


@dataclass(frozen=True)
class Touched:
    """An anchored memory that a change bears on."""

    memory: str
    effect: Effect
    """"stale" fails the check. "removed" to "added" tell what the change does to the committed memory itself.
    "edited" is for code that it changes without making it stale, "nearby" for other code in the same file.
    """
    kind: str = "memory"
    text: str = ""
    """Empty, like all else that the memory says, where it may not be quoted."""
    why: str = ""
    anchors: tuple[AnchorState, ...] = ()
    """Those that the change concerns."""
    advice: tuple[str, ...] = ()
    """As for a `Problem`."""
    earlier: str = ""
    """If it is reworded, what it said and why."""


@dataclass(frozen=True)
class Checked:
    ok: bool
    problems: list[Problem]
    anchored: int
    """How many anchored memories were checked."""
    already_stale: int = 0
    """Anchors that do not count, since they were stale at the base."""
    notes: list[str] = field(default_factory=list)
    base: str = ""
    """The commit at which the change begins, if a base was given."""
    touched: list[Touched] = field(default_factory=list)
    """With `explain`: the most pressing first."""
    story: Why | None = None
    """With `explain`: the commits since the base and their brief, if any has a known conversation."""
