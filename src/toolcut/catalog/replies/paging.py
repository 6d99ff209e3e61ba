"""Working out from a description whether an operation lists, and which inputs page it."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from toolcut.catalog.replies.paging_extensions import stated_by_extension
from toolcut.catalog.replies.paging_inputs import (
    PagingInput,
    Roles,
    detect_roles,
    list_inputs,
    replaced_inputs,
    sounds_like_paging,
    stated_roles,
)
from toolcut.common.casing import snake_case, split_words
from toolcut.common.errors import KeyPath
from toolcut.common.paths import FieldPath, value_at
from toolcut.conventions.lists import declares_columns, find_items, holds_lists
from toolcut.conventions.notation import regex
from toolcut.conventions.paging import MAY_HOLD_A_TOKEN
from toolcut.conventions.verbs import LISTING_WORDS
from toolcut.model.operation import Operation, Target
from toolcut.model.reply_plan import Paging
from toolcut.model.settings.results import PagingSettings
from toolcut.schema.replies import skeleton
from toolcut.schema.resolve import types_of

_SAYS_ZERO = regex(r"\b(zero|0)[- ](based|index)|(start\w*|from|first page is)( at| from| with)? (0|zero)\b", re.I)
_SAYS_ONE = regex(r"\b(one|1)[- ](based|index)|(start\w*|from|first page is)( at| from| with)? (1|one)\b", re.I)
_REPLY_PATHS = ("items", "next", "has_more", "total")
_FIRST_SIZE = 30
_FEW_KEYS = 2


def plan_paging(
    operation: Operation, setting: PagingSettings | bool, place: KeyPath
) -> tuple[Paging | None, list[Target]]:
    """How the operation pages, or None when it does not list; and the inputs that `cursor` and `limit` replace."""
    if setting is False:
        return None, []
    inputs = list(list_inputs(operation))
    roles = detect_roles(inputs)
    stated = stated_by_extension(operation.extensions) if setting is True else setting
    if stated:
        roles = _override(roles, stated_roles(stated, inputs, None if setting is True else place))
        paths = {key: _path(getattr(stated, key)) for key in _REPLY_PATHS if getattr(stated, key)}
    else:
        shape = _reply_shape(operation, bool(roles))
        items = _find_list(operation, shape, roles)
        if items is None:
            return None, []
        paths = {"items": items} if items else {}
        if items and roles.keys() - {"size"} == {"token"} and not _may_give_token(operation, shape, items):
            del roles["token"]
    paging = _build_paging(operation, roles, paths, stated)
    if isinstance(setting, PagingSettings) and paging.advances:
        paging = replace(paging, is_stated=bool(setting.page or setting.offset or setting.last_id))
    if not paging.advances:
        others = [each for each in inputs if each not in roles.values()]
        paging = replace(paging, spare=_spare_input(inputs), has_other_ways=any(map(sounds_like_paging, others)))
    return paging, [each.target[:2] for each in replaced_inputs(roles, inputs)]


def _override(detected: Roles, stated: Roles) -> Roles:
    """Stating a way to advance replaces every detected one. A detected size stays."""
    if stated.keys() - {"size"}:
        detected = {role: each for role, each in detected.items() if role == "size"}
    return {**detected, **stated}


def _find_list(operation: Operation, shape: Any, roles: Roles) -> FieldPath | None:
    """Where the declared reply has its list. Empty when only a real reply can tell, and None when there is none."""
    if shape is None:
        return () if _may_list(operation, is_paged=len(roles) > 1 or "token" in roles) else None
    if declares_columns(shape):
        return None
    items = find_items(shape, lists=bool(roles), may_list=_is_collection(operation))
    if items is not None:
        return items
    # Of several lists, the reply itself will show which one is paged.
    is_bundle = holds_lists(shape) and (_says_list(operation) or "has_more" in map(snake_case, shape))
    return () if is_bundle and roles.keys() - {"size"} else None


def _spare_input(inputs: list[PagingInput]) -> Target | None:
    return next((each.target for each in inputs if each.name == "after" and each.may_page and not each.required), None)


def _start_counters(roles: Roles, counter: PagingInput | None, first: int | None) -> dict[Target, Any]:
    """The first request's value for each offset or page number that the API requires."""
    start = {}
    for role, usual_first in (("offset", 0), ("page", 1)):
        if (each := roles.get(role)) and each.required:
            own_first = first if each is counter else _first_position(each)
            start[each.target] = _typed(each, usual_first if own_first is None else own_first)
    return start


