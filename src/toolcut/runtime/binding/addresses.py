"""Finding the outside address that a read is given."""

from collections.abc import Iterator
from typing import Any

from toolcut.conventions.addresses import is_outside, judge_name, list_quoted_arguments, may_be_address
from toolcut.conventions.notation import regex
from toolcut.model.tool import Argument, Tool

_PASSED_ON = regex(r"\s*args\.(\w+)\s*")


def find_outside_address(tool: Tool, arguments: dict[str, Any], own_url: str) -> str | None:
    """The name of the first argument that holds one. What its author pins is no argument."""
    declared = tool.bindings.arguments
    for name, value in arguments.items():
        if type(value) in (str, list, dict) and name in declared:
            for taker, argument in _list_takers(tool, declared[name]):
                if _holds_address(taker, argument, value, own_url):
                    return name
    return None


def _list_takers(tool: Tool, argument: Argument) -> Iterator[tuple[Tool, Argument]]:
    """The reads that get this argument: the tool itself, or the steps to which a composite passes it as it is."""
    if tool.rating.may_fetch:
        yield tool, argument
    for step, member in zip(tool.settings.steps, tool.members.values(), strict=False):
        for name, expression in step.arguments.items() if member.rating.may_fetch else ():
            if (passed := _PASSED_ON.fullmatch(expression)) and passed[1] == argument.target[-1]:
                yield member, member.bindings.arguments[name]


def _holds_address(tool: Tool, argument: Argument, value: Any, own_url: str) -> bool:
    operation, is_in_path = tool.operation, argument.target[0] == "path"
    is_graphql = operation is not None and operation.protocol == "graphql"
    is_free_query = is_graphql and "variables" in tool.bindings.arguments
    for key, text in _list_texts(value, is_free_query):
        if not may_be_address(text):
            continue
        if key is None:
            names = {argument.target[-1]} if is_in_path else {argument.name, argument.target[-1]}
            kinds = [judge_name(each, argument.description, operation, is_in_path=is_in_path) for each in names]
        else:
            # A query's variables have whatever names its writer chose.
            is_variable = is_free_query and argument.name == "variables"
            kinds = [judge_name(key, "", operation, is_in_path=False) or ("possible" if is_variable else None)]
        if any(kind and is_outside(text, kind, own_url) for kind in kinds):
            return True
    return False


def _list_texts(value: Any, is_free_query: bool) -> Iterator[tuple[str | None, str]]:
    """Each text at any depth, with the key that it is under, or None if that is the argument itself."""
    pending: list[tuple[str | None, Any]] = [(None, value)]
    for key, each in pending:
        if type(each) is dict:
            pending += each.items()
        elif type(each) is list:
            pending += [(key, item) for item in each]
        elif type(each) is str:
            yield key, each
            yield from list_quoted_arguments(each) if is_free_query else ()
