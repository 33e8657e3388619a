"""Texts that `recall` searches beside memories: documents, and messages that were compacted away."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.project.memory_writes import MemoryWrites, actor_or_default

if TYPE_CHECKING:
    from locator.memory.actor import Actor
    from locator.memory.results import Documents, Saved


class MemoryTexts(MemoryWrites):
    def add_documents(
        self, paths: Sequence[str | os.PathLike[str]], *, actor: Actor | None = None
    ) -> Documents:
        """Makes Markdown files, or those in folders, searchable by section. Later edits are followed."""
        from locator.memory import documents
        from locator.memory.entries import Version
        from locator.memory.kinds import DOCUMENT

        actor = actor_or_default(actor)
        named = [paths] if isinstance(paths, (str, os.PathLike)) else paths
        found = [path for one in named for path in documents.paths_in(self.workspace, one)]
        with self._writer("project", actor) as writer:
            for path in found:
                written = writer.remember(Version("", "", DOCUMENT, path, key=path))
                if not actor.agent:
                    documents.allow(writer.db, written.version)
        held = self.documents()
        return replace(held, documents=[one for one in held.documents if one.path in found])

    def documents(self) -> Documents:
        """The documents that were added or proposed."""
        from locator.memory import documents
        from locator.memory.results import Documents

        documents.refresh(self.workspace, self._records)
        with self._records.reading() as db:
            return Documents(documents.listing(db))

    def remove_document(self, path: str | os.PathLike[str], *, actor: Actor | None = None) -> Saved:
        """Takes a document, by its path or id, out of memory. The file stays."""
        from locator.memory.documents import name_of

        name, wanted = name_of(self.workspace, self.root / os.path.expanduser(path)), os.fspath(path)
        for one in self.documents().documents:
            if one.path in (name, wanted) or (len(wanted) >= 4 and one.id.startswith(wanted)):
                saved = self.finish_memory(one.id, actor=actor)
                self._refresh_memory()
                return saved
        raise LocatorError(f"{wanted!r} is not a document in memory. `locator doc list` shows them.")

    def archive_messages(self, messages: Sequence[tuple[str, str]], *, conversation: str = "") -> None:
        """Keeps messages, each a role and a text, for `recall` to find for 30 days. They are not shared."""
        from locator.memory import excerpts
        from locator.store.journal import log_write

        with self._records.writing() as db:
            excerpts.prune(db)
            excerpts.add_messages(db, conversation, messages)
            log_write(db, "locator", "archive messages", count=len(messages))
