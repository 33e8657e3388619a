"""What all features share."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Coroutine
from operator import attrgetter
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from locator import LocatorError, __version__
from locator_lsp.documents import Document
from locator_lsp.folders import Folder, Folders, Lane
from locator_lsp.page_files import PageFiles

T = TypeVar("T")

EXPECTED = (LocatorError, OSError, sqlite3.Error)
"""Failures that are no fault of the server's."""

log = logging.getLogger("locator")


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls applies partial changes to lines that it cuts in the wrong places.
        super().__init__("locator", __version__, lsp.TextDocumentSyncKind.Full)
        self.folders = Folders()
        self.page_files = PageFiles()
        self.client_name = ""
        self.was_shut_down = False
        self._tasks: set[asyncio.Task[None]] = set()

    def client_has(self, capability: str) -> Any:
        """The value of a capability such as "window.work_done_progress", or None."""
        try:
            return attrgetter(capability)(self.client_capabilities)
        except AttributeError:
            return None

    def document(self, uri: str) -> Document | None:
        """None for anything but a file in one of the projects."""
        held = self.folders.holding(uri)
        if held is None or not held[0].is_project:
            return None
        opened = next((one for one in self.workspace.text_documents.values() if one.uri == uri), None)
        return Document(*held, uri, opened.source if opened else None, self.encoding)

    def open_documents(self, folder: Folder) -> list[Document]:
        found = [self.document(one.uri) for one in self.workspace.text_documents.values()]
        return [document for document in found if document and document.folder is folder]

    @property
    def encoding(self) -> str:
        return lsp.PositionEncodingKind(self.workspace.position_encoding).value

    async def quietly(self, uri: str, lane: Lane, work: Callable[[Document], T]) -> T | None:
        """For what editors ask unprompted: where there is no answer, there is no error either."""
        document = self.document(uri)
        try:
            return await document.run(lane, work) if document else None
        except EXPECTED as error:
            log.info("%s: %s", uri, error)
            return None

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def tell(self, message: str, kind: lsp.MessageType = lsp.MessageType.Warning) -> None:
        # Editors make links of Markdown in messages, and a message may quote a repository's text.
        self.window_show_message(lsp.ShowMessageParams(kind, "locator: " + message.replace("](", "] (")))

    def report_server_error(self, error: Exception, source: object) -> None:
        """To the log. pygls would show each in a pop-up."""
        log.error("%s", error)
