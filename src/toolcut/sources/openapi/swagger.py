"""The parts of Swagger 2.0 that differ from OpenAPI 3, rewritten in OpenAPI 3's shape."""

from typing import Any
from urllib.parse import urlsplit

from toolcut.sources.openapi.shapes import mapping, sequence, text
from toolcut.wire.urls import is_url

Located = tuple[Any, str]
"""A node, and the location of the document that holds it."""

_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_NOT_SCHEMA = frozenset({"name", "in", "required", "schema"})
_FLOWS = {"application": "clientCredentials", "accessCode": "authorizationCode"}
_MULTIPART, _FORM = "multipart/form-data", "application/x-www-form-urlencoded"


def servers(document: dict[str, Any], location: str) -> dict[str, Any]:
    host, path = text(document.get("host")), "/" + text(document.get("basePath")).lstrip("/")
    if not host:
        return {"servers": [{"url": path}]}
    schemes = sequence(document.get("schemes")) or [urlsplit(location).scheme if is_url(location) else "https"]
    scheme = "https" if "https" in schemes else "http"
    return {"servers": [{"url": (host if is_url(host) else f"{scheme}://{host}").rstrip("/") + path}]}


def inputs(method: str, parameters: list[Located], consumes: list[Any], body: Located) -> tuple[list[Located], Located]:
    """The parameters that stay parameters, and the request body that the others make up."""
    media_types = [each for each in consumes if isinstance(each, str)]
    if fields := [(raw, base) for raw, base in parameters if raw["in"] == "formData"]:
        body = _form([raw for raw, _ in fields], media_types), fields[0][1]
    for raw, base in parameters:
        if raw["in"] == "body":
            # `*/*` lets the schema decide between JSON and bytes.
            unstated = "*/*" if mapping(raw.get("schema")).get("format") == "binary" else "application/json"
            offered = [each for each in media_types if each != _MULTIPART] or [unstated]
            # Swagger generators seldom state `required`, and their servers then refuse a request with no body.
            implied = {"required": True} if method in ("POST", "PUT", "PATCH") else {}
            body = {**implied, **raw, "content": {each: {"schema": raw.get("schema")} for each in offered}}, base
    kept = [(raw, base) for raw, base in parameters if raw["in"] not in ("body", "formData")]
    return [({**raw, **_style(raw), "schema": _schema(raw)}, base) for raw, base in kept], body


def response(raw: dict[str, Any], produces: list[Any]) -> dict[str, Any]:
    offered = [each for each in produces if isinstance(each, str)]
    if not offered and "schema" in raw:
        offered = ["application/json"]
    examples = mapping(raw.get("examples"))
    return {**raw, "content": {each: {"schema": raw.get("schema"), "example": examples.get(each)} for each in offered}}


def security_scheme(raw: dict[str, Any]) -> dict[str, Any]:
    if raw.get("type") == "basic":
        return {**raw, "type": "http", "scheme": "basic"}
    if flow := text(raw.get("flow")):
        return {**raw, "flows": {_FLOWS.get(flow, flow): raw}}
    return raw


def _form(fields: list[dict[str, Any]], consumes: list[str]) -> dict[str, Any]:
    has_file = any("file" in (raw.get("type"), mapping(raw.get("items")).get("type")) for raw in fields)
    offered = " ".join(consumes).lower()
    media_type = _MULTIPART if has_file or (_MULTIPART in offered and _FORM not in offered) else _FORM
    required = [str(raw["name"]) for raw in fields if raw.get("required") in (True, "true")]
    schema = {"type": "object", "properties": {str(raw["name"]): _schema(raw) for raw in fields}, "required": required}
    encoding = {str(raw["name"]): _style(raw) for raw in fields if raw.get("type") == "array"}
    return {"required": bool(required), "content": {media_type: {"schema": schema, "encoding": encoding}}}


def _schema(raw: dict[str, Any]) -> dict[str, Any]:
    return {**mapping(raw.get("schema")), **{key: value for key, value in raw.items() if key not in _NOT_SCHEMA}}


def _style(raw: dict[str, Any]) -> dict[str, Any]:
    written = text(raw.get("collectionFormat"))
    plain = "form" if raw["in"] in ("query", "formData") else "simple"
    return {"style": _STYLES.get(written, plain), "explode": written == "multi"}
