"""The changelog entry that came with a change, or that names its pull request."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from locator.git import literal
from locator.history.commits.diffs import FileDiff
from locator.history.commits.lines import essence
from locator.history.commits.repository import Repository
from locator.history.results import ChangelogEntry
from locator.privacy.redact import redact
from locator.regex import regex
from locator.search.words import terms

_CHANGELOG = regex(
    r"(?:^|/)(?:change[-_]?log|changes|history|news|release[-_]?notes|releases|whats[-_]?new)"
    r"(?:[-_.]v?\d[\dx.]*)?(?:\.(?:md|rst|txt|adoc|rdoc|markdown))?$",
    re.I,
)
# One file an entry, as towncrier, scriv, changesets and reno keep them.
_FRAGMENT = regex(
    r"(?:^|/)(?:\.changeset|\.?changes|change(?:log|s)\.d|changelogs?|newsfragments|news(?:\.d)?|releasenotes)"
    r"/(?:.*/)?(?!readme|template)[^/]*\.(?:md|rst|txt|ya?ml|feature|bugfix|removal)$",
    re.I,
)
_BULLET = regex(r"\s*[-*+o] +(?=\S)")
_NOT_AN_ENTRY = regex(r"#+ |[-=~^]{3,}$|\[[^\]]+\]: |\.\. |$")
_FRONT_MATTER = regex(r"\A---\n.*?\n---\n", re.S)
_MAX_ENTRIES = 200
_MAX_ENTRY = 1000
_MIN_SHARED_TERMS = 2
_MAX_NUMBERS = 5
"""An entry that names more pull requests is a summary."""


class Change(NamedTuple):
    """What an entry should be about."""

    words: str
    numbers: Collection[str]
    """Of its pull request and its issues."""
    paths: Collection[str]

    def is_named_by(self, entry: ChangelogEntry) -> bool:
        return not _numbers(entry.text).isdisjoint(self.numbers)

    def shared_terms(self, entry: ChangelogEntry) -> int:
        return len(set(terms(self.words)).intersection(terms(entry.text)))

    def best(self, entries: Iterable[ChangelogEntry]) -> ChangelogEntry | None:
        def fit(entry: ChangelogEntry) -> tuple[bool, bool, int]:
            is_near = any(path.startswith(posixpath.dirname(entry.path) + "/") for path in self.paths)
            return self.is_named_by(entry), is_near, self.shared_terms(entry)

        return max(entries, key=fit, default=None)


def added_entry(diff: Iterable[FileDiff], change: Change, *, is_own: bool) -> ChangelogEntry | None:
    """One that names the change or shares its words, or the only one of a diff that `is_own`."""
    found = [entry for file in diff for entry in _added(file)][:_MAX_ENTRIES]
    if not (best := change.best(found)):
        return None
    is_only = is_own and len({one.text for one in found}) == 1
    is_sure = is_only or change.is_named_by(best) or change.shared_terms(best) >= _MIN_SHARED_TERMS
    return _cleaned(best) if is_sure else None


class Changelogs:
    """As HEAD has them. Many projects write their entries only when they release."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._texts = cache(self._read)

    def naming(self, number: str, change: Change) -> ChangelogEntry | None:
        """From the changelogs in the folders above the change's files."""
        above = {str(folder) for path in change.paths for folder in PurePosixPath(path).parents}
        best = change.best(
            ChangelogEntry(path, entry)
            for path, text in self._texts(tuple(sorted({".", "docs", *above})))
            if number in text
            for entry in _entries(text.split("\n"))
            if number in entry and number in (named := _numbers(entry)) and len(named) <= _MAX_NUMBERS
        )
        return best and _cleaned(best)

    def _read(self, folders: tuple[str, ...]) -> list[tuple[str, str]]:
        head, denies = self._repository.head, self._repository.deny.denies
        places = (literal(f"{folder}/") if folder != "." else folder for folder in folders)
        listed = self._repository.ask("ls-tree", "-z", "--name-only", head, "--", *places).split("\0")
        paths = [path for path in listed if _CHANGELOG.search(path) and not denies(path)]
        return [(path, "\n".join(self._repository.lines_at(head, path))) for path in paths]


def _added(file: FileDiff) -> Iterator[ChangelogEntry]:
    if not file.old_path and _FRAGMENT.search(file.path):
        yield ChangelogEntry(file.path, _FRONT_MATTER.sub("", "\n".join(file.runs[0].added)).strip())
    elif _CHANGELOG.search(file.path) or _FRAGMENT.search(file.path):
        # An entry that begins as a removed line did was only moved or reworded.
        old = {essence(line)[:20] for run in file.runs for line in run.removed}
        entries = (entry for run in file.runs for entry in _entries(run.added))
        yield from (ChangelogEntry(file.path, one) for one in entries if essence(one)[:20] not in old)


def _entries(lines: Sequence[str]) -> Iterator[str]:
    """Each item of a list, with its bullet and the lines that go on with it."""
    entry: list[str] = []
    for line in [*lines, ""]:
        if _BULLET.match(line) or _NOT_AN_ENTRY.match(line.strip()):
            if entry:
                yield "\n".join(entry)
            entry = [line] if _BULLET.match(line) else []
        elif entry:
            entry.append(line)


def _numbers(entry: str) -> set[str]:
    return set(re.findall(r"(?:(?<![\w/])[#!]|:(?:pr|issue|gh):`|/pull/|/merge_requests/|\bGH-)(\d+)", entry))


def _cleaned(entry: ChangelogEntry) -> ChangelogEntry:
    text = redact(entry.text)
    bullet = _BULLET.match(text)
    return ChangelogEntry(entry.path, " ".join(text[bullet.end() if bullet else 0 :].split())[:_MAX_ENTRY])
