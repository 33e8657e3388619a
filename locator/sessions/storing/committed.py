"""Histories that lie in the project. What git tracks of them may be anybody's, so it is never the user's."""

import sqlite3
from functools import cached_property

from locator.git import git, git_line, literal
from locator.sessions import queries, readers
from locator.sessions.model import Transcript
from locator.sessions.readers import Source
from locator.sessions.schema import REPOSITORY

IN_PROJECT = ("aider", "specstory")


class Committed:
    def __init__(self, source: Source) -> None:
        self._source = source

    def maker(self, db: sqlite3.Connection, transcript: Transcript, user: tuple[str, str]) -> tuple[str, str]:
        """The session's owner and replica. One that was read before it was committed stays the user's."""
        if self._source.format not in IN_PROJECT:
            return user
        known = queries.session_record(db, transcript.agent, transcript.session)
        if known and known.replica == user[1]:
            return user
        is_committed = (known and known.replica == REPOSITORY) or self._holds(transcript.session)
        return (REPOSITORY, REPOSITORY) if is_committed else user

    def _holds(self, session: str) -> bool:
        # SpecStory has a file for each session. Aider appends the user's to everybody's.
        return bool(self._blobs) and (self._source.format != "aider" or session in self._sessions)

    @cached_property
    def _blobs(self) -> list[str]:
        """The file as it is staged: in several versions during a merge."""
        path = self._source.path
        entries = git_line(path.parent, "ls-files", "--stage", "--", literal(path.name))
        return [entry.split()[1] for entry in entries.split("\n") if entry]

    @cached_property
    def _sessions(self) -> set[str]:
        texts = (git(self._source.path.parent, "cat-file", "blob", blob) for blob in self._blobs)
        return {found.session for text in texts for found in readers.read_bytes(text).transcripts}
