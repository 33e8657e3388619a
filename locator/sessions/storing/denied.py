"""Where a conversation holds the contents of a denied file."""

import re
from dataclasses import replace
from functools import cache

from locator.privacy.deny import DenyList
from locator.sessions.model import Block
from locator.sessions.storing.tools import named_paths, without_heredocs

WITHHELD = "[contents of a denied file]"
_MATCH_LINE = re.compile(r"^((?:[A-Za-z]:(?=[/\\]))?[^\s:]{1,300}?)(?::|-\d+-).*$", re.M)
_DIFF_PART = re.compile(r"^diff --git a/.* b/(.*)\n(?:(?!diff --git |commit ).*\n?)*", re.M)
_WRITES = re.compile(r"<<|\b(?:echo|printf|sed|tee|Set-Content|Add-Content)\b")
_SCRIPT_FILE = re.compile(
    r"""\b(?:write_?[fF]ile\w*|write|open|Path)\([\s{]*(?:\w*path\s*[=:]\s*)?["']([^"'\s]+)["']"""
)
_REDIRECT = re.compile(r"""(?:>\s*|\btee\s+(?:-a\s+)?|\bsed\s+-i.*\s|-Content\s+)["']?([^\s"';&|<>]+)""")


class DeniedFiles:
    def __init__(self, deny: DenyList) -> None:
        self.denies = cache(lambda path: deny.denies(path.removeprefix("./").removeprefix(".\\")))

    def command(self, command: str) -> str:
        """One that writes a denied file holds its contents."""
        if "write" in command and (denied := list(filter(self.denies, _SCRIPT_FILE.findall(command)))):
            return f"{WITHHELD} > {denied[0]}"
        if _WRITES.search(command):
            bare = without_heredocs(command)
            patched = re.findall(r"^\*\*\* \w+ File: (.*)$", command, re.M)
            if denied := [path for path in (*_REDIRECT.findall(bare), *patched) if self.denies(path)]:
                return f"{WITHHELD} > {denied[0]}"
        return command

    def named_by(self, call: Block) -> bool:
        # A bare word such as "secrets" is far more often a search term than a folder.
        paths = named_paths(replace(call, text=call.text.replace("\\", "/")))
        return any(self.denies(path) for path in paths if path == call.path or not path.isalpha())

    def output(self, text: str) -> str:
        """A search or a diff over many files may have reached a denied one."""
        if "diff --git " in text:
            text = _DIFF_PART.sub(lambda m: f"{m[1]}: {WITHHELD}\n" if self.denies(m[1]) else m[0], text)
        return _MATCH_LINE.sub(
            lambda m: f"{m[1]}: {WITHHELD}" if not m[1].isalpha() and self.denies(m[1]) else m[0], text
        )
