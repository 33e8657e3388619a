"""A query as the ranker reads it, and the filters that go with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from locator.code.chunking import KINDS, language_named
from locator.code.indexing.roles import ASKED_FOR_BY
from locator.code.indexing.schema import name_parts
from locator.errors import LocatorError
from locator.privacy.globs import check_patterns, matcher
from locator.search.words import query_terms

_DECLARING = r"(?:(?:async|pub|def|class|fn|func|function|struct|interface|trait|type|enum)\s+)*"
_ONE_NAME = re.compile(rf"{_DECLARING}(`?[\w$]+(?:(?:::|->|[.:#\\]| › )[\w$]+)*[?!]?(?:\(\))?`?)")
# Within a sentence, only a word that is spelt as code counts as a name.
_SPELT_AS_CODE = re.compile(
    r"\b\w*(?:[a-z0-9][A-Z]|[^\W_]_|_[^\W_])\w*|(?<=[\s`])[A-Z][a-z]\w*|(?<=[.`])\w+|\b\w+(?=\()"
)
_MAX_NAMES = 12
_SAME_LANGUAGE = {"typescript": ("tsx",)}


@dataclass(frozen=True)
class Query:
    text: str
    terms: list[str]
    name: str
    """The symbol that the whole query would name: its last part if it is a path, or all its words."""
    owners: list[str]
    """What came before `name` in `Client.send`."""
    mentions: list[str]
    """Identifiers within a longer query."""
    asks_for: frozenset[str]
    """The roles of files that it asks for by name."""

    @classmethod
    def parse(cls, text: str) -> "Query":
        terms = query_terms(text)
        whole = _ONE_NAME.fullmatch(text)
        *owners, name = name_parts(whole[1]) if whole else [text]
        mentions = owners if whole else list(dict.fromkeys(_SPELT_AS_CODE.findall(text)))[:_MAX_NAMES]
        asks_for = (role for role, cues in ASKED_FOR_BY.items() if set(query_terms(cues)) & set(terms))
        return cls(text, terms, name, owners, mentions, frozenset(asks_for))


class Filters:
    def __init__(self, paths: Sequence[str], langs: Sequence[str], kinds: Sequence[str]) -> None:
        paths, langs, kinds = ([one] if isinstance(one, str) else one for one in (paths, langs, kinds))
        globs = [re.sub(r"^(!?)\./", r"\1/", "**" if path in (".", "./") else path) for path in paths]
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
