"""What the name of a field in a reply says about its value."""

from enum import IntEnum
from functools import lru_cache

from toolcut.common.casing import snake_case
from toolcut.conventions import vendors
from toolcut.conventions.ids import OWN_IDS, SECOND_IDS
from toolcut.conventions.notation import any_of, regex, words

HANDLES = ("login", "username", "user_name", "handle", "screen_name")
NAMES = ("name", "display_name", "title", "subject", "summary", "label", "friendly_name", "filename", "file_name")
PERSON_NAMES = ("full_name", "first_name", "last_name")
FALLBACK_LABELS = ("email", "email_address", "nickname", "description")
"""What names an entity that has none of the above."""

LABELS = (*HANDLES, *NAMES, "full_name", "email", "path")
"""What a person knows a record by."""

SELECTORS = words("ids filter filters where query search match selector")
"""The inputs that pick what a write acts on."""

REMARKS = words(
    "note notes comment comments annotate annotations label labels tag tags name title description owner assignee"
)
"""What people write on a thing, and that cannot make it fail."""

QUANTITIES = words("amount quantity price total currency value")
STATES = words("status state")
OUTCOMES = STATES | words("message error errors warning warnings success ok path")
"""What says how a write went."""

OWN_PART = any_of("attributes|fields|properties|data|object|result|record|spec|details", "(.*[_a-z])?[aA]ddress")
"""The keys, as the wire has them, under which an entity keeps its own content and not another entity."""

OWN_SECTION = any_of(
    "attributes|fields|properties|data|spec|details|meta(data)?|body|config(uration)?|settings|options"
)
"""The keys under which a read may keep a field that a write takes at the top."""

ENTITY_SIGN = regex(r"(.+_)?(id|name|arn|type|status|title|key|code)")
"""An object with such a key is a record with fields, and no map with keys of the user's."""

_BOOKKEEPING = any_of(
    "e_?tag",
    *vendors.ATLASSIAN_BOOKKEEPING,
    *vendors.GITHUB_BOOKKEEPING,
    *vendors.KUBERNETES_BOOKKEEPING,
    *vendors.ODATA_BOOKKEEPING,
)
_VOLATILE = any_of(
    ".+_(at|on|time|count|ms|seconds|ago|age|elapsed|uptime|ttl)",
    "(last|num|time|request|trace)_.+",
    "updated|modified|accessed|time(stamp)?|now|uptime|age|ttl|views|hits|stats|statistics|metrics|usage",
)
_LINK = regex(r"(.+_)?(ur[li]s?|href|link|self|permalink)(_.+)?")
_PAGE = regex(r"(.+_)?(html|web|permalink|web_view|browse|public|share|short|hosted|checkout|join|invite)(_.+)?")
_DOWNLOAD = regex(r"(.+_)?(download|(pre)?signed|pdf|receipt|raw|web_content|media|redirect)(_.+)?")
_PICTURE = any_of("(.+_)?(avatar|gravatar|icon|thumbnail|thumb|badge|profile_image)s?(_.+)?", vendors.SLACK_PICTURE)


class Role(IntEnum):
    """What a field is for. PLAIN is false, so `if role` asks whether a field is anything but data."""

    PLAIN = 0
    BOOKKEEPING = 1
    """For caches and clients, such as `etag`."""
    LINK = 2
    PAGE = 3
    """A link for a person, such as `html_url`."""
    DOWNLOAD = 4
    PICTURE = 5
    LINKS = 6
    """A collection of links."""


@lru_cache(maxsize=8192)
def role_of(key: str) -> Role:
    name = snake_case(key)
    if _BOOKKEEPING.fullmatch(name):
        return Role.BOOKKEEPING
    if name in ("links", "link", "self") or name.endswith(("urls", "uris", "_links")):
        return Role.LINKS
    if _PICTURE.fullmatch(name):
        return Role.PICTURE
    if not _LINK.fullmatch(name):
        return Role.PLAIN
    if _DOWNLOAD.fullmatch(name):
        return Role.DOWNLOAD
    return Role.PAGE if _PAGE.fullmatch(name) else Role.LINK


@lru_cache(maxsize=8192)
def is_id(key: str) -> bool:
    """Whether the key identifies something, be it its own entity or another."""
    name = snake_case(key)
    last_word = name.rpartition("_")[2]
    return (last_word in (*OWN_IDS, "ids", "number") or name in SECOND_IDS) and role_of(key) == Role.PLAIN


@lru_cache(maxsize=8192)
def is_own_id(key: str) -> bool:
    name = snake_case(key)
    return name in OWN_IDS or name in SECOND_IDS


@lru_cache(maxsize=8192)
def tells_outcome(key: str) -> bool:
    """Whether the result of a write needs this key."""
    name = snake_case(key)
    if is_id(key) or name.endswith("token"):
        return True
    if name in (*HANDLES, *NAMES, "full_name", "rel"):
        return True
    return name in OUTCOMES or name in QUANTITIES or role_of(key) in (Role.PAGE, Role.DOWNLOAD)


@lru_cache(maxsize=8192)
def is_volatile(key: str) -> bool:
    """Whether a field changes by itself, or only with another: a time, a count or a link."""
    return role_of(key) != Role.PLAIN or bool(_VOLATILE.fullmatch(snake_case(key)))


COMMON_FILTERS = words("state status q query search name title label labels tag tags type kind body value ref branch")
RARE_FILTER = any_of(".+_(gte?|lte?|before|after|pattern|prefix|min|max)", "sudo|x_.+|if_.+|accept.*|expand|fields")
"""The optional arguments that a signature names first, and last."""

UPDATE_MASK = regex(r"update_(field_)?mask(_(field_)?paths)?")
"""In snake_case, an input that lists the fields which an update changes."""

MASK_OF_ANY_KIND = regex(r"(?!read_|response_).*(fields?_?mask(_(field_)?paths)?|mask_paths)")
"""In snake_case, an input's name or format. On a read or a creation, such a mask picks the fields of the reply."""
