"""How a built-in tool is declared."""

from toolcut.catalog.arguments import own_bindings
from toolcut.catalog.input_schema import define
from toolcut.model.operation import Schema
from toolcut.model.tool import Argument, Forward, RunBuiltIn, Tool


def argument(name: str, schema: Schema, description: str, *, required: bool = False) -> Argument:
    return Argument(name, ("body", name), schema, description, required)


def built_in(name: str, level: int, description: str, arguments: list[Argument], action: RunBuiltIn | Forward) -> Tool:
    return Tool(
        name=name,
        level=level,
        level_reason="built in",
        action=action,
        bind=lambda: own_bindings(arguments),
        define=lambda tool: define(description, tool.bindings, roomy=True),
    )
