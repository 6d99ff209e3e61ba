"""The MCP handlers, and serving them over stdio."""

import base64
from collections.abc import Mapping
from typing import Any

import mcp_types as types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from toolcut.model.result import Attachment, Result
from toolcut.model.version import VERSION
from toolcut.toolset import Toolset


def build_server(toolset: Toolset, context: Mapping[str, Any] | None = None) -> Server[Any]:
    async def list_tools(request: ServerRequestContext[Any], params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(each) for each in toolset.definitions("mcp")])

    async def call_tool(
        request: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        return _tool_result(await toolset.call(params.name, params.arguments, context=context))

    return Server("toolcut", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve_stdio(toolset: Toolset, context: Mapping[str, Any] | None = None) -> None:
    server = build_server(toolset, context)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _tool_result(result: Result) -> types.CallToolResult:
    content = [types.TextContent(text=result.text), *map(_content, result.attachments)]
    return types.CallToolResult(content=content, is_error=result.is_error)


def _content(attachment: Attachment) -> types.ContentBlock:
    encoded = base64.b64encode(attachment.content).decode()
    if attachment.media_type.startswith("image/"):
        return types.ImageContent(data=encoded, mime_type=attachment.media_type)
    uri = attachment.uri or "toolcut://reply"
    return types.EmbeddedResource(
        resource=types.BlobResourceContents(uri=uri, mime_type=attachment.media_type, blob=encoded)
    )
