"""Writing to memory, and answering what agents propose."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from locator.errors import LocatorError
from locator.memory.actor import TIDY, Actor
from locator.memory.anchors.checkout import Checkout
from locator.memory.anchors.tracking import capture, renewed, verified
from locator.memory.entries import Anchor, Version, to_dict
from locator.memory.kinds import DOCUMENT, NARRATIVES
from locator.memory.results import Documents, Review, Saved
from locator.memory.storing import documents, excerpts, exchange
from locator.memory.storing.drafts import changes_of, draft_of, listed
from locator.memory.storing.ledger import history
from locator.memory.storing.state import History
from locator.memory.storing.version_check import still_waiting, unchanged
from locator.memory.storing.writing import Writer, Written, find, waiting_version
from locator.project.services import Service
from locator.sessions.recalling.sources import checked_prefix
from locator.store.journal import log_write


class MemoryWriteService(Service):
    def remember(
        self,
        kind: str,
        text: str,
        why: str,
        key: str,
        at: Sequence[str],
        tags: Sequence[str],
        triggers: Sequence[str],
        pin: bool,
        scope: str,
        ok: bool | None,
        actor: Actor | None,
        version: str | None = None,
    ) -> Saved:
        actor = _or_default(actor)
        draft = draft_of(kind, text, why, key, tags, triggers, pin)
        if scope not in ("project", "global"):
            raise LocatorError(f"There is no scope {scope!r}. Use project or global.")
        if scope == "global" and (at or kind == "state"):
            raise LocatorError(
                "A global memory belongs to no repository, so it has no anchor and is no state."
            )
        if ok is not None and kind != "command":
            raise LocatorError(f"Only a command succeeds or fails, not a {kind}.")
        if scope == "global" and actor.agent:
            draft, scope = replace(draft, promote=True, state="moved"), "project"
        elif scope == "project":
            draft = self._placed(replace(draft, session=actor.session), at)
        with self._writer(scope, actor) as writer:
            written = writer.remember(draft, version)
            if ok is not None:
                writer.report(written.version.memory, "success" if ok else "failure")
        if kind == "command":
            self.services.memory.refresh()
        return self._saved(scope, written, actor)

    def edit(
        self,
        id: str,
        text: str | None,
        why: str | None,
        at: Sequence[str] | None,
        tags: Sequence[str] | None,
        triggers: Sequence[str] | None,
        pin: bool | None,
        actor: Actor | None,
        share: bool = False,
        version: str | None = None,
        verify: bool = False,
    ) -> Saved:
        changes = changes_of(text, why, tags, triggers, pin)
        if not changes and at is None:
            raise LocatorError("Say what to change: the text, why, anchors, tags, triggers or pin.")

        def change(old: Version, scope: str) -> Version:
            if at and scope == "global":
                raise LocatorError("A global memory belongs to no repository, so it has no anchor.")
            if pin is False and old.kind in NARRATIVES:
                raise LocatorError(f"A {old.kind} is always pinned. `locator memory done` retires it.")
            new = replace(old, **changes, state="moved" if old.promote and old.state == "moved" else "active")
            if at is not None:
                return self._placed(replace(new, anchors=()), at)
            if (new.text == old.text and not verify) or not old.anchors:
                return new
            # New words speak of the code as it is now.
            checkout = self.services.memory.viewer().checkout
            return self._placed(
                replace(new, anchors=tuple(renewed(checkout, a) or a for a in old.anchors)), ()
            )

        return (self._share if share else self._revise)(id, "edit", change, _or_default(actor), version)

    def verify(
        self,
        id: str,
        actor: Actor | None,
        at: Sequence[str] = (),
        share: bool = False,
        version: str | None = None,
    ) -> Saved:
        def change(old: Version, scope: str) -> Version:
            if at and scope == "global":
                raise LocatorError("A global memory belongs to no repository, so it has no anchor.")
            checkout = self.services.memory.viewer().checkout
            new = replace(old, anchors=verified(checkout, old, self._captured(checkout, at)))
            return self._placed(new, ()) if new.anchors else new

        return (self._share if share else self._revise)(id, "verify", change, _or_default(actor), version)

    def finish(self, id: str, actor: Actor | None, share: bool = False, version: str | None = None) -> Saved:
        def change(old: Version, scope: str) -> Version:
            return replace(old, state="done" if old.kind == "task" else "retired")

        return (self._share if share else self._revise)(id, "done", change, _or_default(actor), version)

    def promote(self, id: str, actor: Actor | None) -> Saved:
        actor = _or_default(actor)

        def change(old: Version, scope: str) -> Version:
            if scope == "global" or old.kind == "state":
                raise LocatorError(
                    f"{id} is {'global already' if scope == 'global' else 'the state of a branch'}."
                )
            return replace(old, promote=True)

        return self._revise(id, "promote", change, actor, None)

    def use_global(self, enabled: bool, actor: Actor | None) -> None:
        if enabled and _or_default(actor).agent:
            raise LocatorError(
                "Only a person can turn this on. Ask the user to run `locator memory global on`."
            )
        self.stores.use_global(enabled)

    def decide(self, id: str, verdict: str, actor: Actor | None, version: str | None = None) -> Saved:
        actor = _or_default(actor)
        scope, past, named = self.services.memory.find(id)
        with self._writer(scope, actor) as writer:
            past, named = find(writer.db, named.id if named else past.shown.memory) or (past, named)
            proposal = still_waiting(past, version) if version else waiting_version(past, named, id)
            written = writer.decide(past, proposal, verdict)
            if verdict == "accept":
                documents.allow(writer.db, written.version)
        return self._saved(scope, written, actor)

    def tidy(self) -> Review:
        from locator.history.fate import fates_of  # noqa: PLC0415
        from locator.memory.proposing.tidy import suggestions  # noqa: PLC0415

        self.stores.records.require_writable()
        notes, made = self.services.transcripts.refresh(), set()
        self.services.memory.refresh()
        commits = self.services.commits
        fates = partial(fates_of, commits.cache, current=self.workspace.has_git and not commits.is_behind)
        drafts, backlog = suggestions(self.stores.records, self.services.memory.viewer(), fates)
        with self._writer("project", TIDY) as writer:
            backlog.save(writer.db)
            for draft in drafts:
                past = history(writer.db, draft.memory)
                # Someone may have written meanwhile.
                if not past.waiting and draft.id == (past.shown.id if past.versions else ""):
                    made.add(writer.revise(past, draft, "tidy").version.id)
        return Review(
            [one for one in self.services.memory.review().proposals if one.id in made] if made else [], notes
        )

    def add_documents(self, paths: Sequence[str | os.PathLike[str]], actor: Actor | None) -> Documents:
        actor = _or_default(actor)
        named = [paths] if isinstance(paths, (str, os.PathLike)) else paths
        found = [path for one in named for path in documents.paths_in(self.workspace, one)]
        with self._writer("project", actor) as writer:
            for path in found:
                written = writer.remember(Version("", "", DOCUMENT, path, key=path))
                if not actor.agent:
                    documents.allow(writer.db, written.version)
        held = self.services.memory.documents()
        return replace(held, documents=[one for one in held.documents if one.path in found])

    def remove_document(self, path: str | os.PathLike[str], actor: Actor | None) -> Saved:
        name, wanted = (
            documents.name_of(self.workspace, self.workspace.root / os.path.expanduser(path)),
            os.fspath(path),
        )
        for one in self.services.memory.documents().documents:
            if one.path in (name, wanted) or (len(wanted) >= 4 and one.id.startswith(wanted)):
                saved = self.finish(one.id, actor)
                self.services.memory.refresh()
                return saved
        raise LocatorError(f"{wanted!r} is not a document in memory. `locator doc list` shows them.")

    def archive(self, messages: Sequence[tuple[str, str]], conversation: str) -> None:
        with self.stores.records.writing() as db:
            excerpts.prune(db)
            excerpts.add_messages(db, conversation, messages)
            log_write(db, "locator", "archive messages", count=len(messages))

    @contextmanager
    def _writer(self, scope: str, actor: Actor) -> Iterator[Writer]:
        records = self.stores.of_scope(scope)
        owner = actor.person or records.owner
        with records.writing() as db:
            yield Writer(db, actor, owner)

    def _placed(self, draft: Version, at: Sequence[str]) -> Version:
        """With this checkout's branch and commit, and new anchors if any are named."""
        checkout = self.services.memory.viewer().checkout
        anchors = self._captured(checkout, at) or draft.anchors
        key = draft.key or (checkout.branch or "HEAD" if draft.kind == "state" else "")
        return replace(draft, anchors=anchors, branch=checkout.branch, commit=checkout.head, key=key)

    def _captured(self, checkout: Checkout, at: Sequence[str]) -> tuple[Anchor, ...]:
        places = listed(at, "anchor") if at else ()
        return tuple(dict.fromkeys(capture(checkout, one, self.services.code.definitions) for one in places))

    def _revise(
        self,
        id: str,
        action: str,
        change: Callable[[Version, str], Version],
        actor: Actor,
        version: str | None,
    ) -> Saved:
        folder = self._take_committed(id)
        scope, past, named = self.services.memory.find(id)
        meant = named if named and named in past.waiting else past.shown
        old = _revisable(id, action, past, unchanged(past, version) if version else meant)
        if scope == "global" and actor.agent:
            raise LocatorError("Only a person changes a global memory. Ask the user to run the command.")
        waiting = old in past.waiting
        base = replace(old, promote=old.promote and waiting, reason="", merged_into="")
        draft = change(replace(base, session=actor.session, turn="") if actor.session else base, scope)
        with self._writer(scope, actor) as writer:
            now = history(writer.db, old.memory)
            if not now.versions:
                raise LocatorError(f"{id} has just been forgotten.")
            if version:
                past, waiting = now, unchanged(now, version) in now.waiting
            # Without one, an edit that raced with another becomes a conflict, as it would across machines.
            written = writer.revise(past, draft, action, after=[old] if waiting else None)
        saved = self._saved(scope, written, actor)
        if folder and action != "promote" and not actor.agent:
            saved.notes.append(
                f"This is not in {folder}, which others and CI read. To put it there, add --share."
            )
        return saved

    def _take_committed(self, id: str) -> str:
        """Stores what the repository's folder has of a memory, for a change to follow. Names the folder."""
        committed = self.services.memory.committed(checked_prefix(id).lower())
        entries = committed.to_store() if committed else []
        if not committed or len({one.memory for one in entries}) != 1:
            return ""
        with self.stores.records.writing() as db:
            exchange.merge(db, map(to_dict, entries), actor="sync")
        return committed.folder

    def _share(
        self,
        id: str,
        action: str,
        change: Callable[[Version, str], Version],
        actor: Actor,
        version: str | None,
    ) -> Saved:
        from locator.share.committed.amending import Amendment  # noqa: PLC0415

        if actor.agent:
            raise LocatorError(
                "Only a person answers for the team's memory. Ask the user to run the command."
            )
        amendment = Amendment(self.services.share.local(), checked_prefix(id).lower())
        if version:
            unchanged(amendment.past, version)
        old = _revisable(id, action, amendment.past, amendment.past.shown)
        draft = change(replace(old, reason="", merged_into=""), "project")
        past = amendment.write(draft, actor.person or self.stores.records.owner)
        viewer = self.services.memory.viewer()
        note = f"Written to {amendment.folder}. `git add {shlex.quote(amendment.folder)}`, and commit it."
        return Saved(viewer.memory(past), "updated", viewer.memory(past, old), [note])

    def _saved(self, scope: str, written: Written, actor: Actor) -> Saved:
        records = self.stores.of_scope(scope)
        with records.reading() as db:
            past = history(db, written.version.memory)
        viewer, notes = self.services.memory.viewer(scope), []
        version, previous = (
            past.versions.get(one.id, one) if one else None for one in (written.version, written.previous)
        )
        assert version
        if scope == "project" and version.promote and written.outcome in ("accepted", "updated"):
            with self._writer("global", actor) as writer:
                copied = writer.adopt(version, past.source(version))
            saved = self._saved("global", copied, actor)
            return replace(saved, outcome="accepted") if written.outcome == "accepted" else saved
        if written.similar:
            other = written.similar.memory[:8]
            notes.append(f"{other} is much like it. If that no longer holds: `locator memory done {other}`.")
        if scope == "global" and not self.stores.uses_global:
            notes.append(
                "This project does not use the machine-wide store. `locator memory global on` lets it."
            )
        return Saved(
            viewer.memory(past, version),
            written.outcome,
            viewer.memory(past, previous) if previous else None,
            notes,
        )


def _revisable(id: str, action: str, past: History, version: Version) -> Version:
    if action != "edit" and (status := past.status(version)) != "accepted":
        hint = (
            "Answer it with `locator review`."
            if status == "proposed"
            else "`locator memory edit` revives it."
        )
        raise LocatorError(f"{id} is {status}. {hint}")
    if version.kind == DOCUMENT and action != "done":
        raise LocatorError(f"{id} is a document. Edit its file, or use `locator doc`.")
    return version


def _or_default(actor: Actor | None) -> Actor:
    return actor or Actor.from_environment()
