"""Who said something."""

from locator.render.plain import clip, inert

THINKING = "(thinking, not said aloud) "
_NAME_WIDTH = 30
_SPEAKERS = {"assistant": "agent", "tool": "output"}


def speaker(role: str, person: str) -> str:
    return inert(clip(person, _NAME_WIDTH)) if role == "user" else _SPEAKERS.get(role, "")


def heading_for(person: str) -> str:
    """A name keeps its own spelling."""
    return person.capitalize() if person in ("you", "user") else speaker("user", person)
