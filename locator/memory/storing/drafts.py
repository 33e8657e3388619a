"""Checks and cleans what someone asks to have remembered."""

from collections.abc import Sequence
from typing import Any

from locator.errors import LocatorError
from locator.memory.entries import Version
from locator.memory.kinds import MAX_LABEL, MAX_LABELS, MAX_TEXT, NARRATIVES, check_kind
from locator.search import words
from locator.sessions.storing.cleaning import clean_text


def draft_of(
    kind: str, text: str, why: str, key: str, tags: Sequence[str], triggers: Sequence[str], pin: bool
) -> Version:
    check_kind(kind)
    if key and kind in NARRATIVES:
        raise LocatorError(f"There is only one {kind}, so it takes no key.")
    key = checked_label(key, "key") if key else kind if kind in NARRATIVES and kind != "state" else ""
    return Version(
        "", "", kind, key=key, **changes_of(text, why, tags, triggers, bool(pin) or kind in NARRATIVES)
    )


def changes_of(
    text: str | None,
    why: str | None,
    tags: Sequence[str] | None,
    triggers: Sequence[str] | None,
    pin: bool | None,
) -> dict[str, Any]:
    """Fields of a version, for those that are given."""
    changes = {
        "text": None if text is None else checked_text(text),
        "why": None if why is None else checked_text(why, "reason", required=False),
        "tags": None if tags is None else checked_labels(tags, "tag"),
        "triggers": None if triggers is None else checked_labels(triggers, "trigger"),
        "pinned": None if pin is None else bool(pin),
    }
    return {name: value for name, value in changes.items() if value is not None}


def checked_text(text: str, name: str = "text", *, limit: int = MAX_TEXT, required: bool = True) -> str:
    if not isinstance(text, str):
        raise LocatorError(f"The {name} must be a string, not {type(text).__name__}.")
    if len(text) > limit:
        hint = " Shorten it, or add it as a file with `locator doc add`." if limit == MAX_TEXT else ""
        raise LocatorError(f"The {name} has {len(text):,} characters; the limit is {limit:,}.{hint}")
    if not (text := clean_text(text).replace("\r\n", "\n").strip()) and required:
        raise LocatorError(f"The {name} is empty.")
    return text


def checked_label(label: str, name: str) -> str:
    return " ".join(checked_text(label, name, limit=MAX_LABEL).split())


def checked_labels(labels: Sequence[str], name: str) -> tuple[str, ...]:
    found = tuple(dict.fromkeys(checked_label(label, name) for label in listed(labels, name)))
    if name == "trigger" and (mute := [label for label in found if not words.terms(label)]):
        raise LocatorError(f"The trigger {mute[0]!r} has no word in it, so it would never fire.")
    return found


def listed(values: Sequence[str], name: str) -> Sequence[str]:
    """One string counts as a list of one."""
    if isinstance(values, str):
        return [values]
    if len(values) > MAX_LABELS:
        raise LocatorError(f"A memory takes at most {MAX_LABELS} of {name}, not {len(values):,}.")
    return values
