"""The one call path. Read it from `call` down: bind, gate, send, page, project, fit."""

import logging
import time
from collections.abc import Awaitable, Callable, Collection
from typing import Any

from msgspec.structs import replace

from toolcut.common.offload import free_gradually
from toolcut.common.serving import Serving, serving
from toolcut.model.message import Payload
from toolcut.model.operation import Api
from toolcut.model.related import Related
from toolcut.model.result import CallError, Result
from toolcut.model.settings import Settings
from toolcut.model.tool import RunBuiltIn, Tool
from toolcut.runtime.binding.sendable import is_blank
from toolcut.runtime.binding.stage import Binding
from toolcut.runtime.call import Call, Caller, start_deadline
from toolcut.runtime.failures import as_call_error, explain_failure
from toolcut.runtime.handles import HandleStore
from toolcut.runtime.jobs.detect import find_job, with_job_warning
from toolcut.runtime.jobs.tracker import JobReport, JobTracker
from toolcut.runtime.paging.gather import fill
from toolcut.runtime.paging.page import Page, auto_pages, continue_list, item_limit
from toolcut.runtime.paging.pager import Pager
from toolcut.runtime.records import Cursor, Job, PageRequest, StoredReply
from toolcut.runtime.sending.sender import Sender
from toolcut.runtime.sending.transports import Transports
from toolcut.runtime.shaping.budget import enforce_budget
from toolcut.runtime.shaping.fit import Fitter
from toolcut.runtime.shaping.project import Projection, Projector
from toolcut.runtime.shaping.stored_list import read_stored_page
from toolcut.runtime.steps import StepReply
from toolcut.runtime.whole import WholeCalls
from toolcut.store import Store
from toolcut.wire.auth.credentials import Credentials

logger = logging.getLogger("toolcut")


