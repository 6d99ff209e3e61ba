"""The call path for code that works on whole data: a composite tool's steps, and a script. It stops before "fit"."""

import sys
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any

from msgspec.structs import replace

from toolcut.common.clock import Clock
from toolcut.model.message import Payload
from toolcut.model.related import Related
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.model.tool import RunFunction, Tool
from toolcut.runtime.binding.stage import Binding
from toolcut.runtime.call import Call, start_deadline
from toolcut.runtime.jobs.detect import find_job, with_job_warning
from toolcut.runtime.jobs.tracker import JobTracker
from toolcut.runtime.paging.gather import list_doubts, read_to_end
from toolcut.runtime.paging.page import Page, with_size
from toolcut.runtime.paging.pager import Pager, send_page
from toolcut.runtime.records import PageRequest
from toolcut.runtime.sending.sender import Sender
from toolcut.runtime.shaping.project import Projection, Projector
from toolcut.runtime.steps import Chain, StepReply, run_function, step_label

_MOST_ITEMS_OF_A_STEP = 5000
_MOST_REQUESTS_OF_A_STEP = 200
_LARGE_PAGE = 100
_LARGEST_PAGE = 1000

RouteStep = Callable[[Call], Awaitable[tuple["WholeCalls", Call]]]
"""Gives the API that a step belongs to, and the step with that API's credentials."""

NoteReply = Callable[[Call, Payload, Page | None], None]
"""Is shown a read's data as the API gave it, before that is masked."""


