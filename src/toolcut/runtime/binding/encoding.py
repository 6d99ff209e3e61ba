"""From an operation's inputs to the request that carries them."""

from toolcut.model.message import Request
from toolcut.model.operation import Operation, Values
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.wire.protocols import codec_for


def encode_request(operation: Operation, values: Values, settings: Settings) -> Request:
    """The request, without credentials. Raises BadValue for a value that cannot be written safely."""
    server = settings.base_url or operation.server
    if server is None:
        remediation = "Ask the user to set base_url (--base-url). Do not retry."
        raise CallError("INTERNAL_ERROR", "The description names no usable server for this API.", remediation)
    return codec_for(operation.protocol).encode(operation, values, server, settings)
