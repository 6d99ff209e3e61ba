"""Where a reply names its job, and the words for a job's state."""

import re
from typing import Literal

from toolcut.conventions import vendors
from toolcut.conventions.notation import any_of

JobStatus = Literal["running", "succeeded", "failed", "cancelled", "unknown"]

STATUS_HEADERS = (*vendors.AZURE_JOB_HEADERS, "location", "content-location")
STATUS_LINKS = ("status_url", "status_uri", "poll_url", "polling_url", "monitor_url", "job_url")
JOB_STATUS_KEYS = ("status", "state", "phase", "job_status", "job_state", "task_status", "provisioning_state")
JOB_HOLDERS = ("job", "task", "data", "operation", "properties")
STATE_INSIDE = ("value", "state", "status", "code", "name", "phase", "label")
"""Where a status that is an object has its word."""

VERDICT_KEYS = ("conclusion", "outcome", "result", "result_state")
"""These may say that a job which has ended did not go well."""

REASON_KEYS = ("error", "errors", "message", "reason", "detail")

_STATUS_WORDS: dict[JobStatus, re.Pattern[str]] = {
    "running": any_of(
        "(in_?)?progress|pending|queued|enqueued|accepted|started|not_?started|submitted|scheduled|created|new|busy",
        "(runn|process|wait|start|work|provision|creat|updat|delet|export|import|build|execut|cancell?|initializ)ing",
    ),
    "failed": any_of("fail(ed|ure)?|error(ed)?|rejected|timed_?out|expired|faulted"),
    "cancelled": any_of("cancell?ed|aborted|stopped|terminated"),
    "succeeded": any_of("succe(ss|eded|ssful)|completed?|done|finished|ready|ok|available|provisioned"),
}


def status_named_by(word: str) -> JobStatus | None:
    """The status that a snake_case word stands for, if it is a known one."""
    return next((status for status, pattern in _STATUS_WORDS.items() if pattern.fullmatch(word)), None)
