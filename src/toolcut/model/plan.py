"""The steps of a run as a person is shown them. They are data without secrets, stored by field name."""

from typing import Any, Literal

from msgspec import UNSET, Struct

ChangeKind = Literal["set", "remove", "may_erase", "secret", "layout"]
"""`may_erase` is a value that the write leaves out, and `layout` a text that only changes its spelling."""

Check = Literal["checked", "nothing_replaced", "not_found", "not_made_yet", "unreadable", "no_read", "unplanned"]
"""What is known of a step's subject. Only a `checked` or `not_found` one is compared with what the person saw."""


class Change(Struct, frozen=True, omit_defaults=True):
    """One value that a write changes. A new one has no `before`, and one that goes has no `after`."""

    path: tuple[str, ...]
    before: Any = UNSET
    after: Any = UNSET
    kind: ChangeKind = "set"


class StepView(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One write of a run."""

    step: int
    """Its number in the plan, from 1."""
    tool: str
    level: int
    request: str
    """Its method and URL; or for a step that cannot be planned, the operations that it may use."""
    route: str = ""
    arguments: dict[str, Any]
    check: Check
    within: str = ""
    """The composite or Python tool whose step it is."""
    record: dict[str, Any] = {}
    """What tells its subject from others, as it is now. It must still be so when the step is sent."""
    changes: list[Change] = []
    removes: bool = False
    """Whether it deletes the `record`."""
    unchanged: list[str] = []
    """The fields that it sends with the value that they have."""
    unchecked: list[str] = []
    """The fields that it sends and that the read does not show."""
    read_error: str = ""
    depends_on: list[int] = []
    """The steps whose results it needs."""
    key_detail: str = ""
    why_this_level: str = ""
    left_out_and_may_be_erased: list[str] = []
    unknown_since: str = ""
    """When an identical write was sent whose outcome nobody learned."""
    is_private: bool = False
    """Whether `fields` keeps a part of its subject from the model."""
