"""Packs what a session should know into a budget of tokens."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from locator.memory import ledger
from locator.memory.duplicates import has_own_word
from locator.memory.kinds import NARRATIVES
from locator.memory.model import Memory
from locator.memory.state import History
from locator.memory.tokens import clip_tokens, count_tokens
from locator.memory.views import Viewer
from locator.sessions.times import iso

SHARES = {"Pinned": 0.4, "Project": 0.35, "Lessons": 0.15, "Recent sessions": 0.1}
"""What each section is sure of. The rest goes to the earlier ones."""
LEAST_CONFIDENCE = 0.2
"""Below this, a lesson has faded or a command keeps failing."""
PROFILE = ("decision", "fact", "task", "command", "procedure")
_HEADING = "Project memory from locator. `locator get ID` opens an entry."
_UNREVIEWED = "from an agent, not reviewed"
_SHORTEST_CLIP = 25
_LONGEST_ENTRY = 250
_MOST_MISSES = 5
_TOKENS_A_ROW = 12
_RECENT_SESSIONS = 3
_DIGEST_PART = 35


@dataclass(frozen=True)
class Item:
    id: str
    label: str
    body: str
    whole: bool = False
    """It is cut only if the budget demands it."""

    def line(self, room: int) -> str:
        """Empty if too little of it would fit."""
        start = f"- {self.label}: "
        room -= count_tokens(start) + 1
        if (size := count_tokens(self.body)) > room and room < _SHORTEST_CLIP:
            return ""
        return start + clip_tokens(self.body, min(size, room, room if self.whole else _LONGEST_ENTRY))


Sections = dict[str, Iterable[Item]]


def pack(sections: Sections, budget: int, total: int, waiting: int) -> tuple[str, tuple[str, ...]]:
    """The text, and the memories in it. `total` is how many could have been."""
    wait = "proposal waits" if waiting == 1 else "proposals wait"
    asks = f"{waiting:,} {wait} for the user: /wrap-up, or `locator review`."
    footer = [asks] if waiting else []
    more = "{:,} more: `locator recall QUERY`."
    room = budget - sum(count_tokens(line) + 1 for line in (_HEADING, more.format(total), *footer))
    lines: dict[str, list[tuple[Item, str]]] = {name: [] for name in sections}
    queues = {name: _Queue(items) for name, items in sections.items()}
    left = room
    for sure in (True, False):
        for name, queue in queues.items():
            allowed = min(left, int(room * SHARES[name])) if sure else left
            left -= queue.fill(
                lines[name], allowed, count_tokens(f"## {name}") + 2, clip=not sure or name == "Pinned"
            )
    ids = tuple(item.id for chosen in lines.values() for item, _ in chosen if item.id)
    parts = [
        f"\n## {name}\n" + "\n".join(line for _, line in chosen) for name, chosen in lines.items() if chosen
    ]
    if not parts:
        return (asks if waiting and count_tokens(asks) <= budget else ""), ()
    footer = [more.format(total - len(ids)), *footer] if total > len(ids) else footer
    return "\n".join([_HEADING, *parts, *footer]), ids


class _Queue:
    """Items are made only as they are needed, since one may have to look at the code."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items, self._passed = iter(items), list[Item]()

    def fill(self, chosen: list[tuple[Item, str]], room: int, heading: int, *, clip: bool) -> int:
        """Adds what fits in `room`, and returns the tokens spent."""
        left = room
        if chosen and chosen[-1][0].whole:
            item, line = chosen[-1]
            chosen[-1] = item, item.line(left + count_tokens(line) + 1) or line
            left -= count_tokens(chosen[-1][1]) - count_tokens(line)
        waiting, self._passed = self._passed, []
        while len(self._passed) < _MOST_MISSES and left > _TOKENS_A_ROW:
            if not (following := waiting.pop(0) if waiting else next(self._items, None)):
                break
            free = left - (0 if chosen else heading)
            line = following.line(free if clip else free + _LONGEST_ENTRY)
            if line and count_tokens(line) < free:
                left = free - count_tokens(line) - 1
                chosen.append((following, line))
            else:
                self._passed.append(following)
        self._passed += waiting
        return room - left


def item_of(memory: Memory) -> Item:
    unreviewed = not memory.source.startswith("user")
    remarks = [
        "global" * (memory.scope == "global"),
        _UNREVIEWED * unreviewed,
        f"STALE: {memory.stale_reason}" * memory.stale,
        f"from the unmerged branch {memory.branch}" * memory.unmerged,
        f"worked {memory.successes} of {memory.successes + memory.failures} times" * bool(memory.failures),
        *(f"at {a.path}:{a.symbol or a.start_line}" for a in memory.anchors[:2] if not a.stale),
    ]
    said = "; ".join(filter(None, remarks))
    key = f"{memory.key} = " if memory.key and memory.kind not in NARRATIVES else ""
    when = f"On {', '.join(memory.triggers)}: " if memory.kind == "procedure" and memory.triggers else ""
    body = key + when + memory.text + (f" Why: {memory.why}" if memory.why else "")
    label = " ".join(f"{memory.kind} {memory.id[:8]}{f' ({said})' if said else ''}".split())
    return Item(memory.id, label, "\n  ".join(filter(None, body.splitlines())), memory.pinned)


