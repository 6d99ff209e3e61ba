"""From a model's arguments to an operation's inputs, checked against the full original schemas."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from msgspec import UNSET

from toolcut.common import jsontext
from toolcut.common.errors import did_you_mean, nearest
from toolcut.common.marks import holds_mark
from toolcut.common.printable import printable
from toolcut.model.operation import Target, Values, put
from toolcut.model.result import CallError
from toolcut.model.tool import Argument, Bindings
from toolcut.schema.repair import repair
from toolcut.schema.simplify import simplify
from toolcut.schema.validate import Validator, leaf_errors, validator

_ONE_OBJECT = 'Give one JSON object, such as {"name": "value"}.'
_MOST_FAULTS = 8
_LONGEST_FAULT = 300
_SCHEMA_BUDGET = 3000
_DEEPEST_VALUE, _DEEPEST_EXPLAINED = 100, 18


def as_arguments(given: Any) -> dict[str, Any]:
    """Arguments as an object. Hosts also pass nothing, or the model's JSON text."""
    if isinstance(given, str | bytes):
        try:
            given = jsontext.decode(given) if given.strip() else None
        except (ValueError, RecursionError) as error:
            raise CallError("INVALID_ARGUMENT", f"The arguments are not valid JSON: {error}", _ONE_OBJECT) from None
    if given is not None and not isinstance(given, Mapping):
        raise CallError("INVALID_ARGUMENT", "The arguments must be a JSON object.")
    return dict(given or {})


class Binder:
    """Checks and places the arguments of one tool."""

    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._arguments = bindings.arguments
        self._definitions = definitions = bindings.definitions
        self._check = validator(bindings.values_schema, definitions)
        own = {name: each.schema for name, each in self._arguments.items() if each.narrowed or each.to_wire}
        self._check_own = validator({"properties": own}, definitions) if own else None
        # Outer values first, so that a field lifted out of one is put into it and not overwritten by it.
        self._order = sorted(self._arguments.values(), key=lambda each: len(each.target) + each.spread / 2)
        self._required = [each for each in self._order if each.required]

    def bind(self, given: dict[str, Any], context: Mapping[str, Any]) -> tuple[dict[str, Any], Values]:
        """The arguments after repairs, and the values that they give. Raises CallError."""
        arguments = self._accepted(given)
        if any(map(_holds_null, arguments.values())):
            # An open variant of a union would let through a null that only stands for "omitted".
            arguments = self._repaired(arguments)
        if self._check_own and not self._check_own.is_valid(arguments):
            arguments = self._repaired(arguments)
            if errors := _faults(self._check_own, arguments):
                raise self._refusal(
                    [(self._arguments[str(e.instance_path[0])], e.instance_path[1:], e) for e in errors]
                )
        values = self._placed(arguments, context)
        if not self._check.is_valid(values):
            arguments = self._repaired(arguments)
            values = self._placed(arguments, context)
            if errors := _faults(self._check, values):
                raise self._refusal([(*self._blamed(error), error) for error in errors])
        return arguments, values

    def name_of(self, target: Target) -> str:
        argument, _ = self._holder(list(target))
        return argument.name if argument else f"The host's value for {target[-1]}"

    def _accepted(self, given: dict[str, Any]) -> dict[str, Any]:
        arguments = {}
        for name, value in given.items():
            argument = self._arguments.get(name)
            if argument is None:
                raise self._undeclared([printable(str(each)) for each in given if each not in self._arguments])
            if value is not None or argument.nullable:
                arguments[name] = _sendable(name, value)
        missing = [each for each in self._required if each.name not in arguments]
        # A body that the description does not demand may be left out as a whole.
        if (
            missing
            and not self._bindings.empty_body
            and not any(self._arguments[n].target[0] == "body" for n in arguments)
        ):
            missing = [each for each in missing if each.target[0] != "body" or len(each.target) == 1 or each.narrowed]
        if missing:
            raise CallError(
                "INVALID_ARGUMENT", f"Missing required arguments: {', '.join(each.name for each in missing)}."
            )
        return arguments

    def _undeclared(self, names: list[str]) -> CallError:
        message = " ".join(
            f"Unknown argument '{n[:80]}'.{did_you_mean(n, self._arguments)}" for n in names[:_MOST_FAULTS]
        )
        return CallError("INVALID_ARGUMENT", message, details={"arguments": list(self._arguments)[:60]})

    def _repaired(self, arguments: dict[str, Any]) -> dict[str, Any]:
        repaired = {}
        for name, value in arguments.items():
            argument = self._arguments[name]
            value = repair(value, argument.schema, self._definitions, digits_as_text=argument.target[0] == "path")
            repaired[name] = _sendable(name, value)
        return repaired

    def _placed(self, arguments: dict[str, Any], context: Mapping[str, Any]) -> Values:
        values: Values = {}
        whole_body = None
        spread: dict[Target, tuple[str, Any]] = {}
        for argument in self._order:
            value = arguments.get(argument.name, argument.default)
            if value is UNSET:
                continue
            if argument.to_wire and value is not None:
                try:
                    value = argument.to_wire(value)
                except ValueError as error:
                    raise CallError("INVALID_ARGUMENT", f"{argument.name}: {error}") from None
            if whole_body and argument.target[0] == "body" and argument.name in arguments:
                raise CallError("INVALID_ARGUMENT", f"Give either {whole_body} or {argument.name}, not both.")
            if argument.spread:
                for key, extra in value.items():
                    _check_agreement(spread, (*argument.target, key), argument.name, extra)
                    spread[(*argument.target, key)] = argument.name, extra
                    put(values, (*argument.target, key), extra)
            elif argument.name in arguments or argument.target not in spread:
                _check_agreement(spread, argument.target, argument.name, value)
                whole_body = argument.name if argument.target == ("body",) else whole_body
                put(values, argument.target, value)
        for fixed in self._bindings.fixed:
            value = fixed.value
            if fixed.context is not None:
                if context.get(fixed.context) in (None, ""):
                    message = f"The host gave no '{fixed.context}' in the context, which this tool needs."
                    raise CallError("PERMISSION_DENIED", message, "Tell the user. It cannot be given as an argument.")
                value = repair(context[fixed.context], fixed.schema, self._definitions, digits_as_text=True)
            _check_agreement(spread, fixed.target, "the host", value)
            put(values, fixed.target, value)
        if self._bindings.empty_body:
            values.setdefault("body", {})
        return values

    def _holder(self, path: list[Any]) -> tuple[Argument | None, list[Any]]:
        """The argument that fills `path`, and the rest of the path inside it."""
        if any(tuple(path[: len(fixed.target)]) == fixed.target for fixed in self._bindings.fixed):
            return None, path
        for argument in reversed(self._order):
            if tuple(path[: len(argument.target)]) == argument.target and (len(path) > 1 or not argument.spread):
                return argument, path[len(argument.target) :]
        return None, path

    def _blamed(self, error: Any) -> tuple[Argument | None, list[Any]]:
        if error.kind.name == "required":
            argument, rest = self._holder([*error.instance_path, error.kind.property])
            if argument and not rest:
                return argument, rest
        return self._holder(list(error.instance_path))

    def _refusal(self, faults: list[tuple[Argument | None, list[Any], Any]]) -> CallError:
        lines = []
        schemas: dict[str, Any] = {}
        for argument, rest, error in faults[:_MOST_FAULTS]:
            lines.append(_fault_line(argument, rest, error, self._bindings.note))
            if argument and len(schemas) < 2:
                view = simplify(argument.schema, self._definitions, _SCHEMA_BUDGET, every_value=True)[0]
                if "properties" in view or "items" in view or "anyOf" in view or len(view.get("enum", ())) > 12:
                    schemas[argument.name] = view
        return CallError(
            "INVALID_ARGUMENT", " ".join(dict.fromkeys(lines)), details={"schemas": schemas} if schemas else None
        )


