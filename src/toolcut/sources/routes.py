"""The `routes` of toolcut.yaml as operations, alone or beside those of a description."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from toolcut.common.errors import KeyPath, SettingError
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.conventions import vendors
from toolcut.conventions.examples import METHOD_OVERRIDE
from toolcut.conventions.notation import regex
from toolcut.model.operation import Api, Operation
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.model.settings.routes import RouteSettings
from toolcut.sources.examples.example import FORM, JSON, MULTIPART, USUAL_METHODS, add_operation, media_type_in
from toolcut.sources.openapi import read_openapi
from toolcut.sources.openapi.reader import OVERRIDE_EXTENSION
from toolcut.sources.route_schemas import read_body_schema, read_fields
from toolcut.wire.styles import HEADER_NAME

_NAMED_VALUE = regex(r"(?<=/):(\w+)|<(?:\w+:)?(\w+)>")


def read_routes(settings: Settings) -> Api:
    """An API of the routes alone. Raises SettingError."""
    paths: dict[str, dict[str, Any]] = {}
    seen: dict[tuple[str, str], str] = {}
    for key, route in settings.routes.items():
        method, path = split_route(key)
        if (earlier := seen.setdefault(route_shape(method, path), key)) != key:
            raise SettingError(("routes", key), f"this is the same route as '{earlier}'")
        declared = route if isinstance(route, RouteSettings) else RouteSettings(summary=route or "")
        item, operation = paths.setdefault(path, {}), _operation(path, declared, ("routes", key))
        add_operation(item, method, operation)
    document = {"openapi": "3.1.0", "info": {"title": settings.name or "API", "version": ""}, "paths": paths}
    return read_openapi(document, "", settings)


def with_routes(api: Api, settings: Settings) -> Api:
    """`api` with the declared routes too. One that it already has gets the declared inputs, and keeps the rest."""
    operations = {each.route: each for each in api.operations}
    by_shape = {route_shape(each.method, each.path): each for each in api.operations}
    server = next((url for url, _ in Counter(each.server for each in api.operations).most_common(1)), None)
    for declared in read_routes(settings).operations:
        if described := by_shape.get(route_shape(declared.method, declared.path)):
            message = "the inputs that `routes` declares replace these"
            api.problems.append(Problem("replaced-operation", described.place, message, "info"))
            operations[described.route] = _replaced(described, declared)
        else:
            operations[declared.route] = replace(declared, server=server)
    return replace(api, operations=list(operations.values()))


def split_route(key: str) -> tuple[str, str]:
    """The method, and the path with `{name}` for each value. Raises SettingError."""
    method, path = [*key.split(None, 1), "", ""][:2]
    if method.upper() not in (*USUAL_METHODS, vendors.ODATA_PARTIAL_UPDATE) or not path:
        raise SettingError(("routes", key), "write a route as 'GET /runs/{id}': an HTTP method, then a path")
    if "://" in path.partition("?")[0]:
        raise SettingError(("routes", key), "give only the path here, and the start of the URL as `base_url`")
    path = _NAMED_VALUE.sub(lambda match: f"{{{match[1] or match[2]}}}", path.strip())
    if re.search(r"[{}\s]", PLACEHOLDER.sub("", path)):
        raise SettingError(("routes", key), "the path has a space or a stray brace; write a value in it as {name}")
    return method.upper(), path if path.startswith("/") else f"/{path}"


def route_shape(method: str, path: str) -> tuple[str, str]:
    return method, PLACEHOLDER.sub("{}", path)


def _replaced(described: Operation, declared: Operation) -> Operation:
    """Its id, text and flags stay unless others are given, since its tools and its level rest on them."""
    return replace(
        described,
        path=declared.path,
        read_signature=declared.read_signature,
        read_output=declared.read_output if declared.output.schema else described.read_output,
        summary=declared.summary or described.summary,
        description=declared.description or described.description,
        tags=declared.tags or described.tags,
        method_override=declared.method_override or described.method_override,
        extensions={**described.extensions, **declared.extensions},
    )


def _operation(path: str, route: RouteSettings, place: KeyPath) -> dict[str, Any]:
    parameters = _parameters(path, route, place)
    body = _body(route, place)
    schema = next(iter(body["content"].values()))["schema"] if body else {}
    for index, name in enumerate(route.required):
        named = [each for each in parameters if each["name"] == name]
        for parameter in named:
            parameter["required"] = True
        if name in schema.get("properties", ()):
            schema["required"] = [*schema.get("required", ()), name]
        elif not named:
            raise SettingError((*place, "required", index), f"the route has no input '{name}'")
    reply = {} if route.response is None else read_body_schema(route.response, (*place, "response"))
    if route.method_override and not METHOD_OVERRIDE.fullmatch(route.method_override.lower()):
        raise SettingError((*place, "method_override"), "must be a header such as X-HTTP-Method-Override, or _method")
    if route.accept and not media_type_in(route.accept):
        raise SettingError((*place, "accept"), "must be one media type, such as application/json; version=2")
    content = {route.accept or JSON: {"schema": reply}} if reply or route.accept else {}
    return {
        **({OVERRIDE_EXTENSION: route.method_override} if route.method_override else {}),
        **({"operationId": route.name, "x-toolcut-name": route.name} if route.name else {}),
        **({"x-agent-requires-approval": True} if route.requires_approval else {}),
        "summary": route.summary,
        "description": route.description,
        "tags": route.tags,
        "parameters": parameters,
        **({"requestBody": body} if body else {}),
        "responses": {"200": {"description": "", "content": content}},
    }


def _parameters(path: str, route: RouteSettings, place: KeyPath) -> list[dict[str, Any]]:
    route_part, _, query_part = path.partition("?")
    parameters = []
    for key, location in (("path", "path"), ("query", "query"), ("headers", "header")):
        fields = read_fields(getattr(route, key), (*place, key))
        for name, schema in fields["properties"].items():
            if location == "path" and name not in PLACEHOLDER.findall(route_part):
                raise SettingError((*place, key, name), f"the path has no {{{name}}}")
            if location == "header" and not HEADER_NAME.fullmatch(name):
                raise SettingError((*place, key, name), "not a valid header name")
            is_required = name in fields.get("required", ())
            parameters.append({"name": name, "in": location, "schema": schema, "required": is_required})
    # `?q={q}` declares a query parameter that is needed.
    declared = {each["name"] for each in parameters if each["in"] == "query"}
    for name in re.findall(r"([^&=]+)=\{[^{}]+\}(?![^&])", query_part):
        if name not in declared:
            parameters.append({"name": name, "in": "query", "schema": {"type": "string"}, "required": True})
    return parameters


def _body(route: RouteSettings, place: KeyPath) -> dict[str, Any] | None:
    key, written = ("form", route.form) if route.form is not None else ("body", route.body)
    if written is None:
        return None
    schema = read_body_schema(written, (*place, key))
    media_type = route.content_type or _media_type(schema, is_form=key == "form")
    return {"required": True, "content": {media_type: {"schema": schema}}}


def _media_type(schema: Mapping[str, Any], *, is_form: bool) -> str:
    fields = schema.get("properties", {}).values()
    if any("binary" in (each.get("format"), each.get("items", {}).get("format")) for each in fields):
        return MULTIPART
    if schema.get("type") == "string":
        return "application/octet-stream" if schema.get("format") == "binary" else "text/plain"
    return FORM if is_form else JSON
