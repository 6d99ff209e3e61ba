"""What goes out and what comes back, in any protocol."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct


class Request(Struct, frozen=True):
    """An encoded request. It holds no credential until the moment of sending, so it can be stored."""

    method: str
    url: str
    headers: dict[str, str] = {}
    body: bytes | None = None

    def with_headers(self, headers: Mapping[str, str]) -> "Request":
        """A copy with these headers in place of any of the same name, whatever its casing."""
        replaced = {name.lower() for name in headers}
        kept = {name: value for name, value in self.headers.items() if name.lower() not in replaced}
        return Request(self.method, self.url, {**kept, **headers}, self.body)


class Reply(Struct, frozen=True):
    """A reply as a transport gives it."""

    status: int
    headers: Mapping[str, str]
    """Names are lower case, and repeated headers are joined with commas."""
    body: bytes
    url: str = ""
    cut_short: bool = False
    """Whether this is only the start of a stream that had not ended."""

    @property
    def media_type(self) -> str:
        return media_type_of(self.headers.get("content-type", ""))


@lru_cache(maxsize=256)
def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


class Payload(Struct, frozen=True):
    """A successful reply, decoded. `data` is a JSON value, text, bytes or None, as `kind` says."""

    kind: Literal["json", "text", "binary", "empty"]
    data: Any
    reply: Reply
    warnings: tuple[Any, ...] = ()
    """What the model should know about data that is partial."""
