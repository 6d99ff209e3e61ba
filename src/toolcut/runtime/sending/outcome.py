"""What a reply with a status of success really says, given what the tool expects."""

from contextlib import suppress

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.model.message import Payload
from toolcut.model.operation import Operation
from toolcut.runtime.call import Call
from toolcut.wire.failures import hidden_failure


def check_outcome(call: Call, operation: Operation, payload: Payload) -> Payload:
    """The payload as the tool should take it. Raises CallError for a read that failed in spite of its status."""
    if payload.kind == "text" and _expects_data(call, operation):
        payload = _parse_mislabelled(payload)
    # Such a failure would pass for the end of a list, and `fields` would hide it.
    error = hidden_failure(payload) if call.plan.paging or call.plan.fields else None
    if error is None:
        return payload
    if not call.writes:
        raise call.credentials.redactor.error(error)
    return replace(payload, warnings=(*payload.warnings, f"The API reports a failure: {error.message}"))


def _expects_data(call: Call, operation: Operation) -> bool:
    schema = operation.output.schema or {}
    if call.plan.fields or "$ref" in schema:
        return True
    return "json" in (operation.output.media_type or "") and schema.get("type") not in (None, "string")


def _parse_mislabelled(payload: Payload) -> Payload:
    """JSON that a server labels as text is still JSON."""
    with suppress(ValueError, RecursionError):
        data = jsontext.decode(payload.data)
        if isinstance(data, dict | list):
            return replace(payload, kind="json", data=data)
    return payload
