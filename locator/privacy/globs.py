"""Lists of gitignore patterns, refused when they would not do what they seem to."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from locator.errors import LocatorError

Matcher = Callable[[str], bool]
_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)(?<!\\)\}")
_MOST_GLOBS = 256


def check_patterns(patterns: Iterable[str], source: str) -> None:
    """Raises for an invalid pattern. `source` names where they were written."""
    for line in _meant(patterns):
        if problem := _problem(line):
            raise LocatorError(f"{source}: the pattern {line!r} is invalid: {problem}. Correct or remove it.")


def matcher(patterns: Iterable[str]) -> Matcher:
    """Tells whether a path from the root matches. As in git, an unusable pattern matches nothing."""
    return _compiled(tuple(_meant(patterns)))


def path_filter(paths: Sequence[str]) -> Matcher:
    """What `--path` means, in every command: any of the patterns, less those that start with `!`."""
    given = _expanded([paths] if isinstance(paths, str) else paths)
    globs = [re.sub(r"^(!?)\./", r"\1/", "**" if glob in (".", "./") else glob) for glob in given]
    check_patterns(globs, "--path")
    wanted = [glob for glob in globs if not glob.startswith("!")]
    included, excluded = _named(wanted), _named([glob[1:] for glob in globs if glob.startswith("!")])
    return lambda path: (not wanted or included(path)) and not excluded(path)


def _named(globs: Sequence[str]) -> Matcher:
    """`app/[id]` is a folder's name as well as a pattern."""
    matches, names = matcher(globs), tuple(f"{glob.strip('/')}/" for glob in globs if "[" in glob)
    return (lambda path: matches(path) or f"{path}/".startswith(names)) if names else matches


def _expanded(paths: Sequence[str]) -> list[str]:
    """`*.{c,h}` gives `*.c` and `*.h`."""
    globs, pending = [], list(paths)
    while pending:
        glob = pending.pop()
        if braces := _BRACES.search(glob):
            pending += [glob[: braces.start()] + one + glob[braces.end() :] for one in braces[1].split(",")]
        else:
            globs.append(glob)
        if len(globs) + len(pending) > len(paths) + _MOST_GLOBS:
            raise LocatorError(f"--path: its braces make more than {_MOST_GLOBS} patterns. Use fewer.")
    return globs[::-1]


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
