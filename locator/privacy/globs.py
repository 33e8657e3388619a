"""Lists of gitignore patterns, refused when they would not do what they seem to."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from locator.errors import LocatorError

Matcher = Callable[[str], bool]


def check_patterns(patterns: Iterable[str], source: str) -> None:
    """Raises for an invalid pattern. `source` names where they were written."""
    for line in _meant(patterns):
        if problem := _problem(line):
            raise LocatorError(f"{source}: the pattern {line!r} is invalid: {problem}. Correct or remove it.")


def matcher(patterns: Iterable[str]) -> Matcher:
    """Tells whether a path from the root matches. As in git, an unusable pattern matches nothing."""
    return _compiled(tuple(_meant(patterns)))


@lru_cache(maxsize=64)
def _compiled(lines: tuple[str, ...]) -> Matcher:
    if not lines:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # noqa: PLC0415

    spec = GitIgnoreSpec.from_lines([line for line in lines if not _refusal(line)], backend="simple")
    return lru_cache(maxsize=1 << 16)(lambda path: spec.match_file(path, separators=("/",)))


def _meant(patterns: Iterable[str]) -> list[str]:
    return [line for line in patterns if line.strip() and not line.startswith("#")]


def _problem(line: str) -> str:
    if re.search(r"\\[\w./]|\w\\\*", line):
        return "a backslash is an escape; separate folders with /"
    if line.lstrip("!").startswith(("./", "../")):
        return "it can match nothing; start at the project's root, as in /src/gen"
    if re.search(r"\[[^\]]*$", re.sub(r"\\.", "", line)):
        return "its [ is never closed"
    return _refusal(line)


def _refusal(line: str) -> str:
    from pathspec import GitIgnoreSpec  # noqa: PLC0415

    try:
        patterns = GitIgnoreSpec.from_lines([line], backend="simple").patterns
    except (ValueError, re.error) as error:
        return str(error.__cause__ or error)
    return "" if patterns and patterns[0].include is not None else "it can match nothing"
