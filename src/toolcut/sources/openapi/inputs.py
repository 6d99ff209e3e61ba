"""An operation's parameters, as a Signature."""

from collections.abc import Callable, Mapping
from typing import Any

from toolcut.common.casing import letters
from toolcut.common.errors import BrokenOperation
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.conventions.credentials import is_credential
from toolcut.conventions.ids import IDEMPOTENCY_HEADER
from toolcut.model.operation import Parameter, Scheme, Signature
from toolcut.sources.openapi.bodies import is_json, read_body
from toolcut.sources.openapi.paths import fixed_query
from toolcut.sources.openapi.shapes import mapping, text
from toolcut.sources.openapi.swagger import Located
from toolcut.sources.references import References
from toolcut.sources.schemas import Schemas
from toolcut.wire.styles import HEADER_NAME

_DEFAULT_STYLES = {"path": "simple", "header": "simple", "query": "form", "cookie": "form", "querystring": "form"}
# The transport sets these; as arguments they could break the request or move it to another host or method.
_NOT_INPUTS = frozenset(
    {"accept", "contenttype", "contentlength", "host", "transferencoding", "connection", "acceptencoding"}
    | {"xhttpmethodoverride", "xhttpmethod", "xmethodoverride"}
)
_PREFER_JSON = "application/json, */*;q=0.5"


class SignatureReader:
    """Reads the inputs of one description's operations. `version` is that of OpenAPI."""

    def __init__(self, references: References, schemas: Schemas, schemes: Mapping[str, Scheme], version: str) -> None:
        self._references = references
        self._schemas = schemas
        self._schemes = schemes
        self._version = version
        # Operations share parameters. Holding the original keeps its id from being reused.
        self._known: dict[int, tuple[dict[str, Any], Parameter]] = {}

    def read(
        self,
        path: str,
        declared: list[Located],
        body: Located,
        offered: list[str],
        report: Callable[[str], None] | None,
    ) -> Signature:
        """`offered` are the reply's media types. Given `report`, a parameter with a lost schema takes any value."""
        by_place = {(scheme.location, scheme.field.lower()): scheme for scheme in self._schemes.values()}
        placeholders, in_key = PLACEHOLDER.findall(path), fixed_query(path)
        parameters: list[Parameter] = []
        credentials: list[Scheme] = []
        idempotency_header = None
        for raw, base in declared:
            name, location = str(raw["name"]), raw["in"]
            if location not in _DEFAULT_STYLES:
                raise BrokenOperation(f"the parameter '{name}' is in '{location}', which is no location")
            if not _is_input(name, location, placeholders):
                continue
            if location == "query" and in_key.get(name):
                # The path key gives the value, which picks the operation; or it has a placeholder that this fills.
                if (placeholder := PLACEHOLDER.fullmatch(in_key[name])) is None:
                    continue
                placeholders = [each for each in placeholders if each != placeholder[1]]
            if location == "header" and IDEMPOTENCY_HEADER.fullmatch(letters(name)):
                idempotency_header = name
            elif (location, name.lower()) in by_place:
                credentials.append(by_place[location, name.lower()])
            elif location != "path" and is_credential(name, text(raw.get("description"))):
                credentials.append(Scheme(name, "key", location, name))
            else:
                parameters.append(self._parameter(raw, base, report))
        parameters += _undescribed_parameters(placeholders, parameters)
        return Signature(
            tuple(parameters),
            read_body(*body, self._references, self._schemas, untyped_is_file=self._version >= "3.1"),
            tuple(credentials),
            idempotency_header,
            _accept(offered),
        )

    def _parameter(self, raw: dict[str, Any], base: str, report: Callable[[str], None] | None) -> Parameter:
        if known := self._known.get(id(raw)):
            return known[1]
        location, is_checked = raw["in"], True
        media_type = next(iter(mapping(raw.get("content"))), None)
        try:
            holder, base = self._references.follow(raw["content"][media_type], base) if media_type else (raw, base)
            schema = self._schemas.convert(mapping(holder).get("schema") or {"type": raw.get("type")}, base)
        except BrokenOperation as error:
            if report is None:
                raise
            report(f"the parameter '{raw['name']}' is not checked: {error}")
            schema, is_checked = {}, False
        if "example" in raw and "examples" not in schema:
            schema = {**schema, "examples": [raw["example"]]}
        style = text(raw.get("style")) or _DEFAULT_STYLES[location]
        allows_reserved = raw.get("allowReserved") is True
        parameter = Parameter(
            name=str(raw["name"]),
            location=location,
            schema={**schema, "deprecated": True} if raw.get("deprecated") is True else schema,
            required=location == "path" or raw.get("required") in (True, "true"),
            description=text(raw.get("description")),
            style=style,
            explode=raw["explode"] if isinstance(raw.get("explode"), bool) else style in ("form", "cookie"),
            allow_reserved=allows_reserved and location == "query",
            media_type=media_type,
            reserved_in_segment=allows_reserved and location == "path" and self._version >= "3.2",
        )
        if is_checked:  # Otherwise each operation has to report it, or refuse it.
            self._known[id(raw)] = raw, parameter
        return parameter


def _is_input(name: str, location: str, placeholders: list[str]) -> bool:
    if location == "path":
        return name in placeholders
    if location == "header":
        return letters(name) not in _NOT_INPUTS and bool(HEADER_NAME.fullmatch(name))
    return bool(name)


def _undescribed_parameters(placeholders: list[str], parameters: list[Parameter]) -> list[Parameter]:
    described = {parameter.name for parameter in parameters if parameter.location == "path"}
    names = [name for name in dict.fromkeys(placeholders) if name not in described]
    return [Parameter(name, "path", {"type": "string"}, True, style="simple") for name in names]


def _accept(offered: list[str]) -> str:
    usable = [each for each in offered if each.isascii() and each.isprintable() and each not in ("*/*", "")]
    preferred = "application/json" if "application/json" in usable else next(filter(is_json, usable), None)
    if preferred:
        return preferred
    return f"{', '.join(usable)}, */*;q=0.5" if usable else _PREFER_JSON
