"""PostgREST's row filters. It describes one by its column's type, though the value starts with an operator."""

from typing import Any

from toolcut.sources.openapi.shapes import mapping, text

_ROW_FILTER_PREFIX = "rowFilter."
"""`{"$ref": "#/parameters/rowFilter.todos.due"}`, with `format: date`, takes `gte.2030-01-01`."""


def is_row_filter(entry: Any) -> bool:
    return text(mapping(entry).get("$ref")).rpartition("/")[2].startswith(_ROW_FILTER_PREFIX)


def row_filter(raw: dict[str, Any]) -> dict[str, Any]:
    """The parameter as the text that it is."""
    description = f"A filter, such as eq.VALUE or gte.VALUE. {text(raw.get('description'))}".strip()
    return {"name": raw["name"], "in": raw["in"], "schema": {"type": "string"}, "description": description}
