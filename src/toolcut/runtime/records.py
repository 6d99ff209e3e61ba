"""What a handle stands for. These are stored by field name, so a renamed field states its stored name."""

from typing import Any

from msgspec import Struct, field

from toolcut.common.paths import FieldPath
from toolcut.model.operation import Values

JSON = "application/json"
TEXT = "text/plain"


class StoredReply(Struct, frozen=True):
    """A reply in full, after projection."""

    content: bytes
    media_type: str = JSON
    is_file: bool = False
    items: FieldPath | None = None
    """For a list, where the API had it."""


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


class NextPage(Struct, frozen=True):
    """What lies beyond one page of the API's own."""

    has_more: bool | None = False
    """None when that cannot be told."""
    request: PageRequest | None = field(default=None, name="step")
    total: int | None = None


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


class Job(Struct, frozen=True):
    """Work that the API has accepted, and where to ask about it."""

    tool: str
    url: str
    result_url: str | None = None
    checks: int = 0
