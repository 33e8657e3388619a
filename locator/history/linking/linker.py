"""Which conversations a commit comes from. Links are worked out when asked for, from the store as it is.

So they appear whichever came first, the commit or the conversation, and go with what is forgotten.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from locator.history.commits.diffs import Diffs, FileDiff, Run
from locator.history.commits.lines import aligned, ranges, split_lines
from locator.history.commits.log import read_commits
from locator.history.commits.moves import Moves
from locator.history.commits.repository import Repository
from locator.history.evidence.gather import OtherTools
from locator.history.evidence.mentions import Mention
from locator.history.linking.claims import claims, drafts
from locator.history.linking.links import Link, Wanted, judge
from locator.history.linking.matching import (
    LOOK_AHEAD,
    LOOK_BACK,
    RECENT,
    UNTIMED_AGENTS,
    FileMatch,
    match_file,
)
from locator.history.linking.writes import SessionKey, Writes
from locator.history.results import Pointer
from locator.privacy.redact import redact
from locator.store.records import Records
from locator.text import decode

Adopt = Callable[[Mention, str], bool]
"""Stores a conversation that the repository itself holds, and says whether anything is new."""

_CLOSING_SECONDS = 600
"""An agent's closing words come within this time of its commit."""
_STATE = """SELECT count(*), max(n), (SELECT count(*) FROM tombstones),
        (SELECT total(turns) FROM sessions WHERE agent IN (SELECT value FROM json_each(?2)))
    FROM turns WHERE time <= ?1"""


