"""Where a conversation holds the contents of a denied file."""

import posixpath
import re
from dataclasses import replace
from functools import cache

from locator.privacy.deny import DenyList
from locator.sessions.model import Block
from locator.sessions.storing.roots import spellings_of
from locator.sessions.storing.tools import named_paths, without_heredocs

WITHHELD = "[contents of a denied file]"
_MATCH_LINE = r"^((?:{root})?)((?:[A-Za-z]:(?=[/\\]))?[^\s:]{{1,300}}?)(?::|-\d+-).*$"
_DIFF_PART = re.compile(r"^diff --git a/.* b/(.*)\n(?:(?!diff --git |commit ).*\n?)*", re.M)
_WRITES = re.compile(r"<<|\b(?:echo|printf|sed|tee|Set-Content|Add-Content)\b")
_SCRIPT_FILE = re.compile(
    r"""\b(?:write_?[fF]ile\w*|write|open|Path)\([\s{]*(?:\w*path\s*[=:]\s*)?["']([^"'\s]+)["']"""
)
_REDIRECT = re.compile(r"""(?:>\s*|\btee\s+(?:-a\s+)?|\bsed\s+-i.*\s|-Content\s+)["']?([^\s"';&|<>]+)""")


class DeniedFiles:
    """A pattern may start at the root, while a command gives a whole path, or one from its own folder."""

    def __init__(self, deny: DenyList, root: str, folder: str = "") -> None:
        """`root` is as the session recorded it, and `folder` the command's, below it."""
        self._root = re.compile(spellings_of(root))
        self._match_line = re.compile(_MATCH_LINE.format(root=self._root.pattern), re.M)
        self.denies = cache(deny.denies)
        self._starts = {"", folder}
        self._names_denied = cache(self._is_denied)

    def _is_denied(self, word: str) -> bool:
        word = word.replace("\\", "/")
        paths = (posixpath.normpath(posixpath.join(start, word)) for start in self._starts)
        return any(self.denies(path + "/" * word.endswith("/")) for path in paths)

    def command(self, command: str) -> str:
        """One that writes a denied file holds its contents."""
        text = self._root.sub("./", command)
        written = _SCRIPT_FILE.findall(text) if "write" in text else []
        if _WRITES.search(text):
            written += _REDIRECT.findall(without_heredocs(text))
            written += re.findall(r"^\*\*\* \w+ File: (.*)$", text, re.M)
        denied = next(filter(self._names_denied, written), None)
        return f"{WITHHELD} > {denied}" if denied else command

    def named_by(self, call: Block) -> bool:
        # A bare word such as "secrets" is far more often a search term than a folder.
        paths = named_paths(replace(call, text=self._root.sub("./", call.text).replace("\\", "/")))
        return any(self._names_denied(path) for path in paths if path == call.path or not path.isalpha())

    def output(self, text: str) -> str:
        """A search or a diff over many files may have reached a denied one."""
        if "diff --git " in text:
            text = _DIFF_PART.sub(lambda m: f"{m[1]}: {WITHHELD}\n" if self.denies(m[1]) else m[0], text)
        return self._match_line.sub(self._without_match, text)

    def _without_match(self, line: re.Match[str]) -> str:
        root, path = line.groups()
        is_denied = (root or not path.isalpha()) and self._names_denied(path)
        return f"{root}{path}: {WITHHELD}" if is_denied else line[0]
