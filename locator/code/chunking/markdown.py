"""Cuts Markdown by heading."""

import re
from collections.abc import Iterable, Iterator

from locator.code.chunking.model import SEPARATOR, Chunk
from locator.code.chunking.splitting import Splitter

MAX_TITLE_CHARS = 120

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|--+)[ \t]*")
_FENCE = re.compile(r"[ \t]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?!.*`)|~{3,})")
_NOT_PARAGRAPH = re.compile(r" {4}|\t|\s*(?:[-*+] |\d+[.)] |[>|<])")
_LINK = re.compile(r"!?\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])")
_DECORATION = re.compile(r"\s#+\s*$|\{ ?#[^}]*\}|</?(?:a|img|br|span|small|sup|code)\b[^>]*>|`|\*\*")


def sections(lines: list[str], found: Iterable[tuple[int, int, str]] | None = None) -> list[Chunk]:
    """Cuts prose at its Markdown headings, or at those of another format that were `found` in it."""
    splitter = Splitter(lines)
    headings = list(_headings(lines) if found is None else found)
    starts = [row for row, _, _ in headings] + [len(lines)]
    chunks = [Chunk(first + 1, last + 1, kind="text") for first, last in splitter.parts(0, starts[0] - 1)]
    trail: list[tuple[int, str]] = []
    for (row, level, title), following in zip(headings, starts[1:], strict=True):
        trail = [heading for heading in trail if heading[0] < level] + [(level, title)]
        breadcrumb = SEPARATOR.join(title for _, title in trail if title)
        for first, last in splitter.parts(row, following - 1):
            chunks.append(Chunk(first + 1, last + 1, title, "section", breadcrumb, defines=first == row))
    return chunks


def _headings(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """The row, level and title of each heading outside front matter, fenced code and comments."""
    fence = ""
    in_comment = False
    paragraph: int | None = None
    for row in range(_front_matter_length(lines), len(lines)):
        line = lines[row]
        stripped = line.strip()
        if fence:
            if stripped.startswith(fence) and not stripped.strip(fence[0]):
                fence = ""
            continue
        if in_comment or stripped.startswith("<!--"):
            in_comment = "-->" not in line
        elif opening := _FENCE.match(line[:MAX_TITLE_CHARS]):
            fence = opening[1]
        elif heading := _HEADING.match(line):
            yield row, len(heading[1]), _title(heading[2])
        elif _UNDERLINE.fullmatch(line):
            if paragraph is not None and not _NOT_PARAGRAPH.match(lines[paragraph]):
                yield paragraph, 1 if "=" in line else 2, _title(" ".join(lines[paragraph:row]))
        elif stripped:
            paragraph = row if paragraph is None else paragraph
            continue
        paragraph = None


def _front_matter_length(lines: list[str]) -> int:
    if lines[0].rstrip() not in ("---", "+++"):
        return 0
    return next((row + 1 for row in range(1, len(lines)) if lines[row].rstrip() == lines[0].rstrip()), 0)


def _title(text: str) -> str:
    text = _DECORATION.sub("", _LINK.sub(r"\1", text[: 4 * MAX_TITLE_CHARS]))
    return " ".join(text.split())[:MAX_TITLE_CHARS]
