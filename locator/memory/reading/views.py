"""Records as people see them, in one checkout and at one time."""

from __future__ import annotations

import time
from functools import cached_property
from typing import TYPE_CHECKING

from locator.memory.anchors.checkout import Checkout
from locator.memory.entries import Version
from locator.memory.model import AnchorState, Memory
from locator.memory.storing.state import History
from locator.sessions.times import DAY, iso

if TYPE_CHECKING:
    from locator.memory.results import Change, Proposal


class Viewer:
    def __init__(self, checkout: Checkout, scope: str = "project") -> None:
        self.checkout, self.scope, self.now = checkout, scope, time.time()

    @cached_property
    def oldest_fresh(self) -> float:
        """A fact that was last confirmed before this is stale."""
        days = self.checkout.workspace.settings.memory.fact_days
        return self.now - days * DAY if days else 0.0

    def memory(self, past: History, version: Version | None = None) -> Memory:
        one = version or past.shown
        status, verdict = past.status(one), past.verdicts.get(one.id)
        live = status in ("accepted", "proposed")
        anchors = self.anchors(one) if live else ()
        reasons = [_stale_code(anchor) for anchor in anchors if anchor.stale]
        if status == "accepted" and one.kind == "fact" and past.confirmed(one) < self.oldest_fresh:
            reasons.append(f"not verified for {int((self.now - past.confirmed(one)) / DAY)} days")
        confidence = past.confidence(self.now)
        return Memory(
            id=one.memory,
            version=one.id,
            kind=one.kind,
            text=one.text,
            status=status,
            source=past.source(one),
            owner=one.owner,
            time=iso(one.time),
            why=one.why,
            key=one.key,
            tags=one.tags,
            triggers=one.triggers,
            pinned=one.pinned,
            scope=self.scope,
            anchors=anchors,
            stale=bool(reasons),
            stale_reason="; ".join(reasons),
            branch=one.branch,
            unmerged=live and self.checkout.parted_from(one.branch, one.commit) is not None,
            confidence=None if confidence is None else round(confidence, 2),
            uses=past.counts["use"],
            successes=past.successes,
            failures=past.failures,
            session=one.session or None,
            relayed_by=verdict.source if verdict and verdict.source != "user" else "",
        )

    def anchors(self, version: Version) -> tuple[AnchorState, ...]:
        if not version.anchors:
            return ()
        from locator.memory.anchors.tracking import state_of  # noqa: PLC0415

        return tuple(state_of(self.checkout, version, anchor) for anchor in version.anchors)

    def proposals(self, past: History) -> list[Proposal]:
        from locator.memory.results import Proposal  # noqa: PLC0415

        current = self.memory(past) if past.current and past.waiting else None
        found = []
        for one in past.waiting:
            memory, change = self.memory(past, one), _change(past, one)
            if change == "verify" and current and _places(memory) != _places(current):
                change = "edit"
            found.append(Proposal(one.id, change, memory, current, one.reason))
        return found


def _places(memory: Memory) -> set[tuple[str, int, int]]:
    return {(anchor.path, anchor.start_line, anchor.end_line) for anchor in memory.anchors}


def _stale_code(anchor: AnchorState) -> str:
    what = f"{anchor.symbol} in {anchor.path}" if anchor.symbol else f"the code in {anchor.path}"
    return f"{what} {'is gone' if anchor.status == 'gone' else 'has changed'}"


def _change(past: History, one: Version) -> Change:
    if one in past.conflicts:
        return "conflict"
    if one.promote:
        return "promote"
    if one.state != "active":
        return "merge" if one.merged_into else "done" if one.state == "done" else "retire"
    if not past.current:
        return "new"
    same_places = [a.breadcrumb for a in one.anchors] == [a.breadcrumb for a in past.current.anchors]
    return "verify" if same_places and one.content[:-1] == past.current.content[:-1] else "edit"
