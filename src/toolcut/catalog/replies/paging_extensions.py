"""Paging as the extensions of SDK generators state it."""

import re
from collections.abc import Mapping
from typing import Any

from toolcut.common.jsontext import as_list
from toolcut.conventions.notation import regex
from toolcut.model.settings.results import PagingSettings

_ROOT = regex(r"^\$(request|response)?\.?")
_PLAIN_PATH = regex(r"[\w@.$\[\]-]+")
_SPEAKEASY_ROLES = {"limit": "size", "page": "page", "offset": "offset", "cursor": "token"}


def stated_by_extension(extensions: Mapping[str, Any]) -> PagingSettings | None:
    for name, read in (
        ("x-ms-pageable", _autorest),
        ("x-speakeasy-pagination", _speakeasy),
        ("x-fern-pagination", _fern),
    ):
        if isinstance(extension := extensions.get(name), dict):
            stated: dict[str, Any] = {key: _plain(value) for key, value in read(extension).items()}
            return PagingSettings(**stated)
    return None


def _autorest(extension: dict[str, Any]) -> dict[str, Any]:
    return {"items": extension.get("itemName", "value"), "next": extension.get("nextLinkName")}


def _speakeasy(extension: dict[str, Any]) -> dict[str, Any]:
    inputs, outputs = extension.get("inputs"), extension.get("outputs")
    outputs = outputs if isinstance(outputs, dict) else {}
    roles = {
        _SPEAKEASY_ROLES[each["type"]]: each.get("name")
        for each in as_list(inputs)
        if isinstance(each, dict) and str(each.get("type")) in _SPEAKEASY_ROLES
    }
    following = outputs.get("nextCursor") or outputs.get("nextUrl")
    if "token" in roles and re.search(r"\[(-1|\(@\.length-1\)):?\]\.id$", str(following)):
        roles["last_id"], following = roles.pop("token"), None
    return {**roles, "items": outputs.get("results"), "next": following}


def _fern(extension: dict[str, Any]) -> dict[str, Any]:
    # Without a `step`, its `offset` counts pages; unless its name says otherwise.
    counter = "offset" if "step" in extension or "page" not in str(extension.get("offset")).lower() else "page"
    return {
        "token": extension.get("cursor"),
        counter: extension.get("offset"),
        "size": extension.get("step"),
        "items": extension.get("results"),
        "next": extension.get("next_cursor") or extension.get("next_uri") or extension.get("next_path"),
        "has_more": extension.get("has-next-page"),
    }


def _plain(expression: Any) -> str | None:
    """A JSONPath or a runtime expression as a dotted path, if it is that simple."""
    if not isinstance(expression, str):
        return None
    path = _ROOT.sub("", expression) if "." in expression or expression == "$" else expression
    return path if _PLAIN_PATH.fullmatch(path) else None
