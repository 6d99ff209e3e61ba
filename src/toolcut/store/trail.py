"""The audit trail as an auditor reads it: events, each write among them with its record, values and approver."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NamedTuple

from msgspec import UNSET, Struct
from msgspec.structs import replace
from sqlalchemy import select

from toolcut.model.plan import StepView
from toolcut.store.runs import UNSETTLED, Event, Run
from toolcut.store.store import Store
from toolcut.store.tables import events

_OUTCOMES_OF_A_CALL = ("done", "failed", "unknown")
_RUNS_HELD = 64


class Values(NamedTuple):
    """The fields that a step has changed, without secrets. None where they are not known."""

    before: Any = None
    after: Any = None


OpenValues = Callable[[Run], Awaitable[dict[int, Values]]]
"""Gives what was read around a run's steps, by their numbers. That is sealed with its caller's credential."""


class Query(Struct, frozen=True, kw_only=True):
    """Which events to list. `key` is that of any run of a job, and selects the whole job."""

    key: str | None = None
    tool: str | None = None
    caller: str | None = None
    since: float | None = None
    until: float | None = None
    limit: int | None = None
    """Only the last so many."""


class Write(Struct, frozen=True):
    """What is known of the step whose outcome an event is."""

    record: str | None = None
    request: str | None = None
    arguments: dict[str, Any] | None = None
    before: Any = None
    after: Any = None
    approver: str | None = None
    rule: str | None = None


async def list_events(store: Store, query: Query) -> list[Event]:
    """Oldest first."""
    columns = [events.c[name] for name in Event.__struct_fields__]
    chosen = select(*columns).order_by(events.c.id.desc()).limit(query.limit)
    if query.key is not None:
        run = await store.ledger.get(query.key)
        job = await store.ledger.list_job(run.root) if run else []
        chosen = chosen.where(events.c.key.in_([query.key, *(each.key for each in job)]))
    if query.tool is not None:
        chosen = chosen.where(events.c.tool == query.tool)
    if query.caller is not None:
        chosen = chosen.where(events.c.caller == query.caller)
    if query.since is not None:
        chosen = chosen.where(events.c.at >= query.since)
    if query.until is not None:
        chosen = chosen.where(events.c.at < query.until)
    return await store.database.run(lambda connection: [Event(*row) for row in connection.execute(chosen)][::-1])


async def pair_with_writes(
    store: Store, listed: list[Event], open_values: OpenValues | None = None
) -> AsyncIterator[tuple[Event, Write]]:
    """Each event with its write. That is empty if it is not the outcome of one, or its run is forgotten."""
    held: dict[str, dict[int | None, Write]] = {}
    for event in listed:
        if event.step is None and event.event not in _OUTCOMES_OF_A_CALL:
            yield event, Write()
            continue
        writes = held.pop(event.key) if event.key in held else await _list_writes(store, event.key, open_values)
        held[event.key] = writes  # Last, so that the one which was unused the longest goes first.
        if len(held) > _RUNS_HELD:
            del held[next(iter(held))]
        write = writes.get(event.step, Write())
        yield event, write if event.event in ("done", *UNSETTLED) else replace(write, after=None)


async def _list_writes(store: Store, key: str, open_values: OpenValues | None) -> dict[int | None, Write]:
    """By the `step` of their events, which is None for a single call."""
    run = await store.ledger.get(key)
    if run is None:
        return {}
    opened = await open_values(run) if open_values else {}
    rules = _list_rules(run)
    writes: dict[int | None, Write] = {}
    for row, view in run.pair_with_views(await store.ledger.steps_of(key)):
        values = opened.get(row.number) or _read_shown_values(view)
        writes[None if run.kind == "call" else row.number] = Write(
            record=view.name or None,
            request=view.request or None,
            arguments=view.arguments or None,
            before=values.before,
            after=values.after,
            approver=run.approver,
            rule=rules.get(row.number, rules.get(None)),
        )
    return writes


def _list_rules(run: Run) -> dict[int | None, str]:
    """The rule that has let each step go unasked, by its number. One for all steps is under None."""
    needs = run.heading.needs if run.is_delegated else []
    return {number: need.rule for need in needs for number in need.steps or (None,)}


def _read_shown_values(view: StepView) -> Values:
    """Those of its question. The step was sent only because its record still had the ones before."""
    if view.removes:
        return Values(before=view.facts | view.record or None)
    before = {".".join(each.path): each.before for each in view.changes if each.before is not UNSET}
    after = {".".join(each.path): each.after for each in view.changes if each.after is not UNSET}
    return Values(before or None, after or None)
