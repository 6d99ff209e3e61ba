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


def tool_result(result: Result, *, structured: bool) -> dict[str, Any]:
    """The text is exact. In the structured copy, the SDK writes a decimal that no float holds as a string."""
    envelope = result.to_dict()
    content = [{"type": "text", "text": jsontext.dumps(envelope)}, *map(_block, result.attachments)]
    # Plain data, which the SDK checks as it does its own models, without building and walking one first.
    wire = {"resultType": "complete", "content": content, "isError": result.is_error}
    return wire | {"structuredContent": envelope} if structured else wire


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
