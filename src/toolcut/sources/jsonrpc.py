"""An OpenRPC document as Operations."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from toolcut.common.errors import BrokenOperation, ToolcutError
from toolcut.conventions.credentials import is_credential
from toolcut.conventions.notation import regex
from toolcut.model.operation import Api, Body, Operation, Output, Scheme, Signature
from toolcut.model.problem import Problem
from toolcut.model.protocol_details import JsonRpcDetail
from toolcut.model.settings import Settings
from toolcut.sources.documents import shown_location
from toolcut.sources.openapi.servers import server_url
from toolcut.sources.openapi.shapes import mapping, reporter, sequence, text
from toolcut.sources.references import References
from toolcut.sources.schemas import Schemas

_NAMESPACE = regex(r"^[^./]+(?=[./])|^[a-z\d]+(?=_)")


class _Param(NamedTuple):
    name: str
    raw: dict[str, Any]
    base: str

    @property
    def about(self) -> str:
        return text(self.raw.get("description")) or text(self.raw.get("summary"))


class _Method(NamedTuple):
    raw: dict[str, Any]
    base: str
    place: str
    params: list[_Param]


def read_openrpc(document: dict[str, Any], location: str, settings: Settings, *, server: str | None = None) -> Api:
    """`server` is the endpoint that gave the document, if one did."""
    return _Reader(document, location, settings, server).api()


class _Reader:
    def __init__(self, document: dict[str, Any], location: str, settings: Settings, server: str | None) -> None:
        self._document = document
        self._location = location
        self._settings = settings
        self._live_server = server
        self._name = shown_location(location) if location else "description"
        self._problems: list[Problem] = []
        self._references = References(document, location, settings)
        self._weakened = reporter(self._problems, self._name)
        self._schemas = Schemas(self._references, self._weakened, siblings_count=False)
        self._secret_names = [auth.name or name for name, auth in settings.auth.items() if auth.type == "parameter"]

    def api(self) -> Api:
        info = mapping(self._document.get("info"))
        methods = {method.raw["name"]: method for method in self._methods()}
        declared = {param.name for method in methods.values() for param in method.params}
        # A document that leaves its credential out altogether means it for every method, ahead of the parameters.
        implied = [name for name in self._secret_names if name not in declared]
        if not methods:
            self._problems.append(Problem("no-operations", self._name, "the description has no methods"))
        return Api(
            title=str(info.get("title") or "JSON-RPC API"),
            version=str(info.get("version") or ""),
            description=text(info.get("description")),
            protocol="jsonrpc",
            location=self._location,
            operations=[self._operation(method, implied) for name, method in methods.items() if name != "rpc.discover"],
            problems=self._problems,
            document=self._document,
            files=self._references.files,
        )

    def _methods(self) -> Iterator[_Method]:
        try:
            entries, base = self._references.follow(self._document.get("methods") or [], self._location)
        except BrokenOperation as error:
            raise ToolcutError(f"{self._name}#/methods: {error}") from None
        if not isinstance(entries, list):
            raise ToolcutError(f"{self._name}#/methods: must be a list of methods")
        for index, entry in enumerate(entries):
            place = f"{self._name}#/methods/{index}"
            try:
                raw, own_base = self._references.follow(entry, base)
                if not text(mapping(raw).get("name")):
                    raise BrokenOperation("it has no `name`")
                yield _Method(raw, own_base, place, self._params(raw, own_base))
            except BrokenOperation as error:
                name = text(mapping(entry).get("name")) or "a method"
                self._problems.append(Problem("broken-operation", place, f"{name} is left out: {error}", "error"))

    def _params(self, method: dict[str, Any], base: str) -> list[_Param]:
        entries, base = self._references.follow(method.get("params") or [], base)
        if not isinstance(entries, list):
            raise BrokenOperation("`params` is not a list")
        params: list[_Param] = []
        for entry in entries:
            raw, own_base = self._references.follow(entry, base)
            if not (name := text(mapping(raw).get("name"))):
                raise BrokenOperation("a parameter has no `name`")
            # By position, two parameters can share a name and still work.
            is_repeat = any(param.name == name for param in params)
            params.append(_Param(f"{name}_{len(params) + 1}" if is_repeat else name, raw, own_base))
        return params

    def _operation(self, method: _Method, implied: list[str]) -> Operation:
        raw, name = method.raw, method.raw["name"]
        structure = raw.get("paramStructure")
        structure = structure if structure in ("by-name", "by-position") else self._settings.jsonrpc.params
        secrets = self._secret_params(method)
        stated = {p.name: mapping(self._followed(p.raw.get("schema"), p.base)) for p in method.params}
        return Operation(
            route=name,
            id=name,
            protocol="jsonrpc",
            method="call",
            path=name,
            read_only=False,
            place=method.place,
            definitions=self._schemas,
            read_signature=partial(self._signature, method, secrets),
            read_output=partial(self._output, method),
            server=self._live_server or self._server(raw) or self._server(self._document),
            summary=text(raw.get("summary")),
            description=text(raw.get("description")),
            tags=self._tags(method),
            deprecated=raw.get("deprecated") is True,
            extensions={key: value for key, value in raw.items() if key.startswith("x-")},
            detail=JsonRpcDetail(
                (*implied, *(param.name for param in method.params)),
                by_name=structure == "by-name",
                defaults={key: schema["default"] for key, schema in stated.items() if "default" in schema},
                errors=self._settings.jsonrpc.errors,
                # Before 1.3 a `result` was required, so its absence is only a slip.
                is_notification="result" not in raw and str(self._document.get("openrpc")) >= "1.3",
            ),
        )

    def _secret_params(self, method: _Method) -> set[str]:
        named = {*self._secret_names, *(name for name, auth in self._settings.auth.items() if not auth.type)}
        return {param.name for param in method.params if param.name in named or is_credential(param.name, param.about)}

    def _signature(self, method: _Method, secrets: set[str]) -> Signature:
        properties, required = {}, []
        for param in method.params:
            if param.name not in secrets:
                about = f"Deprecated. {param.about}".rstrip() if param.raw.get("deprecated") is True else param.about
                schema = self._schemas.convert(param.raw.get("schema"), param.base)
                properties[param.name] = {**schema, "description": about} if about else schema
                required += [param.name] if param.raw.get("required") is True else []
        body = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
        found = sorted(secrets.difference(self._secret_names))
        return Signature(body=Body(body), credentials=tuple(Scheme(name, "key", "parameter", name) for name in found))

    def _output(self, method: _Method) -> Output:
        try:
            result, base = self._references.follow(method.raw.get("result"), method.base)
            schema = self._schemas.convert(result["schema"], base) if "schema" in mapping(result) else None
        except BrokenOperation as error:
            self._weakened(f"the result of {method.raw['name']} is not described: {error}")
            schema = None
        pairing = mapping(self._followed(next(iter(sequence(method.raw.get("examples"))), None), method.base))
        example = mapping(self._followed(pairing.get("result"), method.base)).get("value")
        return Output(media_type="application/json", schema=schema, example=example)

    def _tags(self, method: _Method) -> tuple[str, ...]:
        """The stated ones, or else the namespace, such as `eth` of `eth_getBalance`."""
        tags = (self._followed(tag, method.base) for tag in sequence(method.raw.get("tags")))
        stated = tuple(filter(None, (text(tag) or text(mapping(tag).get("name")) for tag in tags)))
        return stated or tuple(_NAMESPACE.findall(method.raw["name"]))

    def _server(self, holder: dict[str, Any]) -> str | None:
        """The first HTTP server. Many documents list a WebSocket one before it."""
        listed = (each for each in sequence(holder.get("servers")) if mapping(each).get("url"))
        urls = (server_url(each, self._location, self._settings.server_variables) for each in listed)
        return next(filter(None, urls), None)

    def _followed(self, node: Any, base: str) -> Any:
        """For parts that a tool can do without."""
        try:
            return self._references.follow(node, base)[0]
        except BrokenOperation:
            return None
