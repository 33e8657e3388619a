"""Lists of gitignore patterns, refused when they would not do what they seem to."""

import re
from collections.abc import Callable, Iterable

from locator.errors import LocatorError

Matcher = Callable[[str], bool]


def matcher(patterns: Iterable[str], source: str) -> Matcher:
    """Tells whether a path from the root matches. `source` names where the patterns were written."""
    lines = [line for line in patterns if line.strip() and not line.startswith("#")]
    if not lines:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    for line in lines:
        if problem := _problem(line):
            raise LocatorError(f"{source}: the pattern {line!r} is invalid: {problem}. Correct or remove it.")
    spec = GitIgnoreSpec.from_lines(lines, backend="simple")
    return lambda path: spec.match_file(path, separators=("/",))


def _problem(line: str) -> str:
    from pathspec import GitIgnoreSpec

    if re.search(r"\\[\w./]|\w\\\*", line):
        return "a backslash is an escape; separate folders with /"
    if line.lstrip("!").startswith(("./", "../")):
        return "it can match nothing; start at the project's root, as in /src/gen"
    if re.search(r"\[[^\]]*$", re.sub(r"\\.", "", line)):
        return "its [ is never closed"
    try:
        patterns = GitIgnoreSpec.from_lines([line], backend="simple").patterns
    except (ValueError, re.error) as error:
        return str(error.__cause__ or error)
    return "" if patterns and patterns[0].include is not None else "it can match nothing"
