"""Telling that a reply announces a job, and where to ask about it."""

from itertools import chain
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from toolcut.common.paths import value_at
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.conventions.jobs import STATUS_HEADERS, STATUS_LINKS
from toolcut.model.message import Payload
from toolcut.model.settings import Settings
from toolcut.model.settings.results import JobSettings
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call
from toolcut.runtime.records import Job
from toolcut.wire.links import same_origin_url


def announces_jobs(tool: Tool) -> bool:
    """Whether the settings or the description say that this tool, or one of its actions, starts a job."""
    if tool.operation is None:
        return tool.is_group and any(map(announces_jobs, tool.members.values()))
    setting = tool.settings.job
    return isinstance(setting, JobSettings) or (setting and tool.operation.output.status == 202)


def find_job(call: Call, payload: Payload, settings: Settings) -> Job | None:
    """The job that a reply announces. A status location on another origin is not followed."""
    setting, reply = call.tool.settings.job, payload.reply
    if setting is False or (setting is True and reply.status != 202) or call.request is None:
        return None
    if isinstance(setting, JobSettings) and setting.url:
        link = _fill_template(setting.url, payload.data, call, settings)
    else:
        link = _find_status_link(payload)
    url = same_origin_url(call.request.url, link) if link else None
    if url is None:
        return None
    location = reply.headers.get("location")
    result_url = same_origin_url(call.request.url, location) if location and location != link else None
    return Job(call.tool.name, url, result_url)


def with_job_warning(payload: Payload) -> Payload:
    """The payload of a reply whose job is not followed, saying that it may not be done."""
    if payload.reply.status != 202:
        return payload
    return replace(payload, warnings=(*payload.warnings, "The API accepted the work, which may not be done yet."))


def _find_status_link(payload: Payload) -> str | None:
    in_headers = map(payload.reply.headers.get, STATUS_HEADERS)
    in_body = (value_at(payload.data, (name,)) for name in STATUS_LINKS)
    return next((link for link in chain(in_headers, in_body) if link and isinstance(link, str)), None)


def _fill_template(template: str, data: Any, call: Call, settings: Settings) -> str | None:
    """A configured URL, relative to the API's base, with values from the reply or else from the arguments."""
    values = {}
    for name in PLACEHOLDER.findall(template):
        path = tuple(name.split("."))
        value = value_at(data, path)
        if value is None:
            value = value_at(call.arguments, path)
        if type(value) not in (str, int) or not str(value).strip("."):
            return None
        values[name] = str(value)
    if whole := PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    assert call.tool.operation
    base = settings.base_url or call.tool.operation.server or ""
    return base.partition("?")[0].rstrip("/") + PLACEHOLDER.sub(lambda at: quote(values[at[1]], safe=""), template)
