"""What `projects` returns."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Store:
    id: str
    path: str
    checkouts: list[str]
    """The folders that use it."""
    former_checkouts: list[str]
    """Those that are gone, or use another store."""
    origins: list[str]
    memories: int
    sessions: int
    bytes: int
    last_used: str
    """In ISO 8601, UTC."""
    current: bool
    """This checkout uses it."""


@dataclass(frozen=True)
class Projects:
    projects: list[Store]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Moved:
    project: Store
    """The store that this checkout uses."""
    previous: Store
    """The one that it used, with all that it held."""
    notes: list[str] = field(default_factory=list)
