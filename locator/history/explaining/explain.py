"""Puts an answer together: the commits behind a target, and the conversations behind each."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from locator.errors import LocatorError
from locator.history.commits import messages
from locator.history.commits.blame import Tracer
from locator.history.commits.lines import ranges
from locator.history.commits.log import Commit
from locator.history.explaining import targets
from locator.history.explaining.background import with_background
from locator.history.explaining.question import answering, best_session_first
from locator.history.explaining.quotes import BRIEF_ROOM, ROOM, Quoter
from locator.history.explaining.story import Step, Story, briefly
from locator.history.explaining.targets import Commits, Definitions, Lines, MissingSymbol, WholePath
from locator.history.linking.linker import Linker
from locator.history.linking.matching import linkable_period
from locator.history.results import (
    CommitLabel,
    CommitStory,
    Conversation,
    Span,
    TargetKind,
    Why,
    missing_objects_note,
)
from locator.privacy.redact import redact
from locator.sessions.queries import session_record

STORY_LIMIT = 8
RANGE_LIMIT = 100
QUESTION_LIMIT = 3
_MAX_COMMITS_ASKED = 100
UNCOMMITTED_SUBJECT = "Not committed yet"
_UNANSWERED = "Nothing that is known of this code has the words of the question. This is its story."
_MAX_BODY = 2000
_MAX_FILES_NAMED = 200


def label(commit: Commit) -> CommitLabel:
    return CommitLabel(commit.sha, redact(commit.subject), redact(commit.author), commit.date)


def _behind_most_lines(steps: Sequence[Step]) -> int | None:
    present = [at for at, step in enumerate(steps) if step.present]
    return max(present, key=lambda at: len(steps[at].present), default=None)


class Explainer:
    """For one question."""

    def __init__(self, linker: Linker, question: str = "") -> None:
        repository, diffs = linker.repository, linker.diffs
        self._repository = repository
        self._diffs = diffs
        self._linker = linker
        self._question = question
        self._quoter = Quoter(linker, question)
        self._tracer = Tracer(repository, diffs)
        self._story = Story(repository, diffs, self._tracer)

    def why(self, asked: str, text: str | None, limit: int | None, definitions: Definitions) -> Why:
        target = targets.resolve(self._repository, asked, text, definitions)
        kind, steps = self._steps(target, text)
        lines = target if isinstance(target, Lines) else None
        shown, lead, omitted = self._answering(steps, lines, limit) if self._question else ([], None, 0)
        unanswered = [_UNANSWERED] if self._question and steps and not shown else []
        if not shown:
            shown = (
                steps[-(limit or RANGE_LIMIT) :]
                if kind == "range"
                else self._cut(steps, limit or STORY_LIMIT)
            )
            lead = None if kind == "file" else _behind_most_lines(shown)
            omitted = len(steps) - len(shown)
        self._diffs.load(step.sha for step in shown if step.sha)
        share = BRIEF_ROOM if lead is not None else max(BRIEF_ROOM, ROOM // max(len(shown), 1))
        commits = [self._told(step, lines, ROOM if at == lead else share) for at, step in enumerate(shown)]
        commits = with_background(self._repository, self._diffs, commits, shown, lines.lines if lines else [])
        if self._question:
            commits = list(map(best_session_first, commits))
        notes = [
            *unanswered,
            *self._tracer.notes,
            *self._story.notes,
            *self._linker.notes,
            *self._limits(shown),
        ]
        spans = [lines.span] if lines else []
        return Why(asked, kind, commits, spans, [], omitted, notes, self._question, lead)

    def _answering(
        self, steps: list[Step], lines: Lines | None, limit: int | None
    ) -> tuple[list[Step], int | None, int]:
        """The steps that answer the question, oldest first; the best of them; and how many more there are."""
        asked = self._cut(steps, _MAX_COMMITS_ASKED)
        self._diffs.load(step.sha for step in asked if step.sha)
        told = [self._told(step, lines, ROOM) for step in asked]
        told = with_background(self._repository, self._diffs, told, asked, lines.lines if lines else [])
        ranked, good = answering(told, self._question)
        if not ranked:
            return [], None, 0
        # Whatever was once said, the reader must also learn where today's lines come from.
        today = _behind_most_lines(asked)
        wanted = list(dict.fromkeys(at for at in (ranked[0], today, *ranked) if at is not None))
        kept = sorted([at for at in wanted if limit or at in (today, *good)][: limit or QUESTION_LIMIT])
        return [asked[at] for at in kept], kept.index(ranked[0]), len(wanted) - len(kept)

    def _cut(self, steps: list[Step], limit: int) -> list[Step]:
        if len(steps) <= limit:
            return steps
        since, until = linkable_period(self._linker.db)
        possible = [step for step in reversed(steps) if step.sha and since <= step.committed <= until]
        possible = sorted(possible, key=lambda step: not step.present)[:_MAX_COMMITS_ASKED]
        self._diffs.load(step.sha for step in possible)
        linked = (step.sha for step in possible if self._linker.links(step.sha, step.lines)[0])
        return briefly(steps, limit, set(islice(linked, limit)))

    def _steps(self, target: targets.Target, text: str | None) -> tuple[TargetKind, list[Step]]:
        match target:
            case Lines(kind="line") if self._question:  # Any commit of the line may hold the answer.
                return "line", self._story.of_lines(target._replace(kind="span"), text)
            case Lines():
                return target.kind, self._story.of_lines(target, text)
            case Commits():
                return target.kind, [Step(sha, "commit") for sha in target.shas]
            case WholePath():
                return "file", self._story.of_path(target.path)
            case MissingSymbol():
                steps, searched = self._story.of_removed(target)
                if steps:
                    return "symbol", steps
                where = f", now or in the last {searched:,} commit{'s' * (searched > 1)}" * bool(searched)
                cut = " This clone is shallow: `git fetch --unshallow` brings the rest."
                missing = self._repository.damage.missing
                raise LocatorError(
                    f"There is no file, symbol or commit {target.name!r}{where}."
                    f"{cut * bool(self._repository.shallow)} "
                    f"{missing_objects_note(missing) if missing else targets.FORMS}"
                )

    def _told(self, step: Step, target: Lines | None, room: int) -> CommitStory:
        spans = tuple(Span(target.span.path, *span) for span in ranges(step.present)) if target else ()
        if target and not step.sha:
            sessions = self._quoter.uncommitted(target.span.path, target.lines, step.present, room)
            return CommitStory(
                None, UNCOMMITTED_SUBJECT, "", None, self._owned(sessions), step.part, spans=spans
            )
        commit = self._diffs.commit(step.sha)
        message, heading = redact(commit.message), label(commit)
        sessions, pointers = self._quoter.committed(step.sha, step.lines, step.removed, room)
        story = CommitStory(
            heading.sha,
            heading.subject,
            heading.author,
            heading.date,
            self._owned(sessions),
            step.part,
            body=messages.body(message)[:_MAX_BODY],
            references=messages.references(message),
            pointers=pointers,
            assisted_by=messages.credited_agents(message),
            spans=spans,
            reverted_by=step.reverted_by,
            cosmetic=step.cosmetic,
        )
        if step.part != "commit":
            return story
        files = [file.path for file in self._diffs.files(step.sha)]
        return replace(story, files=tuple(files[:_MAX_FILES_NAMED]), file_count=len(files))

    def _owned(self, sessions: Sequence[Conversation]) -> tuple[Conversation, ...]:
        records = ((one, session_record(self._linker.db, one.agent, one.id)) for one in sessions)
        return tuple(replace(one, owner=record.owner) if record else one for one, record in records)

    def _limits(self, steps: Sequence[Step]) -> list[str]:
        if missing := self._repository.damage.missing:
            return [missing_objects_note(missing)]
        if not self._repository.head:
            return [str(targets.no_history(self._repository))]
        return [
            f"This clone is shallow and its history starts at {step.sha[:7]}, so the code may be older. "
            "`git fetch --unshallow` brings the rest."
            for step in steps
            if step.sha in self._repository.shallow
        ]
