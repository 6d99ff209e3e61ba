"""Event streams and JSON lines as lists."""

from typing import Any

from toolcut.common import jsontext
from toolcut.conventions.notation import regex

EVENTS = "text/event-stream"
STREAMS = frozenset(
    {EVENTS, "application/x-ndjson", "application/ndjson", "application/jsonl", "application/json-seq"}
    | {"application/jsonlines", "application/x-jsonlines", "application/stream+json"}
)

_LINE_END = regex(r"\r\n|\r|\n")


def read_stream(text: str, media_type: str, *, cut_short: bool) -> list[Any]:
    """The whole entries. The last one of a stream that was cut short may be only a part, and is dropped."""
    if media_type == EVENTS:
        blocks = _LINE_END.sub("\n", text).split("\n\n")
        events = [event for block in blocks[: -1 if cut_short else None] if (event := _event(block))]
        return events if any(len(event) > 1 for event in events) else [event["data"] for event in events]
    if media_type == "application/json-seq":
        entries = text.split("\x1e")
        cut_short = cut_short and not text.endswith("\n")
    else:
        entries = text.split("\n")
    return [_parsed(entry.strip()) for entry in entries[: -1 if cut_short else None] if entry.strip()]


def _event(block: str) -> dict[str, Any] | None:
    named, lines = {}, []
    for line in block.split("\n"):
        name, _, value = line.partition(":")
        if name == "data":
            lines.append(value.removeprefix(" "))
        elif name in ("event", "id"):
            named[name] = value.removeprefix(" ")
    return {**named, "data": _parsed("\n".join(lines))} if lines else None


def _parsed(text: str) -> Any:
    try:
        return jsontext.decode(text)
    except (ValueError, RecursionError):
        return text
