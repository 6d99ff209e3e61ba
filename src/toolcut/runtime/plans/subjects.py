"""A write's subject: the thing that it changes, deletes or acts on, and the read that shows it."""

import hashlib
from typing import Any, Literal
from urllib.parse import quote

from msgspec import UNSET, Struct
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.casing import singular, snake_case
from toolcut.common.paths import key_for, value_at
from toolcut.common.placeholders import BRACED
from toolcut.conventions.fields import HANDLES, SELECTORS, is_id, is_own_id
from toolcut.conventions.ids import NATURAL_KEYS, SAME_VERSION
from toolcut.conventions.notation import regex
from toolcut.conventions.records import find_entity
from toolcut.conventions.resources import SINGLE_THINGS, last_word
from toolcut.conventions.verbs import UPDATING_VERBS
from toolcut.model.message import Payload
from toolcut.model.operation import Operation, Target
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call, start_deadline
from toolcut.runtime.executor import Executor
from toolcut.runtime.shaping.declared import declared_entity
from toolcut.runtime.steps import is_empty

_MOST_PAGES_COUNTED, _MOST_PAGES_SEARCHED = 50, 10

Role = Literal["changes", "removes", "acts_on"]

_CHANGING_METHODS = ("PUT", "PATCH", "POST", "DELETE")
# `/orders/{id}/refund`, `/orders/{id}:cancel` and `/issues/{id}/labels/{name}` all lie right under one thing.
_UNDER_A_THING = regex(r"(?P<thing>.*\})(?:/actions)?[/:][^/{}]+(?P<item>/\{[^}]*\})?/?")


class Subject(Struct, frozen=True):
    """How to read what a write acts on."""

    read: Call
    role: Role
    is_private: bool
    """Whether the model may not see all of it."""
    may_alter_state: bool = False
    """Whether the write is an action, which may move it to another state without naming that."""
    item: tuple[str, str] | None = None
    """Where it has no read of its own and `read` lists it: the name and the value of the write's placeholder."""
    section: str = ""
    """Where it is a part of what `read` gives: that part's key."""
    known_by: str = ""
    """Where `read` is at another path: the id that its reply must have, to be of the same thing."""

    @property
    def address(self) -> str:
        assert self.read.request
        own = self.item[1] if self.item else self.section
        return f"{strip_query(self.read.request.url)}/{quote(own, safe='')}" if own else self.read.request.url


class Start(list[Any]):
    """The first items of a list that may have more."""


def find_subject(executor: Executor, call: Call, within: Tool | None = None) -> Subject | None:
    """None for a write that adds to a collection, or for which no read is known to show what it acts on."""
    operation = call.tool.operation
    if operation is None or not _may_look(executor, call, operation) or adds_an_item(executor, call):
        return None
    role: Role = "removes" if operation.method == "DELETE" else "changes"
    if executor.related.find_reader(operation.path, call.caller.scope, within):
        own = _bind_subject(executor, call, operation.path, role, within)
        by_id = _find_by_sent_id(executor, call, operation, within) if own and own.read.plan.paging else None
        return by_id or (None if own and role == "removes" and _may_remove_a_part(call, own.read) else own)
    if ends_in_placeholder(operation):
        return _find_elsewhere(executor, call, operation, role, within)
    return _find_by_sent_id(executor, call, operation, within) or _find_above(executor, call, operation, within)


def find_parent(executor: Executor, call: Call, within: Tool | None = None) -> Subject | None:
    """The thing that a write's own lies under, such as the issue of a comment."""
    operation = call.tool.operation
    if operation is None or not _may_look(executor, call, operation):
        return None
    under = _UNDER_A_THING.fullmatch(operation.path)
    return _bind_subject(executor, call, under["thing"], "acts_on", within) if under else None


def adds_an_item(executor: Executor, call: Call) -> bool:
    """Whether it is a POST to a collection. One to a single thing, such as `/settings`, changes that."""
    operation = call.tool.operation
    if operation is None or operation.protocol != "http" or operation.method != "POST":
        return False
    if ends_in_placeholder(operation):
        return False
    if _ends_in_plural(operation):
        return True
    reader = executor.related.find_reader(operation.path, call.caller.scope)
    return bool(reader and reader.bindings.reply_plan.paging and reader.operation and reader.operation.output.schema)


def has_empty_filter(call: Call) -> bool:
    """Whether it acts on whatever a filter matches, and has none. Many APIs then act on everything."""
    operation, declared = call.tool.operation, call.tool.bindings.arguments
    if operation is None or ends_in_placeholder(operation):
        return False
    if any(is_empty(value) and name in SELECTORS for name, value in call.arguments.items()):
        return True
    filters = [name for name, each in declared.items() if each.target[0] in ("query", "body") and not each.is_option]
    given = [value for name in filters if not isinstance(value := call.arguments.get(name), bool)]
    is_of_many = _ends_in_plural(operation) or not SELECTORS.isdisjoint(filters)
    return operation.method == "DELETE" and is_of_many and bool(filters) and all(map(is_empty, given))


