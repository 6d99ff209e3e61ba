"""The built-ins that read stored results and check on jobs."""

from functools import partial

from msgspec.structs import replace

from toolcut.model.result import RESULT_URI, Attachment, CallError, Result
from toolcut.model.tool import READ, RunBuiltIn, Tool
from toolcut.runtime.call import Call, Caller
from toolcut.runtime.handles import Record, is_job_handle, unknown_handle
from toolcut.runtime.records import Cursor, Job, StoredReply
from toolcut.toolset.apis import WiredApi
from toolcut.toolset.builtins.common import argument, built_in
from toolcut.toolset.view import View

_TEXT = {"type": "string"}


def result_tools(view: View) -> list[Tool]:
    return [
        built_in(
            "read_result",
            READ,
            "Read more of a result.",
            [
                argument("result_id", _TEXT),
                argument("select", _TEXT, "JMESPath"),
                argument("cursor", _TEXT),
            ],
            RunBuiltIn(partial(_read, view), is_local=True),
        ),
        built_in(
            "check_job",
            READ,
            "Wait briefly for a job. Its status is running, succeeded, failed, cancelled or unknown.",
            [argument("job_id", _TEXT, "From the result that started it.", required=True)],
            RunBuiltIn(lambda call: _check(view, call, call.arguments["job_id"].strip())),
        ),
    ]


async def read_stored(view: View, handle: str, caller: Caller) -> Attachment | None:
    """A stored reply or file, whole. None when it has expired or is not this caller's."""
    try:
        _, _, stored = await _find(view, caller, handle, StoredReply)
    except CallError:
        return None
    return Attachment(stored.media_type, stored.content, RESULT_URI + handle)


async def _read(view: View, call: Call) -> Result:
    handle, select = call.arguments.get("result_id", "").strip().removeprefix(RESULT_URI), call.arguments.get("select")
    if not handle and not call.arguments.get("cursor"):
        raise CallError("INVALID_ARGUMENT", "Missing required arguments: result_id.")
    if is_job_handle(handle):
        return await _check(view, call, handle)
    if cursor_handle := call.arguments.get("cursor", "").strip():
        api, own, cursor = await _find(view, call.caller, cursor_handle, Cursor)
        if select and select != cursor.select:
            raise CallError("INVALID_ARGUMENT", "This cursor is from a call with another select.")
        return await api.executor.resume(_as_call_of(view, api, own, cursor.tool) if cursor.tool else own, cursor)
    api, own, stored = await _find(view, call.caller, handle, StoredReply)
    return await api.executor.reread(own, stored, Cursor(handle, select=select))


async def _check(view: View, call: Call, handle: str) -> Result:
    api, own, job = await _find(view, call.caller, handle, Job)
    return await api.executor.check_job(_as_call_of(view, api, own, job.tool), handle, job)


async def _find(view: View, caller: Caller, handle: str, kind: type[Record]) -> tuple[WiredApi, Call, Record]:
    """The record, the API that it came from, and a call on that API. Raises CallError."""
    async for api, call in view.on_each_api(view.built_ins["read_result"], caller):
        if record := await api.executor.handles.find(handle, call.owner, kind):
            return api, call, record
    raise unknown_handle(handle)


def _as_call_of(view: View, api: WiredApi, call: Call, tool_name: str) -> Call:
    tool = view.find_stored_tool(api, tool_name)
    if tool is None:
        raise CallError("EXPIRED", "The tool of this handle is no longer offered.", "Tell the user.")
    return replace(call, tool=tool)
