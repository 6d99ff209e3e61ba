"""Swagger 2.0 and OpenAPI 3.0 to 3.2 as Operations."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from toolcut.common.errors import BrokenOperation, ToolcutError
from toolcut.conventions.examples import METHOD_OVERRIDE
from toolcut.model.operation import Api, Operation, Output, Signature
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.sources.documents import shown_location
from toolcut.sources.openapi import paths, postgrest, swagger
from toolcut.sources.openapi.inputs import SignatureReader
from toolcut.sources.openapi.outputs import read_output, success_response
from toolcut.sources.openapi.pins import check_pins, list_pins
from toolcut.sources.openapi.security import Security
from toolcut.sources.openapi.servers import server_path, server_url
from toolcut.sources.openapi.shapes import mapping, reporter, sequence, text
from toolcut.sources.references import References
from toolcut.sources.schemas import Schemas
from toolcut.sources.update_masks import relax_masked_body

OVERRIDE_EXTENSION = "x-toolcut-method-override"
"""On an operation that is sent as a POST, the header that names its real method, or `_method` for the query."""

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_READS = frozenset({"GET", "HEAD", "OPTIONS", "QUERY"})


def read_openapi(document: dict[str, Any], location: str, settings: Settings) -> Api:
    return _Reader(document, location, settings).api()


class _Reader:
    def __init__(self, document: dict[str, Any], location: str, settings: Settings) -> None:
        self._document = document
        self._location = location
        self._name = shown_location(location) if location else "description"
        self._variables = settings.server_variables
        self._pins = list_pins(settings)
        version = str(document.get("openapi") or document.get("swagger"))
        if not version.startswith(("2", "3")):
            raise ToolcutError(f"{self._name}: version {version} is not supported; toolcut reads 2.0 and 3.0 to 3.2")
        self._is_swagger = version.startswith("2")
        self._problems: list[Problem] = []
        weakened = reporter(self._problems, self._name)
        self._references = References(document, location, settings)
        is_modern = not self._is_swagger and not version.startswith("3.0")
        self._schemas = Schemas(self._references, weakened, siblings_count=is_modern)
        self._security = Security(document, self._references, weakened)
        self._requirements = self._security.read_requirements(document.get("security"), location)
        self._signatures = SignatureReader(self._references, self._schemas, self._security.schemes, version)
        self._server = self._first_server(swagger.servers(document, location) if self._is_swagger else document)

    def api(self) -> Api:
        info = mapping(self._document.get("info"))
        operations = list(self._operations())
        if not operations:
            self._problems.append(Problem("no-operations", self._name, "the description has no operations"))
        return Api(
            title=str(info.get("title") or "API"),
            version=str(info.get("version") or ""),
            description=text(info.get("description")),
            protocol="http",
            location=self._location,
            operations=operations,
            schemes=self._security.schemes,
            problems=self._problems,
            document=self._document,
            files=self._references.files,
        )

    def _operations(self) -> Iterator[Operation]:
        try:
            items, base = self._references.follow(self._document.get("paths") or {}, self._location)
        except BrokenOperation as error:
            raise ToolcutError(f"{self._name}#/paths: {error}") from None
        if not isinstance(items, dict):
            raise ToolcutError(f"{self._name}#/paths: must be a mapping of paths to operations")
        for key, raw_item in {**items, **mapping(self._document.get("x-ms-paths"))}.items():
            place = f"{self._name}#/paths/{key.replace('~', '~0').replace('/', '~1')}"
            found = None if key.startswith("x-") else self._followed(raw_item, base, place)
            if found is None:
                continue
            item, item_base = found
            declared = {method: raw for method, raw in item.items() if method.lower() in _METHODS}
            for method, raw in {**declared, **mapping(item.get("additionalOperations"))}.items():
                if followed := self._followed(raw, item_base, f"{place}/{method}"):
                    yield self._operation(key, method.upper(), found, followed, f"{place}/{method}")

    def _followed(self, raw: Any, base: str, place: str) -> tuple[dict[str, Any], str] | None:
        try:
            node, base = self._references.follow(raw, base)
            if not isinstance(node, dict):
                raise BrokenOperation("it is not a mapping")
        except BrokenOperation as error:
            self._problems.append(Problem("broken-operation", place, f"left out: {error}", "error"))
            return None
        return node, base

    def _operation(
        self, key: str, method: str, item: tuple[dict[str, Any], str], own: tuple[dict[str, Any], str], place: str
    ) -> Operation:
        raw, base = own
        path = paths.template(key, () if paths.is_plain(key) else self._path_names(item, own))
        server, path_of_server = self._server_of(raw, item[0])
        security = self._security.read_requirements(raw["security"], base) if "security" in raw else self._requirements
        return Operation(
            route=f"{method} {key}",
            id=str(raw["operationId"]) if raw.get("operationId") else None,
            protocol="http",
            method=method,
            path=path,
            read_only=method in _READS,
            place=place,
            definitions=self._schemas,
            read_signature=partial(self._signature, method, path, item, own, place),
            read_output=partial(self._output, *own),
            server=server,
            server_path=path_of_server,
            summary=text(raw.get("summary") or item[0].get("summary")),
            description=text(raw.get("description") or item[0].get("description")),
            tags=tuple(map(str, sequence(raw.get("tags")))),
            deprecated=raw.get("deprecated") is True,
            security=security,
            method_override=text(raw.get(OVERRIDE_EXTENSION)) or None,
            extensions={name: value for holder in (item[0], raw) for name, value in holder.items() if name[:2] == "x-"},
        )

    def _signature(
        self, method: str, path: str, item: tuple[dict[str, Any], str], own: tuple[dict[str, Any], str], place: str
    ) -> Signature:
        if not re.fullmatch(r"[A-Z][A-Z_-]*", method):
            raise BrokenOperation(f"'{method}' is not an HTTP method")
        if (header := text(own[0].get(OVERRIDE_EXTENSION))) and not METHOD_OVERRIDE.fullmatch(header.lower()):
            raise BrokenOperation(f"'{header}' is no header that overrides a method, as X-HTTP-Method-Override is")
        # A read can do without a parameter. A write might then do something else than it says.
        lost: list[str] = []
        unchecked: list[str] = []
        parameters = self._parameters(item, own, report=lost.append if method in _READS else None)
        raw, base = own
        listed, body = list(parameters.values()), self._references.follow(raw.get("requestBody"), base)
        if self._is_swagger or any(location in ("body", "formData") for location, _ in parameters):
            listed, body = swagger.inputs(
                method, listed, sequence(raw.get("consumes") or self._document.get("consumes")), body
            )
        offered = list(mapping(self._response(raw, base)[1].get("content")))
        signature = self._signatures.read(path, listed, body, offered, unchecked.append if method in _READS else None)
        if lost:
            check_pins(self._pins, signature.parameters, lost[0])
        if unchecked:
            # A field inside a parameter is found by that parameter's schema.
            check_pins([pin for pin in self._pins if "." in pin], signature.parameters, unchecked[0])
        report = reporter(self._problems, place)
        for message in (*(f"a parameter is left out: {cause}" for cause in lost), *unchecked):
            report(message)
        return relax_masked_body(signature, self._schemas, is_update=method in ("PATCH", "PUT"))

    def _parameters(
        self, *holders: tuple[dict[str, Any], str], report: Callable[[str], None] | None
    ) -> dict[tuple[str, str], swagger.Located]:
        """By location and name, so that an operation's own replace its path item's.

        Given `report`, one whose `$ref` leads nowhere is reported and left out.
        """
        parameters = {}
        for holder, base in holders:
            if not isinstance(holder.get("parameters") or [], list):
                raise BrokenOperation("`parameters` is not a list")
            for entry in holder.get("parameters") or []:
                try:
                    parameter, parameter_base = self._references.follow(entry, base)
                except BrokenOperation as error:
                    if report is None:
                        raise
                    report(str(error))
                    continue
                if not isinstance(parameter, dict) or not text(parameter.get("in")) or "name" not in parameter:
                    raise BrokenOperation("a parameter has no `name` or no `in`")
                if not parameter["in"].islower():
                    parameter = {**parameter, "in": parameter["in"].lower().replace("formdata", "formData")}
                if postgrest.is_row_filter(entry):
                    parameter = postgrest.row_filter(parameter)
                name = str(parameter["name"])
                identity = parameter["in"], name.lower() if parameter["in"] == "header" else name
                parameters[identity] = parameter, parameter_base
        return parameters

    def _path_names(self, *holders: tuple[dict[str, Any], str]) -> list[str]:
        try:
            return [name for location, name in self._parameters(*holders, report=lambda _: None) if location == "path"]
        except BrokenOperation:
            return []  # Reading the signature reports it.

    def _output(self, raw: dict[str, Any], base: str) -> Output:
        return read_output(*self._response(raw, base), self._references, self._schemas)

    def _response(self, raw: dict[str, Any], base: str) -> tuple[int, dict[str, Any], str]:
        status, response, base = success_response(raw.get("responses"), base, self._references)
        if self._is_swagger:
            response = swagger.response(response, sequence(raw.get("produces") or self._document.get("produces")))
        return status, response, base

    def _server_of(self, raw: dict[str, Any], item: dict[str, Any]) -> tuple[str | None, str]:
        if self._is_swagger and sequence(raw.get("schemes")):
            return self._first_server(swagger.servers({**self._document, "schemes": raw["schemes"]}, self._location))
        holder = next((each for each in (raw, item) if each.get("servers")), None)
        return self._first_server(holder) if holder else self._server

    def _first_server(self, holder: dict[str, Any]) -> tuple[str | None, str]:
        """Its URL, if that is usable, and its path."""
        server = next(iter(sequence(holder.get("servers"))), None)
        return server_url(server, self._location, self._variables), server_path(server, self._variables)
