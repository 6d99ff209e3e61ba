"""The form of a run's view. It carries all that a person has chosen so far, so the server keeps none of that."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from toolcut.model.plan import read_step_numbers


class Form(Struct, frozen=True, kw_only=True):
    """Its fields, after the button that was pressed has changed them."""

    action: str = ""
    """That button's name, without what follows a colon."""
    version: str = ""
    """Tells what the person had before them."""
    left_out: frozenset[int] = frozenset()
    query: str = ""
    filters: tuple[str, ...] = ()
    page: int = 1
    reason: str = ""
    key_detail: str = ""


def is_decision(fields: Mapping[str, str]) -> bool:
    return _read_button(fields)[0] in ("approve", "decline")


def read_form(fields: Mapping[str, str], step_count: int) -> Form:
    """Raises ValueError."""
    action, argument = _read_button(fields)
    form = Form(
        action=action,
        version=fields.get("version", ""),
        left_out=frozenset(read_step_numbers(fields.get("left_out", ""), step_count)),
        query=fields.get("query", ""),
        filters=tuple(fields.get("filters", "").split()),
        page=int(fields.get("page") or 1),
        reason=fields.get("reason", ""),
        key_detail=fields.get("key_detail", ""),
    )
    match action:
        case "leave_out":
            return replace(form, left_out=form.left_out | read_step_numbers(argument, step_count))
        case "put_back":
            return replace(form, left_out=form.left_out - read_step_numbers(argument, step_count))
        case "filter":
            return replace(form, filters=tuple(sorted({*form.filters} ^ {argument})), page=1)
        case "clear":
            return replace(form, filters=(), page=1)
        case "search":
            return replace(form, page=1)
        case "page":
            return replace(form, page=int(argument))
    return form


def _read_button(fields: Mapping[str, str]) -> tuple[str, str]:
    action, _, argument = fields.get("do", "").partition(":")
    return action, argument
