"""How a section declares a setting. Only `load` makes a section, and it gives every value."""

from dataclasses import field
from typing import TypeVar

T = TypeVar("T")


def setting(
    default: T, description: str, *, repository: bool = False, choices: tuple[str, ...] = (), most: int = 0
) -> T:
    """A setting of the default's type: bool, int, float, str or tuple of str.

    `repository` lets a repository's own file set it. That file is a stranger's input, so such a setting
    must not run a command, choose a model, name an outside path, loosen the deny list or send data.
    A list there adds to the user's list.
    """
    about = {"description": description, "repository": repository, "choices": choices, "most": most}
    return field(default=default, metadata=about)
