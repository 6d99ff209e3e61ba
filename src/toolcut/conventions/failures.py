"""What the parts of an error reply are called, and the words that tell one kind of failure from another."""

import re
from typing import Any

from toolcut.common.casing import split_words
from toolcut.conventions import vendors
from toolcut.conventions.notation import regex, words
from toolcut.model.result import Code

MESSAGE_KEYS = (
    *("detail", "message", "error_description", "errorMessage", "error_message", "Message", "msg", "title"),
    *("errmsg", "err_msg", "error_msg", "errorMsg"),
)
NESTING_KEYS = ("error", "errors", "Error", vendors.ATLASSIAN_ERROR_LIST, "fault", "faultstring", "reason")
"""The keys under which a message may lie further in. These lists are spelled as on the wire."""

CODE_KEYS = ("code", "Code", "errorCode", vendors.AWS_ERROR_CODE)
GRAPHQL_CODE_KEYS = ("code", "type", "errorType", "classification", "category")

STACK_TRACE_KEYS = words("stack stacktrace stackTrace trace traceback")
HTTP_NOISE_KEYS = STACK_TRACE_KEYS | words("documentation_url doc_url url request_log_url")
RPC_NOISE_KEYS = STACK_TRACE_KEYS | words("exception locations")

SAYS_THROTTLED = regex(r"rate.?limit|too many requests|throttl", re.IGNORECASE)
THROTTLED_CODE = regex(r"(throttl(ed|ing)|(rate|request)_?limit_?exceeded|too_?many_?requests)(exception)?$", re.I)

_AWS_CODES: dict[Code, frozenset[str]] = {
    "RATE_LIMITED": words(vendors.AWS_THROTTLED),
    "AUTH_FAILED": words(vendors.AWS_KEYS_REFUSED),
    "PERMISSION_DENIED": words("AccessDenied UnauthorizedOperation"),
    "NOT_FOUND": words("ResourceNotFound"),
    "CONFLICT": words("ConditionalCheckFailed ResourceInUse"),
}

# In order, because "invalid token" is about the credential and "invalid id: not found" about a missing thing.
_PHRASES: dict[Code, str] = {
    "RATE_LIMITED": r"rate ?limit\w*|throttl\w+|too many requests",
    "UPSTREAM_ERROR": r"internal (server )?error|^internal$|unexpected error|(service|temporarily) unavailable",
    "TIMEOUT": r"time ?out( error)?$|timed out|deadline exceeded",
    "AUTH_FAILED": r"unauthenticated|not (authenticated|logged in)|authentication|^unauthori[sz]ed$|bad credentials"
    r"|(invalid|expired|missing|bad) (api key|jwt|credentials?|(access |auth )?token)",
    "PERMISSION_DENIED": r"forbidden|unauthori[sz]ed|not (authori[sz]ed|permitted|accessible)|denied"
    r"|insufficient (scopes?|permissions?|privileges?)|(no|not have) permission",
    "NOT_FOUND": r"not ?found|no such|does(n t| not) exist|could not (resolve to|find)",
    "CONFLICT": r"conflict\w*|already|duplicate|stale",
    "INVALID_ARGUMENT": r"invalid|validation|bad (user input|request)|unprocessable|malformed|parse failed"
    r"|(input|user|argument) error",
}
_PATTERNS = {code: regex(rf"\b({phrases})\b") for code, phrases in _PHRASES.items()}
_LONGEST_TEXT = 500


def code_named_by(*texts: Any) -> Code | None:
    """The code that the first telling text implies. Each is an identifier in any casing, or a sentence."""
    for text in texts:
        words = " ".join(split_words(text[:_LONGEST_TEXT])) if isinstance(text, str) else ""
        if found := next((code for code, pattern in _PATTERNS.items() if pattern.search(words)), None):
            return found
    return None


def read_aws_code(stated: Any) -> Code | None:
    """What one of AWS's error codes stands for. It may come as `namespace#Code` or `Code:URL`."""
    name = str(stated).partition(":")[0].rpartition("#")[2]
    spellings = {name, name.removesuffix("Exception")}
    return next((code for code, names in _AWS_CODES.items() if names & spellings), None)
