"""Rewriting a script into the Python that the sandbox runs. `prelude.py` has the names with an underscore."""

import ast
from collections.abc import Collection
from typing import Any, NamedTuple

from toolcut.model.result import CallError
from toolcut.scripts.generators import make_lazy
from toolcut.scripts.lacking import fill_gaps
from toolcut.scripts.modules import list_inside
from toolcut.scripts.trees import call_of


class Program(NamedTuple):
    code: str
    lines: dict[int, int]
    """For each line of `code` that starts a statement, the line of the script that it came from."""

    def find_line(self, line: int | None) -> int | None:
        return self.lines.get(max((each for each in self.lines if line and each <= line), default=0))


def rewrite(tree: ast.Module, tools: Collection[str], *, writes: bool) -> Program:
    """`tools` are the names that are tools, and `writes` says that one of them may write. Raises CallError."""
    try:
        tree = _ToolCalls(tools, _list_results(tree)).visit(fill_gaps(tree))
        if writes:
            tree = _Inspections().visit(tree)
        tree = _with_imports(make_lazy(tree))
        code = ast.unparse(ast.fix_missing_locations(tree))
        pairs = zip(_list_statements(ast.parse(code)), _list_statements(tree), strict=True)
        return Program(code, {written.lineno: original.lineno for written, original in pairs})
    except (RecursionError, MemoryError):
        raise CallError("SCRIPT_FAILED", "The script is nested too deeply.") from None


def _with_imports(tree: ast.Module) -> ast.Module:
    """Each module of `inside/` takes time to load, so a script imports only those that it was made to use."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    tree.body[:0] = [ast.Import([ast.alias(name)]) for name in list_inside() if name.startswith("_") and name in used]
    return tree


def _list_statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _is_tool_call(node: ast.AST | None, tools: Collection[str]) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in tools


def _list_results(tree: ast.Module) -> set[str]:
    """The variables that are given what a tool returns."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Await):
            names |= {each.id for target in node.targets for each in ast.walk(target) if isinstance(each, ast.Name)}
    return names


class _ToolCalls(ast.NodeTransformer):
    """Gives each call of a tool its line, and lets a tool's list answer to the keys of its reply."""

    def __init__(self, tools: Collection[str], results: set[str]) -> None:
        self._tools = tools
        self._results = results

    def visit_Expr(self, node: ast.Expr) -> Any:
        if _is_tool_call(node.value, self._tools):  # Without `await` it would never be made.
            node.value = ast.Await(node.value)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if _is_tool_call(node, self._tools):
            node.keywords.append(ast.keyword("_line", ast.Constant(node.lineno)))
        elif isinstance(node.func, ast.Attribute) and node.func.attr in ("get", "keys", "items"):
            node.func.value = self._as_reply(node.func.value)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and isinstance(node.slice, ast.Constant) and type(node.slice.value) is str:
            node.value = self._as_reply(node.value)
        return node

    def _as_reply(self, value: ast.expr) -> ast.expr:
        is_result = isinstance(value, ast.Await) or (isinstance(value, ast.Name) and value.id in self._results)
        return call_of("_as_reply", value) if is_result else value


class _Inspections(ast.NodeTransformer):
    """Makes a script stop where it branches on a planned write's result, which the sandbox would take for true."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.If | ast.While | ast.IfExp | ast.Assert):
            node.test = _known(node.test)
        elif isinstance(node, ast.Match):
            node.subject = _known(node.subject)
        elif isinstance(node, ast.comprehension):
            node.ifs = list(map(_known, node.ifs))
        elif isinstance(node, ast.BoolOp):
            node.values = [*map(_known, node.values[:-1]), node.values[-1]]
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = _known(node.operand)
        elif isinstance(node, ast.Compare):
            node.left, *node.comparators = map(_known, [node.left, *node.comparators])
        elif isinstance(node, ast.For):
            node.iter = _known(node.iter)
        elif isinstance(node, ast.FormattedValue) and node.format_spec:
            node.value = _known(node.value)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        if not node.args or isinstance(node.args[0], ast.Starred):
            return node
        if name in ("isinstance", "bool", "type"):
            node.args[0] = _known(node.args[0])
        elif name in ("len", "sorted") and len(node.args) == 1 and not node.keywords:
            return call_of("_derived", node.args[0], ast.Name(name, ast.Load()))
        return node

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        """A summary such as `[label["name"] for label in made["labels"]]` decides nothing, so planning goes on."""
        self.generic_visit(node)
        first = node.generators[0]
        inside = [each for part in (node.elt, *first.ifs, *node.generators[1:]) for each in ast.walk(part)]
        if any(isinstance(each, ast.Await | ast.NamedExpr) for each in inside):
            return node
        items, first.iter = first.iter, ast.Name("_items", ast.Load())
        takes_items = ast.arguments([], [ast.arg("_items")], None, [], [], None, [])
        return call_of("_derived", items, ast.Lambda(takes_items, node))


def _known(value: ast.expr) -> ast.expr:
    return value if isinstance(value, ast.Compare | ast.Constant) else call_of("_known", value)