class WholeCalls:
    """Bound calls of one API, sent and followed through every page and job. Its methods raise CallError."""

    def __init__(
        self, settings: Settings, related: Related, binding: Binding, sender: Sender, jobs: JobTracker, clock: Clock
    ) -> None:
        self._settings = settings
        self._related = related
        self._binding = binding
        self._sender = sender
        self._jobs = jobs
        self._clock = clock
        self.route_step: RouteStep | None = None
        """Set where a Python tool has steps on other APIs."""

    async def read(self, call: Call, deadline: float, note: NoteReply | None = None) -> Projection:
        """A read up to "project": every page, masked and within `fields`. The caller bounds its requests."""
        if call.writes:
            raise CallError("PERMISSION_DENIED", f"{call.tool.name} writes, so it has to pass the gate.")
        is_list = call.plan.paging is not None and call.plan.paging.advances
        call = replace(call, deadline=deadline) if is_list else start_deadline(self._settings, call)
        if call.tool.has_steps:
            return await self.project_steps(call, await self.read_steps(call))
        request, payload = await self._send_for_large_pages(call)
        payload, page = await self._complete(call, request, payload, sys.maxsize, sys.maxsize)
        if note:
            note(call, payload, page)
        return await self._project(call, payload, page)

    async def finish_write(self, call: Call, request: PageRequest, payload: Payload) -> Projection:
        """From the reply to a script's write up to "project"."""
        return await self._project(call, *await self._complete(call, request, payload, 0, 0))

    async def read_steps(self, call: Call) -> StepReply:
        """The data of a composite tool or a Python tool that only reads."""
        steps, action = _ReadingSteps(self, call), call.tool.action
        if isinstance(action, RunFunction):
            data = await run_function(call, action, steps)
        else:
            data = await Chain(call.tool, call.values["body"], self._settings.terms).run(steps)
        return StepReply(data, tuple(steps.warnings))

    async def project_steps(self, call: Call, reply: StepReply) -> Projection:
        return await self._projector(call).project_data(*reply)

    async def bind_step(
        self, outer: Call, member: Tool, arguments: dict[str, Any], stand_ins: Collection[str] = ()
    ) -> tuple["WholeCalls", Call]:
        """A step of the tool that `outer` calls, with the API that it belongs to."""
        step = Call(member, outer.caller, outer.credentials, outer.owner, deadline=outer.deadline)
        calls, step = await self.route_step(step) if self.route_step else (self, step)
        step = calls._binding.bind(step, arguments, stand_ins)
        if step.level > outer.level:
            what = member.operations[0] if member.operation else member.name
            message = f"{what} is level {step.level}, above the level at which this tool was gated."
            message += f" The reason: {step.own_level[1]}." if step.own_level else ""
            raise CallError("PERMISSION_DENIED", message, "Tell the user that this tool needs a higher level.")
        return calls, step

    async def read_step(self, step: Call, note: NoteReply | None = None) -> StepReply:
        return await self.finish_step(step, *await self.send_first(step, _size_for_all(step)), note)

    async def finish_step(
        self, step: Call, request: PageRequest, payload: Payload, note: NoteReply | None = None
    ) -> StepReply:
        """From a step's first reply up to "page". Its author's expressions see the reply as the API gave it."""
        payload, page = await self._complete(step, request, payload, _MOST_ITEMS_OF_A_STEP, _MOST_REQUESTS_OF_A_STEP)
        if warnings := page.warnings if page else payload.warnings:
            raise CallError("UPSTREAM_ERROR", "A step's reply is partial.", details={"warnings": list(warnings)})
        if note:
            note(step, payload, page)
        return StepReply(page.items, list_doubts(page)) if page else StepReply(payload.data)

    async def read_pages(
        self, call: Call, most_pages: int, is_enough: Callable[[list[Any]], bool] = lambda _: False
    ) -> tuple[Payload, Page | None]:
        """A list as the API gives it, up to its end or until it `is_enough`. It has no page if it is no list."""
        request, payload = await self._send_for_large_pages(call)
        pager = Pager(call, self._sender, self._settings, self._clock)
        page = await pager.read_first(request, payload, looks_ahead=False)
        for _ in range(most_pages - 1):
            if page is None or page.next_page.request is None or is_enough(page.items):
                break
            page = page.joined(await pager.fetch(page.next_page.request, looks_ahead=False))
        return payload, page

    async def send_first(self, call: Call, size: int | None) -> tuple[PageRequest, Payload]:
        """Send the call's own request. One that lists asks for about `size` items."""
        request = with_size(PageRequest(call.values), call.plan.paging, size)
        return request, await send_page(call, request, self._sender, self._settings)

    async def _send_for_large_pages(self, call: Call) -> tuple[PageRequest, Payload]:
        """Fewer pages are faster. A server may refuse a size that its description does not rule out."""
        paging, size = call.plan.paging, _size_for_all(call)
        if size is not None or paging is None or paging.size is None:
            return await self.send_first(call, size)
        try:
            usual = _LARGE_PAGE if paging.advances else _LARGEST_PAGE
            return await self.send_first(call, min(paging.largest_size or usual, _LARGEST_PAGE))
        except CallError as error:
            if error.code != "INVALID_ARGUMENT":
                raise
        return await self.send_first(call, None)

    async def _complete(
        self, call: Call, request: PageRequest, payload: Payload, most_items: int, most_requests: int
    ) -> tuple[Payload, Page | None]:
        """All that a first reply leads to: its job's result, or every page of its list."""
        if job := find_job(call, payload, self._settings):
            return await self._jobs.finish(call, job), None
        pager = Pager(call, self._sender, self._settings, self._clock)
        page = await pager.read_first(request, payload, looks_ahead=False) if call.plan.paging else None
        if page is None:
            return payload, None
        return payload, await read_to_end(pager, page, call.options.get("limit"), most_items, most_requests)

    async def _project(self, call: Call, payload: Payload, page: Page | None) -> Projection:
        projector = self._projector(call)
        if page is None or (not page.is_joined and projector.takes_as_one_thing(payload.data, page)):
            return await projector.project(with_job_warning(payload))
        doubts = list_doubts(page) if call.options.get("limit") != len(page.items) else ()
        return await projector.project(payload, replace(page, warnings=(*page.warnings, *doubts)))

    def _projector(self, call: Call) -> Projector:
        return Projector(call, self._settings.terms, self._related)


class _ReadingSteps:
    """The Invocation for a tool whose steps only read."""

    def __init__(self, calls: WholeCalls, outer: Call) -> None:
        self._calls = calls
        self._outer = outer
        self.warnings: dict[str, None] = {}

    @property
    def context(self) -> Mapping[str, Any]:
        return self._outer.caller.context

    async def run_step(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        try:
            calls, step = await self._calls.bind_step(self._outer, tool, arguments)
            reply = await calls.read_step(step)
        except CallError as error:
            raise error.with_details(failed_step=step_label(tool)) from None
        self.warnings.update(dict.fromkeys(f"{step_label(tool)}: {each}" for each in reply.warnings))
        return reply.data


def _size_for_all(call: Call) -> int | None:
    """Where only a size can be set, it has to cover every item."""
    paging, limit = call.plan.paging, call.options.get("limit")
    if paging is None or limit is not None:
        return limit
    return None if paging.advances else paging.largest_size
