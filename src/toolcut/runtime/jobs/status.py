"""Reading a job's state from the reply to a poll."""

from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.paths import value_at
from toolcut.conventions import vendors
from toolcut.conventions.jobs import REASON_KEYS, STATUS_PATHS, JobStatus, status_named_by
from toolcut.model.message import Payload
from toolcut.model.settings.results import JobSettings
from toolcut.runtime.records import Job

_DEFAULTS = JobSettings()


def read_status(payload: Payload, job: Job, setting: JobSettings | bool) -> JobStatus:
    """The words under the tool's `job` go first, and then the usual ones."""
    stated = setting if isinstance(setting, JobSettings) else _DEFAULTS
    data = payload.data if isinstance(payload.data, dict) else {}
    said = _find_state(data, stated)
    word = snake_case(str(said))
    if word in map(snake_case, stated.failed):
        return "failed"
    if word in map(snake_case, stated.succeeded):
        return "succeeded"
    status = status_named_by(word)
    if status in ("failed", "cancelled"):
        return status
    is_done = data.get(vendors.GOOGLE_JOB_DONE)
    if stated.succeeded or payload.reply.status == 202 or is_done is False:
        return "running"
    if is_done is True:
        return "failed" if data.get("error") else "succeeded"
    if status:
        return status
    # A word that is not known must not pass for success, unless the poll was led on to the finished thing.
    return "running" if isinstance(said, str) and payload.reply.url == job.url else "succeeded"


def read_reason(payload: Payload | None) -> Any:
    """What the API says went wrong with a job, and nothing else of the reply."""
    if payload is None or not isinstance(payload.data, dict):
        return None
    return next(filter(None, (value_at(payload.data, (key,)) for key in REASON_KEYS)), None)


def _find_state(data: dict[str, Any], stated: JobSettings) -> str | int | None:
    paths = [tuple(stated.status.split("."))] if stated.status else STATUS_PATHS
    values = (value_at(data, path) for path in paths)
    return next((value for value in values if isinstance(value, str | int)), None)
