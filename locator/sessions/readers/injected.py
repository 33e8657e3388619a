"""Removes the text that agents and hooks add to a conversation, which nobody in it wrote."""

import re

_ANYWHERE = ("system-reminder", "system_reminder", "locator-context", "hook_context")
# Codex's older turns are named by their text without these. A tag that is added here would rename them.
_IN_PROMPTS = (
    *_ANYWHERE,
    "environment_context",
    "ide_diagnostics",
    "ide_opened_file",
    "ide_selection",
    "loaded_context",
    "local-command-caveat",
    "local-command-stderr",
    "local-command-stdout",
    "memory-context",
    "session_context",
    "session-start-hook",
    "skill",
    "state_snapshot",
    "subagent_notification",
    "task-notification",
    "turn_aborted",
    "user-prompt-submit-hook",
    "user_instructions",
)


def _tags(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"<(/?)({'|'.join(names)})(?: [^<>\n]{{0,500}})?>")


_OUTPUT_TAGS = _tags(_ANYWHERE)
_PROMPT_TAGS = _tags(_IN_PROMPTS)
_OPENING = re.compile(r"<([a-z]+(?:_[a-z]+)+)(?: [^<>]{0,500})?>")


def clean_prompt(text: str) -> str:
    return _without(_PROMPT_TAGS, text).strip()


def clean_output(text: str) -> str:
    return _without(_OUTPUT_TAGS, text)


def is_one_element(text: str) -> bool:
    """Whether all of it stands in one tag that is named as agents name theirs, such as `<goal_context>`."""
    opening = _OPENING.match(text := text.strip())
    return opening is not None and text.endswith(f"</{opening[1]}>")


def inside(tag: str, text: str) -> str:
    """What the first `<tag>` of the text holds."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _without(tags: re.Pattern[str], text: str) -> str:
    """Drops each closed span. A tag that is never closed is someone talking about it, and stays."""
    spans: list[tuple[int, int]] = []
    opened: dict[str, list[int]] = {}
    for tag in tags.finditer(text):
        starts = opened.setdefault(tag[2], [])
        if not tag[1]:
            starts.append(tag.start())
        elif starts:
            spans.append((starts.pop(), tag.end()))
    if not spans:
        return text
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    return ("".join(kept) + text[position:]).strip("\n")
