"""The short form of a write's reply: its ids, labels and state, and the short values of what was sent."""

from collections.abc import Collection
from typing import Any

from toolcut.common.casing import snake_case
from toolcut.common.marks import MASK
from toolcut.conventions.fields import Role, is_id, role_of, tells_outcome
from toolcut.runtime.shaping.clutter import is_form_of_page

_LONGEST_ECHO = 80
_DROP: Any = object()


def acknowledge(entity: dict[str, Any], sent: Collection[str]) -> tuple[dict[str, Any], list[str]]:
    """The short form, and the top-level keys that lost anything. `sent` are the names of the write's inputs."""
    omitted: dict[str, None] = {}
    kept = _keep_outcome(entity, sent, "", omitted)
    # A reply without ids is an answer of its own, and not the echo of what was stored.
    return (kept, list(omitted)) if _holds_id(kept) else (entity, [])


def _keep_outcome(
    holder: dict[str, Any], sent: Collection[str], field: str, omitted: dict[str, None]
) -> dict[str, Any]:
    kept = {}
    # What stands around the new entity says how the write went, and echoes nothing.
    is_wrapper = not field and not any(map(is_id, holder))
    for key, value in holder.items():
        if tells_outcome(key) or value == MASK:
            shown = _DROP if value in (None, "") else value
        elif isinstance(value, dict):
            shown = _keep_outcome(value, sent, field or key, omitted) or _DROP
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            shown = _keep_outcomes(value, field or key, omitted)
        else:
            shown = value if _is_worth_showing(holder, key, is_wrapper or snake_case(key) in sent) else _DROP
        if shown is _DROP:
            omitted[field or key] = None
        else:
            kept[key] = shown
    return kept


def _keep_outcomes(items: list[Any], field: str, omitted: dict[str, None]) -> Any:
    kept = [_keep_outcome(item, (), field, omitted) if isinstance(item, dict) else item for item in items]
    return kept if any(kept) else _DROP


def _is_worth_showing(holder: dict[str, Any], key: str, is_wanted: bool) -> bool:
    value = holder[key]
    if role_of(key) is Role.LINK and value and type(value) is str:
        return not is_form_of_page(value, holder)
    return is_wanted and len(str(value)) <= _LONGEST_ECHO


def _holds_id(holder: dict[str, Any]) -> bool:
    return any(is_id(key) or (isinstance(value, dict) and _holds_id(value)) for key, value in holder.items())
