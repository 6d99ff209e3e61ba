"""The hint for a KeyError: the keys that are there, so that a script needs no turn to look."""

import ast

from toolcut.common.printable import printable, shorten
from toolcut.runtime.shaping.mask import Masker
from toolcut.scripts.parse import parse_script
from toolcut.scripts.sandbox import Raised, Sandbox

_LONGEST_OUTLINE = 500


async def outline_holder(raised: Raised, code: str, line: int | None, sandbox: Sandbox) -> str | None:
    """For the object that lacks the key, if a variable still has it, and otherwise for the last tool's result."""
    holders = [(source, f"{source} has") for source in _list_holders(parse_script(code), line, raised.message)]
    for source, start in [*holders, ("_last_result[0]", "The last call gave")]:
        outline = await sandbox.try_evaluate(f"_outline({source})")
        if outline and isinstance(outline, str):
            return Masker().mask_text(printable(shorten(f"{start} {outline}", _LONGEST_OUTLINE)))
    return None


def _list_holders(tree: ast.Module, line: int | None, key: str) -> list[str]:
    """What is asked for `key`, which is given as its repr, in the statement that starts at `line`."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and node.lineno == line]
    return [
        ast.unparse(node.value)
        for statement in statements[-1:]
        for node in ast.walk(statement)
        if isinstance(node, ast.Subscript) and ast.unparse(node.slice) == key and _only_looks_up(node.value)
    ]


def _only_looks_up(node: ast.expr) -> bool:
    if isinstance(node, ast.Subscript):
        return _only_looks_up(node.value) and _only_looks_up(node.slice)
    return isinstance(node, ast.Name | ast.Constant)