def name_thing(call: Call) -> str:
    """The same for the calls whose paths lead to one thing, or to a part of it."""
    operation, values = call.tool.operation, call.values.get("path")
    if operation is None or not values:
        return ""
    start = BRACED.sub("{}", operation.path.rpartition("}")[0] + "}")
    return jsontext.digest(call.tool.api, start, [str(values.get(name)) for name in BRACED.findall(operation.path)])[
        :12
    ]


async def read_subject(executor: Executor, subject: Subject) -> Any:
    """The thing as it is now, or UNSET if the API does not find it. Raises CallError."""
    read = start_deadline(executor.settings, subject.read)
    assert read.request
    try:
        if subject.item:
            return await _read_item(executor, read, subject.item)
        if subject.role == "removes" and read.plan.paging and not subject.known_by:
            payload, page = await executor.whole.read_pages(read, _MOST_PAGES_COUNTED)
            if page and not (read.tool.operation and ends_in_placeholder(read.tool.operation) and page.path):
                return page.items if page.next_page.has_more is False else Start(page.items)
            return read_data(payload)
        return extract_subject(subject, read_data(await executor.sender.send(read, read.request)))
    except CallError as error:
        if error.code == "NOT_FOUND":
            return UNSET
        raise


def read_data(payload: Payload) -> Any:
    return hashlib.sha256(payload.data).hexdigest() if payload.kind == "binary" else payload.data


def extract_subject(subject: Subject, data: Any) -> Any:
    """From what its read gave. Raises CallError if that is something else."""
    entity = find_entity(data) or {}
    if subject.known_by and subject.known_by not in list_item_ids(entity):
        raise CallError("UPSTREAM_ERROR", "The read gave another thing.")
    if subject.section:
        key = key_for(entity, subject.section)
        part = entity[key] if key else {}
        return part if isinstance(part, dict) else {key: part}
    return data


def list_item_ids(item: Any) -> set[str]:
    """The values by which a path may name an item of a list."""
    if not isinstance(item, dict):
        return {str(item)} if type(item) in (str, int) else set()
    naming = (value for key, value in item.items() if is_own_id(key) or snake_case(key) in (*NATURAL_KEYS, *HANDLES))
    return {str(value) for value in naming if type(value) in (str, int)}


def pick_items(items: list[Any], placeholder: str, value: str) -> list[Any]:
    """Those that a path's value may mean. A field with the placeholder's own name goes before any other."""
    named = [item for item in items if isinstance(item, dict) and key_for(item, placeholder)]
    if named:
        return [item for item in named if str(value_at(item, (placeholder,))) == value]
    return [item for item in items if value in list_item_ids(item)]


async def _read_item(executor: Executor, read: Call, item: tuple[str, str]) -> Any:
    _, page = await executor.whole.read_pages(read, _MOST_PAGES_SEARCHED, lambda items: bool(pick_items(items, *item)))
    found = pick_items(page.items, *item) if page else []
    if len(found) == 1:
        return found[0] if isinstance(found[0], dict) else {"name": found[0]}
    if found or page is None or page.next_page.has_more:
        raise CallError("UPSTREAM_ERROR", "Its list does not tell which item it is.")
    return UNSET


def _find_elsewhere(
    executor: Executor, call: Call, operation: Operation, role: Role, within: Tool | None
) -> Subject | None:
    """For `/admin/users/{name}`: the read at `/users/{name}`, or else its item in the list `/admin/users`."""
    placeholder = BRACED.findall(operation.path)[-1]
    value = str(call.values["path"].get(placeholder))
    if (twin := executor.related.find_twin_reader(operation.path, call.caller.scope)) and (
        read := _bind_read(executor, call, twin, _list_arguments(twin, call, is_parent=False))
    ):
        return Subject(read, role, _is_private(call, twin, within), known_by=value)
    collection = operation.path.rstrip("/").rpartition("/")[0]
    listing = _bind_subject(executor, call, collection, "acts_on", within)
    if listing and listing.read.plan.paging and not (role == "removes" and _may_remove_a_part(call, call)):
        return replace(listing, role=role, item=(placeholder, value))
    return None


def _find_by_sent_id(executor: Executor, call: Call, operation: Operation, within: Tool | None) -> Subject | None:
    """For `PUT /pets` or `POST /pets/update` with an id among its inputs: the read at `/pets/{id}`."""
    collection, word = operation.path.rstrip("/"), last_word(operation)
    if operation.method == "POST" and word not in (*UPDATING_VERBS, "delete"):
        return None
    if word in (*UPDATING_VERBS, "delete"):
        collection = collection.rpartition("/")[0]
    reader = executor.related.find_reader(f"{collection}/{{}}", call.caller.scope, within)
    if reader is None or reader.operation is None:
        return None
    placeholder, body = BRACED.findall(reader.operation.path)[-1], call.values.get("body")
    sent = {**call.values.get("query", {}), **(body if isinstance(body, dict) else {})}
    key = key_for(sent, placeholder) or (key_for(sent, "id") if is_id(placeholder) else None)
    if key is None or type(sent[key]) not in (str, int):
        return None
    arguments = _list_arguments(reader, call, is_parent=True)
    arguments |= {
        each.name: sent[key] for each in reader.bindings.arguments.values() if each.target == ("path", placeholder)
    }
    read = _bind_read(executor, call, reader, arguments)
    role: Role = "removes" if "delete" in (word, operation.method.lower()) else "changes"
    return Subject(read, role, _is_private(call, reader, within), known_by=str(sent[key])) if read else None


