"""What `refs` returns. Paths start at the project's root; lines and columns count from 1."""

from dataclasses import dataclass, field

from locator.code.results import MemoryNote


@dataclass(frozen=True)
class Target:
    """A definition. `line` and `column` are those of its name."""

    path: str
    line: int
    column: int
    symbol: str
    kind: str
    breadcrumb: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class Reference:
    path: str
    line: int
    symbol: str
    """The bare name of the symbol that it stands in. Empty outside any."""
    kind: str
    """call, import, type, inherit or other."""
    certain: bool
    """False where syntax cannot tell it from a namesake's use."""
    test: bool
    column: int
    breadcrumb: str
    text: str
    definition: Target | None = None
    """With `calls`: what is used."""
    via: str = ""
    """With `tests`: the caller through which the test reaches the target."""


@dataclass(frozen=True)
class Companion:
    """A file that changed in `together` of the `of` latest commits to the target's file."""

    path: str
    together: int
    of: int


@dataclass(frozen=True)
class References:
    results: list[Reference]
    targets: list[Target]
    """More than one for overloads."""
    relation: str
    """What `results` are: "uses", "calls" or "tests"."""
    memories: list[MemoryNote] = field(default_factory=list)
    """Those anchored to the target."""
    changes_with: list[Companion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
