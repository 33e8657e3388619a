"""How a language's names are resolved, read from the directives of its query file."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from locator.code.chunking.grammars import query_source

_DIRECTIVE = re.compile(r"^; ([a-z-]+): (.+)$", re.MULTILINE)
_WORD = r"[\w$\x80-\xff]+"


@dataclass(frozen=True)
class Rules:
    """docs/languages.md explains each directive."""

    family: str
    shared_by: str
    traits: frozenset[str]
    word: re.Pattern[bytes]
    markup: re.Pattern[bytes] | None
    self_words: frozenset[str]
    own_module: frozenset[str]
    super_words: frozenset[str]
    constructors: frozenset[str]
    makers: frozenset[str]
    wrappers: frozenset[str]
    untyped: frozenset[str]
    headers: tuple[str, ...]
    module_separator: str
    index_files: tuple[str, ...]
    root_files: tuple[str, ...]
    module_words: tuple[str, ...]
    manifest: tuple[str, ...]


@cache
def rules_of(language: str) -> Rules:
    values: dict[str, list[str]] = defaultdict(list)
    for key, value in _DIRECTIVE.findall(query_source(language, with_references=True)):
        values[key] += value.split()

    def first(key: str, default: str) -> str:
        return next(iter(values[key]), default)

    return Rules(
        family=first("family", language),
        shared_by=first("shared-by", "file"),
        traits=frozenset(values["traits"]),
        word=re.compile(first("word", _WORD).encode()),
        markup=re.compile(values["markup"][0].encode()) if values["markup"] else None,
        self_words=frozenset(values["self"]),
        own_module=frozenset(values["own-module"]),
        super_words=frozenset(values["super"]),
        constructors=frozenset(values["constructors"]),
        makers=frozenset(values["makers"]),
        wrappers=frozenset(values["wrappers"]),
        untyped=frozenset(values["untyped"]),
        headers=tuple(values["headers"]),
        module_separator=first("module-separator", "/"),
        index_files=tuple(values["index-files"]),
        root_files=tuple(values["root-files"]),
        module_words=tuple(values["module-words"]),
        manifest=tuple(values["manifest"]),
    )
