"""What questions about code return. Paths start at the project's root; lines count from 1, inclusive."""

from dataclasses import dataclass, field

from locator.text import counted

LINE_MODES = ("exact", "regex")
"""The modes of `locate` that give matching lines, unranked."""
RANKED_MODES = ("hybrid", "keyword")
MODES = (*RANKED_MODES, *LINE_MODES)
MAX_QUERY_LENGTH = 200_000
MAX_LINES = 1_000_000


@dataclass(frozen=True)
class MemoryNote:
    """An accepted memory that is anchored to some code."""

    id: str
    kind: str
    text: str
    stale: bool
    why: str = ""


@dataclass(frozen=True)
class CodeHit:
    path: str
    start_line: int
    end_line: int
    symbol: str
    """The bare name. Empty for code outside any symbol."""
    kind: str
    breadcrumb: str
    score: float
    """Orders the hits of one answer. It means nothing across answers."""
    snippet: str
    repo: str
    """The root of the project that holds the file."""
    language: str
    line: int
    """The line to open: the definition's, or the one that matches best."""
    column: int
    """Where that line's text starts, or its exact match, in characters from 1."""
    snippet_lines: tuple[int, ...]
    """The number of each line of `snippet`."""
    signals: dict[str, float] = field(default_factory=dict)
    """With `explain`: what each named signal adds to the score."""
    memories: tuple[MemoryNote, ...] = ()
    part_of: tuple[int, int] | None = None
    """Where the hit is only a part of a function or constant: the first and last line of all of it."""


@dataclass(frozen=True)
class Located:
    results: list[CodeHit]
    notes: list[str] = field(default_factory=list)
    weak: bool = False
    """Nothing matched well: the results are only the closest."""
    left_out: int | None = None
    """In the modes exact and regex, where each result is one line: how many more lines match."""


@dataclass(frozen=True)
class Definition:
    path: str
    name: str
    kind: str
    breadcrumb: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class OutlineEntry(Definition):
    signature: str
    depth: int
    """How many entries of the outline it stands in."""


@dataclass(frozen=True)
class Outlined:
    results: list[OutlineEntry]
    """By file, the one that matters most first, and within a file by line."""
    left_out: int = 0
    """The symbols that did not fit."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Reason:
    """Lines that were written for a reason which the query names, with a strength from 0 to 1."""

    path: str
    start_line: int
    end_line: int
    strength: float


@dataclass(frozen=True)
class Changes:
    """How the files on disk differ from the index."""

    missing: bool
    """There is no index that this version can use."""
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Skipped:
    reason: str
    count: int
    extensions: dict[str, int]
    examples: list[str]


@dataclass(frozen=True)
class CodeReport:
    files: int
    symbols: int
    chunks: int
    languages: dict[str, int]
    """Files by language. Those of "text" have no grammar and are cut by lines."""
    text_extensions: dict[str, int]
    skipped: list[Skipped]
    grammar_problems: dict[str, str]
    parsed: int
    """Files that this run had to parse."""

    def describe(self) -> list[str]:
        lines = [
            ", ".join(map(counted, (self.files, self.symbols, self.chunks), ("file", "symbol", "chunk")))
        ]
        if self.parsed:
            lines[0] += f" ({counted(self.parsed, 'file')} parsed now)"
        if self.languages:
            lines.append(_counts(self.languages, 12))
        if self.text_extensions:
            lines.append(f"no grammar, so cut by lines: {_counts(self.text_extensions, 6)}")
        for group in self.skipped:
            few = group.count <= len(group.examples)
            which = ", ".join(group.examples) if few else _counts(group.extensions, 6)
            lines.append(f"skipped {group.count:,}, {group.reason}: {which}")
        return lines + [f"{name} is cut by lines: {why}" for name, why in self.grammar_problems.items()]


def _counts(counts: dict[str, int], most: int) -> str:
    shown = [f"{name} {count:,}" for name, count in list(counts.items())[:most]]
    return ", ".join(shown) + (f" and {len(counts) - most} more" if len(counts) > most else "")
