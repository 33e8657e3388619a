"""What goes to a parsing child, and what comes back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from locator.code.indexing.file_terms import Packed, Spelt


class Job(NamedTuple):
    root: str
    path: str
    max_bytes: int
    known_digest: str


@dataclass
class Parsed:
    path: str
    digest: str = ""
    unchanged: bool = False
    skipped: str = ""
    language: str = ""
    problem: str = ""
    lines: int = 0
    text: bytes = b""
    references: bytes = b""
    terms: tuple[Packed, Spelt] | None = None
    summary: str = ""
    chunks: list[tuple[object, ...]] = field(default_factory=list)
    symbols: list[tuple[object, ...]] = field(default_factory=list)
