"""JMESPath as toolcut speaks it everywhere: a key answers to its other spelling too, and there is `lookup`."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import jmespath
from jmespath import functions
from jmespath.exceptions import JMESPathError
from jmespath.visitor import Options, TreeInterpreter

from toolcut.common.errors import did_you_mean
from toolcut.common.jsontext import encode
from toolcut.common.paths import Terms, key_for

FindKey = Callable[[dict[str, Any], str], str | None]
"""Gives the key that a name stands for, in an object that has no key of exactly that name."""

_MOST_STEPS = 3_000_000
_MOST_KEYS_SEARCHED = 300
_LONGEST_EXPRESSION = 20_000
# What an expression may build in all: this many bytes, and this many times the size of its data.
_SPARE_BYTES, _MOST_COPIES = 8_000_000, 4
# A function does about this much in the time of one step.
_ITEMS_A_STEP, _CHARACTERS_A_STEP = 10, 1000


class TooCostly(ValueError):
    """An expression needs more time or memory than any may have."""


class LookupFailed(ValueError):
    """`lookup` matched no item, or several. Its text quotes no data, and its attributes hold it."""

    def __init__(self, key: str, wanted: Any, matches: int, known: list[Any]) -> None:
        super().__init__(f"lookup matched {matches} items, not one")
        self.key = key
        self.wanted = wanted
        self.matches = matches
        self.known = known


class _Allowance:
    """What one evaluation may still spend. Its methods raise TooCostly once that is gone."""

    def __init__(self, data: Any) -> None:
        self._data = data
        self._steps = _MOST_STEPS
        self._bytes = _SPARE_BYTES
        self._has_measured_data = False

    def spend_steps(self, count: int) -> None:
        self._steps -= count
        if self._steps < 0:
            raise TooCostly("it takes too long; select less")

    def spend_bytes(self, count: int) -> None:
        self._bytes -= count
        if self._bytes < 0 and not self._has_measured_data:
            self._has_measured_data = True
            self._bytes += _MOST_COPIES * len(encode(self._data))
        if self._bytes < 0:
            raise TooCostly("it builds far more than the data holds; select less")

    def spend_on_copy(self, value: Any) -> Any:
        """`value`, paid for by its size as JSON: a second reference to it is free only until it is written out."""
        self.spend_bytes(len(encode(value)) + 1)
        return value


class _Functions(functions.Functions):
    def __init__(self, read: Callable[[Any, str], Any], allowance: _Allowance) -> None:
        self._read = read
        self._allowance = allowance

    def call_function(self, function_name: str, resolved_args: Any) -> Any:
        for argument in resolved_args if function_name != "length" else ():
            if isinstance(argument, list | dict | str):
                rate = _CHARACTERS_A_STEP if isinstance(argument, str) else _ITEMS_A_STEP
                self._allowance.spend_steps(len(argument) // rate)
        value = super().call_function(function_name, resolved_args)
        return self._allowance.spend_on_copy(value) if function_name == "to_string" else value

    @functions.signature({"types": ["string"]}, {"types": ["array-string"]})
    def _func_join(self, separator: str, array: list[str]) -> str:
        self._allowance.spend_bytes(len(separator) * len(array))
        return separator.join(array)

    # A JMESPath filter cannot see outside its list, so "names to ids" needs a function.
    @functions.signature({"types": ["array"]}, {"types": ["string"]}, {"types": []})
    def _func_lookup(self, items: list[Any], key: str, wanted: Any) -> Any:
        """`lookup(labels, 'name', args.labels)`: the item for each wanted value. Each must match exactly one."""
        if isinstance(wanted, list):
            return [self._func_lookup(items, key, each) for each in wanted]
        if wanted is None:
            return None
        self._allowance.spend_steps(len(items))
        objects = [item for item in items if isinstance(item, dict)]
        found = [item for item in objects if self._read(item, key) == wanted]
        if len(found) != 1:
            raise LookupFailed(key, wanted, len(found), [self._read(item, key) for item in objects])
        return self._allowance.spend_on_copy(found[0])


class _Interpreter(TreeInterpreter):
    def __init__(self, find_key: FindKey, allowance: _Allowance, *, is_strict: bool) -> None:
        super().__init__(Options(custom_functions=_Functions(self._read, allowance)))
        self._find_key = find_key
        self._is_strict = is_strict
        self._allowance = allowance

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        self._allowance.spend_steps(1)
        return super().visit(node, *args, **kwargs)

    def visit_comparator(self, node: Any, value: Any) -> Any:
        answer = super().visit_comparator(node, value)
        if answer is None and self._is_strict:
            raise ValueError("it compares values that have no order")
        return answer

    def visit_literal(self, node: Any, value: Any) -> Any:
        return self._allowance.spend_on_copy(node["value"])

    def visit_multi_select_list(self, node: Any, value: Any) -> Any:
        if value is None:
            return None
        return [self._allowance.spend_on_copy(self.visit(child, value)) for child in node["children"]]

    def visit_key_val_pair(self, node: Any, value: Any) -> Any:
        self._allowance.spend_bytes(len(node["value"]))
        return self._allowance.spend_on_copy(self.visit(node["children"][0], value))

    def visit_field(self, node: Any, value: Any) -> Any:
        return self._read(value, node["value"])

    def _read(self, holder: Any, name: str) -> Any:
        if not isinstance(holder, dict):
            return None
        if name in holder or (len(holder) > _MOST_KEYS_SEARCHED and not self._is_strict):
            return holder.get(name)
        return holder.get(self._find_key(holder, name))


@lru_cache(maxsize=512)
def parse(expression: str) -> Any:
    """Raises ValueError with the reason."""
    if len(expression) > _LONGEST_EXPRESSION:
        raise ValueError(f"it is longer than {_LONGEST_EXPRESSION:,} characters")
    try:
        return jmespath.compile(expression).parsed
    except (JMESPathError, RecursionError) as error:
        raise ValueError(f"not valid JMESPath: {str(error).splitlines()[0].rstrip(':')}") from None


def evaluate(
    expression: str, data: Any, terms: Terms | None = None, *, find_key: FindKey | None = None, is_strict: bool = False
) -> Any:
    """The expression's value. Raises ValueError, whose message quotes none of the data.

    JMESPath answers null when `<` meets a value that is no number. If it `is_strict`, that is an error.
    """
    tree = parse(expression)
    try:
        return _Interpreter(find_key or partial(key_for, terms=terms), _Allowance(data), is_strict=is_strict).visit(
            tree, data
        )
    except (JMESPathError, TypeError, RecursionError) as error:
        raise ValueError(f"it does not fit the data ({type(error).__name__})") from None


def keys_in(node: Any) -> list[str]:
    """Every key that a parsed expression reads."""
    if not isinstance(node, dict):
        return []
    return [node["value"]] if node["type"] == "field" else [key for each in node["children"] for key in keys_in(each)]


def check_functions(node: Any) -> None:
    """Raises ValueError if a parsed expression calls one that does not exist. JMESPath only finds that as it runs."""
    if not isinstance(node, dict):
        return
    known = _Functions.FUNCTION_TABLE
    if node["type"] == "function_expression" and node["value"] not in known:
        raise ValueError(f"there is no function '{node['value']}'.{did_you_mean(node['value'], known)}")
    for child in node["children"]:
        check_functions(child)


def roots_in(node: Any) -> list[str]:
    """The names that a parsed expression reads from the top level."""
    return [path[0] for path in list_paths(node) if isinstance(path[0], str)]


def list_paths(node: Any) -> list[list[str | int]]:
    """The plain paths, such as `args.status`, that a parsed expression reads from the top level."""
    if not isinstance(node, dict):
        return []
    path = read_path(node)
    return [path] if path else [each for child in _list_top_children(node) for each in list_paths(child)]


def _list_top_children(node: Any) -> list[Any]:
    if node["type"] in ("literal", "expref"):
        return []
    leads_on = node["type"] in ("subexpression", "index_expression", "pipe") or node["type"].endswith("projection")
    children: list[Any] = node["children"]
    return children[:1] if leads_on else children


def read_path(node: Any) -> list[str | int] | None:
    """The keys and indexes of a parsed expression such as `issue.labels[0].id`. None for any other kind."""
    if node["type"] in ("field", "index"):
        return [node["value"]]
    if node["type"] not in ("subexpression", "index_expression"):
        return None
    parts = [read_path(child) for child in node["children"]]
    return None if None in parts else [key for part in parts for key in part or ()]
