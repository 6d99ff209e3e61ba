"""The arguments of a composite tool, and the checks on its steps. `runtime.steps` runs them."""

from collections.abc import Mapping
from typing import Any

from msgspec import UNSET

from toolcut.catalog.arguments import own_bindings
from toolcut.catalog.curation import curate
from toolcut.catalog.narrowing import declared_schema
from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.common.expressions import parse, roots_in
from toolcut.conventions.notation import regex
from toolcut.model.settings.tools import StepSettings, ToolSettings, UndoSettings
from toolcut.model.tool import Argument, Bindings, Tool

_ARGUMENT = regex(r"args\.(\w+)")


def bind_steps(settings: ToolSettings, members: Mapping[str, Tool], path: KeyPath) -> Bindings:
    """The declared arguments, and those that a step takes as they are. `members` holds each step's tool by its id."""
    arguments = _passed_through(settings.steps, members)
    for name, declared in settings.arguments.items():
        if name not in arguments:
            schema = declared_schema(declared, (*path, "arguments", name)) or {"type": "string"}
            arguments[name] = Argument(name, ("body", name), schema if declared.value is UNSET else {}, required=True)

    known = {"args"}
    for index, (step, (name, tool)) in enumerate(zip(settings.steps, members.items(), strict=True)):
        _check_inputs(step, tool, (*path, "steps", index))
        _check_expressions(step, name, known, set(arguments), (*path, "steps", index))
        known.add(name)
    _check_expression(settings.result, known, set(arguments), (*path, "result"))

    bindings = own_bindings(list(arguments.values()), next(iter(members.values())).bindings.definitions)
    return curate(bindings, settings.arguments, {}, (*path, "arguments"))


def check_inverse(undo: UndoSettings, tool: Tool, path: KeyPath) -> None:
    """Raises SettingError if `undo` could never make a call of `tool`."""
    _check_inputs(undo, tool, path)
    for key, expression in undo.arguments.items():
        place = (*path, "arguments", key)
        if unknown := [
            root for root in roots_in(_parse(expression, place)) if root not in ("args", "before", "result")
        ]:
            raise SettingError(place, f"'{unknown[0]}' is none of `args`, `before` and `result`")


def _parse(expression: str, place: KeyPath) -> Any:
    try:
        return parse(expression)
    except ValueError as error:
        raise SettingError(place, str(error)) from None


def _passed_through(steps: list[StepSettings], members: Mapping[str, Tool]) -> dict[str, Argument]:
    """Each `args.NAME` that a step takes as it is, with that step's schema."""
    arguments: dict[str, Argument] = {}
    for step, tool in zip(steps, members.values(), strict=True):
        for key, expression in step.arguments.items():
            passed, own = _ARGUMENT.fullmatch(expression.strip()), tool.bindings.arguments.get(key)
            if not passed or not own:
                continue
            name, required = passed[1], own.required and step.when is None
            if required or name not in arguments:
                arguments[name] = Argument(name, ("body", name), own.schema, own.description, required)
    return arguments


def _check_inputs(step: StepSettings | UndoSettings, tool: Tool, place: KeyPath) -> None:
    takes = tool.bindings.arguments
    for key, given in (("arguments", step.arguments), ("values", step.values)):
        for name in given:
            if name not in takes:
                raise SettingError((*place, key, name), f"unknown argument '{name}'.{did_you_mean(name, takes)}")
    filled = {*step.arguments, *step.values}
    missing = [name for name, each in takes.items() if each.required and name not in filled]
    if missing:
        what = tool.operations[0] if tool.operation else tool.name
        raise SettingError(place, f"{what} also needs: {', '.join(missing)}")


def _check_expressions(step: StepSettings, name: str, earlier: set[str], arguments: set[str], place: KeyPath) -> None:
    in_reach = earlier | {"item"} if step.for_each else earlier
    for key, expression in step.arguments.items():
        _check_expression(expression, in_reach, arguments, (*place, "arguments", key))
    _check_expression(step.when, earlier, arguments, (*place, "when"))
    _check_expression(step.for_each, earlier, arguments, (*place, "for_each"))
    for expression in step.expect:
        _check_expression(expression, earlier | {name}, arguments, (*place, "expect"))


def _check_expression(expression: str | None, names: set[str], arguments: set[str], place: KeyPath) -> None:
    """A misspelt name would evaluate to null, and so drop a value without a word."""
    if expression is None:
        return
    for root in roots_in(_parse(expression, place)):
        if root not in names:
            hint = did_you_mean(root, names) or " A constant goes under `values`."
            raise SettingError(place, f"'{root}' is neither `args` nor an earlier step.{hint}")
    for name in _ARGUMENT.findall(expression):
        if name not in arguments:
            raise SettingError(place, f"'{name}' is not among the tool's `arguments`.{did_you_mean(name, arguments)}")
