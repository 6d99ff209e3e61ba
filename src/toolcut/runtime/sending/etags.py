"""Keeping entity tags fit for `If-Match`. A server that compresses a reply often weakens or alters its tag."""

from toolcut.model.message import Reply, Request
from toolcut.model.related import Related
from toolcut.model.result import CallError
from toolcut.runtime.call import Call

_WEAK_TAG = (
    "The tag in If-Match is weak (W/), and many servers let no weak tag match. If a fresh read gives the same tag,"
    " nothing has changed: send it without W/, or tell the user."
)


class EntityTags:
    """Remembers the reads of one API whose replies must not be compressed."""

    def __init__(self, related: Related) -> None:
        self._related = related
        self._uncompressed: set[str] = set()

    def prepare(self, call: Call, request: Request) -> Request:
        """`request`, asking for no compression if a write may need the tag of its reply."""
        if call.tool.name in self._uncompressed or (call.writes and _find_condition(request)):
            return request.with_headers({"Accept-Encoding": "identity"})
        return request

    def notice_compression(self, call: Call, request: Request, reply: Reply) -> bool:
        """True when a read should be made again for its true tag. Its tool asks for no compression from then on."""
        if "content-encoding" not in reply.headers or "etag" not in reply.headers:
            return False
        is_paged = call.plan.paging is not None and call.plan.paging.advances
        if call.writes or is_paged or request.headers.get("Accept-Encoding") == "identity":
            return False
        if not self._related.takes(call.tool, "if_match"):
            return False
        self._uncompressed.add(call.tool.name)
        return True


def explain_weak_tag(error: CallError, request: Request) -> CallError:
    """`error`, which says so if a weak tag may be its cause."""
    is_weak = error.http_status == 412 and _find_condition(request).startswith("W/")
    return error.replace(remediation=_WEAK_TAG) if is_weak else error


def _find_condition(request: Request) -> str:
    return next((value for name, value in request.headers.items() if name.lower() == "if-match"), "")
