"""The snapshot: all that `diff` compares, as a stored format. Both sides of a diff are read into one."""

import os
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from toolcut.common import jsontext
from toolcut.common.errors import ToolcutError
from toolcut.model.operation import Schema
from toolcut.schema.resolve import map_children, ref_key
from toolcut.sources.documents import read_file

FORMAT_KEY, FORMAT = "toolcut_snapshot", 1


class _Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class InputRecord(_Record, frozen=True, kw_only=True):
    """`target` is the place on the wire. `supplied` is set for an input that the model does not see."""

    target: str
    schema: Schema
    required: bool = False
    description: str = ""
    supplied: str | None = None


class ToolRecord(_Record, frozen=True, kw_only=True):
    """One tool, or as `tool.member` one of its actions or steps."""

    level: int
    operations: list[str] = []
    description: str = ""
    described: str = ""
    """A digest of the API's own text, of which the model may see little or nothing."""
    deprecated: bool = False
    server: str | None = None
    base_url: str | None = None
    """As toolcut.yaml spells it, with its variables unexpanded."""
    security: list[list[str]] = []
    encoding: str | None = None
    inputs: dict[str, InputRecord] = {}
    body: Schema | None = None
    """The whole body, where it has rules that span arguments."""
    reply: Schema | None = None


class Snapshot(_Record, frozen=True, kw_only=True):
    """`config` is the name of the toolcut.yaml that chose the tools."""

    tools: dict[str, ToolRecord]
    definitions: dict[str, Schema] = {}
    config: str | None = None

    def to_json(self) -> str:
        """Sorted and indented, so that the same tools give the same text and a change reads well in a review."""
        plain = msgspec.to_builtins(self, order="sorted", builtin_types=(Decimal,))
        return msgspec.json.format(jsontext.dumps({FORMAT_KEY: FORMAT, **plain}), indent=1) + "\n"


def stored_snapshot(source: Any) -> Snapshot | None:
    """The snapshot that `source` is, or that it is the path or the parsed JSON of. None for anything else."""
    if isinstance(source, Snapshot):
        return source
    parsed, name = source, "the snapshot"
    if isinstance(source, str | os.PathLike) and Path(source).is_file():
        content, name = read_file(os.fspath(source)), os.fspath(source)
        if f'"{FORMAT_KEY}"'.encode() not in content:
            return None
        try:
            parsed = jsontext.decode(content)
        except (ValueError, RecursionError) as error:
            raise ToolcutError(f"{name}: not a valid snapshot: {error}") from None
    if not isinstance(parsed, dict) or FORMAT_KEY not in parsed:
        return None
    if parsed[FORMAT_KEY] != FORMAT:
        raise ToolcutError(f"{name}: format {parsed[FORMAT_KEY]} needs a newer toolcut; this one reads {FORMAT}")
    try:
        found = msgspec.convert(parsed, Snapshot)
        _check_schemas(found)
    except (msgspec.ValidationError, ValueError, AttributeError, TypeError) as error:
        raise ToolcutError(f"{name}: not a valid snapshot: {error}") from None
    return found


def _check_schemas(found: Snapshot) -> None:
    """A merge or a hand's edit can leave valid JSON whose schemas cannot be walked."""

    def check(schema: Schema) -> Schema:
        if "$ref" in schema and ref_key(schema) not in found.definitions:
            raise ValueError(f"it lacks the definition '{ref_key(schema)}'")
        return map_children(schema, check)

    for tool in found.tools.values():
        for schema in (tool.body, tool.reply, *(each.schema for each in tool.inputs.values())):
            check(schema or {})
    for schema in found.definitions.values():
        check(schema)
