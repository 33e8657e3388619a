"""Which files and chunks a query may be answered from."""

from collections.abc import Sequence

from locator.code.chunking import KINDS, language_named
from locator.errors import LocatorError
from locator.privacy.globs import path_filter

_SAME_LANGUAGE = {"typescript": ("tsx",), "python": ("jupyter",)}


class Filters:
    def __init__(self, paths: Sequence[str], langs: Sequence[str], kinds: Sequence[str]) -> None:
        paths, langs, kinds = ([one] if isinstance(one, str) else one for one in (paths, langs, kinds))
        self._admits_path = path_filter(paths)
        self._languages = {name for lang in langs for name in _languages(lang)}
        self.kinds = frozenset(map(_kind, kinds))
        self.narrow = bool(paths or langs or kinds)

    def admits(self, path: str, language: str) -> bool:
        if self._languages and language not in self._languages:
            return False
        return self._admits_path(path)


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