class Linker:
    """For one question. `db` is a store of conversations, and a commit's hash is "" for uncommitted lines."""

    def __init__(self, repository: Repository, db: sqlite3.Connection, adopt: Adopt | None) -> None:
        self.repository = repository
        self.diffs = Diffs(repository)
        self.db = db
        self.adoptions = 0
        """How often a session was added to the store on the way."""
        self._adopt = adopt
        self._others = OtherTools(repository)
        self._writes = Writes(db)

    def version(self, sha: str) -> str:
        """Changes when the links of this commit or an older one may have, but not with each later turn."""
        until = read_commits(self.repository, [sha])[sha].committed + _CLOSING_SECONDS if sha else 0
        state = self.db.execute(_STATE, (until, json.dumps(UNTIMED_AGENTS))).fetchone()
        return f"{state} {self._others.version}"

    @property
    def notes(self) -> list[str]:
        return self._others.notes

    def links(
        self, sha: str, wanted: Wanted, removed: range | None = None
    ) -> tuple[list[Link], list[FileMatch], tuple[Pointer, ...]]:
        """With `removed`, only the loss of those lines of the parent commit is asked about."""
        named, pointers = self._named(sha, wanted)
        matches = self._matches(sha, wanted, removed)
        links = judge(named, matches, wanted)
        if not links and not wanted:
            drafted = drafts(self.db, self.diffs.commit(sha), (match.path for match in matches))
            links = judge((Link(claim.session, claim) for claim in drafted), matches, wanted)
        return links, matches, pointers

    def uncommitted_links(
        self, path: str, lines: Sequence[str], wanted: Wanted
    ) -> tuple[list[Link], list[FileMatch]]:
        matches = [self._uncommitted_match(path, lines)]
        return judge([], matches, wanted), matches

    def _named(self, sha: str, wanted: Wanted) -> tuple[list[Link], tuple[Pointer, ...]]:
        commit = self.diffs.commit(sha)
        links: dict[SessionKey, Link] = {}
        pointers = []
        for mention in self._others.mentions(commit):
            if not _concerns(mention, wanted):
                continue
            lacking = mention.transcripts and (
                not self._reaches(mention.session, commit.authored) or mention.was_misread(self.db)
            )
            if lacking and self._adopt and self._adopt(mention, sha):
                # The view that we hold of the store is from before.
                self.db.execute("COMMIT")
                self.db.execute("BEGIN")
                self._writes = Writes(self.db)
                self.adoptions += 1
            if session := self._held(mention.session):
                links.setdefault(session, Link(session)).mentions.append(mention)
            else:
                pointers.append(
                    Pointer(mention.source, redact(mention.session), redact(mention.url), mention.hint)
                )
        for session, claim in claims(self.db, commit).items():
            links.setdefault(session, Link(session)).claim = claim
        return list(links.values()), tuple(dict.fromkeys(pointers))

    def _held(self, session: str) -> SessionKey | None:
        row = self.db.execute("SELECT agent, id FROM sessions WHERE id = ? AND turns", [session]).fetchone()
        return SessionKey(*row) if row else None

    def _reaches(self, session: str, moment: float) -> bool:
        query = "SELECT 1 FROM sessions WHERE id = ? AND turns AND ended >= ?"
        return bool(self.db.execute(query, [session, moment]).fetchone())

    def _matches(self, sha: str, wanted: Wanted, removed: range | None = None) -> list[FileMatch]:
        commit, diff = self.diffs.commit(sha), self.diffs.of(sha, list(wanted))
        files = [file for file in diff if not wanted or file.path in wanted]
        if removed:
            files = [file.losing(removed) for file in files]
        window = commit.authored - LOOK_BACK, max(commit.authored, commit.committed) + LOOK_AHEAD
        writes = {
            file.path: [
                w for path in {file.path, file.old_path} - {""} for w in self._writes.to(path, *window)
            ]
            for file in files
        }
        for file in files:
            if not file.old_path and not writes[file.path]:
                writes[file.path] = self._writes.under_another_name(
                    file.runs[0].added, commit.authored, RECENT
                )
        # A file that no conversation touched only counts towards the size of the commit.
        read = [file for file in files if writes[file.path] and file.old_path]
        blobs = self.repository.blobs(f"{sha}^:{file.old_path}" for file in read)
        before = {f.path: split_lines(decode(blob or b"") or "") for f, blob in zip(read, blobs, strict=True)}
        moves, times = Moves(diff), (commit.authored, commit.committed)
        matches = []
        for file in files:
            earlier = partial(self.repository.last_changed, f"{sha}^", file.old_path)
            sources = moves.sources(file)
            matches.append(
                match_file(file, before.get(file.path, ()), sources, writes[file.path], times, earlier)
            )
        return matches

    def _uncommitted_match(self, path: str, lines: Sequence[str]) -> FileMatch:
        before = self.repository.lines_at(self.repository.head, path)
        same, runs = aligned(before, list(lines)), []
        for first, last in ranges(n for n in range(1, len(lines) + 1) if n not in same):
            old = same.get(first - 1, 0)
            removed = before[old : same.get(last + 1, len(before) + 1) - 1]
            runs.append(Run(old + 1, first, removed, list(lines[first - 1 : last])))
        # Uncommitted work has no date, and can be of any age.
        writes = self._writes.to(path, *self._writes.last_stretch(path, LOOK_BACK))
        latest = max((write.time for write in writes), default=0.0)
        earlier = partial(self.repository.last_changed, self.repository.head, path)
        return match_file(FileDiff(path, path, runs), before, (), writes, (latest, latest), earlier)


def _concerns(mention: Mention, wanted: Wanted) -> bool:
    if mention.lines is None or not wanted:
        return True
    return any(
        any(mention.covers(path, number) for number in numbers) if numbers else path in mention.lines
        for path, numbers in wanted.items()
    )


@contextmanager
def opened(repository: Repository, records: Records, *, adopting: bool) -> Iterator[Linker]:
    def adopt(mention: Mention, sha: str) -> bool:

        from locator.history.evidence import adoption  # noqa: PLC0415

        return adoption.adopt(repository, records, mention, sha)

    with records.reading() as db:
        yield Linker(repository, db, adopt if adopting else None)
