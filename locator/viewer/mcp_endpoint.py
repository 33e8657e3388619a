"""The MCP tools over streamable HTTP."""

from dataclasses import replace
from functools import partial
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette

from locator import Project
from locator.mcp.callers import Caller, client_caller
from locator.mcp.server import build_server
from locator.viewer.links import MCP
from locator.viewer.server_paths import without_paths


def mcp_app(project: Project) -> Starlette:
    # `Guard` checks Host and Origin, for every route alike.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server = build_server(lambda: project, _caller, told=partial(without_paths, project.workspace))
    return server.streamable_http_app(
        streamable_http_path=MCP, json_response=True, transport_security=unchecked
    )


def _caller(context: Context[Any, Any]) -> Caller:
    """By the token of this very request, whoever opened the session."""
    request: Any = context.request_context.request
    visitor = request.state.visitor
    return replace(client_caller(context), person=visitor.person, may_write=visitor.may_write)
