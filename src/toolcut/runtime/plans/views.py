"""A write as a person is shown it: all that it does, and none of its secrets."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.casing import snake_case
from toolcut.common.printable import printable
from toolcut.conventions.fields import LABELS, STATES, is_own_id, role_of
from toolcut.conventions.records import choose_name, find_entity, list_objects, refer_to, without_details
from toolcut.conventions.secrets import is_secret_argument_key, is_secret_value
from toolcut.model.plan import Change, Check, StepView
from toolcut.questions.columns import flatten
from toolcut.runtime.call import Call
from toolcut.runtime.plans.baseline import list_affected
from toolcut.runtime.plans.changes import list_changes, mask_fields
from toolcut.runtime.plans.replaced import Replaced, list_unread
from toolcut.runtime.plans.subjects import Start, Subject, has_empty_filter, name_thing
from toolcut.runtime.shaping.mask import Masker
from toolcut.schema.files import holds_files
from toolcut.schema.prose import brief, sentences
from toolcut.schema.resolve import resolve
from toolcut.wire.urls import for_display

_SUMMARIZED_ARGUMENTS = 4
_LONGEST_VALUE_IN_SUMMARY, _LONGEST_KEY_DETAIL = 60, 80
_LONGEST_FACT, _MOST_FACTS, _MOST_ITEMS_NAMED = 200, 60, 10
_FILE_PREVIEW = 2000
_ESCAPED_REFERENCE = re.compile(r"%3Cstep%20.*?%3E")


def view_call(call: Call, number: int, check: Check, *, has_references: bool = False) -> StepView:
    """A write without anything of its subject."""
    redactor, tool = call.credentials.redactor, call.tool
    arguments = redactor.value({name: _show_argument(call, name, value) for name, value in call.arguments.items()})
    request = ", ".join(tool.operations)
    if call.request and tool.operation:
        request = redactor.text(f"{call.request.method} {for_display(call.request.url)}")
    return StepView(
        step=number,
        tool=tool.name,
        level=call.level,
        request=_ESCAPED_REFERENCE.sub(lambda match: unquote(match[0]), request) if has_references else request,
        route=tool.operations[0] if tool.operation else "",
        arguments=arguments,
        check=check,
        name=choose_name(arguments) if check == "nothing_replaced" else "",
        thing=name_thing(call),
        may_mean_all=has_empty_filter(call),
        undo="none",
        key_detail=_choose_key_detail(call, arguments),
        why_this_level=Masker().mask_text(redactor.text(call.own_level[1])) if call.own_level else "",
        left_out_and_may_be_erased=_list_left_out(call),
    )


def view_subject(view: StepView, call: Call, subject: Subject, data: Any, guarded: list[str]) -> StepView:
    """`view` with what the write does to its subject, which is `data` now."""
    affected = list_affected(call, subject.role, data)
    facts = _show_fields(call, list_facts(data))
    view = replace(
        view, check="checked", is_private=subject.is_private, facts=facts, name=choose_name(facts) or view.name
    )
    if subject.role == "removes" and isinstance(data, list):
        record = _show_fields(call, {"items": list(map(refer_to, data[:_MOST_ITEMS_NAMED]))})
        return replace(
            view, removes=True, record=record, item_count=len(data), is_count_whole=not isinstance(data, Start)
        )
    if subject.role == "removes":
        return replace(view, removes=True, record=_show_fields(call, _choose_telling(affected)))
    entity = find_entity(data) or {}
    telling = {key: without_details(entity[key]) for key in guarded if key in entity}
    known = {snake_case(key) for holder in list_objects(entity, 1) for key in holder}
    return replace(
        view,
        record=_show_fields(call, {key: fact for key, fact in telling.items() if len(str(fact)) <= _LONGEST_FACT}),
        changes=show_changes(call, affected),
        # Where the read has the field, the changes say whether anything is lost.
        left_out_and_may_be_erased=[name for name in view.left_out_and_may_be_erased if name not in known],
        unchanged=[each.name for each in affected if each.before == each.after],
        unchecked=list_unread(call, data) if subject.role == "changes" else [],
    )


def view_parent(view: StepView, call: Call, data: Any) -> StepView:
    """`view` with the fields of the thing that it adds to."""
    facts = _show_fields(call, list_facts(data))
    return replace(view, facts=facts, name=view.name or choose_name(facts))


def list_facts(data: Any) -> dict[str, Any]:
    """A record's short fields, by their dotted paths. Another record in it stands there by its name."""
    entity = {key: value for key, value in (find_entity(data) or {}).items() if not role_of(key)}
    plain = {key: without_details(value) if isinstance(value, dict | list) else value for key, value in entity.items()}
    short = ((path, value) for path, value in flatten(plain) if len(str(value)) <= _LONGEST_FACT)
    return dict(islice(short, _MOST_FACTS))


