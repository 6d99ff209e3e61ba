"""Rewriting what a script does with times and addresses, so that the host's library can do a part of it."""

import ast
from typing import Any

from toolcut.scripts.trees import as_key, call_of, expression, name_called, refuse, statements

_MENDED_METHODS = {
    *("combine", "fromisocalendar", "fromisoformat", "fromordinal", "fromtimestamp", "now", "strptime", "today"),
    *("utcfromtimestamp", "utcnow", "astimezone", "ctime", "dst", "isocalendar", "replace", "strftime", "timetuple"),
    *("toordinal", "tzname", "utctimetuple"),
}
"""Those of `inside/_more_datetime.py`."""
_OPERATORS: dict[type, tuple[str, str]] = {
    ast.Add: ("add", "+"),
    ast.Sub: ("sub", "-"),
    ast.Lt: ("lt", "<"),
    ast.LtE: ("le", "<="),
    ast.Gt: ("gt", ">"),
    ast.GtE: ("ge", ">="),
}


class Times(ast.NodeTransformer):
    """Hands calls that may be on a date or a time to `inside/_more_datetime.py`."""

    def __init__(self, tree: ast.Module) -> None:
        aliases = [node for node in ast.walk(tree) if isinstance(node, ast.alias) and node.name == "timedelta"]
        self._names_of_timedelta = {"timedelta", *(each.asname for each in aliases)}

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if node.attr in _MENDED_METHODS and isinstance(node.ctx, ast.Load):
            node.value = call_of("_more_datetime.mend", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        name = name_called(node)
        if name == "format" and "%Z" in ast.unparse(node):
            raise refuse(node, "%Z in format()", "Use strftime.")
        self.generic_visit(node)
        has_zone = name not in _MENDED_METHODS and any(each.arg == "tzinfo" for each in node.keywords)
        if has_zone or name in self._names_of_timedelta:
            return ast.Call(expression("_more_datetime.construct"), [node.func, *node.args], node.keywords)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        self.generic_visit(node)
        if node.format_spec and node.conversion == -1 and "%" in ast.unparse(node.format_spec):
            return ast.FormattedValue(call_of("_more_datetime.format_value", node.value, node.format_spec), -1, None)
        return node


class LibraryOperators(ast.NodeTransformer):
    """The sandbox cannot call the host from an operator, as a time in a zone or an address needs."""

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        return _operate(node.op, node.left, node.right) if type(node.op) in _OPERATORS else node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if type(node.op) not in _OPERATORS:
            return node
        target, before = node.target, []
        if isinstance(target, ast.Subscript):
            before = statements("_holder, _key = HOLDER, KEY", node, HOLDER=target.value, KEY=as_key(target.slice))
            target = ast.Subscript(expression("_holder"), expression("_key"), ast.Store())
        name, sign = _OPERATORS[type(node.op)]
        template = f"""
_left, _right = TARGET, VALUE
if _library.is_foreign(_left) or _library.is_foreign(_right):
    _left = _library.call("operate", "{name}", _left, _right)
else:
    _left {sign}= _right
TARGET = _left"""
        return [*before, *statements(template, node, TARGET=target, VALUE=node.value)]

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        if not all(isinstance(each, ast.Name | ast.Constant) for each in node.comparators[:-1]):
            return node  # Split in two, it would compute its middle twice.
        tests = list(map(_compare, node.ops, [node.left, *node.comparators], node.comparators))
        return tests[0] if len(tests) == 1 else ast.BoolOp(ast.And(), tests)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self.generic_visit(node)
        is_by_number = isinstance(node.slice, ast.UnaryOp) or type(getattr(node.slice, "value", None)) is int
        if isinstance(node.ctx, ast.Load) and is_by_number:
            return expression("_library.operate('getitem', A, B, lambda _a, _b: _a[_b])", A=node.value, B=node.slice)
        return node


def _operate(operator: ast.AST, left: ast.expr, right: ast.expr) -> ast.expr:
    name, sign = _OPERATORS[type(operator)]
    return expression(f"_library.operate('{name}', A, B, lambda _a, _b: _a {sign} _b)", A=left, B=right)


def _compare(operator: ast.cmpop, left: ast.expr, right: ast.expr) -> ast.expr:
    if isinstance(operator, ast.In | ast.NotIn):
        test = call_of("_library.is_in", left, right)
        return test if isinstance(operator, ast.In) else ast.UnaryOp(ast.Not(), test)
    return _operate(operator, left, right) if type(operator) in _OPERATORS else ast.Compare(left, [operator], [right])
