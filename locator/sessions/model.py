"""One model of conversations. Nothing after a reader knows an agent's own format."""

import re
from dataclasses import dataclass
from typing import Literal

Role = Literal["user", "assistant", "tool"]
"""A block's origin: typed by the user, written by the agent, or returned by a tool."""

BlockKind = Literal["text", "thinking", "call", "result", "edit"]
COMMIT_LINE = re.compile(r"^\[[^\n\]]{1,200} ([0-9a-f]{7,64})\] [^\n]*", re.M)
"""How git reports a commit that it has just made."""


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    origin: Role
    text: str = ""
    """The words; a call's shell command, or else its arguments; a result's output; an edit's new text."""
    tool: str = ""
    """The agent's own name for the tool of a call or an edit."""
    call_id: str = ""
    """Joins a result to its call or edits, which may be in an earlier turn."""
    shell: bool = False
    """Whether a call's text is a shell command."""
    path: str = ""
    """The file that an edit changes or a call reads. Readers give it as recorded."""
    old_text: str = ""
    """What an edit replaced. Empty when it wrote a whole file whose old text is unknown."""
    ok: bool | None = None
    """Whether a result or an edit succeeded. None where the record does not say."""


@dataclass(frozen=True, slots=True)
class Turn:
    native_id: str
    """Unique within the agent, and the same in every copy of the record (fork, resume, other machine)."""
    role: Role
    time: float
    """Seconds since the epoch."""
    blocks: tuple[Block, ...]
    cwd: str = ""
    subagent: str = ""
    """Names the subagent that this turn belongs to. Empty in the main conversation."""


@dataclass(frozen=True, slots=True)
class Transcript:
    """What one read of a source found of one session: all of it, or only what is new."""

    agent: str
    session: str
    """The agent's own id. A subagent's turns carry their top conversation's."""
    cwd: str
    turns: tuple[Turn, ...]
    branch: str = ""
    title: str = ""
    forked_from: str = ""
    injected: tuple[str, ...] = ()
    """The native ids of records that hold nobody's words. An earlier reader may have stored one."""
