"""A Result in MCP's shapes."""

import base64
from contextlib import suppress
from typing import Any, get_args

import mcp_types as types

from toolcut.model import jsontext
from toolcut.model.result import Attachment, Result, Status

# It is repeated on every tool, so it names the one key that every envelope has and leaves the rest open.
OUTPUT_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"status": {"type": "string", "enum": list(get_args(Status))}},
    "required": ["status"],
}

_UNSTORED = "toolcut://reply"


def tool_result(result: Result, *, structured: bool) -> types.CallToolResult:
    """The text is exact. In the structured copy, the SDK writes a decimal that no float holds as a string."""
    envelope = result.to_dict()
    return types.CallToolResult(
        content=[types.TextContent(text=jsontext.dumps(envelope)), *map(_block, result.attachments)],
        structured_content=envelope if structured else None,
        is_error=result.is_error,
    )


def resource_contents(attachment: Attachment, uri: str) -> types.TextResourceContents | types.BlobResourceContents:
    media_type = attachment.media_type
    if media_type.startswith("text/") or media_type.endswith(("json", "xml")):
        with suppress(UnicodeDecodeError):
            return types.TextResourceContents(uri=uri, mime_type=media_type, text=attachment.content.decode())
    return types.BlobResourceContents(uri=uri, mime_type=media_type, blob=_base64(attachment))


def _block(attachment: Attachment) -> types.ContentBlock:
    if attachment.media_type.startswith("image/"):
        return types.ImageContent(data=_base64(attachment), mime_type=attachment.media_type)
    return types.EmbeddedResource(resource=resource_contents(attachment, attachment.uri or _UNSTORED))


def _base64(attachment: Attachment) -> str:
    return base64.b64encode(attachment.content).decode()
