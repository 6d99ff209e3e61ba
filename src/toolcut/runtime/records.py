"""What a handle stands for. These are stored by field name, so a renamed field states its stored name."""

from typing import Any

from msgspec import Struct, field

from toolcut.common.paths import FieldPath
from toolcut.model.operation import Values

JSON = "application/json"
TEXT = "text/plain"


class Segments(Struct, frozen=True):
    """Bytes that are stored in several rows, named after their handle."""

    handle: str
    owner: str
    size: int


class StoredReply(Struct, frozen=True):
    """A reply in full, after projection."""

    content: bytes
    media_type: str = JSON
    is_file: bool = False
    items: FieldPath | None = None
    """For a list, where the API had it."""
    is_part: bool = False
    """Whether these are only some of the list's items."""
    index: tuple[tuple[int, int], ...] = ()
    """For a list: the number and the offset of some of its items, and last of its end."""
    segments: Segments | None = None
    """Where a long `content` is, in place of here."""


class Trail(Struct, frozen=True):
    """What is kept of the pages so far where positions page a list, since its rows may move between two pages."""

    start: Values
    """The first page's request."""
    before: Values
    before_url: str | None
    """The request for the page just before."""
    read_at: float
    rows: tuple[str, ...]
    """A digest of each row, up to a limit."""
    can_restart: bool
    """Whether `rows` tells every row so far from any other."""
    total: int | None = None
    is_restarted: bool = False
    row_keys: tuple[str, ...] = ()
    """The ids or names that tell the rows of the page before apart."""
    last_row: str = ""
    """A digest of what identifies the last row so far."""


class PageRequest(Struct, frozen=True):
    """A request for one page of the API's own, with what the pages before it showed."""

    values: Values
    url: str | None = None
    """A link that the API gave, in place of the URL that `values` make."""
    seen: int = 0
    """How many items the earlier pages held in all."""
    largest_page: int = field(default=0, name="full")
    previous_page: str = field(default="", name="previous")
    """A fingerprint of the page before, to notice a server that gives it again."""
    first_page: str = field(default="", name="opening")
    """That of the first page, for a server that starts over past the end."""
    is_guess: bool = False
    """Whether nothing but counting says that this page exists."""
    may_be_first: bool = False
    """Whether this is page 1 of an API that does not say if it counts from 0."""
    pages: int = 0
    """How many pages came before."""
    follows_short_page: bool = False
    first_total: int | None = None
    trail: Trail | None = None
    gap: str = ""
    """Why the list will be incomplete even at its end."""


class NextPage(Struct, frozen=True):
    """What lies beyond one page of the API's own."""

    has_more: bool | None = False
    """None when that cannot be told."""
    request: PageRequest | None = field(default=None, name="step")
    total: int | None = None
    gap: str = ""
    """Why there are items that no request leads to."""


class Cursor(Struct, frozen=True):
    """A place in a list or a text: `skip` into a stored reply, and after that reply's end, `next_page`."""

    result_id: str | None = None
    skip: int = 0
    select: str | None = None
    tool: str = ""
    """The tool whose list this is. Empty for a place in what `read_result` selected."""
    arguments: dict[str, Any] = {}
    options: dict[str, Any] = {}
    next_page: NextPage = field(default=NextPage(), name="onward")
    is_later_page: bool = False


class Job(Struct, frozen=True):
    """Work that the API has accepted, and where to ask about it."""

    tool: str
    url: str
    result_url: str | None = None
    checks: int = 0
    has_answered_202: bool = False
    """Whether a poll has said "not yet" by its HTTP status, so that a 200 is the result."""
