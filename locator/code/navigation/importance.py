"""Which definitions matter most: PageRank over the files, by the names that each takes from another."""

import posixpath
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from locator.code.indexing.roles import roles
from locator.code.navigation.marked import MarkedFile
from locator.code.navigation.rules import rules_of
from locator.code.navigation.signature_lines import Entry

# In a larger project an even sample of the files stands for all.
_MOST_READERS = 3000
_DAMPING = 0.4
_STEPS = 30
# A name with more definitions than this tells nothing about any.
_MOST_NAMESAKES = 20

# Tests and examples show what a project offers, but there are many of them.
_SIDELINE_VOTE = 0.7
_OWN_FILE = 0.15
_REPEATS = 0.75
_OWNER_UNNAMED = 0.15
_PRIVATE = 0.25
_FEW_USES = 15
_KIND_WEIGHTS = {"constant": 0.3, "type": 0.7, "module": 0.3}
_LONG = 200
_INTERNAL = re.compile(r"(?:^|/)(?:_[a-z]|internal/|detail/|(?:helper|util)s?[/.])")
_QUALIFIED = re.compile(r"\b(\w+)(?:\.|::|->|:)(?=(\w+))")
_PLAIN_WORD = re.compile(r"[A-Za-z]?[a-z]{0,7}")


class File(NamedTuple):
    id: int
    path: str
    language: str


class _Uses(NamedTuple):
    bare: Counter[str]
    members: Counter[str]
    """After a dot, or the like."""
    qualified: Counter[tuple[str, str]]
    """The same, each with the word before its dot."""


def importance(
    db: sqlite3.Connection, files: Sequence[File], entries: Sequence[Entry], focus: Mapping[int, float]
) -> list[float]:
    """A score for each entry. The walk restarts at the files in `focus`, by their weights, or at any."""
    families = {file.id: rules_of(file.language).family for file in files}
    named: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, entry in enumerate(entries):
        named[families[entry.file], entry.name].append(number)
    wanted = {family for family, _ in named}
    readers = [file for file in files if families[file.id] in wanted]
    stride = ceil(len(readers) / _MOST_READERS)
    readers = [file for n, file in enumerate(readers) if n % stride == 0 or file.id in focus]
    row_of = {file.id: row for row, file in enumerate(files)}
    restart = np.zeros(len(files))
    edges: list[tuple[float, float, float]] = []
    for file in readers:
        uses = _uses(MarkedFile(db, file.id))
        size = sqrt(1 + uses.bare.total() + uses.members.total())
        restart[row_of[file.id]] = size * (_SIDELINE_VOTE if roles(file.path, file.language) else 1)
        votes = _votes(file, uses, families[file.id], named, entries)
        edges += [(row_of[file.id], number, weight) for number, weight in votes]
    restart /= restart.sum()
    for file_id, weight in focus.items():
        restart[row_of[file_id]] += 4 * weight / sum(focus.values())
    flow = _flow(edges, np.array([row_of[entry.file] for entry in entries]), restart / restart.sum())
    # With no uses to go by, as in a folder of scripts, size decides.
    floor = 0.01 / len(entries)
    return [sqrt(used + floor) * _substance(entry) for used, entry in zip(flow, entries, strict=True)]


def _uses(file: MarkedFile) -> _Uses:
    def names(starts: set[int]) -> Counter[str]:
        return Counter(map(file.word_at, starts))

    # The words of an imported module's path name no definition.
    uses = file.uses.difference(*(range(*span) for span in file.spans("source")))
    members = uses & file.starts("member")
    bare = names(uses - members)
    for local in names(file.starts("local") - file.starts("name")):
        bare.pop(local, None)
    pairs = _QUALIFIED.findall(file.text.decode(errors="replace"))
    return _Uses(bare, names(members), Counter(pairs))


def _votes(
    file: File, uses: _Uses, family: str, named: Mapping[tuple[str, str], list[int]], entries: Sequence[Entry]
) -> Iterator[tuple[int, float]]:
    """The entries that a file may be using, each by how likely and how much."""
    mentioned = uses.bare.keys() | uses.members.keys()
    for name in mentioned:
        numbers = named.get((family, name), [])
        numbers = [n for n in numbers if entries[n].file == file.id] or numbers
        guesses = []
        for number in numbers if len(numbers) <= _MOST_NAMESAKES else ():
            entry = entries[number]
            is_own = entry.file == file.id
            if entry.owner:
                count = uses.members[name] + uses.bare[name] * is_own
                likely = is_own or entry.owner in mentioned
            else:
                # `words.split` is a use of the function in words.py, but `text.split` is not.
                modules = set(posixpath.splitext(entry.path)[0].split("/")[-2:])
                sure = uses.bare[name] or sum(uses.qualified[module, name] for module in modules)
                count, likely = sure or uses.members[name] * (not _PLAIN_WORD.fullmatch(name)), sure > 0
            chance = 1.0 if likely else _OWNER_UNNAMED if _PLAIN_WORD.fullmatch(name) else 0.5
            if count:
                guesses.append((number, chance, count**_REPEATS * (_OWN_FILE if is_own else 1)))
        total = max(1, sum(chance for _, chance, _ in guesses))
        yield from ((number, amount * chance / total) for number, chance, amount in guesses)


def _flow(edges: list[tuple[float, float, float]], homes: np.ndarray, restart: np.ndarray) -> list[float]:
    """How much of the walk passes through each entry. `homes` has the file of each."""
    table = np.array(edges).reshape(-1, 3)
    sources, targets, weights = table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]
    # A file with few and doubtful uses does not hand them all of its rank.
    shares = weights / (np.bincount(sources, weights, len(restart))[sources] + _FEW_USES)
    outward = homes[targets] != sources
    rank = restart
    for _ in range(_STEPS):
        passed = _DAMPING * np.bincount(homes[targets], rank[sources] * shares * outward, len(restart))
        rank = passed + (1 - passed.sum()) * restart
    flow: list[float] = np.bincount(targets, rank[sources] * shares, len(homes)).tolist()
    return flow


def _substance(entry: Entry) -> float:
    """A one-line helper is used everywhere, and tells a newcomer little."""
    size = (1 + min(entry.end_line - entry.name_line, _LONG)) ** 0.25
    is_private = entry.name.startswith(("_", "#")) or (entry.path.endswith(".go") and entry.name[0].islower())
    weight = _PRIVATE if is_private else 2 * _PRIVATE if _INTERNAL.search(entry.path) else 1.0
    return float(size * weight * _KIND_WEIGHTS.get(entry.kind, 1))
