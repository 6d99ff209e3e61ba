"""The keys of one shape of object, sorted by what they are for."""

from functools import lru_cache
from typing import NamedTuple

from toolcut.common.casing import snake_case
from toolcut.conventions import vendors
from toolcut.conventions.fields import (
    FALLBACK_LABELS,
    HANDLES,
    NAMES,
    OWN_PART,
    PERSON_NAMES,
    QUANTITIES,
    STATES,
    Role,
    role_of,
)
from toolcut.conventions.ids import OWN_IDS, SECOND_IDS
from toolcut.conventions.outcomes import may_tell_failure

MOST_KEYS = 300
"""An object with more keys is a map, which has no layout."""


class Layout(NamedTuple):
    """What trimming needs to know about an object, which it can tell from the keys alone."""

    has_id: bool
    is_part: bool
    """Whether it is its holder's own content, such as `attributes`, and no reference to another entity."""
    ids: tuple[str, ...]
    foreign_ids: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    """Groups of keys. The first one of each group that has a value names the entity."""
    essentials: tuple[str, ...]
    states: tuple[str, ...]
    outcomes: tuple[str, ...]
    """The keys that could say that it failed."""
    page: str | None
    """The key of its link for a person."""
    plain_keys: int
    """How many keys are neither links nor bookkeeping."""


@lru_cache(maxsize=2048)
def layout_of(keys: tuple[str, ...], holder: str = "") -> Layout:
    """`holder` is the key that the object stands under, so that `user_id` counts as the id of a `user`."""
    by_name = {snake_case(key): key for key in keys}
    own_ids = _pick(by_name, (*OWN_IDS, f"{snake_case(holder).removesuffix('s')}_id", vendors.ATLASSIAN_USER_ID))
    plain = [key for key in keys if role_of(key) == Role.PLAIN]
    return Layout(
        has_id=bool(own_ids),
        is_part=bool(OWN_PART.fullmatch(holder)) or (holder == "source" and len(plain) == len(keys)),
        ids=(*own_ids, *(key for name, key in by_name.items() if name in SECOND_IDS)),
        foreign_ids=tuple(key for key in plain if snake_case(key).endswith("_id")),
        labels=_label_groups(by_name),
        essentials=tuple(key for name, key in by_name.items() if name in QUANTITIES or role_of(key) == Role.DOWNLOAD),
        states=tuple(key for name, key in by_name.items() if name in STATES),
        outcomes=tuple(filter(may_tell_failure, keys)),
        page=next((key for key in keys if role_of(key) == Role.PAGE), None),
        plain_keys=len(plain),
    )


def _pick(by_name: dict[str, str], names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(by_name[name] for name in names if name in by_name)


def _label_groups(by_name: dict[str, str]) -> tuple[tuple[str, ...], ...]:
    groups = [_pick(by_name, HANDLES), _pick(by_name, NAMES), *((key,) for key in _pick(by_name, PERSON_NAMES))]
    if not any(groups):
        groups = [_pick(by_name, FALLBACK_LABELS)]
    return tuple(filter(None, groups))