def _find_above(executor: Executor, call: Call, operation: Operation, within: Tool | None) -> Subject | None:
    """For `/orders/{id}/address` or `/orders/{id}/refund`: a part of the order, or else the order that it acts on."""
    under = _UNDER_A_THING.fullmatch(operation.path)
    thing = _bind_subject(executor, call, under["thing"], "acts_on", within) if under else None
    if thing is None:
        return None
    segment, body = operation.path.rstrip("/").rpartition("/")[2], call.values.get("body")
    if isinstance(body, dict) and body and last_word(operation) in UPDATING_VERBS:
        return replace(thing, role="changes")
    is_part = operation.method in ("PUT", "PATCH") and key_for(declared_entity(thing.read.tool, ()).keys(), segment)
    if is_part and isinstance(body, dict) and body:
        return replace(thing, role="changes", section=segment)
    return None if _ends_in_plural(operation) else replace(thing, may_alter_state=True)


def _may_remove_a_part(call: Call, read: Call) -> bool:
    """Whether a deletion has inputs that pick among what `read` shows, as the ids of some messages do."""
    assert call.tool.operation
    body, same = call.values.get("body"), read.values.get("query", {})
    others = [value for name, value in call.values.get("query", {}).items() if name not in same]
    others += body.values() if isinstance(body, dict) else [] if body is None else [body]
    picking = [value for value in others if not (isinstance(value, bool) or is_empty(value))]
    return (
        any(isinstance(each, list) for each in picking) if ends_in_placeholder(call.tool.operation) else bool(picking)
    )


def strip_query(url: str) -> str:
    return url.partition("?")[0].rstrip("/")


def _may_look(executor: Executor, call: Call, operation: Operation) -> bool:
    is_wanted = executor.settings.preview and call.tool.settings.preview
    return is_wanted and operation.protocol == "http" and operation.method in _CHANGING_METHODS


def _ends_in_plural(operation: Operation) -> bool:
    word = last_word(operation)
    return singular(word) != word and word not in SINGLE_THINGS


def _bind_subject(executor: Executor, call: Call, path: str, role: Role, within: Tool | None) -> Subject | None:
    reader = executor.related.find_reader(path, call.caller.scope, within)
    if reader is None:
        return None
    read = _bind_read(executor, call, reader, _list_arguments(reader, call, is_parent=role == "acts_on"))
    if read is None:
        return None
    assert read.request and call.request
    own, written = strip_query(read.request.url), strip_query(call.request.url)
    # A pinned input can bind the read to another thing.
    is_same_thing = written.startswith((f"{own}/", f"{own}:")) if role == "acts_on" else written == own
    return Subject(read, role, _is_private(call, reader, within)) if is_same_thing else None


def _bind_read(executor: Executor, call: Call, reader: Tool, arguments: dict[str, Any]) -> Call | None:
    try:
        unbound = Call(reader, call.caller.without_limits(), call.credentials, call.owner)
        read = executor.binding.bind(unbound, arguments, call.stand_ins)
    except CallError:
        return None
    return None if read.writes else read


def _is_private(call: Call, reader: Tool, within: Tool | None) -> bool:
    is_hidden = within is not None and reader in within.members.values()
    return is_hidden or bool(reader.bindings.reply_plan.fields or call.plan.fields)


def ends_in_placeholder(operation: Operation) -> bool:
    return operation.path.rstrip("/").removesuffix(".json").endswith("}")


def _list_arguments(reader: Tool, write: Call, *, is_parent: bool) -> dict[str, Any]:
    """The read's arguments: the write's path values, and whatever else of the write picks the same thing."""
    assert reader.operation and write.tool.operation
    own_names, write_names = (BRACED.findall(each.path) for each in (reader.operation, write.tool.operation))
    known: dict[Target, Any] = {
        ("path", own): write.values["path"].get(other) for own, other in zip(own_names, write_names, strict=False)
    }
    for location in ("query", "header"):
        given = write.values.get(location, {})
        known |= {(location, name): value for name, value in given.items() if not name.lower().startswith("if-")}
    body = write.values.get("body")
    for name, read_name in () if is_parent else SAME_VERSION.items():
        if version := known.get(("query", name)) or (isinstance(body, dict) and body.get(name)):
            known.setdefault(("query", read_name), version)
    arguments = reader.bindings.arguments
    return {name: known[each.target] for name, each in arguments.items() if known.get(each.target) is not None}
