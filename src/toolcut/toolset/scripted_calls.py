"""The calls that a model chose by writing them in a script."""

import ast
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.scripts.parse import parse_script


def list_scripted_calls(code: str, find_tool: Callable[[str], Tool | None]) -> list[tuple[str, dict[str, Any]]]:
    """Each mention of a tool, in order, with the arguments that are written out."""
    try:
        nodes = list(ast.walk(parse_script(code)))
    except CallError:
        return []
    keywords = {node.func: node.keywords for node in nodes if isinstance(node, ast.Call)}
    names = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    names.sort(key=lambda node: (node.lineno, node.col_offset))
    return [(tool.name, _read_literals(keywords.get(node, []))) for node in names if (tool := find_tool(node.id))]


def _read_literals(keywords: list[ast.keyword]) -> dict[str, Any]:
    arguments = {}
    for keyword in keywords:
        with suppress(ValueError, TypeError):
            arguments[keyword.arg or ""] = ast.literal_eval(keyword.value)
    return arguments
