"""Telling the links and bookkeeping that a model has no use for from those that it needs."""

import re
from collections.abc import Callable
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.conventions.fields import Role, role_of, tells_outcome
from toolcut.conventions.notation import regex
from toolcut.runtime.shaping.layout import MOST_KEYS, Layout, layout_of

_API_URL = regex(r"https?://(api[.-]|[^/]*[.-]api\.|[^/]*/((api|rest|apis|_apis)/|v\d[\w.]*/))|/(api/|rest/|v\d)")
_GIVES_CONTENT = regex(r"/download\b|[?&][\w-]*(signature|sig|expires|token)=", re.IGNORECASE)
_OPAQUE = regex(r"(?=.*[A-Z])[\w+/=-]{8,}")
_MOST_ROOTS = 20


class ClutterJudge:
    """The judge of one reply's links. It learns the API's other hosts as it goes."""

    def __init__(self, roots: tuple[str, ...], takes: Callable[[str], bool], *, in_list: bool) -> None:
        """`roots` are how the API's own URLs start. `takes(name)` tells whether another tool has such an input."""
        self._roots = roots
        self._takes = takes
        self._in_list = in_list

    def is_clutter(self, role: Role, key: str, value: str, holder: dict[str, Any], layout: Layout | None) -> bool:
        """Whether a text field can go. `layout` is given for the entity that the reply is about."""
        if role is Role.LINK or role is Role.LINKS:
            return self._is_needless_link(value, holder, layout)
        if role is Role.BOOKKEEPING:
            return self._is_needless_bookkeeping(snake_case(key), value)
        if role is Role.PICTURE:
            return value.startswith(("http", "/")) and (layout is None or layout.has_id)
        return "{" in value  # A page or a download stays, unless it is only a template.

    def is_inner_link(self, name: Any, link: Any, own_page: Any) -> bool:
        """Whether an entry of a collection of links leads back into the API, or to the entity's `own_page`."""
        if isinstance(link, dict):
            name, link = link.get("rel", name), link.get("href") or link.get("url")
        if not isinstance(link, str) or not link.startswith(("http", "/")):
            return False
        role = role_of(f"{name}_url")
        if (role is Role.DOWNLOAD and link[0] != "/") or _GIVES_CONTENT.search(link):
            return False
        if role is Role.PAGE:
            return bool(link == own_page)
        return role is Role.PICTURE or link.startswith(("/", *self._roots)) or bool(_API_URL.match(link))

    def _is_needless_bookkeeping(self, name: str, value: str) -> bool:
        if name.endswith("node_id") and not _OPAQUE.fullmatch(value):
            return False  # A machine of a cluster, or a place in a tree.
        return not (self._takes(name) or (name.endswith("tag") and self._takes("if_match")))

    def _is_needless_link(self, link: str, holder: dict[str, Any], layout: Layout | None) -> bool:
        page = holder[layout.page] if layout and layout.page else None
        if page and type(page) is str and link.startswith(page):
            return self._in_list
        if link.startswith(("http", "/")) and ("{" in link or self._leads_to_api(link, holder)):
            is_only_identity = layout is not None and not layout.ids and not layout.page
            return not is_only_identity and not _GIVES_CONTENT.search(link)
        return self._in_list and is_form_of_page(link, holder)

    def _leads_to_api(self, url: str, holder: dict[str, Any]) -> bool:
        """A webhook's target also looks like an API, so a host counts only once it is seen to serve an entity."""
        if url.startswith(self._roots):
            return True
        if not _API_URL.match(url):
            return False
        if url[0] == "/":
            return True
        origin = "/".join(url.split("/", 3)[:3]) + "/"
        if len(holder) > MOST_KEYS or not _is_served_at(origin, holder):
            return False
        if len(self._roots) < _MOST_ROOTS:
            self._roots += (origin,)
        return True


def is_form_of_page(link: str, holder: dict[str, Any]) -> bool:
    """Whether `link` is only another form of the holder's own page, such as its patch or its clone address."""
    key = layout_of(tuple(holder)).page if len(holder) <= MOST_KEYS else None
    page = holder[key] if key else None
    if type(page) is not str or page.count("/") <= 3:
        return False
    return page.split("/", 3)[-1] in link and not _GIVES_CONTENT.search(link)


def _is_served_at(origin: str, holder: dict[str, Any]) -> bool:
    """Whether a link to `origin` says that it is the holder's own, or has its id or label in the path."""
    links = {key: value for key, value in holder.items() if type(value) is str and value.startswith(origin)}
    segments = {part for link in links.values() for part in re.split(r"[/.?()']", link[len(origin) :]) if part}
    return not {"self", "href"}.isdisjoint(links) or any(
        type(value) in (str, int) and str(value) in segments and tells_outcome(key) for key, value in holder.items()
    )
