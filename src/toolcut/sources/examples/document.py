"""Examples as an OpenAPI document. Those with one method and one shape of path are one operation."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from toolcut.common.casing import snake_case, split_words
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.conventions.verbs import PLAIN_VERBS
from toolcut.sources.examples import inputs, paths
from toolcut.sources.examples.example import (
    FORM,
    JSON,
    MULTIPART,
    Credential,
    Example,
    Field,
    add_operation,
    media_type_in,
)
from toolcut.sources.examples.schemas import field_schema, input_schema, is_field_name, reply_schema
from toolcut.sources.examples.secrets import SavedSecrets, credentials_of, scheme_name
from toolcut.sources.openapi.reader import OVERRIDE_EXTENSION
from toolcut.sources.openapi.security import PREFIX_EXTENSION

_NUMBERING = re.compile(r"^\W*((step|task) *)?[\d.]+[a-z]?\b\W*", re.IGNORECASE)
_MOST_NAME_WORDS, _MOST_SUMMARIES, _MOST_COMBINED = 6, 4, 4


def openapi_from(
    examples: Sequence[Example], title: str, description: str = "", secrets: Iterable[str] = ()
) -> dict[str, Any]:
    """`secrets` are saved values that stand outside the examples, as in a collection's variables."""
    return _Writer(examples, SavedSecrets(examples, secrets)).document(title, description)


