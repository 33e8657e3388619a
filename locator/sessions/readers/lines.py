"""Reads files of one JSON record a line, which agents append to while we read."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, ClassVar

from locator.sessions.readers.collector import Collector, Draft
from locator.sessions.readers.source import BROKEN, Reading, Source
from locator.text import storable
from locator.values import Record, digest, dump, mapping, number, parse, parse_object, seconds, string

HEAD_LINES = 200
"""How far into a file its format and its folder are looked for."""

_CHECKED_BYTES = 1024


def rewound(cursor: str) -> str:
    """A cursor that reads a source from its start, knowing how far this one had come."""
    saved = parse_object(cursor)
    seen = max(number(saved.get("offset")), number(saved.get("seen")))
    return dump({"seen": seen}) if seen else ""


class LineReader(ABC):
    """One read of one file. A subclass turns each record into turns."""

    agent: ClassVar[str]
    ignored_prefixes: ClassVar[tuple[bytes, ...]] = ()
    """Starts of lines that are not worth parsing."""

    def __init__(self, stream: BinaryIO, source: Source, modified: float) -> None:
        self.path = source.path
        self.collector = Collector()
        self.state: Record = {"cwd": storable(source.cwd)}
        """What later lines need of earlier ones. It is stored in the cursor unredacted: ids, never words."""
        self.offset = 0
        """Where the record in hand starts."""
        self._stream = stream
        self._modified = modified
        self._seen = 0

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether the record can only be in this format."""

    @abstractmethod
    def feed(self, record: Record) -> None: ...

    def read(self, cursor: str, limit: int | None = None) -> Reading:
        """With `limit`, it stops once it has read so many bytes."""
        saved = parse_object(cursor)
        offset = number(saved.get("offset"))
        self._seen = number(saved.get("seen"))
        if offset > 0 and saved.get("check") == self._check(offset):
            self.offset, self.state = offset, mapping(saved.get("state"))
        start, more = self.offset, False
        for record in self._records():
            if more := limit is not None and self.offset - start >= limit:
                break
            self.feed(record)
        position = {"offset": self.offset, "check": self._check(self.offset), "state": self.state}
        if self.is_rereading:
            position["seen"] = self._seen
        return self.collector.reading(dump(position), more=more)

    @property
    def is_rereading(self) -> bool:
        """Whether an earlier version of the reader has had the record in hand."""
        return self.offset < self._seen

    def recorded_cwd(self) -> str | None:
        for record in islice(self._records(), HEAD_LINES):
            self.feed(record)
            if cwd := self.recall("cwd"):
                return cwd
        return None

    def recall(self, name: str) -> str:
        return string(self.state.get(name))

    def remember(self, name: str, value: object) -> str:
        """The value if it is a string with something in it, or else the last such one."""
        if isinstance(value, str) and value:
            self.state[name] = value
        return self.recall(name)

    def time(self, value: object) -> float:
        """The record's time, or else that of the record before it, or else the file's."""
        self.state["time"] = time = seconds(value) or seconds(self.state.get("time"))
        # The file may have grown since. Its new time would bring back what was forgotten as old.
        return time or (0.0 if self.is_rereading else self._modified)

    def draft(self) -> Draft:
        """The transcript of the session that `state` describes."""
        session = self.recall("session") or self._fallback_session()
        draft = self.collector.draft(self.agent, session, self.recall("cwd"))
        draft.branch = self.recall("branch")
        draft.forked_from = draft.forked_from or self.recall("forked_from")
        return draft

    def chained_id(self, *content: object) -> str:
        """An id for a record that has none: a copy of the conversation up to here gives the same."""
        return self.remember("chain", digest(self.recall("chain"), *content))

    def record_at(self, offset: int) -> Record:
        position = self._stream.tell()
        self._stream.seek(offset)
        line = self._stream.readline()
        self._stream.seek(position)
        return parse_object(line)

    def has_line(self, *marks: bytes) -> bool:
        """Whether any line of the whole file holds all the marks."""
        position = self._stream.tell()
        self._stream.seek(0)
        found = any(all(mark in line for mark in marks) for line in self._stream)
        self._stream.seek(position)
        return found

    def _fallback_session(self) -> str:
        return self.remember("session", storable(self.path.stem) or digest(self.record_at(0)))

    def _records(self) -> Iterator[Record]:
        self._stream.seek(self.offset)
        for line in self._stream:
            finished = line.endswith(b"\n")
            if not (finished and (line.startswith(self.ignored_prefixes) or line.isspace())):
                record = parse(line)
                if isinstance(record, dict):
                    yield record
                elif finished:
                    self.collector.skipped[BROKEN] += 1
                else:
                    # Still being written. It is read again next time.
                    self.collector.skipped["half-written record"] += 1
                    return
            self.offset += len(line)

    def _check(self, offset: int) -> str:
        """Tells a file that has grown from one that was cut short or replaced."""
        size = min(offset, _CHECKED_BYTES)
        self._stream.seek(0)
        head = self._stream.read(size)
        self._stream.seek(offset - size)
        return digest(head, self._stream.read(size))
