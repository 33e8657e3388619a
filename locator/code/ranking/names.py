"""Names that a query nearly gives: those that it starts, and those one slip of the hand away."""

import string
from collections.abc import Iterator

from locator.code.indexing.schema import name_key

SHORTEST_PREFIX = 2
_SHORTEST_SLIP = 4
_LONGEST_SLIP = 60
_SLIP = 0.8


def slips(key: str) -> Iterator[str]:
    """With one letter dropped, added, changed, or swapped with the next."""
    if not _SHORTEST_SLIP <= len(key) <= _LONGEST_SLIP:
        return
    letters = {*string.ascii_lowercase, *key}
    for place in range(len(key) + 1):
        head, tail = key[:place], key[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail
            yield head + letter + tail[1:]


def nearness(typed: str, name: str) -> float:
    """From 0 to 1, for a name that was found as a completion or a slip of `typed`."""
    key, other = name_key(typed), name_key(name)
    if other.startswith(key):
        return (1 + len(key) / len(other) + name.startswith(typed) / 2) / 2.5
    return _SLIP if name[0] == typed[0] else _SLIP**2
