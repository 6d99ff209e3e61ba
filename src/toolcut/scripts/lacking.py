"""The common Python that the sandbox lacks, rewritten into what it has."""

import ast
from typing import Any

_PROVIDED = {
    ("asyncio", "Semaphore"): "_Semaphore",
    ("asyncio", "BoundedSemaphore"): "_Semaphore",
    ("collections", "OrderedDict"): "dict",
    ("datetime", "UTC"): "_UTC",
    ("dataclasses", "asdict"): "_asdict",
    ("io", "StringIO"): "_StringIO",
    ("operator", "attrgetter"): "_attrgetter",
    ("operator", "itemgetter"): "_itemgetter",
    ("re", "sub"): "_sub",
    ("re", "subn"): "_subn",
}
_ONLY_PROVIDED = ("io", "operator")
_PARTS_OF_AN_ERROR = {"code": "_error_code", "message": "_error_message"}
_YIELDED = "_yielded"
_TYPES = ("str", "bytes", "dict", "list", "set")

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def call_of(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class SandboxGaps(ast.NodeTransformer):
    """A generator becomes a list, so it runs to its end before its first item is used."""

    def __init__(self) -> None:
        self._errors: set[str | None] = set()
        self._yields = False

    def visit_Import(self, node: ast.Import) -> Any:
        node.names = [each for each in node.names if each.name not in _ONLY_PROVIDED]
        return node if node.names else ast.copy_location(ast.Pass(), node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        provided = [each for each in node.names if (node.module, each.name) in _PROVIDED]
        node.names = [each for each in node.names if each not in provided]
        aliases = [f"{each.asname or each.name} = {_PROVIDED[node.module or '', each.name]}" for each in provided]
        return [*([node] if node.names else []), *(_parse_at(alias, node) for alias in aliases)]

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        holder = node.value.id if isinstance(node.value, ast.Name) else ""
        if (holder, node.attr) in _PROVIDED:
            return ast.Name(_PROVIDED[holder, node.attr], ast.Load())
        if holder in self._errors and node.attr in _PARTS_OF_AN_ERROR:
            return call_of(_PARTS_OF_AN_ERROR[node.attr], node.value)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Any:
        self._errors.add(node.name)
        self.generic_visit(node)
        self._errors.discard(node.name)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        name = node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")
        if name == "next" and node.args and isinstance(node.args[0], ast.GeneratorExp):
            node.args[0] = call_of("iter", node.args[0])
        if name in ("map", "filter") and node.args:
            node.args[0] = _as_function(node.args[0])
        for keyword in node.keywords:
            if keyword.arg == "key" and name in ("sorted", "sort", "min", "max", "groupby"):
                keyword.value = _as_function(keyword.value)
        if isinstance(node.func, ast.Attribute) and ("re", name) in _PROVIDED:  # A compiled pattern's.
            return ast.Call(ast.Name(_PROVIDED["re", name], ast.Load()), [node.func.value, *node.args], node.keywords)
        if name == "gather" and [each.arg for each in node.keywords] == ["return_exceptions"]:
            returns_them = getattr(node.keywords.pop().value, "value", True)
            return call_of("_gather_with_exceptions", *node.args) if returns_them else node
        return node

    def visit_Delete(self, node: ast.Delete) -> Any:
        self.generic_visit(node)
        statements = []
        for target in node.targets:
            if isinstance(target, ast.Name):
                statements.append(_parse_at(f"{target.id} = None", node))
            elif isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
                pop = ast.Call(ast.Attribute(target.value, "pop", ast.Load()), [target.slice], [])
                statements.append(ast.copy_location(ast.Assign([ast.Name("_", ast.Store())], pop), node))
            else:
                return node
        return statements

    def visit_AsyncWith(self, node: ast.AsyncWith) -> Any:
        self.generic_visit(node)
        return ast.copy_location(ast.With(node.items, node.body), node)

    def visit_AsyncFor(self, node: ast.AsyncFor) -> Any:
        self.generic_visit(node)
        items = ast.Await(call_of("_listed", node.iter))
        return ast.copy_location(ast.For(node.target, items, node.body, node.orelse), node)

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        self.generic_visit(node)
        if node.is_async:
            node.iter, node.is_async = ast.Await(call_of("_listed", node.iter)), 0
        return node

    def visit_Yield(self, node: ast.Yield) -> Any:
        return self._collect("append", node)

    def visit_YieldFrom(self, node: ast.YieldFrom) -> Any:
        return self._collect("extend", node)

    def visit_FunctionDef(self, node: _Function) -> Any:
        outer_yields, self._yields = self._yields, False
        self.generic_visit(node)
        if self._yields:
            items = f"iter({_YIELDED})"
            for each in _list_own_returns(node):
                each.value = ast.parse(items, mode="eval").body
            node.body = [_parse_at(f"{_YIELDED} = []", node), *node.body, _parse_at(f"return {items}", node)]
        self._yields = outer_yields
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> Any:
        return self.visit_FunctionDef(node)

    def _collect(self, method: str, node: ast.Yield | ast.YieldFrom) -> ast.expr:
        self.generic_visit(node)
        self._yields = True
        collect = ast.Attribute(ast.Name(_YIELDED, ast.Load()), method, ast.Load())
        return ast.Call(collect, [node.value or ast.Constant(None)], [])


def _as_function(value: ast.expr) -> ast.expr:
    """The sandbox can call a method, but cannot pass one on, as in `key=counts.get` or `map(str.strip, lines)`."""
    if not isinstance(value, ast.Attribute):
        return value
    if isinstance(value.value, ast.Name) and value.value.id in _TYPES:
        return ast.parse(f"lambda _own, *_rest: _own.{value.attr}(*_rest)", mode="eval").body
    bind = ast.parse(f"lambda _own: lambda *_rest: _own.{value.attr}(*_rest)", mode="eval").body
    return ast.Call(bind, [value.value], [])


def _parse_at(statement: str, place: ast.stmt) -> ast.stmt:
    return ast.copy_location(ast.parse(statement).body[0], place)


def _list_own_returns(function: ast.AST) -> list[ast.Return]:
    returns = []
    for child in ast.iter_child_nodes(function):
        if isinstance(child, ast.Return):
            returns.append(child)
        elif not isinstance(child, _Function):
            returns += _list_own_returns(child)
    return returns
