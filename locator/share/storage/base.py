"""What sync needs of a place that holds files."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from locator.errors import LocatorError

MARKER = "locator.json"
PARTS = "parts"

File = tuple[str, bytes]


class Unreachable(LocatorError):
    """The remote is away or refuses us, which says nothing about its content."""


class Contents(NamedTuple):
    sizes: dict[str, int]
    """Of the marker, and of every file under `parts/`."""
    has_others: bool
    """It holds something else, hidden files aside."""


class Storage(ABC):
    url: str
    pushes_an_hour = 0
    """How many the host takes from everyone together, if it has a limit."""

    @abstractmethod
    def contents(self) -> Contents:
        """Empty for a place that does not exist yet."""

    @abstractmethod
    def read(self, path: str) -> bytes: ...

    @abstractmethod
    def create(self) -> list[File]:
        """Makes the place, and gives the files that a remote of this kind has beside the marker."""

    @abstractmethod
    def change(self, add: Iterable[File], remove: Sequence[str]) -> None:
        """Writes each file whole and in order, and then removes."""

    def is_public(self) -> bool:
        """False where that cannot be told."""
        return False
