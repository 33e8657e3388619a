"""Writing to memory, and reviewing what agents propose."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from locator.errors import LocatorError
from locator.project.memory_stores import USES_GLOBAL, MemoryStores

if TYPE_CHECKING:
    from locator.memory.actor import Actor
    from locator.memory.entries import Version
    from locator.memory.results import Review, Saved
    from locator.memory.writing import Writer, Written


class MemoryWrites(MemoryStores):
    """Every `actor` is by default the agent whose shell this runs in, or else the person."""

    def remember(
        self,
        kind: str,
        text: str,
        *,
        why: str = "",
        key: str = "",
        at: Sequence[str] = (),
        tags: Sequence[str] = (),
        triggers: Sequence[str] = (),
        pin: bool = False,
        scope: str = "project",
        ok: bool | None = None,
        actor: Actor | None = None,
    ) -> Saved:
        """Records a memory, or a new version of the one that has this `key` or says the same.

        `at` ties it to code: PATH:LINE, PATH:LINE-LINE, a path or a symbol. `scope` may be "global".
        `ok` tells how a run of a command ended. What an agent claims is only proposed.
        """
        from locator.memory.drafts import draft_of

        actor = actor_or_default(actor)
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
            written = writer.remember(draft)
            if ok is not None:
                writer.report(written.version.memory, "success" if ok else "failure")
        if kind == "command":
            self._refresh_memory()
        return self._saved(scope, written, actor)

    def edit_memory(
        self,
        id: str,
        *,
        text: str | None = None,
        why: str | None = None,
        at: Sequence[str] | None = None,
        tags: Sequence[str] | None = None,
        triggers: Sequence[str] | None = None,
        pin: bool | None = None,
        actor: Actor | None = None,
    ) -> Saved:
        """Makes a new version with what is given; an empty value clears it.

        A person who edits a proposal thereby accepts it.
        """
        from locator.memory.drafts import changes_of
        from locator.memory.kinds import NARRATIVES

        changes = changes_of(text, why, tags, triggers, pin)
        if not changes and at is None:
            raise LocatorError("Say what to change: the text, why, anchors, tags, triggers or pin.")

        def change(old: Version, scope: str) -> Version:
            if at and scope == "global":
                raise LocatorError("A global memory belongs to no repository, so it has no anchor.")
            if pin is False and old.kind in NARRATIVES:
                raise LocatorError(f"A {old.kind} is always pinned. `locator memory done` retires it.")
            new = replace(old, **changes, state="moved" if old.promote and old.state == "moved" else "active")
            return new if at is None else self._placed(replace(new, anchors=()), at)

        return self._revise(id, "edit", change, actor_or_default(actor))

    def verify_memory(self, id: str, *, actor: Actor | None = None) -> Saved:
        """Says that it still holds: its age starts again, and its anchors take the code as it is now."""
        from locator.memory.anchors import renewed

        def change(old: Version, scope: str) -> Version:
            checkout = self._viewer().checkout
            new = replace(old, anchors=tuple(renewed(checkout, anchor) for anchor in old.anchors))
            return self._placed(new, ()) if new.anchors else new

        return self._revise(id, "verify", change, actor_or_default(actor))

    def finish_memory(self, id: str, *, actor: Actor | None = None) -> Saved:
        """Marks a task as done, or retires any other memory. Its versions stay."""

        def change(old: Version, scope: str) -> Version:
            return replace(old, state="done" if old.kind == "task" else "retired")

        return self._revise(id, "done", change, actor_or_default(actor))

    def promote_memory(self, id: str, *, actor: Actor | None = None) -> Saved:
        """Copies a memory to the machine-wide store, without its anchors."""
        actor = actor_or_default(actor)

        def change(old: Version, scope: str) -> Version:
            if scope == "global" or old.kind == "state":
                raise LocatorError(
                    f"{id} is {'global already' if scope == 'global' else 'the state of a branch'}."
                )
            return replace(old, promote=True)

        return self._revise(id, "promote", change, actor)

    def use_global(self, enabled: bool = True, *, actor: Actor | None = None) -> None:
        """Whether this project sees the machine-wide store here. Only a person may turn it on."""
        if enabled and actor_or_default(actor).agent:
            raise LocatorError(
                "Only a person can turn this on. Ask the user to run `locator memory global on`."
            )
        self._records.require_writable()
        marker = self.workspace.data_dir / USES_GLOBAL
        marker.touch() if enabled else marker.unlink(missing_ok=True)

    def review(self) -> Review:
        """What waits for a person: proposals, and edits that conflict."""
        from locator.memory.ledger import histories
        from locator.memory.results import Review

        found = []
        for scope, records in self._stores().items():
            with records.reading() as db:
                waiting, viewer = histories(db, "waiting"), self._viewer(scope)
            found += [proposal for past in waiting for proposal in viewer.proposals(past)]
        return Review(sorted(found, key=lambda proposal: proposal.memory.time))

    def accept(self, id: str, *, actor: Actor | None = None) -> Saved:
        """Accepts a proposal. An agent may only pass on a person's answer, and is logged as doing so."""
        return self._decide(id, "accept", actor_or_default(actor))

    def reject(self, id: str, *, actor: Actor | None = None) -> Saved:
        """Rejects a proposal. It stays among the memory's versions."""
        return self._decide(id, "reject", actor_or_default(actor))

    def tidy(self) -> Review:
        """Proposes merges, retirements, lessons from corrections, and procedures. Returns what is new."""
        from locator.memory.actor import TIDY
        from locator.memory.ledger import history
        from locator.memory.results import Review
        from locator.memory.tidy import suggestions

        self._records.require_writable()
        notes, made = self._fresh_sessions(), set()
        self._refresh_memory()
        drafts = suggestions(self._records, self._viewer())
        with self._writer("project", TIDY) as writer:
            for draft in drafts:
                past = history(writer.db, draft.memory)
                # Someone may have written meanwhile.
                if not past.waiting and draft.id == (past.shown.id if past.versions else ""):
                    made.add(writer.revise(past, draft, "tidy").version.id)
        return Review([one for one in self.review().proposals if one.id in made] if made else [], notes)

    @contextmanager
    def _writer(self, scope: str, actor: Actor) -> Iterator[Writer]:
        from locator.memory.writing import Writer

        records = self._global_records if scope == "global" else self._records
        owner = actor.person or records.owner
        with records.writing() as db:
            yield Writer(db, actor, owner)

    def _placed(self, draft: Version, at: Sequence[str]) -> Version:
        """With this checkout's branch and commit, and new anchors if any are named."""
        from locator.memory.drafts import listed

        checkout, anchors = self._viewer().checkout, draft.anchors
        if at:
            from locator.memory.anchors import capture

            anchors = tuple(
                dict.fromkeys(capture(checkout, place, self.definitions) for place in listed(at, "anchor"))
            )
        key = draft.key or (checkout.branch or "HEAD" if draft.kind == "state" else "")
        return replace(draft, anchors=anchors, branch=checkout.branch, commit=checkout.head, key=key)

    def _revise(self, id: str, action: str, change: Callable[[Version, str], Version], actor: Actor) -> Saved:
        from locator.memory.ledger import history

        scope, past, named = self._find_memory(id)
        old = named if named and named in past.waiting else past.shown
        if scope == "global" and actor.agent:
            raise LocatorError("Only a person changes a global memory. Ask the user to run the command.")
        if action != "edit" and (status := past.status(old)) != "accepted":
            hint = (
                " Answer it with `locator review`."
                if status == "proposed"
                else " `locator memory edit` revives it."
            )
            raise LocatorError(f"{id} is {status}.{hint}")
        if old.kind == "doc" and action != "done":
            raise LocatorError(f"{id} is a document. Edit its file, or use `locator doc`.")
        waiting = old in past.waiting
        base = replace(old, promote=old.promote and waiting, reason="", merged_into="")
        draft = change(replace(base, session=actor.session, turn="") if actor.session else base, scope)
        with self._writer(scope, actor) as writer:
            now = history(writer.db, old.memory)
            if not now.versions:
                raise LocatorError(f"{id} has just been forgotten.")
            # An edit that raced with another becomes a conflict, as it would across machines.
            written = writer.revise(past, draft, action, after=[old] if waiting else None)
        return self._saved(scope, written, actor)

    def _decide(self, id: str, verdict: str, actor: Actor) -> Saved:
        from locator.memory import documents
        from locator.memory.writing import find, waiting_version

        scope, past, named = self._find_memory(id)
        with self._writer(scope, actor) as writer:
            past, named = find(writer.db, named.id if named else past.shown.memory) or (past, named)
            written = writer.decide(past, waiting_version(past, named, id), verdict)
            if verdict == "accept":
                documents.allow(writer.db, written.version)
        return self._saved(scope, written, actor)

    def _saved(self, scope: str, written: Written, actor: Actor) -> Saved:
        from locator.memory.ledger import history
        from locator.memory.results import Saved

        records = self._global_records if scope == "global" else self._records
        with records.reading() as db:
            past = history(db, written.version.memory)
        viewer, notes = self._viewer(scope), []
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
        if scope == "global" and not self._uses_global():
            notes.append(
                "This project does not use the machine-wide store. `locator memory global on` lets it."
            )
        return Saved(
            viewer.memory(past, version),
            written.outcome,
            viewer.memory(past, previous) if previous else None,
            notes,
        )


def actor_or_default(actor: Actor | None) -> Actor:
    from locator.memory.actor import Actor

    return actor or Actor.from_environment()
