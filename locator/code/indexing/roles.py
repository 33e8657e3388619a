"""What a file is for, as far as its path and language tell."""

import re
from functools import lru_cache

_PATTERNS = {
    "test": r"(?i:(^|/)(_*tests?_*|specs?|test[_-]?(suite|data|utils?)\w*|_*(mock|fixture|snapshot)s_*|e2e)/)"
    r"|(^|/)(test_[^/]*|conftest\.py)$|[._-](tests?|spec)\.\w+$|[a-z0-9](Tests?|Spec)\.\w+$|\.Tests?/"
    r"|(^|/)tests\.\w+$",
    "example": r"(?i)(^|/)_?(examples?|samples?|demos?|bench(es|marks?)?|docs?_src|tutorials?)/",
    "vendored": r"(?i)(^|/)(_?vendor(ed)?|third[_-]?party|node_modules|deps|dist|generated)/"
    r"|[._](pb|pb2|gen|generated|designer)\.\w+$",
    "legacy": r"(?i)(^|/)(legacy|deprecated|compat|old)/",
    "header": r"\.(h|d\.ts|pyi)$",
}
_PROSE = frozenset({"markdown", "rst", "text", "org", "latex", "po"})
_DATA = frozenset({"json", "yaml", "toml", "xml", "csv", "tsv", "ini", "properties", "gitignore", "gomod"})

# A query with one of these words asks for such files, so their penalty is lifted.
ASKED_FOR_BY = {
    "test": "test tests spec fixture mock",
    "example": "example sample demo benchmark tutorial",
    "vendored": "vendor vendored generated",
    "legacy": "legacy deprecated compat compatibility",
    "header": "prototype declaration",
    "prose": "readme documentation docs guide changelog license contributing manual",
    "data": "yaml toml workflow manifest ci dependency",
}


@lru_cache(maxsize=4096)
def roles(path: str, language: str) -> frozenset[str]:
    found = {role for role, pattern in _PATTERNS.items() if re.search(pattern, path)}
    if language in _PROSE or language in _DATA:
        found.add("prose" if language in _PROSE else "data")
    return frozenset(found)


def is_sideline(path: str, language: str) -> bool:
    return bool(roles(path, language) - {"header"})
