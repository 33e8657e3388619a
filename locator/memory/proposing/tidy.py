"""Upkeep without a language model. It only ever proposes, and never the same thing twice."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from locator.identity.people import People
from locator.memory.entries import VERSION, Version, derived_id
from locator.memory.kinds import DOCUMENT, NARRATIVES
from locator.memory.proposing import mining
from locator.memory.proposing.anchoring import Fates
from locator.memory.proposing.decisions import Backlog, Miner
from locator.memory.reading.context import LEAST_CONFIDENCE
from locator.memory.reading.views import Viewer
from locator.memory.storing import duplicates, ledger
from locator.memory.storing.state import History
from locator.search import words
from locator.sessions.times import DAY
from locator.store.records import Records
from locator.store.tombstones import tombstone

_MOST_COMPARED = 50
MOST_OF_A_SORT = 5
"""For one run, so that a review stays short."""
SAME_WORDS = 0.8
_IDLE_TASK = 90 * DAY


def suggestions(records: Records, viewer: Viewer, fates: Fates) -> tuple[list[Version], Backlog]:
    """Drafts, and the backlog to save with them.

    One for a memory that exists has the version that it was worked out from as its id.
    """
    with records.reading() as db:
        live = ledger.histories(
            db, "status = 'accepted' AND NOT waiting AND kind != ? ORDER BY time", DOCUMENT
        )
        live = [past for past in live if past.shown.kind not in NARRATIVES and not _was_kept(past)]
        people, backlog = People(db, records.replica, records.person), Backlog.load(db)
        miner, is_new = Miner(db, backlog, people, viewer, fates), partial(_is_new, db)
        new = [
            *islice(filter(is_new, miner.drafts()), min(MOST_OF_A_SORT, miner.room())),
            *islice(filter(is_new, _procedures(db, people)), MOST_OF_A_SORT),
        ]
    old = [islice(drafts, MOST_OF_A_SORT) for drafts in (_merges(live), _retirements(live, viewer))]
    return list({draft.memory: draft for drafts in (new, *old) for draft in drafts}.values()), backlog


def _was_kept(past: History) -> bool:
    """A person has turned down our proposal for this version."""
    return any(one.source == "agent:tidy" and past.shown.id in one.parents for one in past.versions.values())


def _is_new(db: sqlite3.Connection, draft: Version) -> bool:
    if ledger.history(db, draft.memory).versions or tombstone(db, VERSION, draft.memory):
        return False
    near = duplicates.neighbours(db, draft)
    return not any(duplicates.likeness(past.shown.text, draft.text) >= duplicates.ALIKE for past in near)


def _procedures(db: sqlite3.Connection, people: People) -> Iterator[Version]:
    for steps, sessions in mining.routines(db, people.mine):
        text = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
        trigger = next((word for word in reversed(steps[-1].split()) if word.isalpha()), "")
        reason = f"these commands ran in this order in {sessions} sessions"
        yield Version(
            "",
            derived_id("routine", *sorted(steps)),
            "procedure",
            text,
            triggers=(trigger,) * bool(trigger),
            reason=reason,
        )


def _merges(live: list[History]) -> Iterator[Version]:
    """Two that say the same, as two machines may record. The one that holds less gives way."""
    terms = [frozenset(words.query_terms(past.shown.text)) for past in live]
    counts = Counter(term for own in terms for term in own)
    seen: dict[tuple[str, str], list[int]] = defaultdict(list)
    taken: set[int] = set()
    for place, past in enumerate(live):
        # Texts that are this much alike share one of their rarest words.
        rarest = sorted(terms[place], key=lambda term: (counts[term], term))[
            : int(len(terms[place]) * (1 - SAME_WORDS)) + 1
        ]
        earlier = {other for term in rarest for other in seen[past.shown.kind, term][-_MOST_COMPARED:]}
        for other in sorted(earlier - taken):
            alike = len(terms[place] & terms[other]) / len(terms[place] | terms[other]) >= SAME_WORDS
            if alike and _say_the_same(live[other].shown, past.shown):
                loser, winner = sorted((other, place), key=lambda at: _worth(live[at]))
                taken |= {loser, winner}
                kept = live[winner].shown
                yield _retired(
                    live[loser], f"{kept.memory[:8]} says the same: {kept.text[:200]}", kept.memory
                )
                break
        for term in rarest:
            seen[past.shown.kind, term].append(place)


def _say_the_same(one: Version, other: Version) -> bool:
    if one.key and other.key:
        return False
    return duplicates.restates(one, other) or (
        one.kind != "command"
        and duplicates.is_restatement(
            *(" ".join(sorted(v.text.split(), key=str.lower)) for v in (one, other))
        )
    )


def _worth(past: History) -> tuple[object, ...]:
    one = past.shown
    return (
        one.pinned,
        bool(one.key),
        len(one.anchors),
        past.source(one).startswith("user"),
        len(one.searched),
        one.time,
    )


def _retirements(live: list[History], viewer: Viewer) -> Iterator[Version]:
    for past in live:
        one, confidence = past.shown, past.confidence(viewer.now)
        if one.pinned:
            continue
        if confidence is not None and confidence < LEAST_CONFIDENCE:
            failing = f"it failed {past.failures} times and worked {past.successes}"
            yield _retired(past, failing if one.kind == "command" else "it has faded from lack of use")
        elif one.kind == "task" and past.confirmed(one) < viewer.now - _IDLE_TASK:
            yield _retired(past, f"it has been open for over {_IDLE_TASK // DAY} days")
        elif one.anchors and all(anchor.status == "gone" for anchor in viewer.anchors(one)):
            yield _retired(past, "its code is gone")


def _retired(past: History, reason: str, merged_into: str = "") -> Version:
    return replace(past.shown, state="retired", promote=False, reason=reason, merged_into=merged_into)
