"""A Result in MCP's shapes."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, get_args

import mcp_types as types

from toolcut.adapters.images import has_usual_size
from toolcut.common import jsontext
from toolcut.model.result import Attachment, Result, Status

# It is repeated on every tool, so it names the one key that every envelope has and leaves the rest open.
OUTPUT_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"status": {"type": "string", "enum": list(get_args(Status))}},
    "required": ["status"],
}

_UNSTORED = "toolcut://reply"
# An image of another type, or a larger one, makes a model's API refuse the whole conversation.
_VIEWABLE_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_MOST_MEDIA_BYTES = 3_500_000
# Some clients paste an embedded file into the conversation as base64.
_MOST_EMBEDDED_BYTES = 100_000
_LARGEST_SAFE_INTEGER = 2**53 - 1
_SEQUENCES = list, tuple
_HAS_AUDIO, _HAS_LINKS = "2025-03-26", "2025-06-18"


def tool_result(result: Result, version: str, *, structured: bool | None) -> dict[str, Any]:
    """The wire form of a result. Its text is exact; `structured` is the setting of that name."""
    envelope = result.to_dict()
    files = [each.model_dump(by_alias=True, exclude_none=True) for each in _blocks(result.attachments, version)]
    content = [{"type": "text", "text": jsontext.dumps(envelope)}, *files]
    # Plain data, which the SDK checks as it does its own models, without building and walking one first.
    wire = {"resultType": "complete", "content": content, "isError": result.is_error}
    if structured is None:
        # Beside `structuredContent`, Codex drops every content block, and VS Code shows it as JavaScript parsed it.
        structured = not files and _survives_javascript(envelope)
    return wire | {"structuredContent": envelope} if structured else wire


def _survives_javascript(envelope: dict[str, Any]) -> bool:
    """Whether every number in it stays the same when it is read as a double."""
    values = list(envelope.values())
    for value in values:
        if type(value) is str:
            continue
        if isinstance(value, int):
            if abs(value) > _LARGEST_SAFE_INTEGER:
                return False
        elif isinstance(value, dict):
            values += value.values()
        elif isinstance(value, _SEQUENCES):
            values += value
        elif isinstance(value, Decimal):
            return False
    return True


def resource_contents(attachment: Attachment, uri: str) -> types.TextResourceContents | types.BlobResourceContents:
    media_type = attachment.media_type
    if media_type.startswith("text/") or media_type.endswith(("json", "xml")):
        with suppress(UnicodeDecodeError):
            return types.TextResourceContents(uri=uri, mime_type=media_type, text=attachment.content.decode())
    return types.BlobResourceContents(uri=uri, mime_type=media_type, blob=_base64(attachment))


def _blocks(attachments: Iterable[Attachment], version: str) -> Iterator[types.ContentBlock]:
    for each in attachments:
        size, media_type = len(each.content), each.media_type
        if media_type in _VIEWABLE_IMAGES and size <= _MOST_MEDIA_BYTES and has_usual_size(each):
            yield types.ImageContent(data=_base64(each), mime_type=media_type)
        elif media_type.startswith("audio/") and size <= _MOST_MEDIA_BYTES and version >= _HAS_AUDIO:
            yield types.AudioContent(data=_base64(each), mime_type=media_type)
        elif size <= _MOST_EMBEDDED_BYTES or not each.uri:
            yield types.EmbeddedResource(resource=resource_contents(each, each.uri or _UNSTORED))
        elif version >= _HAS_LINKS:  # An older client finds the URI in the envelope.
            yield types.ResourceLink(name=each.uri.rpartition("/")[2], uri=each.uri, mime_type=media_type, size=size)


def _base64(attachment: Attachment) -> str:
    return base64.b64encode(attachment.content).decode()
