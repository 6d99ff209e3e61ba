"""How a built-in tool is declared."""

from toolcut.catalog.arguments import own_bindings
from toolcut.model.operation import Schema
from toolcut.model.tool import Argument, Definition, Forward, Rating, RunBuiltIn, Tool


def argument(name: str, schema: Schema, description: str = "", *, required: bool = False) -> Argument:
    """Every conversation pays for a description, so an argument whose name says it all has none."""
    return Argument(name, ("body", name), schema, description, required)


def built_in(name: str, level: int, description: str, arguments: list[Argument], action: RunBuiltIn | Forward) -> Tool:
    properties = {
        each.name: each.schema | ({"description": each.description} if each.description else {}) for each in arguments
    }
    schema: Schema = {"type": "object", "properties": properties}
    if required := [each.name for each in arguments if each.required]:
        schema["required"] = required
    return Tool(
        name=name,
        rate=lambda: Rating(level, "built in"),
        action=action,
        bind=lambda _: own_bindings(arguments),
        define=lambda _: Definition(description, schema),
    )
