"""What every section of toolcut.yaml shares."""

from typing import Annotated

from msgspec import Meta, Struct

Level = Annotated[int, Meta(ge=1, le=5)]
Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(ge=0)]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A mapping in toolcut.yaml. A `__post_init__` may raise ValueError, which is reported with its line."""
