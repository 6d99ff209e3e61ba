"""The fields by which a reply says that something failed, whatever its HTTP status."""

from functools import lru_cache
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.conventions.notation import any_of, regex, words

SUCCESS_FLAGS = words("ok success successful is_success is_successful")
STATUS_KEYS = words("status state stat result outcome")
ERROR_KEYS = words("error errors err error_message error_msg errmsg err_msg error_description fault exception")
ERROR_CODES = words("errcode err_code error_code errno")
"""Any value of these but zero says that the call failed."""

RESULT_CODES = words("code status status_code result_code ret retcode ret_code return_code")
"""These hold a number for success too, so they count only beside a message."""

MESSAGE_NAMES = words("message messages msg reason detail details description status_message ret_msg")
DATA_NAMES = words("data result results payload response content value items")

FAILED_CALL = any_of("error|err|fail(ed|ure)?|nok|not_?ok|ko|exception|invalid_request|request_denied|unauthorized")
"""What a status says of the call itself."""

REPORTS_A_STATE = words(
    "status state health healthz healthcheck ready readiness progress result check validate verify test ping outcome"
)
"""The last word of an operation whose very data is how something else went."""

PARTIAL_FLAGS = words("incomplete_results incomplete incomplete_search timed_out partial is_partial partial_results")
"""True beside a list that the server itself could not finish."""

_AROUND_THE_DATA = any_of(
    "(request|trace|correlation|req|log|transaction)_?id|time(stamp)?|ts|took|elapsed|duration|server_time",
    "(api_)?version|path|method|meta(data)?|links?|type|kind|typename|warnings?|(doc|documentation|help)_url|more_info",
    "error_.+|response_metadata",
)
_REFUSAL_FLAGS = words("succeeded approved accepted paid valid is_valid applied acknowledged")
_VERDICT_KEY = any_of("(.+_)?(status|state|stat|result|outcome|conclusion|verdict|decision)", "status_code")
_BAD_VERDICT = regex(r"(.*_)?(error(ed)?|fail(ed|ure)?|rejected|declined|denied|refused|invalid|timed_?out)(_.*)?")
_REFUSAL = regex("rejected|declined|denied|refused|invalid|update")
_TROUBLE_KEY = any_of(
    "(.+_)?(errors?|failures?|failed|fault|exception|rejected|unprocessed)",
    "(errors?|err|failure|failed|decline|reject(ion)?|unprocessed)_?(code|message|msg|reason|details?|count|items|keys|entries|records)",
    "errno",
)
_LONGEST_VERDICT = 40
_NO_TROUBLE = ("0", "ok", "none", "false", "success", "no error")


def is_envelope_key(name: str) -> bool:
    """Whether a field of this snake_case name speaks of the call, and is no data."""
    groups = (SUCCESS_FLAGS, STATUS_KEYS, ERROR_KEYS, ERROR_CODES, RESULT_CODES, MESSAGE_NAMES)
    return any(name in group for group in groups) or bool(_AROUND_THE_DATA.fullmatch(name))


@lru_cache(maxsize=8192)
def may_tell_failure(key: str) -> bool:
    name = snake_case(key)
    return name in SUCCESS_FLAGS or bool(_VERDICT_KEY.fullmatch(name) or _TROUBLE_KEY.fullmatch(name))


def is_failure_sign(key: str, value: Any) -> bool:
    """Whether this field says that its object, or a part of it, failed. Such a field is never trimmed."""
    if not may_tell_failure(key):
        return False
    name = snake_case(key)
    if name in SUCCESS_FLAGS:
        return value is False
    if _TROUBLE_KEY.fullmatch(name):
        return says_trouble(value)
    if type(value) is int:  # The HTTP status of one request in a batch.
        return name in ("status", "status_code") and 400 <= value < 600
    return type(value) is str and len(value) <= _LONGEST_VERDICT and bool(_BAD_VERDICT.fullmatch(snake_case(value)))


def may_be_own_state(key: str, value: Any) -> bool:
    """Whether a sign of failure could describe a thing as it was, and is not in words that answer a request."""
    name = snake_case(key)
    if name in SUCCESS_FLAGS or name in ("errors", *ERROR_CODES) or (type(value) is int and name in RESULT_CODES):
        return False
    return not (type(value) is str and _VERDICT_KEY.fullmatch(name) and _REFUSAL.search(value.lower()))


def may_be_refusal(key: str, value: Any) -> bool:
    """As `is_failure_sign`, and also a flag such as `paid: false`, which is as often a plain state."""
    return is_failure_sign(key, value) or (value is False and snake_case(key) in _REFUSAL_FLAGS)


def says_trouble(value: Any) -> bool:
    """Whether the value of a field such as `error` holds one."""
    if isinstance(value, dict) and value.get("code") in (0, "0", "ok"):
        return False
    return bool(value) and not (isinstance(value, str) and value.lower() in _NO_TROUBLE)


def explains_failure(key: str) -> bool:
    name = snake_case(key)
    return name in MESSAGE_NAMES or name.endswith(("code", "reason", "message"))
