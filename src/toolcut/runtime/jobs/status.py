"""Reading a job's state from the reply to a poll."""

from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.paths import value_at
from toolcut.conventions import vendors
from toolcut.conventions.jobs import (
    JOB_HOLDERS,
    JOB_STATUS_KEYS,
    REASON_KEYS,
    STATE_INSIDE,
    VERDICT_KEYS,
    JobStatus,
    status_named_by,
)
from toolcut.conventions.outcomes import SUCCESS_FLAGS, says_trouble
from toolcut.model.message import Payload
from toolcut.model.settings.results import JobSettings
from toolcut.runtime.records import Job

_DEFAULTS = JobSettings()


def read_status(payload: Payload, job: Job, setting: JobSettings | bool) -> JobStatus:
    """The words under the tool's `job` go first, and then the usual ones. Success needs evidence."""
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
    if stated.succeeded or payload.reply.status == 202 or is_done is False or status == "running":
        return "running"
    if _ended_badly(data):
        return "failed"
    # A poll that is led on to the thing that was made, or that has nothing more to say, is how HTTP tells of success.
    is_led_on = payload.reply.url not in ("", job.url) and payload.kind != "text"
    if status or is_done is True or is_led_on or payload.kind in ("empty", "binary") or payload.reply.status == 201:
        return "succeeded"
    if said is None:
        return "succeeded" if job.has_answered_202 and payload.kind == "json" else "unknown"
    return "running"


def _ended_badly(data: dict[str, Any]) -> bool:
    verdicts = (value_at(data, (key,)) for key in VERDICT_KEYS)
    if any(
        type(each) is str and status_named_by(snake_case(each[:40])) in ("failed", "cancelled") for each in verdicts
    ):
        return True
    return says_trouble(data.get("error")) or any(data.get(flag) is False for flag in SUCCESS_FLAGS)


def read_reason(payload: Payload | None) -> Any:
    """What the API says went wrong with a job, and nothing else of the reply."""
    if payload is None or not isinstance(payload.data, dict):
        return None
    return next(filter(None, (value_at(payload.data, (key,)) for key in REASON_KEYS)), None)


def _find_state(data: dict[str, Any], stated: JobSettings) -> str | int | None:
    if stated.status:
        paths = [tuple(stated.status.split("."))]
    else:
        holders = [(), *((holder,) for holder in JOB_HOLDERS)]
        paths = [(*holder, key) for holder in holders for key in JOB_STATUS_KEYS]
    for path in paths:
        value = value_at(data, path)
        inside = [value_at(value, (key,)) for key in STATE_INSIDE] if isinstance(value, dict) else [value]
        words = [each for each in inside if isinstance(each, str | int)]
        if words:
            return next((word for word in words if isinstance(word, str)), words[0])
    return None
