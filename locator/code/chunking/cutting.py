"""Turns the tree of a file's definitions into chunks that cover its lines."""

import re
from dataclasses import replace

from locator.code.chunking.captures import Region
from locator.code.chunking.model import Chunk
from locator.code.chunking.regions import CALLABLE
from locator.code.chunking.splitting import Splitter

# This many one-line declarations in a row share a chunk.
MIN_RUN = 4
# A constant this short keeps the functions in its value.
MAX_WHOLE_CONSTANT_LINES = 15
MAX_CALLBACK_LINES = 8
MAX_OPENER_LINES = 4

_CLOSER = re.compile(r"\s*(?:[\])};,(]|end\b|fi\b|done\b|esac\b|#\s*end(?:if|region)\b.*|\s)*(?://.*|/\*.*)?")
_OPENER = re.compile(r".*[{(]|\w+:?|#\s*(?:if|el|region|pragma|\[).*|where\b.*|impl\b.*|")
_COMMENT_MARKS = ("//", "/*", "* ", "*/", "# ", "##", "--")


def cut(file: Region, splitter: Splitter) -> list[Chunk]:
    cutter = _Cutter(splitter)
    cutter.cut(file, file.first, file.last)
    return cutter.chunks


class _Cutter:
    def __init__(self, splitter: Splitter) -> None:
        self.splitter = splitter
        self.lines = splitter.lines
        self.chunks: list[Chunk] = []

    def cut(self, region: Region, first: int, last: int) -> None:
        """Covers rows `first` to `last`: the region, and any opening lines that were left to it."""
        if self._stays_whole(region):
            self._add(region, first, last)
            return
        row = first
        for member in self._members_with_own_lines(region):
            start = self._cut_between(region, row, member.first - 1, before_member=True)
            self.cut(member, start, member.last)
            row = member.last + 1
        self._cut_between(region, row, last, before_member=False)

    def _stays_whole(self, region: Region) -> bool:
        if not region.name or not self.splitter.is_short(region.first, region.last):
            return False
        if region.kind == "constant" and region.last - region.first < MAX_WHOLE_CONSTANT_LINES:
            return True
        return region.kind in CALLABLE or not region.members

    def _members_with_own_lines(self, region: Region) -> list[Region]:
        members: list[Region] = []
        run: list[Region] = []
        taken = region.name_row
        for member in region.members:
            if member.first <= taken or member.last > region.last:
                continue
            if _reads_as_part_of(region, member):
                continue
            taken = member.last
            is_declaration = member.kind not in CALLABLE or member.role == "prototype"
            joins_runs = is_declaration and member.first == member.last
            if run and not (joins_runs and member.first == run[-1].last + 1 and member.kind == run[0].kind):
                members += _shared(run, region)
                run = []
            (run if joins_runs else members).append(member)
        return members + _shared(run, region)

    def _cut_between(self, region: Region, first: int, last: int, *, before_member: bool) -> int:
        """Covers a region's own rows. Returns where the next chunk starts, as it takes mere opening lines."""
        after = last + 1
        if not (_is_definition(region) and first <= region.name_row <= last):
            first = self._give_closers_to_previous(first, last)
            if first > last:
                return after
            if before_member and self._only_open(first, last):
                return first
        for start, end in self.splitter.parts(first, last, anchor=region.name_row):
            self._add(region, start, end)
        return after

    def _only_open(self, first: int, last: int) -> bool:
        """Whether rows merely lead up to what follows: `impl Client {`, `private:`, a banner comment."""
        if last - first >= MAX_OPENER_LINES or not self.splitter.is_one_part(first, last):
            return False
        lines = (line.strip() for line in self.lines[first : last + 1])
        # A comment at the top is about the file.
        return all(
            _OPENER.fullmatch(line) or (self.chunks and line.startswith(_COMMENT_MARKS)) for line in lines
        )

    def _give_closers_to_previous(self, first: int, last: int) -> int:
        """Extends the last chunk over closing lines, and returns the first row with something else."""
        closed = None
        while first <= last:
            line = self.lines[first].strip()
            if line:
                if not self.chunks or line[0] == "/" or not _CLOSER.fullmatch(line):
                    break
                if not self.splitter.has_room_for_closer(self.chunks[-1].start_line - 1, first):
                    break
                closed = first
            first += 1
        if closed is not None:
            self.chunks[-1] = replace(self.chunks[-1], end_line=closed + 1)
        return first

    def _add(self, region: Region, first: int, last: int) -> None:
        has_name = first <= region.name_row <= last
        self.chunks.append(
            Chunk(
                first + 1,
                last + 1,
                "" if region.role == "scope" else region.name,
                region.kind,
                region.breadcrumb,
                has_name and _is_definition(region),
                region.doc if has_name else "",
                region.test,
            )
        )


def _is_definition(region: Region) -> bool:
    return region.role not in ("scope", "extension")


def _reads_as_part_of(parent: Region, member: Region) -> bool:
    """A class's one-line constant is one of its fields, and a function's short callback one of its steps."""
    length = member.last - member.first + 1
    if parent.kind in CALLABLE:
        return member.kind == "method" and length <= MAX_CALLBACK_LINES
    return parent.kind in ("class", "type") and member.kind == "constant" and length == 1


def _shared(run: list[Region], parent: Region) -> list[Region]:
    """A long run as one region, which is named after none of its declarations."""
    if len(run) < MIN_RUN:
        return run
    first, last = run[0].first, run[-1].last
    return [Region("scope", run[0].kind, first, last, breadcrumb=parent.breadcrumb, test=parent.test)]
