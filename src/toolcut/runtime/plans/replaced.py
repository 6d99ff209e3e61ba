"""Pairing what a write sends with the values that it would replace."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import UNSET

from toolcut.common.casing import snake_case
from toolcut.common.paths import key_for
from toolcut.conventions.dangerous_arguments import is_patch_step
from toolcut.conventions.fields import OWN_SECTION, is_id, is_volatile
from toolcut.conventions.ids import SAME_VERSION
from toolcut.conventions.records import (
    DEEPEST_WRAPPER,
    REFERRING_KEYS,
    find_entity,
    has_identity,
    list_objects,
    refer_to,
    without_details,
)
from toolcut.runtime.call import Call


class Replaced(NamedTuple):
    """One value. `before` is UNSET for a new one, and `after` for one that the write leaves out and may erase."""

    path: tuple[str, ...]
    before: Any
    after: Any

    @property
    def name(self) -> str:
        return ".".join(self.path)


def list_replaced(call: Call, current: Any) -> list[Replaced]:
    """For an update. `current` is the reply of the read on the same path."""
    assert call.tool.operation
    body, method = _find_sent(call), call.tool.operation.method
    if is_json_patch(body):
        return _apply_patch(current, body)
    if not (isinstance(body, dict) and isinstance(current, dict)):
        is_comparable = type(body) is type(current) and (method == "PUT" or isinstance(body, str))
        return [Replaced(("body",), _as_given(current, body), body)] if is_comparable else []
    sent, entity = _match_sides(call, body, current)
    replaced = list(_pair(sent, with_nested(entity, sent), (), merges=call.tool.bindings.is_merge_patch, is_top=True))
    if method == "PUT":
        replaced += _list_left_out(sent, entity, (), only=_list_writable(call))
    return replaced


def list_unread(call: Call, current: Any) -> list[str]:
    """The fields that an update sends and `current` lacks. They may be options of the write, or be kept elsewhere."""
    body = _find_sent(call)
    if not isinstance(body, dict):
        return [] if list_replaced(call, current) else ["body"]
    sent, entity = _match_sides(call, body, current if isinstance(current, dict) else {})
    entity = with_nested(entity, sent)
    return [key for key in sent if find_field(entity, key) is UNSET and key not in SAME_VERSION]


def list_sent_fields(call: Call) -> list[str]:
    """The names of the fields that a write sends, at any depth."""
    pending, names = [_find_sent(call)], []
    for value in pending:
        if is_json_patch(value):
            names += [part for step in value for part in str(step["path"]).split("/") if part]
        elif isinstance(value, dict):
            names += [key for key, child in value.items() if not (isinstance(child, dict) and child)]
            pending += value.values()
    return names


def list_removed(current: Any) -> list[Replaced]:
    """For a deletion: what would go, without the fields that change by themselves."""
    if isinstance(current, list):
        return [Replaced(("items",), list(map(refer_to, current)), UNSET)]
    if not isinstance(current, dict):
        return [Replaced(("content",), current, UNSET)]
    kept = {key: value for key, value in (find_entity(current) or {}).items() if not is_volatile(key)}
    return [Replaced((key,), without_details(value), UNSET) for key, value in kept.items()]


def _find_sent(call: Call) -> Any:
    body = call.values.get("body")
    return call.values.get("query", {}) if body is None else body


def _list_hidden(call: Call) -> set[str]:
    return {each.target[-1] for each in call.tool.bindings.fixed}


def pair_sides(body: dict[str, Any], current: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields that are sent, and the object of the reply that has the most of them."""
    return max(_list_pairings(body, current), key=lambda pair: _count_shared(*pair))


