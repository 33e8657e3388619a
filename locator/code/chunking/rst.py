"""The headings of reStructuredText."""

import re
from collections.abc import Iterator

from locator.code.chunking.markdown import MAX_TITLE_CHARS

# Docutils takes a rule that is shorter than its title, with a warning, from this length on.
_LONG_ENOUGH = 4
_RULE = re.compile(r"([!-/:-@\[-`{-~])\1*[ \t]*")
_MARKUP = re.compile(r":[\w:+-]+:(?=`)|(?<=`)[~!]| <[^<>]*>(?=`)|`_{0,2}|\*\*")


def rst_headings(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """The row, level and title of each. A style of rule gets its level from when it first appears."""
    levels: dict[tuple[str, bool], int] = {}
    last_rule = -1
    for row in range(1, len(lines)):
        rule, title = lines[row].rstrip(), lines[row - 1]
        if not (_RULE.fullmatch(rule) and title.strip()) or _RULE.fullmatch(title):
            continue
        overlined = row - 2 > last_rule and lines[row - 2].rstrip() == rule
        first = row - 1 - overlined
        stands_apart = first - 1 == last_rule or not lines[first - 1].strip() or lines[first - 1][0] in ". "
        fits = len(rule) >= min(len(title.strip()), _LONG_ENOUGH)
        if stands_apart and fits and (overlined or not title[0].isspace()):
            last_rule = row
            words = _MARKUP.sub("", title[: 4 * MAX_TITLE_CHARS]).split()
            level = levels.setdefault((rule[0], overlined), len(levels) + 1)
            yield first, level, " ".join(words)[:MAX_TITLE_CHARS]
