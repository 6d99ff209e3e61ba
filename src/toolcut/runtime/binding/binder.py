"""From a model's arguments to an operation's inputs, checked against the full original schemas."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from jsonschema_rs import Validator
from msgspec import UNSET

from toolcut.common.casing import snake_case
from toolcut.common.paths import Terms
from toolcut.common.printable import printable
from toolcut.model.operation import Target, Values, put
from toolcut.model.result import CallError
from toolcut.model.tool import Argument, Bindings, Fixed
from toolcut.runtime.binding.refusals import Fault, find_errors, invalid_arguments, unknown_arguments
from toolcut.runtime.binding.sendable import is_blank, sendable
from toolcut.schema.repair import Repairer, as_integer, repair
from toolcut.schema.validate import validator

_Spread = dict[Target, tuple[str, Any]]
"""The inputs that were filled by one key of an argument, each with that argument's name and the value."""


class Bound(NamedTuple):
    """What a call's arguments come to. `Call` describes each part."""

    arguments: dict[str, Any]
    values: Values
    options: dict[str, Any]
    ignored_nulls: tuple[str, ...] = ()


class Binder:
    """The checks and the placement of one tool's arguments. Its validators are compiled once."""

    def __init__(self, bindings: Bindings, terms: Terms | None = None, *, is_read: bool = False) -> None:
        self._terms = terms
        self._is_read = is_read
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
        self._repeating = [each for each in self._order if each.same_as]
        # A result shows the keys that no schema declares as they are on the wire, so they may come back so.
        self._by_wire_name = {
            each.target[-1]: name
            for name, each in self._arguments.items()
            if each.target[0] == "body" and len(each.target) == 2 and snake_case(each.target[-1]) == name
        }

    def bind(self, given: dict[str, Any], context: Mapping[str, Any], stand_ins: Collection[str] = ()) -> Bound:
        """Check, repair and place the arguments. Raises CallError.

        `stand_ins` are texts in place of values that are not known yet, so that no schema can find fault with them.
        """
        accepted, omitted = self._accept(given)
        arguments, ignored = accepted, list(omitted)
        if any(map(_may_need_repair, arguments.values())):
            arguments = self._repair(arguments, ignored)
        bound, faults = self._check(arguments, context, stand_ins)
        if faults:
            arguments = self._repair(arguments, ignored)
            bound, faults = self._check(arguments, context, stand_ins)
        if faults and self._is_read and (blanks := _find_blanks(faults, arguments)):
            return self.bind({name: value for name, value in arguments.items() if name not in blanks}, context)
        if bound is None or faults:
            raise invalid_arguments(faults, self._bindings)
        if len(ignored) > len(omitted) and self._bindings.has_json_body:
            # Descriptions seldom declare the nulls that are data, so those go back in once the rest is checked.
            ignored = omitted
            bound = self._place(self._repair(accepted, ignored, is_checked=True), context)
        return bound._replace(ignored_nulls=tuple(dict.fromkeys(ignored))) if ignored else bound

    def name_of(self, target: Target) -> str:
        """What to call the input at `target` in a message."""
        argument, _ = self._find_holder(list(target))
        return argument.name if argument else f"The host's value for {target[-1]}"

    def _check(
        self, arguments: dict[str, Any], context: Mapping[str, Any], stand_ins: Collection[str]
    ) -> tuple[Bound | None, list[Fault]]:
        if self._check_arguments and (errors := self._find_errors(self._check_arguments, arguments, stand_ins)):
            return None, [
                Fault(self._arguments[each.instance_path[0]], each.instance_path[1:], each) for each in errors
            ]
        bound = self._place(arguments, context)
        errors = find_errors(self._check_options, bound.options) if self._check_options and bound.options else []
        errors += self._find_errors(self._check_values, bound.values, stand_ins)
        return bound, list(map(self._blame, errors))

    def _find_errors(self, check: Validator, values: dict[str, Any], stand_ins: Collection[str]) -> list[Any]:
        # In a merge patch a null removes its field, so no schema has to allow it.
        errors = find_errors(check, _without_nulls(values) if self._bindings.is_merge_patch else values)
        if not stand_ins:
            return errors
        return [
            e for e in errors if not (isinstance(e.instance, str) and any(text in e.instance for text in stand_ins))
        ]

    def _accept(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """The arguments without the nulls that mean omitted, and the names of those. UNSET is always such a null."""
        arguments, ignored = {}, []
        for key, value in given.items():
            name = key if key in self._arguments else self._by_wire_name.get(key)
            if name is None or (name != key and name in given):
                unknown = [printable(str(each)) for each in given if each not in self._arguments]
                raise unknown_arguments(unknown, self._arguments)
            argument = self._arguments[name]
            if argument.is_option and (is_blank(value) or (value == 0 and argument.schema.get("minimum") == 1)):
                continue
            if value is not UNSET and (value is not None or argument.nullable):
                arguments[name] = self._make_sendable(argument, value)
            else:
                ignored.append(name)
        if missing := self._find_missing(arguments):
            raise CallError("INVALID_ARGUMENT", f"Missing required arguments: {', '.join(missing)}.")
        return arguments, ignored

    def _make_sendable(self, argument: Argument, value: Any) -> Any:
        is_json = self._bindings.has_json_body and argument.target[0] == "body" and not argument.to_wire
        return sendable(argument.name, value, keeps_floats=is_json)

    def _find_missing(self, arguments: dict[str, Any]) -> list[str]:
        missing = [each for each in self._required if each.name not in arguments]
        if not missing:
            return []
        has_body = self._bindings.empty_body or any(self._arguments[name].target[0] == "body" for name in arguments)
        if not has_body:
            # A body that the description does not demand may be left out as a whole, with its required fields.
            missing = [each for each in missing if each.target[0] != "body" or len(each.target) == 1 or each.narrowed]
        return [each.name for each in missing]

    def _repair(self, arguments: dict[str, Any], ignored: list[str], *, is_checked: bool = False) -> dict[str, Any]:
        """The nulls that this leaves out are added to `ignored`."""
        repaired = {}
        for name, value in arguments.items():
            argument = self._arguments[name]
            repairer = Repairer(
                self._definitions, self._terms, keeps_nulls_in=self._keeps_nulls_in(argument, is_checked)
            )
            value = repairer.repair(value, argument.schema, name, digits_as_text=argument.target[0] == "path")
            repaired[name] = self._make_sendable(argument, value)
            ignored += repairer.dropped_nulls
        return repaired

    def _keeps_nulls_in(self, argument: Argument, is_checked: bool) -> Collection[str]:
        """Where a null means more than omitted. In a map it removes its key, so it is sent or else refused."""
        if self._bindings.is_merge_patch:
            return "maps", "objects"
        if argument.target[0] != "body":
            return ()
        if argument.narrowed or not self._bindings.has_json_body:
            return ("maps",)
        return ("maps", *self._bindings.replaces) if is_checked else ()

    def _place(self, arguments: dict[str, Any], context: Mapping[str, Any]) -> Bound:
        bound = Bound(arguments, {}, {})
        spread = self._place_arguments(bound)
        for fixed in self._bindings.fixed:
            value = self._fixed_value(fixed, context)
            _check_agreement(spread, fixed.target, "the host", value)
            put(bound.options if fixed.is_option else bound.values, fixed.target, value)
        if self._bindings.empty_body:
            bound.values.setdefault("body", {})
        self._repeat_path_ids(bound.values)
        return bound

    def _repeat_path_ids(self, values: Values) -> None:
        body, path = values.get("body"), values.get("path", {})
        for argument in self._repeating:
            assert argument.same_as
            if isinstance(body, dict) and argument.same_as[-1] in path:
                body.setdefault(argument.target[-1], path[argument.same_as[-1]])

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


def _may_need_repair(value: Any) -> bool:
    """Whether `value` holds what an open schema would let through: a null, a whole float or a respelled key."""
    if isinstance(value, dict):
        return any(child is None or "_" in key or _may_need_repair(child) for key, child in value.items())
    if isinstance(value, list):
        return any(map(_may_need_repair, value))
    return as_integer(value) is not value


def _find_blanks(faults: list[Fault], arguments: dict[str, Any]) -> set[str]:
    """The optional arguments that are at fault for being blank."""
    optional = {fault.argument.name for fault in faults if fault.argument and not fault.argument.required}
    return {name for name in optional & arguments.keys() if is_blank(arguments[name])}


def _without_nulls(holder: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in holder.items() if value is not None}
    return {key: _without_nulls(value) if isinstance(value, dict) else value for key, value in kept.items()}
