"""The common Python that the sandbox lacks, rewritten into what it has. What it would run wrongly is refused."""

import ast
from typing import Any

from toolcut.scripts.library_process import LENT_METHODS
from toolcut.scripts.modules import find_addition
from toolcut.scripts.times import LibraryOperators, Times
from toolcut.scripts.trees import Function, as_key, call_of, expression, name_called, refuse, statements, walk_scope

_PARTS_OF_AN_ERROR = {"code": "_error_code", "message": "_error_message"}
_TYPES = ("str", "bytes", "dict", "list", "set")
# The sandbox does without these, or without them in some places, and says nothing.
_IGNORED_METHODS = {
    *("__bool__", "__len__", "__ne__", "__format__", "__missing__", "__reversed__", "__del__", "__new__"),
    *("__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__get__", "__set__", "__init_subclass__"),
    *("__iadd__", "__isub__", "__imul__", "__ior__", "__iand__", "__copy__", "__deepcopy__", "__aenter__"),
    *("__lt__", "__le__", "__gt__", "__ge__"),
}


def fill_gaps(tree: ast.Module) -> ast.Module:
    """Raises CallError."""
    imported = _list_imported(tree)
    tree = _Additions(tree).visit(tree)
    if imported & {"datetime", "zoneinfo", "email.utils"}:
        tree = Times(tree).visit(tree)
    if imported & {"zoneinfo", "ipaddress"}:
        tree = LibraryOperators().visit(tree)
    filled: ast.Module = _Statements().visit(tree)
    return filled


def _list_imported(tree: ast.Module) -> set[str]:
    modules = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules |= {node.module or "", *(f"{node.module}.{each.name}" for each in node.names)}
    return modules


class _Additions(ast.NodeTransformer):
    """Takes a module's mended and missing names from `inside/`."""

    def __init__(self, tree: ast.Module) -> None:
        aliases = [each for node in ast.walk(tree) if isinstance(node, ast.Import) for each in node.names]
        self._modules = {name: name for name in ("asyncio", "json", "re")} | {
            each.asname or each.name: each.name for each in aliases
        }

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        if node.module == "__future__":  # Annotations are never evaluated, and other imports may now come first.
            return ast.copy_location(ast.Pass(), node)
        imports = []
        for each in node.names:
            if each.name == "*":
                raise refuse(node, "import *", "Import each name.")
            module = find_addition(node.module or "", each.name) or node.module
            imports.append(ast.copy_location(ast.ImportFrom(module, [each], node.level), node))
        return imports

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        module = self._modules.get(node.value.id) if isinstance(node.value, ast.Name) else None
        if module and (addition := find_addition(module, node.attr)):
            node.value = ast.Name(addition, ast.Load())
        return node


class _Statements(ast.NodeTransformer):
    def __init__(self) -> None:
        self._errors: set[str | None] = set()

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if node.attr in LENT_METHODS and isinstance(node.ctx, ast.Load):
            return call_of("_library.lend", node.value, ast.Constant(node.attr))
        if isinstance(node.value, ast.Name) and node.value.id in self._errors and node.attr in _PARTS_OF_AN_ERROR:
            return call_of(_PARTS_OF_AN_ERROR[node.attr], node.value)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Any:
        self._errors.add(node.name)
        self.generic_visit(node)
        self._errors.discard(node.name)
        node.type, node.name = node.type or expression("BaseException"), node.name or "_caught"
        node.body[:0] = statements(
            f"{node.name} = _gaps.check_caught({node.name}, KINDS)", node.body[0], KINDS=node.type
        )
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        name = name_called(node)
        if name in ("map", "filter") and node.args:
            node.args[0] = _as_function(node.args[0])
        for keyword in node.keywords:
            if keyword.arg == "key" and name in ("sorted", "sort", "min", "max", "groupby", "nlargest", "nsmallest"):
                keyword.value = _as_function(keyword.value)
        if isinstance(node.func, ast.Name) and name in ("hasattr", "getattr"):
            node.func = expression(f"_gaps.{name}")
        if isinstance(node.func, ast.Attribute) and name == "sort" and not node.args:
            return ast.Call(expression("_builtins.sort"), [node.func.value], node.keywords)
        return node

    def visit_Delete(self, node: ast.Delete) -> Any:
        self.generic_visit(node)
        made = []
        for target in node.targets:
            if isinstance(target, ast.Name):
                made += statements(f"{target.id} = None", node)
            elif isinstance(target, ast.Subscript):
                made += statements("_builtins.delete(HOLDER, KEY)", node, HOLDER=target.value, KEY=as_key(target.slice))
            else:
                return node
        return made

    def visit_AsyncWith(self, node: ast.AsyncWith) -> Any:
        self.generic_visit(node)
        for item in node.items:
            item.context_expr = ast.Await(call_of("_more_asyncio.enter", item.context_expr))
        return ast.copy_location(ast.With(node.items, node.body), node)

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> Any:
        self.generic_visit(node)
        if _makes_coroutine(node):
            node.decorator_list.append(expression(f"lambda _function: _counted({node.name!r}, _function)"))
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        body = []
        for member in node.body:
            if isinstance(member, Function) and member.name in _IGNORED_METHODS:
                raise refuse(member, member.name, "Use a plain method, and call it.")
            if isinstance(member, ast.AsyncFunctionDef) and _makes_coroutine(member):  # A method takes no decorator.
                self.generic_visit(member)
                body += [member, *statements(f"{member.name} = _counted({member.name!r}, {member.name})", member)]
            else:
                body.append(self.visit(member))
        node.body = body
        return node


def _makes_coroutine(function: ast.AsyncFunctionDef) -> bool:
    return not any(isinstance(node, ast.Yield) for node in walk_scope(function))


def _as_function(value: ast.expr) -> ast.expr:
    """The sandbox can call a method, but cannot pass one on, as in `key=counts.get` or `map(str.strip, lines)`."""
    if not isinstance(value, ast.Attribute):
        return value
    if isinstance(value.value, ast.Name) and value.value.id in _TYPES:
        return expression(f"lambda _own, *_rest: _own.{value.attr}(*_rest)")
    return ast.Call(expression(f"lambda _own: lambda *_rest: _own.{value.attr}(*_rest)"), [value.value], [])
