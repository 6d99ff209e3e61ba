"""The signs in a successful reply that a part of it failed. No `fields`, trimming or budget may hide them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from toolcut.common.jsontext import dumps
from toolcut.common.printable import shorten
from toolcut.conventions.outcomes import explains_failure, is_failure_sign

_DEEPEST = 4
_MOST_TOLD = 3
_LONGEST = 200


class FailureSign(NamedTuple):
    place: str
    """The path of an object, such as `results[3]`. Empty for the reply itself."""
    fields: dict[str, Any]


def find_failure_signs(
    data: Any, list_own_keys: Callable[[dict[str, Any]], set[str]] | None = None
) -> tuple[FailureSign, ...]:
    """`list_own_keys` gives the keys of an object that say nothing of the call. An item of a list has none."""
    signs = []
    pending = [("", data, 0)]
    for place, value, depth in pending:
        if type(value) is list:
            pending += [(f"{place}[{at}]", item, depth) for at, item in enumerate(value) if type(item) is dict]
        elif type(value) is dict:
            if list_own_keys and "[" not in place and (own := list_own_keys(value)):
                value = {key: each for key, each in value.items() if key not in own}
            fields = {key: each for key, each in value.items() if is_failure_sign(key, each)}
            if fields:
                reasons = {
                    key: each for key, each in value.items() if each and type(each) is str and explains_failure(key)
                }
                signs.append(FailureSign(place, fields | reasons))
            if depth < _DEEPEST:
                inner = (key for key, each in value.items() if type(each) in (dict, list) and key not in fields)
                pending += [(f"{place}.{key}".lstrip("."), value[key], depth + 1) for key in inner]
    return tuple(signs)


def warn_of_hidden(signs: tuple[FailureSign, ...], shown: Any) -> str | None:
    """A warning, unless `shown` has the signs at a glance. One failed item of a batch is easily overlooked."""
    is_batch = any(sign.place.endswith("]") for sign in signs)
    if not is_batch and len(find_failure_signs(shown)) >= len(signs):
        return None
    told = "; ".join(f"{sign.place} {shorten(dumps(sign.fields), _LONGEST)}".strip() for sign in signs[:_MOST_TOLD])
    more = f"; and {len(signs) - _MOST_TOLD} more" if len(signs) > _MOST_TOLD else ""
    return f"The API reports a failure: {told}{more}"
