"""What a reply with a status of success really says. Success needs evidence."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.printable import shorten
from toolcut.conventions.failures import code_named_by
from toolcut.conventions.outcomes import is_envelope_key
from toolcut.model.message import Payload
from toolcut.model.operation import Operation
from toolcut.model.result import CallError, Code
from toolcut.model.settings.results import FailureSettings
from toolcut.runtime.call import Call
from toolcut.runtime.sending.envelope import Envelope, may_be_failure
from toolcut.wire.failures import explain_payload
from toolcut.wire.rpc_errors import MAY_HAVE_RUN

_LONGEST_MESSAGE = 500


def check_outcome(call: Call, operation: Operation, payload: Payload, default: FailureSettings | bool) -> Payload:
    """The payload as the tool should take it. Raises CallError for a call that failed in spite of its status."""
    if payload.kind == "text" and call.plan.fields:
        payload = _parse_mislabelled(payload)
    own = call.tool.settings.failure
    setting = default if own is None else own
    if payload.kind != "json" or setting is False:
        return payload
    if isinstance(setting, FailureSettings):
        _check_as_stated(call, payload, setting)
    elif may_be_failure(payload.data):
        envelope = Envelope(payload.data, operation, is_write=call.writes)
        if envelope.says_failed():
            raise _reported_failure(call, payload, None, is_partial=envelope.has_data)
    return payload


def _check_as_stated(call: Call, payload: Payload, setting: FailureSettings) -> None:
    from toolcut.common.expressions import evaluate

    try:
        has_failed = evaluate(f"!!({setting.when})", payload.data)
        message = evaluate(setting.message, payload.data) if has_failed and setting.message else None
    except ValueError as error:
        code: Code = "OUTCOME_UNKNOWN" if call.writes else "UPSTREAM_ERROR"
        raise CallError(code, f"The tool's `failure` setting cannot judge this reply: {error}.") from None
    if has_failed:
        raise _reported_failure(call, payload, message, is_partial=False)


def _reported_failure(call: Call, payload: Payload, stated_message: Any, *, is_partial: bool) -> CallError:
    if call.plan.fields and isinstance(payload.data, dict):
        # `fields` bounds the data, and not what the API says of the call.
        said = {key: value for key, value in payload.data.items() if is_envelope_key(snake_case(key))}
        payload = replace(payload, data=said)
    message, details = explain_payload(payload)
    message = shorten(str(stated_message), _LONGEST_MESSAGE) if stated_message else message
    code = code_named_by(details.get("code"), message)
    message = message or "The API reports a failure."
    if not call.writes:
        return CallError(code or "UPSTREAM_ERROR", message, None if code else "Read the message.", details=details)
    if is_partial or code in MAY_HAVE_RUN:
        message = f"The API reports a failure, but the write may have taken effect. {message}"
        return CallError("OUTCOME_UNKNOWN", message, details=details, maybe_processed=True)
    remediation = "The API refused the write, so it did not take effect."
    return CallError(code or "UPSTREAM_ERROR", message, remediation, details=details)


def _parse_mislabelled(payload: Payload) -> Payload:
    """JSON that a server labels as text is still JSON."""
    with suppress(ValueError, RecursionError):
        data = jsontext.decode(payload.data)
        if isinstance(data, dict | list):
            return replace(payload, kind="json", data=data)
    return payload
