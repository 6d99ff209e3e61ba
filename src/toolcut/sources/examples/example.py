"""One saved request with its replies, whatever it was saved in."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote_plus

from toolcut.common import jsontext
from toolcut.conventions.credentials import may_be_credential
from toolcut.model.message import media_type_of

JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
USUAL_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "QUERY")
METHOD = re.compile(r"[A-Z][A-Z_-]*")

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+", re.ASCII)
_PARAMETER = re.compile(r'; *([\w-]+)=([\w.+/:-]+|"[ !#-z]*") *(?=;|$)', re.ASCII)
_PART = re.compile(r'(?im)^content-disposition: *form-data; *name="([^"]+)"(; *filename)?')
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_NOT_JSON = re.compile(rf"({_STRING})|(\{{\{{[^{{}}\"]*\}}\}}|<\w+>)|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])", re.DOTALL)


class Field(NamedTuple):
    """A query parameter, a header or a form's field. `value` is empty when the example does not give it."""

    name: str
    value: str = ""
    description: str = ""
    is_file: bool = False
    is_sent: bool = True
    """False for one that is listed but switched off."""


class Content(NamedTuple):
    """A body: `data` is parsed JSON, and `fields` are a form's."""

    media_type: str
    data: Any = None
    fields: tuple[Field, ...] = ()
    parameters: str = ""
    """Those of its media type, such as `;odata=verbose`."""


class Credential(NamedTuple):
    """Where a request carries a secret. `prefix` is the word before it in an Authorization header."""

    location: str
    name: str
    prefix: str = ""
    is_for_every_host: bool = False
    """Whether its author set it up once for all requests. Otherwise each host has its own."""
    scheme: str = ""
    """Its name, where that does not follow from its place. The user then gives the secret without the prefix."""


@dataclass(kw_only=True)
class Example:
    method: str
    server: str
    """A base URL, which may hold `{variables}`."""
    path: str
    """With `{name}` where the example says that a value goes. Other ids are still as they were sent."""
    query: list[Field] = field(default_factory=list)
    headers: list[Field] = field(default_factory=list)
    path_fields: list[Field] = field(default_factory=list)
    body: Content | None = None
    replies: list[tuple[int, Content | None]] = field(default_factory=list)
    """The successful ones, with their statuses."""
    credentials: list[Credential] = field(default_factory=list)
    """Those that are stated apart from the headers and the query."""
    is_anonymous: bool = False
    """Whether its author said that it has no credential but those in its headers and query."""
    name: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()


def add_operation(path_item: dict[str, Any], method: str, operation: dict[str, Any]) -> None:
    """Put an operation where OpenAPI has those of its method."""
    if method in USUAL_METHODS:
        path_item[method.lower()] = operation
    else:
        path_item.setdefault("additionalOperations", {})[method] = operation


def read_query(query: str) -> list[Field]:
    pairs = (pair.partition("=") for pair in query.split("&"))
    return [Field(unquote_plus(name), unquote_plus(value)) for name, _, value in pairs if name]


def header_value(headers: list[Field], name: str) -> str:
    return next((each.value for each in headers if each.name.lower() == name and each.is_sent), "")


def media_type_in(header: str) -> str:
    """Without its parameters, and empty unless it is well formed."""
    found = _MEDIA_TYPE.fullmatch(media_type_of(header))
    return found[0] if found else ""


def parameters_in(header: str) -> str:
    """The parameters of a media type that hold for every request, as they were written: `; version=2`."""
    # A boundary and a weight belong to one request, and JSON is always written in UTF-8.
    is_json = "json" in media_type_in(header)
    kept = []
    for match in _PARAMETER.finditer(header):
        name, value = match[1].lower(), match[2].strip('"').lower()
        is_other_charset = is_json and name == "charset" and value != "utf-8"
        if name not in ("boundary", "q") and not is_other_charset and not may_be_credential(name):
            kept.append(match[0].rstrip())
    return "".join(kept)


def with_parameters(body: Content | None, content_type: str) -> Content | None:
    """A request's body with the parameters of its Content-Type, which may pick a version or a dialect."""
    if body is None or body.media_type == MULTIPART or body.media_type != media_type_in(content_type):
        return body
    return body._replace(parameters=parameters_in(content_type))


def read_content(text: str, content_type: str) -> Content:
    """A body from its text. One with no stated type is JSON if it starts as JSON does."""
    media_type = media_type_in(content_type)
    starts_as_json = text.lstrip()[:1] in ("{", "[")
    if "json" in media_type or (starts_as_json and media_type in ("", FORM)):
        return Content(media_type if "json" in media_type else JSON, _parse_loosely(text))
    if media_type == FORM:
        return Content(FORM, fields=tuple(read_query(text) if "=" in text else ()))
    if media_type == MULTIPART:
        return Content(MULTIPART, fields=tuple(Field(name, is_file=bool(file)) for name, file in _PART.findall(text)))
    return Content(media_type or "text/plain")


def _parse_loosely(text: str) -> Any:
    """JSON as it is typed into an example, with comments, a last comma or a bare `{{variable}}`. None if unreadable."""
    with suppress(ValueError, RecursionError):
        return jsontext.decode(text)
    text = _NOT_JSON.sub(lambda match: match[1] or ("null" if match[2] else ""), text)
    with suppress(ValueError, RecursionError):
        return jsontext.decode(_LAST_COMMA.sub(lambda match: match[1] or "", text))
    return None
