"""The call path for code that works on whole data: a composite tool's steps, and a script. It stops before "fit"."""

import sys
from collections.abc import Awaitable, Callable
from typing import Any

from msgspec.structs import replace

from toolcut.common.clock import Clock
from toolcut.model.message import Payload
from toolcut.model.related import Related
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.runtime.binding.stage import Binding
from toolcut.runtime.call import Call, start_deadline
from toolcut.runtime.failures import as_call_error
from toolcut.runtime.jobs.detect import find_job, with_job_warning
from toolcut.runtime.jobs.tracker import JobTracker
from toolcut.runtime.journal import Journal
from toolcut.runtime.paging.gather import list_doubts, read_to_end
from toolcut.runtime.paging.page import Page, with_size
from toolcut.runtime.paging.pager import Pager, send_page
from toolcut.runtime.records import PageRequest
from toolcut.runtime.sending.sender import Sender
from toolcut.runtime.shaping.project import Projection, Projector
from toolcut.runtime.steps import StepReply, StepRunner
from toolcut.runtime.writes.outcome import Failure

_MOST_ITEMS_OF_A_STEP = 5000
_MOST_REQUESTS_OF_A_STEP = 200
_LARGE_PAGE = 100
_LARGEST_PAGE = 1000

RouteStep = Callable[[Call], Awaitable[tuple["WholeCalls", Call]]]
"""Gives the API that a step belongs to, and the step with that API's credentials."""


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

    async def read(self, call: Call, deadline: float) -> Projection:
        """A read up to "project": every page, masked and within `fields`. The caller bounds its requests."""
        if call.writes:
            raise CallError("PERMISSION_DENIED", f"{call.tool.name} writes, so it has to pass the gate.")
        is_list = call.plan.paging is not None and call.plan.paging.advances
        call = replace(call, deadline=deadline) if is_list else start_deadline(self._settings, call)
        if call.tool.has_steps:
            return await self._projector(call).project_data(*await self.run_steps(call, None))
        request, payload = await self._send_for_large_pages(call)
        return await self._project(call, *await self._complete(call, request, payload, sys.maxsize, sys.maxsize))

    async def write(self, call: Call, journal: Journal) -> Projection | Failure:
        """As `Executor.run_write`, for a write that a script's plan has claimed."""
        call = start_deadline(self._settings, call)
        was_accepted = False
        try:
            if call.tool.has_steps:
                return await self._projector(call).project_data(*await self.run_steps(call, journal))
            request, payload = await self.send_first(call, None)
            was_accepted = True
            return await self._project(call, *await self._complete(call, request, payload, 0, 0))
        except Exception as raised:
            error = as_call_error(call, raised, maybe_processed=True)
            return Failure(error, was_accepted or (error.follows_success and not call.tool.has_steps))

    async def run_steps(self, call: Call, journal: Journal | None) -> StepReply:
        """The data of a composite tool or a Python tool, before projection."""
        return await StepRunner(call, self._route_and_send, journal, self._settings.terms).run()

    async def _route_and_send(self, step: Call, arguments: dict[str, Any], gated_at: int) -> StepReply:
        calls, step = await self.route_step(step) if self.route_step else (self, step)
        return await calls._send_step(step, arguments, gated_at)

    async def _send_step(self, step: Call, arguments: dict[str, Any], gated_at: int) -> StepReply:
        """One step, up to "page". Its author's expressions see the reply as the API gave it."""
        step = self._binding.bind(step, arguments)
        if step.level > gated_at:
            message = f"{step.tool.operations[0]} is level {step.level}, above the level at which this tool was gated."
            raise CallError("PERMISSION_DENIED", message, "Tell the user that this tool needs a higher level.")
        was_accepted = False
        try:
            request, payload = await self.send_first(step, _size_for_all(step))
            was_accepted = True
            payload, page = await self._complete(
                step, request, payload, _MOST_ITEMS_OF_A_STEP, _MOST_REQUESTS_OF_A_STEP
            )
            if warnings := page.warnings if page else payload.warnings:
                raise CallError("UPSTREAM_ERROR", "A step's reply is partial.", details={"warnings": list(warnings)})
        except CallError as error:
            if step.writes and (was_accepted or error.follows_success):
                raise error.replace(code="OUTCOME_UNKNOWN") from None
            raise
        return StepReply(page.items, list_doubts(page)) if page else StepReply(payload.data)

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


def _size_for_all(call: Call) -> int | None:
    """Where only a size can be set, it has to cover every item."""
    paging, limit = call.plan.paging, call.options.get("limit")
    if paging is None or limit is not None:
        return limit
    return None if paging.advances else paging.largest_size
