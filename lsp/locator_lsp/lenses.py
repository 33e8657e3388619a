"""A lens over each symbol that has a conversation, and over the code of each decision."""

from collections import Counter, defaultdict

from lsprotocol import types as lsp

from locator.render.plain import clip, inert
from locator.render.why import memory_label
from locator.sessions.readers import display_name
from locator_lsp import actions
from locator_lsp.documents import Document
from locator_lsp.server import Server

_TITLE = 80


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
    async def code_lenses(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
        return await server.quietly(params.text_document.uri, "margin", _lenses) or []


def _lenses(document: Document) -> list[lsp.CodeLens]:
    if not document.folder.settings.lenses:
        return []
    decisions = [
        _lens(
            document,
            document.heading(memory.start_line, memory.end_line),
            actions.conversation(
                _title(f"{memory_label(memory.kind, memory.stale)}: {memory.text}"), document, memory.id
            ),
        )
        for memory in document.anchored()
    ]
    return _conversations(document) + decisions


def _conversations(document: Document) -> list[lsp.CodeLens]:
    """Each line counts for the innermost symbol around it, so a class does not repeat its methods' lenses."""
    written = [block for block in document.provenance() if block.sessions]
    if not written:
        return []
    outer_first = sorted(document.symbols, key=lambda symbol: symbol.start_line - symbol.end_line)
    owners = {line: s for s in outer_first for line in range(s.start_line, s.end_line + 1)}
    titles: dict[object, Counter[str]] = defaultdict(Counter)
    for block in written:
        subject = block.commit.subject if block.commit else "not committed yet"
        title = f"{display_name(block.sessions[0].agent)}: {subject}"
        for line in range(block.start_line, block.end_line + 1):
            if line in owners and document.text.line(line).strip():
                titles[owners[line]][title] += 1
    lenses = []
    for symbol in document.symbols:
        if counts := titles.get(symbol):
            more = f" (and {len(counts) - 1} more)" * (len(counts) > 1)
            place = document.name_range(symbol)
            title = _title(counts.most_common(1)[0][0]) + more
            lenses.append(_lens(document, place, actions.why(title, document, place)))
    return lenses


def _lens(document: Document, place: lsp.Range, command: lsp.Command) -> lsp.CodeLens:
    """On the whole line, since Neovim indents a lens to where its range starts."""
    return lsp.CodeLens(document.text.span(place.start.line + 1, place.start.line + 1), command)


def _title(text: str) -> str:
    # VS Code would draw an icon for $(name).
    return inert(clip(text, _TITLE)).replace("$(", "$\u200b(")
