"""Whether a commit changed a line without changing what it means, and which line it was before."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from keyword import iskeyword
from typing import NamedTuple

from locator.history.commits.blame import Origin
from locator.history.commits.diffs import Diffs, FileDiff, Run
from locator.history.commits.lines import closest, essence
from locator.history.commits.repository import Repository
from locator.history.explaining.code_tokens import Token, code_tokens, without_types
from locator.regex import regex

_MAX_TOKENS = 1500
_MIN_FOCUS = 3
_SAYS_RENAME = regex(r"\brenam", re.I)
_SAYS_STYLE = regex(
    r"\b(?:typos?|spell\w*|grammar|(?:code ?|re)style|style:|lint\w*|reformat\w*|(?:code )formatting|pep ?8"
    r"|flake8|pyupgrade|ruff|clippy|rustfmt|gofu?mp?t|prettier|eslint|rubocop|f-strings?|moderni[sz]e\w*"
    r"|mypy|pyright|typing|type (?:hint|annotation)\w*|cosmetic|wording|whitespace)(?!\w)",
    re.I,
)
_DECISIVE = regex(r"\b\d+\b|[=!]=|[<>]=|&&|\|\||!(?=[\w(])| [-+*/<>] |\b(?:not|and|or|[Tt]rue|[Ff]alse)\b")
_LAST_COMMENT = regex(r"""\s(?:#|//|/\*)[^"']*$""")
_DEFINES = (
    r"\b(?:def|class|func|fn|function|struct|enum|trait|interface|type|let|var|const|mut|for|as) +{0}\b"
    r"|\b{0} *:?=(?!=)|\b(?:def|func|fn|function)\b.*\b{0}\b"
)

Pair = tuple[Token | None, Token | None]


class Before(NamedTuple):
    """The line in the parent commit."""

    path: str
    line: int
    change: str
    """In words: "type hints"."""
    focus: tuple[str, ...] = ()
    """The tokens that were asked about. Before a statement was wrapped, its line held more."""


def before_cosmetic(
    repository: Repository, diffs: Diffs, origin: Origin, focus: tuple[str, ...]
) -> Before | None:
    commit = diffs.commit(origin.sha)
    diff = diffs.of(origin.sha, [origin.path, origin.old_path or origin.path])
    file = next((file for file in diff if file.path == origin.path), FileDiff())
    run = next((run for run in file.runs if 0 <= origin.line - run.new_start < len(run.added)), None)
    if not run or not run.removed or len(commit.parents) != 1:
        return None
    old = repository.lines_at(commit.parents[0], file.old_path)
    change = _Change(file, old, run, origin.line)
    found = change.of_code(commit.subject, diff, focus) or change.of_wording(commit.subject)
    return Before(file.old_path, *found, focus or change.tokens) if found else None


class _Change:
    def __init__(self, file: FileDiff, old: list[str], run: Run, line: int) -> None:
        self._old, self._new, self._run, self._line = old, file.applied_to(old), run, line
        self._before = _tokens_of(file.path, old, run.old_start, len(run.removed))
        self._after = _tokens_of(file.path, self._new, run.new_start, len(run.added))
        before, after = (without_types(file.path, side) for side in (self._before, self._after))
        before = [token for token in before if token.line >= run.old_start]
        after = [token for token in after if token.line >= run.new_start]
        self._pairs = list(_paired(before, after)) if max(len(before), len(after)) <= _MAX_TOKENS else []
        self.tokens = tuple(token.text for token in after if token.line == line)

    def of_code(
        self, subject: str, diff: Sequence[FileDiff], focus: tuple[str, ...]
    ) -> tuple[int, str] | None:
        """The same tokens, but for comments, types, or names that were replaced throughout."""
        ours = [(old, new) for old, new in self._pairs if new and new.line == self._line]
        sources = {old.line for old, _ in ours if old}
        theirs = [(old, new) for old, new in self._pairs if old and old.line in sources]
        both = [(old.text, new.text) for old, new in ours + theirs if old and new]
        if len(both) < len(ours + theirs) or not any(re.search(r"\w", text) for text, _ in both):
            return self._beside(focus, ours)
        if renamed := {(old, new) for old, new in both if old != new}:
            is_rename = all(self._is_rename(old, new, subject, diff) for old, new in renamed)
            return (min(sources), "a name") if is_rename else self._beside(focus, ours)
        written = sum(token.line == self._line for token in self._after)
        had = sum(token.line in sources for token in self._before)
        if written > len(ours) or had > len(theirs):
            return min(sources), "type hints"
        lines = self._new[self._line - 1], self._old[max(sources) - 1]
        return min(sources), "a comment" if any(map(_LAST_COMMENT.search, lines)) else "the style"

    def _beside(self, focus: tuple[str, ...], ours: Sequence[Pair]) -> tuple[int, str] | None:
        """The line changed, but not the part of it that was asked about."""
        focus = focus[:-1] if focus[-1:] == (",",) else focus
        if _MIN_FOCUS <= len(focus) < len(self.tokens):
            for at in range(len(ours)):
                same = [
                    old for old, new in ours[at : at + len(focus)] if old and new and old.text == new.text
                ]
                if tuple(token.text for token in same) == focus:
                    return same[0].line, "the code beside it"
        return None

    def of_wording(self, subject: str) -> tuple[int, str] | None:
        """The same words in other markup, or a like line in a commit that calls itself a matter of style."""
        text = self._run.added[self._line - self._run.new_start]
        if (at := closest(text, self._run.removed)) is None:
            return None
        old = self._run.removed[at]
        is_code = any(token.line == self._line for token in self._after)
        same_words = not is_code and _words(old) == _words(text)
        if (same_words or _SAYS_STYLE.search(subject)) and _DECISIVE.findall(old) == _DECISIVE.findall(text):
            return self._run.old_start + at, "the style" if is_code else "the wording"
        return None

    def _is_rename(self, old: str, new: str, subject: str, diff: Sequence[FileDiff]) -> bool:
        """Not a call of something else: the commit gives the new name to what had the old one."""
        if not all(name.isidentifier() and not iskeyword(name) for name in (old, new)):
            return False
        if _SAYS_RENAME.search(subject):
            return True
        was, became = (re.compile(_DEFINES.format(name)) for name in (old, new))
        redefined = any(
            essence(re.sub(rf"\b{old}\b", new, line)) in set(map(essence, filter(became.search, run.added)))
            for file in diff
            for run in file.runs
            for line in filter(was.search, run.removed)
        )
        # One line alone that assigns to another name is as likely a fix.
        uses = sum(
            bool(re.search(rf"\b{old}\b", line)) for f in diff for run in f.runs for line in run.removed
        )
        return redefined and uses > 1


def _words(prose: str) -> list[str]:
    """Without markup, such as the roles of reStructuredText."""
    return re.findall(r"\w+", re.sub(r":\w+:`", " ", prose.lower()))


def _tokens_of(path: str, lines: list[str], start: int, count: int) -> list[Token]:
    """From the top of the file, since only that shows what is a comment, a string or a parameter."""
    return code_tokens(path, "\n".join(lines[: start + count - 1]))


def _paired(before: list[Token], after: list[Token]) -> Iterator[Pair]:
    """Each token with the one that stands in its place, or with None."""
    old, new = ([token.text for token in side] for side in (before, after))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for _, a, a_end, b, b_end in matcher.get_opcodes():
        if a_end - a == b_end - b:
            yield from zip(before[a:a_end], after[b:b_end], strict=True)
        else:
            yield from ((token, None) for token in before[a:a_end])
            yield from ((None, token) for token in after[b:b_end])
