"""Security schemes, and which of them an operation asks for."""

from collections.abc import Callable
from typing import Any

from toolcut.common.errors import BrokenOperation
from toolcut.model.operation import Scheme
from toolcut.sources.openapi import swagger
from toolcut.sources.openapi.shapes import mapping, text
from toolcut.sources.references import References


def read_schemes(document: dict[str, Any], references: References, report: Callable[[str], None]) -> dict[str, Scheme]:
    declared = document.get("securityDefinitions") or mapping(document.get("components")).get("securitySchemes")
    schemes = {}
    for name, raw in mapping(declared).items():
        try:
            schemes[name] = _scheme(name, mapping(references.follow(raw, references.location)[0]))
        except BrokenOperation as error:
            report(f"the security scheme '{name}' cannot be used: {error}")
    return schemes


def read_requirements(raw: Any) -> tuple[tuple[str, ...], ...] | None:
    return tuple(tuple(names) for names in raw if isinstance(names, dict)) if isinstance(raw, list) else None


def _scheme(name: str, raw: dict[str, Any]) -> Scheme:
    raw = swagger.security_scheme(raw)
    kind, description = text(raw.get("type")).lower(), text(raw.get("description"))
    http_scheme = text(raw.get("scheme")).lower()
    if kind == "apikey" and raw.get("in") in ("header", "query", "cookie") and text(raw.get("name")):
        return Scheme(name, "key", raw["in"], raw["name"], description=description)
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
