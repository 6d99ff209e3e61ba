"""The built-ins that read stored results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from toolcut.model.result import Attachment, CallError, Result
from toolcut.model.tool import READ, Tool
from toolcut.runtime.call import Call, Caller
from toolcut.runtime.results.jobs import announces_jobs
from toolcut.runtime.results.presenter import URI
from toolcut.runtime.results.shelf import Cursor, Job, Record, Stored, unknown_handle
from toolcut.toolset.builtins.common import argument, built_in

if TYPE_CHECKING:
    from toolcut.toolset.toolset import Toolset

_TEXT = {"type": "string"}


def result_tools(toolset: Toolset) -> list[Tool]:
    return [
        built_in(
            "read_result",
            READ,
            "Read what a result left out, without calling the API again.",
            [
                argument("result_id", _TEXT, "From `omitted`.", required=True),
                argument("select", _TEXT, "JMESPath, such as items[0].body."),
                argument("cursor", _TEXT, "A next_cursor."),
            ],
            handler=partial(_read, toolset),
        ),
        built_in(
            "check_job",
            READ,
            "Wait briefly for a job. Its status is running, succeeded, failed or cancelled.",
            [argument("job_id", _TEXT, "From the result that started it.", required=True)],
            handler=lambda call: _check(toolset, call, call.arguments["job_id"].strip()),
        ),
    ]


def needed_result_tools(shown: Sequence[Tool] | None) -> list[str]:
    """The names to list beside the `shown` tools; None stands for a catalog that is searched and not listed."""
    if shown is None:
        return ["read_result"]
    return ["read_result"] * bool(shown) + ["check_job"] * any(map(announces_jobs, shown))


async def read_stored(toolset: Toolset, handle: str, context: Mapping[str, Any] | None) -> Attachment | None:
    """A stored reply or file, whole. None when it has expired or is not this caller's."""
    tool = toolset.find("read_result")
    assert tool is not None
    try:
        _, stored = await _find(toolset, tool, Caller(context or {}, toolset.scope), handle, Stored)
    except CallError:
        return None
    return Attachment(stored.media_type, stored.content, URI + handle)


async def _read(toolset: Toolset, call: Call) -> Result:
    handle = call.arguments["result_id"].strip().removeprefix(URI)
    if handle.startswith("j_"):
        return await _check(toolset, call, handle)
    if cursor := call.arguments.get("cursor", "").strip():
        own, place = await _find(toolset, call.tool, call.caller, cursor, Cursor)
        if (call.arguments.get("select") or place.select) != place.select:
            raise CallError("INVALID_ARGUMENT", "This cursor is from a call with another select.")
        return await own.executor.responder.resume(_as_its_tool(toolset, own, place.tool) if place.tool else own, place)
    own, stored = await _find(toolset, call.tool, call.caller, handle, Stored)
    return await own.executor.responder.reread(own, Cursor(handle, select=call.arguments.get("select")), stored)


async def _check(toolset: Toolset, call: Call, handle: str) -> Result:
    own, job = await _find(toolset, call.tool, call.caller, handle, Job)
    return await own.executor.responder.check(_as_its_tool(toolset, own, job.tool), handle, job)


async def _find(toolset: Toolset, tool: Tool, caller: Caller, handle: str, kind: type[Record]) -> tuple[Call, Record]:
    """The record, and a call on the API that it came from. Raises CallError."""
    for part in toolset.parts:
        own = await part.executor.begin(tool, caller)
        if record := await part.executor.responder.shelf.load(handle, own.owner, kind):
            return own, record
    raise unknown_handle(handle)


def _as_its_tool(toolset: Toolset, call: Call, name: str) -> Call:
    catalog = next(part.catalog for part in toolset.parts if part.executor is call.executor)
    tool = catalog.find_staged(name) if catalog.allows(name, toolset.scope) else None
    if tool is None:
        raise CallError("EXPIRED", "The tool of this handle is no longer offered.", "Tell the user.")
    return Call(call.executor, tool, call.caller, call.keys)
