"""Reading what a write would change: to show a person, and again to check that what they approved still holds."""

import asyncio
import hashlib
from typing import Any

from msgspec import UNSET, Struct

from toolcut.common import jsontext
from toolcut.common.casing import singular
from toolcut.common.clock import Clock
from toolcut.common.paths import value_at
from toolcut.common.placeholders import BRACED
from toolcut.conventions.ids import SAME_VERSION
from toolcut.conventions.lists import find_items
from toolcut.conventions.resources import SINGLE_THINGS, last_word
from toolcut.model.baseline import Baseline, digest_erased, digest_value, find_changed
from toolcut.model.operation import Target
from toolcut.model.related import Related
from toolcut.model.result import CallError, outdated_approval
from toolcut.model.settings import Settings
from toolcut.model.tool import Tool
from toolcut.runtime.binding.stage import Binding
from toolcut.runtime.call import Call
from toolcut.runtime.sending.sender import Sender
from toolcut.runtime.writes.changes import describe_changes, describe_removal
from toolcut.runtime.writes.replaced import Replaced, list_removed, list_replaced

# The write has a deadline of its own to keep, so a read that hangs gets only a part of it.
_SHARE_OF_DEADLINE = 0.25
_MISSING = {"": "missing"}
_MOST_NAMED = 10
_CHANGING_METHODS = ("PUT", "PATCH", "POST", "DELETE")


class Preview(Struct, frozen=True):
    """What a write would change."""

    lines: list[str]
    baseline: Baseline | None = None
    """As `Call` has it. None when the state could not be read."""
    is_private: bool = False
    """Whether `fields` keeps the lines from the model."""


class CurrentState:
    """The reader of the things that one API's writes act on."""

    def __init__(self, settings: Settings, related: Related, binding: Binding, sender: Sender, clock: Clock) -> None:
        self._settings = settings
        self._related = related
        self._binding = binding
        self._sender = sender
        self._clock = clock

    async def preview(self, call: Call) -> Preview | None:
        """None for a write that has no read beside it, or that adds to a collection."""
        reader = self.find_reader(call)
        if reader is None:
            return None
        try:
            replaced = await self._read(call, reader)
        except CallError as error:
            if error.code == "NOT_FOUND":
                return Preview(["Nothing is at this address now."], _MISSING)
            return Preview([f"The current state could not be read ({error.code}), so no change can be shown."])
        lines = describe_removal(replaced) if _deletes(call) else describe_changes(replaced)
        if not replaced:
            lines = ["The current state has none of these fields, so no change can be shown."]
        elif not lines:
            lines = [f"These stay as they are: {jsontext.dumps([each.name for each in replaced[:_MOST_NAMED]])}"]
        return Preview(call.credentials.redactor.value(lines), _build_baseline(replaced), _is_private(call, reader))

    async def check_unchanged(self, call: Call) -> None:
        """Raises CallError if a value that the write replaces is no longer what its prompt showed."""
        if call.baseline is None or (reader := self.find_reader(call)) is None:
            return
        settled: set[str] = set()

        async def read_baseline() -> Baseline:
            replaced = await self._read(call, reader)
            # A value that has become what the write sets loses nothing.
            settled.update(each.name for each in replaced if each.before == each.after)
            return _build_baseline(replaced)

        try:
            now = await read_baseline()
        except CallError as error:
            if error.code == "NOT_FOUND" and call.baseline != _MISSING and not _deletes(call):
                raise outdated_approval("What this call changes has been removed") from None
            return
        if call.baseline == _MISSING:
            raise outdated_approval("What this call acts on has been created")
        found = await find_changed(call.baseline, now, read_baseline, self._clock)
        if changed := [name for name in found if name not in settled]:
            if _is_private(call, reader):
                raise outdated_approval("A value has changed")
            raise outdated_approval(f"{', '.join(changed[:_MOST_NAMED])} changed")

    def find_reader(self, call: Call) -> Tool | None:
        tool, is_wanted = call.tool, self._settings.preview and call.tool.settings.preview
        if not is_wanted or tool.operation is None or tool.operation.method not in _CHANGING_METHODS:
            return None
        reader = self._related.reader_of(tool, call.caller.scope)
        if reader and tool.operation.method == "POST" and not tool.operation.path.rstrip("/").endswith("}"):
            # On a collection this adds an item. On one thing, such as `/settings`, it changes that.
            word = last_word(tool.operation)
            is_collection = reader.bindings.reply_plan.paging and reader.operation and reader.operation.output.schema
            return None if is_collection or (singular(word) != word and word not in SINGLE_THINGS) else reader
        return reader

    async def _read(self, call: Call, reader: Tool) -> list[Replaced]:
        """Raises CallError."""
        deadline = asyncio.get_running_loop().time() + self._settings.limits.deadline * _SHARE_OF_DEADLINE
        read = Call(reader, call.caller, call.credentials, call.owner, deadline=deadline)
        read = self._binding.bind(read, _arguments_for(reader, call))
        assert read.request and call.request
        if read.writes or _address(read.request.url) != _address(call.request.url):
            raise CallError("PERMISSION_DENIED", "The read is bound to another address.")
        payload = await self._sender.send(read, read.request)
        data = payload.data if payload.kind != "binary" else hashlib.sha256(payload.data).hexdigest()
        if _deletes(call):
            found = find_items(data, lists=bool(read.plan.paging and read.plan.paging.advances))
            return list_removed(data if found is None or not read.plan.paging else value_at(data, found))
        return list_replaced(call, data)


def _deletes(call: Call) -> bool:
    return call.tool.operation is not None and call.tool.operation.method == "DELETE"


def _is_private(call: Call, reader: Tool) -> bool:
    """Whether `fields` keeps a part of the current state from the model."""
    return bool(reader.bindings.reply_plan.fields or call.plan.fields)


def _address(url: str) -> str:
    return url.partition("?")[0].rstrip("/")


def _arguments_for(reader: Tool, write: Call) -> dict[str, Any]:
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
    for name, read_name in SAME_VERSION.items():
        if version := known.get(("query", name)) or (isinstance(body, dict) and body.get(name)):
            known.setdefault(("query", read_name), version)
    arguments = reader.bindings.arguments
    return {name: known[each.target] for name, each in arguments.items() if known.get(each.target) is not None}


def _build_baseline(replaced: list[Replaced]) -> Baseline:
    baseline: Baseline = {}
    for each in replaced:
        if each.after is UNSET:
            baseline.update(digest_erased(each.name, each.before))
        elif each.before is not UNSET:
            baseline[each.name] = digest_value(each.before)
    return baseline
