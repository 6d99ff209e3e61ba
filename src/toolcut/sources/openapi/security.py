"""Security schemes, and which of them an operation asks for."""

from collections.abc import Callable
from typing import Any

from toolcut.common.errors import BrokenOperation
from toolcut.model.operation import Scheme
from toolcut.sources.openapi import swagger
from toolcut.sources.openapi.shapes import mapping, text
from toolcut.sources.references import References

PREFIX_EXTENSION = "x-toolcut-prefix"
"""On an `apiKey` scheme, what is sent before the key."""


class Security:
    """A description's schemes by name. One that a requirement names by its URI is added when that is read."""

    def __init__(self, document: dict[str, Any], references: References, report: Callable[[str], None]) -> None:
        self._references = references
        self._report = report
        self.schemes: dict[str, Scheme] = {}
        self._names: dict[int, str] = {}
        """By the identity of each scheme's node."""
        declared, base = self._declared(document)
        self._declared_names = set(declared)
        for name, raw in declared.items():
            self._add(name, raw, base)

    def read_requirements(self, raw: Any, base: str) -> tuple[tuple[str, ...], ...] | None:
        if not isinstance(raw, list):
            return None
        return tuple(tuple(self._name_of(key, base) for key in keys) for keys in raw if isinstance(keys, dict))

    def _declared(self, document: dict[str, Any]) -> tuple[dict[str, Any], str]:
        declared, base = document.get("securityDefinitions"), self._references.location
        try:
            if not declared:
                components, base = self._references.follow(document.get("components"), base)
                declared = mapping(components).get("securitySchemes")
            declared, base = self._references.follow(declared, base)
        except BrokenOperation as error:
            self._report(f"the security schemes cannot be used: {error}")
            return {}, base
        return mapping(declared), base

    def _add(self, name: str, raw: Any, base: str) -> None:
        try:
            node = self._references.follow(raw, base)[0]
            self.schemes[name] = _scheme(name, mapping(node))
            self._names.setdefault(id(node), name)
        except BrokenOperation as error:
            self._report(f"the security scheme '{name}' cannot be used: {error}")

    def _name_of(self, key: str, base: str) -> str:
        """Since OpenAPI 3.2, a key that is no scheme's name is the URI of one."""
        if key in self._declared_names or not {"#", "/"} & set(key):
            return key
        try:
            node = self._references.follow({"$ref": key}, base)[0]
        except BrokenOperation as error:
            self._report(f"the security scheme '{key}' cannot be used: {error}")
            return key
        if id(node) not in self._names:
            last_part = key.rpartition("/")[2]
            self._add(key if last_part in self.schemes else last_part, node, base)
        return self._names.get(id(node), key)


def _scheme(name: str, raw: dict[str, Any]) -> Scheme:
    raw = swagger.security_scheme(raw)
    kind, description = text(raw.get("type")).lower(), text(raw.get("description"))
    http_scheme = text(raw.get("scheme")).lower()
    if kind == "apikey" and raw.get("in") in ("header", "query", "cookie") and text(raw.get("name")):
        return Scheme(name, "key", raw["in"], raw["name"], text(raw.get(PREFIX_EXTENSION)), description)
    if kind == "http" and http_scheme == "basic":
        return Scheme(name, "basic", prefix="Basic ", description=description)
    if kind == "http" and http_scheme not in ("", "digest", "negotiate", "ntlm"):
        return Scheme(name, "bearer", prefix=f"{http_scheme.capitalize()} ", description=description)
    if kind in ("oauth2", "openidconnect"):
        discovery = text(raw.get("openIdConnectUrl") or raw.get("oauth2MetadataUrl"))
        flows = {**mapping(raw.get("flows")), **({"discovery": discovery} if discovery else {})}
        return Scheme(name, "oauth2", prefix="Bearer ", description=description, flows=flows)
    if kind == "mutualtls":
        return Scheme(name, "certificate", description=description)
    raise BrokenOperation(f"its type '{f'{kind} {http_scheme}'.strip()}' is incomplete or not supported")