class _Writer:
    def __init__(self, examples: Sequence[Example], secrets: SavedSecrets) -> None:
        self._examples = examples
        self._secrets = secrets
        self._main_server = next(iter(Counter(each.server for each in examples).most_common(1)), ("", 0))[0]
        self._schemes: dict[str, Any] = {}
        self._main_schemes: dict[str, None] = {}

    def document(self, title: str, description: str) -> dict[str, Any]:
        items: dict[str, dict[str, Any]] = {}
        for (method, path), examples in self._by_route().items():
            add_operation(items.setdefault(path, {}), method, self._operation(method, path, examples))
        # An operation that names no scheme would take any, also one that is another host's.
        has_foreign_schemes = len(self._main_schemes) < len(self._schemes)
        security: dict[str, Any] = (
            {"security": [{name: []} for name in self._main_schemes]} if has_foreign_schemes else {}
        )
        return {
            **security,
            "openapi": "3.1.0",
            "info": {"title": self._secrets.hide(title), "version": "", "description": self._secrets.hide(description)},
            "servers": [{"url": self._main_server or "{baseUrl}"}],
            "paths": items,
            "components": {"securitySchemes": self._schemes},
        }

    def _by_route(self) -> dict[tuple[str, str], list[Example]]:
        known_ids = paths.ids_in_replies(self._examples)
        by_shape: dict[str, str] = {}
        routes: dict[tuple[str, str], list[Example]] = {}
        servers: dict[tuple[str, str], str] = {}
        # The first of a route gives it its server and the names of its ids.
        for example in sorted(
            self._examples, key=lambda each: (each.server != self._main_server, "{" not in each.path)
        ):
            path = paths.template(example.path, known_ids, self._secrets.in_paths) + inputs.fixed_query(example)
            path = by_shape.setdefault(PLACEHOLDER.sub("{}", path), path)
            method = inputs.method_of(example)
            # The same route on another server is another operation, which a fragment keeps apart.
            if servers.setdefault((method, path), example.server) != example.server:
                path += "#" + re.sub(r"[^\w.]+", "-", example.server.split("://")[-1]).strip("-")
            routes.setdefault((method, path), []).append(example)
        return routes

    def _operation(self, method: str, path: str, examples: list[Example]) -> dict[str, Any]:
        hide = self._secrets.hide
        server = examples[0].server
        names = list(dict.fromkeys(hide(_NUMBERING.sub("", each.name)) for each in examples if each.name))
        operation = {
            "operationId": _operation_id(names) or _id_by_server(method, path),
            # With "and", each verb counts toward the level.
            "summary": " and ".join(_one_for_each_verb(names)),
            "description": hide(next((each.description for each in examples if each.description), "")),
            "tags": list(dict.fromkeys(hide(tag) for each in examples for tag in each.tags)),
            "servers": [{"url": server}] if server != self._main_server else None,
            "parameters": self._parameters(path, examples),
            "requestBody": self._body(method, examples),
            "responses": _responses(examples),
            OVERRIDE_EXTENSION: next(filter(None, map(inputs.method_override_of, examples)), None),
            "x-agent-requires-approval": any(map(inputs.lets_caller_pick_action, examples)),
        }
        security = self._security(examples, server)
        return {**{key: value for key, value in operation.items() if value}, **security}

    def _parameters(self, path: str, examples: list[Example]) -> list[dict[str, Any]]:
        described = {field.name: field for each in examples for field in each.path_fields}
        found = [
            {
                "name": name,
                "in": "path",
                "schema": {"type": "string"},
                **self._about([described.get(name, Field(name))]),
            }
            for name in PLACEHOLDER.findall(path)
        ]
        for name, schema in self._field_schemas(map(inputs.query_inputs, examples)).items():
            found.append({"name": name, "in": "query", "schema": schema})
        headers: dict[str, list[Field]] = {}
        for header in (header for each in examples for header in inputs.header_inputs(each)):
            headers.setdefault(header.name.lower(), []).append(header)
        for seen in headers.values():
            constant = next(filter(None, map(inputs.constant_of, seen)), None)
            schema = {"type": "string", **({"default": constant} if constant else {})}
            found.append({"name": seen[0].name, "in": "header", "schema": schema, **self._about(seen)})
        return found

    def _field_schemas(self, requests: Iterable[Sequence[Field]]) -> dict[str, Any]:
        seen: dict[str, list[Field]] = {}
        repeated: set[str] = set()
        for fields in requests:
            repeated.update(name for name, count in Counter(each.name for each in fields).items() if count > 1)
            for field in fields:
                seen.setdefault(field.name, []).append(field)
        return {
            name: {**field_schema(fields, repeats=name in repeated or name.endswith("[]")), **self._about(fields)}
            for name, fields in seen.items()
            if is_field_name(name)
        }

    def _about(self, fields: list[Field]) -> dict[str, str]:
        text = next((each.description for each in fields if each.description), "")
        return {"description": self._secrets.hide(text)} if text else {}

    def _body(self, method: str, examples: list[Example]) -> dict[str, Any] | None:
        # What a GET has as its body is mostly left over from a copied request.
        bodies = [
            each.body for each in examples if each.body and (each.method not in ("GET", "HEAD") or each.body.data)
        ]
        if not bodies:
            # That no example has a body does not show that the API takes none.
            may_have_one = method in ("POST", "PUT", "PATCH")
            return {"required": False, "content": {JSON: {"schema": input_schema([{}])}}} if may_have_one else None
        media_type = Counter(each.media_type for each in bodies).most_common(1)[0][0]
        bodies = [each for each in bodies if each.media_type == media_type]
        schema: dict[str, Any] = {}
        if media_type in (FORM, MULTIPART):
            properties = self._field_schemas(each.fields for each in bodies)
            schema = {"type": "object", "properties": properties, "additionalProperties": True}
        elif "json" in media_type:
            schema = input_schema([each.data for each in bodies])
        # A server that always got an object may refuse a request with none, so then `{}` is sent.
        is_always_object = len(bodies) == len(examples) and all(isinstance(each.data, dict) for each in bodies)
        is_always_object &= method != "GET"
        return {
            "required": is_always_object and bool(schema.get("properties")),
            "content": {media_type + bodies[0].parameters: {"schema": schema}},
        }

    def _security(self, examples: list[Example], server: str) -> dict[str, Any]:
        credentials = dict.fromkeys(each for example in examples for each in credentials_of(example))
        names = [self._declare(each, _host(server)) for each in credentials]
        if not names:
            # Browsers leave credentials out of what they export, so silence does not mean that none is needed.
            may_need_one = _host(server) == _host(self._main_server) and not all(each.is_anonymous for each in examples)
            return {} if may_need_one else {"security": []}
        # Which of them the API insists on is unknown, so as many are sent as the user has.
        names = list(dict.fromkeys(names))
        sizes = range(len(names), 0, -1) if len(names) <= _MOST_COMBINED else (len(names), 2, 1)
        return {"security": [{name: [] for name in some} for size in sizes for some in combinations(names, size)]}

    def _declare(self, credential: Credential, host: str) -> str:
        """The name of the credential's scheme, which is added if it is new."""
        name, scheme = scheme_name(credential), _write_scheme(credential)
        # One host's credential must not go to another.
        is_for_main_host = host == _host(self._main_server) or credential.is_for_every_host
        if not is_for_main_host:
            name = f"{name}_{snake_case(host)}"
        known = self._schemes.setdefault(name, scheme)
        if any(known.get(key) != scheme.get(key) for key in ("in", PREFIX_EXTENSION)):
            name = f"{name}_{snake_case(scheme.get(PREFIX_EXTENSION, '')) or credential.location}"
            self._schemes[name] = scheme
        if is_for_main_host:
            self._main_schemes[name] = None
        return name


