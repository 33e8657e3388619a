"""Works out what the user means by a target."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from locator.errors import Ambiguous, LocatorError
from locator.git import as_input, literal
from locator.history.commits.lines import split_lines
from locator.history.commits.repository import Repository
from locator.history.results import Span, TargetKind
from locator.place import parse_place
from locator.text import read_text

FORMS = "Give PATH:LINE, PATH:LINE-LINE, a path, a symbol, a commit or a range such as main..HEAD."
_MAX_LENGTH = 2000
_MAX_LISTED = 8
_MAX_SIGNATURES = 50
_COMMENT = re.compile(r"/\*.*?\*/|(?://|^\s*#)[^\n]*", re.S | re.M)
_RANGE = re.compile(r"(.*?)\.\.\.?(.*)")
_ONLY_A_COMMIT = re.compile(r"[0-9a-f]{7,}|HEAD|.*[~^@/].*")


class Defined(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def start_line(self) -> int: ...
    @property
    def end_line(self) -> int: ...
    @property
    def breadcrumb(self) -> str: ...


Definitions = Callable[[str], Sequence[Defined]]


class Lines(NamedTuple):
    kind: TargetKind
    span: Span
    lines: list[str]
    """All of the file."""
    symbol: str = ""


class Commits(NamedTuple):
    kind: TargetKind
    shas: list[str]
    """Oldest first."""
    ends: tuple[str, ...] = ()
    """Of a range: the commit that it leaves out, and its tip."""


class WholePath(NamedTuple):
    """A folder, a submodule, or a file that is binary, empty or deleted: it has commits but no lines."""

    path: str


class MissingSymbol(NamedTuple):
    name: str
    path: str = ""


Target = Lines | Commits | WholePath | MissingSymbol


def resolve(repository: Repository, target: str, text: str | None, definitions: Definitions) -> Target:
    if not target or len(target) > _MAX_LENGTH or "\0" in target or "\n" in target:
        raise LocatorError(f"The target is {'not one short line' if target else 'empty'}. {FORMS}")
    if _exists(repository, target):
        return _whole(repository, checked_path(repository, target), text)
    if place := parse_place(target, repository.root):
        return _lines(repository, place.path, place.start, place.end, text)
    if (between := _RANGE.fullmatch(target)) and not target.startswith("../") and "/../" not in target:
        return _range(repository, between[1] or "HEAD", between[2] or "HEAD")
    sha = repository.commit_named(target) if repository.head else ""
    if sha and _ONLY_A_COMMIT.fullmatch(target):
        return Commits("commit", [sha])
    return _named(repository, target, sha, text, definitions)


def checked_path(repository: Repository, name: str) -> str:
    """From the root, if it is ours to read."""
    path = repository.workspace.relative(name)
    if repository.deny.denies(path) or ".git" in path.lower().split("/"):
        raise LocatorError(f"{path} is on the deny list, so it is never read. See privacy.allow.")
    for folder in (repository.root / path).parents:
        if (
            folder.is_relative_to(repository.root)
            and folder != repository.root
            and (folder / ".git").exists()
        ):
            inner, rest = folder.relative_to(repository.root), (repository.root / path).relative_to(folder)
            raise LocatorError(
                f"{path} is in {inner.as_posix()}, a submodule or nested repository with its own history. "
                f"Ask there: locator -C {inner.as_posix()} why {rest.as_posix()}"
            )
    return path


def file_lines(repository: Repository, path: str, text: str | None) -> list[str]:
    if text is None and (repository.root / path).exists() and not (repository.root / path).is_file():
        raise LocatorError(f"{path} is not a file. {FORMS}")
    return split_lines(read_text(repository.root / path) if text is None else text)


def _exists(repository: Repository, name: str) -> bool:
    try:
        return (repository.root / name).exists()
    except OSError:
        return False


def _whole(repository: Repository, path: str, text: str | None) -> Target:
    try:
        lines = file_lines(repository, path, text)
    except LocatorError:
        lines = []
    return Lines("file", Span(path, 1, len(lines)), lines) if lines else WholePath(path)


def _lines(repository: Repository, name: str, start: int, end: int, text: str | None) -> Lines:
    if text is None and not _exists(repository, name):
        checked_path(repository, name)
        if not (found := _ending_in(repository, name)):
            raise LocatorError(f"There is no file {name}. If it was deleted, ask without a line number.")
        name = found
    path = checked_path(repository, name)
    lines = file_lines(repository, path, text)
    if start < 1 or end < start:
        raise LocatorError("Lines count from 1, and a span runs from its first line to its last: PATH:10-20.")
    if end > len(lines):
        raise LocatorError(
            f"{path} has {len(lines):,} line{'s' * (len(lines) != 1)}, so there is no line {end}."
        )
    return Lines("line" if start == end else "span", Span(path, start, end), lines)


def _ending_in(repository: Repository, name: str) -> str:
    """The one tracked file whose path ends so."""
    tracked = repository.ask("ls-files", "-z").split("\0")
    found = [path for path in tracked if path.endswith(f"/{name}") and not repository.deny.denies(path)]
    if len(found) > 1:
        raise _ambiguous(name, dict.fromkeys(found, ""))
    return found[0] if found else ""


def _range(repository: Repository, first: str, last: str) -> Commits:
    if not repository.head:
        raise no_history(repository)
    ends = {name: repository.commit_named(name) for name in (first, last)}
    if missing := [name for name, sha in ends.items() if not sha]:
        fix = "This clone is shallow: run `git fetch --unshallow`." if repository.shallow else FORMS
        raise LocatorError(f"There is no commit {missing[0]!r}. {fix}")
    # Three dots mean what they mean to `git diff` and in a pull request: what `last` adds.
    wanted = as_input([ends[last], f"^{ends[first]}"])
    listing = repository.walk("rev-list", "--no-merges", "--topo-order", "--reverse", "--stdin", stdin=wanted)
    return Commits("range", listing.decode().split(), (ends[first], ends[last]))


def _named(repository: Repository, name: str, sha: str, text: str | None, definitions: Definitions) -> Target:
    found = definitions(name)
    # A constructor or an `impl` block shares the name of the type around it.
    outer = [one for one in found if not any(_inside(one, other) for other in found)]
    outer = _without_signatures(repository, outer)
    choices = {f"{one.path}:{one.start_line}-{one.end_line}": one.breadcrumb for one in outer}
    choices |= {sha[:12]: "the commit"} if sha else {}
    if len(choices) > 1:
        raise _ambiguous(name, choices)
    if sha:
        return Commits("commit", [sha])
    if outer:
        path = checked_path(repository, outer[0].path)
        lines = file_lines(repository, path, text)
        span = Span(path, outer[0].start_line, min(outer[0].end_line, len(lines)))
        return Lines("symbol", span, lines, outer[0].name)
    if not repository.head:
        raise no_history(repository, f"There is no file or symbol {name!r}. ")
    if re.fullmatch(r"[0-9a-f]{4,}", name) and (
        alike := repository.ask("rev-parse", f"--disambiguate={name}")
    ):
        raise _ambiguous(name, {one[:12]: "" for one in alike.split()})
    if re.search(r"[./]", name) and ":" not in name:
        path = checked_path(repository, name)
        if repository.walk("rev-list", "-1", repository.head, "--", literal(path)):
            return WholePath(path)
        if path := _ending_in(repository, name):
            return _whole(repository, path, text)
    path, _, symbol = name.replace("::", ".").rpartition(":")
    return MissingSymbol(symbol, checked_path(repository, path) if path else "")


def _without_signatures(repository: Repository, found: list[Defined]) -> list[Defined]:
    """A prototype, an overload's signature or a stub is one thing with the body that it declares."""
    if not 1 < len(found) <= _MAX_SIGNATURES:
        return found
    bodies = [one for one in found if not _is_signature(repository, one)]
    defined = {tuple(re.findall(r"\w+", one.breadcrumb)) for one in bodies}
    return [one for one in found if one in bodies or tuple(re.findall(r"\w+", one.breadcrumb)) not in defined]


