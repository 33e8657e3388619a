"""Definitions, references and the call hierarchy, with places that hold in unsaved buffers."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from lsprotocol import types as lsp

from locator import LocatorError
from locator.code.navigation.results import Reference, References, Target
from locator.code.results import Definition
from locator_lsp import indexing
from locator_lsp.documents import Document
from locator_lsp.folders import Folder
from locator_lsp.server import Server
from locator_lsp.symbols import symbol_kind

T = TypeVar("T")
_WORD = re.compile(r"[\w$]+")


@dataclass(frozen=True)
class Listed:
    """A symbol of an outline. `line` counts in the saved file, as a search result's does."""

    path: str
    line: int
    breadcrumb: str
    kind: str
    location: lsp.Location


class Navigator:
    """For one request. The index knows the saved files, so places are carried to and from the buffers."""

    def __init__(self, server: Server, folder: Folder) -> None:
        self._folder, self._encoding = folder, server.encoding
        self._documents = {document.path: document for document in server.open_documents(folder)}

    def definitions(self, document: Document, position: lsp.Position) -> list[Target]:
        line, column = position.line + 1, document.text.column(position)
        saved = document.line_saved(line)
        column = _same_word(document.text.line(line), column, document.saved.line(saved))
        return [] if column < 0 else self._folder.project.definitions_at(document.path, saved, column + 1)

    def references(self, target: Target, *, calls: bool = False) -> References:
        return self._folder.project.refs(_place(target), calls=calls)

    def location(self, place: Reference | Target) -> lsp.Location:
        document = self._document(place.path)
        line = document.line_now(place.line)
        text = document.text.line(line)
        column = _same_word(document.saved.line(place.line), place.column - 1, text)
        word = _WORD.match(text, column) if column >= 0 else None
        found = document.text.word(line, column, len(word[0])) if word else document.text.span(line, line)
        return lsp.Location(document.uri, found)

    def outlined(self, entry: Definition) -> Listed:
        document = self._document(entry.path)
        line = document.line_now(entry.start_line)
        # It starts at its doc comment, and people expect to land on its name.
        below = range(line, line + entry.end_line - entry.start_line + 1)
        alike = (one for one in document.symbols if one.name == entry.name and one.name_line in below)
        symbol = next(alike, None)
        place = document.name_range(symbol) if symbol else document.text.span(line, line)
        return Listed(
            entry.path, entry.start_line, entry.breadcrumb, entry.kind, lsp.Location(document.uri, place)
        )

    def item(self, target: Target) -> lsp.CallHierarchyItem:
        document, name = self._document(target.path), self.location(target).range
        whole = document.text.span(document.line_now(target.start_line), document.line_now(target.end_line))
        whole = lsp.Range(min(whole.start, name.start), max(whole.end, name.end))
        kind = symbol_kind(target.kind)
        return lsp.CallHierarchyItem(target.symbol, kind, document.uri, whole, name, detail=target.breadcrumb)

    def incoming(self, target: Target) -> list[lsp.CallHierarchyIncomingCall]:
        calls = [one for one in self.references(target).results if one.kind == "call"]
        found = []
        for _, alike in groupby(calls, lambda one: (one.path, one.breadcrumb, one.certain)):
            group = list(alike)
            found.append(
                lsp.CallHierarchyIncomingCall(
                    self._caller(group[0]), [self.location(one).range for one in group]
                )
            )
        return found

    def outgoing(self, target: Target) -> list[lsp.CallHierarchyOutgoingCall]:
        ranges: dict[Target, list[lsp.Range]] = {}
        for one in self.references(target, calls=True).results:
            if one.kind == "call" and one.definition:
                ranges.setdefault(one.definition, []).append(self.location(one).range)
        return [lsp.CallHierarchyOutgoingCall(self.item(callee), at) for callee, at in ranges.items()]

    def _caller(self, call: Reference) -> lsp.CallHierarchyItem:
        document, at = self._document(call.path), self.location(call).range
        detail = (call.breadcrumb or call.path) + " (possibly)" * (not call.certain)
        around = [one for one in document.symbols if one.start_line <= at.start.line + 1 <= one.end_line]
        if not around:
            # Without a name of its own to look up, it is a leaf.
            name = call.symbol or posixpath.basename(call.path)
            return lsp.CallHierarchyItem(name, lsp.SymbolKind.File, document.uri, at, at, detail=detail)
        symbol = min(around, key=lambda one: one.end_line - one.start_line)
        whole, name_range = (
            document.text.span(symbol.start_line, symbol.end_line),
            document.name_range(symbol),
        )
        return lsp.CallHierarchyItem(
            symbol.name, symbol_kind(symbol.kind), document.uri, whole, name_range, detail=detail
        )

    def _document(self, path: str) -> Document:
        if path not in self._documents:
            self._documents[path] = Document(self._folder, path, self._folder.uri(path), None, self._encoding)
        return self._documents[path]


