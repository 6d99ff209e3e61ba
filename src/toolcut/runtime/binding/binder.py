"""From a model's arguments to an operation's inputs, checked against the full original schemas."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import UNSET

from toolcut.common.printable import printable
from toolcut.model.operation import Target, Values, put
from toolcut.model.result import CallError
from toolcut.model.tool import Argument, Bindings, Fixed
from toolcut.runtime.binding.refusals import Fault, find_errors, invalid_arguments, unknown_arguments
from toolcut.runtime.binding.sendable import sendable
from toolcut.schema.repair import repair
from toolcut.schema.validate import validator

_Spread = dict[Target, tuple[str, Any]]
"""The inputs that were filled by one key of an argument, each with that argument's name and the value."""


class Bound(NamedTuple):
    """What a call's arguments come to. `Call` describes the three."""

    arguments: dict[str, Any]
    values: Values
    options: dict[str, Any]


class Binder:
    """The checks and the placement of one tool's arguments. Its validators are compiled once."""

    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._arguments = bindings.arguments
        self._definitions = definitions = bindings.definitions
        self._check_values = validator(bindings.values_schema, definitions)
        options = bindings.reply_plan.options
        self._check_options = validator({"properties": options}, definitions) if options else None
        own = {name: each.schema for name, each in self._arguments.items() if each.narrowed or each.to_wire}
        self._check_arguments = validator({"properties": own}, definitions) if own else None
        # Outer values first, so that a field lifted out of one is put into it and not overwritten by it.
        self._order = sorted(self._arguments.values(), key=lambda each: (len(each.target), each.spread))
        self._required = [each for each in self._order if each.required]

    def bind(self, given: dict[str, Any], context: Mapping[str, Any]) -> Bound:
        """Check, repair and place the arguments. Raises CallError."""
        arguments = self._accept(given)
        if any(map(_holds_null, arguments.values())):
            # An open variant of a union would let through a null that only stands for "omitted".
            arguments = self._repair(arguments)
        if self._check_arguments and not self._check_arguments.is_valid(arguments):
            arguments = self._repair(arguments)
            if errors := find_errors(self._check_arguments, arguments):
                faults = [Fault(self._arguments[e.instance_path[0]], e.instance_path[1:], e) for e in errors]
                raise invalid_arguments(faults, self._bindings)
        bound = self._place(arguments, context)
        if self._is_valid(bound):
            return bound
        bound = self._place(self._repair(arguments), context)
        errors = find_errors(self._check_options, bound.options) if self._check_options else []
        errors += find_errors(self._check_values, bound.values)
        if errors:
            raise invalid_arguments(list(map(self._blame, errors)), self._bindings)
        return bound

    def name_of(self, target: Target) -> str:
        """What to call the input at `target` in a message."""
        argument, _ = self._find_holder(list(target))
        return argument.name if argument else f"The host's value for {target[-1]}"

    def _is_valid(self, bound: Bound) -> bool:
        if bound.options and self._check_options and not self._check_options.is_valid(bound.options):
            return False
        return self._check_values.is_valid(bound.values)

    def _accept(self, given: dict[str, Any]) -> dict[str, Any]:
        """The arguments without the nulls that mean omitted. Raises for one that is unknown or missing."""
        arguments = {}
        for name, value in given.items():
            argument = self._arguments.get(name)
            if argument is None:
                unknown = [printable(str(each)) for each in given if each not in self._arguments]
                raise unknown_arguments(unknown, self._arguments)
            if value is not None or argument.nullable:
                arguments[name] = sendable(name, value)
        if missing := self._find_missing(arguments):
            raise CallError("INVALID_ARGUMENT", f"Missing required arguments: {', '.join(missing)}.")
        return arguments

    def _find_missing(self, arguments: dict[str, Any]) -> list[str]:
        missing = [each for each in self._required if each.name not in arguments]
        if not missing:
            return []
        has_body = self._bindings.empty_body or any(self._arguments[name].target[0] == "body" for name in arguments)
        if not has_body:
            # A body that the description does not demand may be left out as a whole, with its required fields.
            missing = [each for each in missing if each.target[0] != "body" or len(each.target) == 1 or each.narrowed]
        return [each.name for each in missing]

    def _repair(self, arguments: dict[str, Any]) -> dict[str, Any]:
        repaired = {}
        for name, value in arguments.items():
            argument = self._arguments[name]
            value = repair(value, argument.schema, self._definitions, digits_as_text=argument.target[0] == "path")
            repaired[name] = sendable(name, value)
        return repaired

    def _place(self, arguments: dict[str, Any], context: Mapping[str, Any]) -> Bound:
        bound = Bound(arguments, {}, {})
        spread = self._place_arguments(bound)
        for fixed in self._bindings.fixed:
            value = self._fixed_value(fixed, context)
            _check_agreement(spread, fixed.target, "the host", value)
            put(bound.options if fixed.is_option else bound.values, fixed.target, value)
        if self._bindings.empty_body:
            bound.values.setdefault("body", {})
        return bound

    def _place_arguments(self, bound: Bound) -> _Spread:
        whole_body = None
        spread: _Spread = {}
        for argument in self._order:
            value = bound.arguments.get(argument.name, argument.default)
            if value is UNSET:
                continue
            value, is_given = _convert(argument, value), argument.name in bound.arguments
            if whole_body and argument.target[0] == "body" and is_given:
                raise CallError("INVALID_ARGUMENT", f"Give either {whole_body} or {argument.name}, not both.")
            if argument.spread:
                for key, inner in value.items():
                    target = (*argument.target, key)
                    _check_agreement(spread, target, argument.name, inner)
                    spread[target] = argument.name, inner
                    put(bound.values, target, inner)
            elif is_given or argument.target not in spread:
                _check_agreement(spread, argument.target, argument.name, value)
                if argument.target == ("body",):
                    whole_body = argument.name
                put(bound.options if argument.is_option else bound.values, argument.target, value)
        return spread

    def _fixed_value(self, fixed: Fixed, context: Mapping[str, Any]) -> Any:
        if fixed.context is None:
            return fixed.value
        if context.get(fixed.context) in (None, ""):
            message = f"The host gave no '{fixed.context}' in the context, which this tool needs."
            raise CallError("PERMISSION_DENIED", message, "Tell the user. It cannot be given as an argument.")
        return repair(context[fixed.context], fixed.schema, self._definitions, digits_as_text=True)

    def _find_holder(self, path: list[Any]) -> tuple[Argument | None, list[Any]]:
        """The argument that fills `path`, and the rest of the path inside it."""
        if any(tuple(path[: len(fixed.target)]) == fixed.target for fixed in self._bindings.fixed):
            return None, path
        for argument in reversed(self._order):
            if tuple(path[: len(argument.target)]) == argument.target and (len(path) > 1 or not argument.spread):
                return argument, path[len(argument.target) :]
        return None, path

    def _blame(self, error: Any) -> Fault:
        if error.kind.name == "required":
            argument, inside = self._find_holder([*error.instance_path, error.kind.property])
            if argument and not inside:
                return Fault(argument, inside, error)
        return Fault(*self._find_holder(list(error.instance_path)), error)


def _convert(argument: Argument, value: Any) -> Any:
    if argument.to_wire is None or value is None:
        return value
    try:
        return argument.to_wire(value)
    except ValueError as error:
        raise CallError("INVALID_ARGUMENT", f"{argument.name}: {error}") from None


def _check_agreement(spread: _Spread, target: Target, name: str, value: Any) -> None:
    """An amount of money fills a currency too, which another argument or the host may also fill."""
    other, earlier = spread.get(target, (name, value))
    if str(earlier).casefold() != str(value).casefold():
        raise CallError("INVALID_ARGUMENT", f"{other} and {name} disagree about {target[-1]}.")


def _holds_null(value: Any) -> bool:
    if isinstance(value, dict):
        return any(child is None or _holds_null(child) for child in value.values())
    return isinstance(value, list) and any(map(_holds_null, value))