def show_changes(call: Call, replaced: list[Replaced]) -> list[Change]:
    hide = call.credentials.redactor.value
    return [replace(each, before=hide(each.before), after=hide(each.after)) for each in list_changes(replaced)]


def summarize_step(view: StepView) -> str:
    """`close_issue(repo="shop", number=7)`, with the arguments that are short."""
    texts = {name: jsontext.dumps(value) for name, value in view.arguments.items()}
    shown = [f"{name}={text}" for name, text in texts.items() if len(text) <= _LONGEST_VALUE_IN_SUMMARY]
    shown = shown[:_SUMMARIZED_ARGUMENTS]
    return printable(f"{view.tool}({', '.join([*shown, '…'] if len(shown) < len(texts) else shown)})")


def summarize_call(call: Call, view: StepView) -> str:
    # Only what the tool does: the rest of its description is advice for a model.
    about = next(each for each in sentences(call.tool.description) if each != "Deprecated.")
    return f"{summarize_step(view)}: {printable(brief(about, 0, 100))}"


def secret_arguments(call: Call) -> list[str]:
    """The passwords and the like among a call's arguments, at any depth."""
    return [secret for name, value in call.arguments.items() for secret in _find_secrets(value, _is_secret(call, name))]


def _is_secret(call: Call, name: str) -> bool:
    bindings = call.tool.bindings
    argument = bindings.arguments[name]
    if argument.target[0] == "path":
        return False  # It names what the call acts on, which a person has to see.
    is_marked = resolve(argument.schema, bindings.definitions).get("format") == "password"
    return is_marked or any(is_secret_value(each, call.arguments.get(name)) for each in (name, argument.target[-1]))


def _find_secrets(value: Any, is_secret: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _find_secrets(child, is_secret_argument_key(value, key, is_secret))
    elif isinstance(value, list):
        for item in value:
            yield from _find_secrets(item, is_secret)
    elif is_secret and isinstance(value, str):
        yield value


def _show_argument(call: Call, name: str, value: Any) -> Any:
    return _mask(value, _is_secret(call, name), holds_files(call.tool.bindings.arguments[name].schema))


def _mask(value: Any, is_secret: bool, are_files: bool) -> Any:
    if isinstance(value, dict):
        return {
            key: _mask(child, is_secret_argument_key(value, key, is_secret), are_files) for key, child in value.items()
        }
    if isinstance(value, list):
        return [_mask(item, is_secret, are_files) for item in value]
    if isinstance(value, str) and is_secret:
        return f"(a secret of {len(value)} characters)"
    is_long_file = isinstance(value, str) and are_files and len(value) > _FILE_PREVIEW
    return f"({len(value):,} characters)" if is_long_file else value


def _choose_telling(removed: list[Replaced]) -> dict[str, Any]:
    """What a deletion takes away, by its ids, its name and its state."""
    fields = {each.path[0]: each.before for each in removed}
    named = {key: value for key, value in fields.items() if is_own_id(key) or snake_case(key) in (*LABELS, *STATES)}
    return fields if all(map(is_own_id, named)) else named


def _show_fields(call: Call, fields: dict[str, Any]) -> dict[str, Any]:
    shown: dict[str, Any] = call.credentials.redactor.value(mask_fields(fields))
    return shown


def _list_left_out(call: Call) -> list[str]:
    if call.request is None or call.request.method != "PUT":
        return []
    fields = (each for each in call.tool.bindings.arguments.values() if each.target[0] == "body" and each.target[1:])
    return [each.name for each in fields if each.name not in call.arguments]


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
