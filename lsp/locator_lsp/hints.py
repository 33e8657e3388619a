"""Hints on stale decisions, and keeping them and the lenses true when things change outside the editor."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress

from lsprotocol import types as lsp

from locator.render.plain import clip, inert
from locator.render.why import STALE, memory_label
from locator_lsp.documents import Document
from locator_lsp.folders import Folder, path_of
from locator_lsp.server import EXPECTED, Server

_TYPING_PAUSE_SECONDS = 0.5
# A look is a few stat calls.
_LOOK_SECONDS = 3.0
_QUOTE = 200


def register(server: Server) -> None:
    hints = _Hints(server)

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: lsp.DidOpenTextDocumentParams) -> None:
        server.page_files.remove(path_of(params.text_document.uri))
        hints.check(params.text_document.uri, 0)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: lsp.DidChangeTextDocumentParams) -> None:
        hints.check(params.text_document.uri, _TYPING_PAUSE_SECONDS)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        hints.drop(params.text_document.uri)


class _Hints:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._checks: dict[str, asyncio.Task[None]] = {}
        """The latest check of each open document."""
        self._shown: set[str] = set()
        self._watch: asyncio.Task[None] | None = None

    def check(self, uri: str, delay: float) -> None:
        if uri in self._checks:
            self._checks[uri].cancel()
        self._checks[uri] = self._server.spawn(self._check(uri, delay))
        if self._watch is None or self._watch.done():
            self._watch = self._server.spawn(self._follow_changes())

    def drop(self, uri: str) -> None:
        if uri in self._checks:
            self._checks.pop(uri).cancel()
        self._publish(uri, [])

    async def _check(self, uri: str, delay: float) -> None:
        await asyncio.sleep(delay)
        self._publish(uri, await self._server.quietly(uri, "margin", _stale) or [])

    def _publish(self, uri: str, hints: list[lsp.Diagnostic]) -> None:
        if hints or uri in self._shown:
            self._server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, hints))
        (self._shown.add if hints else self._shown.discard)(uri)

    async def _follow_changes(self) -> None:
        """A commit, a new conversation or a decision changes no open text, so the editor would not ask."""
        stamps: dict[Folder, Hashable] = {}
        while self._checks:
            before, stamps = stamps, {}
            for folder in self._server.folders.all():
                with suppress(*EXPECTED):
                    stamps[folder] = folder.stamp() if folder.is_project else None
            if before and stamps != before:
                for uri in list(self._checks):
                    self.check(uri, 0)
                if self._server.client_has("workspace.code_lens.refresh_support"):
                    self._server.workspace_code_lens_refresh(None)
            await asyncio.sleep(_LOOK_SECONDS)


def _stale(document: Document) -> list[lsp.Diagnostic]:
    if not document.folder.settings.stale_hints:
        return []
    return [
        lsp.Diagnostic(
            document.heading(memory.start_line, memory.end_line),
            f"{memory_label(memory.kind, True)}, as {STALE}: {inert(clip(memory.text, _QUOTE))}\n"
            f"If it still holds, run `locator memory verify {memory.id}`.",
            lsp.DiagnosticSeverity.Hint,
            code="stale",
            source="locator",
        )
        for memory in document.anchored()
        if memory.stale
    ]
