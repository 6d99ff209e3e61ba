"""Reading parameters and forms back into values.

It shares no code with `wire`, so that a mistake in how requests are written cannot cancel out here.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from email.parser import BytesParser
from email.policy import HTTP
from typing import Any
from urllib.parse import unquote, unquote_plus

from toolcut.authoring.sample import Sampler
from toolcut.common import jsontext
from toolcut.model.operation import Body, Parameter, Part, Schema
from toolcut.schema.resolve import properties_of, types_of, union_of, variants

Pairs = list[tuple[str, str]]
"""Decoded names with values that are still encoded, since an encoded comma does not separate items."""

_SEPARATORS = {"spaceDelimited": r"%20|[+ ]", "pipeDelimited": r"%7[cC]|\|", "tabDelimited": r"%09|\t"}
_BRACKETS = re.compile(r"(\[[^\[\]]*\]){1,32}")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,300})(\.\d+)?([eE][+-]?\d{1,2})?")


def pairs_of(text: str, separator: str = "&") -> Pairs:
    pieces = (piece.strip().partition("=") for piece in text.split(separator) if piece.strip())
    return [(unquote_plus(name), value) for name, _, value in pieces]


class Decoder:
    """Gives text the types that its schema asks for. What does not convert stays text, for validation to refuse."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._definitions = sampler.definitions

    def single(self, parameter: Parameter, text: str) -> Any:
        """A path value or a header."""
        decode: Callable[[str], str] = unquote if parameter.location == "path" else str.strip
        if parameter.style == "matrix":
            return self.named(parameter, pairs_of(text.replace("+", "%2B"), ";"), ())
        separator = _SEPARATORS.get(parameter.style, ",")
        if parameter.style == "label":
            text, separator = text.removeprefix("."), r"\." if parameter.explode else ","
        if parameter.media_type:
            return self._in_media_type(decode(text), parameter.schema, parameter.media_type)
        return self._split(text, separator, parameter.explode, parameter.schema, decode)

    def named(self, parameter: Parameter, pairs: Pairs, others: Collection[str]) -> Any:
        """One parameter's value among `pairs`, or None. `others` are the names that belong to other parameters."""
        name, schema = parameter.name, parameter.schema
        own = [value for key, value in pairs if key == name]
        if not own:
            return self._spread(parameter, pairs, others)
        if parameter.media_type:
            return self._in_media_type(unquote_plus(own[-1]), schema, parameter.media_type)
        if len(own) > 1:
            return self.typed(list(map(unquote_plus, own)), schema)
        if parameter.explode:
            return self.typed(unquote_plus(own[0]), schema)
        return self._split(own[0], _SEPARATORS.get(parameter.style, ","), False, schema, unquote_plus)

    def _spread(self, parameter: Parameter, pairs: Pairs, others: Collection[str]) -> Any:
        """A value that has no pair of its own name: one in brackets, or an object whose keys are pairs."""
        schema = parameter.schema
        pairs = [(key, value) for key, value in pairs if key not in others]
        if tree := _bracketed(parameter.name.removesuffix("[]"), pairs):
            return self.typed(tree, schema)
        if "object" not in self._kinds(schema) or not parameter.explode or parameter.style == "deepObject":
            return None
        pairs = [(key, value) for key, value in pairs if key.partition("[")[0] not in others]
        known = properties_of(schema, self._definitions)
        if known and not any(form.get("additionalProperties") for form in variants(schema, self._definitions)):
            pairs = [(key, value) for key, value in pairs if key in known or key.partition("[")[0] in known]
        return self.form(Body(schema), pairs) or None

    def form(self, body: Body, pairs: Pairs) -> dict[str, Any]:
        known = properties_of(body.schema, self._definitions)
        stems = {name.removesuffix("[]"): name for name in known}
        sent = [key if key in known else stems.get(key.partition("[")[0], key.partition("[")[0]) for key, _ in pairs]
        values = {}
        for name in dict.fromkeys(sent):
            part = body.parts.get(name, Part())
            as_json = part.media_type if part.style is None and "json" in (part.media_type or "") else None
            schema = self._child(body.schema, known, name)
            field = Parameter(
                name, "query", schema, style=part.style or "form", explode=part.explode, media_type=as_json
            )
            own = [pair for pair, owner in zip(pairs, sent, strict=True) if owner == name]
            values[name] = self.named(field, own, ())
        return values

    def multipart(self, body: Body, content_type: str, content: bytes) -> dict[str, Any]:
        """Raises ValueError."""
        message = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode() + content)
        if not message.get_boundary() or f"--{message.get_boundary()}--".encode() not in content:
            raise ValueError("it is not whole multipart data")
        known = properties_of(body.schema, self._definitions)
        found: dict[str, list[Any]] = {}
        for part in message.iter_parts():
            name, payload = str(part.get_param("name", header="content-disposition")), part.get_payload(decode=True)
            text = payload.decode(errors="replace") if isinstance(payload, bytes) else ""
            is_file = name in body.files
            found.setdefault(name, []).append(
                {"filename": part.get_filename() or "", "content": text} if is_file else text
            )
        values = {}
        for name, items in found.items():
            schema, rules = self._child(body.schema, known, name), body.parts.get(name, Part())
            if name in body.files:
                values[name] = items if "array" in self._kinds(schema) else items[-1]
            elif len(items) == 1 and not rules.explode:
                values[name] = self._split(items[0], _SEPARATORS.get(rules.style or "", ","), False, schema, str)
            else:
                values[name] = self.typed(items[0] if len(items) == 1 else items, schema)
        return values

    def typed(self, raw: Any, schema: Schema, depth: int = 0) -> Any:
        """`raw` is text, or a list or an object of texts."""
        if not isinstance(raw, dict | list):
            return self._typed_text(raw, schema, depth)
        kinds = self._kinds(schema)
        if isinstance(raw, dict) and all(map(str.isdecimal, raw)) and ("array" in kinds or not kinds):
            raw = list(raw.values())
        if isinstance(raw, dict):
            known = properties_of(schema, self._definitions)
            return {key: self.typed(child, self._child(schema, known, key)) for key, child in raw.items()}
        item_schema = self._item_schema(schema)
        return [self.typed(item, item_schema) for item in raw]

    def _typed_text(self, text: str, schema: Schema, depth: int) -> Any:
        readings = _readings(text)
        for form in variants(schema, self._definitions):
            takes_scalar = set(types_of(form) or ["string"]) - {"array", "object"}
            for reading in readings:
                if takes_scalar and not isinstance(reading, dict | list) and self._sampler.fits_scalar(form, reading):
                    return reading
        kinds, parsed = self._kinds(schema), readings[-1]
        if (isinstance(parsed, dict) and "object" in kinds) or (isinstance(parsed, list) and "array" in kinds):
            return parsed
        if "array" in kinds and depth < 8:
            return [self.typed(text, self._item_schema(schema), depth + 1)] if text else []
        if not text and "object" in kinds:
            return {}
        return text if "string" in kinds else parsed

    def _item_schema(self, schema: Schema) -> Schema:
        forms = variants(schema, self._definitions)
        return union_of([form.get("items", {}) for form in forms if "array" in types_of(form)])

    def _split(self, text: str, separator: str, explode: bool, schema: Schema, decode: Callable[[str], str]) -> Any:
        kinds, pieces = self._kinds(schema), re.split(separator, text)
        if "array" in kinds and (len(pieces) > 1 or kinds <= {"array", "null"}):
            return self.typed([decode(piece) for piece in pieces if text], schema)
        if "object" in kinds and (len(pieces) > 1 or explode):
            pieces = [half for piece in pieces for half in piece.split("=", 1)] if explode else pieces
            if len(pieces) % 2 == 0:
                return self.typed(dict(zip(map(decode, pieces[::2]), map(decode, pieces[1::2]), strict=True)), schema)
        return self.typed(decode(text), schema)

    def _in_media_type(self, text: str, schema: Schema, media_type: str) -> Any:
        if "json" in media_type:
            with suppress(ValueError, RecursionError):
                return jsontext.decode(text)
        return self.typed(text, schema)

    def _kinds(self, schema: Schema) -> set[str]:
        return {kind for form in variants(schema, self._definitions) for kind in types_of(form)}

    def _child(self, schema: Schema, known: dict[str, Schema], name: str) -> Schema:
        if name in known:
            return known[name]
        extras = (form.get("additionalProperties") for form in variants(schema, self._definitions))
        return next(filter(None, extras), {})


def _readings(text: str) -> list[Any]:
    """What `text` could stand for: itself, then any other JSON value."""
    if not text:
        return [text, None]
    if text in ("true", "false") or _NUMBER.fullmatch(text) or text[0] in "[{":
        with suppress(ValueError, RecursionError):
            return [text, jsontext.decode(text)]
    return [text]


def _bracketed(stem: str, pairs: Pairs) -> dict[str, Any]:
    """`stem[a][0]=x` as nested objects. `[]` takes the next number."""
    tree: dict[str, Any] = {}
    for key, value in pairs:
        if key.startswith(stem) and _BRACKETS.fullmatch(key, len(stem)):
            *way, last = key[len(stem) + 1 : -1].split("][")
            holder = tree
            for step in way:
                if not isinstance(holder.get(step or "0"), dict):
                    holder[step or "0"] = {}
                holder = holder[step or "0"]
            holder[last or str(len(holder))] = unquote_plus(value)
    return tree
