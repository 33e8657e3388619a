"""Stored text in Markdown, where it must stay text: no HTML, images or links. Lists and code stay."""

import re
from collections.abc import Callable, Iterable

from locator.render.plain import inert

_CODE_SPAN = r"(?<!`)`[^`\n]+`(?!`)"
# A word joiner here keeps a code span harmless even where a renderer fails to see it as one.
_OPENS_MARKUP = re.compile(r"<(?!=?\s)|\](?=[(:])")
_LIVE = r"[\\`\[]|<(?!=?\s)|&(?=#?\w+;)"
_EMPHASIS = r"[*~]|(?<![^\W_])_|_(?![^\W_])"
_IN_A_LINE = re.compile(f"({_CODE_SPAN})|{_LIVE}|{_EMPHASIS}")
_IN_PROSE = re.compile(f"({_CODE_SPAN})|{_LIVE}|~(?=~~)")
# What would let a turn pass for a heading of ours.
_HEADING = re.compile(r"^( {0,3})(?=#|[=-]+\s*$)")
_IN_A_COMMENT = re.compile(rf"({_CODE_SPAN})|[\\`\[\]<>|&$]|{_EMPHASIS}|^[#+=-]")
_IN_COMMENTED_PROSE = re.compile(rf"{_IN_PROSE.pattern}|\$")
_LINKED = re.compile(r"@|(?:#|\bGH\\?-)(?=\d)|:(?=//)|\bwww(?=\.)", re.I)
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)])\s")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([\w+#-]*)[^`]*")


def literal(text: str) -> str:
    """For the middle of one line. Of its Markdown only code spans keep their meaning."""
    return _IN_A_LINE.sub(_escape, " ".join(inert(text).split()))


def escaped(text: str) -> str:
    """For a pull request, where it may begin a line, and where tables, formulas and mentions are live too."""
    return unmentioned(_IN_A_COMMENT.sub(_escape, " ".join(inert(text).split())))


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
    starts_a_block = _ITEM.match(first) or first.startswith(("```", ">", "|"))
    return "\n\n".join([label + ("\n\n" if starts_a_block else " ") + first, *others])


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{inert(text.replace(chr(13) + chr(10), chr(10))).rstrip()}\n{fence}"


def prose(text: str, live: re.Pattern[str] = _IN_PROSE) -> str:
    """What someone wrote, with its lists, emphasis and code blocks, and nothing that is live."""
    lines = iter(inert(text.replace("\r\n", "\n")).strip("\n").split("\n"))
    kept = []
    for line in lines:
        if opening := _FENCE.fullmatch(line):
            code = []
            for inner in lines:
                if inner.strip().startswith(opening[1]) and not inner.strip().strip(opening[1][0]):
                    break
                code.append(inner)
            # Fenced anew at the margin, so that every renderer agrees on where the block ends.
            kept.append(fenced("\n".join(code), opening[2]))
        else:
            kept.append(_HEADING.sub(r"\1\\", live.sub(_escape, line)))
    return "\n".join(kept)


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.split("\n"))


def _escape(match: re.Match[str]) -> str:
    return _OPENS_MARKUP.sub("\\g<0>\u2060", match[1]) if match[1] else f"\\{match[0]}"
