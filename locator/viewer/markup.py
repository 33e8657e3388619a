"""The only place where stored text becomes HTML. Whatever markup it holds stays text."""

import difflib
import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import islice
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

from locator.code.chunking.languages import language_of
from locator.render.plain import clip
from locator.search.words import terms

HUES = 6
"""How many colours tell conversations apart."""
_MAX_HIGHLIGHTED = 300_000
_MAX_HIGHLIGHTED_LINE = 2_000
_MAX_COMPARED_LINES = 1_500
_FILES_KEPT = 256
_CONTEXT_LINES = 2
_WORD = re.compile(r"\w+")
_DECORATION = re.compile(
    r"```\w*|`(?P<code>[^`\n]+)`|(?<![\w*])\*\*(?P<kept>\w[^*\n]*)\*\*|(?<!\S)#{2,6} |[\u2500-\u257f]+"
    r"|\[(?P<label>[^\]\n]{1,200})\]\(https?://[^)\s]{1,500}\)"
)
_TABLE_ROWS = re.compile(r"\s*(\|.*\|)[ \t]*(?:\n(?![ \t|:-]+$)|\Z)", re.M)
_HAS_BLOCKS = re.compile(r"^(?:```|\|.*\|$|[-*] |\d{1,3}\. |#{2,4} )", re.M)
_CLASSES = (
    (Token.Comment, "c"),
    (Token.String, "s"),
    (Token.Number, "n"),
    (Token.Keyword.Type, "t"),
    (Token.Keyword.Constant, "n"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.Name.Function, "f"),
    (Token.Name.Class, "f"),
    (Token.Name.Tag, "f"),
    (Token.Generic.Heading, "f"),
    (Token.Generic.Subheading, "f"),
    (Token.Name.Builtin, "t"),
    (Token.Name.Decorator, "t"),
)

Span = tuple[int, int]


class DiffLine(NamedTuple):
    change: str
    """ "added", "removed", "same" or "gap"."""
    text: str


@lru_cache(_FILES_KEPT)
def highlighted(path: str, text: str, marks: Sequence[Span] = ()) -> list[Markup]:
    """One piece of HTML for each line. `marks` are in order, and each lies within a line."""
    lines = text.split("\n")
    affordable = len(text) <= _MAX_HIGHLIGHTED and max(map(len, lines)) <= _MAX_HIGHLIGHTED_LINE
    lexer = _lexer(language_of(path, lines[0]), path.rpartition(".")[2]) if affordable else None
    # Not `get_tokens`, which changes line endings and would put the line numbers out of step.
    tokens = [token[1:] for token in lexer.get_tokens_unprocessed(text + "\n")] if lexer else []
    if "".join(value for _, value in tokens) != text + "\n":
        tokens = [(Token.Text, text + "\n")]
    html, at = [], 0
    for kind, plain in tokens:
        value, name = _marked(plain, marks, at), _class_of(kind)
        at += len(plain)
        if name:
            value = "\n".join(part and f'<span class="{name}">{part}</span>' for part in value.split("\n"))
        html.append(value)
    return [Markup(line) for line in "".join(html).split("\n")[:-1]]


def marked(text: str, wanted: Collection[str]) -> Markup:
    return Markup(_marked(text, words_with(wanted, text)))


def words_with(wanted: Collection[str], text: str) -> tuple[Span, ...]:
    """Where the words are that have a `wanted` term."""
    return tuple(word.span() for word in _WORD.finditer(text) if any(one in wanted for one in terms(word[0])))


def excerpt(text: str, limit: int) -> str:
    """Plain text on one line, without the Markdown marks that only make sense on several."""
    return clip(
        _DECORATION.sub(
            lambda found: found["kept"] or found["code"] or found["label"] or " ", text[: 4 * limit]
        ),
        limit,
    )


def prose(text: str) -> Markup:
    """An agent's Markdown, without links, images or HTML."""
    if rows := _TABLE_ROWS.match(text):  # Quoted without their table's head.
        columns = rows[1].count("|") - rows[1].count("\\|") - 1
        text = "\n".join(["|" + " |" * columns, "|" + "-|" * columns, text.lstrip()])
    return Markup(_markdown().render(text))


def typed(text: str) -> Markup:
    """A person's words. They are Markdown only if they have its blocks: most hold pasted code or logs."""
    return prose(text) if _HAS_BLOCKS.search(text) else Markup(f'<p class="typed">{ticks(text)}</p>')


def ticks(text: str) -> Markup:
    """One of our own messages, whose commands are between backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))


def diff_lines(old: str, new: str) -> list[DiffLine]:
    before, after = old.splitlines(), new.splitlines()
    if max(len(before), len(after)) > _MAX_COMPARED_LINES:
        return _changes([f"-{line}" for line in before] + [f"+{line}" for line in after])
    lines = difflib.unified_diff(before, after, n=_CONTEXT_LINES, lineterm="")
    return _changes(list(islice(lines, 3, None)))


def unified_lines(diff: str) -> list[DiffLine]:
    lines = diff.splitlines()
    first_hunk = next((number for number, line in enumerate(lines) if line.startswith("@@")), -1)
    return _changes(lines[first_hunk + 1 :])


def _changes(lines: Sequence[str]) -> list[DiffLine]:
    changes = {"+": "added", "-": "removed", "@": "gap"}
    return [DiffLine(changes.get(line[:1], "same"), "" if line[:1] == "@" else line[1:]) for line in lines]


def _marked(text: str, marks: Sequence[Span], offset: int = 0) -> str:
    """`text` is the part from `offset` on of that in which the marks are counted."""
    html, done = [], 0
    for index in range(bisect_right(marks, offset, key=lambda mark: mark[1]), len(marks)):
        start, end = (max(edge - offset, 0) for edge in marks[index])
        if start >= len(text):
            break
        html.append(f"{escape(text[done:start])}<mark>{escape(text[start:end])}</mark>")
        done = end
    return "".join(html) + escape(text[done:])


@cache
def _class_of(kind: _TokenType) -> str:
    return next((name for parent, name in _CLASSES if kind[: len(parent)] == parent), "")


@lru_cache(_FILES_KEPT)
def _lexer(*names: str) -> Lexer | None:
    for name in names:
        try:
            return get_lexer_by_name(name if name != "text" else "")
        except ClassNotFound:
            continue
    return None


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    # Aligned cells get a style attribute, which the content security policy forbids.
    for rule in ("th_open", "td_open"):
        parser.add_render_rule(rule, lambda _, tokens, index, *__: f"<{tokens[index].tag}>")
    return parser.disable(["link", "image", "autolink", "reference", "entity"])