class Executor:
    """The call path for the tools of one API. It holds the stages, and hands each what the last one learned."""

    def __init__(
        self,
        api: Api,
        settings: Settings,
        *,
        credentials: Credentials,
        related: Related,
        caller_keys: Collection[str],
        store: Store,
        transports: Transports,
        submit: Callable[[Call], Awaitable[Result]],
    ) -> None:
        """`submit` takes a bound write through the gate, which all the APIs of a toolset share."""
        self.settings = settings
        self.related = related
        self._submit = submit
        self.limits = settings.limits
        self.clock = store.clock
        self.handles = HandleStore(store, settings.results)
        self.binding = Binding(api, settings, credentials, caller_keys)
        self.sender = Sender(settings, transports, related, store.clock)
        self._jobs = JobTracker(settings, self.sender, self.handles, store.clock)
        self.fitter = Fitter(settings, related, self.handles)
        self.whole = WholeCalls(settings, related, self.binding, self.sender, self._jobs, store.clock)

    async def call(self, tool: Tool, arguments: dict[str, Any], caller: Caller) -> Result:
        """Answer a model's call. This never raises for bad arguments or a failing API."""
        try:
            call = await self.binding.identify(tool, caller)
        except CallError as error:
            return enforce_budget(error.to_result(), self.settings.limits.result_bytes)
        token = serving.set(Serving(caller.user or call.owner, time.monotonic(), self.limits.deadline))
        try:
            return await self._run(call, arguments)
        finally:
            serving.reset(token)

    async def _run(self, call: Call, arguments: dict[str, Any]) -> Result:
        tool = call.tool
        try:
            cursor = await self._find_cursor(call, arguments)
            call = self.binding.bind(call, _recall_arguments(call, arguments, cursor))
            if isinstance(tool.action, RunBuiltIn):
                result = await tool.action.run(call)
            elif call.writes or tool.runs_script:  # Only running a script shows whether it needs a person.
                result = await self._submit(call)
            else:
                result = await self._run_read(call, cursor)
        except Exception as error:
            result = self.explain(call, as_call_error(call, error))
        logger.info("%s: %s", tool.name, result.error["code"] if result.error else result.status)
        return await self.fitter.finish(call, result)

    async def _find_cursor(self, call: Call, arguments: dict[str, Any]) -> Cursor | None:
        handle = arguments.get("cursor")
        if not (handle and isinstance(handle, str) and "cursor" in call.plan.options):
            return None
        return await self.handles.find(handle.strip(), call.owner, Cursor)

    async def _run_read(self, call: Call, cursor: Cursor | None) -> Result:
        if handle := call.options.get("cursor", "").strip():
            return await self.resume(call, cursor or await self.handles.require(handle, call.owner, Cursor))
        call = start_deadline(self.settings, call)
        if call.tool.has_steps:
            return await self.fit_steps(call, await self.whole.read_steps(call))
        request, payload = await self.whole.send_first(call, item_limit(call, self.settings))
        return await self.answer(call, request, payload)

    async def answer(self, call: Call, request: PageRequest, payload: Payload) -> Result:
        """From the API's reply to the result: page, project, fit."""
        if job := find_job(call, payload, self.settings):
            return await self._report_job(call, await self._jobs.follow(call, job, payload))
        payload = with_job_warning(payload)
        pager, projector = self._pager(call), self._projector(call)

        page = await pager.read_first(request, payload)
        if page and projector.takes_as_one_thing(payload.data, page):
            page = None
        elif page:
            page = await self._fill(call, pager, page)
        projection = await projector.project(payload, page)
        result = await self.fitter.fit(call, projection)
        for each in (page, projection.content):
            if isinstance(each, Page):
                free_gradually(each.items)
        return result

    # Other ways in, for the built-in tools. Each joins the path at a later stage.

    async def resume(self, call: Call, cursor: Cursor) -> Result:
        """Go on where an earlier result stopped: in its stored reply, or at the API's next page."""
        stored = await self.handles.require(cursor.result_id, call.owner, StoredReply) if cursor.result_id else None
        if stored and not cursor.tool:
            return await self.reread(call, stored, cursor)
        call = start_deadline(self.settings, continue_list(call, cursor))
        if stored:
            budget = self.limits.result_bytes
            page, unread = await read_stored_page(self.handles, stored, cursor.skip, cursor.next_page, budget)
            return await self.fitter.fit(call, Projection(page, size=page.size), cursor, unread)
        assert cursor.next_page.request
        pager = self._pager(call)
        page = await pager.fetch(cursor.next_page.request, item_limit(call, self.settings))
        projection = await self._projector(call).project_page(await self._fill(call, pager, page))
        return await self.fitter.fit(call, projection, cursor)

    async def reread(self, call: Call, stored: StoredReply, place: Cursor) -> Result:
        """Show a part of a stored reply, which was projected when it came."""
        return await self.fitter.fit_stored(call, stored, place)

    async def check_job(self, call: Call, handle: str, job: Job) -> Result:
        call = start_deadline(self.settings, call)
        return await self._report_job(call, await self._jobs.check(call, handle, job))

    # What the paths above share.

    def explain(self, call: Call, error: CallError, metadata: dict[str, Any] | None = None) -> Result:
        failed = replace(explain_failure(call, error, self.related), metadata=metadata or None)
        return enforce_budget(failed, self.settings.limits.result_bytes)

    async def fit_steps(self, call: Call, reply: StepReply) -> Result:
        """The result for the data of a composite tool or a Python tool."""
        return await self.fitter.fit(call, await self.whole.project_steps(call, reply))

    async def _report_job(self, call: Call, report: JobReport) -> Result:
        payload, projector = report.payload, self._projector(call)
        projection = None
        if payload and payload.kind == "json":
            projection = await projector.project_data(payload.data)
        elif payload and payload.kind != "empty":
            projection = await projector.project(payload)
        return await self.fitter.fit_job(call, report, projection)

    async def _fill(self, call: Call, pager: Pager, page: Page) -> Page:
        wanted = item_limit(call, self.settings)
        return await fill(pager, page, wanted) if wanted and auto_pages(call, self.settings) else page

    def _pager(self, call: Call) -> Pager:
        return Pager(call, self.sender, self.settings, self.clock)

    def _projector(self, call: Call) -> Projector:
        return Projector(call, self.settings.terms, self.related)


def _recall_arguments(call: Call, arguments: dict[str, Any], cursor: Cursor | None) -> dict[str, Any]:
    """`arguments`, completed by those of the call that their cursor is from."""
    if cursor is None or cursor.tool != call.tool.name:
        return arguments
    given = {name: value for name, value in arguments.items() if not is_blank(value)}
    return {**cursor.arguments, **given}
