"""Following redirects without letting credentials or a second write follow too."""

from collections.abc import Callable
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from toolcut.conventions.examples import METHOD_PARAMETER
from toolcut.model.message import Reply, Request
from toolcut.model.operation import Operation
from toolcut.model.result import CallError
from toolcut.wire.protocols import Signer, Transport
from toolcut.wire.urls import escaped, is_url, same_origin

_MOST_REDIRECTS = 5
_SAFE_METHODS = ("GET", "HEAD")
_REDIRECTS = (301, 302, 303, 307, 308)


async def send_following(
    transport: Transport,
    operation: Operation | None,
    request: Request,
    authorize: Signer,
    deadline: float,
    scrub: Callable[[str], str] = str,
    observe: Callable[[Request, Reply], None] | None = None,
) -> Reply:
    """The last reply of the chain. `authorize` and `observe` apply only until the chain leaves the first origin."""

    async def send_at_home(request: Request) -> Reply:
        authorized = authorize(_tunnel(operation, request))
        if not isinstance(authorized, Request):
            authorized = await authorized
        reply = await transport.send(operation, authorized, deadline)
        if observe:
            observe(authorized, reply)
        return reply

    home = request.url
    is_at_home = True
    reply = await send_at_home(request)
    for _ in range(_MOST_REDIRECTS):
        target = _redirect_target(request, reply)
        if target is None:
            break
        is_at_home = is_at_home and same_origin(home, target)
        was_written = request.method not in _SAFE_METHODS and reply.status in (302, 303)
        if was_written and reply.status == 302 and not _may_be_its_result(request, target):
            break
        if was_written:
            request = Request("GET", target, _accept_only(request))
        elif request.method in _SAFE_METHODS or (is_at_home and reply.status in (307, 308)):
            request = replace(request, url=target)
        else:
            break
        if not is_at_home:
            request = Request(request.method, scrub(target), _accept_only(request))
        try:
            followed = await (send_at_home(request) if is_at_home else transport.send(operation, request, deadline))
        except CallError as error:
            raise error.replace(maybe_processed=error.maybe_processed or was_written) from None
        if was_written and not _shows_outcome(reply, followed):
            break
        reply = followed
    return replace(reply, url=request.url)


def _tunnel(operation: Operation | None, request: Request) -> Request:
    """The request as a POST, where the operation asks for that. Until here, every rule sees the real method."""
    if operation is None or operation.method_override is None or request.method != operation.method:
        return request
    if operation.method_override == METHOD_PARAMETER:
        url = f"{request.url}{'&' if '?' in request.url else '?'}{METHOD_PARAMETER}={request.method}"
        return replace(request, method="POST", url=url)
    return replace(request.with_headers({operation.method_override: request.method}), method="POST")


def _redirect_target(request: Request, reply: Reply) -> str | None:
    """Where a redirect leads, unless that is no HTTP URL or would give up TLS."""
    if reply.status not in _REDIRECTS or "location" not in reply.headers:
        return None
    try:
        target = escaped(urljoin(request.url, reply.headers["location"]))
    except ValueError:
        return None
    loses_tls = request.url.startswith("https:") and not target.startswith("https:")
    return target if is_url(target) and not loses_tls else None


def _may_be_its_result(write: Request, target: str) -> bool:
    """After a POST, a 302 often leads to what was made. Otherwise it may only say that the route has moved."""
    own, other = (urlsplit(url).path.rstrip("/") for url in (write.url, target))
    return write.method == "POST" and not other.endswith(own)


def _shows_outcome(redirect: Reply, followed: Reply) -> bool:
    """The write may be done, so the follow-up's failure must not pass for its own; nor a login page for success."""
    is_login_page = redirect.status == 302 and followed.media_type == "text/html"
    return followed.status < 300 and not is_login_page


def _accept_only(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.headers.items() if name == "Accept"}