def _match_sides(call: Call, body: dict[str, Any], current: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """As `pair_sides`, without the fields that the host sets."""
    sent, entity = pair_sides(body, current)
    hidden = _list_hidden(call)
    return {key: value for key, value in sent.items() if key not in hidden}, entity


def with_nested(entity: dict[str, Any], sent: dict[str, Any]) -> dict[str, Any]:
    """`entity`, with the sent fields that it keeps one level down, such as under `metadata`."""
    parts = [value for key, value in entity.items() if isinstance(value, dict) and OWN_SECTION.fullmatch(key)]
    found = {}
    for key in sent if parts else ():
        holders = [part for part in parts if key in part]
        if len(holders) == 1 and find_field(entity, key) is UNSET:
            found[key] = holders[0][key]
    return entity | found if found else entity


def _list_pairings(body: dict[str, Any], current: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Either side may wrap the entity."""
    for sent in list_objects(body, 1 if len(body) == 1 else 0):
        for entity in list_objects(current, DEEPEST_WRAPPER):
            yield sent, entity


def _count_shared(sent: Any, entity: Any) -> int:
    if not (isinstance(sent, dict) and isinstance(entity, dict)):
        return 0
    return sum(1 + _count_shared(value, entity[key]) for key, value in sent.items() if key in entity)


def _pair(
    sent: dict[str, Any], entity: dict[str, Any], path: tuple[str, ...], *, merges: bool, is_top: bool = False
) -> Iterator[Replaced]:
    for key, after in sent.items():
        before = find_field(entity, key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _pair(after, before, (*path, key), merges=merges)
            only_refers = bool(after) and all(map(is_id, after))
            if not merges and not only_refers:
                yield from _list_left_out(after, before, (*path, key))
        elif isinstance(before, dict) and is_json_patch(after):
            yield from (each._replace(path=(*path, key, *each.path)) for each in _apply_patch(before, after))
        elif before is not UNSET or not is_top:
            # At the top, what the read lacks may be an option of the write, such as a commit message.
            yield Replaced((*path, key), _as_given(before, after), after)


def find_field(entity: dict[str, Any], key: str) -> Any:
    """`assignee_ids` replaces `assignees`, and `owner_id` replaces `owner`."""
    name = snake_case(key)
    stem = name.removesuffix("_ids").removesuffix("_id")
    for candidate in (key, f"{stem}s" if name.endswith("_ids") else stem):
        if (found := key_for(entity, candidate)) is not None:
            return entity[found]
    return UNSET


def _as_given(before: Any, after: Any) -> Any:
    """`before` in the form that the write uses: a read gives whole users where a write takes their logins."""
    if isinstance(before, dict) and not isinstance(after, dict):
        return _match_reference(before, [after]) if has_identity(before) else before
    if before is None and after == []:
        return []
    if not (isinstance(before, list) and isinstance(after, list)):
        return before
    if any(isinstance(item, dict) for item in after):
        given = {key for item in after if isinstance(item, dict) for key in item}
        return [_without_volatile(item, given) for item in before]
    key = _find_referring_key(before, after)
    return [item[key] if isinstance(item, dict) and key in item else _match_reference(item, after) for item in before]


def _find_referring_key(entities: list[Any], given: list[Any]) -> str | None:
    objects = [each for each in entities if isinstance(each, dict)]
    return next((key for key in REFERRING_KEYS if any(each.get(key, UNSET) in given for each in objects)), None)


def _match_reference(entity: Any, given: list[Any]) -> Any:
    key = _find_referring_key([entity], given)
    return entity[key] if key else refer_to(entity, given[0] if given and given[0] is not None else "")


def _without_volatile(item: Any, given: set[str]) -> Any:
    return {k: v for k, v in item.items() if k in given or not is_volatile(k)} if isinstance(item, dict) else item


def _list_left_out(
    sent: dict[str, Any], entity: dict[str, Any], path: tuple[str, ...], only: set[str] | None = None
) -> Iterator[Replaced]:
    given = set(map(snake_case, sent))
    for key, value in entity.items():
        name = snake_case(key)
        is_writable = name in only if only is not None else not is_volatile(key) and name != "id"
        if name not in given and is_writable and value not in (None, "", [], {}):
            yield Replaced((*path, key), without_details(value), UNSET)


def _list_writable(call: Call) -> set[str] | None:
    """The fields that a write declares, or None if it takes any."""
    hidden = _list_hidden(call)
    targets = [each.target for each in call.tool.bindings.arguments.values() if each.target[0] == "body"]
    if ("body",) in targets or len(call.values.get("body", ())) == 1 == len(targets):
        return None
    return {snake_case(target[1]) for target in targets if target[1] not in hidden}


def is_json_patch(value: Any) -> bool:
    if not (isinstance(value, list) and value):
        return False
    return all(isinstance(step, dict) and is_patch_step(step) for step in value)


def find_patched(current: Any, steps: list[dict[str, Any]]) -> Any:
    """The reply or the record in it, whichever a JSON Patch fits. UNSET if neither."""
    import jsonpatch

    for document in (current, find_entity(current)):
        with suppress(jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, LookupError, TypeError):
            jsonpatch.apply_patch(document, steps)
            return document
    return UNSET


def _apply_patch(current: Any, steps: list[dict[str, Any]]) -> list[Replaced]:
    """The top-level values that a JSON Patch touches. None at all if it does not fit `current`."""
    import jsonpatch

    document = find_patched(current, steps)
    if document is UNSET:
        return []
    patched = jsonpatch.apply_patch(document, steps)
    if not (isinstance(document, dict) and isinstance(patched, dict)):
        return [Replaced(("body",), document, patched)]
    pointers = [step[side] for step in steps for side in ("path", "from") if step.get(side)]
    touched = {jsonpatch.JsonPointer(pointer).parts[0] for pointer in pointers}
    keys = [key for key in document | patched if key in touched or document.get(key) != patched.get(key)]
    return [Replaced((key,), document.get(key, UNSET), patched.get(key)) for key in keys]
