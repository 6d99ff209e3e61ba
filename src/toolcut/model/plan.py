"""The steps of a run as a person is shown them. They are data without secrets, stored by field name."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Literal

from msgspec import UNSET, Struct
from msgspec.structs import replace

ChangeKind = Literal["set", "remove", "may_erase", "secret", "layout"]
"""`may_erase` is a value that the write leaves out, and `layout` a text that only changes its spelling."""

Check = Literal["checked", "nothing_replaced", "not_found", "not_made_yet", "unreadable", "no_read", "unplanned"]
"""What is known of a step's subject. Only a `checked` or `not_found` one is compared with what the person saw."""


Undo = Literal["exact", "partial", "none"]
"""A forecast of how far a step can be taken back."""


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
    name: str = ""
    """What people know its subject by."""
    thing: str = ""
    """The same for the steps on one record."""
    route: str = ""
    arguments: dict[str, Any]
    check: Check
    within: str = ""
    """The composite or Python tool whose step it is."""
    record: dict[str, Any] = {}
    """What tells its subject from others, as it is now. It must still be so when the step is sent."""
    facts: dict[str, Any] = {}
    """Its subject's short fields, by their dotted paths."""
    changes: list[Change] = []
    removes: bool = False
    """Whether it deletes the `record`."""
    item_count: int | None = None
    """For the deletion of a list: how many items its read gives. `record` names the first."""
    is_count_whole: bool = True
    may_mean_all: bool = False
    """Whether it acts on what a filter matches, and that filter is empty."""
    unlike: list[str] = []
    """What sets it apart from the other steps of its plan."""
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
    undo: Undo
    undo_note: str = ""
    """What an undo would not bring back, or why there is none."""
    may_leave: str = ""
    """The things that it may make beside its own record, which an undo leaves."""
    undoes: str = ""
    """For a step of an undo: the run and the step that it takes back."""
    is_private: bool = False
    """Whether `fields` keeps a part of its subject from the model."""


def without_values(view: StepView) -> StepView:
    """What stays of a step once its values are erased: which record it was about, and not what that held."""
    request = view.request.partition("?")[0]
    erased = replace(view, request=request, arguments={}, record={}, facts={}, changes=[], unlike=[], read_error="")
    return replace(erased, may_leave="", undo="none", undo_note="its old values are no longer kept")


def add_dependents(views: Sequence[StepView], numbers: Iterable[int]) -> set[int]:
    """These steps, and every one that needs the result of any of them."""
    found = set(numbers)
    for view in views:  # A step depends only on earlier ones.
        if not found.isdisjoint(view.depends_on):
            found.add(view.step)
    return found


def read_step_numbers(text: str, step_count: int) -> set[int]:
    """The numbers in `3, 7-9`. Raises ValueError."""
    numbers: set[int] = set()
    for part in re.sub(r"\s*-\s*", "-", text).replace(",", " ").split():
        span = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        if not (span and 0 < int(span[1]) <= int(span[2] or span[1]) <= step_count):
            raise ValueError(f"give steps from 1 to {step_count}, such as 1, 3-5")
        numbers.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return numbers


def name_steps(numbers: Sequence[int]) -> str:
    """`step 3`, `steps 1-40, 52`, or `steps 1, 3, … 39` for every other one."""
    if len(numbers) == 1:
        return f"step {numbers[0]}"
    gaps = {later - earlier for earlier, later in pairwise(numbers)}
    if len(gaps) == 1 and gaps != {1} and len(numbers) > 4:
        return f"steps {numbers[0]}, {numbers[1]}, … {numbers[-1]}"
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][-1] == number - 1:
            spans[-1][1:] = [number]
        else:
            spans.append([number])
    return f"steps {', '.join('-'.join(map(str, span)) for span in spans)}"
