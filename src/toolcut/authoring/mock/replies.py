"""Successful replies: the description's example, or seeded data, made to fit the request."""

from typing import Any

from msgspec.structs import replace

from toolcut.authoring.mock.messages import Data, Exchange, Incoming
from toolcut.authoring.mock.paging import Pager
from toolcut.authoring.sample import Sampler
from toolcut.common import jsontext
from toolcut.common.casing import singular, snake_case
from toolcut.common.jsontext import as_list
from toolcut.conventions.ids import IDS
from toolcut.model.operation import Definitions, Operation, Schema, Values
from toolcut.schema.resolve import properties_of
from toolcut.sources.openapi.bodies import is_json

_DEPTH = 3
_OWN_IDS = (*IDS, "number")
_TEXTUAL = ("text/", "xml", "yaml", "javascript")
_PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8ffff3f0005fe02fe0def46b80000000049454e44ae426082"
)


class Replies:
    def __init__(self, definitions: Definitions, data: Data) -> None:
        self._sampler = Sampler(definitions, "reply")
        self._data = data
        self._pager = Pager(self._sampler, data)

    def reply(self, operation: Operation, values: Values, request: Incoming) -> Exchange:
        output = operation.output
        media_type = output.media_type or ""
        if "*" in media_type:
            media_type = "application/json" if output.schema else "application/octet-stream"
        answer = Exchange(operation.route, max(output.status, 200), b"", values, media_type=media_type)
        if not media_type or output.status in (204, 205):
            return answer
        if not is_json(media_type):
            return replace(answer, data=self._content(operation, media_type))
        data = self._value(operation, values.get("path"))
        paged = self._pager.paged(operation, replace(answer, data=data), values.get("query", {}), request)
        return paged or replace(answer, data=self._echoing(operation, data, values))

    def result(self, operation: Operation, inputs: dict[str, Any], request: Incoming) -> Any:
        """The value of a call in a protocol that puts all its inputs in one object."""
        answer = Exchange(operation.route, 200, self._value(operation, inputs), {"body": inputs})
        paged = self._pager.paged(operation, answer, {}, request)
        return paged.data if paged else self._echoing(operation, answer.data, answer.values)

    def _value(self, operation: Operation, identity: object = None) -> Any:
        """The example, unless it breaks its own schema. The same `identity` gives the same data."""
        schema, example = operation.output.schema, operation.output.example
        if schema is None:
            return {} if example is None else example
        examples = [each for each in (example, *self._sampler.resolved(schema).get("examples", ())) if each is not None]
        if fitting := [each for each in examples[:3] if self._sampler.check(schema).is_valid(each)]:
            return fitting[0]
        seed = self._data.seed, identity or operation.route
        return self._sampler.value(schema or {"type": "object"}, seed=seed, depth=_DEPTH)

    def _echoing(self, operation: Operation, data: Any, values: Values) -> Any:
        """`data` with the id that was asked for and the fields that were written, where its schema allows them."""
        if not isinstance(data, dict) or operation.output.schema is None:
            return data
        body, path = values.get("body"), values.get("path", {})
        known = properties_of(operation.output.schema, self._sampler.definitions)
        given = dict(body) if isinstance(body, dict) else {}
        given |= {key: value for key in data for name, value in path.items() if snake_case(name) == snake_case(key)}
        *_, collection, last = ["", *operation.path.removesuffix(".json").rstrip("/").split("/")]
        name = last.strip("{}")
        if name in path and name not in given:
            kind = snake_case(name).removeprefix(f"{singular(snake_case(collection))}_").rpartition("_")[2]
            given |= {kind: path[name]} if kind in _OWN_IDS else {}
        return {
            **data,
            **{key: value for key, value in given.items() if key in known and self._fits(known[key], value)},
        }

    def _fits(self, schema: Schema, value: Any) -> bool:
        resolved = self._sampler.resolved(schema)
        # In a union of objects, a changed field could leave the rest in the wrong variant.
        if isinstance(value, dict | list) or resolved.get("writeOnly") or "anyOf" in resolved or "oneOf" in resolved:
            forms = resolved.get("anyOf", ())
            return len(forms) == 2 and forms[1] == {"type": "null"} and self._fits(forms[0], value)
        return self._sampler.fits_scalar(resolved, value)

    def _content(self, operation: Operation, media_type: str) -> bytes:
        if isinstance(operation.output.example, str):
            return operation.output.example.encode()
        if "json" in media_type or "event-stream" in media_type:
            data = self._value(operation)
            layout = b"data: %s\n\n" if "event-stream" in media_type else b"%s\n"
            return b"".join(layout % jsontext.encode(each) for each in as_list(data))
        text = self._sampler.value({"type": "string"}, "text", seed=(self._data.seed, operation.route))
        if any(kind in media_type for kind in _TEXTUAL):
            return (f"<reply>{text}</reply>" if "xml" in media_type else str(text)).encode()
        return _PIXEL
