"""What a session that began in a parent or sibling folder did to this project. The rest is not kept."""

import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from unicodedata import normalize

from locator.paths import inside
from locator.sessions.model import Block, Turn
from locator.sessions.readers.formats import opened
from locator.sessions.storing.roots import normal
from locator.sessions.storing.tools import named_paths, without_prose

_SEPARATOR = re.compile(r"&&|\|\||;|\n")
_CHANGE_FOLDER = re.compile(r"""[\s(]*(?:cd|pushd)\s+(?:"([^"]*)"|'([^']*)'|(\S+))""")
_LOST_TRACK = re.compile(r"\s*(?:popd\b|cd(?:\s+-)?\s*$)|[\s(]*(?:cd|pushd)\s+\S*[$`]")
_CHANGING = re.compile(
    r"\bgit\b[^\n|;&]*\s(?:commit|apply|mv|rm)\s|\b(?:sed|perl)\s[^|\n]*-p?i|\btee\s+(?!/tmp/)"
    r"""|(?<![\d&=-])>>?\s*["']?(?!/dev/|/tmp/[^/\s]*(?:\s|$))[\w./~]|write_?(?:text|file)""",
    re.I,
)
_CHUNK = 1 << 22
_OVERLAP = 1 << 13


class Visits:
    def __init__(self, checkouts: Iterable[str], owns: Callable[[str], bool]) -> None:
        """`owns` says whether a folder is the project's."""
        self._checkouts, self._owns = [normal(root) for root in checkouts], owns
        self.is_near, self._marks = cache(self._is_near), cache(self._ways_from)
        self._parents = {posixpath.dirname(root) for root in self._checkouts}

    def _is_near(self, cwd: str) -> bool:
        """Above the project, or beside it."""
        folder = _real(normal(cwd))
        if not cwd or any(_is_under(folder, root) for root in self._checkouts):
            return False
        return any(_is_under(folder, parent) or _is_under(parent, folder) for parent in self._parents)

    def _ways_from(self, cwd: str) -> set[bytes]:
        """How a transcript of that folder may spell the way to the project."""
        folder = _real(normal(cwd))
        ways = {re.sub(r"^(\.\./)+", "../", posixpath.relpath(root, folder)) for root in self._checkouts}
        ways |= {"/".join(root.split("/")[-2:]) for root in self._checkouts}
        ways |= {normalize("NFC", way) for way in ways}
        ways |= {way.replace("/", "\\") for way in ways}
        return {json.dumps(way, ensure_ascii=flag)[1:-1].encode() for way in ways for flag in (True, False)}

    def is_named_in(self, file: Path, cwd: str, start: int) -> bool:
        """Whether the file names the project, from an offset on. Far quicker than reading it."""
        marks = self._marks(cwd)
        with opened(file) as stream:
            stream.seek(max(0, start - _OVERLAP))
            data = b""
            while chunk := stream.read(_CHUNK):
                data = data[-_OVERLAP:] + chunk
                if any(mark in data for mark in marks):
                    return True
        return False

    def edits(self, turns: Sequence[Turn]) -> bool:
        """Whether they changed a file of the project, or committed in it."""
        failed = {b.call_id for turn in turns for b in turn.blocks if b.kind == "result" and b.ok is False}
        return any(
            self._is_ours(block, turn.cwd)
            for turn in turns
            for block in turn.blocks
            if (block.kind == "edit" and block.ok is not False and block.call_id not in failed - {""})
            or (block.shell and block.origin != "user" and _CHANGING.search(block.text))
        )

    def kept(self, turns: Sequence[Turn], helpers: Mapping[str, float]) -> list[Turn]:
        """The exchanges that edited the project, or started a subagent that did, and those subagents.

        `helpers` are such subagents as are stored already, with the times at which they began.
        """
        by_agent: dict[str, list[Turn]] = defaultdict(list)
        for turn in turns:
            by_agent[turn.subagent].append(turn)
        main = exchanges(by_agent.pop("", []))
        parts = [own for name, own in by_agent.items() if name in helpers or self.edits(own)]
        starts = [*helpers.values(), *(own[0].time for own in parts if own[0].subagent not in helpers)]
        ends = [*(exchange[0].time for exchange in main[1:]), float("inf")]
        parts += [
            exchange
            for exchange, end in zip(main, ends, strict=False)
            if self.edits(exchange) or any(exchange[0].time <= start < end for start in starts)
        ]
        return [turn for part in parts for turn in self._without_other_calls(part)]

    def _without_other_calls(self, turns: Sequence[Turn]) -> Iterator[Turn]:
        """A call stays only if it is known to be on this project, and a result only if all its calls stay."""
        answered: dict[str, bool] = {"": False}
        for turn in turns:
            blocks = []
            for block in turn.blocks:
                if block.kind in ("call", "edit"):
                    stays = self._is_ours(block, turn.cwd)
                    answered[block.call_id] = stays and answered.get(block.call_id, True)
                else:
                    stays = block.kind != "result" or answered.get(block.call_id, False)
                blocks += [block] * stays
            if blocks:
                yield replace(turn, blocks=tuple(blocks))

    def _is_ours(self, call: Block, cwd: str) -> bool:
        if not call.shell:
            return bool(call.path) and self._holds(normal(call.path, normal(cwd)))
        folder = normal(cwd)
        for step in filter(str.strip, _SEPARATOR.split(without_prose(call.text))):
            if _LOST_TRACK.match(step):
                folder = normal(cwd)
                continue
            if moved := _CHANGE_FOLDER.match(step):
                folder = normal(os.path.expanduser(moved[moved.lastindex or 0]), folder)
                continue
            if inside := re.search(r"\bgit -C [\"']?([^\s\"']+)", step):
                base, step = normal(os.path.expanduser(inside[1]), folder), step[inside.end() :]
            else:
                base = folder
            paths = {
                normal(os.path.expanduser(word), base) for word in named_paths(replace(call, text=f"{step} "))
            }
            ours = {path for path in paths if self._holds(path)}
            if not (ours or self._holds(base)) or any(map(self._is_another_projects, paths - ours)):
                return False
            if step.count(")") > step.count("("):  # A subshell ends, and its `cd` with it.
                folder = normal(cwd)
        return True

    def _holds(self, path: str) -> bool:
        is_folder = any(inside(path, root) == "" for root in self._checkouts) or os.path.isdir(path)
        return self._owns(path if is_folder else posixpath.dirname(path))

    def _is_another_projects(self, path: str) -> bool:
        beside = [
            (parent, path[len(parent) + 1 :].partition("/")[0])
            for parent in self._parents
            if _is_under(path, parent)
        ]
        return any("*" in name or os.path.exists(f"{parent}/{name}") for parent, name in beside)


def exchanges(turns: Collection[Turn]) -> list[list[Turn]]:
    """Each begins with the user's prompt, except perhaps the first."""
    found: list[list[Turn]] = []
    for turn in turns:
        if not found or (turn.role == "user" and not turn.subagent):
            found.append([])
        found[-1].append(turn)
    return found


def _real(folder: str) -> str:
    return folder if "\0" in folder or not os.path.isabs(folder) else normal(os.path.realpath(folder))


def _is_under(path: str, folder: str) -> bool:
    return inside(path, folder or "/") is not None
