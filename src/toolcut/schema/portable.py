"""The subset of JSON Schema and naming that every known host accepts."""

from collections.abc import Iterator

from toolcut.conventions.notation import regex
from toolcut.model.operation import Schema
from toolcut.schema.resolve import map_children, types_of

LONGEST_DESCRIPTION = 1024
PORTABLE_KEY = regex(r"[A-Za-z_][A-Za-z0-9_]{0,63}")


def portability_faults(name: str, description: str, schema: Schema) -> list[str]:
    """Why some host would refuse this definition. One such definition can fail a client's whole tool list."""
    faults = list(_schema_faults(schema))
    if not PORTABLE_KEY.fullmatch(name):
        faults.append(f"the name '{name}' is not 1 to 64 letters, digits and underscores")
    if not 0 < len(description) <= LONGEST_DESCRIPTION:
        faults.append(f"the description has {len(description)} characters, not 1 to {LONGEST_DESCRIPTION}")
    if schema.get("type") != "object" or schema.keys() & {"anyOf", "oneOf", "allOf"}:
        faults.append("the root is not a plain object")
    return faults


def _schema_faults(schema: Schema) -> Iterator[str]:
    pending = [schema]

    def visit(child: Schema) -> Schema:
        if isinstance(child, dict):
            pending.append(child)
        return child

    for each in pending:
        if "$ref" in each:
            yield f"it refers to {each['$ref']}"
        if "array" in types_of(each) and "items" not in each:
            yield "an array has no items"
        if len(each.get("description", "")) > LONGEST_DESCRIPTION:
            yield f"a description inside the schema is over {LONGEST_DESCRIPTION} characters"
        yield from (
            f"the key '{key}' is not portable" for key in each.get("properties", ()) if not PORTABLE_KEY.fullmatch(key)
        )
        map_children(each, visit)
