"""The symbols of a file, or those that matter most in a folder, within a budget of tokens."""

import posixpath
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from heapq import nlargest
from itertools import accumulate

from locator.code.chunking.model import SEPARATOR
from locator.code.indexing.catalog import lines_of
from locator.code.indexing.roles import roles
from locator.code.navigation.files import text_of
from locator.code.navigation.reading import file_id_of
from locator.code.navigation.signature_lines import Entry, blocks_of, signature, symbols_of
from locator.code.results import CodeHit, Outlined, OutlineEntry
from locator.errors import LocatorError
from locator.text import counted
from locator.tokens import count_tokens

LEAST_BUDGET = 100
MAP_BUDGET = 2000
FILE_BUDGET = 10_000
_FILE_WIDTH = 200
_MAP_WIDTH = 90
_NOTE_TOKENS = 70
_FOLDERS_NAMED = 5
# Each entry of a file, or member of a class, makes the next count for less, so that a map has breadth.
_SAME_FILE = 0.03
_SAME_OWNER = 0.05
_MOST_MISSES = 20
_CALLABLE = ("function", "method")

_Trail = tuple[tuple[int, str], ...]
"""The first line and breadcrumb of an entry's owners, and its own."""


def outline_of(db: sqlite3.Connection, path: str, budget: int | None, hits: Sequence[CodeHit]) -> Outlined:
    """`path` is "" for the project. It leans towards `hits`, which come best first."""
    if (file_id := file_id_of(db, path)) is None:
        return _map(db, path, budget or MAP_BUDGET, hits)
    lines = text_of(db, path).removesuffix("\n").count("\n") + 1
    entries = symbols_of(db, file_id, path)
    known = {entry.breadcrumb for entry in entries}
    entries += [block for block in blocks_of(db, file_id, path) if block.breadcrumb not in known]
    leaning = _leaning(hits)
    order = sorted(
        entries,
        key=lambda e: (
            -leaning(e),
            len(e.owners),
            e.kind == "constant",
            e.name.startswith("_"),
            e.start_line,
        ),
    )
    shown = _fitting(db, order, budget or FILE_BUDGET, _FILE_WIDTH)
    if not entries:
        return Outlined(
            [], notes=[f"{path} has {counted(lines, 'line')} and no symbols. `locator get` reads it."]
        )
    left_out = len(entries) - len(shown)
    return Outlined(
        shown, left_out, [f"Left out: {counted(left_out, 'symbol')}. Raise the budget."] * bool(left_out)
    )


def _map(db: sqlite3.Connection, folder: str, budget: int, hits: Sequence[CodeHit]) -> Outlined:
    from locator.code.navigation.importance import File, importance  # noqa: PLC0415

    prefix = f"{folder}/" if folder else ""
    files = [
        File(*row)
        for row in db.execute("SELECT id, path, language FROM files WHERE chunk_count ORDER BY path")
    ]
    if not (inside := [file for file in files if file.path.startswith(prefix)]):
        raise LocatorError(
            f"No file is indexed in {folder or 'this project'}. `locator status` lists what was skipped."
        )
    entries = [entry for file in inside for entry in _outside_functions(symbols_of(db, file.id, file.path))]
    ids = {file.path: file.id for file in files}
    focus: Counter[int] = Counter()
    for place, hit in enumerate(hits):
        if hit.path in ids:
            focus[ids[hit.path]] += len(hits) // (place + 1)
    scores = importance(db, files, entries, focus) if entries else []
    leaning, best = _leaning(hits), max(scores, default=0)
    asked_for = roles(prefix, "")
    weights = {file.id: _weight_of_roles(roles(file.path, "") - asked_for) for file in inside}
    scores = [
        score * weights[entry.file] * (0.02 if entry.test else 1) + 4 * best * leaning(entry)
        for score, entry in zip(scores, entries, strict=True)
    ]
    shown = _fitting(db, _spread(entries, scores, budget), budget, _MAP_WIDTH)
    unseen = sorted({file.path for file in inside} - {entry.path for entry in shown})
    left_out = len(entries) - len(shown)
    return Outlined(shown, left_out, _left_out(left_out, unseen))


def _weight_of_roles(found: frozenset[str]) -> float:
    # What a header declares is the public part of a C project.
    return 0.02 if found - {"header", "legacy"} else 0.3 if "legacy" in found else 1


