"""What a person is shown of a write: all that it does, and none of its secrets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from toolcut.common import jsontext
from toolcut.common.printable import printable
from toolcut.conventions.secrets import is_secret_argument, is_secret_argument_key
from toolcut.model.baseline import digest_value, split_readings
from toolcut.model.staged import Staged, timestamp
from toolcut.runtime.call import Call
from toolcut.runtime.shaping.mask import Masker
from toolcut.schema.files import holds_files
from toolcut.schema.prose import brief, sentences
from toolcut.schema.resolve import resolve
from toolcut.wire.urls import for_display

if TYPE_CHECKING:
    from toolcut.runtime.writes.current import Preview

_SUMMARIZED_ARGUMENTS = 4
_LONGEST_VALUE_IN_SUMMARY, _LONGEST_KEY_DETAIL = 60, 80
_FILE_PREVIEW = 2000


def build_prompt(
    call: Call, key: str, expires_at: float, unknown_since: float | None, preview: Preview | None
) -> Staged:
    """The call as a person is asked about it. `unknown_since` is when an identical one had an unknown outcome."""
    redactor = call.credentials.redactor
    arguments = redactor.value({name: _show_argument(call, name, value) for name, value in call.arguments.items()})
    details = {"arguments": arguments, **redactor.value(_describe_effects(call))}
    if call.own_level:
        details["why_this_level"] = Masker().mask_text(redactor.text(call.own_level[1]))
    if preview:
        details["changes"] = preview.lines
    if unknown_since:
        when = timestamp(unknown_since)
        details["warning"] = f"The same call was sent at {when} and may have taken effect. Check before you repeat it."
    fingerprint = call.credentials.fingerprint
    steady, readings = split_readings(preview.baseline or {}) if preview else ({}, {})
    return Staged(
        key=key,
        tool=call.tool.name,
        level=call.level,
        summary=_summarize(call, arguments),
        details=details,
        key_detail=_choose_key_detail(call, arguments),
        expires_at=timestamp(expires_at),
        caller=call.caller.user,
        state_digest=jsontext.digest(fingerprint, steady) if preview else "",
        readings={name: digest_value([fingerprint, value]) for name, value in readings.items()},
        hidden_from_model=("changes",) if preview and preview.is_private else (),
    )


def secret_arguments(call: Call) -> list[str]:
    """The passwords and the like among a call's arguments, at any depth."""
    return [secret for name, value in call.arguments.items() for secret in _find_secrets(value, _is_secret(call, name))]


def _is_secret(call: Call, name: str) -> bool:
    bindings = call.tool.bindings
    argument = bindings.arguments[name]
    if argument.target[0] == "path":
        return False  # It names what the call acts on, which a person has to see.
    is_marked = resolve(argument.schema, bindings.definitions).get("format") == "password"
    return is_marked or is_secret_argument(name) or is_secret_argument(argument.target[-1])


def _find_secrets(value: Any, is_secret: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _find_secrets(child, is_secret_argument_key(value, key))
    elif isinstance(value, list):
        for item in value:
            yield from _find_secrets(item, is_secret)
    elif is_secret and isinstance(value, str):
        yield value


def _show_argument(call: Call, name: str, value: Any) -> Any:
    return _mask(value, _is_secret(call, name), holds_files(call.tool.bindings.arguments[name].schema))


def _mask(value: Any, is_secret: bool, are_files: bool) -> Any:
    if isinstance(value, dict):
        return {key: _mask(child, is_secret_argument_key(value, key), are_files) for key, child in value.items()}
    if isinstance(value, list):
        return [_mask(item, is_secret, are_files) for item in value]
    if isinstance(value, str) and is_secret:
        return f"(a secret of {len(value)} characters)"
    is_long_file = isinstance(value, str) and are_files and len(value) > _FILE_PREVIEW
    return f"({len(value):,} characters)" if is_long_file else value


def _summarize(call: Call, arguments: dict[str, Any]) -> str:
    texts = {name: jsontext.dumps(value) for name, value in arguments.items()}
    shown = [f"{name}={text}" for name, text in texts.items() if len(text) <= _LONGEST_VALUE_IN_SUMMARY]
    shown = shown[:_SUMMARIZED_ARGUMENTS]
    listed = ", ".join([*shown, "…"] if len(shown) < len(arguments) else shown)
    # Only what the tool does: the rest of its description is advice for a model.
    about = next(each for each in sentences(call.tool.description) if each != "Deprecated.")
    return printable(f"{call.tool.name}({listed}): {brief(about, 0, 100)}")


def _describe_effects(call: Call) -> dict[str, Any]:
    tool, request = call.tool, call.request
    if not (request and tool.operation):
        return {"operations": list(tool.operations)} if tool.operations else {}
    effects: dict[str, Any] = {"request": f"{request.method} {for_display(request.url)}"}
    if request.method == "PUT":
        fields = (each for each in tool.bindings.arguments.values() if each.target[0] == "body" and each.target[1:])
        if left_out := [each.name for each in fields if each.name not in call.arguments]:
            effects["left_out_and_may_be_erased"] = left_out
    return effects


def _choose_key_detail(call: Call, shown: dict[str, Any]) -> str:
    """The value that best names what the call acts on: the last in its path, or else its first plain argument."""
    path = call.tool.operation.path if call.tool.operation else ""
    in_path = sorted(call.values.get("path", {}).items(), key=lambda entry: -path.find(f"{{{entry[0]}}}"))
    # In the tool's order, so that the model does not pick it by the order of its arguments.
    plain = [
        shown[name] for name in call.tool.bindings.arguments if name in shown and shown[name] == call.arguments[name]
    ]
    for value in (*(value for _, value in in_path), *plain):
        text = str(value)
        can_be_typed = 0 < len(text) <= _LONGEST_KEY_DETAIL and text.isprintable() and text == text.strip()
        if type(value) in (str, int) and can_be_typed and call.credentials.redactor.text(text) == text:
            return text
    return call.tool.name
