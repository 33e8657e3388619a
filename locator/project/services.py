"""What `Project` is made of. A service is imported and built when first used: a query pays for its own."""

# ruff: noqa: PLC0415
from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from locator.project.anchors import AnchorService
    from locator.project.code import CodeService
    from locator.project.commits import CommitService
    from locator.project.context import ContextService
    from locator.project.forget import ForgetService
    from locator.project.locate import LocateService
    from locator.project.maintenance import MaintenanceService
    from locator.project.memory import MemoryService
    from locator.project.memory_writes import MemoryWriteService
    from locator.project.navigation import NavigationService
    from locator.project.recall import RecallService
    from locator.project.references import ReferenceService
    from locator.project.reports import Check, Report
    from locator.project.sessions import SessionService
    from locator.project.share import ShareService
    from locator.project.stored_secrets import StoredSecretService
    from locator.project.stores import Stores
    from locator.project.transcripts import TranscriptService
    from locator.project.vectors import Vectors
    from locator.project.why import WhyService
    from locator.search.corpus import Corpus
    from locator.store.progress import Progress
    from locator.store.tombstones import Tombstone


class Service:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.stores = services.stores
        self.workspace = services.stores.workspace


class Keeper(Service):
    """A service with data of its own, and so with a share in `index`, `status`, `doctor` and `forget`."""

    def update(self, progress: Progress) -> dict[str, Report]:
        """Everything but vectors."""
        return {}

    def corpora(self) -> list[Corpus]:
        return []

    def reports(self) -> dict[str, Report]:
        return {}

    def checks(self) -> list[Check]:
        return []

    def erase(self, db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
        """Removes its own records that new tombstones name, and counts them."""
        return 0

    def clear_derived(self) -> None:
        """Clears what derives from forgotten records out of other files. After a kill it is run again."""


class Services:
    def __init__(self, stores: Stores) -> None:
        self.stores = stores

    @property
    def keepers(self) -> tuple[Keeper, ...]:
        return self.code, self.sessions, self.commits, self.memory, self.share, self.stored_secrets

    @cached_property
    def vectors(self) -> Vectors:
        from locator.project.vectors import Vectors

        return Vectors(self.stores)

    @cached_property
    def code(self) -> CodeService:
        from locator.project.code import CodeService

        return CodeService(self)

    @cached_property
    def transcripts(self) -> TranscriptService:
        from locator.project.transcripts import TranscriptService

        return TranscriptService(self)

    @cached_property
    def sessions(self) -> SessionService:
        from locator.project.sessions import SessionService

        return SessionService(self)

    @cached_property
    def commits(self) -> CommitService:
        from locator.project.commits import CommitService

        return CommitService(self)

    @cached_property
    def memory(self) -> MemoryService:
        from locator.project.memory import MemoryService

        return MemoryService(self)

    @cached_property
    def memory_writes(self) -> MemoryWriteService:
        from locator.project.memory_writes import MemoryWriteService

        return MemoryWriteService(self)

    @cached_property
    def anchors(self) -> AnchorService:
        from locator.project.anchors import AnchorService

        return AnchorService(self)

    @cached_property
    def context(self) -> ContextService:
        from locator.project.context import ContextService

        return ContextService(self)

    @cached_property
    def locate(self) -> LocateService:
        from locator.project.locate import LocateService

        return LocateService(self)

    @cached_property
    def navigation(self) -> NavigationService:
        from locator.project.navigation import NavigationService

        return NavigationService(self)

    @cached_property
    def references(self) -> ReferenceService:
        from locator.project.references import ReferenceService

        return ReferenceService(self)

    @cached_property
    def why(self) -> WhyService:
        from locator.project.why import WhyService

        return WhyService(self)

    @cached_property
    def recall(self) -> RecallService:
        from locator.project.recall import RecallService

        return RecallService(self)

    @cached_property
    def share(self) -> ShareService:
        from locator.project.share import ShareService

        return ShareService(self)

    @cached_property
    def forget(self) -> ForgetService:
        from locator.project.forget import ForgetService

        return ForgetService(self)

    @cached_property
    def stored_secrets(self) -> StoredSecretService:
        from locator.project.stored_secrets import StoredSecretService

        return StoredSecretService(self)

    @cached_property
    def maintenance(self) -> MaintenanceService:
        from locator.project.maintenance import MaintenanceService

        return MaintenanceService(self)
