"""Stored text in Markdown, where it must stay text: no HTML, images or links. Lists and code stay."""

import html
import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TYPE_CHECKING

from locator.regex import regex
from locator.render.plain import inert

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_CODE_SPAN = regex(r"(?<!`)(`[^`\n]+`|``(?!`)[^\n]*?[^`\n]``)(?!`)")
# Renderers that link bare addresses take a backtick for a part of one.
_ADDRESS_UP_TO_A_SPAN = regex(r"(?:://|www\.)(?:(?!://|www\.)\S)*`", re.I)
_TABLE_RULE = regex(r"^[ \t>|:]*-[ \t>|:-]*$", re.M)
_LIVE = r"[\\`\[]|<(?!=?\s)|&(?=#?\w+;)"
_UNDERSCORE = r"(?<![^\W_])_|_(?![^\W_])"
_IN_A_LINE = regex(rf"{_LIVE}|\*|{_UNDERSCORE}|~(?=[^~]*~)")
_IN_PROSE = regex(f"{_LIVE}|~(?=~~)")
# What would let a turn pass for a heading of ours.
_HEADING = regex(r"^( {0,3})(?=#|[=-]+[ \t]*$)", re.M)
_IN_A_COMMENT = regex(rf"[\\`\[\]<>|&$*~]|{_UNDERSCORE}|(?:^|(?<=\d[.)] ))[#+=-]")
_IN_COMMENTED_PROSE = regex(rf"{_IN_PROSE.pattern}|\$")
_LINKED = regex(r"@|(?:#|\bGH\\?-)(?=\d)|:(?=//)|\bwww(?=\.)", re.I)
_ITEM = regex(r"(?:[-*+]|\d{1,3}[.)])\s")
_OPENS_A_BLOCK = regex(r"(?:[-*+]|\d+[.)])(?:\s|$)|```|[>|]")
_INTERRUPTS_A_PARAGRAPH = regex(r"(?:[-*+]|1[.)]) \S")
_LANGUAGE = regex(r"\s*([\w+#-]*)")


def literal(text: str) -> str:
    """For the middle of one line. Of its Markdown only code spans keep their meaning."""
    return _inline(" ".join(inert(text).split()), _IN_A_LINE)


def escaped(text: str) -> str:
    """For a pull request, where it may begin a line, and where tables, formulas and mentions are live too."""
    return unmentioned(_inline(" ".join(inert(text).split()), _IN_A_COMMENT, in_a_table=True))


def unmentioned(text: str) -> str:
    """GitHub links an @name, a #12 or an address, even if escaped, and tells them. A word joiner stops it."""
    return _LINKED.sub("\\g<0>\u2060", text)


def commented(text: str) -> str:
    """`prose` for a pull request."""
    return unmentioned(prose(text, _IN_COMMENTED_PROSE))


def joined(passages: Iterable[str]) -> str:
    """With a mark for each gap. An item of a list keeps a line of its own."""
    marked = ((" …\n" if _ITEM.match(one) else " … ") * bool(at) + one for at, one in enumerate(passages))
    return "".join(marked)


def labelled(label: str, passages: Iterable[str], convert: Callable[[str], str]) -> str:
    """What someone said, after our own Markdown. Each passage of several is a paragraph."""
    first, *others = [convert(passage) for passage in passages]
    return "\n\n".join([label + ("\n\n" if _OPENS_A_BLOCK.match(first) else " ") + first, *others])


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{inert(text.replace(chr(13) + chr(10), chr(10))).rstrip()}\n{fence}"


def prose(text: str, live: re.Pattern[str] = _IN_PROSE) -> str:
    """What someone wrote, with its lists, emphasis and code blocks, and nothing that is live.

    The blocks are written anew in their plainest form, so that every renderer agrees on where code ends.
    """
    from markdown_it.tree import SyntaxTreeNode  # noqa: PLC0415

    text = inert(text.replace("\r\n", "\n"))
    inline = partial(_inline, live=live, in_a_table=bool(_TABLE_RULE.search(text)))
    tokens = _block_parser().parse(text)
    # The parser drops what is nested deeper than it goes.
    is_too_deep = any(token.level + 1 >= _block_parser().options["maxNesting"] for token in tokens)
    return fenced(text) if is_too_deep else _blocks(SyntaxTreeNode(tokens), inline)


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.split("\n"))


def details(summary: str, parts: Iterable[str]) -> list[str]:
    """Folds paragraphs away, for a pull request."""
    return [f"<details><summary>{unmentioned(html.escape(inert(summary)))}</summary>", *parts, "</details>"]


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # noqa: PLC0415

    return MarkdownIt("zero").enable(["blockquote", "code", "fence", "heading", "hr", "list"])


def _blocks(parent: "SyntaxTreeNode", inline: Callable[[str], str]) -> str:
    parts = []
    for node in parent.children:
        text, before = _block(node, inline), node.previous_sibling
        is_tight = before and before.hidden and _INTERRUPTS_A_PARAGRAPH.match(text)
        parts += ["\n" if is_tight else "\n\n", text]
    return "".join(parts[1:])


def _block(node: "SyntaxTreeNode", inline: Callable[[str], str]) -> str:
    match node.type:
        case "paragraph":
            return _HEADING.sub(r"\1\\", inline(node.children[0].content))
        case "heading":
            words = inline(node.children[0].content.strip("* "))
            return f"**{words}**" if words else ""
        case "fence" | "code_block":
            return fenced(node.content, _LANGUAGE.findall(node.info)[0])
        case "blockquote":
            return quoted(_blocks(node, inline))
        case "bullet_list" | "ordered_list":
            return "\n".join(_block(item, inline) for item in node.children)
        case "list_item":
            mark = f"{node.info}{node.markup} "
            return mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), _blocks(node, inline).lstrip("\n"))
        case _:
            return "· · ·"  # A rule, which could pass for the end of what was said.


def _inline(text: str, live: re.Pattern[str], *, in_a_table: bool = False) -> str:
    """Code spans stay, unless a renderer might cut one in two and so bring what it holds to life."""
    pieces = _CODE_SPAN.split(text)
    is_cut_by_a_cell = in_a_table and any("|" in span for span in pieces[1::2])
    if is_cut_by_a_cell or _ADDRESS_UP_TO_A_SPAN.search("`".join(pieces[::2])):
        pieces = [text]
    pieces[::2] = [live.sub(_escape, piece) for piece in pieces[::2]]
    return "".join(pieces)


def _escape(match: re.Match[str]) -> str:
    # An address that is linked takes a backslash at its end with it, and would leave the < bare.
    return "&lt;" if match[0] == "<" else f"\\{match[0]}"
