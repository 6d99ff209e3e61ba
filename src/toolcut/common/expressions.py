"""JMESPath on results. A key answers to any of its names, since models and authors mix the spellings."""

from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from toolcut.common.paths import Terms, key_for

_MOST_STEPS = 3_000_000
_MOST_KEYS_SEARCHED = 300


class _Interpreter(TreeInterpreter):
    def __init__(self, terms: Terms | None) -> None:
        super().__init__()
        self._terms = terms
        self._steps = 0

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise ValueError("it takes too long; select less")
        return super().visit(node, *args, **kwargs)

    def visit_field(self, node: Any, value: Any) -> Any:
        if not isinstance(value, dict):
            return None
        name = node["value"]
        return value.get(name if len(value) > _MOST_KEYS_SEARCHED else key_for(value, name, self._terms))


@lru_cache(maxsize=512)
def parse(expression: str) -> Any:
    """Raises ValueError with the reason."""
    try:
        return jmespath.compile(expression).parsed
    except (JMESPathError, RecursionError) as error:
        raise ValueError(f"not valid JMESPath: {str(error).splitlines()[0].rstrip(':')}") from None


def evaluate(expression: str, data: Any, terms: Terms | None = None) -> Any:
    """Raises ValueError, whose message quotes none of the data."""
    tree = parse(expression)
    try:
        return _Interpreter(terms).visit(tree, data)
    except (JMESPathError, TypeError, RecursionError) as error:
        raise ValueError(f"it does not fit the data ({type(error).__name__})") from None


def keys_in(node: Any) -> list[str]:
    """Every key that a parsed expression reads."""
    if not isinstance(node, dict):
        return []
    return [node["value"]] if node["type"] == "field" else [key for each in node["children"] for key in keys_in(each)]
