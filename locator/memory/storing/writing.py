"""Every write to memory, and the gate that an agent's writes pass."""

import sqlite3
import time
from dataclasses import replace
from typing import NamedTuple

from locator.errors import LocatorError
from locator.memory.actor import Actor
from locator.memory.entries import VERSION, Mark, Version, new_id
from locator.memory.kinds import UNGATED
from locator.memory.results import Outcome
from locator.memory.storing import duplicates, ledger
from locator.memory.storing.state import History
from locator.memory.storing.version_check import unchanged
from locator.store.journal import log_write
from locator.store.sqlite import meta
from locator.store.tombstones import ForgottenTexts


class Written(NamedTuple):
    version: Version
    outcome: Outcome
    previous: Version | None = None
    similar: Version | None = None
    """A memory that is much like it, and was left alone."""


class Writer:
    """For one transaction."""

    def __init__(self, db: sqlite3.Connection, actor: Actor, owner: str) -> None:
        self.db, self._actor, self._owner = db, actor, actor.person or owner
        self._replica, self._mask = meta(db, "replica"), ForgottenTexts.of(db).mask

    def remember(self, draft: Version, version: str | None = None) -> Written:
        """As a new memory, or as a new version of the one that has its key or says the same.

        With `version`, only if that memory is still as the writer saw it.
        """
        draft, similar = draft.cleaned(self._mask), None
        if draft.key:
            memory = duplicates.keyed_id(self.db, draft.kind, draft.key)
            past = ledger.history(self.db, memory)
        else:
            near = duplicates.neighbours(self.db, draft)
            near.sort(key=lambda one: one.shown.text != draft.text)
            past = next((one for one in near if duplicates.restates(one.shown, draft)), History([]))
            memory = past.shown.memory if past.versions else new_id()
            alike = (
                one.shown
                for one in near
                if duplicates.likeness(one.shown.text, draft.text) >= duplicates.ALIKE
            )
            similar = None if past.versions else next(alike, None)
        if version:
            unchanged(past, version)
        draft = replace(draft, memory=memory)
        if past.versions and past.status(past.shown) in ("accepted", "proposed"):
            draft = _inheriting(draft, past.shown)
        for known in filter(None, [past.current, *past.proposals]):
            if known.content == draft.content and not (draft.promote and known is past.current):
                return self._said_again(past, known)
        own = [one for one in past.proposals if one.source == self._actor.name or not draft.key]
        written = self.revise(
            past, draft, "remember", after=own if self._actor.agent or not past.current else []
        )
        return written._replace(similar=similar)

    def revise(
        self, past: History, draft: Version, action: str, *, after: list[Version] | None = None
    ) -> Written:
        """A new version, which follows the current one and those in `after`."""
        current = past.current
        agreeing = [head for head in past.heads if current and head.content == current.content]
        proposed = self._is_gated(past, draft) or bool(self._actor.agent and after)
        fresh = not past.versions and not draft.key and self._actor.agent != "tidy"
        authors = [one.source for one in after or () if one.proposed and not self._actor.agent]
        version = replace(
            draft.cleaned(self._mask),
            id=draft.memory if fresh else new_id(),
            parents=tuple(dict.fromkeys(one.id for one in (*agreeing, *(after or ())))),
            time=_later(past),
            source=f"user+{authors[-1]}" if authors else self._actor.name,
            owner=self._owner,
            replica=self._replica,
            proposed=proposed,
        )
        if action in ("verify", "done", "promote") and current and not proposed:
            version = replace(version, source=past.source(current))
        ledger.put(self.db, [version])
        log_write(self.db, self._logged, f"propose ({action})" if proposed else action, version.memory)
        previous = current or (after[-1] if after else None)
        return Written(version, "proposed" if proposed else "updated" if previous else "saved", previous)

    def decide(self, past: History, version: Version, verdict: str) -> Written:
        """A person's answer, which an agent may be passing on."""
        if version in past.conflicts and past.current:
            self._join(past, version if verdict == "accept" else past.current, [version, past.current])
        else:
            twins = [
                one
                for one in past.versions.values()
                if not past.verdict(one) and one.content == version.content
            ]
            when, by = _later(past), (self._actor.name, self._owner, self._replica)
            chosen = (
                twins if verdict == "reject" else [version, *(one for one in twins if one is not version)]
            )
            ledger.put(self.db, [Mark(new_id(), one.memory, verdict, when, *by, one.id) for one in chosen])
            after = ledger.history(self.db, version.memory)
            # It was proposed for an earlier version, but the person has seen what it replaces now.
            if verdict == "accept" and past.current in after.heads and past.current and after.conflicts:
                self._join(after, version, [version, past.current])
        relayed = " (relayed)" if self._actor.agent else ""
        log_write(self.db, self._logged, f"{verdict}{relayed}", version.memory)
        if verdict == "reject":
            return Written(version, "rejected")
        return Written(ledger.history(self.db, version.memory).shown, "accepted", past.current)

    def report(self, memory: str, outcome: str) -> None:
        """That a command ended in "success" or "failure"."""
        ledger.count(self.db, memory, outcome)
        log_write(self.db, self._logged, outcome, memory)

    def adopt(self, version: Version, source: str) -> Written:
        """Into the machine-wide store, from a project. Promoting it again updates the copy."""
        memory = duplicates.keyed_id(self.db, version.kind, version.key or f"from {version.memory}")
        past = ledger.history(self.db, memory)
        bare = replace(
            version, anchors=(), branch="", commit="", session="", turn="", promote=False, state="active"
        )
        copy = replace(bare, id=new_id(), memory=memory, source=source, proposed=False, time=_later(past))
        copy = replace(
            copy.cleaned(self._mask), parents=tuple(head.id for head in past.heads), replica=self._replica
        )
        ledger.put(self.db, [copy])
        log_write(self.db, self._logged, "promote", memory)
        return Written(copy, "saved", past.current)

    @property
    def _logged(self) -> str:
        return f"{self._actor.name} ({self._actor.person})" if self._actor.person else self._actor.name

    def _is_gated(self, past: History, draft: Version) -> bool:
        if not self._actor.agent:
            return False
        if draft.kind not in UNGATED or draft.pinned or draft.promote or self._actor.agent == "tidy":
            return True
        if not (current := past.current):
            return bool(past.versions)
        finishes = draft.kind == "task" and replace(current, state="done").content == draft.content
        return current.pinned or (past.source(current).startswith("user") and not finishes)

    def _said_again(self, past: History, known: Version) -> Written:
        if known is not past.current:
            return (
                Written(known, "proposed", past.current)
                if self._actor.agent
                else self.decide(past, known, "accept")
            )
        if known.kind == "lesson":
            ledger.count(self.db, known.memory, "use")
        if known.kind == "fact" and not self._actor.agent:
            return self.revise(past, replace(known, promote=False), "verify")._replace(
                outcome="unchanged", previous=None
            )
        return Written(known, "unchanged")

    def _join(self, past: History, winner: Version, sides: list[Version]) -> None:
        contents = [side.content for side in sides]
        parents = tuple(head.id for head in past.heads if head.content in contents)
        joined = replace(winner, id=new_id(), parents=parents, time=_later(past), source=past.source(winner))
        ledger.put(self.db, [replace(joined, proposed=False, promote=False, replica=self._replica)])


