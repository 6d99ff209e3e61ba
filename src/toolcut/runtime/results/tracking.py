"""The results of a job: its outcome if it ends soon, or else a handle to check it with."""

from typing import Any

from msgspec.structs import replace

from toolcut.model.message import Payload
from toolcut.model.result import CallError, Result
from toolcut.runtime.call import Call
from toolcut.runtime.results.answer import Answer
from toolcut.runtime.results.budget import size
from toolcut.runtime.results.jobs import Progress, announces_jobs, failure_of, wait_for
from toolcut.runtime.results.masking import Masker
from toolcut.runtime.results.shelf import Job, Shelf
from toolcut.runtime.sender import Sender
from toolcut.store.entry import new_id


class Tracker:
    def __init__(self, call: Call, sender: Sender, shelf: Shelf) -> None:
        self._call = call
        self._sender = sender
        self._shelf = shelf
        self._settings = call.executor.settings.results

    async def begin(self, job: Job, accepted: Payload) -> Result:
        try:
            progress = await wait_for(job, self._call, self._sender, self._settings.job_wait)
        except CallError:
            progress = Progress("running")  # The API took the work on, and a failed poll does not undo that.
        if progress.status in ("failed", "cancelled"):
            raise _ended_badly(progress)
        if progress.status == "succeeded":
            has_data = progress.payload and progress.payload.kind != "empty"
            return await self._told({"status": "succeeded"}, "result", progress.payload if has_data else accepted)
        handle = new_id("j")
        if not await self._shelf.keep(self._call.owner, {handle: job}):
            return await self._told({"status": "running"}, "accepted", accepted)
        return await self._told({"status": "running", "job_id": handle}, "accepted", accepted)

    async def check(self, handle: str, job: Job) -> Result:
        if job.checks >= self._settings.job_checks:
            message = f"This job has been checked {job.checks} times, which is the most."
            raise CallError("TIMEOUT", message, "Tell the user that it may still finish. Do not start it again.")
        await self._shelf.change(handle, self._call.owner, replace(job, checks=job.checks + 1))
        progress = await wait_for(job, self._call, self._sender, self._settings.job_wait)
        if progress.status == "succeeded":
            return await self._told({"status": "succeeded"}, "result", progress.payload)
        if progress.status != "running":
            return Result("ok", {"status": progress.status, **_reason(progress)})
        left = self._settings.job_checks - job.checks - 1
        return await self._told(
            {"status": "running", "job_id": handle, "checks_left": left}, "progress", progress.payload
        )

    async def outcome(self, job: Job) -> Any:
        """For a composite tool's step, which cannot go on without it."""
        progress = await wait_for(job, self._call, self._sender, self._call.executor.settings.limits.deadline)
        if progress.status == "running":
            raise CallError("TIMEOUT", "A step started a job that is still running.", maybe_processed=True)
        if progress.status != "succeeded" or progress.payload is None:
            raise _ended_badly(progress)
        return progress.payload.data

    async def _told(self, head: dict[str, Any], key: str, payload: Payload | None) -> Result:
        """The job's state, with a reply under `key`."""
        actions = []
        if handle := head.get("job_id"):
            # check_job is listed only for tools that are known to start jobs, and read_result does the same.
            tool, name = ("check_job", "job_id") if announces_jobs(self._call.tool) else ("read_result", "result_id")
            actions = [{"tool": tool, "params": {name: handle}}]
        if payload is None or payload.kind == "empty":
            return Result("ok", head, available_actions=actions or None)
        answer = Answer(self._call, self._shelf, size([head, key, {"available_actions": actions}]), is_outcome=True)
        result = await (answer.of_data(payload.data) if payload.kind == "json" else answer.of_payload(payload))
        return replace(result, data={**head, key: result.data}, available_actions=actions or result.available_actions)


def _reason(progress: Progress) -> dict[str, Any]:
    reason = {"error": found} if (found := failure_of(progress)) else {}
    Masker().mask(reason)
    return reason


def _ended_badly(progress: Progress) -> CallError:
    message = f"The API accepted the request, but its job ended as {progress.status}."
    return CallError(
        "UPSTREAM_ERROR", message, "Tell the user.", details={"status": progress.status, **_reason(progress)}
    )
