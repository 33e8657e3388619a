"""A query as the ranker reads it."""

import re
from typing import TYPE_CHECKING, NamedTuple

from locator.code.chunking import language_of
from locator.code.indexing.roles import ASKED_FOR_BY
from locator.code.indexing.schema import name_parts
from locator.search.words import query_terms

if TYPE_CHECKING:
    from locator.code.ranking.report import Report

_DECLARING = r"(?:(?:async|pub|def|class|fn|func|function|struct|interface|trait|type|enum)\s+)*"
_ONE_NAME = re.compile(rf"{_DECLARING}(`?[\w$]+(?:(?:::|->|[.:#\\]| › )[\w$]+)*[?!]?(?:\(\))?`?)")
# Within a sentence, only a word that is spelt as code counts as a name.
_SPELT_AS_CODE = re.compile(
    r"\b\w*(?:[a-z0-9][A-Z]|[^\W_]_|_[^\W_])\w*|(?<=[\s`])[A-Z][a-z]\w*|(?<=[.`])\w+|\b\w+(?=\()"
)
_MAX_NAMES = 12
# A longer query is a report, and so is one that gives a line of a file.
_LONGEST_LINE = 400
_LONGEST_LINES = 120
_PLACE = re.compile(r"""(\w\.[A-Za-z]\w{0,4})(?::|:line |", line )\d""")


class Query(NamedTuple):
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
    report: "Report | None" = None
    """For a bug report, a log or a stack trace."""

    @property
    def is_name(self) -> bool:
        return bool(self.name and _ONE_NAME.fullmatch(self.text))

    @property
    def is_spelt_as_code(self) -> bool:
        """One name that cannot be taken for an everyday word."""
        return self.is_name and not (self.text.isalpha() and self.text[1:] == self.text[1:].lower())

    @classmethod
    def parse(cls, text: str) -> "Query":
        if len(text) > (_LONGEST_LINES if "\n" in text else _LONGEST_LINE) or _gives_a_line(text):
            from locator.code.ranking.report import read_report  # noqa: PLC0415

            report = read_report(text)
            return cls(text, report.title_terms, "", [], [], frozenset(), report)
        terms = query_terms(text)
        whole = _ONE_NAME.fullmatch(text)
        *owners, name = name_parts(whole[1]) if whole else [text]
        mentions = owners if whole else list(dict.fromkeys(_SPELT_AS_CODE.findall(text)))[:_MAX_NAMES]
        asks_for = (role for role, cues in ASKED_FOR_BY.items() if set(query_terms(cues)) & set(terms))
        return cls(text, terms, name, owners, mentions, frozenset(asks_for))


def _gives_a_line(text: str) -> bool:
    """`example.com:8080` does not."""
    return any(language_of(name) != "text" for name in _PLACE.findall(text))
