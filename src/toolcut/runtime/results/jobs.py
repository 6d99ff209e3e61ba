"""Work that goes on after its reply: finding where to ask about it, and asking."""

import asyncio
import re
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from toolcut.common.casing import snake_case
from toolcut.common.paths import value_at
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.model.message import Payload, Request
from toolcut.model.settings.results import JobSettings
from toolcut.model.tool import READ, Tool
from toolcut.runtime.call import Call
from toolcut.runtime.results.shelf import Job
from toolcut.runtime.sender import Sender
from toolcut.wire.links import own_url

JobStatus = Literal["running", "succeeded", "failed", "cancelled"]

_STATUS_HEADERS = ("azure-asyncoperation", "operation-location", "location", "content-location")
_STATUS_LINKS = (("status_url",), ("status_uri",), ("poll_url",), ("polling_url",), ("monitor_url",), ("job_url",))
_STATUS_PATHS = (("status",), ("state",), ("phase",), ("job", "status"), ("data", "status"), ("status", "state"))
_WORDS: dict[JobStatus, re.Pattern[str]] = {
    "running": re.compile(
        r"(in_?)?progress|pending|queued|enqueued|accepted|started|not_?started|submitted|scheduled|created|new|busy"
        r"|(runn|process|wait|start|work|provision|creat|updat|delet|export|import|build|execut|cancell?|initializ)ing"
    ),
    "failed": re.compile(r"fail(ed|ure)?|error(ed)?|rejected|timed_?out|expired|faulted"),
    "cancelled": re.compile(r"cancell?ed|aborted|stopped|terminated"),
    "succeeded": re.compile(r"succe(ss|eded|ssful)|completed?|done|finished|ready|ok|active|available|provisioned"),
}
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_DEFAULTS = JobSettings()


class Progress(NamedTuple):
    status: JobStatus
    payload: Payload | None = None


def announces_jobs(tool: Tool) -> bool:
    """Whether the settings or the description say that this tool, or one of its actions, starts a job."""
    if tool.operation is None:
        return tool.redirect is not None and any(map(announces_jobs, tool.members.values()))
    return isinstance(tool.settings.job, JobSettings) or (tool.settings.job and tool.operation.output.status == 202)


def started_job(call: Call, payload: Payload) -> Job | None:
    """The job that a reply announces. A status location on another origin is not followed."""
    chosen, reply = call.tool.settings.job, payload.reply
    if chosen is False or (chosen is True and reply.status != 202) or call.request is None:
        return None
    if isinstance(chosen, JobSettings) and chosen.url:
        link = _filled(chosen.url, payload.data, call)
    else:
        in_body = (value_at(payload.data, path) for path in _STATUS_LINKS)
        links = (*map(reply.headers.get, _STATUS_HEADERS), *in_body)
        link = next((each for each in links if each and isinstance(each, str)), None)
    url = own_url(call.request.url, link) if link else None
    if url is None:
        return None
    outcome = reply.headers.get("location")
    return Job(call.tool.name, url, own_url(call.request.url, outcome) if outcome and outcome != link else None)


def with_job_warning(call: Call, payload: Payload) -> Payload:
    """For a reply whose job is not followed."""
    reply = payload.reply
    if reply.status != 202 or not (call.tool.level == READ or any(map(reply.headers.get, _STATUS_HEADERS))):
        return payload
    return replace(payload, warnings=(*payload.warnings, "The API accepted the work, which may not be done yet."))


async def wait_for(job: Job, call: Call, sender: Sender, seconds: float) -> Progress:
    """Polls until the job ends or `seconds` have passed. Raises CallError when it cannot be asked about."""
    clock = asyncio.get_running_loop().time
    end, pause = min(clock() + seconds, call.deadline - 1), _FIRST_PAUSE
    while True:
        payload = await _get(job.url, call, sender)
        status = _status(payload, call, job.url)
        if status == "succeeded":
            link = value_at(payload.data, ("resource_location",))
            url = own_url(job.url, link) if isinstance(link, str) else job.result_url
            return Progress(status, await _get(url, call, sender) if url else payload)
        asked = payload.reply.headers.get("retry-after", "")
        wait = max(float(asked), _FIRST_PAUSE) if asked.isdecimal() else pause
        if status != "running" or clock() + wait > end:
            return Progress(status, payload)
        await asyncio.sleep(wait)
        pause = min(pause * 2, _LONGEST_PAUSE)


def failure_of(progress: Progress) -> Any:
    """What the API says went wrong, and nothing else of the reply."""
    data = progress.payload.data if progress.payload else None
    found = (value_at(data, (key,)) for key in ("error", "errors", "message", "reason", "detail"))
    return next(filter(None, found), None) if isinstance(data, dict) else None


async def _get(url: str, call: Call, sender: Sender) -> Payload:
    assert call.tool.operation
    return await sender.send(
        call, call.tool.operation, Request("GET", url, {"Accept": "application/json, */*"}), reads=True
    )


def _status(payload: Payload, call: Call, url: str) -> JobStatus:
    chosen = call.tool.settings.job if isinstance(call.tool.settings.job, JobSettings) else _DEFAULTS
    data = payload.data if isinstance(payload.data, dict) else {}
    paths = [tuple(chosen.status.split("."))] if chosen.status else _STATUS_PATHS
    told = next((value for path in paths if isinstance(value := value_at(data, path), str | int)), None)
    word = snake_case(str(told))
    if word in map(snake_case, chosen.failed):
        return "failed"
    if word in map(snake_case, chosen.succeeded):
        return "succeeded"
    status = next((status for status, pattern in _WORDS.items() if pattern.fullmatch(word)), None)
    if status in ("failed", "cancelled"):
        return status
    if chosen.succeeded or payload.reply.status == 202 or data.get("done") is False:
        return "running"
    if data.get("done") is True:
        return "failed" if data.get("error") else "succeeded"
    # A word that is not known must not pass for success, unless the poll was led on to the finished thing.
    return status or ("running" if isinstance(told, str) and payload.reply.url == url else "succeeded")


def _filled(template: str, data: Any, call: Call) -> str | None:
    """A configured URL, relative to the API's base, with values from the reply or else from the arguments."""
    values = {
        name: next(
            (v for holder in (data, call.arguments) if (v := value_at(holder, tuple(name.split(".")))) is not None),
            None,
        )
        for name in PLACEHOLDER.findall(template)
    }
    if any(type(value) not in (str, int) or str(value).strip(".") == "" for value in values.values()):
        return None
    if whole := PLACEHOLDER.fullmatch(template):
        return str(values[whole[1]])
    assert call.tool.operation
    base = call.executor.settings.base_url or call.tool.operation.server or ""
    return base.partition("?")[0].rstrip("/") + PLACEHOLDER.sub(lambda at: quote(str(values[at[1]]), safe=""), template)
