"""Whether a call concerns what an earlier write of the same plan acts on. A wrong answer costs at most a prompt."""

from collections.abc import Iterator
from typing import Any

from toolcut.conventions.fields import is_id
from toolcut.conventions.resources import resource_nouns
from toolcut.runtime.call import Call

# How many segments a write may lie below a list, or below one thing, and still change it.
_BELOW_A_LIST, _BELOW_A_THING = 3, 1


def reads_back(read: Call, write: Call) -> bool:
    """Whether the read would give something else once the write is sent."""
    if read.tool.api != write.tool.api:
        return False
    if not (_is_http(read) and _is_http(write)):
        ids = {str(value) for name, value in read.arguments.items() if is_id(name)}
        return bool(_list_nouns(read) & _list_nouns(write)) and ids <= set(_list_scalars(write.arguments))
    own, written = _split_path(read), _split_path(write)
    if own[: len(written)] == written and write.request and write.request.method == "DELETE":
        return True
    is_list = read.plan.paging is not None and bool(read.tool.operation and not read.tool.operation.path.endswith("}"))
    return written[: len(own)] == own and len(written) - len(own) <= (_BELOW_A_LIST if is_list else _BELOW_A_THING)


def acts_on_same(first: Call, second: Call) -> bool:
    """Whether one write's address is that of the other, or lies under it."""
    if not (_is_http(first) and _is_http(second)):
        return first.tool.api == second.tool.api
    shorter, longer = sorted((_split_path(first), _split_path(second)), key=len)
    return longer[: len(shorter)] == shorter


def names_what_it_makes(read: Call, write: Call) -> bool:
    """Whether the read asks for a thing by a name that the write gives it."""
    return not set(_list_scalars(read.arguments)).isdisjoint(_list_scalars(write.values.get("body")))


def _is_http(call: Call) -> bool:
    return call.tool.operation is not None and call.tool.operation.protocol == "http"


def _split_path(call: Call) -> list[str]:
    assert call.request
    return call.request.url.partition("?")[0].removesuffix(".json").rstrip("/").split("/")


def _list_nouns(call: Call) -> set[str]:
    tools = (call.tool, *call.tool.members.values())
    return {noun for tool in tools if tool.operation for noun in resource_nouns(tool.operation)}


def _list_scalars(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _list_scalars(each)
    elif type(value) in (str, int):
        yield str(value)
