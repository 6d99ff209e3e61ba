"""Telling "leave alone" from "set to null" on a host that makes the model fill every key.

There, null is the model's only way to leave a key out. So a tool that could send a null gains the argument
`clear_fields`. Its presence in a call says that nulls mean omitted, and its value names the fields to send as null.
The call itself carries the convention, so one toolset serves strict and other hosts at once.
"""

import copy
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from toolcut.common.errors import did_you_mean
from toolcut.model.operation import Schema
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.schema.dialects import noted
from toolcut.schema.resolve import allows_null, as_one_object, types_of, variants

CLEAR = "clear_fields"
_EACH_ITEM = "[]"
_ABOUT_TOP_LEVEL = "Fields to erase. A null argument erases nothing."
_ABOUT_CLEAR = "Fields to erase. With this argument, any null leaves its field alone."
_ABOUT_NOTHING_TO_CLEAR = "Leave it empty. With this argument, any null leaves its field out."


def with_clear_fields(tool: Tool, *, is_filled: bool, only_top_level: bool = False) -> Schema:
    """The tool's input schema, with `clear_fields` if it has a field that can be cleared.

    `is_filled` says that the model is known to fill every key; otherwise the host may or may not make it.
    """
    schema = tool.input_schema
    paths = _clearable(tool, only_top_level=only_top_level)
    marker = _marker(tool)
    if not paths:
        if only_top_level or not _sends_nested_nulls(tool):
            return schema
        # Its presence alone tells the nulls that fill keys from those that are data.
        bare = {"type": "array", "items": {"type": "string"}, "description": _ABOUT_NOTHING_TO_CLEAR}
        return {**schema, "properties": {**schema["properties"], marker: bare}}
    # The API's own text often says that null clears.
    properties = {
        name: noted(child, f"Here null leaves it alone; use {marker} to erase it.")
        if is_filled and name in paths and "null" in child.get("description", "").lower()
        else child
        for name, child in schema["properties"].items()
    }
    about = _ABOUT_TOP_LEVEL if only_top_level else _ABOUT_CLEAR
    properties[marker] = {"type": "array", "items": {"type": "string", "enum": paths}, "description": about}
    return {**schema, "properties": properties}


def as_filled(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    """`arguments` marked so that their nulls mean omitted, even if the model left `clear_fields` out."""
    return {_marker(tool): None, **arguments}


def apply_clear_fields(tool: Tool, arguments: dict[str, Any], *, may_be_filled: bool = False) -> dict[str, Any]:
    """Arguments that carry `clear_fields`, as any other host would give them. Others pass unchanged.

    `may_be_filled` is for a client that may add a null for each argument, but never inside one. Those become UNSET.
    """
    marker = _marker(tool)
    if marker not in arguments and not (may_be_filled and None in arguments.values()):
        return arguments
    named = arguments.get(marker) or []
    if not isinstance(named, list):
        raise CallError("INVALID_ARGUMENT", f"{marker} must be a list of field names.")
    known = _clearable(tool) if named else []
    for path in named:
        if path not in known:
            message = f"{marker}: '{str(path)[:80]}' cannot be cleared.{did_you_mean(str(path), known)}"
            raise CallError("INVALID_ARGUMENT", message, details={marker: known})
    given = {name: value for name, value in arguments.items() if name != marker}
    kept: dict[str, Any]
    if may_be_filled:
        meant = {*named, *tool.input_schema.get("required", ())}
        kept = {
            name: UNSET if value is None and name not in meant else copy.deepcopy(value)
            for name, value in given.items()
        }
    else:
        kept = _without_fillers(given, tool.input_schema, "", named)
    for path in named:
        if _EACH_ITEM not in path:
            _clear(kept, path, marker)
    return kept


def _marker(tool: Tool) -> str:
    name = CLEAR
    while name in tool.bindings.arguments:
        name += "_"
    return name


def _clearable(tool: Tool, *, only_top_level: bool = False) -> list[str]:
    """The paths, such as `address.line2` or `lines[].note`, of optional fields that the API lets be null."""
    arguments, required = tool.bindings.arguments, tool.input_schema.get("required", ())
    paths = []
    callable_tools = tool.members.values() if tool.is_group else [tool]
    for own in callable_tools:
        for name, argument in own.bindings.arguments.items():
            if name in arguments:
                if argument.nullable and name not in required:
                    paths.append(name)
                if not only_top_level:
                    paths += _nullable_inside(tool.input_schema["properties"][name], name, own.bindings.is_merge_patch)
    return list(dict.fromkeys(paths))


def _sends_nested_nulls(tool: Tool) -> bool:
    """Whether an argument has a field whose null is sent though its schema allows none."""
    kinds = {kind for own in (tool.members.values() if tool.is_group else [tool]) for kind in own.bindings.replaces}
    return bool(kinds) and any(
        _has_replaced_field(each, kinds) for each in tool.input_schema.get("properties", {}).values()
    )


def _has_replaced_field(schema: Schema, kinds: set[str]) -> bool:
    members, items = _inside(schema)
    fields = members.get("properties", {})
    if "objects" in kinds and fields:
        return True
    if items and _has_replaced_field(items, {"objects"}):
        return True
    return any(_has_replaced_field(each, kinds) for each in fields.values())


def _nullable_inside(schema: Schema, place: str, is_merge_patch: bool) -> Iterator[str]:
    members, items = _inside(schema)
    for name, child in members.get("properties", {}).items():
        if name not in members.get("required", ()) and (is_merge_patch or allows_null(child, {})):
            yield f"{place}.{name}"
        yield from _nullable_inside(child, f"{place}.{name}", is_merge_patch)
    if items:
        yield from _nullable_inside(items, place + _EACH_ITEM, is_merge_patch=False)


def _without_fillers(value: Any, schema: Schema, place: str, named: list[str]) -> Any:
    """A copy without the nulls of optional keys. That of a required key, or of a map's entry, was meant."""
    if not isinstance(value, dict | list):
        return value
    members, items = _inside(schema)
    if isinstance(value, list):
        return [_without_fillers(item, items, place + _EACH_ITEM, named) for item in value] if items else value
    kept = dict(value)
    for name, child in members.get("properties", {}).items():
        path = f"{place}.{name}" if place else name
        if value.get(name) is not None:
            kept[name] = _without_fillers(value[name], child, path, named)
        elif name in value and name not in members.get("required", ()) and path not in named:
            del kept[name]
    return kept


def _inside(schema: Schema) -> tuple[Schema, Schema]:
    """What a shown schema says of an object's members and of an array's items, over all its variants."""
    forms = variants(schema, {})
    objects = [form for form in forms if "object" in types_of(form)]
    items = [form["items"] for form in forms if "items" in form]
    return as_one_object(objects, {}) if objects else {}, {"anyOf": items} if items else {}


def _clear(arguments: dict[str, Any], path: str, marker: str) -> None:
    *parents, name = path.split(".")
    holder = arguments
    for parent in parents:
        holder = holder.setdefault(parent, {})
        if holder is None:  # The whole of it is cleared.
            return
        if not isinstance(holder, dict):
            break
    if not isinstance(holder, dict) or holder.get(name) is not None:
        raise CallError("INVALID_ARGUMENT", f"{path} has a value and is also in {marker}. Give one or the other.")
    holder[name] = None
