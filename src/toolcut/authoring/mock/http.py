"""The mock of an API that OpenAPI describes."""

from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from toolcut.authoring.mock.decoding import Decoder, pairs_of
from toolcut.authoring.mock.messages import Data, Exchange, Incoming, problem, violations_of
from toolcut.authoring.mock.replies import Replies
from toolcut.authoring.mock.routes import Routes
from toolcut.authoring.sample import Sampler
from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.errors import BrokenOperation
from toolcut.conventions.examples import METHOD_OVERRIDE
from toolcut.model.operation import Api, Body, Operation, Schema, Values
from toolcut.model.settings import Settings
from toolcut.sources.openapi.bodies import is_json
from toolcut.sources.openapi.shapes import mapping, sequence
from toolcut.sources.references import References


class HttpResponder:
    def __init__(self, api: Api, settings: Settings, data: Data) -> None:
        definitions = api.operations[0].definitions if api.operations else {}
        self._api = api
        self._references = References(api.document, api.location, settings)
        entries = (settings.arguments, *(tool.arguments for tool in (settings.tools or {}).values()))
        spanning = {snake_case(a.source or name) for entry in entries for name, a in entry.items() if a.slashes}
        self._routes = Routes(api.operations, spanning)
        self._sampler = Sampler(definitions)
        self._decoder = Decoder(self._sampler)
        self._replies = Replies(definitions, data)
        self._schemas: dict[Operation, Schema] = {}
        self._credential_names = {scheme.field for scheme in api.schemes.values()}

    def __call__(self, request: Incoming) -> Exchange:
        allowed: set[str] = set()
        sent = set(pairs_of(request.query))
        overrides = [value for name, value in (*request.headers.items(), *sent) if METHOD_OVERRIDE.fullmatch(name)]
        method = overrides[0].upper() if overrides and request.method == "POST" else request.method
        for matches in self._routes.find(request.path):
            allowed.update(operation.method for operation, _ in matches)
            # Several operations may share a method and a path, and differ in a fixed query or in their inputs.
            fitting = [
                (operation, path)
                for operation, path in sorted(matches, key=lambda match: "?" not in match[0].path)
                if operation.method == method and _fixed_query(operation) <= sent
            ]
            fitting = [match for match in fitting if match[0].route == request.meant] or fitting
            answers = [self._answer(operation, path, request) for operation, path in fitting]
            if answers:
                return min(answers, key=lambda each: len(each.violations))
        detail = f"The description has no operation {request.method} {request.path}."
        refusal = problem(None, 405 if allowed else 404, detail, (detail,))
        return replace(refusal, headers={"Allow": ", ".join(sorted(allowed))} if allowed else {})

    def _answer(self, operation: Operation, path: dict[str, str], request: Incoming) -> Exchange:
        try:
            body = operation.signature.body
        except BrokenOperation as error:
            return problem(operation.route, 501, f"The description of this operation is unusable: {error}.")
        values = self._parameters(operation, path, request)
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        status, violations = 400, []
        if body and request.body and not self._takes(operation, body, media_type):
            status, violations = 415, [f"body: the operation takes {body.media_type}, not {media_type or 'no type'}"]
        elif body and (request.body or (media_type and body.kind != "json")):
            try:
                values["body"] = self._body(body, media_type, request)
            except (ValueError, RecursionError) as error:
                violations = [f"body: cannot be read as {media_type}: {error}"]
        elif body and body.required:
            violations = ["body: is required"]
        if values.get("body", b"") == b"":
            values.pop("body", None)
        violations += violations_of(self._sampler.check(self._values_schema(operation)), values)
        if violations:
            return replace(problem(operation.route, status, "; ".join(violations), tuple(violations)), values=values)
        return self._replies.reply(operation, values, request)

    def _parameters(self, operation: Operation, path: dict[str, str], request: Incoming) -> Values:
        signature = operation.signature
        pairs = {"query": pairs_of(request.query), "cookie": pairs_of(request.headers.get("cookie", ""), ";")}
        taken = {each.name for each in signature.parameters if each.location in pairs} | self._credential_names
        taken |= {scheme.field for scheme in signature.credentials} | {name for name, _ in _fixed_query(operation)}
        # Some descriptions write a path value into the query: `/icons?size={size}`.
        templated = {name: value.strip("{}") for name, value in pairs_of(operation.path.partition("?")[2])}
        path = {templated[name]: value for name, value in pairs["query"] if name in templated} | path
        values: Values = {}
        for parameter in signature.parameters:
            name, location = parameter.name, parameter.location
            if location in pairs:
                value = self._decoder.named(parameter, pairs[location], taken - {name})
            elif location == "querystring" and "json" not in (parameter.media_type or ""):
                value = self._decoder.form(Body(parameter.schema), pairs["query"]) or None
            else:
                texts = {"path": path.get(name), "header": request.headers.get(name.lower())}
                text = texts.get(location, unquote(request.query) or None)
                value = None if text is None else self._decoder.single(parameter, text)
            values.setdefault(location, {}).update({} if value is None else {name: value})
        return values

    def _body(self, body: Body, media_type: str, request: Incoming) -> Any:
        """Empty bytes stand for a body in another of the operation's media types, which is not checked."""
        if body.kind == "binary":
            return {"content": request.body.decode(errors="replace")}
        if body.kind == "text":
            return request.body.decode(errors="replace")
        if media_type == "application/x-www-form-urlencoded":
            text = request.body.decode()
            is_plain = self._sampler.resolved(body.schema).get("type") == "string"
            return text if is_plain else self._decoder.form(body, pairs_of(text))
        if media_type.startswith("multipart/"):
            return self._decoder.multipart(body, request.headers["content-type"], request.body)
        is_own = body.media_type.lower().startswith(media_type)
        return jsontext.decode(request.body) if is_json(media_type) or is_own else b""

    def _takes(self, operation: Operation, body: Body, media_type: str) -> bool:
        """A Body keeps only the media type that toolcut sends, so the others are read from the description."""
        declared, root = [body.media_type], self._api.document
        if not body.media_type.lower().startswith(media_type or "?"):
            with suppress(BrokenOperation):
                item, base = self._references.follow(
                    root["paths"].get(operation.route.partition(" ")[2]), self._api.location
                )
                raw = mapping(mapping(item).get(operation.method.lower()))
                declared += sequence(raw.get("consumes") or root.get("consumes"))
                declared += mapping(mapping(self._references.follow(raw.get("requestBody"), base)[0]).get("content"))
        return any(fnmatchcase(media_type, str(each).partition(";")[0].strip().lower()) for each in declared)

    def _values_schema(self, operation: Operation) -> Schema:
        if operation not in self._schemas:
            signature = operation.signature
            places: dict[str, Schema] = {"body": signature.body.schema} if signature.body else {}
            for parameter in signature.parameters:
                place = places.setdefault(parameter.location, {"properties": {}, "required": []})
                place["properties"][parameter.name] = parameter.schema
                if parameter.required:
                    place["required"].append(parameter.name)
            self._schemas[operation] = {"properties": places}
        return self._schemas[operation]


def _fixed_query(operation: Operation) -> set[tuple[str, str]]:
    return {pair for pair in pairs_of(operation.path.partition("?")[2]) if "{" not in pair[1]}
