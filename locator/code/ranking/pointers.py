"""Follows what a report points at, by frames, paths and names, to the project's files and chunks."""

import json
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from locator.code.indexing.roles import is_sideline
from locator.code.indexing.schema import CHUNK_BITS, chunk_ids, name_key
from locator.code.ranking.frames import Frame
from locator.code.ranking.matches import subject_parts
from locator.code.ranking.report import Report
from locator.store.cache import LISTED

_MOST_NAMESAKES = 30
_MOST_DEFINITIONS = 40
_SHORTEST_NAME = 3
_SEPARATOR = re.compile(r"[./\\]|::")

Signals = dict[int, dict[str, float]]


class _File(NamedTuple):
    id: int
    path: str
    language: str


class Pointers:
    def __init__(self, db: sqlite3.Connection, report: Report, rarity: Callable[[str], float]) -> None:
        """`rarity` runs from 0 to 1, for a name."""
        self.chunks: Signals = defaultdict(dict)
        self.files: Signals = defaultdict(dict)
        self.lines: dict[int, int] = {}
        """The line that a frame gives in a chunk."""
        self._db = db
        self._by_name: dict[str, list[_File]] = defaultdict(list)
        for row in db.execute("SELECT id, path, language FROM files WHERE chunk_count"):
            self._by_name[subject_parts(row[1])[-1]].append(_File(*row))
        self._follow_frames(report.frames)
        self._follow_paths(report.paths)
        self._follow_names(report, rarity)

    def _follow_frames(self, frames: list[Frame]) -> None:
        """Frames of libraries and of the runtime lead nowhere, and so take no place in the order."""
        depth = 0
        for frame in frames:
            places = list(self._places(frame))
            for file, chunk, line in places:
                _raise(self.chunks[chunk], "frame", 1 / math.sqrt(1 + depth) / len(places))
                _raise(self.files[file.id], "file_frame", 1 / math.sqrt(1 + depth) / len(places))
                if not depth:
                    self.chunks[chunk]["innermost"] = 1 / len(places)
                if line:
                    self.lines.setdefault(chunk, line)
            depth += any(not is_sideline(file.path, file.language) for file, _, _ in places)

    def _places(self, frame: Frame) -> Iterator[tuple[_File, int, int]]:
        """File, chunk and line. The trace may be of another version, so its function outranks its line."""
        given = subject_parts(frame.path)
        for file, shared in self._closest(given):
            spans = self._db.execute(
                """SELECT start_line, end_line FROM symbols WHERE chunk BETWEEN ? AND ? AND name = ?
                ORDER BY max(start_line - ?4, ?4 - end_line) LIMIT 1""",
                (*chunk_ids(file.id), frame.function, frame.line),
            )
            start, end = spans.fetchone() or (0, 0)
            whole = shared == min(len(given), len(subject_parts(file.path)))
            same_kind = file.path.rpartition(".")[2] == frame.path.rpartition(".")[2]
            if not start and not (whole and same_kind and (shared > 1 or not frame.function)):
                continue
            in_place = not start or start <= frame.line <= end
            (chunk,) = self._db.execute(
                """SELECT id FROM chunks WHERE id BETWEEN ? AND ?
                ORDER BY max(start_line - ?3, ?3 - end_line) LIMIT 1""",
                (*chunk_ids(file.id), frame.line if in_place else start),
            ).fetchone()
            yield file, chunk, frame.line if in_place else 0

    def _closest(self, given: list[str]) -> list[tuple[_File, int]]:
        """The files whose path ends most like `given`, with the number of parts that they share."""
        found = []
        for file in self._by_name.get(given[-1], ()):
            pairs = list(zip(reversed(given), reversed(subject_parts(file.path)), strict=False))
            found.append((file, next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))))
        most = max((shared for _, shared in found), default=0)
        return [(file, shared) for file, shared in found if shared == most][:_MOST_NAMESAKES]

    def _follow_paths(self, paths: list[str]) -> None:
        for path in paths:
            parts = _SEPARATOR.split(path)
            # A module's name may be followed by a member's, as a file's is by its extension.
            for end in range(len(parts), 0, -1):
                closest = self._closest(parts[:end])
                spelt_out = [file for file, _ in closest if path.endswith(file.path.rpartition("/")[2])]
                if named := spelt_out or [file for file, shared in closest if shared > 1]:
                    for file in named:
                        _raise(self.files[file.id], "file_given", 1 / len(named))
                    break

    def _follow_names(self, report: Report, rarity: Callable[[str], float]) -> None:
        in_title = set(re.findall(r"\w+", f"{report.title} {report.title.lower()}"))
        for name, places in self._definitions({*report.words, *report.names, *in_title}).items():
            rare, as_code = rarity(name), name in report.names
            for chunk, breadcrumb in places:
                own = self.chunks[chunk]  # Even with no signal, it is a candidate.
                if any(owner in report.words for owner in breadcrumb.split(" › ")[-2:-1]):
                    _raise(own, "member_named", rare if as_code else rare / 2)
            files = {chunk >> CHUNK_BITS for chunk, _ in places}
            for own in map(self.files.__getitem__, files):
                own["file_named"] = own.get("file_named", 0) + as_code * rare**2 / len(files)
                if name in in_title:
                    _raise(own, "file_title_named", (rare + as_code) / 2 / len(files))

    def _definitions(self, names: set[str]) -> dict[str, list[tuple[int, str]]]:
        """Each name's chunks and breadcrumbs. A name that is defined all over tells nothing."""
        keys = {name_key(name) for name in names if len(name) >= _SHORTEST_NAME}
        rows = self._db.execute(
            f"""SELECT chunk, name, breadcrumb FROM symbols WHERE key IN (
            SELECT key FROM symbols WHERE key IN {LISTED} GROUP BY key HAVING count(*) <= ?)""",
            (json.dumps(list(keys)), _MOST_DEFINITIONS),
        )
        found = defaultdict(list)
        for chunk, name, breadcrumb in rows:
            if name in names:
                found[name].append((chunk, breadcrumb))
        return found


def _raise(signals: dict[str, float], name: str, value: float) -> None:
    signals[name] = max(signals.get(name, 0), value)
