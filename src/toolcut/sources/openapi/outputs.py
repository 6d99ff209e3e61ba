"""What an operation says about its successful reply. A fault here never costs the operation."""

from contextlib import suppress
from functools import partial
from typing import Any

from toolcut.common.errors import BrokenOperation
from toolcut.model.operation import Output, Schema
from toolcut.schema.resolve import types_of, variants
from toolcut.sources.openapi.bodies import is_json
from toolcut.sources.openapi.shapes import mapping
from toolcut.sources.references import References
from toolcut.sources.schemas import Schemas


def success_response(responses: Any, base: str, references: References) -> tuple[int, dict[str, Any], str]:
    responses, base = _followed(responses, base, references)
    statuses = sorted(status for status in responses if status.startswith("2")) or ["default"]
    response, base = _followed(responses.get(statuses[0]), base, references)
    return (int(statuses[0]) if statuses[0].isdecimal() else 200), response, base


def read_output(status: int, response: dict[str, Any], base: str, references: References, schemas: Schemas) -> Output:
    content = mapping(response.get("content"))
    media_type = min(content, key=lambda each: (each != "application/json", not is_json(each)), default=None)
    media, media_base = _followed(content.get(media_type or ""), base, references)
    raw_schema = {"type": "array", "items": media["itemSchema"]} if "itemSchema" in media else media.get("schema")
    schema = None
    with suppress(BrokenOperation):
        schema = schemas.convert(raw_schema, media_base) if raw_schema else None
    named = _followed(next(iter(mapping(media.get("examples")).values()), None), media_base, references)[0]
    example = media["example"] if media.get("example") is not None else named.get("dataValue", named.get("value"))
    links = {name: _followed(link, base, references)[0] for name, link in mapping(response.get("links")).items()}
    headers = tuple(mapping(response.get("headers")))
    media_types = tuple(each.partition(";")[0].strip().lower() for each in content)
    return Output(
        status, media_type, schema, headers, example, links, media_types, partial(_top_types, schema, schemas)
    )


def _top_types(schema: Schema | None, schemas: Schemas) -> set[str]:
    return {kind for form in variants(schema or {}, schemas) for kind in types_of(form)}


def _followed(node: Any, base: str, references: References) -> tuple[dict[str, Any], str]:
    try:
        node, base = references.follow(node, base)
    except BrokenOperation:
        return {}, base
    return mapping(node), base
