"""A HAR recording as Examples: the calls that a page made to its API, without the page itself."""

import base64
import re
from collections import Counter
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_plus, urlsplit

from toolcut.common.errors import SettingError, ToolcutError
from toolcut.model.problem import Problem
from toolcut.model.settings import Settings
from toolcut.sources.examples.document import openapi_from
from toolcut.sources.examples.example import (
    FORM,
    METHOD,
    MULTIPART,
    Content,
    Example,
    Field,
    header_value,
    media_type_in,
    read_content,
    read_query,
    with_parameters,
)
from toolcut.sources.examples.paths import template
from toolcut.sources.openapi.shapes import mapping, sequence, text
from toolcut.wire.urls import is_url, same_origin

_SCRIPTED = ("xhr", "fetch")
_PAGE_PART = re.compile(r"(image|font|audio|video)/.*|.*(html|css|javascript|ecmascript|wasm|woff2?|manifest\+json)")
_PAGE_FILE = re.compile(r"\.(m?js|css|map|html?|svg|png|jpe?g|gif|webp|ico|woff2?|ttf|wasm|webmanifest)$")


def convert_har(har: dict[str, Any], name: str, settings: Settings) -> tuple[dict[str, Any], list[Problem]]:
    """Only one origin's calls are kept, since a page also calls others that must never get this API's credential."""
    entries = mapping(har["log"]).get("entries")
    if not isinstance(entries, list):
        raise ToolcutError(f"{name}: not a HAR recording: `log.entries` must be a list")
    calls = list(filter(None, (_example(mapping(entry)) for entry in entries)))
    if not calls:
        message = f"none of its {len(entries)} requests is a successful call to an API; record while you use the page"
        raise ToolcutError(f"{name}: {message}")
    origins = _ranked_origins(calls)
    origin = _chosen_origin(origins, settings)
    problems = []
    if others := [each for each in origins if each != origin]:
        message = f"left out the calls to {', '.join(others)}; `server_variables: {{origin: URL}}` takes one of those"
        problems.append(Problem("other-origins", name, message, "info"))
    kept = [each for each in calls if each.server == origin]
    document = openapi_from(kept, urlsplit(origin).hostname or "API")
    # Chromium does not record a form that holds a file.
    if any(each.body == Content(MULTIPART) for each in kept):
        message = "the fields of an upload were not recorded; declare its route under `routes`, with a `form`"
        problems.append(Problem("unrecorded-body", name, message))
    return document, problems


def _ranked_origins(calls: list[Example]) -> list[str]:
    """The page's own site first, then by how many different routes gave data. A tracker is called often, on few."""
    routes = {(each.server, each.method, template(each.path)) for each in calls if any(c for _, c in each.replies)}
    counts = Counter(server for server, _, _ in routes)
    foreign = {each.server for each in calls if header_value(each.headers, "sec-fetch-site") == "cross-site"}
    origins = dict.fromkeys(each.server for each in calls)
    return sorted(origins, key=lambda each: (not counts[each], each in foreign and counts[each] < 3, -counts[each]))


def _chosen_origin(origins: list[str], settings: Settings) -> str:
    stated = settings.server_variables.get("origin")
    found = next((each for each in origins if same_origin(each, stated or settings.base_url or "")), None)
    if stated and not found:
        raise SettingError(("server_variables", "origin"), f"the recording has calls only to {', '.join(origins)}")
    return found or origins[0]


def _example(entry: dict[str, Any]) -> Example | None:
    request, response = mapping(entry.get("request")), mapping(entry.get("response"))
    url, method, status = text(request.get("url")), text(request.get("method")).upper(), response.get("status")
    if not is_url(url) or not METHOD.fullmatch(method) or method in ("OPTIONS", "CONNECT"):
        return None
    if not isinstance(status, int) or not (200 <= status < 300 or status == 304):
        return None
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    headers = [Field(text(each.get("name")), text(each.get("value"))) for each in _mappings(request.get("headers"))]
    reply = mapping(response.get("content"))
    if _is_part_of_page(entry, method, parts.path, media_type_in(text(reply.get("mimeType")))):
        return None
    if request.get("cookies") and not header_value(headers, "cookie"):
        headers.append(Field("Cookie"))
    posted = mapping(request.get("postData"))
    content_type = header_value(headers, "content-type") or text(posted.get("mimeType"))
    return Example(
        method=method,
        server=f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}",
        path=parts.path.replace("{", "%7B").replace("}", "%7D") or "/",
        query=read_query(parts.query),
        headers=headers,
        body=with_parameters(_body(posted, content_type), content_type),
        replies=[(status, _reply(reply))] if status != 304 else [],
    )


def _is_part_of_page(entry: dict[str, Any], method: str, path: str, media_type: str) -> bool:
    """Chromium says what made each request. Other recorders do not, and there the reply decides."""
    made_by = text(entry.get("_resourceType")).lower()
    if made_by and made_by not in (*_SCRIPTED, "document", "other"):
        return True
    if method != "GET" and made_by != "document":
        return False
    return bool(_PAGE_PART.fullmatch(media_type) or _PAGE_FILE.search(path.lower()))


def _body(posted: dict[str, Any], content_type: str) -> Content | None:
    media_type, written = media_type_in(content_type), _read_text(posted)
    if not written and media_type in (FORM, MULTIPART):
        fields = (
            Field(unquote_plus(text(each.get("name"))), text(each.get("value")), is_file="fileName" in each)
            for each in _mappings(posted.get("params"))
        )
        return Content(media_type, fields=tuple(fields))
    return read_content(written, content_type) if written or posted else None


def _reply(content: dict[str, Any]) -> Content | None:
    media_type, written = media_type_in(text(content.get("mimeType"))), text(content.get("text"))
    if media_type in ("", "x-unknown") or (not written and not content.get("size")):
        return None
    if "json" not in media_type:
        return Content(media_type)
    return read_content(_read_text(content), media_type)


def _read_text(body: dict[str, Any]) -> str:
    """The format gives only a reply an `encoding`, so for a request some recorders write it as a field of their own."""
    written = text(body.get("text"))
    if text(body.get("encoding") or body.get("_encoding")).lower() == "base64":
        with suppress(ValueError):
            # Only names are read from it, which the bytes of an uploaded file must not spoil.
            return base64.b64decode(written).decode("utf-8-sig", errors="replace")
    return written


def _mappings(value: Any) -> list[dict[str, Any]]:
    return list(map(mapping, sequence(value)))
