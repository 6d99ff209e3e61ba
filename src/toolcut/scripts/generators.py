"""Generators, which the sandbox lacks, made as lazy as Python's. `inside/_iteration.py` runs them."""

import ast
from itertools import count
from typing import Any

from toolcut.scripts.trees import Function, call_of, expression, name_called, refuse, statements, walk_scope

_TAKE_ALL = {"list", "tuple", "set", "frozenset", "dict", "sum", "sorted", "min", "max", "Counter", "join"}
_ADD_ALL = {"extend", "update"}
_GIVE_CONTAINERS = {"range", "sorted", "list", "items", "keys", "values", "split", "splitlines"}
_CONTAINERS = ast.List | ast.Tuple | ast.Set | ast.Dict | ast.Constant | ast.ListComp | ast.SetComp | ast.DictComp
_YIELDS = ast.Yield | ast.YieldFrom
_USE_A_LIST = "Build a list in its place."

_LOOP = """
{source} = OPENED
for _item in {source}:
    if _item is _PULL:
        _item = {wait}{source}.take()
        if _item is _END:
            continue
    TARGET = _item
    BODY
"""
_GENERATOR = """
_at = 0
if _at:
    {unbound} = None
{kind}def _step():
    nonlocal {names}
    BODY
    return _END
return _iteration.{generator}(_step)
"""
_YIELD = """
if _at:
    _at = 0
else:
    _item = VALUE
    _at = {place}
    return _item
"""
_LOOP_THAT_YIELDS = """
if not _at:
    {take} = TAKER
while _at or (_item := {wait}{take}()) is not _END:
    if not _at:
        TARGET = _item
    BODY
"""


def make_lazy(tree: ast.Module) -> ast.Module:
    """Raises CallError."""
    _check_named_expressions(tree)
    tree = _Consumers().visit(tree)
    for node in list(ast.walk(tree)):
        if isinstance(node, Function) and _yields(node):
            _Resumable().rewrite(node)
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        last.value = _drained(last.value)
    rewritten: ast.Module = _Loops().visit(tree)
    return rewritten


def _yields(node: ast.AST) -> bool:
    return any(isinstance(each, _YIELDS) for each in walk_scope(node))


def _is_container(node: ast.expr) -> bool:
    if isinstance(node, ast.Call) and name_called(node) == "_known":
        return _is_container(node.args[0])
    return isinstance(node, _CONTAINERS) or (isinstance(node, ast.Call) and name_called(node) in _GIVE_CONTAINERS)


def _drained(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.GeneratorExp):
        return ast.ListComp(node.elt, node.generators)
    return node if _is_container(node) or isinstance(node, ast.Starred) else call_of("_iteration.drain", node)


def _waits(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Await) or getattr(each, "is_async", 0) for each in ast.walk(node))


def _for_one(made: ast.expr, loop: ast.comprehension) -> ast.expr:
    """A function from one item of `loop` to a list, which holds `made` unless the item is left out."""
    one = ast.ListComp(made, [ast.comprehension(loop.target, expression("[_one]"), loop.ifs, 0)])
    return expression("lambda _one: ONE", ONE=one)


def _count_uses(tree: ast.AST, name: str) -> int:
    return sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree))


