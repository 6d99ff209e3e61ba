"""What is stored for a write, and what a person is shown of it."""

import time
from functools import lru_cache
from typing import Any

import msgspec

from toolcut.model import jsontext
from toolcut.model.credential_names import may_be_credential
from toolcut.model.message import Request
from toolcut.model.printable import printable
from toolcut.model.result import Result
from toolcut.model.staged import Staged, timestamp
from toolcut.model.tool import OPTIONS, Argument, Tool
from toolcut.runtime.call import Call
from toolcut.schema.files import FILE_TITLE
from toolcut.schema.prose import brief
from toolcut.store.entry import Entry, State, new_id
from toolcut.wire.urls import for_display

PLAN_VERSION = 1
_SUMMARIZED_ARGUMENTS = 4
_LONGEST_VALUE_IN_SUMMARY = 60
_FILE_PREVIEW = 2000


def call_digest(call: Call) -> str:
    """The same for identical calls by one owner, whatever the order of their arguments."""
    has_files = call.request and call.tool.operation and any(map(_is_file, call.tool.bindings.arguments.values()))
    inputs = {location: value for location, value in call.values.items() if location != OPTIONS}
    # A path names the same file while its content changes.
    return jsontext.digest(call.owner, tool_digest(call.tool), inputs, call.request if has_files else None)


@lru_cache(maxsize=1024)
def tool_digest(tool: Tool) -> str:
    """Changes when a staged call would no longer mean what it meant."""
    bindings = tool.bindings
    return jsontext.digest(
        (tool.name, tool.level, tool.operations, tool.operation and tool.operation.server),
        tool.input_schema,
        {name: each.target for name, each in bindings.arguments.items()},
        [(each.target, each.context, repr(each.value)) for each in bindings.fixed],
        tool.settings.steps,
        [tool_digest(member) for member in tool.members.values()],
    )


def new_entry(call: Call, digest: str, state: State, slot: str | None, doubtful: Entry | None = None) -> Entry:
    """`doubtful` is an identical earlier call whose outcome nobody learned."""
    now, key, limits = time.time(), new_id("k", 16), call.executor.settings.limits
    staged = Staged(
        key=key,
        tool=call.tool.name,
        level=call.tool.level,
        summary=call.keys.redactor.text(_summary(call)),
        details=call.keys.redactor.value(_details(call, doubtful)),
        key_detail=_key_detail(call),
        expires_at=timestamp(now + limits.staged_for),
        caller=call.caller.user,
    )
    # The earlier call's key goes upstream again, so that an API which takes one can still tell the repeat.
    upstream_key = jsontext.decode(doubtful.plan)["key"] if doubtful and doubtful.plan else key
    plan = {"version": PLAN_VERSION, "key": upstream_key, "arguments": call.arguments, "values": call.values}
    return Entry(
        key=key,
        owner=call.owner,
        digest=digest,
        slot=slot,
        state=state,
        tool=call.tool.name,
        tool_digest=tool_digest(call.tool),
        level=call.tool.level,
        caller=call.caller.user,
        staged=jsontext.encode(staged),
        plan=jsontext.encode({**plan, "request": call.request}),
        progress=doubtful.progress if doubtful else None,
        created_at=now,
        expires_at=now + limits.staged_for,
    )


def restore(call: Call, entry: Entry) -> None:
    """Make `call` exactly what was staged."""
    plan = jsontext.decode(entry.plan or b"")
    call.key, call.arguments, call.values = plan["key"], plan["arguments"], plan["values"]
    call.request = msgspec.convert(plan["request"], Request | None)


def pending_result(entry: Entry, *, ask: bool = True) -> Result:
    staged = entry.shown
    params = {"idempotency_key": entry.key}
    confirmation = {
        "summary": staged.summary,
        "details": staged.details,
        "level": staged.level,
        "expires_at": timestamp(entry.expires_at),
        "confirmation_method": {"tool": "confirm_call", "params": params},
        "cancel_method": {"tool": "cancel_call", "params": params},
    }
    return Result("pending_confirmation", confirmation=confirmation, staged=staged if ask else None)


def _summary(call: Call) -> str:
    tool = call.tool
    shown = [
        f"{name}={text}"
        for name, value in _shown_arguments(call).items()
        if len(text := jsontext.dumps(value)) <= _LONGEST_VALUE_IN_SUMMARY
    ][:_SUMMARIZED_ARGUMENTS]
    listed = ", ".join(shown + ["…"] * (len(shown) < len(call.arguments)))
    return printable(f"{tool.name}({listed}): {brief(tool.description, 0, 100)}")


def _details(call: Call, doubtful: Entry | None) -> dict[str, Any]:
    details: dict[str, Any] = {"arguments": _shown_arguments(call)}
    if call.request and call.tool.operation:
        details["request"] = f"{call.request.method} {for_display(call.request.url)}"
        if call.request.method == "PUT":
            fields = (each for each in call.tool.bindings.arguments.values() if each.target[:1] == ("body",))
            if left_out := [e.name for e in fields if len(e.target) > 1 and e.name not in call.arguments]:
                details["left_out_and_may_be_erased"] = left_out
    elif call.tool.operations:
        details["operations"] = list(call.tool.operations)
    if doubtful:
        when = timestamp(doubtful.created_at)
        details["warning"] = f"The same call was sent at {when} and may have taken effect. Check before you repeat it."
    return details


def _shown_arguments(call: Call) -> dict[str, Any]:
    shown = {}
    for name, value in call.arguments.items():
        argument = call.tool.bindings.arguments[name]
        if _is_file(argument):
            value = [_file_preview(each) for each in value] if isinstance(value, list) else _file_preview(value)
        elif isinstance(value, str) and argument.target[0] != "path" and name != "key" and may_be_credential(name):
            value = f"(a secret of {len(value)} characters)"
        shown[name] = value
    return shown


def _is_file(argument: Argument) -> bool:
    return FILE_TITLE in (argument.schema.get("title"), argument.schema.get("items", {}).get("title"))


def _file_preview(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _file_preview(child) for key, child in value.items()}
    return f"({len(value):,} characters)" if isinstance(value, str) and len(value) > _FILE_PREVIEW else value


def _key_detail(call: Call) -> str:
    """The value that best names what the call acts on: the last in its path, or else its first plain argument."""
    path = call.tool.operation.path if call.tool.operation else ""
    in_path = sorted(call.values.get("path", {}).items(), key=lambda entry: -path.find(f"{{{entry[0]}}}"))
    for _, value in (*in_path, *_shown_arguments(call).items()):
        text = str(value)
        if type(value) in (str, int) and 0 < len(text) <= 80 and text.isprintable() and text == text.strip():
            return text
    return call.tool.name
