"""Code actions, and the commands behind them and the lenses.

A command's one argument is the parameters of a request. Our editor plugins make that request themselves
and show the answer in their own way. For any other editor the server opens a page.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types as lsp

from locator.render.markdown import literal
from locator.render.plain import clip
from locator_lsp import requests
from locator_lsp.conversation import Page, telling_turn
from locator_lsp.documents import Document
from locator_lsp.folders import Folder
from locator_lsp.requests import Json
from locator_lsp.server import EXPECTED, Server

WHY, SIMILAR, CONVERSATION = "locator.lsp.why", "locator.lsp.similar", "locator.lsp.conversation"
COMMANDS = {WHY: "locator/why", SIMILAR: "locator/locate", CONVERSATION: "locator/conversation"}

_MESSAGE = 1000


def why(title: str, document: Document, selection: lsp.Range) -> lsp.Command:
    return lsp.Command(title, WHY, arguments=[_place(document, selection)])


def conversation(title: str, document: Document, id: str) -> lsp.Command:
    return lsp.Command(title, CONVERSATION, arguments=[{"root": document.folder.uri(), "id": id}])


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
    async def code_actions(params: lsp.CodeActionParams) -> list[lsp.Command]:
        # These apply to every line and fix nothing, so they wait to be asked for and light no bulb.
        if params.context.only or params.context.trigger_kind == lsp.CodeActionTriggerKind.Automatic:
            return []
        return await server.quietly(params.text_document.uri, "hover", partial(_actions, params.range)) or []

    def add(command: str, to_page: Callable[[Json], Page]) -> None:
        @server.command(command)
        async def run(*arguments: Any) -> None:
            params: Any = arguments[0] if arguments else None
            try:
                answer = await requests.answer(server, COMMANDS[command], params)
                await _show(server, _owner(server, params), to_page(answer))
            except EXPECTED as error:
                server.tell(str(error))

    add(WHY, lambda answer: Page(answer["title"], answer["markdown"]))
    add(SIMILAR, _list_of_code)
    add(CONVERSATION, lambda answer: Page(**answer))


def _place(document: Document, selection: lsp.Range) -> Json:
    return {"textDocument": {"uri": document.uri}, "range": selection}


def _actions(selection: lsp.Range, document: Document) -> list[lsp.Command]:
    first, last = document.meant_by(selection)
    if first > len(document.text.lines):
        return []
    offered = [
        why("Why is this here?", document, selection),
        lsp.Command("Find similar code", SIMILAR, arguments=[{"like": _place(document, selection)}]),
    ]
    # From the file's provenance, which is kept: the editor's menu waits for this answer.
    blocks = [b for b in document.provenance() if b.sessions and b.start_line <= last and first <= b.end_line]
    if blocks:
        main = max(blocks, key=lambda block: min(last, block.end_line) - max(first, block.start_line))
        offered.append(conversation("Open the conversation", document, telling_turn(main.sessions[0])))
    return offered


def _list_of_code(answer: Json) -> Page:
    rows = [
        f"- {literal(hit['repo'])}/{literal(hit['path'])}:{hit['location'].range.start.line + 1}  "
        f"{literal(hit['breadcrumb'])}".rstrip()
        for hit in answer["results"]
    ]
    parts = ["# Similar code", "\n".join(rows), *map(literal, answer["notes"])]
    return Page("Similar code", "\n\n".join(filter(None, parts)) + "\n")


def _owner(server: Server, params: Json) -> Folder:
    """The project whose private store a page comes from."""
    place = params.get("like") or params
    held = server.folders.holding(place.get("root") or place.get("textDocument", {}).get("uri", ""))
    return held[0] if held else server.folders.all()[0]


async def _show(server: Server, folder: Folder, page: Page) -> None:
    # Helix opens documents, but does not say so.
    if not server.client_has("window.show_document.support") and server.client_name != "helix":
        text = "\n".join(page.markdown.split("\n")[page.line :])
        server.tell(clip(text, _MESSAGE), lsp.MessageType.Info)
        return
    file = server.page_files.write(folder.project.workspace.data_dir, page.title, page.markdown)
    start = lsp.Position(page.line, 0)
    params = lsp.ShowDocumentParams(file.as_uri(), take_focus=True, selection=lsp.Range(start, start))
    await server.window_show_document_async(params)
