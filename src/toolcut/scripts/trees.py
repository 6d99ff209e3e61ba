"""Building and searching the syntax trees of scripts."""

import ast
from collections.abc import Iterator
from typing import Any

from toolcut.model.result import CallError

Function = ast.FunctionDef | ast.AsyncFunctionDef
_Part = ast.expr | list[ast.stmt]


def call_of(name: str, *arguments: ast.expr) -> ast.Call:
    """`name` may be a module's, as in `_iteration.drain`."""
    return ast.Call(expression(name), list(arguments), [])


def expression(template: str, **parts: ast.expr) -> ast.expr:
    """`template`, with `parts` in place of their names."""
    made: ast.expr = _Filler(parts).visit(ast.parse(template, mode="eval").body)
    return made


def statements(template: str, place: ast.stmt, **parts: _Part) -> list[ast.stmt]:
    """As `expression`, on the line of `place`. A name that is a statement may stand for a list of them."""
    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    made: list[ast.stmt] = _Filler(parts).visit(tree).body
    return made


class _Filler(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Any]) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> Any:
        return self._parts.get(node.id, node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        part = self._parts.get(node.value.id) if isinstance(node.value, ast.Name) else None
        return part if isinstance(part, list) else self.generic_visit(node)


def as_key(key: ast.expr) -> ast.expr:
    """What stands between brackets, as a value."""
    if not isinstance(key, ast.Slice):
        return key
    return call_of("slice", *(part or ast.Constant(None) for part in (key.lower, key.upper, key.step)))


def walk_scope(node: ast.AST) -> Iterator[ast.AST]:
    """What is below `node`, without the insides of functions and classes."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Function | ast.ClassDef | ast.Lambda):
            yield from walk_scope(child)


def name_called(node: ast.Call) -> str:
    """The name of the function or of the method, if it has one."""
    return node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")


def refuse(node: ast.stmt | ast.expr, what: str, way_round: str) -> CallError:
    """For Python that the sandbox would run with another meaning."""
    return CallError("SCRIPT_FAILED", f"Line {node.lineno}: The sandbox lacks {what}. Nothing was run.", way_round)
