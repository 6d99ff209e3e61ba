"""Comparing what a tool was given with what the mock read, and a reply with its schema."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import UNSET

from toolcut.authoring.roundtrip.arguments import value_at
from toolcut.common.jsontext import dumps
from toolcut.model.message import Reply
from toolcut.model.operation import Api, Operation, Values
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.schema.resolve import json_type, resolve, types_of
from toolcut.schema.validate import leaf_errors, validator
from toolcut.wire.protocols import codec_for

_MOST_FAULTS, _LONGEST_VALUE = 5, 80


def changed_on_the_way(tool: Tool, arguments: dict[str, Any], received: Values) -> Iterator[str]:
    """Each argument that the server did not read as it was given."""
    body = tool.operation.signature.body if tool.operation else None
    for name, given in arguments.items():
        argument = tool.bindings.arguments.get(name)
        if argument is None or argument.to_wire or argument.is_option:
            continue
        read = value_at(received, argument.target)
        if body and argument.target[0] == "body" and body.kind == "binary" and isinstance(given, dict):
            given = {key: given[key] for key in given.keys() & {"content"}}
        is_json = bool(body and argument.target[0] == "body" and body.kind == "json")
        if not _arrived(given, read, is_json):
            arrival = "did not arrive" if read is UNSET else f"arrived as {dumps(read)[:_LONGEST_VALUE]}"
            yield f"{name} was {dumps(given)[:_LONGEST_VALUE]} but {arrival}"


def _arrived(given: Any, read: Any, is_json: bool) -> bool:
    """Outside JSON, text is all there is: 5 and "5" are the same, and so are an empty value and none."""
    if not is_json and _is_empty(given):
        return _is_empty(read)
    if isinstance(given, dict):
        return isinstance(read, dict) and all(_arrived(v, read.get(k, UNSET), is_json) for k, v in given.items())
    if not is_json and isinstance(given, list) != isinstance(read, list):
        given, read = (each if isinstance(each, list) else [each] for each in (given, read))
    if isinstance(given, list):
        is_as_long = isinstance(read, list) and len(read) == len(given)
        return is_as_long and all(_arrived(mine, theirs, is_json) for mine, theirs in zip(given, read, strict=True))
    if read is UNSET or is_json:
        return bool(read == given) and isinstance(read, bool) == isinstance(given, bool)
    return bool(read == given) or _as_text(read) == _as_text(given)


def _is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_empty, value.values() if isinstance(value, dict) else value))
    return value in (UNSET, None, "")


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)


class ReplyChecker:
    """Checks the replies of one API with one validator, since they share most of their schemas."""

    def __init__(self, api: Api, operations: Iterable[Operation]) -> None:
        # Swagger 2.0 has no standard way to allow null, so a null field is not held against it.
        self._allows_null = isinstance(api.document, dict) and "swagger" in api.document
        described = [each for each in dict.fromkeys(operations) if each.output.schema]
        self._keys = {operation: str(index) for index, operation in enumerate(described)}
        schemas = {key: operation.output.schema for operation, key in self._keys.items()}
        self._check = validator({"properties": schemas}, described[0].definitions if described else {}, "reply")

    def faults(self, operation: Operation, reply: Reply) -> list[str]:
        """No value is quoted, since a real reply may hold secrets."""
        output = operation.output
        if operation not in self._keys or reply.status != output.status or operation.method == "HEAD":
            return []
        try:
            payload = codec_for(operation.protocol).decode(operation, reply)
        except CallError:
            return []
        if payload.kind != "json":
            # Descriptions often give a file or plain text the API's usual JSON media type.
            kinds = types_of(resolve(output.schema or {}, operation.definitions))
            is_promised = "json" in (output.media_type or "") and kinds in (["object"], ["array"])
            is_wrong = (
                is_promised
                and reply.status not in (204, 205)
                and not reply.media_type.endswith(("ndjson", "jsonl", "seq"))
            )
            return [f"the reply is {payload.kind}, not JSON"] if is_wrong else []
        lines: dict[str, None] = {}
        for error in leaf_errors(self._check, {self._keys[operation]: payload.data}):
            if self._allows_null and error.instance is None and len(error.instance_path) > 1:
                continue
            place = "".join("[]" if isinstance(key, int) else f".{key}" for key in error.instance_path[1:])
            lines[f"reply{place} {_broken_rule(error)}"] = None
            if len(lines) == _MOST_FAULTS:
                break
        return list(lines)


def _broken_rule(error: Any) -> str:
    kind = error.kind
    if kind.name == "type":
        return f"is {json_type(error.instance)}, not {' or '.join(kind.types)}"
    if kind.name == "required":
        return f"lacks {kind.property}"
    if kind.name == "additionalProperties":
        return f"has undeclared {', '.join(kind.unexpected[:_MOST_FAULTS])}"
    return f"breaks its schema's `{kind.name}`"
