"""From an exception on the call path to the error that a model reads."""

import copy
import logging
import traceback

from toolcut.common.errors import BrokenOperation, StoreError
from toolcut.model.related import Related
from toolcut.model.result import CallError, Result
from toolcut.runtime.call import Call
from toolcut.runtime.shaping.mask import Masker

logger = logging.getLogger("toolcut")


def as_call_error(call: Call, error: Exception, *, maybe_processed: bool = False) -> CallError:
    """`error` itself if it was foreseen. Any other is logged, and the model gets a version without its text."""
    if isinstance(error, CallError):
        return error
    if isinstance(error, StoreError):
        logger.error("%s: %s", call.tool.name, error)
        message = "The store is not available" + ("." if maybe_processed else ", so nothing was sent.")
        return CallError("INTERNAL_ERROR", message, "Try again later.", retryable=True, maybe_processed=maybe_processed)
    logger.error("%s: %s", call.tool.name, call.credentials.redactor.text("".join(traceback.format_exception(error))))
    cause = str(error) if isinstance(error, BrokenOperation) else type(error).__name__
    return CallError("INTERNAL_ERROR", f"The tool failed: {cause}.", maybe_processed=maybe_processed)


def explain_failure(call: Call, error: CallError, related: Related) -> Result:
    """The error's result, without secrets in its details, and with the calls that could get past it."""
    details = copy.deepcopy(error.details)
    Masker(refused=repr(call.values)).mask(details)
    suggestions = error.suggestions
    # Only a conflict that the API reports says something about its entities.
    is_own_conflict = error.code == "CONFLICT" and error.http_status is None
    if not suggestions and call.values and not is_own_conflict and not call.tool.is_built_in:
        suggestions = related.suggestions(call.tool, error.code, call.values, call.caller.scope)
    message = Masker().mask_text(error.message)
    return error.replace(message=message, details=details, suggestions=suggestions).to_result()
