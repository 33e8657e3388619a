"""Briefs of ranges and of conversations, with the fate of their code and the memories that they touch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from locator.code.results import MemoryNote
from locator.history.briefing.briefs import range_brief, session_brief
from locator.history.commits.diffs import FileDiff
from locator.history.explaining import targets
from locator.history.fate import fates_of
from locator.history.linking.linker import Linker
from locator.history.linking.writes import SessionKey
from locator.history.results import Brief, ConversationBrief, Why
from locator.project.services import Service
from locator.sessions.queries import Edit
from locator.sessions.results import Fate
from locator.text import decode


class Briefs(Service):
    def of_range(self, linker: Linker, found: Why) -> Brief:
        repository, shas = linker.repository, [commit.sha for commit in found.commits if commit.sha]
        start, tip = cast(targets.Commits, targets.resolve(repository, found.target, None, lambda _: [])).ends
        base = repository.ask("merge-base", start, tip).strip()
        diff = linker.diffs.net(base, tip, shas)
        brief = range_brief(linker, shas, diff, self._fates)
        told = tuple(self.services.speakers.named(brief.conversations))
        return replace(brief, conversations=told, decisions=self._touched(linker, diff, base, tip))

    def of_session(self, id: str) -> ConversationBrief:
        view = self.services.sessions.view(id, 0, 0, None)
        commits = self.services.commits.of_session(view.session)
        with self.stores.records.reading() as db:
            brief = session_brief(db, SessionKey(view.session.agent, view.session.id), commits, self._fates)
        return replace(brief, speaker=view.session.speaker, notes=tuple(view.notes))

    def _fates(self, attempts: Sequence[Sequence[Edit]]) -> list[Fate | None]:
        commits = self.services.commits
        commits.refresh()
        return fates_of(commits.cache, attempts, current=self.workspace.has_git and not commits.is_behind)

    def _touched(
        self, linker: Linker, diff: Sequence[FileDiff], base: str, tip: str
    ) -> tuple[MemoryNote, ...]:
        """Anchors are looked for at both ends, so that a decision whose code was deleted is found too."""
        sides = [
            (tip, file.path, [(run.new_start, len(run.added)) for run in file.runs if run.added])
            for file in diff
        ] + [
            (base, file.old_path, [(run.old_start, len(run.removed)) for run in file.runs if run.removed])
            for file in diff
        ]
        sides = [side for side in sides if side[2]]
        blobs = linker.repository.blobs(f"{revision}:{path}" for revision, path, _ in sides)
        found: dict[str, MemoryNote] = {}
        for (_, path, runs), blob in zip(sides, blobs, strict=True):
            places = [(path, first, first + count - 1) for first, count in runs]
            for notes in self.services.anchors.notes_on(places, decode(blob or b"") or ""):
                found |= {note.id: note for note in notes if note.id not in found}
        return tuple(found.values())
