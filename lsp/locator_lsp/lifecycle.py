"""Start, settings, workspace folders and shutdown."""

import os
from contextlib import suppress

from lsprotocol import types as lsp

from locator import LocatorError, settings
from locator_lsp import indexing, navigation, symbols
from locator_lsp.server import EXPECTED, Server


def register(server: Server) -> None:
    problems: list[str] = []

    def add(uri: str) -> None:
        try:
            server.folders.add(uri)
        except EXPECTED as error:
            server.window_log_message(lsp.LogMessageParams(lsp.MessageType.Warning, str(error)))

    def index_projects() -> None:
        for folder in server.folders.all():
            if folder.is_project:
                indexing.start(server, folder)

    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        server.client_name = params.client_info.name if params.client_info else ""
        if isinstance(params.initialization_options, dict):
            problems.extend(filter(None, map(_set_option, params.initialization_options.items())))
        for uri in [folder.uri for folder in params.workspace_folders or []] or [server.workspace.root_uri]:
            if uri:
                add(uri)
        with suppress(LocatorError):
            if any(folder.settings.document_symbols for folder in server.folders.all()):
                symbols.register_outline(server)
            if any(folder.settings.navigation for folder in server.folders.all()):
                navigation.register(server)

    @server.feature(lsp.INITIALIZED)
    def initialized(params: lsp.InitializedParams) -> None:
        for problem in problems:
            server.tell(problem)
        index_projects()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: lsp.DidChangeWorkspaceFoldersParams) -> None:
        for added in params.event.added:
            add(added.uri)
        for removed in params.event.removed:
            server.folders.remove(removed.uri)
        index_projects()

    @server.feature(lsp.SHUTDOWN)
    def shutdown(params: None) -> None:
        server.was_shut_down = True
        server.page_files.clear()


def _set_option(option: tuple[str, object]) -> str:
    """Makes an editor's option the setting of that name, by its variable. Returns what is wrong with it."""
    name, value = option
    if f"lsp.{name}" not in settings.DECLARED:
        known = [key.removeprefix("lsp.") for key in settings.DECLARED if key.startswith("lsp.")]
        return f"There is no option {name!r}. The options are {', '.join(known)}."
    variable = settings.variable_for(f"lsp.{name}")
    try:
        os.environ[variable] = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        settings.load(None)
    except (LocatorError, ValueError) as error:
        os.environ.pop(variable, None)
        return str(error).replace(variable, f"The option {name}")
    return ""
