"""An ASGI app as a source: importing it, and asking it for its description."""

import asyncio
import sys
from contextlib import suppress
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from toolcut.common.background_loop import run_blocking
from toolcut.common.errors import ToolcutError
from toolcut.common.placeholders import PLACEHOLDER
from toolcut.model.message import Request
from toolcut.model.operation import Api
from toolcut.model.result import CallError
from toolcut.model.settings import Settings
from toolcut.sources.documents import LARGEST_DOCUMENT, Document, parse
from toolcut.sources.openapi.shapes import mapping, sequence, text
from toolcut.wire.asgi import AsgiTransport
from toolcut.wire.urls import escaped

# Where FastAPI, Connexion, Litestar, Django Ninja and drf-spectacular put it.
_USUAL_PATHS = (
    *("/openapi.json", "/openapi.yaml", "/swagger.json", "/schema/openapi.json"),
    *("/api/openapi.json", "/api/schema/", "/schema/", "/schema"),
)
_SECONDS, _ROUTE_SECONDS = 60, 5
_MOST_ROUTES_TRIED = 3


def start_app(settings: Settings) -> AsgiTransport:
    """The app that is the source, with its lifespan begun. The caller stops it."""
    app = _import_app(settings.source) if isinstance(settings.source, str) else settings.source
    transport = AsgiTransport(app, settings)
    transport.start()
    return transport


def ask_description(app: AsgiTransport, settings: Settings) -> dict[str, Any] | None:
    """None only when `routes` can stand in for it."""
    stated = getattr(app.app, "openapi_url", "")
    # FastAPI can still describe an app that does not publish its description.
    if stated is None and callable(describe := getattr(app.app, "openapi", None)):
        return dict(describe())
    headers = {"Accept": "application/json, */*;q=0.8", **settings.headers, **settings.source_headers}
    answers = []
    paths = [stated] if stated else _USUAL_PATHS
    # It may be beside the operations, or above them.
    roots = dict.fromkeys((app.base_url.rstrip("/"), urljoin(app.base_url, "/").rstrip("/")))
    for url in (root + path for root in roots for path in paths):
        status, description = run_blocking(_ask(app, Request("GET", url, headers)))
        if "openapi" in description or "swagger" in description:
            return description
        answers.append(f"{urlsplit(url).path} ({status})")
    if settings.routes:
        return None
    advice = "Declare its `routes`, or set source_headers if it needs a login"
    raise ToolcutError(f"the app serves no OpenAPI description; tried {', '.join(answers)}. {advice}")


def served_by(api: Api, app: AsgiTransport, settings: Settings) -> Api:
    """`api` with the app as its only server. Of a server in the description, only a bare path counts."""
    document = mapping(api.document)
    stated = text(document.get("basePath") or mapping(next(iter(sequence(document.get("servers"))), None)).get("url"))
    is_path = stated.startswith("/") and not stated.startswith("//")
    server = app.base_url
    if is_path and stated != "/" and not settings.base_url and not _is_stripped_by_proxy(stated, api, app):
        server = urljoin(app.base_url, stated)
    return replace(api, operations=[replace(each, server=server) for each in api.operations])


def _is_stripped_by_proxy(prefix: str, api: Api, app: AsgiTransport) -> bool:
    """Whether the app's routes lack the server's path. Only the routes of reads are tried, and with OPTIONS."""
    paths = [each.path for each in api.operations if each.method == "GET"]
    # A made-up id may be why a path is not found, so paths without one come first.
    for path in sorted(paths, key=lambda each: "{" in each)[:_MOST_ROUTES_TRIED]:
        route = escaped(PLACEHOLDER.sub("1", path))
        is_under_prefix = run_blocking(_has_route(app, prefix.rstrip("/") + route))
        if is_under_prefix != run_blocking(_has_route(app, route)):
            return not is_under_prefix
    # FastAPI describes its routes by their whole paths, and strips only its own `root_path`.
    return callable(getattr(app.app, "openapi", None)) and not getattr(app.app, "root_path", "")


async def _has_route(app: AsgiTransport, path: str) -> bool:
    with suppress(TimeoutError, CallError):
        async with asyncio.timeout(_ROUTE_SECONDS) as limit:
            reply = await app.call(Request("OPTIONS", app.base_url + path), limit.when() or 0, LARGEST_DOCUMENT)
        return reply.status != 404
    return True


async def _ask(app: AsgiTransport, request: Request) -> tuple[int, dict[str, Any]]:
    try:
        async with asyncio.timeout(_SECONDS) as limit:
            reply = await app.call(request, limit.when() or 0, LARGEST_DOCUMENT)
    except (TimeoutError, CallError) as error:
        raise ToolcutError(f"the app did not give its description: {str(error) or 'it took too long'}") from None
    if reply.status != 200 or reply.media_type == "text/html":
        return reply.status, {}
    return reply.status, mapping(parse(Document(request.url, reply.body)))


def _import_app(reference: str) -> Any:
    """`reference` is `FOLDER/module:name`. The folder is searched first, as uvicorn searches the working one."""
    location, _, name = reference.rpartition(":")
    folder, module_name = Path(location).parent, Path(location).name.removesuffix(".py")
    shown = f"{module_name}:{name}"
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        module = import_module(module_name)
        app = attrgetter(name)(module)
    except Exception as error:
        raise ToolcutError(f"{shown}: cannot be imported: {type(error).__name__}: {error}") from error
    own_file = folder / f"{module_name.replace('.', '/')}.py"
    if own_file.is_file() and Path(module.__file__ or "").resolve() != own_file.resolve():
        raise ToolcutError(f"{shown}: another module of that name is already imported, from {module.__file__}")
    if not callable(app):
        raise ToolcutError(f"{shown}: this is a {type(app).__name__}, not an ASGI app")
    return app
