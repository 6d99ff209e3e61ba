"""Composite tools: operations in a chain, with JMESPath between them."""

import re
from collections.abc import Mapping
from typing import Any

import jmespath
from jmespath import functions
from jmespath.exceptions import JMESPathError
from msgspec import UNSET

from toolcut.catalog.arguments import handler_bindings
from toolcut.catalog.curation import curate, declared_schema
from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.common.jsontext import dumps
from toolcut.model.result import CallError, Result
from toolcut.model.settings import ToolSettings
from toolcut.model.settings.tools import StepSettings
from toolcut.model.tool import Argument, Bindings, Invocation, Tool

_PASSED_THROUGH = re.compile(r"args\.(\w+)")
_MOST_REPEATS = 100


class _Functions(functions.Functions):
    # A JMESPath filter cannot see outside its list, so "names to ids" needs a function.
    @functions.signature({"types": ["array"]}, {"types": ["string"]}, {"types": []})
    def _func_lookup(self, items: list[Any], key: str, wanted: Any) -> Any:
        """`lookup(labels, 'name', args.labels)`: the item for each wanted value. Each must match exactly one."""
        if isinstance(wanted, list):
            return [self._func_lookup(items, key, each) for each in wanted]
        if wanted is None:
            return None
        known = [(item.get(key), item) for item in items if isinstance(item, dict)]
        found = [item for value, item in known if value == wanted]
        if not found:
            values = [str(value) for value, _ in known]
            message = f"Nothing has the {key} {dumps(wanted)}.{did_you_mean(str(wanted), values)}"
            raise CallError("NOT_FOUND", message, "Use one of the known values.", details={"known": values[:50]})
        if len(found) > 1:
            raise CallError("CONFLICT", f"{len(found)} items have the {key} {dumps(wanted)}.", "Ask the user which.")
        return found[0]


_OPTIONS = jmespath.Options(custom_functions=_Functions())


class Chain:
    """The steps of one tool. `members` holds each step's own tool by the step's id."""

    def __init__(self, chosen: ToolSettings, members: Mapping[str, Tool], path: KeyPath) -> None:
        self._chosen = chosen
        self._steps = [(name, step, tool) for (name, tool), step in zip(members.items(), chosen.steps, strict=True)]
        self._path = path

    def bindings(self) -> Bindings:
        """The declared arguments, and each `args.NAME` that a step takes as it is, with that step's schema."""
        arguments: dict[str, Argument] = {}
        for _, step, tool in self._steps:
            for name, expression in step.arguments.items():
                passed = _PASSED_THROUGH.fullmatch(expression.strip())
                if passed and name in tool.bindings.arguments:
                    own = tool.bindings.arguments[name]
                    required = own.required and step.when is None
                    if required or passed[1] not in arguments:
                        arguments[passed[1]] = Argument(
                            passed[1], ("body", passed[1]), own.schema, own.description, required
                        )
        for name, declared in self._chosen.arguments.items():
            if name not in arguments:
                schema = declared_schema(declared, (*self._path, "arguments", name)) or {"type": "string"}
                arguments[name] = Argument(
                    name, ("body", name), {} if declared.value is not UNSET else schema, required=True
                )
        self._check(set(arguments))
        bindings = handler_bindings(list(arguments.values()), self._steps[0][2].bindings.definitions)
        return curate(bindings, self._chosen.arguments, {}, (*self._path, "arguments"))

    async def run(self, call: Invocation) -> Result:
        known: dict[str, Any] = {"args": call.values["body"]}
        last = None
        for name, step, tool in self._steps:
            if step.when and not _holds(step.when, known):
                known[name] = None
                continue
            if step.for_each:
                last = [
                    await _run_step(call, step, tool, {**known, "item": item}) for item in _items(step.for_each, known)
                ]
            else:
                last = await _run_step(call, step, tool, known)
            known[name] = last
            for condition, message in step.expect.items():
                if not _holds(condition, known):
                    raise CallError("CONFLICT", message, "Tell the user, or change the arguments.")
        return await call.present(_evaluate(self._chosen.result, known) if self._chosen.result else last)

    def _check(self, argument_names: set[str]) -> None:
        names = {"args"}
        for index, (name, step, tool) in enumerate(self._steps):
            place = (*self._path, "steps", index)
            takes = tool.bindings.arguments
            for key, given in (("arguments", step.arguments), ("values", step.values)):
                if unknown := next((each for each in given if each not in takes), None):
                    raise SettingError(
                        (*place, key, unknown), f"unknown argument '{unknown}'.{did_you_mean(unknown, takes)}"
                    )
            if missing := [
                n for n, each in takes.items() if each.required and n not in {**step.arguments, **step.values}
            ]:
                raise SettingError(place, f"{tool.operations[0]} also needs: {', '.join(missing)}")
            for key, expression in step.arguments.items():
                scope = names | {"item"} if step.for_each else names
                _check_expression(expression, scope, argument_names, (*place, "arguments", key))
            for key, condition in (("when", step.when), ("for_each", step.for_each)):
                _check_expression(condition, names, argument_names, (*place, key))
            names.add(name)
            for expression in step.expect:
                _check_expression(expression, names, argument_names, (*place, "expect"))
        _check_expression(self._chosen.result, names, argument_names, (*self._path, "result"))


