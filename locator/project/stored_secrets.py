"""Secrets that were stored before the rules knew them. Only the user's word removes them."""

from dataclasses import replace

from locator.errors import LocatorError
from locator.project.reports import Check
from locator.project.services import Keeper
from locator.sessions.recalling.forgetting import tombstones_for
from locator.sessions.results import Forgotten
from locator.share.stored_secrets import StoredSecret, stored_secrets
from locator.text import counted


class StoredSecretService(Keeper):
    def find(self) -> dict[str, StoredSecret]:
        """By the text to forget."""
        found: dict[str, StoredSecret] = {}
        for scope, records in self.stores.by_scope(asked=True).items():
            with records.reading() as db:
                found = stored_secrets(db, scope) | found
        return found

    def forget(self, dry_run: bool) -> Forgotten:
        records = self.stores.records
        records.require_writable()
        stones = [stone for text in self.find() for stone in tombstones_for(records, (), None, text)]
        shared = self.services.memory.forget_globally(stones, dry_run=dry_run)
        found = self.services.forget.apply(stones, dry_run=dry_run)
        return replace(found, others=found.others + shared)

    def checks(self) -> list[Check]:
        try:
            found = self.find()
        except LocatorError:
            return []  # The store's own check says why it cannot be read.
        if not found:
            return [Check("secrets", True, "none found in stored conversations and memories")]
        detail = f"{counted(len(found), 'likely secret')} in stored conversations and memories"
        fix = "Pushes hold them back. `locator forget --secrets` lists them, and asks before it removes them."
        return [Check("secrets", False, detail, fix)]