def _write_scheme(credential: Credential) -> dict[str, str]:
    if credential.prefix == "Bearer" or (credential.prefix.istitle() and not credential.scheme):
        return {"type": "http", "scheme": credential.prefix.lower()}
    # An HTTP scheme's name would lose its casing, on which some servers insist.
    scheme = {"type": "apiKey", "in": credential.location, "name": credential.name}
    if credential.prefix and credential.scheme:
        scheme[PREFIX_EXTENSION] = f"{credential.prefix} "
    elif credential.prefix:
        scheme["description"] = f"The whole value, which begins with {credential.prefix}."
    return scheme


def _host(server: str) -> str:
    return server.split("://")[-1].partition("/")[0]


def _operation_id(names: list[str]) -> str | None:
    """A request's name, if it reads as that of a tool. Otherwise the route names the tool."""
    words = split_words(names[0]) if len(names) == 1 else []
    if 1 < len(words) <= _MOST_NAME_WORDS and words[0] in PLAIN_VERBS and "/" not in names[0]:
        return "_".join(word for word in words if word not in ("a", "an", "the"))
    return None


def _id_by_server(method: str, path: str) -> str | None:
    """For a route with a fragment, which would otherwise be the tool's whole name."""
    route, _, server = path.partition("#")
    words = [method.lower(), *split_words(server)[:1], *split_words(PLACEHOLDER.sub("", route))]
    return "_".join(words) if server else None


def _one_for_each_verb(names: list[str]) -> list[str]:
    by_verb: dict[str, str] = {}
    for name in names:
        by_verb.setdefault(next((word for word in split_words(name) if word in PLAIN_VERBS), ""), name.rstrip("."))
    return list(by_verb.values())[:_MOST_SUMMARIES]


def _responses(examples: list[Example]) -> dict[str, Any]:
    replies = [reply for each in examples for reply in each.replies]
    status = min((status for status, _ in replies), default=200)
    contents = [content for _, content in replies if content]
    asked = next(filter(None, map(inputs.accept_of, examples)), "")
    media_type = contents[0].media_type if contents else asked
    # A vendor's own media type often picks a version, though the reply is labelled as plain JSON.
    if media_type == media_type_in(asked) or (media_type == JSON and "json" in asked):
        media_type = asked
    schema = reply_schema([each.data for each in contents])
    content = {media_type: {"schema": schema} if schema else {}} if media_type else {}
    return {str(status): {"description": "", "content": content}}