def register(server: Server) -> None:
    """Apart, since editors merge these answers with those of the language's own server."""

    async def at(uri: str, position: lsp.Position, answer: Callable[[Navigator, Target], list[T]]) -> list[T]:
        document = server.document(uri)
        if document is None or not document.is_among(document.folder.settings.navigation):
            return []
        if not await indexing.searchable(server, document.folder):
            return []
        navigator = Navigator(server, document.folder)

        def work(document: Document) -> list[T]:
            return [
                one
                for target in navigator.definitions(document, position)
                for one in answer(navigator, target)
            ]

        return await server.quietly(uri, "search", work) or []

    @server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
        return await at(params.text_document.uri, params.position, lambda it, target: [it.location(target)])

    @server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
    async def references(params: lsp.ReferenceParams) -> list[lsp.Location]:
        def locations(it: Navigator, target: Target) -> list[lsp.Location]:
            own = [it.location(target)] if params.context.include_declaration else []
            return own + [it.location(one) for one in it.references(target).results]

        found = await at(params.text_document.uri, params.position, locations)
        return list({(one.uri, one.range.start.line): one for one in found}.values())

    @server.feature(lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
    async def prepare(params: lsp.CallHierarchyPrepareParams) -> list[lsp.CallHierarchyItem]:
        return await at(params.text_document.uri, params.position, lambda it, target: [it.item(target)])

    async def below(item: lsp.CallHierarchyItem, calls: Callable[[Navigator, Target], list[T]]) -> list[T]:
        is_leaf = item.kind == lsp.SymbolKind.File
        return [] if is_leaf else await at(item.uri, item.selection_range.start, calls)

    @server.feature(lsp.CALL_HIERARCHY_INCOMING_CALLS)
    async def incoming(params: lsp.CallHierarchyIncomingCallsParams) -> list[lsp.CallHierarchyIncomingCall]:
        return await below(params.item, Navigator.incoming)

    @server.feature(lsp.CALL_HIERARCHY_OUTGOING_CALLS)
    async def outgoing(params: lsp.CallHierarchyOutgoingCallsParams) -> list[lsp.CallHierarchyOutgoingCall]:
        return await below(params.item, Navigator.outgoing)


def meant_at(navigator: Navigator, document: Document, position: lsp.Position) -> str:
    """For `refs`: the symbol named at the cursor, or else the one that the cursor is in."""
    if found := navigator.definitions(document, position):
        return _place(found[0])
    if not document.saved.lines:
        raise LocatorError(f"Save {document.path} first: only saved files are indexed.")
    return f"{document.path}:{document.line_saved(position.line + 1)}"


def file_outline(document: Document) -> list[Listed]:
    return [
        Listed(
            document.path,
            document.line_saved(one.name_line),
            one.breadcrumb,
            one.kind,
            lsp.Location(document.uri, document.name_range(one)),
        )
        for one in sorted(document.symbols, key=lambda one: (one.name_line, one.name_column))
    ]


def _place(target: Target) -> str:
    return f"{target.path}:{target.line}:{target.column}"


def _same_word(line: str, column: int, other: str) -> int:
    """Where the word at a column is in another version of its line, or -1."""
    if line == other:
        return column
    word = next((one for one in _WORD.finditer(line) if one.start() <= column <= one.end()), None)
    starts = [one.start() for one in _WORD.finditer(other) if word and one[0] == word[0]]
    return min(starts, key=lambda start: abs(start - column), default=-1)