def find(db: sqlite3.Connection, prefix: str) -> tuple[History, Version | None] | None:
    """The memory whose id, or whose version's id, begins so; and that version."""
    if len(prefix) < 4:
        raise LocatorError(f"{prefix!r} is too short for an id. Give 4 characters or more.")
    versions = f"SELECT memory, id FROM memory_entries WHERE id {ledger.STARTS} AND type = '{VERSION}'"
    named = dict(db.execute(f"SELECT id, '' FROM memories WHERE id {ledger.STARTS} LIMIT 6", (prefix,)))
    named |= dict(db.execute(f"{versions} LIMIT 6", (prefix,)))
    if len(named) > 1:
        raise LocatorError(f"{prefix!r} is the start of several ids. Give more of one: {', '.join(named)}.")
    for memory, version in named.items():
        past = ledger.history(db, memory)
        return past, past.versions.get(version)
    return None


def waiting_version(past: History, named: Version | None, id: str) -> Version:
    """The proposal that an id means. One that has been revised does not stand for its revision."""
    if named in past.waiting and named:
        return named
    is_memory = not named or (named.id == named.memory and past.verdict(named))
    if is_memory and len(past.waiting) == 1:
        parents = (past.versions[parent] for parent in past.waiting[0].parents if parent in past.versions)
        if not any(parent.proposed and not past.verdict(parent) for parent in parents):
            return past.waiting[0]
    others = ", ".join(one.id[:8] for one in past.waiting)
    raise LocatorError(
        f"{id} is not the id of a proposal. These wait for that memory: {others}. See `locator review list`."
        if others
        else f"{id} is not waiting for review: it is {past.status(named or past.shown)}."
    )


def _inheriting(draft: Version, old: Version) -> Version:
    """Saying it again does not take away what was not said this time."""
    same_claim = not draft.key or draft.text == old.text
    return replace(
        draft,
        why=draft.why or (old.why if same_claim else ""),
        key=draft.key or old.key,
        tags=tuple(dict.fromkeys((*old.tags, *draft.tags))),
        triggers=tuple(dict.fromkeys((*old.triggers, *draft.triggers))),
        pinned=draft.pinned or old.pinned,
        anchors=draft.anchors or old.anchors,
        state=old.state if old.state == "active" else draft.state,
    )


def _later(past: History) -> float:
    """Now, but after all that it follows, even if another machine's clock is ahead."""
    times = [one.time for one in past.versions.values()] + [mark.time for mark in past.verdicts.values()]
    return max(time.time(), max(times, default=0.0) + 0.001)