def _is_signature(repository: Repository, one: Defined) -> bool:
    if one.path.endswith((".pyi", ".d.ts")):
        return True
    lines = file_lines(repository, one.path, None)[one.start_line - 1 : one.end_line]
    code = _COMMENT.sub("", "\n".join(lines)).strip()
    if one.path.endswith(".py"):
        return bool(re.match(r"(?:@.*\s+)*@(?:\w+\.)?overload\b", code))
    has_a_value = re.match(r"[^(]*=|.*\}\s*;$", code, re.S) or ("=>" in code and ".ts" not in one.path)
    return code.endswith(";") and not has_a_value


def _inside(one: Defined, other: Defined) -> bool:
    smaller = one.end_line - one.start_line < other.end_line - other.start_line
    return smaller and one.path == other.path and other.start_line <= one.start_line <= other.end_line


def _ambiguous(name: str, choices: dict[str, str]) -> Ambiguous:
    listed = [target + f" ({what})" * bool(what) for target, what in choices.items()][:_MAX_LISTED]
    more = [f"and {len(choices) - _MAX_LISTED} more"] if len(choices) > _MAX_LISTED else []
    return Ambiguous("\n  ".join([f"{name!r} is ambiguous. Name one of:", *listed, *more]), choices)


def no_history(repository: Repository, first: str = "") -> LocatorError:
    if repository.workspace.has_git:
        return LocatorError(f"{first}This repository has no commits yet.")
    return LocatorError(f"{first}{repository.root} is not a git repository, so it has no commits.")
