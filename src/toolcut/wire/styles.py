"""OpenAPI's parameter styles: how a value is written in a path, a query, a header or a cookie."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any
from urllib.parse import quote, unquote_plus

from toolcut.common.jsontext import as_list, dumps
from toolcut.conventions.notation import regex
from toolcut.model.operation import Parameter

_DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "tabDelimited": "%09"}
# `allowReserved` spares everything but the characters that would end the value.
_RESERVED_IN_VALUE = ":/?@!$'()*,;="
_RESERVED_IN_SEGMENT = ":@!$&'()*+,;="
_NEEDS_NO_CARE = regex(r"[A-Za-z0-9_-]+")
_TWICE_ESCAPED = regex(r"%25(?=[0-9A-Fa-f]{2})")
_UNSAFE_IN_HEADER = regex(r"[\x00-\x08\x0a-\x1f\x7f\x85\u2028\u2029]")
_COOKIE_SAFE = "!#$&'()*+-./:<=>?@[]^_`{|}~"
HEADER_NAME = regex(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
TRESPASS = "must not hold the key '{}', which is another input"


def text_of(value: Any) -> str:
    """A scalar in JSON's spelling, without quotes or an exponent; anything else as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | Decimal):
        return format(Decimal(str(value)), "f")
    return "" if value is None else dumps(value)


def escape(value: Any) -> str:
    return quote(text_of(value), safe="")


def _escape_in_segment(value: Any) -> str:
    return quote(text_of(value), safe=_RESERVED_IN_SEGMENT)


def _escape_unreserved(value: Any) -> str:
    """What is percent-encoded already stays as it is."""
    return _TWICE_ESCAPED.sub("%", quote(text_of(value), safe=_RESERVED_IN_VALUE))


def _check_segment(parameter: Parameter, value: Any) -> None:
    leaves = list(value.values()) if isinstance(value, dict) else as_list(value)
    if not leaves or any(not text_of(leaf).strip() for leaf in leaves):
        is_tree = parameter.name.lower().endswith("path") and not parameter.allow_reserved
        raise ValueError("must not be empty; the top of a tree may be '/'" if is_tree else "must not be empty")
    if any(piece.partition(";")[0] in (".", "..") for leaf in leaves for piece in re.split(r"[/\\]", text_of(leaf))):
        raise ValueError("must not be or hold a dot segment ('.' or '..')")


def path_text(parameter: Parameter, value: Any) -> str:
    """Raises ValueError for a value that would lead to another route."""
    if parameter.media_type:
        value = _in_media_type(parameter, value)
    elif parameter.style == "simple" and type(value) in (int, str) and _NEEDS_NO_CARE.fullmatch(str(value)):
        return str(value)
    _check_segment(parameter, value)
    if parameter.allow_reserved and isinstance(value, str):
        if "" in value.split("/"):
            raise ValueError("must not hold an empty segment")
        return quote(value, safe="/" + (_RESERVED_IN_SEGMENT if parameter.reserved_in_segment else ""))
    # A `%` is escaped even here, since `%2E%2E` or `%2F` could lead to another route.
    write = _escape_in_segment if parameter.reserved_in_segment else escape
    if parameter.style == "matrix":
        return "".join(f";{pair}" for pair in _pairs(parameter.name, value, "form", parameter.explode, write))
    if parameter.style == "label":
        return "." + _joined(value, "." if parameter.explode else ",", parameter.explode, write)
    return _joined(value, _DELIMITERS.get(parameter.style, ","), parameter.explode, write)


def query_pairs(parameter: Parameter, value: Any) -> list[str]:
    """Encoded `name=value` pairs."""
    if parameter.media_type:
        value = _in_media_type(parameter, value)
    write = _escape_unreserved if parameter.allow_reserved else escape
    return _pairs(parameter.name, value, parameter.style, parameter.explode, write)


def form_pairs(name: str, value: Any, style: str | None, explode: bool) -> list[str]:
    """One property of a form. With no declared style, nested values take brackets, as most servers read them."""
    return _pairs(name, value, style or ("deepObject" if isinstance(value, dict) else "form"), explode, escape)


def name_of(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def trespass(pairs: list[str], own: str, declared: Iterable[str]) -> str | None:
    """An exploded object names its own pairs, and must not use that to set an input that may be pinned."""
    others = {name.casefold() for name in declared if name and name not in (own, own.partition("[")[0])}
    names = map(name_of, pairs)
    return next((name for name in names if others & {name.casefold(), name.casefold().partition("[")[0]}), None)


def header_text(parameter: Parameter, value: Any) -> str:
    if parameter.media_type:
        value = _in_media_type(parameter, value)
    delimiter = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}.get(parameter.style, ",")
    return checked_header(_joined(value, delimiter, parameter.explode, text_of))


def checked_header(text: str) -> str:
    if _UNSAFE_IN_HEADER.search(text):
        raise ValueError("must not hold a line break or a control character")
    return text


def cookie_pairs(parameter: Parameter, value: Any) -> list[str]:
    if parameter.media_type:
        value = _in_media_type(parameter, value)
    safe = _COOKIE_SAFE + "%" if parameter.style == "cookie" else ""
    return _pairs(parameter.name, value, "form", parameter.explode, lambda leaf: quote(text_of(leaf), safe=safe))


def _in_media_type(parameter: Parameter, value: Any) -> str:
    return dumps(value) if "json" in (parameter.media_type or "") else text_of(value)


def _joined(value: Any, delimiter: str, explode: bool, write: Callable[[Any], str]) -> str:
    if isinstance(value, list):
        # Swagger 2 allows lists of lists, whose inner ones are comma-separated by default.
        return delimiter.join(_joined(item, ",", False, write) if type(item) is list else write(item) for item in value)
    if isinstance(value, dict):
        between = "=" if explode else delimiter
        return delimiter.join(f"{write(key)}{between}{write(child)}" for key, child in value.items())
    return write(value)


def _pairs(name: str, value: Any, style: str, explode: bool, write: Callable[[Any], str]) -> list[str]:
    key = quote(name, safe="$")
    if not isinstance(value, list | dict):
        return [f"{key}={write(value)}"]
    if style == "deepObject" or (explode and isinstance(value, list) and any(map(_is_nested, value))):
        return list(_bracketed(key.removesuffix("%5B%5D"), value, write))
    if not explode:
        return [f"{key}={_joined(value, _DELIMITERS.get(style, ','), False, write)}"] if value else []
    if isinstance(value, list):
        return [f"{key}={write(item)}" for item in value]
    return [pair for child, inner in value.items() for pair in form_pairs(child, inner, None, True)]


def _bracketed(key: str, value: Any, write: Callable[[Any], str]) -> Iterator[str]:
    if not _is_nested(value):
        yield f"{key}={write(value)}"
    elif value == []:
        # An empty value tells such servers to clear a field. That is what an empty list means, but not an empty object.
        yield f"{key}="
    elif isinstance(value, dict):
        for name, child in value.items():
            yield from _bracketed(f"{key}%5B{escape(name)}%5D", child, write)
    else:
        indexed = any(map(_is_nested, value))
        for index, item in enumerate(value):
            yield from _bracketed(f"{key}%5B{index if indexed else ''}%5D", item, write)


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)
