"""Following a job: to its end if that comes soon, or else to a handle that checks on it later."""

import asyncio
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolcut.common.clock import Clock
from toolcut.common.paths import value_at
from toolcut.conventions import vendors
from toolcut.conventions.jobs import JobStatus
from toolcut.model.message import Payload
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.runtime.call import Call
from toolcut.runtime.handles import HandleStore, new_handle
from toolcut.runtime.jobs.status import read_reason, read_status
from toolcut.runtime.records import Job
from toolcut.runtime.sending.sender import Sender
from toolcut.wire.links import same_origin_url

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 2.0
_NOT_ENDED = ("running", "unknown")


class JobReport(Struct, frozen=True):
    """What a model is told about a job."""

    state: dict[str, Any]
    """Its status, and while it runs the handle to check it with."""
    payload: Payload | None = None
    label: str = ""
    """The key that `payload` is shown under."""


class _Poll(NamedTuple):
    status: JobStatus
    payload: Payload | None
    job: Job


class JobTracker:
    """The follower of one API's jobs. Its methods raise CallError."""

    def __init__(self, settings: Settings, sender: Sender, handles: HandleStore, clock: Clock) -> None:
        self._settings = settings
        self._sender = sender
        self._handles = handles
        self._clock = clock

    async def follow(self, call: Call, job: Job, accepted: Payload) -> JobReport:
        """Wait briefly for a job that the reply `accepted` has just announced."""
        try:
            status, payload, job = await self._wait(call, job, self._settings.results.job_wait)
        except CallError:
            status, payload = "running", None  # The API took the work on, and a failed poll does not undo that.
        if status == "succeeded":
            has_data = payload is not None and payload.kind != "empty"
            return JobReport({"status": status}, payload if has_data else accepted, "result")
        if status not in _NOT_ENDED:
            raise _job_failed(status, payload)
        shown, label = (payload, "progress") if status == "unknown" else (accepted, "accepted")
        handle = new_handle(Job)
        if await self._handles.keep(call.owner, {handle: job}):
            return JobReport({"status": status, "job_id": handle}, shown, label)
        return JobReport({"status": status}, shown, label)

    async def check(self, call: Call, handle: str, job: Job) -> JobReport:
        """Wait briefly for a job that an earlier call started."""
        checks_left = self._settings.results.job_checks - job.checks - 1
        if checks_left < 0:
            message = f"This job has been checked {job.checks} times, which is the most."
            raise CallError("TIMEOUT", message, "Tell the user that it may still finish. Do not start it again.")
        job = replace(job, checks=job.checks + 1)
        await self._handles.update(handle, call.owner, job)
        status, payload, polled = await self._wait(call, job, self._settings.results.job_wait)
        if polled != job:
            await self._handles.update(handle, call.owner, polled)
        if status == "succeeded":
            return JobReport({"status": status}, payload, "result")
        if status in _NOT_ENDED:
            return JobReport({"status": status, "job_id": handle, "checks_left": checks_left}, payload, "progress")
        return JobReport(_describe_failure(status, payload))

    async def finish(self, call: Call, job: Job) -> Payload:
        """Wait for a job's result, for work that cannot go on without it."""
        status, payload, job = await self._wait(call, job, self._settings.limits.deadline)
        if status in _NOT_ENDED:
            raise CallError("TIMEOUT", "The API started a job that is not known to have ended.", maybe_processed=True)
        if status != "succeeded" or payload is None:
            raise _job_failed(status, payload)
        return payload

    async def _wait(self, call: Call, job: Job, seconds: float) -> _Poll:
        """Poll until the job ends or `seconds` have passed."""
        until_deadline = call.deadline - 1 - asyncio.get_running_loop().time()
        end = self._clock.monotonic() + min(seconds, until_deadline)
        pause = _FIRST_PAUSE
        while True:
            payload = await self._sender.get(call, job.url)
            status = read_status(payload, job, call.tool.settings.job)
            if status == "succeeded":
                return _Poll(status, await self._fetch_result(call, job, payload), job)
            if payload.reply.status == 202:
                job = replace(job, has_answered_202=True)
            asked = payload.reply.headers.get("retry-after", "")
            wait = max(float(asked), _FIRST_PAUSE) if asked.isdecimal() else pause
            if status != "running" or self._clock.monotonic() + wait > end:
                return _Poll(status, payload, job)
            await self._clock.sleep(wait)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def _fetch_result(self, call: Call, job: Job, last_poll: Payload) -> Payload:
        link = value_at(last_poll.data, (vendors.AZURE_JOB_RESULT_LINK,))
        url = same_origin_url(job.url, link) if isinstance(link, str) else job.result_url
        return await self._sender.get(call, url) if url else last_poll


def _describe_failure(status: JobStatus, payload: Payload | None) -> dict[str, Any]:
    reason = read_reason(payload)
    return {"status": status, "error": reason} if reason else {"status": status}


def _job_failed(status: JobStatus, payload: Payload | None) -> CallError:
    message = f"The API accepted the request, but its job ended as {status}."
    return CallError("UPSTREAM_ERROR", message, "Tell the user.", details=_describe_failure(status, payload))
