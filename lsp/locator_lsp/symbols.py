"""Workspace symbols by intent, and outlines for languages that have no other server."""

import posixpath

from lsprotocol import types as lsp

from locator_lsp import search
from locator_lsp.documents import Document
from locator_lsp.server import EXPECTED, Server, log

_RESULTS = 10
_KINDS = {
    "function": lsp.SymbolKind.Function,
    "method": lsp.SymbolKind.Method,
    "class": lsp.SymbolKind.Class,
    "type": lsp.SymbolKind.Interface,
    "constant": lsp.SymbolKind.Constant,
    "module": lsp.SymbolKind.Module,
    "section": lsp.SymbolKind.String,
}


def register(server: Server) -> None:
    @server.feature(lsp.WORKSPACE_SYMBOL)
    async def workspace_symbols(params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
        if not params.query.strip():
            return []
        projects = [folder for folder in server.folders.all() if folder.is_project]
        try:
            found = await search.locate(server, projects, params.query, _RESULTS)
        except EXPECTED as error:
            log.warning("%s", error)
            return []
        return [
            lsp.SymbolInformation(
                name=placed.hit.symbol or posixpath.basename(placed.hit.path),
                kind=symbol_kind(placed.hit.kind),
                location=placed.location,
                container_name=placed.hit.breadcrumb or placed.hit.path,
            )
            for placed in found.results
        ]


def register_outline(server: Server) -> None:
    """Apart, since a server that offers outlines competes with the language's own."""

    @server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def document_symbols(
        params: lsp.DocumentSymbolParams,
    ) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation] | None:
        uri = params.text_document.uri
        if server.client_has("text_document.document_symbol.hierarchical_document_symbol_support"):
            return await server.quietly(uri, "margin", lambda document: _nested(_outline(document)))
        return [
            lsp.SymbolInformation(lsp.Location(uri, symbol.range), symbol.name, symbol.kind)
            for symbol in await server.quietly(uri, "margin", _outline) or []
        ]


def symbol_kind(kind: str) -> lsp.SymbolKind:
    return _KINDS.get(kind, lsp.SymbolKind.File)


def _outline(document: Document) -> list[lsp.DocumentSymbol]:
    if not document.is_among(document.folder.settings.document_symbols):
        return []
    return [
        lsp.DocumentSymbol(
            symbol.name,
            symbol_kind(symbol.kind),
            document.text.span(symbol.start_line, symbol.end_line),
            document.name_range(symbol),
        )
        for symbol in sorted(document.symbols, key=lambda symbol: (symbol.start_line, -symbol.end_line))
    ]


def _nested(outline: list[lsp.DocumentSymbol]) -> list[lsp.DocumentSymbol]:
    top: list[lsp.DocumentSymbol] = []
    around: list[lsp.DocumentSymbol] = []
    for symbol in outline:
        while around and (around[-1].range.end < symbol.range.end or around[-1].range == symbol.range):
            around.pop()
        if around:
            around[-1].children = [*(around[-1].children or []), symbol]
        else:
            top.append(symbol)
        around.append(symbol)
    return top
