"""What `why` and `provenance` return. Lines count from 1 and ranges are inclusive."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from locator.code.results import MemoryNote
    from locator.sessions.results import Fate

TargetKind = Literal["line", "span", "symbol", "file", "commit", "range"]
QuoteKind = Literal["request", "plan", "remark", "thinking"]
Part = Literal["wrote", "introduced", "changed", "reverted", "removed", "uncommitted", "commit"]


@dataclass(frozen=True)
class Span:
    path: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class Quote:
    """Whole sentences of a turn, verbatim. `id` opens it with `get`. A turn may give several quotes."""

    id: str
    role: str
    """"user" or "assistant"."""
    text: str
    clipped: bool = False
    """Whether the turn holds more than `text`."""
    kind: QuoteKind = "remark"
    """A plan is the agent's own words, which the user approved in place of a request.
    Thinking was never shown to the user."""
    score: float = field(default=0.0, compare=False)
    """Higher where it is likelier to be the reason. It means nothing outside this answer."""


@dataclass(frozen=True)
class Conversation:
    """A conversation that we hold, and what ties it to a commit."""

    id: str
    """The agent's own id."""
    agent: str
    evidence: str
    """In words that a person can check: "made this commit and wrote these lines"."""
    turns: tuple[Quote, ...] = ()
    spans: tuple[Span, ...] = ()
    """The lines that it wrote, numbered as in the commit."""
    evidence_turns: tuple[str, ...] = ()
    """The ids of the turns that hold the evidence: its edits, and the command that made the commit."""
    owner: str = ""
    """Who recorded it; "repository" for a history that came with the clone."""
    speaker: str = "user"
    """Who typed the prompts: "you", a teammate's name, or "user" where that is not known."""


@dataclass(frozen=True)
class Pointer:
    """A conversation that the repository names and that we do not hold."""

    source: str
    """"Claude-Session trailer", "git-ai note"."""
    id: str
    url: str = ""
    hint: str = ""
    """How to get it, where that is known."""


@dataclass(frozen=True)
class Reference:
    """A pull request or an issue. `url` is empty where the forge is not known."""

    text: str
    url: str = ""


@dataclass(frozen=True)
class PullRequest:
    """As the message of the commit `sha` records it: the merge, or the squashed commit itself."""

    reference: str
    """"#12", or "!12" on GitLab and Azure."""
    title: str
    body: str
    sha: str
    url: str = ""


@dataclass(frozen=True)
class ChangelogEntry:
    path: str
    text: str


@dataclass(frozen=True)
class AddedTests:
    path: str
    names: tuple[str, ...] = ()
    """Empty where tests only grew."""


@dataclass(frozen=True)
class CommitStory:
    """One commit's part in the answer. For lines that are not committed, `sha` and `date` are None."""

    sha: str | None
    subject: str
    author: str
    date: str | None
    """The author date, in ISO 8601."""
    sessions: tuple[Conversation, ...] = ()
    """Likeliest first. Empty when no conversation is known."""
    part: Part = "commit"
    """What it did to the target. "reverted" is a change that was tried and undone by `reverted_by`."""
    body: str = ""
    """The message after its subject, without trailers."""
    references: tuple[str, ...] = ()
    """Pull requests and issues that the message names."""
    pointers: tuple[Pointer, ...] = ()
    assisted_by: tuple[str, ...] = ()
    """Agents that the message credits without naming a conversation."""
    files: tuple[str, ...] = ()
    """What it changed, for a commit or a range."""
    spans: tuple[Span, ...] = ()
    """The target's present lines that come from it."""
    reverted_by: str | None = None
    file_count: int = 0
    """`files` names at most 200 of them."""
    cosmetic: str = ""
    """For a line: all that it changed, such as "type hints", if the line means what it did before."""
    pull_request: PullRequest | None = None
    changelog: ChangelogEntry | None = None
    tests: tuple[AddedTests, ...] = ()
    release: str = ""
    """The first tag of a version that holds it."""
    url: str = ""
    links: tuple[Reference, ...] = ()
    """What the message and the pull request name."""


@dataclass(frozen=True)
class Topic:
    """One request, with what was decided for it and why."""

    asked: tuple[Quote, ...]
    decided: tuple[Quote, ...]


@dataclass(frozen=True)
class Dropped:
    """Something that was tried and given up."""

    quotes: tuple[Quote, ...]
    fate: Fate | None = None
    """What became of its code. None where only the agent's words say so."""
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class ConversationBrief:
    id: str
    agent: str
    short_id: str
    title: str
    owner: str
    share: float
    """Of a range's net diff, from 0 to 1. Tests, documents and removed lines count less."""
    commits: tuple[str, ...]
    files: tuple[str, ...]
    """The three in which it did most."""
    topics: tuple[Topic, ...]
    """The one that led to most of the work first."""
    dropped: tuple[Dropped, ...]
    notes: tuple[str, ...] = ()
    speaker: str = "user"
    """Who typed the prompts: "you", a teammate's name, or "user" where that is not known."""


@dataclass(frozen=True)
class Unexplained:
    """A commit with no known conversation."""

    sha: str
    share: float


@dataclass(frozen=True)
class Brief:
    """A range for its reviewer. Conversations and commits come by their share, the largest first."""

    conversations: tuple[ConversationBrief, ...]
    unexplained: tuple[Unexplained, ...]
    files: int
    added: int
    removed: int
    """The size of the net diff, in files and lines."""
    decisions: tuple[MemoryNote, ...] = ()
    """Accepted memories that are anchored to lines which it changes."""


@dataclass(frozen=True)
class Why:
    target: str
    kind: TargetKind
    commits: list[CommitStory]
    """Oldest first."""
    spans: list[Span] = field(default_factory=list)
    """The present lines that the target stands for. Empty for commits, and for what has been removed."""
    memories: list[MemoryNote] = field(default_factory=list)
    omitted: int = 0
    """How many more commits a higher `limit` would show."""
    notes: list[str] = field(default_factory=list)
    question: str = ""
    lead: int | None = None
    """The index of the commit to read first: it answers the question best, or is behind most of the lines."""
    brief: Brief | None = None
    """For a range that was asked no question."""


@dataclass(frozen=True)
class CommitLabel:
    sha: str
    subject: str
    author: str
    date: str


@dataclass(frozen=True)
class Block:
    """Neighbouring lines of one commit and one edit. `commit` is None for lines that are not committed."""

    start_line: int
    end_line: int
    commit: CommitLabel | None
    sessions: tuple[Conversation, ...] = ()


@dataclass(frozen=True)
class LastVersion:
    """A file that is gone. `removed_by` is None until that is committed."""

    path: str
    text: str
    removed_by: CommitLabel | None
    moved_to: str = ""


def missing_objects_note(names: Collection[str]) -> str:
    which = f"the object {min(names)[:12]}" + f" and {len(names) - 1:,} more" * (len(names) > 1)
    return (
        f"Git cannot read {which}, so a part of the history is left out and code may be older than it seems. "
        "`git fsck` lists the damage, and `git fetch --refetch` may mend it."
    )
