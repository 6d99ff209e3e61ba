"""Stored results and files as resources, and plain reads as resource templates."""

from urllib.parse import parse_qsl, unquote

import mcp_types as types
from mcp import MCPError

from toolcut.adapters.mcp.callers import Caller, Callers, Request
from toolcut.adapters.mcp.content import resource_contents
from toolcut.adapters.mcp.review_app import APP_URI, read_app
from toolcut.model.result import RESULT_URI, Attachment
from toolcut.model.tool import READ, Tool
from toolcut.schema.prose import brief
from toolcut.store import StoreError

_READS = "toolcut://read/"
_JSON = "application/json"
_SCALARS = ("string", "integer", "number", "boolean")
_STORED = types.ResourceTemplate(
    name="stored_result",
    uri_template=RESULT_URI + "{result_id}",
    description="The whole reply or file behind a result_id.",
)


class Resources:
    def __init__(self, callers: Callers) -> None:
        self._callers = callers

    async def listing(self, request: Request, _: object) -> types.ListResourcesResult:
        """Empty, since a stored result is reached only through the call that names it."""
        return types.ListResourcesResult(resources=[])

    async def templates(self, request: Request, _: object) -> types.ListResourceTemplatesResult:
        tools = self._callers.of(request).toolset.tools if self._callers.settings.resource_templates else []
        return types.ListResourceTemplatesResult(
            resource_templates=[_STORED, *map(_template, filter(_is_plain, tools))]
        )

    async def read(self, request: Request, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        caller, uri = self._callers.of(request), params.uri
        if uri == APP_URI:
            return types.ReadResourceResult(contents=[read_app()])
        found: list[Attachment] = []
        if uri.startswith(RESULT_URI):
            found = await _stored(caller, uri)
        elif uri.startswith(_READS) and self._callers.settings.resource_templates:
            found = await _call(caller, uri)
        if not found:
            raise MCPError(types.INVALID_PARAMS, "This resource is unknown, or has expired.", {"uri": uri})
        return types.ReadResourceResult(contents=[resource_contents(each, uri) for each in found])


async def _stored(caller: Caller, uri: str) -> list[Attachment]:
    try:
        stored = await caller.toolset.read_stored(uri.removeprefix(RESULT_URI), caller.context)
    except StoreError:
        raise MCPError(types.INTERNAL_ERROR, "The store is not available. Try again later.") from None
    return [stored] if stored else []


async def _call(caller: Caller, uri: str) -> list[Attachment]:
    path, _, query = uri.removeprefix(_READS).partition("?")
    name, *segments = map(unquote, path.split("/"))
    tool = caller.toolset.find(name)
    if not (tool and _is_plain(tool) and len(segments) == len(_required(tool))):
        return []
    arguments = dict(parse_qsl(query)) | dict(zip(_required(tool), segments, strict=True))
    result = await caller.toolset.call(name, arguments, context=caller.context)
    if result.error:
        is_the_callers = result.error["code"] in ("INVALID_ARGUMENT", "NOT_FOUND")
        code = types.INVALID_PARAMS if is_the_callers else types.INTERNAL_ERROR
        raise MCPError(code, result.error["message"], {"uri": uri, "error": result.error})
    return list(result.attachments) or [Attachment(_JSON, result.text.encode())]


def _is_plain(tool: Tool) -> bool:
    """A read of one operation, whose required arguments all fit in a URI."""
    return tool.level == READ and tool.operation is not None and set(_required(tool)) <= set(_scalars(tool))


def _required(tool: Tool) -> list[str]:
    return list(tool.input_schema.get("required", ()))


def _scalars(tool: Tool) -> list[str]:
    return [name for name, schema in tool.input_schema.get("properties", {}).items() if schema.get("type") in _SCALARS]


def _template(tool: Tool) -> types.ResourceTemplate:
    required = _required(tool)
    optional = ",".join(name for name in _scalars(tool) if name not in required)
    path = "".join(f"/{{{name}}}" for name in required)
    return types.ResourceTemplate(
        name=tool.name,
        uri_template=f"{_READS}{tool.name}{path}" + (f"{{?{optional}}}" if optional else ""),
        description=brief(tool.description, 0, 200),
    )
