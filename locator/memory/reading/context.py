"""Chooses what a session should know."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence

from locator.memory.kinds import NARRATIVES
from locator.memory.model import Memory
from locator.memory.reading.packing import MOST_MISSES, PINNED, SHORTEST_LINE, Item, Sections
from locator.memory.reading.views import Viewer
from locator.memory.storing import ledger
from locator.memory.storing.state import History
from locator.search.rationale.sentences import LONGEST, sentences
from locator.search.rationale.wording import is_bare
from locator.sessions.short_ids import short_session
from locator.sessions.times import iso
from locator.store.cache import LISTED
from locator.tokens import count_tokens

LEAST_CONFIDENCE = 0.2
"""Below this, a lesson has faded or a command keeps failing."""
PROFILE = ("decision", "fact", "task", "command", "procedure")
_UNREVIEWED = "from an agent, not reviewed"
_RECENT_SESSIONS = 3
_DIGEST_PART = 50
_USE_WORTH = 7 * 86_400
"""For each of its first ten uses, a lesson counts as this much more recent."""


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
    body = key + when + memory.text + (f" (Why: {memory.why})" if memory.why else "")
    label = " ".join(f"{memory.kind} {memory.id[:8]}{f' ({said})' if said else ''}".split())
    return Item(memory.id, f"- {label}: " + "\n  ".join(filter(None, body.splitlines())))


class Shelf:
    """One store's accepted memories, best first."""

    def __init__(self, db: sqlite3.Connection, viewer: Viewer, budget: int) -> None:
        self.db, self._viewer, self._limit = db, viewer, budget // SHORTEST_LINE + MOST_MISSES

    def total(self) -> int:
        query = "SELECT count(*) FROM memories WHERE status = 'accepted' AND kind != 'doc'"
        return int(self.db.execute(query).fetchone()[0])

    def chosen(self, ids: Sequence[str]) -> list[Memory]:
        found = ledger.histories(self.db, f"status = 'accepted' AND id IN {LISTED}", json.dumps(ids))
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
        order = f"max(time, used) + min(uses, 10) * {_USE_WORTH} DESC"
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
        PINNED: _items(shelves, Shelf.pinned),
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
        PINNED: pinned,
        "Project": [item_of(one) for one in rest if one.kind != "lesson"],
        "Lessons": [item_of(one) for one in rest if one.kind == "lesson"],
        "Recent sessions": _digests(shelves[0].db, only=sessions),
    }
    return sections, len(pinned) + len(rest)


def _items(shelves: Sequence[Shelf], pick: Callable[[Shelf], Iterable[Memory]]) -> Iterator[Item]:
    """The project's own come first, and win over a global one on the same matter."""
    yield from map(item_of, pick(shelves[0]))
    for shelf in shelves[1:]:
        from locator.memory.storing.duplicates import has_own_word  # noqa: PLC0415

        yield from (item_of(m) for m in pick(shelf) if not has_own_word(shelves[0].db, m.kind, m.key, m.text))


def _digests(
    db: sqlite3.Connection, *, leave_out: str = "", only: Sequence[str] | None = None
) -> Iterator[Item]:
    query = """SELECT id, agent, ended, coalesce(nullif(title, ''), request), digest FROM sessions
        WHERE turns AND request != '' AND id != ?1
        AND (?2 = 'null' OR id IN (SELECT value FROM json_each(?2))) ORDER BY ended DESC LIMIT ?3"""
    rows = db.execute(query, (leave_out, json.dumps(only), _RECENT_SESSIONS)).fetchall()
    for id, agent, ended, title, stored in rows:
        digest = json.loads(stored)
        # Without what was asked, the rest means nothing. A plan opens with no sentence, but has a title.
        openings = [("asked", _whole_sentences(digest["request"])), ("about", _whole_sentences(title))]
        if opening := next((one for one in openings if one[1] and not is_bare(one[1])), None):
            parts = [opening, ("ended", _whole_sentences(digest["outcome"]))]
            parts += [("open", _whole_sentences(text)) for text in digest["left_open"][:1]]
            body = " ".join(f'{name} "{text}"' for name, text in parts if text)
            yield Item("", f"- session {short_session(id)} ({agent}, {iso(ended)[:10]}): {body}")


def _whole_sentences(text: str) -> str:
    """Those that open a text, as far as they fit, are whole, and lead into nothing that is left out."""
    said = [one for one in sentences(text) if one.form != "heading"]
    kept = ""
    for one in said:
        longer = " ".join(f"{kept} {one.text}".split())
        is_cut = one.text.endswith("…") or (len(one.text) > LONGEST // 3 and one.text[-1] not in ".!?")
        leads_in = one.text.rstrip("*_ ").endswith(":")
        is_apart = one.form != "prose" or one.paragraph != said[0].paragraph or leads_in
        if is_cut or is_apart or count_tokens(longer) > _DIGEST_PART:
            break
        kept = longer
    return kept
