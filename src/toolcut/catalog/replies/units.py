"""Arguments that take declared money and times in the form in which results show them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.paths import FieldPath, Terms, key_for
from toolcut.model.operation import Definitions, Schema
from toolcut.model.settings.results import MoneySettings, ResultSettings, ToolResultSettings
from toolcut.model.tool import Argument, Bindings, Fixed
from toolcut.model.units import Unit, amount_for_wire, change_at, shown, time_for_wire
from toolcut.schema.resolve import allows_null, as_one_object, resolve, types_of, variants

_TIME: Schema = {"type": "string", "description": "An ISO 8601 time."}
_MONEY_TEXT = "In whole currency units, such as 12.5."

Convert = Callable[[dict[str, Any], str], dict[str, Any]]


def declared_units(shared: ResultSettings, own: ToolResultSettings) -> dict[FieldPath, Unit]:
    units: dict[str, Unit] = {**shared.times, **shared.money, **own.times, **own.money}
    return {tuple(path.split(".")): unit for path, unit in units.items()}


def with_units(bindings: Bindings, terms: Terms) -> Bindings:
    for path, unit in bindings.reply_plan.units.items():
        for argument in list(bindings.arguments.values()):
            if argument.is_option or argument.spread:
                continue
            wire = tuple(map(snake_case, argument.target[1:]))
            wanted = tuple(map(snake_case, path))
            if wanted in (wire, (argument.name,)) or ("_".join(wanted),) == wire:
                bindings = _whole(bindings, argument, unit)
            elif wanted[: len(wire)] == wire or wanted[0] == argument.name:
                inside = path[len(wire) if wanted[: len(wire)] == wire else 1 :]
                bindings = _inside(bindings, argument, inside, unit, terms)
    return bindings


def _whole(bindings: Bindings, argument: Argument, unit: Unit) -> Bindings:
    """The argument is itself the amount or the time."""
    arguments, key, definitions = dict(bindings.arguments), argument.target[-1], bindings.definitions
    currency = None
    if isinstance(unit, MoneySettings) and unit.currency_field:
        beside = (*argument.target[:-1], snake_case(unit.currency_field))
        inputs: list[Argument | Fixed] = [*bindings.fixed, *arguments.values()]
        for each in inputs:
            if (*each.target[:-1], snake_case(each.target[-1])) != beside:
                continue
            if isinstance(each, Argument):
                currency = each
            elif each.value is not UNSET:
                unit = replace(unit, currency=each.value, currency_field=None)
    convert = _converter(unit, argument.schema, definitions, currency.target[-1] if currency else None)
    default = argument.default
    if default is not UNSET:
        default = shown(unit, {key: default}, key).get(key, UNSET)
    changed = replace(
        argument,
        schema=_schema(unit),
        # The API's own words name its own unit, which would now mislead.
        description=f"{argument.name.replace('_', ' ').capitalize()}. {_schema(unit)['description']}",
        default=default,
        required=argument.required or (default is UNSET and argument.default is not UNSET),
        to_wire=lambda value: convert({key: value}, key)[key],
    )
    if currency:
        # One argument now fills two inputs. The currency stays, since it may also be given without an amount.
        arguments[currency.name] = replace(currency, required=currency.required and not changed.required)
        if changed.required:
            arguments[currency.name] = replace(arguments[currency.name], default=UNSET)
        changed = replace(
            changed,
            target=argument.target[:-1],
            spread=True,
            nullable=False,
            to_wire=lambda value: convert({key: value}, key),
        )
    elif allows_null(argument.schema, definitions):
        changed = replace(changed, schema={"anyOf": [changed.schema, {"type": "null"}]})
    return replace(bindings, arguments={**arguments, argument.name: changed})


def _inside(bindings: Bindings, argument: Argument, path: FieldPath, unit: Unit, terms: Terms) -> Bindings:
    """The amount or the time lies inside the argument."""
    found = _rewritten(argument.schema, path, unit, bindings.definitions)
    if found is None:
        return bindings
    schema, convert = found
    earlier = argument.to_wire or (lambda value: value)
    changed = replace(argument, schema=schema, to_wire=lambda value: change_at(earlier(value), path, convert, terms))
    return replace(bindings, arguments={**bindings.arguments, argument.name: changed})


def _rewritten(schema: Schema, path: FieldPath, unit: Unit, definitions: Definitions) -> tuple[Schema, Convert] | None:
    forms = variants(schema, definitions)
    if array := next((form for form in forms if "items" in form), None):
        found = _rewritten(array["items"], path, unit, definitions)
        return ({**array, "items": found[0]}, found[1]) if found else None
    objects = [form for form in forms if "object" in types_of(form)]
    holder = as_one_object(objects, definitions) if objects else {}
    properties = holder.get("properties", {})
    key = key_for(properties, path[0]) if path else None
    if key is None:
        return None
    if path[1:]:
        found = _rewritten(properties[key], path[1:], unit, definitions)
        return ({**holder, "properties": {**properties, key: found[0]}}, found[1]) if found else None
    currency = key_for(properties, unit.currency_field or "") if isinstance(unit, MoneySettings) else None
    required = [name for name in holder.get("required", ()) if name != currency]
    changed = {**holder, "properties": {**properties, key: _schema(unit)}, "required": required}
    return changed, _converter(unit, properties[key], definitions, currency)


def _schema(unit: Unit) -> Schema:
    if isinstance(unit, str):
        return _TIME
    currency = {"type": "string", **({"enum": [unit.currency]} if unit.currency else {})}
    return {
        "type": "object",
        "description": _MONEY_TEXT,
        "properties": {"value": {"type": "number"}, "currency": currency},
        "required": ["value", "currency"],
        "additionalProperties": False,
    }


def _converter(unit: Unit, original: Schema, definitions: Definitions, currency_key: str | None) -> Convert:
    return partial(_for_wire, unit, types_of(resolve(original, definitions)) == ["string"], currency_key)


def _for_wire(unit: Unit, as_text: bool, currency_key: str | None, holder: dict[str, Any], key: str) -> dict[str, Any]:
    given = holder[key]
    number = time_for_wire(unit, given) if isinstance(unit, str) else amount_for_wire(unit, given)
    entries = {key: str(number) if as_text else number}
    if currency_key:
        if holder.get(currency_key, given["currency"]) != given["currency"]:
            raise ValueError(f"{key} is in {given['currency']}, but {currency_key} says otherwise")
        entries[currency_key] = given["currency"]
    return entries