def _build_paging(
    operation: Operation, roles: Roles, paths: Mapping[str, FieldPath], stated: PagingSettings | None
) -> Paging:
    counter, size = roles.get("offset") or roles.get("page"), roles.get("size")
    first = stated.first if stated else None
    if first is None and counter:
        first = _first_position(counter)
    bounds = size.schema if size else {}
    largest = int(bounds["maximum"]) if bounds.get("maximum", 0) >= 1 else None
    start = _start_counters(roles, counter, first)
    # Many servers refuse a connection that is asked for without `first`.
    if size and (size.required or size.name == "first"):
        start[size.target] = _typed(size, bounds.get("default") or min(_FIRST_SIZE, largest or _FIRST_SIZE))
    known: dict[str, Any] = {**{role: each.target for role, each in roles.items()}, **paths}
    return Paging(
        first=first,
        usual_size=int(bounds["default"]) if str(bounds.get("default")).isdecimal() else None,
        smallest_size=max(int(bounds.get("minimum", 1)), 1),
        largest_size=largest,
        start=start,
        allows_no_items=bounds.get("minimum") == 0,
        counts_in_text=counter is not None and not counter.is_number,
        may_skip_zero=first is None and counter is not None and counter.required and "offset" not in roles,
        promises_link="link" in map(str.lower, operation.output.headers),
        **known,
    )


def _first_position(counter: PagingInput) -> int | None:
    if str(default := counter.schema.get("default")) in ("0", "1"):
        return int(str(default))
    if _SAYS_ZERO.search(counter.description):
        return 0
    return 1 if counter.schema.get("minimum") == 1 or _SAYS_ONE.search(counter.description) else None


def _typed(each: PagingInput, number: Any) -> Any:
    return str(number) if types_of(each.schema) == ["string"] else number


def _reply_shape(operation: Operation, has_paging_inputs: bool) -> Any:
    schema = operation.output.schema
    if schema is None:
        return None
    # Reading the schema of every single thing that an API offers would double the cost of listing its tools.
    if "$ref" in schema and operation.path.endswith("}") and not has_paging_inputs and not _says_list(operation):
        return {}
    if schema.get("type") == "array":  # What its items are makes no difference here.
        return []
    shape = skeleton(schema, operation.definitions)
    # A schema that names only a status or two, for a list, is as good as none.
    is_stub = isinstance(shape, dict) and len(shape) <= _FEW_KEYS and not any(shape.values())
    return None if is_stub and has_paging_inputs and _says_list(operation) else shape


def _says_list(operation: Operation) -> bool:
    return not LISTING_WORDS.isdisjoint(split_words(operation.id or ""))


def _is_collection(operation: Operation) -> bool:
    return _says_list(operation) or not operation.path.rstrip("/").endswith("}")


def _may_list(operation: Operation, *, is_paged: bool) -> bool:
    """For an operation whose reply has no schema."""
    output = operation.output
    if operation.method == "HEAD" or output.status == 204:
        return False
    is_data = output.media_type is None or re.search(r"json|\*|event-stream", output.media_type)
    return bool(is_data) and (is_paged or _is_collection(operation))


def _may_give_token(operation: Operation, shape: Any, items: FieldPath) -> bool:
    """Whether the declared reply could hold a token. If not, only the model could work out what to send."""
    beside = [key for depth in range(len(items)) for key in value_at(shape, items[:depth]) if key != items[depth]]
    return not beside or any(MAY_HOLD_A_TOKEN.search(key.lower()) for key in (*beside, *operation.output.headers))


def _path(dotted: str) -> FieldPath:
    return (dotted,) if dotted.startswith("@") else tuple(dotted.split("."))
