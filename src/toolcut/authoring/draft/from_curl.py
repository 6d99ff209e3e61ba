"""A route for a toolcut.yaml, from a curl command. Only the command's names and types are written."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from toolcut.authoring.draft.addition import add_tool
from toolcut.authoring.draft.editing import SettingsText
from toolcut.authoring.draft.yaml_text import Block
from toolcut.common.errors import ToolcutError
from toolcut.model.tool import Tool
from toolcut.sources.examples import inputs
from toolcut.sources.examples.curl import read_curl
from toolcut.sources.examples.example import FORM, JSON, MULTIPART, Content, Credential, Example, Field
from toolcut.sources.examples.paths import template
from toolcut.sources.examples.schemas import is_field_name, is_name, kind_of, text_kind
from toolcut.sources.examples.secrets import SavedSecrets, credentials_of, scheme_name
from toolcut.sources.route_schemas import is_schema, is_whole_schema
from toolcut.sources.routes import route_shape
from toolcut.toolset import LoadedApi, load
from toolcut.wire.urls import for_display, same_origin

_DEEPEST = 3


class Added(NamedTuple):
    tool: Tool
    file: SettingsText
    needs: list[str]
    """A sentence for each thing that the user must still set or check."""


def add_route(path: Path, command: str, name: str | None = None) -> Added:
    """The file, which need not exist, with the command's route and credentials. Nothing is written yet."""
    example = read_curl(command)
    old = _loaded(path) if path.exists() else None
    if old and not old.origin.file:
        raise ToolcutError(f"{path} is no toolcut.yaml; name it as the `source` of one")
    server = _server(old)
    route = _route(example, server, old)
    is_curated = bool(old and (old.settings.tools is not None or old.settings.include))
    keys = {**({"name": name} if name and not is_curated else {}), **_route_keys(example)}
    auth = {scheme_name(each): _auth_keys(each) for each in credentials_of(example) if not _is_declared(each, old)}
    # Loading it with the additions checks them before the file changes.
    routes = {**(old.settings.routes if old else {}), route: keys}
    new = _loaded(path if old else None, routes=routes, auth=auth)
    if is_curated:
        tool, file = add_tool(new, route, name)
    else:
        tool, file = _tool_for(route, name, new), SettingsText(path)
    needs = [f"A credential is read from {new.credentials.variable(scheme)}." for scheme in auth]
    needs += _settle_base_url(file, server, example)
    for scheme, declared in auth.items():
        file.add_entry("auth", Block(scheme, declared))
    file.add_entry("routes", Block(route, keys))
    return Added(tool, file, needs)


def _settle_base_url(file: SettingsText, server: str | None, example: Example) -> list[str]:
    """Give a file that has no server the command's. Returns what the user must check instead."""
    if server:
        is_elsewhere = example.server and not same_origin(server, example.server)
        return (
            [f"The command went to {example.server}, and this tool goes to {for_display(server)}."]
            if is_elsewhere
            else []
        )
    if file.has("base_url"):
        return ["The variable in base_url is not set, so check that the route does not repeat the end of it."]
    if not example.server:
        return ["The command names no server: set base_url in the file before any call."]
    file.add_key("base_url", example.server)
    return []


def _loaded(path: Path | None, **settings: Any) -> LoadedApi:
    with load(path, offline=True, **settings) as toolset:
        return toolset.apis[0]


def _server(loaded: LoadedApi | None) -> str | None:
    if loaded is None:
        return None
    return loaded.settings.base_url or next((each.server for each in loaded.api.operations if each.server), None)


def _route(example: Example, server: str | None, loaded: LoadedApi | None) -> str:
    prefix = urlsplit(server or "").path.rstrip("/")
    is_under = f"{example.path}/".startswith(f"{prefix}/")
    if example.server and not is_under:
        raise ToolcutError(f"the command's path does not begin with {prefix}, where the file's base URL ends")
    path = template(example.path, secrets=SavedSecrets([example]).in_paths)
    if is_under:
        path = "/" + "/".join(path.split("/")[prefix.count("/") + 1 :])
    method, path = inputs.method_of(example), path + inputs.fixed_query(example)
    for operation in loaded.api.operations if loaded else ():
        if route_shape(operation.method, operation.path) == route_shape(method, path):
            raise ToolcutError(f"the API has '{operation.route}' already; `toolcut add` takes that route as it is")
    return f"{method} {path}"


