"""How a tool's replies are handled: the catalog plans it, and the runtime carries it out."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from toolcut.common.paths import FieldPath
from toolcut.model.operation import Schema, Target
from toolcut.model.units import Unit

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
    """The first value of `counter`, where the description says."""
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
    """Whether the description declares a Link header, so that a short page without one is the last."""
    is_stated: bool = False
    """Whether the settings name the way to advance, so that no reply's link or token overrules it."""
    has_other_ways: bool = False
    """Whether some input sounds like paging and was not understood."""
    allows_no_items: bool = False
    """Whether the size may be 0, to get only what stands beside the list."""
    counts_in_text: bool = False
    """Whether `counter` is declared as text, so that it may in truth take a token."""
    may_skip_zero: bool = False
    """Whether `start` asks for page 1 of an API that does not say if it counts from 0."""

    @property
    def advances(self) -> bool:
        return bool(self.page or self.offset or self.token or self.last_id)

    @property
    def counter(self) -> Target | None:
        """The input that counting moves on. An offset goes before a page number, since it holds for any size."""
        return self.offset or self.page


class ReplyPlan(Struct, frozen=True):
    """What is known about a tool's replies before one comes."""

    options: dict[str, Schema] = {}
    """Arguments that toolcut itself answers, such as `cursor`, with the schema shown for each."""
    hidden: frozenset[Target] = frozenset()
    """Inputs that the runtime fills, and that are therefore not arguments."""
    paging: Paging | None = None
    """Set when the tool lists, or may."""
    fields: Fields | None = None
    units: dict[FieldPath, Unit] = {}
