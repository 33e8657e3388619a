"""A client of the installed `locator lsp`, and documents that carry their own cursor."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from lsprotocol import types as lsp
from pytest_lsp.client import make_test_lsp_client

from tests.support.cli import LOCATOR

PATIENCE = 120
CURSOR = "$0"
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def plain(value):
    """pygls makes named tuples of the answers to custom requests."""
    if hasattr(value, "_asdict"):
        return {name: plain(item) for name, item in value._asdict().items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


async def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.02)
    return value


class Editor:
    def __init__(self, root, encoding):
        self.root, self.encoding = root, encoding
        self.client = make_test_lsp_client()
        self.capabilities = None
        self.statuses = []
        self.lens_refreshes = []
        self._texts = {}
        self.client.feature("locator/status")(lambda params: self.statuses.append(plain(params)))
        self.client.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)(lambda params: self.lens_refreshes.append(1))

    @property
    def process(self):
        return self.client._server

    def uri(self, path):
        return path if ":" in path else (self.root / path).as_uri()

    def position(self, marked):
        before = marked.partition(CURSOR)[0]
        codec, width = _CODECS[self.encoding]
        return lsp.Position(before.count("\n"), len(before.rpartition("\n")[2].encode(codec)) // width)

    def show(self, path, text=None):
        """Opens or changes a buffer. Without `text` it holds the file."""
        uri = self.uri(path)
        text = (self.root / path).read_text(encoding="utf-8") if text is None else text
        if uri in self._texts:
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            document = lsp.VersionedTextDocumentIdentifier(version=time.monotonic_ns() % 2**31, uri=uri)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            item = lsp.TextDocumentItem(uri, "plaintext", 0, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self._texts[uri] = text

    def at(self, path, marked):
        """The place of the cursor in `marked`, which is a piece of the buffer."""
        if self.uri(path) not in self._texts:
            self.show(path)
        text, piece = self._texts[self.uri(path)], marked.replace(CURSOR, "")
        return lsp.TextDocumentIdentifier(self.uri(path)), self.position(text[: text.index(piece)] + marked)

    def place(self, path, marked):
        document, position = self.at(path, marked)
        cursor = {"line": position.line, "character": position.character}
        return {"textDocument": {"uri": document.uri}, "range": {"start": cursor, "end": cursor}}

    async def ready(self, root=None):
        uri = (root or self.root).resolve().as_uri()
        states = ("ready", "failed")
        return (await until(lambda: [s for s in self.statuses if s["root"] == uri and s["state"] in states]))[
            0
        ]

    async def hover(self, path, marked):
        hover = await self.client.text_document_hover_async(lsp.HoverParams(*self.at(path, marked)))
        return hover and hover.contents.value

    async def symbols(self, query):
        return list(await self.client.workspace_symbol_async(lsp.WorkspaceSymbolParams(query)))

    async def lenses(self, path):
        params = lsp.CodeLensParams(lsp.TextDocumentIdentifier(self.uri(path)))
        return list(await self.client.text_document_code_lens_async(params))

    async def actions(self, path, marked, **context):
        document, position = self.at(path, marked)
        params = lsp.CodeActionParams(
            document, lsp.Range(position, position), lsp.CodeActionContext([], **context)
        )
        return {action.title: action for action in await self.client.text_document_code_action_async(params)}

    async def execute(self, command):
        params = lsp.ExecuteCommandParams(command.command, command.arguments)
        await self.client.workspace_execute_command_async(params)

    async def ask(self, name, **params):
        return plain(await self.client.protocol.send_request_async(f"locator/{name}", params))


def capabilities(encoding):
    return lsp.ClientCapabilities(
        general=lsp.GeneralClientCapabilities(position_encodings=[encoding]),
        window=lsp.WindowClientCapabilities(True, show_document=lsp.ShowDocumentClientCapabilities(True)),
        workspace=lsp.WorkspaceClientCapabilities(
            workspace_folders=True, code_lens=lsp.CodeLensWorkspaceClientCapabilities(True)
        ),
        text_document=lsp.TextDocumentClientCapabilities(
            document_symbol=lsp.DocumentSymbolClientCapabilities(hierarchical_document_symbol_support=True)
        ),
    )


@asynccontextmanager
async def editing(
    *roots, encoding="utf-16", options=None, client=None, name="test", ready=True, command=(LOCATOR, "lsp")
):
    """An editor with `roots` open. `client` is its capabilities."""
    editor = Editor(roots[0] if roots else None, encoding)
    await editor.client.start_io(*command, env=dict(os.environ))
    try:
        params = lsp.InitializeParams(
            client or capabilities(encoding),
            workspace_folders=[lsp.WorkspaceFolder(root.as_uri(), root.name) for root in roots],
            client_info=lsp.ClientInfo(name),
            initialization_options=options,
        )
        editor.capabilities = (await editor.client.initialize_session(params)).capabilities
        for root in roots if ready else ():
            await editor.ready(root)
        yield editor
        if editor.process.returncode is None:
            await asyncio.wait_for(editor.client.shutdown_session(), PATIENCE)
            assert editor.process.returncode == 0
        assert editor.client.error is None
    finally:
        if editor.process.returncode is None:
            editor.process.kill()
        await editor.client.stop()
