"""What conversations wrote into files, with an edit tool or through the shell."""

import posixpath
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from locator.history.commits.lines import MIN_TELLING, all_unwrapped, essence, essences
from locator.regex import regex
from locator.sessions import queries

_BUCKET_SECONDS = 16 * 86_400
_MAX_BUCKETS = 12
_SHELL = """SELECT s.agent, s.id, t.id, b.time, b.text
    FROM blocks b CROSS JOIN turns t ON t.n = b.turn CROSS JOIN sessions s ON s.n = t.session
    WHERE b.shell AND b.time BETWEEN ? AND ? AND b.origin != 'user'
        AND (instr(b.text, '<<') OR instr(b.text, '>>') OR instr(b.text, '> ') OR instr(b.text, ' -i')
            OR instr(b.text, ' -pi') OR instr(b.text, 'tee ') OR instr(b.text, 'write'))"""
_NEW_FILES = """SELECT s.agent, s.id, t.id, b.time, b.text
    FROM blocks b INDEXED BY blocks_of_path CROSS JOIN turns t ON t.n = b.turn
    CROSS JOIN sessions s ON s.n = t.session
    WHERE b.path != '' AND b.time BETWEEN ? AND ? AND b.kind = 'edit' AND b.ok IS NOT 0 AND b.old_text = ''
    ORDER BY b.time"""
_MIN_MOVED_LINES = 5
_SAME_FILE = 0.8
_WRITING = regex(
    r"""(?<![\d&=-])>>?\s*["']?(?!/dev/)[\w./$~]|\btee\s|\b(?:sed|perl)\s[^|\n]*-p?i|write_?(?:text|file|\()"""
    r"|\bgit apply\b|\bpatch\s+-p",
    re.I,
)
_MESSAGE = regex(r"\b(?:git\b[^\n]*\bcommit|gh\s+(?:pr|issue|api))\b.*", re.S)
_SUBSTITUTION = regex(r"""['";\s]\d*s([/|#])((?:\\.|(?!\1).)+)\1((?:\\.|(?!\1).)*)\1""")
_QUOTED = regex(r"""'([^']{4,})'|"((?:\\.|[^"\\]){4,})\"""")


class SessionKey(NamedTuple):
    agent: str
    id: str


@dataclass(frozen=True, eq=False)
class Write:
    """One edit or command. Lines are compared by their `essence`."""

    session: SessionKey
    turn: str
    time: float
    old: str
    new: str
    shell: bool = False

    @cached_property
    def _lines(self) -> tuple[list[str], list[str]]:
        if not self.shell:
            return essences(self.old), essences(self.new)
        # Text in a command stands in a here-document, a patch or quotes.
        lines = self.new.split("\n")
        lines += [line[1:] for line in lines if line.startswith("+")]
        quoted = (single or double for single, double in _QUOTED.findall(self.new))
        lines += [text.replace('\\"', '"').replace("\\n", "\n") for text in quoted]
        return [], essences("\n".join(lines))

    def adds(self, wanted: set[str]) -> set[str]:
        return set() if wanted.isdisjoint(self._lines[1]) else wanted & self.added

    def removes(self, wanted: set[str]) -> set[str]:
        return set() if wanted.isdisjoint(self._lines[0]) else wanted & _surplus(*self._lines)

    def around(self, line: str, besides: set[str]) -> list[str]:
        """The nearest distinctive lines above and below each place where an edit has this line."""
        lines = [] if self.shell else self._lines[1]
        lines = [one for one in lines if one == line or (len(one) >= MIN_TELLING and one not in besides)]
        places = (at for at, one in enumerate(lines) if one == line)
        return [one for at in places for one in lines[max(0, at - 1) : at + 2] if one != line]

    @cached_property
    def added(self) -> set[str]:
        return _surplus(self._lines[1], self._lines[0])

    @cached_property
    def substitutions(self) -> list[tuple[str, str]]:
        """Changes to part of a line."""
        if self.shell:
            found = [
                [re.sub(r"\\(.)", r"\1", s) for s in pair] for _, *pair in _SUBSTITUTION.findall(self.new)
            ]
        else:
            old, new = self._lines
            found = [[old[0], new[0]], [old[-1], new[-1]]]
        pairs = ((essence(before), essence(after)) for before, after in found)
        return [(before, after) for before, after in dict.fromkeys(pairs) if before and before != after]

    @cached_property
    def _flat(self) -> tuple[str, str]:
        old, new = (all_unwrapped(lines) for lines in self._lines)
        return old, new

    def holds(self, fragment: str) -> bool:
        """Whether it added this `unwrapped` text, however the lines were broken."""
        return fragment in self._flat[1] and fragment not in self._flat[0]


