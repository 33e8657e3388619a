"""Forgetting, in every store and in all that derives from one."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from locator.memory.kinds import KINDS
from locator.memory.storing.forgetting import reach_of
from locator.project.services import Service
from locator.sessions.recalling.forgetting import apply_tombstones, scrub_if_owed, tombstones_for
from locator.sessions.recalling.sources import Match
from locator.sessions.results import Forgotten
from locator.store.tombstones import Tombstone


class ForgetService(Service):
    def forget(
        self, ids: Sequence[str], before: str | datetime | None, text: str | None, dry_run: bool
    ) -> Forgotten:
        self.stores.records.require_writable()
        self.services.maintenance.update_sessions()
        matches = [self.services.recall.resolve(id) for id in ([ids] if isinstance(ids, str) else ids)]
        stores = self.stores.by_scope(asked=True)
        stones = tombstones_for(stores["project"], matches, before, text)
        reach = reach_of(stores, matches, stones, text, confined=self.stores.confined)
        notes = self._whose_else(matches) if dry_run else []
        found = self.apply(reach.stones["project"], text=text, dry_run=dry_run)
        # Last, so that after a kill its id still leads to what is left.
        shared = self.services.memory.forget_globally(reach.stones["global"], dry_run=dry_run)
        if shared and not dry_run:
            self._clear_derived()
        files = sorted(reach.agent_files.union(found.agent_files))
        found = replace(found, others=found.others + shared, agent_files=files, copies=reach.copies)
        return replace(found, notes=[*found.notes, *notes])

    def _whose_else(self, matches: Sequence[Match]) -> list[str]:
        def owner_of(match: Match) -> str:
            if match.kind in KINDS:  # To open a memory would count as a use of it.
                return self.services.memory.find(match.id)[1].shown.owner
            return match.open(0).owner if match.kind in ("session", "turn") else ""

        owners = set(map(owner_of, matches)) - {"", "unknown", self.stores.records.owner}
        return [
            f"Some of it is {owner}'s. What they shared goes from their store too, once you both have synced."
            for owner in sorted(owners)
        ]

    def apply(
        self,
        stones: Sequence[Tombstone],
        *,
        text: str | None = None,
        dry_run: bool = False,
        actor: str = "user",
    ) -> Forgotten:
        """In the project's store alone, since the tombstones may come from another machine."""
        records = self.stores.records
        found = apply_tombstones(records, stones, self._erase, text=text, dry_run=dry_run, actor=actor)
        if not dry_run:
            self.finish()
        return found

    def finish(self) -> None:
        """Clears the traces of what was forgotten, if that is still owed, as after a kill."""
        scrub_if_owed(self.stores.records, self._clear_derived)

    def _erase(self, db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
        return sum(keeper.erase(db, stones) for keeper in self.services.keepers)

    def _clear_derived(self) -> None:
        for keeper in self.services.keepers:
            keeper.clear_derived()
        for corpus in self.services.maintenance.private_corpora():
            self.services.vectors.store(corpus).purge()
