"""The stored sessions: listed, shown, and offered to `recall`."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from locator.errors import LocatorError, ModelUnavailable
from locator.project.reports import Check, Report
from locator.project.services import Keeper
from locator.search.corpus import Corpus
from locator.search.rerank import load_reranker
from locator.sessions.readers import AGENTS
from locator.sessions.recalling.searching import turn_corpus
from locator.sessions.recalling.sources import Filters, checked_prefix, only_match
from locator.sessions.recalling.views import list_sessions, session_matches, session_view
from locator.sessions.results import Sessions, SessionView
from locator.store.progress import Progress
from locator.text import storable

_LARGEST_NUMBER = 10**9


class SessionService(Keeper):
    def listed(self, filters: Filters, offset: int, limit: int | None) -> Sessions:
        check_numbers(offset=offset, limit=limit)
        notes = self.services.transcripts.refresh()
        with self.stores.records.reading() as db:
            found = list_sessions(db, filters, offset, limit)
        return replace(found, sessions=self.services.speakers.named(found.sessions), notes=notes)

    def view(self, id: str, offset: int, limit: int | None, file: str | None) -> SessionView:
        check_numbers(offset=offset, limit=limit)
        prefix, notes = checked_prefix(id), self.services.transcripts.refresh()
        found = session_matches(self.stores.records, prefix)
        chosen = only_match(prefix, [match for match, _, _ in found], "session")
        agent, session = next((agent, session) for match, agent, session in found if match is chosen)
        with self.stores.records.reading() as db:
            view = session_view(db, agent, session, offset, limit, self.filters(file=file).file)
        return replace(view, session=self.services.speakers.named([view.session])[0], notes=notes)

    def filters(
        self,
        kinds: Sequence[str] = (),
        agents: Sequence[str] = (),
        since: str | datetime | None = None,
        file: str | None = None,
        paths: Sequence[str] = (),
    ) -> Filters:
        kinds, agents = ((names,) if isinstance(names, str) else tuple(names) for names in (kinds, agents))
        if unknown := [agent for agent in agents if agent not in AGENTS]:
            known = list(dict.fromkeys([*AGENTS, *self.services.transcripts.report().agents]))
            if unknown := [agent for agent in unknown if agent not in known]:
                raise LocatorError(f"There is no agent {unknown[0]!r}. The agents are {', '.join(known)}.")
        path = storable(self.workspace.relative(file)) if file else "."
        filters = Filters(kinds, agents, file="" if path == "." else path)
        if since:
            from locator.sessions.typed_times import parse_time  # noqa: PLC0415

            filters = replace(filters, since=parse_time(since))
        if paths:
            from locator.privacy.globs import path_filter  # noqa: PLC0415

            filters = replace(filters, paths=path_filter(paths))
        return filters

    def update(self, progress: Progress) -> dict[str, Report]:
        report, settings = self.services.transcripts.update(None, progress), self.workspace.settings
        if settings.sessions.reranker:
            try:
                load_reranker(settings.sessions.reranker, settings.embedding.device, download=True)
            except ModelUnavailable as error:
                report.notes.append(str(error))
        return {"sessions": report}

    def corpora(self) -> list[Corpus]:
        return [turn_corpus(self.stores.records)] if self.stores.records.can_write() else []

    def reports(self) -> dict[str, Report]:
        self.stores.records.probe()
        return {"sessions": self.services.transcripts.report()}

    def checks(self) -> list[Check]:
        records = self.stores.records
        try:
            records.verify()
        except LocatorError as error:
            return [Check("memory", False, "cannot be used", str(error))]
        return [
            Check("memory", True, f"{records.file} is sound" + ", but read-only" * (not records.can_write())),
            *self.services.transcripts.checks(),
        ]

    def clear_derived(self) -> None:
        # Sessions that an editor was given as files.
        shutil.rmtree(self.stores.records.folder / "pages", ignore_errors=True)


def check_numbers(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and not 0 <= number <= _LARGEST_NUMBER:
            raise LocatorError(f"{name} must be from 0 to {_LARGEST_NUMBER:,}, not {number}.")
