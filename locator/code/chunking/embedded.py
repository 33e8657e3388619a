"""Files that hold code of another language: components and notebooks."""

import re
from collections.abc import Iterator

from locator.code.chunking.grammars import NOT_NEWLINE_TO_SPACE
from locator.code.chunking.languages import COMPONENTS, NOTEBOOK
from locator.code.chunking.notebooks import kernel_of

# An attribute's value may hold ">", as in generic="T extends Row<string>".
_SCRIPT_OR_COMMENT = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script(?P<attributes>(?:\s(?:[^<>"']|"[^"]*"|'[^']*')*+)?)(?<!/)>"""
    rb"(?P<code>.*?)(?:</script\s*>|\Z)",
    re.DOTALL,
)
_FRONT_MATTER = re.compile(rb"\s*---[ \t]*\n(?P<code>.*?\n)---", re.DOTALL)
_DATA = re.compile(rb"""\btype=["']?[\w/+]*(?:json|template|importmap)""")
_JSX = re.compile(rb"""<script\s[^<>]*\blang=["']?[jt]sx""")
_MAGIC = re.compile(rb"^[ \t]*(?:%%?|!)[A-Za-z./].*", re.MULTILINE)


def code_in(language: str, text: str) -> tuple[str, bytes]:
    """The language to parse, and the file's bytes with spaces for all that is not in that language."""
    source = text.encode(errors="replace")
    if language == NOTEBOOK:
        return kernel_of(text), _MAGIC.sub(lambda magic: b" " * len(magic[0]), source)
    if language not in COMPONENTS:
        return language, source
    code = bytearray(source.translate(NOT_NEWLINE_TO_SPACE))
    for start, end in _scripts(language, source):
        code[start:end] = source[start:end]
    return "tsx" if _JSX.search(source) else "typescript", bytes(code)


def _scripts(language: str, source: bytes) -> Iterator[tuple[int, int]]:
    front = _FRONT_MATTER.match(source) if language == "astro" else None
    if front:
        yield front.span("code")
    for script in _SCRIPT_OR_COMMENT.finditer(source, front.end() if front else 0):
        if script["code"] and not _DATA.search(script["attributes"]):
            yield script.span("code")
