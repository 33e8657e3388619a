"""Brings a project's index up to date when it is opened, and tells the editor how far that is."""

import asyncio
import time
from contextlib import suppress
from uuid import uuid4

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from locator.project.reports import VectorReport
from locator_lsp import page_files
from locator_lsp.folders import Folder
from locator_lsp.server import EXPECTED, Server, log

STATUS = "locator/status"

# How long a search waits for the first index before it answers that there is none yet.
PATIENCE_SECONDS = 2.0
_REPORT_SECONDS = 0.2
_VECTOR_POLL_SECONDS = 3.0
# So many polls without a new vector mean that nobody is embedding.
_VECTOR_STALL_POLLS = 40
_WARM_UP_QUERY = "load the model"


class _Cancelled(Exception):
    """The user stopped the indexing, or closed the folder."""


def start(server: Server, folder: Folder) -> None:
    folder.indexing = folder.indexing or server.spawn(_Indexing(server, folder).run())


async def searchable(server: Server, folder: Folder) -> bool:
    start(server, folder)
    with suppress(TimeoutError):
        await asyncio.wait_for(folder.searchable.wait(), PATIENCE_SECONDS)
    return folder.searchable.is_set()


class _Indexing:
    def __init__(self, server: Server, folder: Folder) -> None:
        self._server, self._folder = server, folder
        self._loop = asyncio.get_running_loop()
        self._token = ""
        self._reported = 0.0
        self._over = False

    async def run(self) -> None:
        folder = self._folder
        self._status("indexing", "Indexing")
        try:
            await self._begin()
            await folder.run("index", self._index)
            self._end()
            await self._follow_vectors()
        except _Cancelled:
            self._status("ready", "Indexing was stopped. The next search goes on with it.")
        except Exception as error:
            if not isinstance(error, EXPECTED):
                log.exception("Indexing %s failed", folder.root)
            self._status("failed", str(error))
            if str(error) != folder.failure:
                self._server.tell(str(error))
            # The next search tries again.
            folder.failure, folder.indexing = str(error), None
        finally:
            self._over = True
            self._end()
            # Whatever happened, a search can now do its own catching up, or say what is wrong.
            folder.searchable.set()

    def _index(self) -> None:
        project = self._folder.project
        # Builds the code index and loads the model, so that a search need not wait for history too.
        project.locate(_WARM_UP_QUERY, k=1, progress=self._progress)
        self._loop.call_soon_threadsafe(self._folder.searchable.set)
        page_files.sweep(project.workspace.data_dir)
        project.index(vectors=False, progress=self._progress)

    def _progress(self, stage: str, done: int, total: int) -> None:
        cancel = self._server.work_done_progress.tokens.get(self._token)
        if self._over or (cancel and cancel.cancelled()):
            raise _Cancelled
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._reported = time.monotonic()
            self._loop.call_soon_threadsafe(self._report, stage, done, total)

    def _report(self, stage: str, done: int, total: int) -> None:
        message, percentage = f"{stage} {done:,} of {total:,}", min(100, 100 * done // max(total, 1))
        self._status("indexing", message, percentage)
        if self._token:
            report = lsp.WorkDoneProgressReport(message=message, percentage=percentage)
            self._server.work_done_progress.report(self._token, report)

    async def _begin(self) -> None:
        if self._server.client_has("window.work_done_progress"):
            token, bar = str(uuid4()), self._server.work_done_progress
            with suppress(JsonRpcException, TimeoutError):
                await asyncio.wait_for(bar.create_async(token), PATIENCE_SECONDS)
                title = f"Indexing {self._folder.root.name}"
                bar.begin(token, lsp.WorkDoneProgressBegin(title, cancellable=True, percentage=0))
                self._token = token

    def _end(self) -> None:
        if self._token:
            self._server.work_done_progress.end(self._token, lsp.WorkDoneProgressEnd())
            self._token = ""

    async def _follow_vectors(self) -> None:
        """Another process embeds, so that this one stays small."""
        project, last, stalled = self._folder.project, -1, 0
        while True:
            reports = await self._folder.run("index", project.status)
            vectors = reports["vectors"]
            assert isinstance(vectors, VectorReport)
            done = sum(part.embedded for part in vectors.coverage.values())
            total = sum(part.total for part in vectors.coverage.values())
            stalled, last = (stalled + 1 if done == last else 0), done
            hopeless = vectors.problem or not project.workspace.settings.embedding.background
            if vectors.complete or hopeless or stalled > _VECTOR_STALL_POLLS:
                lacking = f". Vectors: {'. '.join(vectors.describe())}" * (not vectors.complete)
                self._status("ready", reports["code"].describe()[0] + lacking)
                return
            message = f"Keyword search is ready. Embedded {done:,} of {total:,}"
            self._status("embedding", message, 100 * done // total)
            await asyncio.sleep(_VECTOR_POLL_SECONDS)

    def _status(self, state: str, message: str, percentage: int | None = None) -> None:
        status = {"root": self._folder.uri(), "state": state, "message": message, "percentage": percentage}
        self._server.protocol.notify(STATUS, status)
