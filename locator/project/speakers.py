"""Who typed in a session. Apart from the service of sessions, which `why` has no time to import."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from locator.project.services import Service
from locator.sessions.queries import session_record
from locator.sessions.schema import REPOSITORY
from locator.store.sqlite import meta

if TYPE_CHECKING:
    from locator.history.results import Conversation, ConversationBrief
    from locator.sessions.results import Passage, RecallHit, SessionSummary

_Told = TypeVar("_Told", "RecallHit", "Passage", "SessionSummary", "Conversation", "ConversationBrief")
_NO_NAMES = ("", "unknown", "you", "agent", "plan")


class SpeakerService(Service):
    def named(self, found: Sequence[_Told]) -> list[_Told]:
        """Says of each who typed. The reader of a team server or of a remote is not known."""
        records, is_personal = self.stores.records, self.stores.own and not self.stores.confined
        with records.reading() as db:

            @cache
            def mine() -> set[str]:
                from locator.identity.people import People  # noqa: PLC0415

                return People(db, records.replica, records.person).mine

            def speaker(one: _Told) -> str:
                id = getattr(one, "session", one.id)
                held = session_record(db, one.agent or "", id or "")
                if not held or held.replica == REPOSITORY:
                    return "user"
                if is_personal and (held.replica == meta(db, "replica") or held.replica in mine()):
                    return "you"
                return "user" if held.owner.lower() in _NO_NAMES else held.owner

            return [replace(one, speaker=speaker(one)) for one in found]
