"""The tests that came with a change. Their names often say what it is for."""

import re
from collections.abc import Iterable

from locator.code.indexing.roles import roles
from locator.history.commits.diffs import FileDiff
from locator.history.results import AddedTests
from locator.privacy.redact import redact
from locator.regex import regex

_MARKED = (
    r"(?:#\[(?:\w+::)*\w*test\b|@(?:\w*Test)\b|\[(?:Fact|Theory|Test\w*)\b).*\n"
    r"(?:[ \t]*[#@\[].*\n)*[^(\n]*?(\w+)\s*[(<]"
)
_NAMED = r"\b(?:def|func|fn|function|fun|void) +((?:test|Test)\w+)"
_DESCRIBED = r"""^\s*(?:it|test|specify|TEST_CASE)[ (]+(?:"([^"\n]+)"|'([^'\n]+)')|^TEST\w*\(\w+, *(\w+)"""
_IN_ANY_FILE = regex(_MARKED)
_IN_A_TEST_FILE = regex(f"{_MARKED}|{_NAMED}|{_DESCRIBED}", re.M)
_MAX_NAMES = 20
_MAX_LINE = 200


def added_tests(diff: Iterable[FileDiff]) -> tuple[AddedTests, ...]:
    """Files with new tests first, then test files that only grew. A test that was moved is not new."""
    files = list(diff)
    old = {name for file in files for run in file.runs for name in _names(file.path, run.removed)}
    found = []
    for file in files:
        names = [name for run in file.runs for name in _names(file.path, run.added) if name not in old]
        growth = sum(len(run.added) - len(run.removed) for run in file.runs)
        if names or (growth > 1 and not old and "test" in roles(file.path, "")):
            found.append(AddedTests(file.path, tuple(map(redact, dict.fromkeys(names[:_MAX_NAMES])))))
    return tuple(sorted(found, key=lambda tests: not tests.names))


def _names(path: str, lines: list[str]) -> list[str]:
    is_test = "test" in roles(path, "")
    if not is_test and not path.endswith(".rs"):
        return []
    text = "\n".join(line for line in lines if len(line) <= _MAX_LINE)
    return [one[one.lastindex or 0] for one in (_IN_A_TEST_FILE if is_test else _IN_ANY_FILE).finditer(text)]