def _tool_for(route: str, name: str | None, loaded: LoadedApi) -> Tool:
    tool = next((each for each in loaded.catalog.selected.values() if each.operations == (route,)), None)
    if tool is None:
        raise ToolcutError(f"{route} cannot be a tool: read-only mode, a tag, `exclude` or `left_out` rules it out")
    if name and tool.name != loaded.catalog.prefix + name:
        raise ToolcutError(f"the name '{name}' is taken, or is not in snake_case")
    return tool


def _is_declared(credential: Credential, loaded: LoadedApi | None) -> bool:
    if loaded is None:
        return False
    places = {(each.location, each.field.lower()) for each in loaded.credentials.schemes.values()}
    places |= {("header", name.lower()) for name in loaded.settings.headers}
    return (credential.location, credential.name.lower()) in places or scheme_name(credential) in loaded.settings.auth


def _auth_keys(credential: Credential) -> dict[str, str]:
    if credential.prefix in ("Bearer", "Basic"):
        return {"type": credential.prefix.lower()}
    prefix = {"prefix": f"{credential.prefix} "} if credential.prefix else {}
    return {"type": credential.location, "name": credential.name, **prefix}


def _route_keys(example: Example) -> dict[str, Any]:
    headers = {
        each.name: {"type": "string", "default": constant} if (constant := inputs.constant_of(each)) else "string"
        for each in inputs.header_inputs(example)
    }
    keys = {
        "query": _field_types(inputs.query_inputs(example)),
        "headers": headers,
        **(_body_keys(example.body) if example.body else {}),
        "accept": accept if (accept := inputs.accept_of(example)) != JSON else None,
        "method_override": inputs.method_override_of(example),
        "requires_approval": inputs.lets_caller_pick_action(example),
    }
    return {key: value for key, value in keys.items() if value}


def _body_keys(body: Content) -> dict[str, Any]:
    content_type = body.media_type + body.parameters
    own_type = {} if content_type in (JSON, FORM) else {"content_type": content_type}
    if body.media_type in (FORM, MULTIPART):
        return {"form": _field_types(body.fields) or "object", **own_type}
    if "json" not in body.media_type:
        is_text = body.media_type.startswith("text/") or body.media_type.endswith(("xml", "yaml"))
        return {"body": "string" if is_text else "file", **own_type}
    return {"body": _value_type(body.data, 0), **own_type}


def _field_types(fields: Iterable[Field]) -> dict[str, Any]:
    types: dict[str, Any] = {}
    for field in fields:
        kind = "file" if field.is_file else text_kind(field.value)
        # Digits may as well be an id or a postal code.
        kind = "number|string" if kind == "number" else kind
        types[field.name] = [kind] if field.name in types or field.name.endswith("[]") else kind
    return {name: kind for name, kind in types.items() if is_field_name(name)}


def _value_type(value: Any, depth: int) -> Any:
    if isinstance(value, list) and value and depth < _DEEPEST:
        objects = [each for each in value if isinstance(each, dict)]
        if len(set(map(kind_of, value))) > 1:
            return "array"
        return [_value_type({k: v for each in objects for k, v in each.items()} or value[0], depth + 1)]
    if isinstance(value, dict) and depth < _DEEPEST:
        fields = {key: _value_type(child, depth + 1) for key, child in value.items() if is_name(key)}
        # Fields that are called `type` or `items` could be read as JSON Schema.
        is_ambiguous = is_schema(fields) if depth else is_whole_schema(fields)
        return {"type": "object", "properties": fields} if is_ambiguous else fields or "object"
    return "any" if value is None else kind_of(value)
