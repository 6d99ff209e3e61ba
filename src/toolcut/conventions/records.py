"""Finding the record in a reply, and what a person knows it by."""

from collections.abc import Iterator
from typing import Any

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.paths import value_at
from toolcut.conventions.fields import FALLBACK_LABELS, HANDLES, LABELS, NAMES, OWN_PART, is_volatile
from toolcut.conventions.ids import OWN_IDS

REFERRING_KEYS = (*HANDLES, *NAMES, "email", *OWN_IDS, "number", "value")
DEEPEST_WRAPPER = 2
_NAMING_KEYS = (*LABELS, "hostname", "host_name", "alias", "slug", "key", "code", "sku", *FALLBACK_LABELS)


def find_entity(data: Any) -> dict[str, Any] | None:
    """The object that a reply is about, which may lie under a wrapper."""
    if not isinstance(data, dict):
        return None
    return next((each for each in list_objects(data, DEEPEST_WRAPPER) if has_identity(each)), data)


def list_objects(holder: dict[str, Any], depth: int) -> Iterator[dict[str, Any]]:
    """`holder`, and the objects in it that may be its own content."""
    yield holder
    for key, value in holder.items():
        if depth and isinstance(value, dict) and (OWN_PART.fullmatch(key) or not has_identity(holder)):
            yield from list_objects(value, depth - 1)


def has_identity(holder: dict[str, Any]) -> bool:
    return any(snake_case(key) in (*OWN_IDS, *NAMES) for key in holder)


def choose_name(fields: dict[str, Any]) -> str:
    """What people call a record, from its fields by their dotted paths. Empty if it has only an id."""
    by_name = {snake_case(path.rpartition(".")[2]): value for path, value in reversed(fields.items())}
    by_name |= {snake_case(path): value for path, value in fields.items() if "." not in path}
    return next((name for key in _NAMING_KEYS if isinstance(name := by_name.get(key), str) and name.strip()), "")


def refer_to(value: Any, like: Any = "") -> Any:
    """The name or the id that stands for an entity, of the same type as `like`."""
    if not isinstance(value, dict):
        return value
    candidates = (value_at(value, (key,)) for key in REFERRING_KEYS)
    return next((each for each in candidates if each and type(each) is type(like)), value.get("id", value))


def identify_item(item: Any) -> str:
    """The same for a list's item before and after it is edited, if it has an id."""
    return jsontext.digest(["id", item["id"]] if isinstance(item, dict) and "id" in item else item)


def without_details(value: Any) -> Any:
    """Another entity that a value refers to may change without this one changing."""
    if isinstance(value, list):
        return list(map(without_details, value))
    if not isinstance(value, dict):
        return value
    if "id" in value:
        return refer_to(value)
    return {key: without_details(each) for key, each in value.items() if not is_volatile(key)}
