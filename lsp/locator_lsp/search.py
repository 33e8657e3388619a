"""Code search over all open projects, with places that hold in unsaved buffers."""

import asyncio
import re
from dataclasses import dataclass, field
from heapq import merge
from typing import Any

from lsprotocol import types as lsp

from locator.code.results import LINE_MODES, CodeHit, Located
from locator_lsp import indexing
from locator_lsp.documents import Document
from locator_lsp.folders import Folder
from locator_lsp.server import EXPECTED, Server

STILL_INDEXING = "{} is being indexed. Results will follow."


@dataclass(frozen=True)
class Placed:
    hit: CodeHit
    location: lsp.Location
    preview: str


@dataclass
class Found:
    results: list[Placed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    indexing: bool = False
    left_out: int = 0
    """Matching lines, in the modes that give lines."""


async def locate(server: Server, folders: list[Folder], query: str, k: int, **filters: Any) -> Found:
    """A project that fails is left out with a note, unless it is the only one."""
    found = Found()

    async def ask(folder: Folder) -> list[Placed]:
        if not await indexing.searchable(server, folder):
            found.indexing = True
            found.notes.append(STILL_INDEXING.format(folder.root.name))
            return []
        opened = {document.path: document for document in server.open_documents(folder)}

        def work() -> tuple[Located, list[Placed]]:
            located = folder.project.locate(query, k=k, **filters)
            for path in {hit.path for hit in located.results} - opened.keys():
                opened[path] = Document(folder, path, folder.uri(path), None, server.encoding)
            by_line = located.left_out is not None
            return located, [_place(opened[hit.path], hit, by_line) for hit in located.results]

        try:
            located, placed = await folder.run("search", work)
        except EXPECTED as error:
            if len(folders) == 1:
                raise
            found.notes.append(f"{folder.root.name}: {error}")
            return []
        found.notes.extend(note for note in located.notes if note not in found.notes)
        found.left_out += located.left_out or 0
        return placed

    rankings = await asyncio.gather(*map(ask, folders))
    found.results = list(merge(*rankings, key=lambda placed: -placed.hit.score))[:k]
    if filters.get("mode") in LINE_MODES:
        found.left_out += sum(map(len, rankings)) - len(found.results)
    return found


def _place(document: Document, hit: CodeHit, is_line: bool) -> Placed:
    """At the match, for a matching line; else at the symbol's name, if the hit's line has it."""
    text, line = document.text, document.line_now(hit.line)
    name = re.search(rf"(?<!\w){re.escape(hit.symbol)}(?!\w)", text.line(line)) if hit.symbol else None
    place = text.word(line, name.start(), len(hit.symbol)) if name else text.span(line, line)
    if is_line:
        place = text.word(line, hit.column - 1, 0)
    # From the snippet, in which secrets are masked.
    shown = dict(zip(hit.snippet_lines, hit.snippet.split("\n"), strict=False)).get(hit.line, "")
    return Placed(hit, lsp.Location(document.uri, place), shown.strip())
