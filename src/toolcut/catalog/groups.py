"""Several operations as one tool with a typed `action`. Each action is validated and gated as its own tool."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.catalog.arguments import own_bindings
from toolcut.catalog.clear_fields import apply_clear_fields
from toolcut.catalog.highest_level import find_highest_level
from toolcut.common.errors import did_you_mean
from toolcut.model.result import CallError
from toolcut.model.settings import ToolSettings
from toolcut.model.tool import Argument, Bindings, Definition, PickAction, Rating, Tool
from toolcut.schema.prose import brief

ACTION = "action"


def group_tool(
    name: str, chosen: ToolSettings, members: Mapping[str, Tool], define: Callable[[Tool], Definition]
) -> Tool:
    highest = max(members.values(), key=lambda member: member.level)
    return Tool(
        name=name,
        rate=partial(Rating, highest.level, "its highest action's; each action is gated at its own level"),
        operations=tuple(route for member in members.values() for route in member.operations),
        api=highest.api,
        settings=chosen,
        action=PickAction(members),
        bind=lambda _: _bindings(members),
        define=define,
        find_highest_level=find_highest_level,
    )


def resolve_call(tool: Tool, given: dict[str, Any]) -> tuple[Tool, dict[str, Any]]:
    """The tool that a call ends at, behind any group, with its arguments. Raises CallError."""
    if not tool.is_group:
        return tool, given
    member, own = _pick_action(tool.members, {name: value for name, value in given.items() if value is not UNSET})
    return member, apply_clear_fields(member, own)


def _pick_action(members: Mapping[str, Tool], arguments: dict[str, Any]) -> tuple[Tool, dict[str, Any]]:
    """The member that a call of a group is for, with that member's arguments. Raises CallError."""
    action = arguments.get(ACTION)
    if not isinstance(action, str) or action not in members:
        hint = did_you_mean(str(action), members) if action else ""
        raise CallError("INVALID_ARGUMENT", f"{ACTION} must be one of: {', '.join(members)}.{hint}")
    member = members[action]
    # A host that makes the model fill every key sends null for the other actions' arguments.
    own = {k: v for k, v in arguments.items() if k != ACTION and (v is not None or k in member.bindings.arguments)}
    return member, own


def _bindings(members: Mapping[str, Tool]) -> Bindings:
    uses: dict[str, dict[str, Argument]] = {}
    for action, member in members.items():
        for argument in member.bindings.arguments.values():
            uses.setdefault(argument.name, {})[action] = argument
    told = " ".join(f"{action}: {brief(member.description, 0, 80)}" for action, member in members.items())
    arguments = [Argument(ACTION, ("body", ACTION), {"type": "string", "enum": list(members)}, told, required=True)]
    for name, by_action in uses.items():
        first = next(iter(by_action.values()))
        everywhere = len(by_action) == len(members)
        required = everywhere and all(argument.required for argument in by_action.values())
        users = ", ".join(f"{action} (required)" if each.required else action for action, each in by_action.items())
        is_plain = required or (everywhere and "(required)" not in users)
        description = first.description if is_plain else f"For {users}: {first.description or name}"
        schema = {"anyOf": [argument.schema for argument in by_action.values()]} if len(by_action) > 1 else first.schema
        arguments.append(
            replace(first, target=("body", name), schema=schema, description=description, required=required)
        )
    return own_bindings(arguments, next(iter(members.values())).bindings.definitions)