def _check_named_expressions(tree: ast.Module) -> None:
    """A generator expression becomes a function, so what `:=` binds in it is not seen outside."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and name_called(node) in ("any", "all", "next") and node.args:
            for name in (each.target.id for each in ast.walk(node.args[0]) if isinstance(each, ast.NamedExpr)):
                binders = [each for each in ast.walk(tree) if _binds(each, name)]
                if _count_uses(tree, name) > sum(_count_uses(each, name) for each in binders):
                    raise refuse(node, f"`{name} :=` in a generator, for use after it", "Use a for loop.")


def _binds(node: ast.AST, name: str) -> bool:
    is_comprehension = isinstance(node, ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp)
    return is_comprehension and any(isinstance(at, ast.NamedExpr) and at.target.id == name for at in ast.walk(node))


class _Consumers(ast.NodeTransformer):
    """Where every item is used at once, a list does as well as a generator, and is much faster."""

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(ast.Attribute(holder, method), [ast.GeneratorExp() as items], []) if method in _ADD_ALL:
                if ast.dump(holder) in ast.dump(items):  # Each item may depend on those added before it.
                    adding = f"for _added in ITEMS:\n    HOLDER.{method}([_added])"
                    return self.generic_visit(statements(adding, node, ITEMS=items, HOLDER=holder)[0])
            case ast.YieldFrom(items):
                return self.generic_visit(statements("for _given in ITEMS:\n    yield _given", node, ITEMS=items)[0])
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if name_called(node) in _TAKE_ALL | _ADD_ALL and len(node.args) == 1:
            node.args[0] = _drained(node.args[0])
        match node:
            case ast.Call(ast.Name("any" | "all" as name), [ast.GeneratorExp(test, [loop])], []) if not _waits(node):
                # These are often in an inner loop, where making a generator would take most of the time.
                loop.ifs.append(test if name == "any" else ast.UnaryOp(ast.Not(), test))
                found = expression("_iteration.finds(X, F)", X=loop.iter, F=_for_one(ast.Constant(True), loop))
                return found if name == "any" else ast.UnaryOp(ast.Not(), found)
        return node

    def visit_Starred(self, node: ast.Starred) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _drained(node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> Any:
        self.generic_visit(node)
        if all(isinstance(target, ast.Tuple | ast.List) for target in node.targets):
            node.value = _drained(node.value)
        return node


class _Loops(ast.NodeTransformer):
    """Makes loops take the items of a generator by a plain call, and generator expressions lazy."""

    def __init__(self) -> None:
        self._numbers = count()

    def visit_For(self, node: ast.For | ast.AsyncFor) -> Any:
        self.generic_visit(node)
        is_async = isinstance(node, ast.AsyncFor)
        if not is_async and _is_container(node.iter):
            return node
        opened = expression("await _iteration.async_loop(X)" if is_async else "_iteration.loop(X)", X=node.iter)
        template = _LOOP.format(source=f"_source{next(self._numbers)}", wait="await " if is_async else "")
        made: list[Any] = statements(template, node, OPENED=opened, TARGET=node.target, BODY=node.body)
        made[-1].orelse = node.orelse
        return made

    visit_AsyncFor = visit_For

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        self.generic_visit(node)
        if not node.is_async and _is_container(node.iter):
            return node
        parts = expression("await _iteration.async_parts(X)" if node.is_async else "_iteration.parts(X)", X=node.iter)
        part = f"_part{next(self._numbers)}"
        items = expression(f"await {part}()" if node.is_async else f"{part}()")
        return [ast.comprehension(ast.Name(part), parts, [], 0), ast.comprehension(node.target, items, node.ifs, 0)]

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        first, *inner = node.generators
        if first.is_async or any(map(_waits, [node.elt, *first.ifs, *inner])):
            return self.generic_visit(ast.ListComp(node.elt, node.generators))
        made = ast.GeneratorExp(node.elt, inner) if inner else node.elt
        lazy = self.visit(call_of("_iteration.select", first.iter, _for_one(made, first)))
        return call_of("_iteration.flatten", lazy) if inner else lazy


class _Resumable:
    """Makes a generator function's body into a function that returns at each `yield`.

    `_at` then has that yield's number. The next call skips to it, and sets `_at` to 0 there.
    """

    def __init__(self) -> None:
        self._last_place = 0
        self._takers: list[str] = []

    def rewrite(self, function: Function) -> None:
        inner = list(walk_scope(function))
        declared = [node for node in inner if isinstance(node, ast.Global | ast.Nonlocal)]
        for node in inner:
            if isinstance(node, ast.Return):
                node.value = ast.Name("_END")
        function.body = [_WithoutAnnotations().visit(each) for each in function.body]
        body = [*declared, *self._rewrite_block(function.body)]
        parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
        others = {name for node in declared for name in node.names}
        own = sorted({name for node in inner if (name := _name_bound(node))} - others | {*self._takers, "_at"})
        is_async = isinstance(function, ast.AsyncFunctionDef)
        template = _GENERATOR.format(
            unbound=" = ".join(name for name in own if name not in parameters),
            names=", ".join(own),
            kind="async " if is_async else "",
            generator="AsyncGenerator" if is_async else "Generator",
        )
        function.body = statements(template, function, BODY=body)
        function.__class__ = ast.FunctionDef  # Calling an async generator function needs no await.

    def _rewrite_block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        made = []
        for node in block:
            if isinstance(node, ast.Global | ast.Nonlocal):
                continue
            first = self._last_place + 1
            body = [node] if isinstance(node, Function) or not _yields(node) else self._rewrite_statement(node)
            made += statements(f"if not _at or {self._test_places(first)}:\n    BODY", node, BODY=body)
        return made

    def _test_places(self, first: int) -> str:
        return f"{first} <= _at <= {self._last_place}"

    def _rewrite_statement(self, node: ast.stmt) -> list[ast.stmt]:
        first = self._last_place + 1
        match node:
            case ast.Expr(ast.Yield(value)) if not (value and _yields(value)):
                self._last_place += 1
                return statements(_YIELD.format(place=first), node, VALUE=value or ast.Constant(None))
            case ast.If(test) if not _yields(ast.Expr(test)):
                node.body = self._rewrite_block(node.body)
                node.test = expression(f"{self._test_places(first)} if _at else TEST", TEST=test)
                node.orelse = self._rewrite_block(node.orelse)
                return [node]
            case ast.While(test) if not any(map(_yields, [ast.Expr(test), *node.orelse])):
                node.test, node.body = expression("_at or TEST", TEST=test), self._rewrite_block(node.body)
                return [node]
            case ast.For() | ast.AsyncFor() if not any(map(_yields, [ast.Expr(node.iter), *node.orelse])):
                return self._rewrite_loop(node)
            case ast.Try(finalbody=[]) if not any(map(_yields, [*node.handlers, *node.orelse])):
                node.body = self._rewrite_block(node.body)
                return [node]
        raise refuse(node, "a yield in this place", _USE_A_LIST)

    def _rewrite_loop(self, node: ast.For | ast.AsyncFor) -> list[ast.stmt]:
        is_async = isinstance(node, ast.AsyncFor)
        self._takers.append(f"_take{len(self._takers)}")
        template = _LOOP_THAT_YIELDS.format(take=self._takers[-1], wait="await " if is_async else "")
        taker = expression(
            "(await _iteration.async_generator(X)).take" if is_async else "_iteration.taker(X)", X=node.iter
        )
        made: list[Any] = statements(
            template, node, TAKER=taker, TARGET=node.target, BODY=self._rewrite_block(node.body)
        )
        made[-1].orelse = node.orelse
        return made


class _WithoutAnnotations(ast.NodeTransformer):
    """A name that is declared nonlocal may have none."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        return node


def _name_bound(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(getattr(node, "ctx", None), ast.Store) else None
    if isinstance(node, ast.alias):
        return (node.asname or node.name).partition(".")[0]
    return node.name if isinstance(node, Function | ast.ClassDef | ast.MatchAs | ast.MatchStar) else None
