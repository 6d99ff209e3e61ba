"""How a tool's replies are read: the catalog plans it, and the runtime carries it out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from msgspec import Struct

from toolcut.common.paths import FieldPath
from toolcut.model.operation import Schema, Target
from toolcut.model.units import Unit

if TYPE_CHECKING:
    from toolcut.model.tool import Tool

FieldTree = dict[str, "FieldTree | None"]
"""Chosen keys, each with the keys chosen inside it, or None for all of it."""


class Fields(Struct, frozen=True):
    """What `fields` lets through of each entity."""

    tree: FieldTree = {}
    renamed: dict[str, FieldPath | str] = {}
    """New keys, each with a path or a JMESPath expression."""
    expression: str | None = None
    """JMESPath that gives the whole entity."""
    paths: tuple[FieldPath, ...] = ()
    """Every path that is named outright."""
    words: frozenset[str] = frozenset()
    """The keys that expressions mention, in snake_case."""


class Paging(Struct, frozen=True):
    """The inputs that page a list, and the places in its reply that are known before it comes."""

    size: Target | None = None
    page: Target | None = None
    offset: Target | None = None
    token: Target | None = None
    last_id: Target | None = None
    spare: Target | None = None
    """An input such as `after`, which may filter. It takes a token only when a reply gives one."""
    first: int | None = None
    """The first page number or offset, where the description says."""
    usual_size: int | None = None
    smallest_size: int = 1
    largest_size: int | None = None
    start: dict[Target, Any] = {}
    """What the first request must hold even when the model gives no limit."""
    items: FieldPath | None = None
    next: FieldPath | None = None
    has_more: FieldPath | None = None
    total: FieldPath | None = None
    promises_link: bool = False
    """Whether the description declares a Link header, so that a reply without one is the last."""

    @property
    def advances(self) -> bool:
        return bool(self.page or self.offset or self.token or self.last_id)


class RelatedTools(Protocol):
    """What the other selected tools mean for one tool's results. Nothing outside `scope` is ever named."""

    def is_written_back(self, tool: Tool) -> bool:
        """Whether a PUT replaces what this tool reads."""
        ...

    def takes(self, tool: Tool, name: str) -> bool:
        """Whether a tool that could follow this one has an input of this snake_case name."""
        ...

    def suggestions(self, tool: Tool, code: str, values: Mapping[str, Any], scope: str | None) -> list[dict[str, Any]]:
        """Calls that could get past an error with this code."""
        ...

    def actions(self, tool: Tool, data: Any, values: Mapping[str, Any], scope: str | None) -> list[dict[str, Any]]:
        """Calls that the settings and the description's links offer for this data."""
        ...


class ReplyPlan(Struct, frozen=True):
    options: dict[str, Schema] = {}
    """Arguments that toolcut itself answers, such as `cursor`, with the schema shown for each."""
    hidden: frozenset[Target] = frozenset()
    """Inputs that the runtime fills, and that are therefore not arguments."""
    paging: Paging | None = None
    """Set when the tool lists, or may."""
    fields: Fields | None = None
    units: dict[FieldPath, Unit] = {}
    related: RelatedTools | None = None
