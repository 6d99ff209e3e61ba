"""The envelope that a model reads, and the failure that becomes one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from toolcut.common.jsontext import dumps
from toolcut.model.staged import Staged

Status = Literal["ok", "error", "pending_confirmation", "already_processed"]
Code = Literal[
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "AUTH_FAILED",
    "PERMISSION_DENIED",
    "CONFLICT",
    "RATE_LIMITED",
    "UPSTREAM_ERROR",
    "TIMEOUT",
    "OUTCOME_UNKNOWN",
    "RESPONSE_TOO_LARGE",
    "APPROVAL_REQUIRED",
    "DECLINED",
    "EXPIRED",
    "UNKNOWN_TOOL",
    "SCRIPT_FAILED",
    "INTERNAL_ERROR",
]

_REMEDIATIONS: dict[Code, str] = {
    "INVALID_ARGUMENT": "Correct the arguments and call again.",
    "NOT_FOUND": "Check the identifiers, or look them up first.",
    "AUTH_FAILED": "Tell the user that the API's credential is missing or wrong. Do not retry.",
    "PERMISSION_DENIED": "The credential may not do this. Tell the user, and do not retry.",
    "CONFLICT": "Read the current state, then decide whether the call is still needed.",
    "RATE_LIMITED": "Wait, then call again.",
    "UPSTREAM_ERROR": "The API failed. Try again later, or tell the user.",
    "TIMEOUT": "Try again, or ask for less.",
    "OUTCOME_UNKNOWN": "The change may have been made. Read the current state before you repeat it.",
    "RESPONSE_TOO_LARGE": "Ask for less: add a filter or a smaller limit.",
    "APPROVAL_REQUIRED": "A person must approve this call. Ask the user to, then call confirm_call again.",
    "DECLINED": "Do not repeat this call unless the user asks for it again.",
    "EXPIRED": "Make the original call again.",
    "UNKNOWN_TOOL": "Call one of the listed tools.",
    "SCRIPT_FAILED": "Mend the script and run it again.",
    "INTERNAL_ERROR": "Tell the user. The cause is in the server's log.",
}


RESULT_URI = "toolcut://results/"
"""What a stored reply's handle is prefixed with, to make a URI."""


class Attachment(Struct, frozen=True):
    """Bytes that travel beside the envelope, such as an image."""

    media_type: str
    content: bytes
    uri: str = ""


class Result(Struct, frozen=True):
    """The answer to every call. `text` is what the model reads."""

    status: Status
    data: Any = None
    error: dict[str, Any] | None = None
    confirmation: dict[str, Any] | None = None
    omitted: dict[str, Any] | None = None
    available_actions: list[dict[str, Any]] | None = None
    formatted: str | None = None
    formatted_spoken: str | None = None
    metadata: dict[str, Any] | None = None
    attachments: tuple[Attachment, ...] = ()
    staged: Staged | None = None
    """Set when a person's decision would let the call go on. It is for the host, and not part of the envelope."""

    @property
    def is_error(self) -> bool:
        return self.status == "error"

    @property
    def text(self) -> str:
        return dumps(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        envelope: dict[str, Any] = {"status": self.status}
        if self.status in ("ok", "already_processed"):
            envelope["data"] = self.data
        for key in _OPTIONAL_KEYS:
            if value := getattr(self, key):
                envelope[key] = value
        return envelope


_OPTIONAL_KEYS = ("error", "confirmation", "omitted", "available_actions", "formatted", "formatted_spoken", "metadata")


class CallError(Exception):
    """Ends a call anywhere on the call path. The executor turns it into a Result."""

    def __init__(
        self,
        code: Code,
        message: str,
        remediation: str | None = None,
        *,
        details: dict[str, Any] | None = None,
        suggestions: Sequence[dict[str, Any]] = (),
        retryable: bool = False,
        retry_after: float | None = None,
        maybe_processed: bool = False,
        http_status: int | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.remediation = remediation or _REMEDIATIONS[code]
        self.details = {"http_status": http_status, **(details or {})} if http_status else details or {}
        self.suggestions = list(suggestions)
        self.retryable = retryable
        self.retry_after = retry_after
        self.maybe_processed = maybe_processed
        """Whether the API may have acted on the request, which rules out sending a write again."""
        self.http_status = http_status
        """The status of the reply that this is about. Decisions go by this, and never by `details`."""

    @property
    def follows_success(self) -> bool:
        """Whether the API answered with success, and only the size of its reply is at fault."""
        return self.code == "RESPONSE_TOO_LARGE" and self.http_status is not None and self.http_status < 300

    def replace(self, **changes: Any) -> CallError:
        """A copy with other attributes. An error is never changed, since several calls may share one."""
        changed = CallError(self.code, changes.get("message", self.message))
        vars(changed).update(vars(self), **changes)
        return changed

    def with_details(self, **details: Any) -> CallError:
        return self.replace(details={**self.details, **details})

    @classmethod
    def from_envelope(cls, error: dict[str, Any]) -> CallError:
        """The error that a Result's `error` stands for."""
        extras = {key: error[key] for key in ("details", "suggestions", "retryable") if key in error}
        status = error.get("details", {}).get("http_status")
        return cls(error["code"], error["message"], error["remediation"], http_status=status, **extras)

    def to_result(self, staged: Staged | None = None) -> Result:
        error = {"code": self.code, "message": self.message, "remediation": self.remediation}
        extras = {key: value for key, value in (("details", self.details), ("suggestions", self.suggestions)) if value}
        return Result("error", error={**error, "retryable": self.retryable, **extras}, staged=staged)
