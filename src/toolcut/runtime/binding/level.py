"""The level of one call. Its arguments can raise its tool's, and only `level_when` can lower that."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from toolcut.common.jsontext import dumps
from toolcut.common.printable import shorten
from toolcut.conventions.dangerous_arguments import is_patch_step, judge_argument
from toolcut.model.operation import Values
from toolcut.model.tool import LEVEL_OF_DANGER, READ, SENSITIVE, Tool
from toolcut.runtime.binding.addresses import find_outside_address

_LONGEST_VALUE = 40

Reasoned = tuple[int, str]


def find_level(tool: Tool, arguments: dict[str, Any], values: Values, own_url: str) -> Reasoned | None:
    """The level and its reason, if the arguments make it another than the tool's. `own_url` is on the API's server."""
    if tool.is_built_in:
        return None
    if stated := find_stated_level(tool, arguments):
        return stated
    if tool.runs_script:
        return None  # Each call that it makes is judged by its own arguments.
    levels = list(_inferred_levels(tool, values)) if tool.level != READ or tool.rating.may_dispatch else []
    if (tool.rating.may_fetch or tool.settings.steps) and (name := find_outside_address(tool, arguments, own_url)):
        levels.append((SENSITIVE, f"its argument {name} is an outside address, which the API may contact"))
    found = max(levels, default=None)
    return found if found and found[0] > tool.level else None


def find_stated_level(tool: Tool, arguments: dict[str, Any]) -> Reasoned | None:
    """The highest that `level_when` gives these arguments."""
    return max(_stated_levels(tool, arguments), default=None) if tool.settings.level_when else None


def _stated_levels(tool: Tool, arguments: dict[str, Any]) -> Iterator[Reasoned]:
    from toolcut.common.expressions import evaluate

    defaults = {name: each.default for name, each in tool.bindings.arguments.items() if each.default is not UNSET}
    for condition, level in tool.settings.level_when.items():
        try:
            holds = evaluate(f"!!({condition})", defaults | arguments)
        except ValueError:
            holds = level > tool.level  # A condition that cannot be judged may cost a prompt, and never spare one.
        if holds:
            yield level, f"its arguments match {condition}"


def _inferred_levels(tool: Tool, values: Values) -> Iterator[Reasoned]:
    constants = [step.values for step in tool.settings.steps]
    for key, value in _list_fields([values, *constants]):
        danger = judge_argument(key, value, of_read=tool.level == READ)
        if danger:
            said = dumps({key: value} if type(value) in (str, bool) else key)
            yield LEVEL_OF_DANGER[danger], f"its arguments say {shorten(said, _LONGEST_VALUE)}"


def _list_fields(roots: list[Any]) -> Iterator[tuple[str, Any]]:
    """Every key with its value, at any depth. A list's plain items count as values of its key."""
    pending = list(roots)
    for holder in pending:
        if type(holder) is list:
            pending += [item for item in holder if type(item) in (dict, list)]
            continue
        for key, value in holder.items():
            if not (key == "op" and is_patch_step(holder)):
                yield key, value
            if type(value) is list:
                yield from ((key, item) for item in value if type(item) is str)
            if type(value) in (dict, list):
                pending.append(value)
