"""What `index`, `status` and `doctor` return."""

from dataclasses import dataclass, field
from typing import Protocol


class Report(Protocol):
    """One part's section of `index` or `status`: a frozen dataclass, whose fields are its JSON."""

    def describe(self) -> list[str]:
        """The same as a few short lines for people."""


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Coverage:
    embedded: int
    total: int


@dataclass(frozen=True)
class VectorReport:
    model: str
    coverage: dict[str, Coverage]
    """By corpus."""
    added: int = 0
    """Embedded by this run."""
    problem: str = ""

    @property
    def complete(self) -> bool:
        return all(part.embedded == part.total for part in self.coverage.values())

    def describe(self) -> list[str]:
        parts = [f"{name} {c.embedded:,} of {c.total:,}" for name, c in self.coverage.items() if c.total]
        lines = [f"{', '.join(parts) or 'nothing to embed'} ({self.model})"]
        if self.added:
            lines.append(f"{self.added:,} embedded now")
        if not self.complete and not self.problem:
            lines.append("`locator index` completes them; until then keywords stand in")
        return [*lines, self.problem] if self.problem else lines


@dataclass(frozen=True)
class StorageReport:
    root: str
    cache_dir: str
    cache_bytes: int
    data_dir: str
    data_bytes: int
    notes: list[str] = field(default_factory=list)
    """Where this checkout may be using the wrong store."""

    def describe(self) -> list[str]:
        return [
            f"project {self.root}",
            f"index   {self.cache_bytes / 1e6:.1f} MB in {self.cache_dir}",
            f"memory  {self.data_bytes / 1e6:.1f} MB in {self.data_dir}",
            *self.notes,
        ]
