"""Which files and chunks a query may be answered from."""

import re
from collections.abc import Sequence

from locator.code.chunking import KINDS, language_named
from locator.errors import LocatorError
from locator.privacy.globs import check_patterns, matcher

_SAME_LANGUAGE = {"typescript": ("tsx",), "python": ("jupyter",)}
_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)(?<!\\)\}")
_MOST_GLOBS = 256


class Filters:
    def __init__(self, paths: Sequence[str], langs: Sequence[str], kinds: Sequence[str]) -> None:
        paths, langs, kinds = ([one] if isinstance(one, str) else one for one in (paths, langs, kinds))
        globs = [re.sub(r"^(!?)\./", r"\1/", "**" if g in (".", "./") else g) for g in _expanded(paths)]
        check_patterns(globs, "--path")
        self._wanted = [glob for glob in globs if not glob.startswith("!")]
        self._included = matcher(self._wanted)
        self._excluded = matcher(glob[1:] for glob in globs if glob.startswith("!"))
        self._languages = {name for lang in langs for name in _languages(lang)}
        self.kinds = frozenset(map(_kind, kinds))
        self.narrow = bool(paths or langs or kinds)

    def admits(self, path: str, language: str) -> bool:
        if self._languages and language not in self._languages:
            return False
        return (not self._wanted or self._included(path)) and not self._excluded(path)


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


def _languages(given: str) -> tuple[str, ...]:
    name = language_named(given)
    if name is None:
        raise LocatorError(f"There is no language {given!r}. `locator status` lists this project's.")
    return (name, *_SAME_LANGUAGE.get(name, ()))


def _kind(given: str) -> str:
    if given.lower() not in KINDS:
        from difflib import get_close_matches  # noqa: PLC0415

        near = "".join(f" Did you mean {name}?" for name in get_close_matches(given.lower(), KINDS, n=1))
        raise LocatorError(f"There is no kind {given!r}.{near} The kinds are {', '.join(KINDS)}.")
    return given.lower()
