"""Why a definition, or any line, is there."""

from functools import partial

from lsprotocol import types as lsp

from locator_lsp import story
from locator_lsp.documents import Document
from locator_lsp.server import Server


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        return await server.quietly(params.text_document.uri, "hover", partial(_hover, params.position))


def _hover(position: lsp.Position, document: Document) -> lsp.Hover | None:
    where, line = document.folder.settings.hover, position.line + 1
    if where == "off" or not document.text.line(line).strip():
        return None
    symbol = document.defined_at(position)
    if symbol:
        lines = symbol.start_line, symbol.end_line
    elif where == "lines" or any(memory.start_line == line for memory in document.anchored()):
        lines = line, line
    else:
        return None
    markdown = story.brief(document.why(*lines), document.reasons())
    if not markdown:
        return None
    name = document.name_range(symbol) if symbol else None
    on_name = name if name and name.start <= position <= name.end else None
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, markdown), on_name)
