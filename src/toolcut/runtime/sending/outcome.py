"""What a reply with a status of success really says. Success needs evidence."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.printable import shorten
from toolcut.conventions import vendors
from toolcut.conventions.credentials import SIGN_IN_PAGE
from toolcut.conventions.failures import code_named_by
from toolcut.conventions.outcomes import ERROR_KEYS, is_envelope_key
from toolcut.model.message import Payload, Reply
from toolcut.model.operation import Operation
from toolcut.model.result import CallError, Code
from toolcut.model.settings.results import FailureSettings
from toolcut.runtime.call import Call
from toolcut.runtime.sending.envelope import Envelope, may_be_failure
from toolcut.wire.expected import is_stray_page, may_ask_for_page
from toolcut.wire.failures import explain_payload, find_aws_cause
from toolcut.wire.rpc_errors import MAY_HAVE_RUN

_LONGEST_MESSAGE = 500
_STRAY_PAGE = "The server answered with a web page, which does not show that the write was made. Read the state."


def check_outcome(call: Call, operation: Operation, payload: Payload, default: FailureSettings | bool) -> Payload:
    """The payload as the tool should take it. Raises CallError for a call that failed in spite of its status."""
    if payload.kind == "text" and call.plan.fields:
        payload = _parse_mislabelled(payload)
    own = call.tool.settings.failure
    setting = default if own is None else own
    if payload.kind == "text" and setting is not False:
        _check_for_sign_in_page(call, operation, payload.reply)
        if call.writes and is_stray_page(operation, payload.reply):
            return replace(payload, warnings=(*payload.warnings, _STRAY_PAGE))
        return _check_xml(call, operation, payload)
    if payload.kind != "json" or setting is False:
        return payload
    if isinstance(setting, FailureSettings):
        _check_as_stated(call, payload, setting)
    else:
        _check_envelope(call, operation, payload)
    return payload


def _check_for_sign_in_page(call: Call, operation: Operation, reply: Reply) -> None:
    if "html" not in reply.media_type or SIGN_IN_PAGE.search(operation.path):
        return
    if not call.writes and may_ask_for_page(operation, reply):
        return
    from toolcut.wire.pages import is_sign_in_page

    if not is_sign_in_page(reply):
        return
    message = "The server answered with a sign-in page."
    if call.writes:  # A change of password ends so too.
        raise CallError("OUTCOME_UNKNOWN", f"{message} The write may not have been made.", maybe_processed=True)
    raise CallError("AUTH_FAILED", message, "Tell the user to check the base URL and the credential.")


def _check_xml(call: Call, operation: Operation, payload: Payload) -> Payload:
    """A read's XML may be a stored file, so it is judged only where that is ruled out."""
    reply = payload.reply
    is_from_s3 = vendors.AWS_REQUEST_ID_HEADER in reply.headers and "etag" not in reply.headers
    is_xml = "xml" in reply.media_type or payload.data[:_LONGEST_MESSAGE].lstrip().startswith(("<?xml", "<Error"))
    if not is_xml or not (call.writes or is_from_s3):
        return payload
    from toolcut.wire.xml_replies import read_xml

    document = read_xml(payload.data)
    if document is None and is_from_s3:
        code: Code = "OUTCOME_UNKNOWN" if call.writes else "UPSTREAM_ERROR"
        raise CallError(code, "The reply broke off before it gave the outcome.", maybe_processed=True)
    root, content = document or ("", {})
    is_error = snake_case(root).removesuffix("_response") in ERROR_KEYS
    if is_error and not (isinstance(content, dict) and "id" in map(snake_case, content)):
        said = content.get("Error", content) if isinstance(content, dict) else content
        raise _reported_failure(call, replace(payload, data=said), None, is_partial=False)
    if not call.writes or not isinstance(content, dict):
        return payload
    content = content["Body"] if root == "Envelope" and isinstance(content.get("Body"), dict) else content
    # The errors in a result of its own name, such as S3's DeleteResult, are those of some items only.
    if root.endswith("Result") and (errors := content.get("Error")):
        warning = f"The API reports a failure: {shorten(jsontext.dumps(errors), _LONGEST_MESSAGE)}"
        return replace(payload, warnings=(*payload.warnings, warning))
    _check_envelope(call, operation, replace(payload, data=content))
    return payload


def _check_envelope(call: Call, operation: Operation, payload: Payload) -> None:
    if may_be_failure(payload.data):
        envelope = Envelope(payload.data, operation, is_write=call.writes)
        if envelope.says_failed():
            raise _reported_failure(call, payload, None, is_partial=envelope.has_data)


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
    code = find_aws_cause(payload) or code_named_by(details.get("code"), details.get("Code"), message)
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
