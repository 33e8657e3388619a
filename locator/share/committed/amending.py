"""Adds one version of one memory to the repository's folder, and nothing else of this machine's."""

import time
from dataclasses import replace

from locator.errors import LocatorError
from locator.memory.entries import Version, from_dict, new_id, to_dict
from locator.memory.storing import exchange
from locator.memory.storing.state import History
from locator.privacy.redact import redact
from locator.share.committed.source import Committed
from locator.share.formats import wire
from locator.share.formats.manifests import Manifest, Piece, new_stem
from locator.share.merging.local import Local
from locator.share.results import HeldBack
from locator.share.sync.screening import Screen
from locator.store.tombstones import ForgottenTexts


class Amendment:
    """It starts from the committed memory, so that what was only changed on this machine stays here."""

    def __init__(self, local: Local, prefix: str) -> None:
        self._local = local
        self._committed = committed = Committed(local.workspace, local.records.file, [prefix])
        if not committed.snapshot:
            raise LocatorError(
                "--share writes to the folder that the setting sync.source names, and this repository has "
                "none. Leave it out; `locator sync` shares with your remotes."
            )
        self._snapshot, self.folder = committed.snapshot, committed.folder
        self._snapshot.require_project(local.workspace, local.marks)
        found = {id: past for id, past in committed.as_committed().items() if past.current}
        if len(found) > 1:
            raise LocatorError(
                f"{prefix!r} is the start of several ids. Give more of one: {', '.join(found)}."
            )
        if not found:
            raise LocatorError(
                f"No memory in {self.folder} has an id that starts with {prefix!r}. If a check named it, "
                "merge the branch that your change is for. If it is your own, leave out --share."
            )
        (self.past,) = found.values()

    def write(self, draft: Version, owner: str) -> History:
        """Gives the committed memory with its new version."""
        records, old = self._local.records, self.past.shown
        everywhere = [self.past, self._committed.merged().get(old.memory, self.past)]
        # Verifications of the same words, from two branches, are all answered by this one.
        parents = [
            one.id for past in everywhere for one in past.heads if one.content[:-1] == old.content[:-1]
        ]
        latest = max(past.confirmed(one) for past in everywhere for one in past.versions.values())
        version = replace(
            draft,
            id=new_id(),
            parents=tuple(dict.fromkeys(parents)),
            time=max(time.time(), latest + 0.001),
            source=self.past.source(old) if draft.text == old.text else "user",
            owner=owner,
            replica=records.replica,
            proposed=False,
            promote=False,
        )
        with records.reading() as db:
            version = version.cleaned(redact).cleaned(ForgottenTexts.of(db).mask)
            record = Screen(db, self._local.workspace.settings.privacy).passed(to_dict(version))
        if isinstance(record, HeldBack):
            raise LocatorError(f"It cannot go to {self.folder}: {record.reason}. Nothing was changed.")
        self._add(record, owner)
        if self._committed.is_stored(old.memory):
            with records.writing() as db:
                exchange.merge(db, [*map(to_dict, self._committed.to_store()), record])
        return History([*self.past.versions.values(), *self.past.verdicts.values(), from_dict(record)])

    def _add(self, record: wire.Record, owner: str) -> None:
        stem = new_stem(self._local.records.replica)
        file = (f"{stem}-0.jsonl", wire.encode(record))
        # The folder's own word for the project: a fork's shallow clone has no mark that the others know.
        project = next(iter(self._snapshot.manifests.values())).project
        manifest = Manifest(project, owner, [Piece.of(file[0], 1, [file])], [], self._local.records.person)
        self._snapshot.storage.change([file, (f"{stem}.json", manifest.encode())], [])
