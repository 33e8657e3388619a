"""Reading one source file, or the reason not to."""

import hashlib
import os
import posixpath
import re

from locator.code.chunking.languages import NOTEBOOK, language_of
from locator.code.chunking.notebooks import cells_as_code
from locator.paths import is_direct
from locator.privacy.redact import redact
from locator.regex import regex
from locator.text import decode

DENIED = "on the deny list"
UNREADABLE = "unreadable"
PARSER_FAILED = "crashed or stalled the parser"

_LOCK_FILE = regex(r"(.*[.-]lock(\.json|\.ya?ml|b|file)?|go\.sum|npm-shrinkwrap\.json)", re.I)
_MINIFIED_NAME = regex(r".*[.-]min\.(m?js|css)|.*\.(m?js|css)\.map", re.I)
_SKILL_FOR_AN_AGENT = regex(r"(?:^|/)\.[\w-]+/skills/[^/]+/SKILL\.md$")
_OUR_MARK = "\n  managed-by: locator"
_PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt")
_MINIFIED_BYTES = 10_000
_MINIFIED_LINE_LENGTH = 500
# Most of a notebook is its outputs, which are not indexed.
_NOTEBOOK_ALLOWANCE = 32


class Unusable(Exception):
    """The file is not indexed. The message is the reason, as `status` shows it."""


def refuse_generated(path: str) -> None:
    name = posixpath.basename(path)
    if _LOCK_FILE.fullmatch(name):
        raise Unusable("lock file")
    if _MINIFIED_NAME.fullmatch(name):
        raise Unusable("minified")


def read_bytes(root: str, path: str, max_bytes: int) -> bytes:
    refuse_generated(path)
    allowance = _NOTEBOOK_ALLOWANCE if language_of(path) == NOTEBOOK else 1
    file = os.path.join(root, path)
    # Git still lists a tracked file after its folder was replaced by a link.
    if not is_direct(file):
        raise Unusable("symbolic link")
    try:
        with open(file, "rb") as source:
            if os.fstat(source.fileno()).st_size > max_bytes * allowance:
                raise Unusable(f"over code.max_file_bytes ({max_bytes:,})")
            return source.read()
    except OSError:
        raise Unusable(UNREADABLE) from None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def source_text(path: str, data: bytes) -> str:
    """The file's text with secrets masked. Lines keep their numbers."""
    text = decode(data)
    if text is None:
        raise Unusable("binary")
    if _OUR_MARK in text and _SKILL_FOR_AN_AGENT.search(path):
        raise Unusable("installed by locator")
    if language_of(path) == NOTEBOOK:
        if (cells := cells_as_code(text, redact)) is None:
            raise Unusable("not a notebook of format 4")
        return cells
    long_lines = len(text) > _MINIFIED_LINE_LENGTH * (text.count("\n") + 1)
    if long_lines and len(text) > _MINIFIED_BYTES and not path.lower().endswith(_PROSE):
        raise Unusable("minified")
    return redact(text)
