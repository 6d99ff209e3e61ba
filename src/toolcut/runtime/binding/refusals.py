"""Telling a model what is wrong with its arguments, so that it can mend them in one try."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from jsonschema_rs import Validator

from toolcut.common import jsontext
from toolcut.common.errors import did_you_mean, nearest
from toolcut.model.result import CallError
from toolcut.model.tool import Argument, Bindings
from toolcut.schema.simplify import simplify
from toolcut.schema.validate import leaf_errors

_MOST_FAULTS = 8
_MOST_NAMED_VALUES = 12
_LONGEST_FAULT = 300
_SCHEMA_BUDGET = 3000
_DEEPEST_EXPLAINED = 18


class Fault(NamedTuple):
    """A validator's error, at the path `inside` an argument. With no argument, it is in what the host supplies."""

    argument: Argument | None
    inside: list[Any]
    error: Any


def unknown_arguments(names: list[str], known: Iterable[str]) -> CallError:
    lines = (f"Unknown argument '{name[:80]}'.{did_you_mean(name, known)}" for name in names[:_MOST_FAULTS])
    return CallError("INVALID_ARGUMENT", " ".join(lines), details={"arguments": list(known)[:60]})


def invalid_arguments(faults: list[Fault], bindings: Bindings) -> CallError:
    """The refusal, with the full schema of up to two arguments where their definition may have left something out."""
    lines = []
    schemas: dict[str, Any] = {}
    for argument, inside, error in faults[:_MOST_FAULTS]:
        lines.append(_fault_line(argument, inside, error, bindings.note))
        if argument and len(schemas) < 2:
            view = simplify(argument.schema, bindings.definitions, _SCHEMA_BUDGET, every_value=True)[0]
            if view.keys() & {"properties", "items", "anyOf"} or len(view.get("enum", ())) > _MOST_NAMED_VALUES:
                schemas[argument.name] = view
    message = " ".join(dict.fromkeys(lines))
    return CallError("INVALID_ARGUMENT", message, details={"schemas": schemas} if schemas else None)


def find_errors(check: Validator, value: Any) -> list[Any]:
    if check.is_valid(value):
        return []
    # Explaining a fault tries every variant at every level, which never ends in a deep value of a recursive union.
    if _depth(value) > _DEEPEST_EXPLAINED:
        raise CallError("INVALID_ARGUMENT", "A value does not fit its schema, and is nested too deeply to say where.")
    return list(leaf_errors(check, value))


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 1
    children = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_depth, children), default=0)


def _fault_line(argument: Argument | None, rest: list[Any], error: Any, note: str) -> str:
    kind = error.kind.name
    if argument is None:
        # The value may be pinned or the host's, so the validator's message, which quotes it, is not shown.
        if len(rest) > 1:
            return f"The value that the host supplies for {rest[-1]} is not valid ({kind})."
        return f"These arguments do not go together ({kind}). {note}".strip()
    place = argument.name + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in rest)
    if kind == "required" and not rest and error.kind.property == argument.target[-1]:
        return f"{place} is required here. {note}".strip()
    if kind == "enum" and len(options := error.kind.options) <= _MOST_NAMED_VALUES:
        close = nearest(str(error.instance), map(str, options))
        hint = f" Did you mean '{close}'?" if close else ""
        return f"{place} must be one of: {', '.join(map(jsontext.dumps, options))}.{hint}"
    if "dependentSchemas" in error.schema_path[:-1]:
        return f"{place} cannot be given with {error.schema_path[error.schema_path.index('dependentSchemas') + 1]}."
    if kind == "propertyNames":
        return f"{place} must not hold the key {jsontext.dumps(error.kind.error.instance)[:80]}."
    message = "is not allowed here" if kind == "not" else error.message
    if len(message) > _LONGEST_FAULT:
        message = f"{message[:60]}… {message[-_LONGEST_FAULT + 60 :]}"
    return f"{place}: {message}."
