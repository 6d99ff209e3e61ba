"""Hand-written YAML as typed sections, with errors that name the key."""

from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as types

from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.model.settings.approvals import RuleSettings

S = TypeVar("S", bound=msgspec.Struct)

# Taking a blank one of these, or any key of a rule, as absent would let a model do what it was written to prevent.
_NEVER_BLANK = frozenset({"context", "hidden", "enum", "read_only"})
_type_info = cache(types.type_info)


def read_section(raw: Mapping[str, Any], section: type[S]) -> S:
    """Raises SettingError. One text stands for a list of one, and a key with no value counts as absent."""
    converted: S = _section(raw, section, ())
    return converted


def _converted(value: Any, expected: types.Type, path: KeyPath) -> Any:
    """msgspec's own errors do not say which key of a mapping is wrong, so sections are walked here."""
    options = [getattr(each, "type", each) for each in getattr(expected, "types", [expected])]
    for option in options:
        if isinstance(option, types.StructType) and isinstance(value, Mapping):
            return _section(value, option.cls, path)
        if isinstance(option, types.DictType) and isinstance(value, Mapping):
            return {str(k): _converted(v, option.value_type, (*path, k)) for k, v in value.items()}
        if isinstance(option, types.ListType) and isinstance(value, list | tuple | set):
            return [_converted(item, option.item_type, (*path, index)) for index, item in enumerate(value)]
    return _converted_scalar(value, expected, options, path)


def _converted_scalar(value: Any, expected: types.Type, options: list[Any], path: KeyPath) -> Any:
    """A value that is no container of the expected kind: a blank section, one text for a list, a number for text."""
    kinds = set(map(type, options))
    if value is None and types.StructType in kinds and types.NoneType not in kinds:
        return _converted({}, expected, path)
    if value is not None and kinds - {types.NoneType} == {types.StructType} and not isinstance(value, msgspec.Struct):
        keys = [each.encode_name for option in options for each in getattr(option, "fields", ())]
        raise SettingError(path, f"expected a mapping, with keys among: {', '.join(keys)}")
    if isinstance(value, str) and types.ListType in kinds and types.StrType not in kinds:
        return _converted([value], expected, path)
    if kinds <= {types.StrType, types.NoneType} and type(value) is int:
        return str(value)
    if kinds <= {types.StrType, types.NoneType} and isinstance(value, bool | float | Decimal):
        raise SettingError(path, "expected text; put the value in quotes")
    return value


def _section(raw: Mapping[str, Any], section: type[msgspec.Struct], path: KeyPath) -> Any:
    known = _list_fields(section)
    values = {}
    for key, value in raw.items():
        if key not in known:
            hint = did_you_mean(str(key), known) or f" The keys here are: {', '.join(known)}."
            raise SettingError((*path, key), f"unknown key '{key}'.{hint}")
        annotation, expected = known[key].type, _type_info(known[key].type)
        if value is None and not isinstance(expected, types.AnyType):
            if key in _NEVER_BLANK or section is RuleSettings:
                raise SettingError((*path, key), "needs a value")
            # `tools:` or `include:` with nothing under it must select nothing, not everything.
            if path or key not in ("tools", "include"):
                continue
            value = {}
        inner = _converted(value, expected, (*path, key))
        try:
            values[known[key].name] = msgspec.convert(inner, annotation, strict=False)
        except msgspec.ValidationError as error:
            place = (*path, key, *_wrong_entry(inner, annotation))
            raise SettingError(place, _plainly(error, expected)) from None
    if missing := [key for key, each in known.items() if each.required and each.name not in values]:
        raise SettingError(path, f"the key '{missing[0]}' is missing")
    try:
        return section(**values)
    except ValueError as error:
        raise SettingError(path, str(error)) from None


def _wrong_entry(value: Any, hint: Any) -> KeyPath:
    """The key of a mapping's first entry that does not fit, if the mapping itself does."""
    if not isinstance(value, dict):
        return ()
    for entry in ({}, *({key: value[key]} for key in value)):
        try:
            msgspec.convert(entry, hint, strict=False)
        except msgspec.ValidationError:
            return tuple(entry)
    return ()


def _plainly(error: msgspec.ValidationError, expected: types.Type) -> str:
    choices = [value for each in getattr(expected, "types", [expected]) for value in getattr(each, "values", ())]
    if choices:
        return f"must be one of: {', '.join(map(str, choices))}"
    words = {
        " | object": " or a mapping",
        "`object": "`a mapping",
        "`array": "`a list",
        "`str": "`text",
        "`int": "`a whole number",
    }
    message = str(error).partition(" - at ")[0].replace(" | null", "").replace("`float", "`a number")
    for name, plain in {**words, "`bool": "`true or false"}.items():
        message = message.replace(name, plain)
    return message.replace("`", "").replace("Expected", "expected")


@cache
def _list_fields(section: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {each.encode_name: each for each in msgspec.structs.fields(section)}
