"""What was said in conversations with agents?"""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from locator.errors import LocatorError, ModelUnavailable
from locator.project.code import CodeApi
from locator.project.reports import Check, Report
from locator.store.progress import Progress, no_progress

if TYPE_CHECKING:
    import sqlite3
    from datetime import datetime

    from locator.search.corpus import Corpus
    from locator.sessions.evaluation import RecallScores
    from locator.sessions.results import (
        Forgotten,
        Passage,
        Recalled,
        SessionCommit,
        Sessions,
        SessionsReport,
        SessionSummary,
        SessionView,
    )
    from locator.sessions.sources import Filters, Match, RecallSource
    from locator.store.records import Part, Records
    from locator.store.tombstones import Tombstone

_QUERY_PATIENCE = 2.0
_LARGEST_NUMBER = 10**9


class SessionsApi(CodeApi):
    """The parts above extend `_record_parts`, `_recall_sources`, `_matches`, `_session_commits`, `_erase`
    and `_after_forget`, calling super()."""

    def recall(
        self,
        query: str,
        *,
        k: int = 10,
        kinds: Sequence[str] = (),
        agents: Sequence[str] = (),
        since: str | datetime | None = None,
        file: str | None = None,
    ) -> Recalled:
        """The turns, commits and memories that best answer a question, verbatim. None if it is off topic.

        `since` is a date or an age such as "2w". `file` keeps to what concerns a file or a folder.
        """
        with self._records.kept_open():
            notes = self._fresh_sessions()
            found = self._recall_from(
                self._recall_sources(), query, k, self._filters(kinds, agents, since, file)
            )
        if not found.results and not self._sessions_report().sessions:
            notes.append("No conversations are stored yet. `locator sessions import PATH` adds some.")
        return replace(found, notes=[*notes, *found.notes])

    def get(self, id: str, *, around: int = 2) -> Passage:
        """A turn, commit, memory or section in full, by any unique start of its id.

        A turn comes with `around` spoken turns on each side.
        """
        _check_numbers(around=around)
        return self._resolve(id).open(around)

    def sessions(
        self,
        *,
        agents: Sequence[str] = (),
        since: str | datetime | None = None,
        file: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Sessions:
        """The stored conversations, the latest first."""
        from locator.sessions.views import list_sessions

        _check_numbers(offset=offset, limit=limit)
        filters, notes = self._filters((), agents, since, file), self._fresh_sessions()
        with self._records.reading() as db:
            return replace(list_sessions(db, filters, offset, limit), notes=notes)

    def session(
        self, id: str, *, offset: int = 0, limit: int | None = None, file: str | None = None
    ) -> SessionView:
        """A conversation's digest and a page of its turns. With `file`, the turns that concern that file."""
        from locator.sessions.sources import checked_prefix, only_match
        from locator.sessions.views import session_matches, session_view

        _check_numbers(offset=offset, limit=limit)
        prefix, notes = checked_prefix(id), self._fresh_sessions()
        found = session_matches(self._records, prefix)
        chosen = only_match(prefix, [match for match, _, _ in found], "session")
        agent, session = next((agent, session) for match, agent, session in found if match is chosen)
        with self._records.reading() as db:
            view = session_view(db, agent, session, offset, limit, self._filters((), (), None, file).file)
        return replace(view, commits=self._session_commits(view.session), notes=notes)

    def import_sessions(
        self, path: str | os.PathLike[str], *, progress: Progress | None = None
    ) -> SessionsReport:
        """Adopts the transcripts in a file or folder, in any known format, wherever they were recorded."""
        from locator.sessions.ingest import Ingest, report

        run = Ingest(self.workspace, self._records, progress or no_progress)
        run.adopt(Path(path).expanduser().absolute())
        with self._records.reading() as db:
            return report(db, run.tally)

    def update_sessions(
        self, transcript: str | os.PathLike[str] | None = None, *, progress: Progress | None = None
    ) -> SessionsReport:
        """Stores what is new in the agents' own files. Queries do this themselves.

        `transcript` is one more file to look at. Runs that overlap take turns, and miss nothing.
        """
        from locator.sessions.ingest import Ingest, report

        self._finish_forgetting()
        run = Ingest(self.workspace, self._records, progress or no_progress)
        run.update(Path(transcript) if transcript else None)
        with self._records.reading() as db:
            return report(db, run.tally)

    def forget(
        self,
        ids: Sequence[str] = (),
        *,
        before: str | datetime | None = None,
        text: str | None = None,
        dry_run: bool = False,
    ) -> Forgotten:
        """Removes sessions, turns or memories by id, all turns before a time, or a string wherever it is.

        It is gone from the disk, backups included, and no later import brings it back.
        `dry_run` only says what would go.
        """
        from locator.sessions.forgetting import tombstones_for

        self._records.require_writable()
        self.update_sessions()
        matches = [self._resolve(id) for id in ([ids] if isinstance(ids, str) else ids)]
        stones = tombstones_for(self._records, matches, before, text)
        return self._apply_tombstones(stones, text=text, dry_run=dry_run)

    def eval_recall(self, file: str | os.PathLike[str]) -> RecallScores:
        """Scores `recall` on a file of golden questions, each with ids or words that a right hit has."""
        from locator.search.golden import read_golden
        from locator.sessions.evaluation import DEPTH, evaluate

        return evaluate(read_golden(Path(file)), lambda question: self.recall(question, k=DEPTH))

    def _record_parts(self) -> list[Part]:
        from locator.sessions.schema import SESSIONS

        return [SESSIONS]

    def _recall_sources(self) -> list[RecallSource]:
        from locator.sessions.searching import turn_source

        return [turn_source(self._records)]

    def _matches(self, prefix: str) -> list[Match]:
        """A few of the records whose ids begin so, for `get` and `forget`."""
        from locator.sessions.views import matches

        return matches(self._records, prefix)

    def _session_commits(self, session: SessionSummary) -> list[SessionCommit]:
        return []

    def _erase(self, db: sqlite3.Connection, stones: Sequence[Tombstone]) -> int:
        """Removes a part's own records in `memory.sqlite` that new tombstones name, and counts them."""
        return 0

    def _after_forget(self) -> None:
        """Clears what derives from forgotten records out of other files. After a kill it is run again."""
        # Conversations that an editor was given as files.
        shutil.rmtree(self._records.folder / "pages", ignore_errors=True)
        for corpus in self._corpora():
            if corpus.folder.is_relative_to(self._records.folder):
                self._vector_store(corpus).purge()

    @cached_property
    def _records(self) -> Records:
        from locator.store.records import Records

        checkout = self.root if self.workspace.has_git else None
        return Records(self.workspace.data_dir, *self._record_parts(), checkout=checkout)

    def _fresh_sessions(self) -> list[str]:
        """What every query about conversations does first. Returns notes for the user."""
        from locator.sessions.ingest import Ingest

        run = Ingest(self.workspace, self._records)
        run.update(patience=_QUERY_PATIENCE)
        return run.tally.notes

    def _filters(
        self, kinds: Sequence[str], agents: Sequence[str], since: str | datetime | None, file: str | None
    ) -> Filters:
        from locator.sessions.readers import AGENTS
        from locator.sessions.sources import Filters
        from locator.sessions.times import parse_time
        from locator.text import storable

        kinds, agents = ((names,) if isinstance(names, str) else tuple(names) for names in (kinds, agents))
        if unknown := [agent for agent in agents if agent not in AGENTS]:
            known = list(dict.fromkeys([*AGENTS, *self._sessions_report().agents]))
            if unknown := [agent for agent in unknown if agent not in known]:
                raise LocatorError(f"There is no agent {unknown[0]!r}. The agents are {', '.join(known)}.")
        path = storable(self.workspace.relative(file)) if file else "."
        return Filters(kinds, agents, parse_time(since) if since else 0.0, "" if path == "." else path)

    def _recall_from(self, sources: Sequence[RecallSource], query: str, k: int, filters: Filters) -> Recalled:
        """`recall` over any sources, such as `turn_source` of another folder's store."""
        from locator.search.rerank import relevance
        from locator.sessions.recall import recall

        settings = self.workspace.settings
        name, device = settings.sessions.reranker, settings.embedding.device
        return recall(
            query, sources, k, filters, self._meaning, partial(relevance, name, device) if name else None
        )

    def _resolve(self, id: str) -> Match:
        from locator.sessions.sources import checked_prefix, only_match

        prefix = checked_prefix(id)
        if not (found := self._matches(prefix)):
            self._fresh_sessions()
            found = self._matches(prefix)
        return only_match(prefix, found)

    def _apply_tombstones(
        self,
        stones: Sequence[Tombstone],
        *,
        text: str | None = None,
        dry_run: bool = False,
        actor: str = "user",
    ) -> Forgotten:
        """Forgets what tombstones name, whether they were made here or came from another machine."""
        from locator.sessions.forgetting import apply_tombstones

        answer = apply_tombstones(self._records, stones, self._erase, text=text, dry_run=dry_run, actor=actor)
        if not dry_run:
            self._finish_forgetting()
        return answer

    def _finish_forgetting(self) -> None:
        from locator.sessions.forgetting import scrub_if_owed

        scrub_if_owed(self._records, self._after_forget)

    def _sessions_report(self) -> SessionsReport:
        from locator.sessions.ingest import report

        with self._records.reading() as db:
            return report(db)

    def _update(self, progress: Progress) -> dict[str, Report]:
        from locator.search.rerank import load_reranker

        reports, report = super()._update(progress), self.update_sessions(progress=progress)
        if (settings := self.workspace.settings).sessions.reranker:
            try:
                load_reranker(settings.sessions.reranker, settings.embedding.device, download=True)
            except ModelUnavailable as error:
                report.notes.append(str(error))
        return reports | {"sessions": report}

    def _corpora(self) -> list[Corpus]:
        from locator.sessions.searching import turn_corpus

        own = [turn_corpus(self._records)] if self._records.can_write() else []
        return [*super()._corpora(), *own]

    def _reports(self) -> dict[str, Report]:
        self._records.probe()
        return super()._reports() | {"sessions": self._sessions_report()}

    def _checks(self) -> list[Check]:
        try:
            self._records.verify()
        except LocatorError as error:
            return [*super()._checks(), Check("memory", False, "cannot be used", str(error))]
        state = "is sound" if self._records.can_write() else "is sound, but read-only"
        return [*super()._checks(), Check("memory", True, f"{self._records.file} {state}")]


def _check_numbers(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and not 0 <= number <= _LARGEST_NUMBER:
            raise LocatorError(f"{name} must be from 0 to {_LARGEST_NUMBER:,}, not {number}.")
