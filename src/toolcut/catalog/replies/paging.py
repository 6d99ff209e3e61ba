"""Working out from a description whether an operation lists, and which inputs page it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from toolcut.catalog.replies.paging_extensions import stated_by_vendor
from toolcut.common.casing import snake_case, split_words
from toolcut.common.errors import KeyPath, SettingError, did_you_mean
from toolcut.common.paths import FieldPath, value_at
from toolcut.conventions.lists import find_items, holds_lists
from toolcut.model.operation import Operation, Schema, Target
from toolcut.model.reply_plan import Paging
from toolcut.model.settings.results import PagingSettings
from toolcut.schema.replies import skeleton
from toolcut.schema.resolve import properties_of, resolve, types_of

_ROLES = {
    "token": re.compile(
        r"(page_|pagination_|paging_|next_|next_page_|start_|starting_|continuation_|after_)(token|cursor|key|marker)"
        r"|cursor|marker|continuation|continue|bookmark|skip_?token|page_after|exclusive_start_key|(.+_)?continuation"
    ),
    "last_id": re.compile(r"start(ing)?_after(_id)?|after_id|last_id"),
    "page": re.compile(r"(current_)?page(_?(number|num|no|nr|index))?"),
    "offset": re.compile(r"(page_|result_)?offset|skip|start_(at|index|position|row|record)|first_result"),
    "size": re.compile(
        r"(page_)?limit|(items_|results_|records_)?per_?page|page_?(size|len|length)|top"
        r"|max(imum)?_?(results?|items|records|page_size|entries|keys)"
    ),
}
# These page only beside a surer sign, or where their description says so.
_DOUBTFUL = {
    "token": re.compile(r"after|next|token|start|from"),
    "offset": re.compile(r"start|from"),
    "size": re.compile(r"size|count|first|take|rows|max|num"),
}
_BACKWARD = re.compile(r"ending_before|page_before|prev(ious)?_(page_)?(token|cursor)")
_HOLDERS = frozenset({"page", "paging", "pagination", "page_request", "pageable"})
_SAYS_PAGING = re.compile(r"cursor|paginat|paging|next page|page of|per page|offset|to skip", re.IGNORECASE)
_SAYS_TOKEN = re.compile(r"cursor|token|opaque|previous (response|request|call)", re.IGNORECASE)
_SAYS_TIME = re.compile(r"\b(date|time|timestamp|epoch|unix|utc)\b", re.IGNORECASE)
_SAYS_ZERO = re.compile(r"\b(zero|0)[- ](based|index)|(start\w*|from|first page is)( at| from| with)? (0|zero)\b", re.I)
_SAYS_ONE = re.compile(r"\b(one|1)[- ](based|index)|(start\w*|from|first page is)( at| from| with)? (1|one)\b", re.I)
_CONTINUES = re.compile(r"next|cursor|token|marker|continu|more|pag(e|ing|ination)|link|after|last|bookmark|meta|trunc")
_LISTING_VERBS = frozenset({"list", "search", "find", "query", "all"})
_REPLY_PATHS = ("items", "next", "has_more", "total")
_FIRST_SIZE = 30
_FEW_KEYS = 2


class _Input(NamedTuple):
    name: str
    target: Target
    schema: Schema
    description: str
    required: bool

    @property
    def is_number(self) -> bool:
        return bool({"integer", "number"}.intersection(types_of(self.schema)))


def plan_paging(
    operation: Operation, chosen: PagingSettings | bool, place: KeyPath
) -> tuple[Paging | None, list[Target]]:
    """None when the operation does not list; and the inputs that `cursor` and `limit` replace."""
    if chosen is False:
        return None, []
    inputs = list(_inputs(operation))
    is_chosen = isinstance(chosen, PagingSettings)
    stated = chosen if isinstance(chosen, PagingSettings) else stated_by_vendor(operation.extensions)
    roles = _detected(inputs)
    if stated:
        named = _named(stated, inputs, place if is_chosen else None)
        roles = {**(roles if named.keys() <= {"size"} else {r: i for r, i in roles.items() if r == "size"}), **named}
    paths = {key: _path(getattr(stated, key)) for key in _REPLY_PATHS if stated and getattr(stated, key)}
    if not stated:
        shape = _shape(operation, bool(roles))
        if shape is None:
            if not _may_list(operation, is_paged=len(roles) > 1 or "token" in roles):
                return None, []
        elif (items := find_items(shape, lists=bool(roles), may_list=_is_collection(operation))) is None:
            # Of several lists, the reply itself will show which one is paged.
            is_bundle = holds_lists(shape) and (_says_list(operation) or "has_more" in map(snake_case, shape))
            if not (is_bundle and roles.keys() - {"size"}):
                return None, []
        else:
            paths = {"items": items} if items else {}
            if items and roles.keys() - {"size"} == {"token"} and not _shows_a_way_on(operation, shape, items):
                del roles["token"]
    paging = _paging(operation, roles, paths, stated)
    if not paging.advances:
        spares = (each.target for each in inputs if each.name == "after" and _may_page(each) and not each.required)
        paging = replace(paging, spare=next(spares, None))
    return paging, [each.target[:2] for each in _replaced(roles, inputs)]


def _inputs(operation: Operation) -> Iterator[_Input]:
    signature, definitions = operation.signature, operation.definitions
    found: list[tuple[Target, Schema, str, bool]] = [
        ((each.location, each.name), each.schema, each.description, each.required)
        for each in signature.parameters
        if each.location in ("query", "header")
    ]
    if signature.body and signature.body.kind in ("json", "form"):
        required = resolve(signature.body.schema, definitions).get("required", ())
        properties = properties_of(signature.body.schema, definitions)
        found += [(("body", name), schema, "", name in required) for name, schema in properties.items()]
    for target, schema, description, is_required in found:
        name, schema = snake_case(target[1]), resolve(schema, definitions)
        if name in _HOLDERS and "properties" in schema:
            for key, child in schema["properties"].items():
                child = resolve(child, definitions)
                inner = snake_case(key)
                inner = f"page_{inner}" if inner in ("number", "size", "token", "after", "before", "index") else inner
                yield _Input(inner, (*target, key), child, child.get("description", ""), is_required)
        else:
            yield _Input(name, target, schema, description or schema.get("description", ""), is_required)


def _detected(inputs: list[_Input]) -> dict[str, _Input]:
    roles: dict[str, _Input] = {}
    plain = [each for each in inputs if _may_page(each)]
    for each in plain:
        role = next((role for role, pattern in _ROLES.items() if pattern.fullmatch(each.name)), None)
        if role in ("page", "offset") and not each.is_number and _SAYS_TOKEN.search(each.description):
            role = "token"
        if role and not (role in ("token", "last_id") and each.required):
            roles.setdefault(role, each)
    names = {each.name for each in plain}
    for role, pattern in _DOUBTFUL.items():
        for each in plain:
            if role in roles or not pattern.fullmatch(each.name) or not _fits(each, role, roles):
                continue
            is_paired = {"first", "after"} <= names or {"from", "size"} <= names or {"start", "rows"} <= names
            if each.name == "from" and "to" in {other.name for other in inputs}:
                continue  # One end of a range cannot be taken away from the other.
            has_partner = bool(roles) and role != "token" and not _SAYS_TIME.search(each.description)
            if (is_paired or has_partner or _SAYS_PAGING.search(each.description)) and not (
                each.required and role != "size"
            ):
                roles[role] = each
    return roles


def _fits(each: _Input, role: str, roles: Mapping[str, _Input]) -> bool:
    # Where even the page number is declared as text, a type says nothing.
    is_loosely_typed = role == "size" and "page" in roles and not roles["page"].is_number
    return is_loosely_typed or each.is_number != (role == "token")


def _may_page(each: _Input) -> bool:
    if "enum" in each.schema or each.schema.get("format") in ("date", "date-time"):
        return False
    return each.name == "exclusive_start_key" or not {"boolean", "array", "object"}.intersection(types_of(each.schema))


def _named(stated: PagingSettings, inputs: list[_Input], place: KeyPath | None) -> dict[str, _Input]:
    """The inputs that `stated` names. An unknown one is an error only in the settings, which have a `place`."""
    known = {name: each for each in inputs for name in (each.name, ".".join(each.target[1:]))}
    roles = {}
    for role, name in asdict(stated).items():
        if role not in _ROLES or name is None:
            continue
        outer, _, inner = name.partition(".")
        if name in known:
            roles[role] = known[name]
        elif inner and outer in known:
            roles[role] = _Input(name, (*known[outer].target, *inner.split(".")), {}, "", False)
        elif place is not None:
            raise SettingError((*place, role), f"the operation has no input '{name}'.{did_you_mean(name, known)}")
    return roles


def _replaced(roles: Mapping[str, _Input], inputs: list[_Input]) -> list[_Input]:
    """The paging inputs and those that page backward. An object stays if it holds anything else."""
    is_relay = "size" in roles and roles["size"].name == "first" and "token" in roles
    backward = [e for e in inputs if _BACKWARD.fullmatch(e.name) or (is_relay and e.name in ("last", "before"))]
    names = {each.name for each in roles.values()}
    # Some descriptions offer the same input in the query and in the body.
    twins = [each for each in inputs if each.name in names and not each.required]
    paging = [*roles.values(), *twins, *(backward if roles.keys() - {"size"} else ())]
    shared = {each.target[:2] for each in inputs if each not in paging}
    return [each for each in paging if each.target[:2] not in shared]


def _paging(
    operation: Operation, roles: Mapping[str, _Input], paths: Mapping[str, FieldPath], stated: PagingSettings | None
) -> Paging:
    counter, size = roles.get("page") or roles.get("offset"), roles.get("size")
    first = stated.first if stated and stated.first is not None else _first(counter) if counter else None
    bounds = size.schema if size else {}
    largest = int(bounds["maximum"]) if bounds.get("maximum", 0) >= 1 else None
    start: dict[Target, Any] = {}
    if counter and counter.required:
        start[counter.target] = _typed(counter, int("page" in roles) if first is None else first)
    # Many servers refuse a connection that is asked for without `first`.
    if size and (size.required or size.name == "first"):
        start[size.target] = _typed(size, bounds.get("default") or min(_FIRST_SIZE, largest or _FIRST_SIZE))
    known: dict[str, Any] = {**{role: each.target for role, each in roles.items()}, **paths}
    return Paging(
        first=first,
        usual_size=bounds["default"] if type(bounds.get("default")) is int else None,
        smallest_size=max(int(bounds.get("minimum", 1)), 1),
        largest_size=largest,
        start=start,
        promises_link="link" in map(str.lower, operation.output.headers),
        **known,
    )


def _first(counter: _Input) -> int | None:
    if str(default := counter.schema.get("default")) in ("0", "1"):
        return int(str(default))
    if _SAYS_ZERO.search(counter.description):
        return 0
    return 1 if counter.schema.get("minimum") == 1 or _SAYS_ONE.search(counter.description) else None


def _typed(each: _Input, number: Any) -> Any:
    return str(number) if types_of(each.schema) == ["string"] else number


def _shape(operation: Operation, has_paging_inputs: bool) -> Any:
    schema = operation.output.schema
    if schema is None:
        return None
    # Reading the schema of every single thing that an API offers would double the cost of listing its tools.
    if "$ref" in schema and operation.path.endswith("}") and not has_paging_inputs and not _says_list(operation):
        return {}
    shape = skeleton(schema, operation.definitions)
    # A schema that names only a status or two, for a list, is as good as none.
    is_stub = isinstance(shape, dict) and len(shape) <= _FEW_KEYS and not any(shape.values())
    return None if is_stub and has_paging_inputs and _says_list(operation) else shape


def _says_list(operation: Operation) -> bool:
    return not _LISTING_VERBS.isdisjoint(split_words(operation.id or ""))


def _is_collection(operation: Operation) -> bool:
    return _says_list(operation) or not operation.path.rstrip("/").endswith("}")


def _may_list(operation: Operation, *, is_paged: bool) -> bool:
    """For an operation whose reply has no schema."""
    output = operation.output
    if operation.method == "HEAD" or output.status == 204:
        return False
    is_data = output.media_type is None or re.search(r"json|\*|event-stream", output.media_type)
    return bool(is_data) and (is_paged or _is_collection(operation))


def _shows_a_way_on(operation: Operation, shape: Any, items: FieldPath) -> bool:
    """Whether the declared reply could hold a token. If not, only the model could work out what to send."""
    beside = [key for depth in range(len(items)) for key in value_at(shape, items[:depth]) if key != items[depth]]
    return not beside or any(_CONTINUES.search(key.lower()) for key in (*beside, *operation.output.headers))


def _path(dotted: str) -> FieldPath:
    return (dotted,) if dotted.startswith("@") else tuple(dotted.split("."))
