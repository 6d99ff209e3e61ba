"""JMESPath as toolcut speaks it everywhere: a key answers to its other spelling too, and there is `lookup`."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import jmespath
from jmespath import functions
from jmespath.exceptions import JMESPathError
from jmespath.visitor import Options, TreeInterpreter

from toolcut.common.paths import Terms, key_for

FindKey = Callable[[dict[str, Any], str], str | None]
"""Gives the key that a name stands for, in an object that has no key of exactly that name."""

_MOST_STEPS = 3_000_000
_MOST_KEYS_SEARCHED = 300


class LookupFailed(ValueError):
    """`lookup` matched no item, or several. Its text quotes no data, and its attributes hold it."""

    def __init__(self, key: str, wanted: Any, matches: int, known: list[Any]) -> None:
        super().__init__(f"lookup matched {matches} items, not one")
        self.key = key
        self.wanted = wanted
        self.matches = matches
        self.known = known


class _Functions(functions.Functions):
    def __init__(self, read: Callable[[Any, str], Any]) -> None:
        self._read = read

    # A JMESPath filter cannot see outside its list, so "names to ids" needs a function.
    @functions.signature({"types": ["array"]}, {"types": ["string"]}, {"types": []})
    def _func_lookup(self, items: list[Any], key: str, wanted: Any) -> Any:
        """`lookup(labels, 'name', args.labels)`: the item for each wanted value. Each must match exactly one."""
        if isinstance(wanted, list):
            return [self._func_lookup(items, key, each) for each in wanted]
        if wanted is None:
            return None
        objects = [item for item in items if isinstance(item, dict)]
        found = [item for item in objects if self._read(item, key) == wanted]
        if len(found) != 1:
            raise LookupFailed(key, wanted, len(found), [self._read(item, key) for item in objects])
        return found[0]


class _Interpreter(TreeInterpreter):
    def __init__(self, find_key: FindKey) -> None:
        super().__init__(Options(custom_functions=_Functions(self._read)))
        self._find_key = find_key
        self._steps = 0

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise ValueError("it takes too long; select less")
        return super().visit(node, *args, **kwargs)

    def visit_field(self, node: Any, value: Any) -> Any:
        return self._read(value, node["value"])

    def _read(self, holder: Any, name: str) -> Any:
        if not isinstance(holder, dict):
            return None
        if name in holder or len(holder) > _MOST_KEYS_SEARCHED:
            return holder.get(name)
        return holder.get(self._find_key(holder, name))


@lru_cache(maxsize=512)
def parse(expression: str) -> Any:
    """Raises ValueError with the reason."""
    try:
        return jmespath.compile(expression).parsed
    except (JMESPathError, RecursionError) as error:
        raise ValueError(f"not valid JMESPath: {str(error).splitlines()[0].rstrip(':')}") from None


def evaluate(expression: str, data: Any, terms: Terms | None = None, *, find_key: FindKey | None = None) -> Any:
    """The expression's value. Raises ValueError, whose message quotes none of the data."""
    tree = parse(expression)
    try:
        return _Interpreter(find_key or partial(key_for, terms=terms)).visit(tree, data)
    except (JMESPathError, TypeError, RecursionError) as error:
        raise ValueError(f"it does not fit the data ({type(error).__name__})") from None


def keys_in(node: Any) -> list[str]:
    """Every key that a parsed expression reads."""
    if not isinstance(node, dict):
        return []
    return [node["value"]] if node["type"] == "field" else [key for each in node["children"] for key in keys_in(each)]


def roots_in(node: Any) -> list[str]:
    """The names that a parsed expression reads from the top level."""
    if not isinstance(node, dict) or node["type"] in ("literal", "expref"):
        return []
    if node["type"] == "field":
        return [node["value"]]
    leads_on = node["type"] in ("subexpression", "index_expression", "pipe") or node["type"].endswith("projection")
    children = node["children"][:1] if leads_on else node["children"]
    return [root for child in children for root in roots_in(child)]