class Shelf:
    """One store's accepted memories, best first."""

    def __init__(self, db: sqlite3.Connection, viewer: Viewer, budget: int) -> None:
        self.db, self._viewer, self._limit = db, viewer, budget // _TOKENS_A_ROW + _MOST_MISSES

    def total(self) -> int:
        query = "SELECT count(*) FROM memories WHERE status = 'accepted' AND kind != 'doc'"
        return int(self.db.execute(query).fetchone()[0])

    def waiting(self) -> int:
        return ledger.waiting(self.db)

    def chosen(self, ids: Sequence[str]) -> list[Memory]:
        found = ledger.histories(self.db, f"status = 'accepted' AND id IN {ledger.LISTED}", json.dumps(ids))
        return [self._viewer.memory(past) for past in found]

    def pinned(self) -> Iterator[Memory]:
        order = " ".join(f"WHEN '{kind}' THEN {place}" for place, kind in enumerate(NARRATIVES))
        found = self._histories(
            f"pinned = 1 AND kind != 'state' ORDER BY CASE kind {order} ELSE 9 END, time DESC"
        )
        state = self._state()
        for past in found:
            if state and past.shown.kind not in NARRATIVES:
                yield state.pop()
            yield self._viewer.memory(past)
        yield from state

    def profile(self) -> Iterator[Memory]:
        """The kinds take turns, so that none crowds out the others."""
        queues = [self._of_kind(kind) for kind in PROFILE]
        while queues:
            for queue in list(queues):
                if memory := next(queue, None):
                    yield memory
                else:
                    queues.remove(queue)

    def lessons(self) -> Iterator[Memory]:
        order = f"max(time, used) + min(uses, 10) * {7 * 86_400} DESC"
        return self._trusted(self._histories(f"pinned = 0 AND kind = 'lesson' ORDER BY {order}"))

    def _of_kind(self, kind: str) -> Iterator[Memory]:
        order = "uses DESC, time DESC" if kind == "command" else "time DESC"
        return self._trusted(self._histories(f"pinned = 0 AND kind = '{kind}' ORDER BY {order}"))

    def _trusted(self, found: Iterable[History]) -> Iterator[Memory]:
        for past in found:
            confidence = past.confidence(self._viewer.now)
            if confidence is None or confidence >= LEAST_CONFIDENCE:
                yield self._viewer.memory(past)

    def _state(self) -> list[Memory]:
        """This branch's, or else the latest that has been merged into it."""
        states = list(self._histories("pinned = 1 AND kind = 'state' ORDER BY time DESC"))
        states.sort(key=lambda past: past.shown.key != self._viewer.checkout.branch)
        return next(([one] for one in map(self._viewer.memory, states) if not one.unmerged), [])

    def _histories(self, where: str) -> Iterator[History]:
        query = f"SELECT id FROM memories WHERE status = 'accepted' AND {where} LIMIT {self._limit}"
        return (ledger.history(self.db, id) for (id,) in self.db.execute(query).fetchall())


def general(shelves: Sequence[Shelf], session: str) -> tuple[Sections, int]:
    """For a session's start: the sections, and how many memories there are."""
    sections: Sections = {
        "Pinned": _items(shelves, Shelf.pinned),
        "Project": _items(shelves, Shelf.profile),
        "Lessons": _items(shelves, Shelf.lessons),
        "Recent sessions": _digests(shelves[0].db, leave_out=session),
    }
    return sections, sum(shelf.total() for shelf in shelves)


def relevant(shelves: Sequence[Shelf], ids: Sequence[str], sessions: Sequence[str]) -> tuple[Sections, int]:
    """As `general`, for the memories and sessions that a query found."""
    found = sorted((one for shelf in shelves for one in shelf.chosen(ids)), key=lambda one: ids.index(one.id))
    pinned = list(_items(shelves, Shelf.pinned))
    rest = [one for one in found if not one.pinned]
    sections: Sections = {
        "Pinned": pinned,
        "Project": [item_of(one) for one in rest if one.kind != "lesson"],
        "Lessons": [item_of(one) for one in rest if one.kind == "lesson"],
        "Recent sessions": _digests(shelves[0].db, only=sessions),
    }
    return sections, len(pinned) + len(rest)


def _items(shelves: Sequence[Shelf], pick: Callable[[Shelf], Iterable[Memory]]) -> Iterator[Item]:
    """The project's own come first, and win over a global one on the same matter."""
    yield from map(item_of, pick(shelves[0]))
    for shelf in shelves[1:]:
        yield from (item_of(m) for m in pick(shelf) if not has_own_word(shelves[0].db, m.kind, m.key, m.text))


def _digests(
    db: sqlite3.Connection, *, leave_out: str = "", only: Sequence[str] | None = None
) -> Iterator[Item]:
    query = """SELECT agent, ended, digest FROM sessions WHERE turns AND request != '' AND id != ?1
        AND (?2 = 'null' OR id IN (SELECT value FROM json_each(?2))) ORDER BY ended DESC LIMIT ?3"""
    short = partial(clip_tokens, most=_DIGEST_PART)
    for agent, ended, stored in db.execute(query, (leave_out, json.dumps(only), _RECENT_SESSIONS)).fetchall():
        digest = json.loads(stored)
        parts = {
            "asked": digest["request"],
            "ended": digest["outcome"],
            "open": "; ".join(digest["left_open"]),
        }
        body = " ".join(f'{name} "{short(" ".join(text.split()))}"' for name, text in parts.items() if text)
        yield Item("", f"{agent}, {iso(ended)[:10]}", body)
