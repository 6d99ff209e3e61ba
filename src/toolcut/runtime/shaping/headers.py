"""The headers that belong to a reply's answer, such as a new record's id."""

from toolcut.common.casing import snake_case
from toolcut.conventions.headers import ABOUT_THE_BODY, ABOUT_THE_EXCHANGE
from toolcut.conventions.paging import header_as_field, input_role
from toolcut.model.message import Payload
from toolcut.runtime.call import Call


def pick_headers(call: Call, payload: Payload) -> dict[str, str]:
    """Those that the description declares, in snake_case; and for a HEAD, every one that tells something."""
    assert call.tool.operation
    operation, headers = call.tool.operation, payload.reply.headers
    is_head = operation.method == "HEAD"
    names = list(headers) if is_head else list(operation.output.headers)
    if call.writes and not payload.data:
        names.append("location")  # It holds the new id.
    picked = {}
    for declared in names:
        name, header = snake_case(declared), declared.lower()
        if header not in headers or ABOUT_THE_EXCHANGE.fullmatch(name):
            continue
        is_paging = call.plan.paging and (
            header_as_field(header) or "page" in name or input_role(name.removeprefix("x_"))
        )
        if is_head or not (is_paging or ABOUT_THE_BODY.fullmatch(name)):
            picked[name] = headers[header]
    return picked
