"""What a key's name says about its value, for trimming."""

import re
from functools import lru_cache
from typing import NamedTuple

from toolcut.common.casing import snake_case

PLAIN, BOOKKEEPING, LINK, PAGE, DOWNLOAD, PICTURE, LINKS = range(7)

_BOOKKEEPING = re.compile(
    r"(odata_)?e_?tag|(.+_)?node_id|gravatar_id|odata_(context|id|edit_link)|managed_fields|self_link|expandable|expand"
)
_LINK = re.compile(r"(.+_)?(ur[li]s?|href|link|self|permalink)(_.+)?")
_PAGE = re.compile(r"(.+_)?(html|web|permalink|web_view|browse|public|share|short|hosted|checkout|join|invite)(_.+)?")
_DOWNLOAD = re.compile(r"(.+_)?(download|(pre)?signed|pdf|receipt|raw|web_content|media|redirect)(_.+)?")
_PICTURE = re.compile(r"(.+_)?(avatar|gravatar|icon|thumbnail|thumb|badge|profile_image)s?(_.+)?|image_\d+")
_OWN_PART = re.compile(r"attributes|fields|properties|data|object|result|record|spec|details|(.*[_a-z])?[aA]ddress")
_OWN_ID = ("id", "uuid", "guid", "gid", "sid", "uid", "oid", "sha", "arn", "key", "slug")
_MORE_IDS = frozenset({"number", "iid", "identifier", "code", "sku", "ref"})
_HANDLES = ("login", "username", "user_name", "handle", "screen_name")
_NAMES = ("name", "display_name", "title", "subject", "summary", "label", "friendly_name", "filename", "file_name")
_FULL_NAMES = ("full_name", "first_name", "last_name")
_LAST_RESORTS = ("email", "email_address", "nickname", "description")
_QUANTITIES = frozenset({"amount", "quantity", "price", "total", "currency", "value"})
_STATES = frozenset({"status", "state"})
_OUTCOMES = frozenset({"status", "state", "message", "error", "errors", "warning", "warnings", "success", "ok", "path"})


class Outline(NamedTuple):
    """The keys of one shape of object, sorted by what they are for."""

    has_id: bool
    is_part: bool
    """Whether it is its holder's own content, such as `attributes`, and no reference to another entity."""
    ids: tuple[str, ...]
    foreign_ids: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    """Groups of keys. The first one of each group that has a value names the entity."""
    essentials: tuple[str, ...]
    states: tuple[str, ...]
    page: str | None
    plain: int
    """How many keys are neither links nor bookkeeping."""


@lru_cache(maxsize=8192)
def role_of(key: str) -> int:
    name = snake_case(key)
    if _BOOKKEEPING.fullmatch(name):
        return BOOKKEEPING
    if name in ("links", "link", "self") or name.endswith(("urls", "uris", "_links")):
        return LINKS
    if _PICTURE.fullmatch(name):
        return PICTURE
    if not _LINK.fullmatch(name):
        return PLAIN
    return DOWNLOAD if _DOWNLOAD.fullmatch(name) else PAGE if _PAGE.fullmatch(name) else LINK


@lru_cache(maxsize=8192)
def is_id(key: str) -> bool:
    """Whether the key identifies something, be it its own entity or another."""
    name = snake_case(key)
    return (name.rpartition("_")[2] in (*_OWN_ID, "ids", "number") or name in _MORE_IDS) and role_of(key) == PLAIN


def is_own_id(key: str) -> bool:
    return snake_case(key) in (*_OWN_ID, *_MORE_IDS)


@lru_cache(maxsize=8192)
def tells_outcome(key: str) -> bool:
    """Whether the acknowledgement of a write needs this key."""
    name = snake_case(key)
    is_label = name in (*_HANDLES, *_NAMES, "full_name", "rel")
    is_handle = is_id(key) or name.endswith("token")
    return is_handle or is_label or name in _OUTCOMES | _QUANTITIES or role_of(key) in (PAGE, DOWNLOAD)


@lru_cache(maxsize=2048)
def outline(keys: tuple[str, ...], holder: str = "") -> Outline:
    """`holder` is the key that the object stands under, so that `user_id` counts as the id of a `user`."""
    by_name = {snake_case(key): key for key in keys}

    def having(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(by_name[name] for name in names if name in by_name)

    own = having((*_OWN_ID, f"{snake_case(holder).removesuffix('s')}_id", "account_id"))
    groups = [group for group in (having(_HANDLES), having(_NAMES)) if group]
    groups += [(key,) for key in having(_FULL_NAMES)]
    plain = sum(role_of(key) == PLAIN for key in keys)
    return Outline(
        has_id=bool(own),
        is_part=bool(_OWN_PART.fullmatch(holder)) or (holder == "source" and plain == len(keys)),
        foreign_ids=tuple(key for name, key in by_name.items() if name.endswith("_id") and role_of(key) == PLAIN),
        ids=(*own, *(key for name, key in by_name.items() if name in _MORE_IDS)),
        labels=tuple(groups) or tuple(filter(None, [having(_LAST_RESORTS)])),
        essentials=tuple(key for name, key in by_name.items() if name in _QUANTITIES or role_of(key) == DOWNLOAD),
        states=tuple(key for name, key in by_name.items() if name in _STATES),
        page=next((key for key in keys if role_of(key) == PAGE), None),
        plain=plain,
    )
