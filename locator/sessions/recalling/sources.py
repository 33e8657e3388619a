"""How each kind of record (turns, commits, memories) takes part in `recall`, `get` and `forget`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from locator.errors import Ambiguous, LocatorError
from locator.search.corpus import Corpus
from locator.search.fusion import Candidate, Ranked, TermCounts, term_forms
from locator.sessions.results import Passage, RecallHit

if TYPE_CHECKING:
    from locator.search.meaning import Meaning

SHORTEST_PREFIX = 4
_MATCHES_NAMED = 5


@dataclass(frozen=True)
class Filters:
    """A source leaves out whatever does not meet all of these."""

    kinds: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    since: float = 0.0
    file: str = ""
    """A file or folder, from the project's root."""
    paths: Callable[[str], bool] | None = None
    """Whether a path is wanted. What concerns no file is not."""


@dataclass(frozen=True)
class Request:
    query: str
    terms: list[str]
    """Wanted: the `limit` best keyword matches for any of these, which come weightiest first..."""
    keys: list[int]
    """...and the texts with these vector keys, which are the nearest in the source's corpus."""
    limit: int
    filters: Filters


@dataclass(frozen=True)
class Question:
    terms: set[str]
    """In all their forms, without those that only frame it."""
    shares: Mapping[str, float]
    """The weights of its terms, which add up to 1."""
    filters: Filters
    meaning: "Meaning | None"

    @cached_property
    def forms(self) -> dict[str, str]:
        return term_forms(self.shares)


@dataclass(frozen=True)
class RecallSource:
    """Finds candidates. One fusion scores them all, so that scores compare."""

    kinds: tuple[str, ...]
    """The values of `--kind` that it answers to."""
    candidates: Callable[[Request], Iterable[Candidate[RecallHit]]]
    counts: Callable[[Sequence[str]], TermCounts]
    """How rare the terms are in it; see `fusion.count_terms`."""
    corpus: Corpus | None = None
    rank: Callable[[Question, Ranked[RecallHit], int], Ranked[RecallHit]] | None = None
    """Given its scored candidates and the length of the list, takes a closer look at the best."""
    complete: Callable[[Question, list[RecallHit]], list[RecallHit]] | None = None
    """Given its hits that made the list, adds what was too dear to fetch for every candidate."""


@dataclass(frozen=True)
class Match:
    """A record whose id begins with a prefix."""

    id: str
    kind: str
    label: str
    """A few words that tell it from other matches."""
    open: Callable[[int], Passage]
    """Called with the number of neighbours wanted on each side."""
    tombstones: Callable[[], Sequence[tuple[str, str]]] = tuple
    """The kinds and keys that forget it. None for what is not ours to forget, such as a commit."""


def checked_prefix(id: str) -> str:
    if not (prefix := id.strip()).isprintable() or not prefix:
        raise LocatorError(f"{id!r} is not an id. `locator recall` and `locator sessions list` show ids.")
    return prefix


def only_match(prefix: str, matches: Sequence[Match], what: str = "turn, session or memory") -> Match:
    # A key gives a memory the same id in both stores. The first is meant, which is the project's.
    matches = list({match.id: match for match in reversed(matches)}.values())[::-1]
    found = [match for match in matches if prefix in (match.id, match.id.partition(":")[2])]
    if not found and len(prefix) < SHORTEST_PREFIX:
        raise LocatorError(f"{prefix!r} is too short for an id. Give {SHORTEST_PREFIX} characters or more.")
    if len(found := found or list(matches)) == 1:
        return found[0]
    if not found:
        raise LocatorError(
            f"No {what} has an id that starts with {prefix!r}. "
            "`locator recall` and `locator sessions list` show ids."
        )
    named = "".join(f"\n  {match.id}  {match.kind}  {match.label}" for match in found[:_MATCHES_NAMED])
    choices = {match.id: f"{match.kind}: {match.label}" for match in found}
    raise Ambiguous(f"{prefix!r} is the start of several ids. Give more of one:{named}", choices)
