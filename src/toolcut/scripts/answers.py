"""A call's outcome as a script is given it."""

from base64 import b64encode
from typing import Any

from msgspec.structs import replace

from toolcut.catalog.replies.paging_inputs import detect_roles, list_inputs
from toolcut.common.casing import snake_case
from toolcut.common.jsontext import dumps
from toolcut.common.paths import FieldPath
from toolcut.common.printable import shorten
from toolcut.model.message import Payload
from toolcut.model.result import Attachment, CallError
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.paging.page import Page
from toolcut.runtime.plans.records import Answer
from toolcut.runtime.records import PageRequest
from toolcut.runtime.shaping.failure_signs import warn_of_hidden
from toolcut.runtime.shaping.project import Projection
from toolcut.runtime.steps import StepReply
from toolcut.runtime.whole import NoteReply

_LONGEST_DETAILS = 400


class ScriptForm:
    """The Form for a script: whole data, as a model may see it. `deadline` is the script's, on the loop's clock."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline

    async def read(self, executor: Executor, call: Call, note: NoteReply | None) -> Answer:
        return _answer_with(call, await executor.whole.read(call, self._deadline, note))

    async def finish(self, executor: Executor, call: Call, request: PageRequest, payload: Payload) -> Answer:
        return await _answer_write(executor, call, await executor.whole.finish_write(call, request, payload))

    async def conclude(self, executor: Executor, call: Call, reply: StepReply) -> Answer:
        return await _answer_write(executor, call, await executor.whole.project_steps(call, reply))

    def explain(self, executor: Executor, call: Call, error: CallError) -> Answer:
        """As a direct call would word it, and so without secrets."""
        told = executor.explain(call, error).error or {}
        details = {key: value for key, value in told.get("details", {}).items() if key != "http_status"}
        more = f" {shorten(dumps(details), _LONGEST_DETAILS)}" if details else ""
        return Answer(error=f"{told['code']}: {told['message']}{more}", failure={"code": told["code"]})


async def _answer_write(executor: Executor, call: Call, projection: Projection) -> Answer:
    answer = _answer_with(call, projection)
    if projection.secrets and (note := await executor.fitter.keep_secrets(call, projection.secrets)):
        return replace(answer, secret=note)
    return answer


def _answer_with(call: Call, projection: Projection) -> Answer:
    content, beside = projection.content, None
    if isinstance(content, Page):
        fields = dict(content.others)
        for place, total in content.totals.items():
            fields = _with_value(_with_value(fields, place, total), tuple(map(snake_case, place)), total)
        if content.next_page.total is not None:
            fields.setdefault("total_count", content.next_page.total)
        keys = [spelling for key in content.path[-1:] for spelling in (key, snake_case(key))]
        content, beside = content.items, {"keys": keys, "fields": fields, "tool": call.tool.name}
    elif isinstance(content, Attachment):  # In the form that an upload takes.
        content = {"media_type": content.media_type, "content_base64": b64encode(content.content).decode()}
    warnings = list(map(str, projection.warnings))
    # A script seldom looks at what a write returns.
    if projection.failures and (warning := warn_of_hidden(projection.failures, None)):
        warnings.append(warning)
    if call.writes and call.ignored_nulls:
        warnings.append(f"These nulls were not sent: {', '.join(call.ignored_nulls)}.")
    if call.writes and _may_be_one_page(call, content):
        warnings.append("This is one page, since only a read is paged. Ask for the others by its own arguments.")
    return Answer(content, beside, warnings=[f"{call.tool.name}: {each}" for each in warnings])


def _with_value(holder: Any, place: FieldPath, value: Any) -> dict[str, Any]:
    holder = holder if isinstance(holder, dict) else {}
    return {**holder, place[0]: _with_value(holder.get(place[0]), place[1:], value) if place[1:] else value}


def _may_be_one_page(call: Call, content: object) -> bool:
    """A list that comes by POST may be gated as a write, and then nobody turns its pages."""
    holds_list = isinstance(content, list) or (isinstance(content, dict) and list in map(type, content.values()))
    return holds_list and call.tool.operation is not None and bool(detect_roles(list(list_inputs(call.tool.operation))))
