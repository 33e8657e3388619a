"""Loads each grammar and its query once, and parses within a time limit."""

from __future__ import annotations

import re
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from locator.code.chunking.languages import COMPONENTS, FILES, MARKDOWN, NOTEBOOK

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query, Range

QUERIES = Path(__file__).with_name("queries")
# Sound code parses at megabytes a second; error recovery on garbage can take minutes.
PARSE_CPU_SECONDS = 3.0
READ_BYTES = 1024
# Only indexing needs the patterns below this line of a query file, and they take time to compile and run.
_REFERENCES = "; == References ==\n"

_DIRECTIVE = re.compile(r"^; (inherits|blank|comments|functions|implicit-owners): (.+)$", re.MULTILINE)
NOT_NEWLINE_TO_SPACE = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_lock = threading.Lock()
_loaded: dict[tuple[str, bool], Grammar | str] = {}


class Budget:
    """The CPU time that one file may take to parse. Waiting on a busy machine does not count."""

    def __init__(self) -> None:
        self._wall_limit = time.monotonic() + PARSE_CPU_SECONDS
        self._cpu_limit = time.thread_time() + PARSE_CPU_SECONDS

    def is_spent(self) -> bool:
        # The wall clock is far cheaper to read, and never behind.
        return time.monotonic() > self._wall_limit and time.thread_time() > self._cpu_limit


@dataclass(frozen=True)
class Grammar:
    language: Language
    query: Query | None
    blanks: tuple[re.Pattern[bytes], ...]
    comments: tuple[re.Pattern[bytes], ...]
    functions: tuple[re.Pattern[bytes], ...]
    implicit_owners: frozenset[str]
    with_references: bool

    def prepare(self, source: bytes) -> tuple[bytes, dict[int, int]]:
        """Puts spaces for what would derail or slow the parser, so that offsets stay the same.

        Also returns the comments that went that way, as first rows by last row.
        """
        comments = {}
        for pattern in self.comments:
            row = position = 0
            for match in pattern.finditer(source):
                row += source.count(b"\n", position, match.start())
                position = match.start()
                comments[row + match[0].count(b"\n")] = row + match[0].startswith(b"\n")
        for pattern in self.comments + self.blanks:
            source = pattern.sub(_blank, source)
        return source, comments

    def parse(self, source: bytes, budget: Budget, within: Range | None = None) -> Node:
        """The root of the tree. Once the budget is spent, the rest is left unread."""
        from tree_sitter import Parser  # noqa: PLC0415

        def read(offset: int, _point: object) -> bytes:
            return b"" if budget.is_spent() else source[offset : offset + READ_BYTES]

        parser = Parser(self.language, included_ranges=[within] if within else None)
        return parser.parse(read).root_node


def _blank(match: re.Match[bytes]) -> bytes:
    """Spaces for a match, but for its group named "keep"."""
    blank = match[0].translate(NOT_NEWLINE_TO_SPACE)
    if match.lastgroup != "keep":
        return blank
    start = match.start("keep") - match.start()
    return blank[:start] + match["keep"] + blank[start + len(match["keep"]) :]


def load_grammar(language: str, *, with_references: bool = False) -> Grammar | str:
    """The grammar, or the reason why it cannot be loaded."""
    key = language, with_references
    with _lock:
        if key not in _loaded:
            try:
                _loaded[key] = _load(language, with_references)
            except Exception as error:  # A broken native library fails in many ways, and none may stop a run.
                cause = f" ({error.__cause__})" if error.__cause__ else ""
                _loaded[key] = f"{type(error).__name__}: {error}{cause}"
        return _loaded[key]


def check_grammars() -> dict[str, str]:
    """The problem of each language whose grammar or query does not load. Empty when all is well."""
    parsed = (name for name in FILES if name not in (MARKDOWN, NOTEBOOK))
    grammars = {name: load_grammar(name, with_references=True) for name in parsed}
    return {language: problem for language, problem in grammars.items() if isinstance(problem, str)}


def _load(name: str, with_references: bool) -> Grammar:
    from tree_sitter import Query  # noqa: PLC0415
    from tree_sitter_language_pack import get_language  # noqa: PLC0415

    language = get_language(cast(Any, name))
    source = "" if name in COMPONENTS else query_source(name, with_references)
    directives = _DIRECTIVE.findall(source)

    def patterns(directive: str) -> tuple[re.Pattern[bytes], ...]:
        return tuple(
            re.compile(value.encode(), re.MULTILINE) for key, value in directives if key == directive
        )

    return Grammar(
        language,
        Query(language, source) if source else None,
        patterns("blank"),
        patterns("comments"),
        patterns("functions"),
        frozenset(word for key, value in directives if key == "implicit-owners" for word in value.split()),
        with_references,
    )


def query_source(name: str, with_references: bool) -> str:
    """A query file followed by those that it inherits, so that its own patterns win."""
    file = QUERIES / f"{name}.scm"
    source = file.read_text(encoding="utf-8") if file.exists() else ""
    if not with_references:
        source = source.partition(_REFERENCES)[0]
    parents = [value for key, value in _DIRECTIVE.findall(source) if key == "inherits"]
    return "\n".join([source, *(query_source(parent, with_references) for parent in parents)])
