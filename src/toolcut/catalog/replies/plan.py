"""Planning how a tool's replies are read."""

from __future__ import annotations

from msgspec.structs import replace

from toolcut.catalog.replies.fields import chosen_fields, unknown_fields
from toolcut.catalog.replies.paging import plan_paging
from toolcut.catalog.replies.related import RelatedTools, check_next_steps
from toolcut.catalog.replies.units import declared_units, with_units
from toolcut.catalog.selected import Selected
from toolcut.common.casing import snake_case
from toolcut.common.errors import KeyPath, SettingError
from toolcut.model.operation import Operation, Schema, Target
from toolcut.model.problem import Problem
from toolcut.model.reply_plan import Paging, ReplyPlan
from toolcut.model.settings import Settings, ToolSettings
from toolcut.model.tool import READ, Bindings, Fixed

# Every definition repeats these, so each word counts.
_LISTING: dict[str, Schema] = {
    "cursor": {"type": "string", "description": "A next_cursor."},
    "limit": {"type": "integer", "minimum": 1, "description": "Most items."},
}
_DETAILS: dict[str, Schema] = {"include_details": {"type": "boolean", "description": "Do not trim."}}


def narrowed(operation: Operation, chosen: ToolSettings) -> Operation:
    """The operation asking for only the chosen fields, where its protocol can."""
    if operation.narrow is None:
        return operation
    try:
        fields = chosen_fields(chosen.fields, ())
    except SettingError:
        return operation  # Binding the tool reports it, with its place.
    if fields is None or fields.words:
        return operation
    currencies = [
        ".".join([*amount.split(".")[:-1], money.currency_field])
        for amount, money in chosen.money.items()
        if money.currency_field and tuple(amount.split(".")) in fields.paths
    ]
    return operation.narrow([*map(".".join, fields.paths), *currencies])


def plan_replies(
    operation: Operation, level: int, chosen: ToolSettings, settings: Settings, related: RelatedTools, path: KeyPath
) -> ReplyPlan:
    if level != READ:
        return ReplyPlan()
    paging, inputs = plan_paging(operation, chosen.paging, (*path, "paging"))
    # An input that the settings pin, rename or describe stays in their hands.
    entries = {**settings.arguments, **chosen.arguments}
    named = {snake_case(entry.source or name) for name, entry in entries.items()} - _LISTING.keys()
    hidden = frozenset(target for target in inputs if snake_case(target[-1]) not in named)
    if paging:
        paging = _keep_own_inputs(paging, hidden, named)
    is_whole = not settings.results.lean or related.has_put(operation)
    may_trim = not is_whole and (paging or not chosen.fields) and _gives_json(operation)
    options = {**(_LISTING if paging else {}), **(_DETAILS if may_trim else {})}
    if paging and paging.size and paging.allows_no_items:
        options["limit"] = {**options["limit"], "minimum": 0}
    return ReplyPlan(options, hidden, paging)


def _keep_own_inputs(paging: Paging, hidden: frozenset[Target], named: set[str]) -> Paging:
    """`paging`, setting only the inputs that the model does not see."""
    start = {target: value for target, value in paging.start.items() if target[:2] in hidden}
    # A size inside an object that stays visible is set only when `limit` is given.
    is_ours = paging.size and (paging.size[:2] in hidden or (paging.size[2:] and not _is_named(paging.size, named)))
    return replace(paging, start=start, size=paging.size if is_ours else None)


def _is_named(target: Target, named: set[str]) -> bool:
    """Whether the settings speak of a nested input, or of its object."""
    return any(name.startswith(snake_case(target[1])) for name in named)


def complete_reply_plan(bindings: Bindings, chosen: ToolSettings, catalog: Selected, path: KeyPath) -> Bindings:
    """The last word on a tool's bindings, once its arguments have their final names. Composite tools pass here too."""
    check_next_steps(chosen, catalog, path)
    reply_plan = replace(
        bindings.reply_plan,
        fields=chosen_fields(chosen.fields, (*path, "fields")),
        units=declared_units(catalog.settings.results, chosen),
    )
    if reply_plan.fields and chosen.operation:
        operation = catalog.operations.named(chosen.operation, (*path, "operation"))
        for message in unknown_fields(reply_plan.fields, operation, reply_plan.paging, catalog.settings.terms):
            catalog.problems.append(Problem("unknown-field", ".".join(map(str, (*path, "fields"))), message))
    start = [Fixed(target, {}, value) for target, value in reply_plan.paging.start.items()] if reply_plan.paging else []
    return with_units(replace(bindings, reply_plan=reply_plan, fixed=(*bindings.fixed, *start)), catalog.settings.terms)


def _gives_json(operation: Operation) -> bool:
    output = operation.output
    media_type = output.media_type or "json"
    return operation.method != "HEAD" and output.status != 204 and ("json" in media_type or "*" in media_type)