async def _run_step(call: Invocation, step: StepSettings, tool: Tool, known: dict[str, Any]) -> Any:
    computed = {name: _evaluate(expression, known) for name, expression in step.arguments.items()}
    # JMESPath gives null for what is missing, which must not clear a field.
    return await call.invoke(tool, {**step.values, **{k: v for k, v in computed.items() if v is not None}})


def _items(expression: str, known: dict[str, Any]) -> list[Any]:
    items = _evaluate(expression, known) or []
    if not isinstance(items, list) or len(items) > _MOST_REPEATS:
        raise CallError(
            "INVALID_ARGUMENT", f"A step repeats over {expression}, which must list at most {_MOST_REPEATS} items."
        )
    return items


def _holds(expression: str, known: dict[str, Any]) -> bool:
    return bool(_evaluate(f"!!({expression})", known))


def _evaluate(expression: str, known: dict[str, Any]) -> Any:
    try:
        return jmespath.search(expression, known, _OPTIONS)
    except JMESPathError as error:
        # The exception's text quotes the value, which may lie outside the tool's `fields`.
        message = f"The tool's expression {expression} does not fit the API's reply ({type(error).__name__})."
        raise CallError("UPSTREAM_ERROR", message, "Tell the user that this tool's definition needs a fix.") from None


def _check_expression(expression: str | None, names: set[str], arguments: set[str], place: KeyPath) -> None:
    """A misspelt name would evaluate to null, and so drop a value without a word."""
    if expression is None:
        return
    try:
        tree = jmespath.compile(expression).parsed
    except JMESPathError as error:
        raise SettingError(place, f"not valid JMESPath: {str(error).splitlines()[0]}") from None
    for root in _roots(tree):
        if root not in names:
            hint = did_you_mean(root, names) or " A constant goes under `values`."
            raise SettingError(place, f"'{root}' is neither `args` nor an earlier step.{hint}")
    for name in _PASSED_THROUGH.findall(expression):
        if name not in arguments:
            raise SettingError(place, f"'{name}' is not among the tool's `arguments`.{did_you_mean(name, arguments)}")


def _roots(node: Any) -> list[str]:
    """The names that an expression reads from the top level."""
    if not isinstance(node, dict) or node["type"] in ("literal", "expref"):
        return []
    if node["type"] == "field":
        return [node["value"]]
    leads_on = node["type"] in ("subexpression", "index_expression", "pipe") or node["type"].endswith("projection")
    return [root for child in node["children"][: 1 if leads_on else None] for root in _roots(child)]
