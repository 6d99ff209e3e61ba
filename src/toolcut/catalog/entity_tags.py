"""The quotes that HTTP wants around an entity tag, which APIs often show without them."""

from typing import Any

from toolcut.conventions.notation import regex
from toolcut.model.operation import Operation, Parameter
from toolcut.schema.resolve import resolve

_HEADERS = frozenset({"if-match", "if-none-match"})
_BARE_TAG = regex(r'(W/)?([^\s",*]+)')
_AWS_HEADER_PREFIX = "x-amz-"
"""Beside such a header, `If-Match` takes a version as it was given: CloudFront's has no quotes."""


def takes_entity_tag(parameter: Parameter, operation: Operation) -> bool:
    """Not where the description gives the value a form of its own, or shows one without quotes."""
    if parameter.location != "header" or parameter.name.lower() not in _HEADERS:
        return False
    if any(each.name.lower().startswith(_AWS_HEADER_PREFIX) for each in operation.signature.parameters):
        return False
    schema = resolve(parameter.schema, operation.definitions)
    if any(_BARE_TAG.fullmatch(str(example)) for example in schema.get("examples", ())):
        return False
    return schema.get("type", "string") != "integer" and schema.keys().isdisjoint({"pattern", "enum", "format"})


def quote_entity_tag(value: Any) -> Any:
    tag = _BARE_TAG.fullmatch(value) if isinstance(value, str) else None
    return f'{tag[1] or ""}"{tag[2]}"' if tag else value
