"""Turning the values that a read gives into the inputs of a write, and binding a tool to those."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import UNSET

from toolcut.common.casing import snake_case
from toolcut.common.marks import holds_mark
from toolcut.common.placeholders import BRACED
from toolcut.conventions.fields import is_id
from toolcut.conventions.inverses import looks_masked
from toolcut.conventions.records import REFERRING_KEYS
from toolcut.conventions.secrets import is_secret_argument
from toolcut.model.operation import Schema, Target, Values
from toolcut.model.result import CallError
from toolcut.model.tool import Argument, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.plans.changes import mask_fields
from toolcut.runtime.plans.differences import is_blank, list_differences, look_up
from toolcut.runtime.plans.inverses.written import NoInverse, Written
from toolcut.schema.replies import schema_at
from toolcut.schema.resolve import properties_of, resolve, types_of, variants

ANY_ID = "<id>"
"""The stand-in for the id of what is not made yet, in a request that is only bound to see whether it can be."""

_PYTHON_TYPES = {"string": str, "integer": int, "number": int}


def find_schema(tool: Tool, target: Target) -> Schema:
    """Empty where nothing is declared."""
    schema = tool.bindings.values_schema
    for key in target:
        schema = properties_of(schema, tool.bindings.definitions).get(key, {})
    return schema


def list_declared(tool: Tool, target: Target) -> dict[str, Schema]:
    """The fields of an object among a tool's inputs that its caller can set."""
    declared = properties_of(find_schema(tool, target), tool.bindings.definitions)
    return {key: schema for key, schema in declared.items() if _find_holder(tool, (*target, key))}


def list_required(tool: Tool, target: Target) -> list[str]:
    return list(resolve(find_schema(tool, target), tool.bindings.definitions).get("required", ()))


def takes_any_field(tool: Tool, target: Target) -> bool:
    schema, definitions = find_schema(tool, target), tool.bindings.definitions
    is_open = not properties_of(schema, definitions) or bool(resolve(schema, definitions).get("additionalProperties"))
    return is_open and _find_holder(tool, (*target, "")) is not None


def holds_secret(key: str, value: Any) -> bool:
    """Whether writing this back might put a mask in place of a secret."""
    if isinstance(value, str) and value and is_secret_argument(key):
        return True
    is_masked = any(holds_mark(text) or looks_masked(text) for text in _list_texts(value))
    return is_masked or (isinstance(value, dict | list) and mask_fields({key: value}) != {key: value})


def convert_value(tool: Tool, target: Target, value: Any, sent: Any = UNSET, shown: Any = UNSET) -> Any:
    """A read's value as an input: a read gives whole users where a write takes their logins.

    `sent` is an input that the API has taken there, and `shown` what the read gave afterwards.
    """
    records = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
    if not records:
        return value
    example = sent[0] if isinstance(sent, list) and sent else sent
    if isinstance(example, dict):
        only_refers = bool(example) and all(map(is_id, example)) and example.keys() <= records[0].keys()
        keys = list(example) if only_refers else None
        return _map_records(value, lambda record: {key: record.get(key) for key in keys}) if keys else value
    key = _find_referring_key(tool, target, records[0], example, shown)
    return _map_records(value, lambda record: record.get(key)) if key else value


def share_inputs(source: Call, tool: Tool, last: Any = UNSET) -> Values:
    """The inputs by which `tool` reaches the same place as `source`. `last` is the value of its last placeholder."""
    assert source.tool.operation and tool.operation
    given = [source.values.get("path", {}).get(name) for name in BRACED.findall(source.tool.operation.path)]
    names = BRACED.findall(tool.operation.path)
    path = dict(zip(names, given, strict=False)) | ({} if last is UNSET else {names[-1]: last})
    values: Values = {"path": path}
    for location in ("query", "header"):
        declared = list_declared(tool, (location,))
        own = source.values.get(location, {}).items()
        values[location] = {key: value for key, value in own if key in declared and not key.lower().startswith("if-")}
    return values


def bind_inputs(written: Written, tool: Tool, values: Values) -> Call:
    """A call that sends exactly these inputs, but for the nulls that the tool leaves out. Raises NoInverse."""
    source = written.call
    try:
        unbound = Call(tool, source.caller, source.credentials, source.owner)
        call = written.executor.binding.bind(unbound, _list_arguments(tool, values), (*source.stand_ins, ANY_ID))
    except CallError as error:
        raise NoInverse(f"{tool.name} does not take what that needs ({error.code})") from None
    for change in list_differences(values, call.values):
        if not (is_blank(change.before) or (change.path[0] == "path" and str(change.before) == str(change.after))):
            raise NoInverse(f"{tool.name} cannot set {change.path[-1]} to its old value")
    return call


def bind_first(written: Written, tools: list[Tool], build: Callable[[Tool], Values]) -> Call:
    """As `bind_inputs`, for the first of `tools` that takes what `build` gives for it."""
    refusals = []
    for tool in tools:
        try:
            return bind_inputs(written, tool, build(tool))
        except NoInverse as refusal:
            refusals.append(refusal)
    raise refusals[0] if refusals else NoInverse("no selected tool reverses it")


def _list_arguments(tool: Tool, values: Values) -> dict[str, Any]:
    arguments = [each for each in tool.bindings.arguments.values() if not (each.is_option or each.spread)]
    in_body = [each.target[1:] for each in arguments if each.target[0] == "body"]
    body, fields = values.get("body"), {target[0] for target in in_body if target}
    is_whole = () in in_body and not (isinstance(body, dict) and body and body.keys() <= fields)
    chosen = [each for each in arguments if each.target[0] != "body" or (each.target == ("body",)) == is_whole]
    found = {each.name: look_up(values, each.target) for each in chosen}
    return {name: value for name, value in found.items() if value is not UNSET}


def _find_holder(tool: Tool, target: Target) -> Argument | None:
    for each in tool.bindings.arguments.values():
        shorter = min(len(each.target), len(target))
        if each.target[:shorter] == target[:shorter] and not each.is_option:
            return each
    return None


def _find_referring_key(tool: Tool, target: Target, record: dict[str, Any], example: Any, shown: Any) -> str | None:
    keys = [key for name in REFERRING_KEYS for key in record if snake_case(key) == name]
    if not is_blank(example):
        for each in shown if isinstance(shown, list) else [shown]:
            if key := next((key for key in keys if isinstance(each, dict) and each.get(key) == example), None):
                return key
    definitions = tool.bindings.definitions
    forms = variants(schema_at(find_schema(tool, target), (), definitions), definitions)
    kinds = {_PYTHON_TYPES.get(kind) for form in forms for kind in types_of(form)}
    fitting = [key for key in keys if type(record[key]) in (kinds if is_blank(example) else {type(example)})]
    return next((key for key in fitting if is_id(key) or not is_id(target[-1])), None)


def _map_records(value: Any, change: Callable[[dict[str, Any]], Any]) -> Any:
    if isinstance(value, list):
        return [change(each) if isinstance(each, dict) else each for each in value]
    return change(value)


def _list_texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _list_texts(each)
    elif isinstance(value, str):
        yield value