def _faults(check: Validator, value: Any) -> list[Any]:
    if check.is_valid(value):
        return []
    # Explaining a fault tries every variant at every level, which never ends in a deep value of a recursive union.
    if _depth(value) > _DEEPEST_EXPLAINED:
        raise CallError("INVALID_ARGUMENT", "A value does not fit its schema, and is nested too deeply to say where.")
    return list(leaf_errors(check, value))


def _depth(value: Any) -> int:
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, children), default=0)


def _check_agreement(spread: dict[Target, tuple[str, Any]], target: Target, name: str, value: Any) -> None:
    """An amount of money fills a currency too, which another argument or the host may also fill."""
    other, earlier = spread.get(target, (name, value))
    if str(earlier).casefold() != str(value).casefold():
        raise CallError("INVALID_ARGUMENT", f"{other} and {name} disagree about {target[-1]}.")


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
    if kind == "enum" and len(options := error.kind.options) <= 12:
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


def _holds_null(value: Any) -> bool:
    if isinstance(value, dict):
        return any(child is None or _holds_null(child) for child in value.values())
    return isinstance(value, list) and any(map(_holds_null, value))


def _sendable(name: str, value: Any) -> Any:
    try:
        return _plain(value, 0)
    except ValueError as error:
        raise CallError("INVALID_ARGUMENT", f"{name} {error}.") from None


def _plain(value: Any, depth: int) -> Any:
    """`value` as JSON data that can be sent, with whole floats as integers. Raises ValueError with the reason."""
    if isinstance(value, str):
        if holds_mark(value):
            raise ValueError("holds a mark for masked or shortened text; read the full value first, or leave it out")
        if not value.isascii() and value.encode(errors="replace").decode() != value:
            raise ValueError("holds half of a surrogate pair, which is not text")
        return value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float | Decimal):
        if not math.isfinite(value):
            raise ValueError("is not a finite number")
        return int(Decimal(str(value))) if value == int(value) and abs(int(value)) < 10**30 else value
    if depth > _DEEPEST_VALUE:
        raise ValueError(f"is nested more than {_DEEPEST_VALUE} levels deep")
    if isinstance(value, Mapping):
        return {_plain(str(key), depth): _plain(child, depth + 1) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    raise ValueError(f"is a {type(value).__name__}, which is not JSON data")