def _outside_functions(entries: list[Entry]) -> list[Entry]:
    """With one entry for overloads."""
    kept: dict[str, Entry] = {}
    inside_until = 0
    for entry in entries:
        if entry.start_line > inside_until:
            kept[entry.breadcrumb] = max(entry, kept.get(entry.breadcrumb, entry), key=_length)
            inside_until = entry.end_line if entry.kind in _CALLABLE else 0
    return list(kept.values())


def _length(entry: Entry) -> int:
    return entry.end_line - entry.start_line


def _leaning(hits: Sequence[CodeHit]) -> Callable[[Entry], float]:
    weights = {(hit.path, hit.breadcrumb): 1 / (place + 1) for place, hit in reversed(list(enumerate(hits)))}
    return lambda entry: weights.get((entry.path, entry.breadcrumb), 0)


def _spread(entries: list[Entry], scores: list[float], most: int) -> list[Entry]:
    taken: Counter[object] = Counter()
    spread = []
    for score, entry in nlargest(most, zip(scores, entries, strict=True)):
        siblings = taken[entry.file, entry.owner] if entry.owner else 0
        crowding = 1 + _SAME_FILE * taken[entry.file] + _SAME_OWNER * siblings
        spread.append((score / crowding, entry))
        taken.update([entry.file, (entry.file, entry.owner)])
    return [entry for _, entry in sorted(spread, reverse=True)]


def _fitting(db: sqlite3.Connection, order: list[Entry], budget: int, width: int) -> list[OutlineEntry]:
    """The first entries that fit, each with its owners. Files come in the order of their best."""
    lines, namesakes = cache(partial(lines_of, db)), defaultdict(list)
    for entry in order:
        namesakes[entry.file, entry.breadcrumb].append(entry)
    chosen: dict[int, dict[_Trail, OutlineEntry]] = {}
    room, misses = budget - _NOTE_TOKENS, 0
    for entry in order:
        owners = entry.owners
        above = (namesakes.get((entry.file, SEPARATOR.join(owners[: n + 1]))) for n in range(len(owners)))
        family = [*(_around(entry, ones) for ones in above if ones), entry]
        # A method goes under its type, also where it is written apart from it, as in Go and Rust.
        trails: Iterable[_Trail] = accumulate(((one.start_line, one.breadcrumb),) for one in family)
        added = {
            trail: _described(one, signature(one, lines(one.file), width), len(trail) - 1)
            for trail, one in zip(trails, family, strict=True)
            if trail not in chosen.get(entry.file, ())
        }
        cost = sum(map(_tokens, added.values())) + (
            0 if entry.file in chosen else count_tokens(f"{entry.path}\n")
        )
        if cost <= room:
            room -= cost
            chosen.setdefault(entry.file, {}).update(added)
        elif (misses := misses + 1) > _MOST_MISSES:
            break
    return [own[trail] for own in chosen.values() for trail in sorted(own)]


def _tokens(entry: OutlineEntry) -> int:
    """As it is shown."""
    return count_tokens(f"{'  ' * (entry.depth + 1)}{entry.start_line}-{entry.end_line} {entry.signature}\n")


def _around(entry: Entry, namesakes: list[Entry]) -> Entry:
    return next(
        (one for one in namesakes if one.start_line <= entry.start_line <= one.end_line), namesakes[0]
    )


def _described(entry: Entry, text: str, depth: int) -> OutlineEntry:
    if len(entry.owners) > depth and entry.owner not in text:
        text = f"{entry.owner}{SEPARATOR}{text}"
    place = entry.start_line, entry.end_line
    return OutlineEntry(entry.path, entry.name, entry.kind, entry.breadcrumb, *place, text, depth)


def _left_out(symbols: int, files: list[str]) -> list[str]:
    """Names the folders with the most files that the map does not show, as far as there is room."""
    if not files:
        return [f"Left out: {counted(symbols, 'symbol')}. Raise the budget."] * bool(symbols)
    shared = posixpath.commonpath([posixpath.dirname(path) for path in files])
    folders = Counter(re.sub(r"(.[^/]*/).*", r"\1", path[len(shared) :]) for path in files)
    named = [
        f"{shared}{name} {count:,}" if name.endswith("/") else shared + name
        for name, count in folders.most_common(_FOLDERS_NAMED)
    ]
    some = f"{counted(symbols, 'symbol')}, and " * bool(symbols)
    while True:
        which = f" ({', '.join(named)}{', …' * (len(named) < len(folders))})" * bool(named)
        note = f"Left out: {some}all of {counted(len(files), 'file')}{which}."
        if count_tokens(note) < _NOTE_TOKENS or not named:
            return [note]
        named.pop()
