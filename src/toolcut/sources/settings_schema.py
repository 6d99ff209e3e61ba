"""A JSON Schema of toolcut.yaml, for editors."""

from typing import Any

import msgspec

from toolcut.model.operation import Schema
from toolcut.model.settings import Settings
from toolcut.schema.resolve import map_children, ref_key


def settings_schema() -> Schema:
    generated = msgspec.json.schema(Settings)
    definitions = {name: _as_written(each) for name, each in generated["$defs"].items()}
    root = definitions.pop(ref_key(generated))
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **root,
        "anyOf": [{"required": ["source"]}, {"required": ["routes"]}],
        "$defs": definitions,
    }


def _as_written(schema: Schema) -> Schema:
    """Also accepting what the reader does: one text for a list, a number for text, `${VAR}`, and an empty section."""
    schema = map_children(schema, _as_written)
    others: dict[Any, Schema] = {
        "array": {"type": "string"},
        "string": {"type": "integer"},
        **{kind: {"type": "string", "pattern": r"\$\{"} for kind in ("integer", "number", "boolean")},
    }
    other = {"type": "null"} if "$ref" in schema else others.get(schema.get("type"))
    return {"anyOf": [schema, other]} if other else schema
