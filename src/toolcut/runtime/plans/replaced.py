"""Pairing what a write sends with the values that it would replace."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from msgspec import UNSET

from toolcut.common.casing import snake_case
from toolcut.common.paths import key_for, value_at
from toolcut.conventions.dangerous_arguments import is_patch_step
from toolcut.conventions.fields import HANDLES, NAMES, OWN_PART, OWN_SECTION, is_id, is_volatile
from toolcut.conventions.ids import OWN_IDS, SAME_VERSION
from toolcut.runtime.call import Call

_REFERRING_KEYS = (*HANDLES, *NAMES, "email", *OWN_IDS, "number", "value")
_DEEPEST_WRAPPER = 2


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
    if _is_json_patch(body):
        return list(map(partial(_apply_patch_step, current), body))
    if not (isinstance(body, dict) and isinstance(current, dict)):
        is_comparable = type(body) is type(current) and (method == "PUT" or isinstance(body, str))
        return [Replaced(("body",), _as_given(current, body), body)] if is_comparable else []
    sent, entity = _match_sides(call, body, current)
    replaced = list(_pair(sent, _with_nested(entity, sent), (), merges=call.tool.bindings.is_merge_patch, is_top=True))
    if method == "PUT":
        replaced += _list_left_out(sent, entity, (), only=_list_writable(call))
    return replaced


def list_unread(call: Call, current: Any) -> list[str]:
    """The fields that an update sends and `current` lacks. They may be options of the write, or be kept elsewhere."""
    body = _find_sent(call)
    if not isinstance(body, dict):
        return []
    sent, entity = _match_sides(call, body, current if isinstance(current, dict) else {})
    entity = _with_nested(entity, sent)
    return [key for key in sent if _find_before(entity, key) is UNSET and key not in SAME_VERSION]


def list_sent_fields(call: Call) -> list[str]:
    """The names of the fields that a write sends, at any depth."""
    pending, names = [_find_sent(call)], []
    for value in pending:
        if _is_json_patch(value):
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


def find_entity(data: Any) -> dict[str, Any] | None:
    """The object that a reply is about, which may lie under a wrapper."""
    if not isinstance(data, dict):
        return None
    return next((each for each in _list_objects(data, _DEEPEST_WRAPPER) if _has_identity(each)), data)


def refer_to(value: Any, like: Any = "") -> Any:
    """The name or the id that stands for an entity, of the same type as `like`."""
    if not isinstance(value, dict):
        return value
    candidates = (value_at(value, (key,)) for key in _REFERRING_KEYS)
    return next((each for each in candidates if each and type(each) is type(like)), value.get("id", value))


def _find_sent(call: Call) -> Any:
    body = call.values.get("body")
    return call.values.get("query", {}) if body is None else body


def _list_hidden(call: Call) -> set[str]:
    return {each.target[-1] for each in call.tool.bindings.fixed}


def _match_sides(call: Call, body: dict[str, Any], current: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields that are sent, and the object of the reply that has the most of them."""
    sent, entity = max(_list_pairings(body, current), key=lambda pair: _count_shared(*pair))
    hidden = _list_hidden(call)
    return {key: value for key, value in sent.items() if key not in hidden}, entity


def _with_nested(entity: dict[str, Any], sent: dict[str, Any]) -> dict[str, Any]:
    """`entity`, with the sent fields that it keeps one level down, such as under `metadata`."""
    parts = [value for key, value in entity.items() if isinstance(value, dict) and OWN_SECTION.fullmatch(key)]
    found = {}
    for key in sent if parts else ():
        holders = [part for part in parts if key in part]
        if len(holders) == 1 and _find_before(entity, key) is UNSET:
            found[key] = holders[0][key]
    return entity | found if found else entity


def _list_objects(holder: dict[str, Any], depth: int) -> Iterator[dict[str, Any]]:
    yield holder
    for key, value in holder.items():
        if depth and isinstance(value, dict) and (OWN_PART.fullmatch(key) or not _has_identity(holder)):
            yield from _list_objects(value, depth - 1)


def _has_identity(holder: dict[str, Any]) -> bool:
    return any(snake_case(key) in (*OWN_IDS, *NAMES) for key in holder)


def _list_pairings(body: dict[str, Any], current: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Either side may wrap the entity."""
    for sent in _list_objects(body, 1 if len(body) == 1 else 0):
        for entity in _list_objects(current, _DEEPEST_WRAPPER):
            yield sent, entity


def _count_shared(sent: Any, entity: Any) -> int:
    if not (isinstance(sent, dict) and isinstance(entity, dict)):
        return 0
    return sum(1 + _count_shared(value, entity[key]) for key, value in sent.items() if key in entity)


def _pair(
    sent: dict[str, Any], entity: dict[str, Any], path: tuple[str, ...], *, merges: bool, is_top: bool = False
) -> Iterator[Replaced]:
    for key, after in sent.items():
        before = _find_before(entity, key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _pair(after, before, (*path, key), merges=merges)
            only_refers = bool(after) and all(map(is_id, after))
            if not merges and not only_refers:
                yield from _list_left_out(after, before, (*path, key))
        elif isinstance(before, dict) and _is_json_patch(after):
            steps = (_apply_patch_step(before, step) for step in after)
            yield from (step._replace(path=(*path, key, *step.path)) for step in steps)
        elif before is not UNSET or not is_top:
            # At the top, what the read lacks may be an option of the write, such as a commit message.
            yield Replaced((*path, key), _as_given(before, after), after)


def _find_before(entity: dict[str, Any], key: str) -> Any:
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
        return _match_reference(before, [after]) if _has_identity(before) else before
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
    return next((key for key in _REFERRING_KEYS if any(each.get(key, UNSET) in given for each in objects)), None)


def _match_reference(entity: Any, given: list[Any]) -> Any:
    key = _find_referring_key([entity], given)
    return entity[key] if key else refer_to(entity, given[0] if given and given[0] is not None else "")


def _without_volatile(item: Any, given: set[str]) -> Any:
    return {k: v for k, v in item.items() if k in given or not is_volatile(k)} if isinstance(item, dict) else item


def without_details(value: Any) -> Any:
    """Another entity that a value refers to may change without this one changing."""
    if isinstance(value, list):
        return list(map(without_details, value))
    if not isinstance(value, dict):
        return value
    if "id" in value:
        return refer_to(value)
    return {key: without_details(each) for key, each in value.items() if not is_volatile(key)}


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


def _is_json_patch(value: Any) -> bool:
    if not (isinstance(value, list) and value):
        return False
    return all(isinstance(step, dict) and is_patch_step(step) for step in value)


def _apply_patch_step(current: Any, step: dict[str, Any]) -> Replaced:
    path = tuple(part.replace("~1", "/").replace("~0", "~") for part in str(step["path"]).strip("/").split("/"))
    before = UNSET if path[-1] == "-" else value_at(current, path)
    return Replaced(path, before, step.get("value") if step["op"] != "remove" else None)