class Writes:
    """Reads the store in stretches of time, each once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._edits: dict[tuple[str, int], list[Write]] = {}
        self._new_files: dict[float, list[Write]] = {}
        self._commands: dict[int, list[tuple[str, str, str, float, str]]] = {}
        self._as_write = cache(_shell_write)

    def to(self, path: str, since: float, until: float) -> list[Write]:
        """Oldest first. Edits that failed are left out."""
        found: list[Write] = []
        name = posixpath.basename(path)
        for bucket in _buckets(since, until):
            start, end = bucket * _BUCKET_SECONDS, (bucket + 1) * _BUCKET_SECONDS
            if (path, bucket) not in self._edits:
                if bucket not in self._commands:
                    self._commands[bucket] = self._db.execute(_SHELL, (start, end)).fetchall()
                naming = (self._as_write(*row) for row in self._commands[bucket] if name in row[-1])
                self._edits[path, bucket] = [
                    *(
                        Write(SessionKey(e.agent, e.session), e.turn, e.time, e.old_text, e.new_text)
                        for e in queries.edits(self._db, path, since=start, until=end)
                    ),
                    *(command for command in naming if command and name in command.new),
                ]
            found += [write for write in self._edits[path, bucket] if since <= write.time <= until]
        return sorted(found, key=lambda write: write.time)

    def under_another_name(self, lines: Iterable[str], until: float, length: float) -> list[Write]:
        """New files with nearly these very lines, which may have been moved before they were committed."""
        if until not in self._new_files:
            rows = self._db.execute(_NEW_FILES, (until - length, until))
            self._new_files[until] = [Write(SessionKey(*row[:2]), row[2], row[3], "", row[4]) for row in rows]
        wanted = set(map(essence, lines))
        return [
            write
            for write in self._new_files[until]
            if write.new.count("\n") + 1 >= _SAME_FILE * len(wanted)
            and len(write.added & wanted) >= max(_MIN_MOVED_LINES, _SAME_FILE * len(write.added | wanted))
        ]

    def last_stretch(self, path: str, length: float) -> tuple[float, float]:
        """From so long before the file's last edit until the last thing that happened in any session."""
        query = """SELECT (SELECT max(time) FROM blocks WHERE path != '' AND path = ? AND kind = 'edit'),
            (SELECT coalesce(max(ended), 0) FROM sessions)"""
        edited, ended = self._db.execute(query, [path]).fetchone()
        return (edited or ended) - length, ended


def _shell_write(agent: str, session: str, turn: str, time: float, text: str) -> Write | None:
    command = _MESSAGE.sub("", text)  # A commit message may quote code and name files.
    is_writing = _WRITING.search(command)
    return Write(SessionKey(agent, session), turn, time, "", command, shell=True) if is_writing else None


def _surplus(more: list[str], fewer: list[str]) -> set[str]:
    return set(Counter(more) - Counter(fewer)) if fewer else set(more)


def _buckets(since: float, until: float) -> list[int]:
    """For a commit that was rebased years later, only the two ends of the time matter."""
    every = range(int(since // _BUCKET_SECONDS), int(until // _BUCKET_SECONDS) + 1)
    return sorted({*every[:_MAX_BUCKETS], *every[-_MAX_BUCKETS:]})
