"""How a built-in tool is declared."""

from collections.abc import Awaitable, Callable
from typing import Any

from toolcut.catalog.arguments import handler_bindings
from toolcut.catalog.input_schema import define
from toolcut.model.operation import Schema
from toolcut.model.result import Result
from toolcut.model.tool import Argument, Tool
from toolcut.runtime.call import Call


def argument(name: str, schema: Schema, description: str, *, required: bool = False) -> Argument:
    return Argument(name, ("body", name), schema, description, required)


def built_in(
    name: str,
    level: int,
    description: str,
    arguments: list[Argument],
    *,
    handler: Callable[[Call], Awaitable[Result]] | None = None,
    redirect: Callable[[dict[str, Any]], tuple[Tool, Any]] | None = None,
) -> Tool:
    """A built-in is not gated itself: `level` only tells hosts how far it can lead."""
    return Tool(
        name=name,
        level=level,
        level_reason="built in",
        handler=handler,
        redirect=redirect,
        bind=lambda: handler_bindings(arguments),
        define=lambda tool: define(description, tool.bindings, roomy=True),
    )
