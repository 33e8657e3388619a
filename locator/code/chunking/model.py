"""What chunking returns. Lines count from 1 and ranges are inclusive."""

from dataclasses import dataclass

SEPARATOR = " › "
# The captures that mark a definition, and the kind that each gives.
ROLES = {
    "function": "function",
    "method": "method",
    "class": "class",
    "type": "type",
    "constant": "constant",
    "module": "module",
    "namespace": "module",
    "clause": "function",
    "prototype": "function",
    "extension": "class",
    "scope": "code",
}


@dataclass(frozen=True, slots=True)
class Symbol:
    """A definition, from its doc comment to its last line. `name_column` counts characters from 0."""

    name: str
    kind: str
    breadcrumb: str
    start_line: int
    end_line: int
    name_line: int
    name_column: int


@dataclass(frozen=True, slots=True)
class Chunk:
    """The unit of search. Of a symbol's chunks, the one with its name `defines` it and has its `doc`."""

    start_line: int
    end_line: int
    symbol: str = ""
    kind: str = "code"
    breadcrumb: str = ""
    defines: bool = False
    doc: str = ""
    test: bool = False


@dataclass(frozen=True, slots=True)
class Outline:
    """One file. `problem` says why its grammar could not be used, in which case it is cut by lines."""

    language: str
    symbols: list[Symbol]
    chunks: list[Chunk]
    problem: str = ""
    references: bytes = b""
