"""What a session should know, within a budget. It changes no memory."""

import os
from contextlib import ExitStack

from locator.errors import LocatorError
from locator.memory.anchors.checkout import Checkout
from locator.memory.model import Context
from locator.memory.reading.context import Shelf, general, relevant
from locator.memory.reading.packing import pack
from locator.memory.reading.views import Viewer
from locator.memory.storing import ledger
from locator.project.services import Service
from locator.tokens import count_tokens

MAX_BUDGET = 10_000_000


class ContextService(Service):
    def pack(self, query: str, budget: int, session: str) -> Context:
        if not 0 <= budget <= MAX_BUDGET:
            raise LocatorError(f"The budget must be from 0 to {MAX_BUDGET:,} tokens, not {budget}.")
        if not os.path.exists(self.stores.file) and not self.stores.uses_global:
            return Context("", 0, budget)
        query = query.strip()
        ids, sessions, notes = self.services.recall.bearing_on(query) if query else ([], [], [])
        with ExitStack() as stack:
            shelves = [
                Shelf(stack.enter_context(records.reading()), Viewer(Checkout(self.workspace), scope), budget)
                for scope, records in self.stores.by_scope().items()
            ]
            if query:
                sections, total = relevant(shelves, ids, [one for one in sessions if one != session])
            else:
                sections, total = general(shelves, session)
            waiting = ledger.waiting(shelves[0].db)
            text, packed = pack(sections, budget, total, 0 if query else waiting)
        if ids:
            self.services.memory.count_uses(id for id in packed if id in ids)
        return Context(text, count_tokens(text), budget, packed, max(0, total - len(packed)), waiting, notes)
