"""Finding the tools that a script calls, and its unknown names and arguments, before any of it runs."""

import ast
import builtins
from collections.abc import Callable, Iterator

from toolcut.catalog.clear_fields import CLEAR
from toolcut.common.casing import snake_case
from toolcut.common.errors import did_you_mean
from toolcut.conventions.secrets import names_secret
from toolcut.model.result import CallError
from toolcut.model.tool import Tool

GIVEN_NAMES = frozenset({"asyncio", "base64", "json", "re", "Counter", "defaultdict", "CallError", "ToolError"})
"""What the prelude gives every script."""

_MOST_FAULTS = 6


def find_tools(
    tree: ast.Module, find_tool: Callable[[str], Tool | None], explain: Callable[[list[Tool], list[str]], list[str]]
) -> dict[str, Tool]:
    """By name. Raises CallError, with the signatures that `explain` gives for the misused tools and unknown names."""
    nodes = list(ast.walk(tree))
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    tools: dict[str, Tool] = {}
    faults: dict[str, None] = {}
    misused, unknown = [], []
    for node in _list_free_names(nodes):
        tool = tools.get(node.id) or find_tool(node.id)
        if tool:
            tools[node.id] = tool
            if node in calls and (fault := _check_call(calls[node], tool)):
                faults[f"Line {node.lineno}: {fault}"] = None
                misused.append(tool)
        elif node.id not in unknown and not hasattr(builtins, node.id):
            unknown.append(node.id)
            told = f"There is no tool {node.id}." if node in calls else f"NameError: {node.id} is not defined."
            faults[f"Line {node.lineno}: {told}"] = None
    if faults:
        guessed = [name for name in unknown if any(isinstance(each, ast.Name) and each.id == name for each in calls)]
        signatures = explain(list(dict.fromkeys(misused)), guessed)
        message = " ".join([*list(faults)[:_MOST_FAULTS], "Nothing was run."])
        raise CallError("SCRIPT_FAILED", message, details={"signatures": signatures} if signatures else None)
    return tools


def list_mentions(tree: ast.Module) -> dict[str, frozenset[str] | None]:
    """The names that must be tools, each with the arguments that it is given; or None if those are not all seen."""
    nodes = list(ast.walk(tree))
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    mentions: dict[str, frozenset[str] | None] = {}
    for node in _list_free_names(nodes):
        call, so_far = calls.get(node), mentions.get(node.id, frozenset())
        if so_far is None or call is None or call.args or not all(each.arg for each in call.keywords):
            mentions[node.id] = None
        else:
            mentions[node.id] = so_far | {(each.arg or "").removesuffix("_") for each in call.keywords}
    return mentions


def list_read_keys(tree: ast.Module) -> frozenset[str]:
    """The fields that a script looks up by name, in snake_case."""
    keys = [each.slice for each in ast.walk(tree) if isinstance(each, ast.Subscript)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "get":
            keys += node.args[:1]
    return frozenset(snake_case(key.value) for key in keys if isinstance(key, ast.Constant) and type(key.value) is str)


def list_named_secrets(tree: ast.Module) -> set[str]:
    """The texts that a script gives to a variable, an argument or a key with a secret's name."""
    pairs: list[tuple[object, ast.expr | None]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword):
            pairs.append((node.arg, node.value))
        elif isinstance(node, ast.Dict):
            pairs += zip((getattr(key, "value", None) for key in node.keys), node.values, strict=True)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            pairs += [(getattr(target, "id", None), node.value) for target in targets]
        elif isinstance(node, ast.arguments):
            pairs += zip((each.arg for each in reversed(node.args)), reversed(node.defaults), strict=False)
            pairs += zip((each.arg for each in node.kwonlyargs), node.kw_defaults, strict=True)
    return {
        value.value
        for name, value in pairs
        if isinstance(value, ast.Constant) and type(value.value) is str and type(name) is str and names_secret(name)
    }


def list_required(tool: Tool) -> list[str]:
    """In the order in which its signature names them, and in which they may be given by position."""
    return [name for name, each in tool.bindings.arguments.items() if each.required]


def _list_free_names(nodes: list[ast.AST]) -> list[ast.Name]:
    """The uses of names that the script does not define, by line. An awaited built-in counts, since it is a tool."""
    bound = {name for node in nodes for name in _list_bound_names(node)} | GIVEN_NAMES
    awaited = {node.value.func for node in nodes if isinstance(node, ast.Await) and isinstance(node.value, ast.Call)}
    names = (node for node in nodes if isinstance(node, ast.Name) and node.id not in bound)
    free = [node for node in names if node in awaited or not hasattr(builtins, node.id)]
    return sorted(free, key=lambda node: node.lineno)


def _list_bound_names(node: ast.AST) -> Iterator[str]:
    """In any scope, which is enough to tell them from tools."""
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    elif isinstance(node, ast.arg):
        yield node.arg
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    elif isinstance(node, ast.MatchMapping):
        yield node.rest or ""
    else:
        yield getattr(node, "name", None) or ""


def _check_call(call: ast.Call, tool: Tool) -> str | None:
    known = tool.bindings.arguments
    given = [each.arg for each in call.keywords if each.arg]
    for name in given:
        if name != CLEAR and name.removesuffix("_") not in known and snake_case(name) not in known:
            return f"{tool.name} has no argument {name}.{did_you_mean(name, known)}"
    if call.args or len(given) < len(call.keywords):
        return None
    # A body that may be left out is checked with the values.
    named = set(map(snake_case, given)) | set(given)
    missing = [name for name in list_required(tool) if name not in named and known[name].target[0] != "body"]
    return f"{tool.name} needs {', '.join(missing)}." if missing else None
