"""Why a definition, or any line, is there."""

import asyncio
from functools import partial

from lsprotocol import types as lsp

from locator.render.why import render_why_hover
from locator_lsp.documents import Document
from locator_lsp.server import Server

STILL_READING = "*locator is still reading the history. Hover again in a moment.*"

# These show nothing until every server has answered, so a long history must not hold up the language's own.
_WAIT_FOR_ALL = ("Neovim", "helix")
_PATIENCE_SECONDS = 1.5


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        uri = params.text_document.uri
        subject = await server.quietly(uri, "cursor", partial(_subject, params.position))
        if subject is None:
            return None
        first, last, name = subject
        telling = server.quietly(uri, "hover", lambda it: render_why_hover(it.why(first, last)))
        try:
            patience = _PATIENCE_SECONDS if server.client_name in _WAIT_FOR_ALL else None
            markdown = await asyncio.wait_for(telling, patience)
        except TimeoutError:  # The thread goes on, and its answer is kept.
            markdown = STILL_READING
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, markdown), name) if markdown else None


def _subject(position: lsp.Position, document: Document) -> tuple[int, int, lsp.Range | None] | None:
    """The lines to tell of, and the name under the cursor."""
    where, line = document.folder.settings.hover, position.line + 1
    if where == "off" or not document.text.line(line).strip():
        return None
    if symbol := document.defined_at(position):
        name = document.name_range(symbol)
        return symbol.start_line, symbol.end_line, name if name.start <= position <= name.end else None
    if where == "lines" or any(memory.start_line == line for memory in document.anchored()):
        return line, line, None
    return None
