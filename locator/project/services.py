"""What `Project` is made of. A service is imported and built when first used: a query pays for its own."""

from __future__ import annotations

from importlib import import_module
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
    from locator.project.speakers import SpeakerService
    from locator.project.stored_secrets import StoredSecretService
    from locator.project.stores import Stores
    from locator.project.transcripts import TranscriptService
    from locator.project.vectors import VectorService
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
    """Each attribute is the class of that type, from the module of its own name."""

    vectors: VectorService
    code: CodeService
    transcripts: TranscriptService
    sessions: SessionService
    speakers: SpeakerService
    commits: CommitService
    memory: MemoryService
    memory_writes: MemoryWriteService
    anchors: AnchorService
    context: ContextService
    locate: LocateService
    navigation: NavigationService
    references: ReferenceService
    why: WhyService
    recall: RecallService
    share: ShareService
    forget: ForgetService
    stored_secrets: StoredSecretService
    maintenance: MaintenanceService

    def __init__(self, stores: Stores) -> None:
        self.stores = stores

    @property
    def keepers(self) -> tuple[Keeper, ...]:
        return self.code, self.sessions, self.commits, self.memory, self.share, self.stored_secrets

    if not TYPE_CHECKING:  # The checker would let any name pass.

        def __getattr__(self, name: str) -> Service:
            if name not in Services.__annotations__:
                raise AttributeError(name)
            service = getattr(import_module(f"locator.project.{name}"), Services.__annotations__[name])
            return vars(self).setdefault(name, service(self))
