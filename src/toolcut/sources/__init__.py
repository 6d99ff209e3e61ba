"""A description, in any protocol, as Operations."""

from typing import Any

from toolcut.model import jsontext
from toolcut.model.errors import ToolcutError
from toolcut.model.operation import Api
from toolcut.model.settings import Settings
from toolcut.sources.documents import parse, read_document, shown_location
from toolcut.sources.openapi import read_openapi
from toolcut.sources.overlay import apply_overlays

_OTHER_FORMATS = {
    "asyncapi": "an AsyncAPI document, which describes messages and not calls",
    "arazzo": "an Arazzo workflow, not the description that it refers to",
    "overlay": "an Overlay; name it under `overlays` in toolcut.yaml",
    "swaggerVersion": "a Swagger 1 document; convert it to OpenAPI",
    "discoveryVersion": "a Google Discovery document; convert it to OpenAPI",
    "item": "a Postman collection; convert it to OpenAPI",
    "collection": "a Postman collection; convert it to OpenAPI",
    "log": "a HAR recording; convert it to OpenAPI",
}


def is_description(parsed: Any) -> bool:
    return isinstance(parsed, dict) and bool(parsed.keys() & {"openapi", "swagger"})


def read_api(settings: Settings) -> Api:
    """Read `settings.source`: an absolute path, a URL, or a parsed description."""
    if isinstance(settings.source, dict):
        location, parsed = "", _plain_json(settings.source)
    else:
        document = read_document(settings.source, settings)
        location, parsed = document.location, parse(document)
    if not is_description(parsed):
        raise ToolcutError(f"{shown_location(location) or 'the description'}: {_what_else(parsed)}")
    parsed, problems = apply_overlays(parsed, settings)
    api = read_openapi(parsed, location, settings)
    api.problems.extend(problems)
    return api


def _plain_json(description: dict[str, Any]) -> Any:
    """A copy with text keys and no dates, whichever parser made the original."""
    try:
        return jsontext.decode(jsontext.encode(description))
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolcutError(f"the description is not JSON data: {error}") from None


def _what_else(parsed: Any) -> str:
    if parsed is None:
        return "the file is empty"
    found = next((what for key, what in _OTHER_FORMATS.items() if isinstance(parsed, dict) and key in parsed), None)
    return f"this is {found}" if found else "not an API description: it has no `openapi` or `swagger` key"
