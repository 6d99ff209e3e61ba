"""Valid arguments for a tool.

The body is drawn from the description's own schema and then spread over the arguments, so a body that the tool
cannot express shows up as a disagreement.
"""

from typing import Any

from msgspec import UNSET

from toolcut.authoring.sample import Sampler
from toolcut.model.operation import Schema, Target, Values, put
from toolcut.model.tool import Argument, Tool

REQUIRED_ONLY, EVERYTHING = 0, 3
_TRIES = 6


def build_arguments(tool: Tool, sampler: Sampler, depth: int, seed: int, *, examples: bool = True) -> dict[str, Any]:
    """`depth` is how many levels of optional inputs are filled in. `examples` lets the description's be used."""
    arguments = [each for each in tool.bindings.arguments.values() if not each.is_option]
    body = tool.operation.signature.body if tool.operation else None
    drawn: Values = {"body": _body(tool, body.schema, sampler, depth, seed, examples)} if body else {}
    is_by_field = isinstance(drawn.get("body"), dict) and any(_is_body_field(each.target) for each in arguments)
    built = {}
    for argument in arguments:
        value = value_at(drawn, argument.target)
        if argument.spread:
            value = _extra_fields(tool, value) if is_by_field else UNSET
        elif is_by_field and argument.target == ("body",):
            value = UNSET
        elif _needs_own_value(argument, value, depth, has_body=body is not None):
            value = sampler.value(argument.schema, argument.name, seed=seed, depth=max(depth - 1, 0), examples=examples)
        if value is not UNSET:
            built[argument.name] = value
    return built


def build_context(tool: Tool, sampler: Sampler, seed: int) -> dict[str, Any]:
    """A value for each key of the host's context that the tool needs."""
    bound = [each for member in tool.walk() for each in member.bindings.fixed]
    return {each.context: sampler.value(each.schema, each.context, seed=seed) for each in bound if each.context}


def value_at(values: Any, target: Target) -> Any:
    for key in target:
        values = values.get(key, UNSET) if isinstance(values, dict) else UNSET
    return values


def _is_body_field(target: Target) -> bool:
    return target[0] == "body" and len(target) > 1


def _extra_fields(tool: Tool, body: dict[str, Any]) -> Any:
    """The keys of a drawn body that no argument, fixed value or paging option stands for."""
    targets = [each.target for each in tool.bindings.arguments.values()] + [each.target for each in tool.bindings.fixed]
    targets += tool.bindings.reply_plan.hidden
    named = {target[1] for target in targets if _is_body_field(target)}
    return {key: value for key, value in body.items() if key not in named} or UNSET


def _needs_own_value(argument: Argument, drawn: Any, depth: int, has_body: bool) -> bool:
    if drawn is not UNSET:
        return argument.narrowed or argument.to_wire is not None
    # An optional body field that the draw left out may belong to another variant.
    return argument.required or (depth > 0 and not (has_body and argument.target[0] == "body"))


def _body(tool: Tool, schema: Schema, sampler: Sampler, depth: int, seed: int, examples: bool) -> Any:
    """A body that stays valid once the pinned values are put in."""
    for attempt in range(_TRIES):
        levels = depth if attempt < _TRIES - 2 else REQUIRED_ONLY
        body = sampler.value(schema or {"type": "object"}, seed=(seed, attempt), depth=levels, examples=examples)
        whole = {"body": body}
        for fixed in tool.bindings.fixed:
            if fixed.value is not UNSET:
                put(whole, fixed.target, fixed.value)
        if sampler.check(schema).is_valid(whole["body"]):
            break
    return body
