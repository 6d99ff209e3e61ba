"""From a source to an Api: fetching it, and finding its row among the `formats`."""

import re
from typing import TYPE_CHECKING, Any

from toolcut.common import jsontext
from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.operation import Api
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.sources.documents import Document, parse, read_document, shown_location
from toolcut.sources.fit import check_fit
from toolcut.sources.formats import (
    DATA_FORMATS,
    EXAMPLE_FORMATS,
    LOCATION_FORMATS,
    TEXT_FORMATS,
    UNSUPPORTED_FORMATS,
    Parsed,
)
from toolcut.sources.overlay import apply_overlays
from toolcut.sources.recognition import TEXT_SUFFIXES, introspection_in, is_app, is_named_like_endpoint, suffix_of
from toolcut.wire.urls import escaped, is_url

if TYPE_CHECKING:
    from toolcut.wire.asgi import AsgiTransport


def read_api(settings: Settings, app: "AsgiTransport | None" = None) -> Api:
    """Read `settings.source` and `settings.routes`. The source is an absolute path, a URL, a dict or an app.

    `app` is that app, if it is running already. Otherwise it runs only while it is asked.
    """
    if is_app(settings.source):
        return _from_app(settings, app)
    return _with_routes(None if settings.source is None else _read(settings), settings)


def _with_routes(api: Api | None, settings: Settings) -> Api:
    if api is not None:
        check_fit(api, settings)
        if not settings.routes:
            return api
    from toolcut.sources.routes import read_routes, with_routes

    if api is not None:
        return with_routes(api, settings)
    if settings.overlays:
        raise SettingError(("overlays",), "apply to a description, and there are only `routes`")
    api = read_routes(settings)
    check_fit(api, settings)
    return api


def _from_app(settings: Settings, running: "AsgiTransport | None") -> Api:
    from toolcut.sources.apps import ask_description, served_by, start_app

    app = running or start_app(settings)
    try:
        description = ask_description(app, settings)
    finally:
        if running is None:
            app.stop()
    api = None if description is None else _from_data(_plain_json(description), "", settings)
    return served_by(_with_routes(api, settings), app, settings)


def _read(settings: Settings) -> Api:
    source = settings.source
    if isinstance(source, dict):
        return _from_data(_plain_json(source), "", settings)
    for known in LOCATION_FORMATS:
        if known.matches(source):
            return known.read(settings)
    if is_url(source):
        return _from_url(source, settings)
    return _from_document(read_document(source, settings), settings)


def _from_url(url: str, settings: Settings) -> Api:
    """A URL that gives no description may be an endpoint, which has to be asked for one."""
    document = None
    try:
        document = read_document(url, settings)
        return _from_document(document, settings)
    except SettingError:
        raise
    except ToolcutError:
        if not is_named_like_endpoint(url) and (suffix_of(url) in TEXT_SUFFIXES or _is_other_content(document)):
            raise
        from toolcut.sources.live import discover

        if (found := discover(url, settings)) is None:
            raise
    return _from_data(found, url, settings, server=escaped(url))


def _is_other_content(document: Document | None) -> bool:
    """Whether a GET gave something that an endpoint would not: those answer with an error, a page or nothing."""
    text = document.text.strip() if document else ""
    return bool(text) and not text.startswith("<") and not re.search(r'"(errors?|jsonrpc)"\s*:', text[:200])


def _from_document(document: Document, settings: Settings) -> Api:
    for known in TEXT_FORMATS:
        if known.matches(document):
            return known.read(document, settings)
    return _from_data(parse(document), document.location, settings)


def _from_data(data: Any, location: str, settings: Settings, server: str | None = None) -> Api:
    data, left_out = _converted(introspection_in(data) or data, location, settings)
    keys = data.keys() if isinstance(data, dict) else ()
    known = next((each for each in DATA_FORMATS if each.key in keys), None)
    if known is None:
        raise ToolcutError(f"{shown_location(location) or 'the description'}: {_describe_unknown(data)}")
    data, problems = apply_overlays(data, settings)
    api = known.read(Parsed(data, location, server), settings)
    api.problems.extend([*left_out, *problems])
    return api


def _converted(data: Any, location: str, settings: Settings) -> tuple[Any, list[Problem]]:
    """Saved requests as OpenAPI. Anything else stays as it is."""
    if isinstance(data, dict) and not any(each.key in data for each in DATA_FORMATS):
        for known in EXAMPLE_FORMATS:
            if known.matches(data):
                return known.convert(data, shown_location(location) or "the description", settings)
    return data, []


def _plain_json(description: dict[str, Any]) -> Any:
    """A copy with text keys and no dates, whichever parser made the original."""
    try:
        return jsontext.decode(jsontext.encode(description))
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolcutError(f"the description is not JSON data: {error}") from None


def _describe_unknown(data: Any) -> str:
    if data is None:
        return "the file is empty"
    for key, what in UNSUPPORTED_FORMATS.items():
        if isinstance(data, dict) and key in data:
            return f"this is {what}"
    *keys, last = (f"`{each.key}`" for each in DATA_FORMATS)
    return f"not an API description: it has no {', '.join(keys)} or {last} key"
