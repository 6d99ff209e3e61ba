"""Turning a script into the `main` of a saved one, with its comments and its layout."""

import ast
import builtins

from toolcut.scripts.names import list_mentions
from toolcut.scripts.parse import parse_script
from toolcut.scripts.signature import MAIN

_INDENT = "    "


def wrap_in_main(code: str, description: str) -> str:
    """The text of a file whose `main` does what `code` does, and returns its last expression. Raises CallError."""
    tree = parse_script(code)
    code = code.removeprefix("\ufeff").replace("\r\n", "\n")
    if not _reads_as(code, tree):  # The sandbox is lenient with fences and the like, and an editor is not.
        code = ast.unparse(tree)
        tree = ast.parse(code)
    lines = [line.encode() for line in code.rstrip().split("\n")]
    edits = [*_list_return(tree), *_list_globals(tree)]
    for line, column, length, text in sorted(edits, reverse=True):
        lines[line - 1] = lines[line - 1][:column] + text.encode() + lines[line - 1][column + length :]
    of_imports, inside_text = _list_lines_of_imports(tree), _list_lines_inside_text(tree)
    imports = [lines[number - 1].decode() for number in sorted(of_imports)]
    body = [
        line.decode() if number in inside_text or not line.strip() else _INDENT + line.decode()
        for number, line in enumerate(lines, 1)
        if number not in of_imports
    ]
    head = [*imports, "", ""] if imports else []
    docstring = f'{_INDENT}"""{description}"""'
    return "\n".join([*head, f"async def {MAIN}():", docstring, "\n".join(body).strip("\n"), ""])


def _reads_as(code: str, tree: ast.Module) -> bool:
    try:
        return "\r" not in code and ast.dump(ast.parse(code)) == ast.dump(tree)
    except SyntaxError:
        return False


def _list_return(tree: ast.Module) -> list[tuple[int, int, int, str]]:
    """As an edit: a line, a column in bytes, how many bytes go, and what comes in their place."""
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr):
        return []
    called = getattr(last.value.func, "id", "") if isinstance(last.value, ast.Call) else ""
    if called == "print":
        return []
    # The sandbox awaits a tool that is called as a statement.
    is_tool = called in list_mentions(tree) and not hasattr(builtins, called)
    return [(last.lineno, last.col_offset, 0, "return await " if is_tool else "return ")]


def _list_globals(tree: ast.Module) -> list[tuple[int, int, int, str]]:
    """What was global is now a variable of `main`."""
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Global) and node not in tree.body]
    return [(node.lineno, node.col_offset, len("global"), "nonlocal") for node in found]


def _list_lines_of_imports(tree: ast.Module) -> set[int]:
    """These stay above `main`, unless an import shares a line with another kind of statement."""
    imports: set[int] = set()
    others: set[int] = set()
    for node in tree.body:
        lines = imports if isinstance(node, ast.Import | ast.ImportFrom) else others
        lines.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    return imports if imports.isdisjoint(others) else set()


def _list_lines_inside_text(tree: ast.Module) -> set[int]:
    """Indenting one of these would change a value."""
    texts = [node for node in ast.walk(tree) if isinstance(node, ast.Constant | ast.JoinedStr)]
    return {number for node in texts for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)}
