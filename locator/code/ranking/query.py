"""A query as the ranker reads it."""

import re
from dataclasses import dataclass

from locator.code.indexing.roles import ASKED_FOR_BY
from locator.code.indexing.schema import name_parts
from locator.search.words import query_terms

_DECLARING = r"(?:(?:async|pub|def|class|fn|func|function|struct|interface|trait|type|enum)\s+)*"
_ONE_NAME = re.compile(rf"{_DECLARING}(`?[\w$]+(?:(?:::|->|[.:#\\]| › )[\w$]+)*[?!]?(?:\(\))?`?)")
# Within a sentence, only a word that is spelt as code counts as a name.
_SPELT_AS_CODE = re.compile(
    r"\b\w*(?:[a-z0-9][A-Z]|[^\W_]_|_[^\W_])\w*|(?<=[\s`])[A-Z][a-z]\w*|(?<=[.`])\w+|\b\w+(?=\()"
)
_MAX_NAMES = 12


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
