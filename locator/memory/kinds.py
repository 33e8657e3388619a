"""The kinds of memory, and the limits on one."""

from locator.errors import LocatorError

NARRATIVES = ("soul", "role", "goal", "architecture", "state")
"""Always pinned, and one of each; one state for each branch."""
KINDS = ("fact", "decision", "lesson", "procedure", "task", "note", "command", *NARRATIVES)
UNGATED = ("task", "note", "command")
"""An agent's go straight in, unless they are pinned or global."""
DOCUMENT = "doc"
"""A memory whose text is the path of a Markdown file."""

MAX_TEXT = 20_000
MAX_LABEL = 200
MAX_LABELS = 32
MAX_ANCHORED_TEXT = 100_000


def check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise LocatorError(f"There is no kind {kind!r}. The kinds are {', '.join(KINDS)}.")
