"""The short form of a write's reply: its ids, labels and state, any sign of a failure, and what was just set."""

from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct

from toolcut.common.casing import snake_case
from toolcut.common.marks import MASK
from toolcut.conventions.fields import Role, is_id, role_of, tells_outcome
from toolcut.conventions.outcomes import explains_failure, may_be_refusal
from toolcut.runtime.shaping.budget import json_size
from toolcut.runtime.shaping.clutter import is_form_of_page

_LONGEST_ECHO = 80
_DROP: Any = object()


class _Sent(Struct, frozen=True):
    """The fields that a write set, and up to how many bytes of each its reply may echo."""

    names: Collection[str] = ()
    longest_echo: int = _LONGEST_ECHO


def acknowledge(
    entity: dict[str, Any], body: Any, arguments: Collection[str], *, longest_echo: int = _LONGEST_ECHO
) -> tuple[dict[str, Any], list[str]]:
    """The short form, and the top-level keys that lost anything. The write was given `body` and `arguments`."""
    omitted: dict[str, None] = {}
    sent = _Sent({*arguments, *_names_in(body)}, longest_echo)
    kept = _keep_outcome(entity, sent, "", omitted)
    # A reply without ids is an answer of its own, and not the echo of what was stored.
    return (kept, list(omitted)) if _holds_id(kept) else (entity, [])


def _keep_outcome(holder: dict[str, Any], sent: _Sent, field: str, omitted: dict[str, None]) -> dict[str, Any]:
    kept = {}
    # What stands around the new entity says how the write went, and echoes nothing.
    is_wrapper = not field and not any(map(is_id, holder))
    has_failed = any(may_be_refusal(key, value) for key, value in holder.items())
    for key, value in holder.items():
        if _stays_as_it_is(key, value, sent):
            shown = value
        elif tells_outcome(key) or value == MASK or (has_failed and explains_failure(key)):
            shown = _DROP if value in (None, "") else value
        elif isinstance(value, dict):
            shown = _keep_outcome(value, sent, field or key, omitted) or _DROP
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            shown = _keep_outcomes(value, field or key, omitted)
        else:
            shown = value if _is_worth_showing(holder, key, is_wrapper) else _DROP
        if shown is _DROP:
            omitted[field or key] = None
        else:
            kept[key] = shown
    return kept


def _stays_as_it_is(key: str, value: Any, sent: _Sent) -> bool:
    """Whether a field may tell of a refusal, or is a short value that was just set."""
    return may_be_refusal(key, value) or (snake_case(key) in sent.names and json_size(value) <= sent.longest_echo)


def _keep_outcomes(items: list[Any], field: str, omitted: dict[str, None]) -> Any:
    kept = [_keep_outcome(item, _Sent(), field, omitted) if isinstance(item, dict) else item for item in items]
    return kept if any(kept) else _DROP


def _is_worth_showing(holder: dict[str, Any], key: str, is_wanted: bool) -> bool:
    value = holder[key]
    if role_of(key) is Role.LINK and value and type(value) is str:
        return not is_form_of_page(value, holder)
    return is_wanted and len(str(value)) <= _LONGEST_ECHO


def _names_in(body: Any) -> Iterator[str]:
    """The fields that a body sets, also inside a wrapper such as `input`."""
    if isinstance(body, dict):
        for key, value in body.items():
            yield snake_case(key)
            if isinstance(value, dict):
                yield from map(snake_case, value)


def _holds_id(holder: dict[str, Any]) -> bool:
    return any(is_id(key) or (isinstance(value, dict) and _holds_id(value)) for key, value in holder.items())
