"""A write's subject: the thing that it changes, deletes or acts on, and the read that shows it."""

import hashlib
from typing import Any, Literal

from msgspec import UNSET, Struct
from msgspec.structs import replace

from toolcut.common.casing import singular
from toolcut.common.paths import value_at
from toolcut.common.placeholders import BRACED
from toolcut.conventions.ids import SAME_VERSION
from toolcut.conventions.lists import find_items
from toolcut.conventions.notation import regex
from toolcut.conventions.resources import SINGLE_THINGS, last_word
from toolcut.model.message import Payload
from toolcut.model.operation import Operation, Target
from toolcut.model.result import CallError
from toolcut.model.tool import Tool
from toolcut.runtime.call import Call, start_deadline
from toolcut.runtime.executor import Executor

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

    @property
    def address(self) -> str:
        assert self.read.request
        return self.read.request.url


def find_subject(executor: Executor, call: Call, within: Tool | None = None) -> Subject | None:
    """None for a write that has no read beside it, or that adds to a collection."""
    operation = call.tool.operation
    if operation is None or not _may_look(executor, call, operation) or adds_an_item(executor, call):
        return None
    role: Role = "removes" if operation.method == "DELETE" else "changes"
    if own := _bind_subject(executor, call, operation.path, role, within):
        return own
    under = _UNDER_A_THING.fullmatch(operation.path)
    is_action = under and not under["item"] and role == "changes" and not _ends_in_plural(operation)
    thing = _bind_subject(executor, call, under["thing"], "acts_on", within) if under and is_action else None
    return thing and replace(thing, may_alter_state=True)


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
    if operation.path.rstrip("/").endswith("}"):
        return False
    if _ends_in_plural(operation):
        return True
    reader = executor.related.find_reader(operation.path, call.caller.scope)
    return bool(reader and reader.bindings.reply_plan.paging and reader.operation and reader.operation.output.schema)


async def read_subject(executor: Executor, subject: Subject) -> Any:
    """The thing as it is now, or UNSET if the API does not find it. Raises CallError."""
    read = start_deadline(executor.settings, subject.read)
    assert read.request
    try:
        return extract_subject(subject, read_data(await executor.sender.send(read, read.request)))
    except CallError as error:
        if error.code == "NOT_FOUND":
            return UNSET
        raise


def read_data(payload: Payload) -> Any:
    return hashlib.sha256(payload.data).hexdigest() if payload.kind == "binary" else payload.data


def extract_subject(subject: Subject, data: Any) -> Any:
    """Of a list that is deleted only the items count."""
    paging = subject.read.plan.paging
    found = find_items(data, lists=paging.advances) if paging and subject.role == "removes" else None
    return data if found is None else value_at(data, found)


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
    read = Call(reader, call.caller.without_limits(), call.credentials, call.owner)
    try:
        read = executor.binding.bind(read, _list_arguments(reader, call, is_parent=role == "acts_on"))
    except CallError:
        return None
    assert read.request and call.request
    own, written = strip_query(read.request.url), strip_query(call.request.url)
    # A pinned input can bind the read to another thing.
    is_same_thing = written.startswith((f"{own}/", f"{own}:")) if role == "acts_on" else written == own
    if read.writes or not is_same_thing:
        return None
    is_hidden = within is not None and reader in within.members.values()
    return Subject(read, role, is_hidden or bool(reader.bindings.reply_plan.fields or call.plan.fields))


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
