"""Fits sections of entries into a budget of tokens. Only a pinned one is ever cut, and after a sentence."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from locator.search.rationale.sentences import sentences
from locator.tokens import count_tokens

PINNED = "Pinned"
PINNED_SHARE = 0.6
"""Of the budget, if the other sections want the rest."""
SHARES = {"Project": 0.55, "Lessons": 0.25, "Recent sessions": 0.2}
"""Of what the pinned leave. What one does not use goes to the others, the earlier first."""
SHORTEST_LINE = 12
MOST_MISSES = 5
_SHORTEST_CLIP = 40
_REST = " (The entry goes on.)"
_HEADING = "Project memory from locator. `locator get ID` opens an entry."
_MORE = "{:,} more: `locator recall QUERY`."


class Item(NamedTuple):
    id: str
    """Empty for what is not a memory."""
    line: str


Sections = dict[str, Iterable[Item]]


def pack(sections: Sections, budget: int, total: int, waiting: int) -> tuple[str, tuple[str, ...]]:
    """The text, and the memories in it. `total` is how many could have been."""
    wait = "proposal waits" if waiting == 1 else "proposals wait"
    asks = [f"{waiting:,} {wait} for the user: /wrap-up, or `locator review`."] if waiting else []
    left = budget - sum(map(_cost, (_HEADING, _MORE.format(total), *asks)))
    pinned = list(sections[PINNED])
    queues = {name: _Queue(name, sections[name]) for name in SHARES}

    reserved = _section_cost(PINNED, _shared_out(pinned, int(left * PINNED_SHARE)))
    rest = left - reserved
    left -= sum(queue.fill(int(rest * SHARES[name])) for name, queue in queues.items())
    chosen = {PINNED: _shared_out(pinned, left)}
    left -= _section_cost(PINNED, chosen[PINNED])
    for name, queue in queues.items():
        left -= queue.fill(left)
        chosen[name] = queue.chosen

    ids = tuple(item.id for items in chosen.values() for item in items if item.id)
    lines = [
        line for name, items in chosen.items() if items for line in (_title(name), *(i.line for i in items))
    ]
    if not lines:
        return "".join(line for line in asks if count_tokens(line) <= budget), ()
    more = [_MORE.format(total - len(ids))] if total > len(ids) else []
    return "\n".join([_HEADING, *lines, *more, *asks]), ids


class _Queue:
    """Items are made only as they are needed, since one may have to look at the code."""

    def __init__(self, name: str, items: Iterable[Item]) -> None:
        self.chosen: list[Item] = []
        self._title, self._items, self._passed = _cost(_title(name)), iter(items), list[Item]()

    def fill(self, room: int) -> int:
        """Chooses what fits in `room`, and returns the tokens spent."""
        left, waiting, self._passed = room, self._passed, []
        while len(self._passed) < MOST_MISSES and left > SHORTEST_LINE:
            if not (item := waiting.pop(0) if waiting else next(self._items, None)):
                break
            free = left - (0 if self.chosen else self._title)
            if (cost := _cost(item.line)) <= free:
                left = free - cost
                self.chosen.append(item)
            else:
                self._passed.append(item)
        self._passed += waiting
        return room - left


def _shared_out(items: list[Item], room: int) -> list[Item]:
    """The longest are cut first, so that none crowds out the others. If that is not enough, the last go."""
    room -= _cost(_title(PINNED))
    sizes: list[int] = []
    least = 0
    for item in items:
        least += min(size := _cost(item.line), _SHORTEST_CLIP)
        if least > room:
            break
        sizes.append(size)
    for done, at in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        sizes[at] = min(sizes[at], room // (len(sizes) - done))
        room -= sizes[at]
    cut = (Item(item.id, _opening(item.line, size)) for item, size in zip(items, sizes, strict=False))
    return [item for item in cut if item.line]


def _opening(line: str, room: int) -> str:
    """All of it, or as many whole sentences as fit."""
    if _cost(line) <= room:
        return line
    ends = [one.end for one in sentences(line) if one.text[-1] in ".!?。！？" or line[one.end :][:1] == "\n"]
    fitting = bisect_right(ends, room, key=lambda end: _cost(line[:end] + _REST))
    return line[: ends[fitting - 1]] + _REST if fitting else ""


def _title(name: str) -> str:
    return f"\n## {name}"


def _cost(line: str) -> int:
    return count_tokens(line) + 1


def _section_cost(name: str, items: list[Item]) -> int:
    return sum(_cost(item.line) for item in items) + _cost(_title(name)) if items else 0
