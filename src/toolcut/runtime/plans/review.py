"""Finding out what a plan's writes would change, with as few reads as will do."""

import asyncio
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.common.paths import key_for
from toolcut.conventions.fields import is_volatile
from toolcut.conventions.records import find_entity
from toolcut.conventions.resources import last_word
from toolcut.model.plan import Check, StepView
from toolcut.model.result import CallError
from toolcut.model.staged import timestamp
from toolcut.model.tool import SEND_BY_READS
from toolcut.runtime.call import Call
from toolcut.runtime.executor import Executor
from toolcut.runtime.plans.baseline import build_baseline, choose_guarded, list_affected, list_guarded, shares_a_word
from toolcut.runtime.plans.inverses.collection import Lookout
from toolcut.runtime.plans.inverses.forecast import add_forecast
from toolcut.runtime.plans.inverses.written import Written
from toolcut.runtime.plans.read_backs import list_names, list_path_values, list_subject_ids
from toolcut.runtime.plans.records import Seen, Step, call_digest, step_digest
from toolcut.runtime.plans.replaced import list_unread
from toolcut.runtime.plans.sending import Apis
from toolcut.runtime.plans.sightings import Sightings
from toolcut.runtime.plans.subjects import Subject, adds_an_item, find_parent, find_subject, read_subject, strip_query
from toolcut.runtime.plans.views import list_facts, view_call, view_parent, view_subject
from toolcut.runtime.plans.wanted import Wanted

_READS_AT_ONCE = 8
# After this many reads in a row have met an outage, the others are not tried.
_MOST_OUTAGES = 16
_STEPS_BETWEEN_TURNS = 50


class Reviewed(NamedTuple):
    steps: list[Step]
    views: list[StepView]
    warned_until: float | None
    """When the last write was sent that one of them repeats, and whose outcome is unknown."""


async def review_call(
    executor: Executor, call: Call, mentioned: Collection[str], lookout: Lookout
) -> tuple[StepView, Seen]:
    """For a single write. `mentioned` are the names of the fields that rules read."""
    subject = find_subject(executor, call)
    view = view_call(call, 1, _judge_unread(executor, call))
    seen = Seen(view.check)
    if subject:
        view, seen = _look(view, call, subject, await _try_reading(executor, subject), mentioned)
    return await add_forecast(view, Written(executor, call, None, subject, seen.value), lookout), seen


async def review_as_it_comes(
    executor: Executor, wanted: Wanted, number: int, sightings: Sightings, lookout: Lookout
) -> tuple[StepView, Subject | None, Seen, Any]:
    """For a write that nobody was shown. It must not replace another value than its own tool has read.

    If that has read none, this reads the subject for the log and for an undo, and gives it last. Otherwise UNSET.
    """
    call, view = wanted.call, _view_wanted(executor, wanted, number)
    subject, seen, just_read = find_subject(executor, call, wanted.holder), Seen(view.check), UNSET
    if subject:
        data = sightings.find(subject)
        if data is UNSET and _is_enough(call, subject, item := sightings.find_in_list(subject), whole=False):
            data = item
        if data is UNSET:
            data = just_read = await _try_reading(executor, subject)
        view, seen = _look(view, call, subject, data, ())
    view = await add_forecast(view, _describe_write(executor, wanted, subject, seen), lookout)
    return view, subject, seen, just_read if seen.check == "checked" else UNSET


async def review_plan(apis: Apis, wants: list[Wanted], sightings: Sightings, mentioned: Collection[str]) -> Reviewed:
    """`mentioned` are the names that the driver spells out."""
    subjects = [_find_subject(apis, wanted) for wanted in wants]
    found = await _Reader(apis, sightings, mentioned).read_all(wants, subjects)
    so_far, lookout, seens = _PlanSoFar(), Lookout(), []
    views: list[StepView] = []
    for number, (wanted, subject) in enumerate(zip(wants, subjects, strict=True), 1):
        executor = apis.executor_of(wanted.call.tool)
        view, seen = so_far.look(_view_wanted(executor, wanted, number), wanted, subject, found, mentioned)
        if subject is None and len(wants) > 1:
            view = _add_parent(executor, view, wanted.call, sightings)
        written = _describe_write(executor, wanted, subject, seen)
        views.append(await _forecast_step(view, written, views, lookout))
        seens.append(seen)
        if number % _STEPS_BETWEEN_TURNS == 0:
            await asyncio.sleep(0)
    steps = [
        so_far.build_step(number, wanted, subject, seen, view.level)
        for number, (wanted, subject, seen, view) in enumerate(zip(wants, subjects, seens, views, strict=True), 1)
    ]
    return Reviewed(steps, *await _warn_of_repeats(apis, wants, views))


class _PlanSoFar:
    """What the steps before each one would have done, and which subjects come again."""

    def __init__(self) -> None:
        self._made: set[str] = set()
        """The addresses that are written to, and the names that bodies give."""
        self._makers: dict[str, int] = {}
        """The step that first brings each of those about."""
        self._left: dict[str, Any] = {}
        """By address, each subject as the steps so far would leave it."""
        self._last_step: dict[str, int] = {}
        self._guarded: dict[str, set[str]] = {}

    def look(
        self, view: StepView, wanted: Wanted, subject: Subject | None, found: dict[str, Any], mentioned: Collection[str]
    ) -> tuple[StepView, Seen]:
        call, seen = wanted.call, Seen(view.check)
        if subject:
            data = found.get(_name_read(subject), UNSET)
            is_by_reference = _is_by_reference(wanted, subject)
            if is_by_reference or (data is UNSET and self._may_be_made(subject)):
                view, seen = replace(view, check="not_made_yet"), Seen("not_made_yet", is_by_reference=is_by_reference)
            else:
                view, seen = self._look_after_others(view, call, subject, data, mentioned)
            self._last_step[strip_query(subject.address)] = view.step
            self._made.add(subject.address)
        if view.check != "checked":
            places = [
                *([subject.address] if subject else ()),
                *(each for each in list_path_values(call) if not each.isdecimal()),
            ]
            makers = {self._makers[place] for place in places if place in self._makers}
            view = replace(view, depends_on=sorted({*view.depends_on, *makers}))
        names = list_names(call.values.get("body"))
        self._made.update(names)
        for place in [*names, *([subject.address] if subject and view.check == "not_found" else ())]:
            self._makers.setdefault(place, view.step)
        return view, seen

    def build_step(self, number: int, wanted: Wanted, subject: Subject | None, seen: Seen, level: int) -> Step:
        has_references = bool(wanted.references)
        return Step(
            tool=wanted.name,
            arguments=wanted.arguments,
            digest=step_digest(wanted.call, has_references=has_references),
            level=level,
            has_references=has_references,
            key=wanted.key,
            site=wanted.site,
            follows=wanted.follows,
            seen=seen,
            ids=list_subject_ids(wanted.call),
            is_acted_on_again=subject is not None and self._last_step[strip_query(subject.address)] > number,
            watches_parent=not (subject and subject.role == "acts_on") and self._may_alter_parent(number, wanted.call),
        )

    def _look_after_others(
        self, view: StepView, call: Call, subject: Subject, data: Any, mentioned: Collection[str]
    ) -> tuple[StepView, Seen]:
        first_view, seen = _look(view, call, subject, data, mentioned)
        if seen.check != "checked":
            return first_view, seen
        names = self._guarded.setdefault(strip_query(subject.address), set())
        names.update(each.path[0] for each in list_guarded(call, subject.role, data, seen.guarded))
        left = self._left.get(subject.address, data)
        self._left[subject.address] = _apply_write(call, subject, left)
        return (first_view if left is data else view_subject(view, call, subject, left, seen.guarded)), seen

    def _may_be_made(self, subject: Subject) -> bool:
        return subject.address in self._made or not self._made.isdisjoint(list_path_values(subject.read))

    def _may_alter_parent(self, number: int, call: Call) -> bool:
        """Whether it is named for a field of the thing above, such as `labels`, that a later step rests on."""
        if call.request is None or call.tool.operation is None:
            return False
        address, word = strip_query(call.request.url), last_word(call.tool.operation)
        for parent in (address.rsplit("/", 1)[0], address.rsplit("/", 2)[0]):
            if self._last_step.get(parent, 0) > number:
                return any(shares_a_word(name, word) for name in self._guarded.get(parent, ()))
        return False


class _Reader:
    """The reader of a plan's subjects."""

    def __init__(self, apis: Apis, sightings: Sightings, mentioned: Collection[str]) -> None:
        self._apis = apis
        self._sightings = sightings
        self._mentioned = mentioned
        self._found: dict[str, Any] = {}
        self._outages: Counter[str] = Counter()
        self._given_up: dict[str, CallError] = {}

    async def read_all(self, wants: list[Wanted], subjects: list[Subject | None]) -> dict[str, Any]:
        """Each subject's data, by `_name_read`: UNSET if it is not found, and the error if it cannot be read."""
        pairs = zip(wants, subjects, strict=True)
        readable = [(each.call, subject) for each, subject in pairs if subject and not _is_by_reference(each, subject)]
        uses = Counter(subject.address for _, subject in readable)
        agrees: dict[tuple[str, ...], bool] = {}
        unread: dict[str, Subject] = {}
        for call, subject in readable:
            data = self._sightings.find(subject)
            item = self._sightings.find_in_list(subject) if data is UNSET and uses[subject.address] == 1 else UNSET
            if _is_enough(call, subject, item, whole=True):
                kind = (call.tool.name, *sorted(call.arguments))
                if kind not in agrees:
                    agrees[kind] = await self._agrees_with_read(call, subject, item)
                data = item if agrees[kind] else UNSET
            if data is not UNSET:
                self._found.setdefault(_name_read(subject), data)
            elif _name_read(subject) not in self._found:
                unread[_name_read(subject)] = subject
        waiting = iter(unread.values())

        async def read_in_turn() -> None:
            for subject in waiting:
                await self._read(subject)

        await asyncio.gather(*(read_in_turn() for _ in range(min(_READS_AT_ONCE, len(unread)))))
        return self._found

    async def _agrees_with_read(self, call: Call, subject: Subject, item: Any) -> bool:
        """A list may give its items in another form than their own read. One of each kind of step tells."""
        data = await self._read(subject)
        if data is UNSET or isinstance(data, CallError):
            return False
        guarded = choose_guarded(call, subject.role, data, self._mentioned)
        own, listed = (build_baseline(list_guarded(call, subject.role, each, guarded)) for each in (data, item))
        own_facts, listed_facts = (list_facts(each) for each in (data, item))
        is_as_full = own_facts.keys() == listed_facts.keys()
        return (
            own == listed and is_as_full and all(is_volatile(k) or own_facts[k] == listed_facts[k] for k in own_facts)
        )

    async def _read(self, subject: Subject) -> Any:
        api = subject.read.tool.api
        data = self._given_up.get(api) or await _try_reading(self._apis.executor_of(subject.read.tool), subject)
        if isinstance(data, CallError) and data.retryable:
            self._outages[api] += 1
            if data.code == "RATE_LIMITED" or self._outages[api] >= _MOST_OUTAGES:
                self._given_up[api] = data
        else:
            self._outages[api] = 0
        self._found[_name_read(subject)] = data
        return data


def _find_subject(apis: Apis, wanted: Wanted) -> Subject | None:
    return find_subject(apis.executor_of(wanted.call.tool), wanted.call, wanted.holder)


def _describe_write(executor: Executor, wanted: Wanted, subject: Subject | None, seen: Seen) -> Written:
    """Any tool that it is a step of can rule its inverse out, however far above."""
    ruling_out = (each.tool for each in wanted.holders if each.tool.settings.undo is False)
    return Written(executor, wanted.call, next(ruling_out, wanted.holder), subject, seen.value)


async def _forecast_step(view: StepView, written: Written, earlier: list[StepView], lookout: Lookout) -> StepView:
    """An edit of what the plan makes is taken back with the making."""
    makers = [earlier[number - 1] for number in view.depends_on if 0 < number < view.step]
    is_edit = view.check == "not_made_yet" and written.subject is not None and written.subject.role == "changes"
    if is_edit and len(makers) == 1 and makers[0].check != "checked" and written.call.tool.settings.undo is True:
        return replace(view, undo=makers[0].undo, undo_note=makers[0].undo_note)
    return await add_forecast(view, written, None if makers else lookout)


def _add_parent(executor: Executor, view: StepView, call: Call, sightings: Sightings) -> StepView:
    """A comment is known by its issue, if the script has read that."""
    parent = find_parent(executor, call)
    data = parent and (sightings.find(parent) or sightings.find_in_list(parent))
    return view_parent(view, call, data) if isinstance(data, dict) else view


def _name_read(subject: Subject) -> str:
    return f"{subject.role == 'removes'} {subject.address}"


def _is_by_reference(wanted: Wanted, subject: Subject) -> bool:
    return any(str(each) in jsontext.dumps(subject.read.arguments) for each in wanted.references)


def _is_enough(call: Call, subject: Subject, item: Any, *, whole: bool) -> bool:
    """Whether a list's item can stand for a subject. Only if it may be `whole` can it stand for one that is deleted."""
    if item is UNSET or "?" in subject.address or subject.section:
        return False
    if subject.role != "changes":
        return whole
    affected = list_affected(call, subject.role, item)
    is_plain = not any(isinstance(each.before, dict | list) or (each.after is UNSET and not whole) for each in affected)
    return is_plain and not list_unread(call, item) and (whole or call.request is None or call.request.method != "PUT")


async def _try_reading(executor: Executor, subject: Subject) -> Any:
    try:
        return await read_subject(executor, subject)
    except CallError as error:
        return error


def _look(view: StepView, call: Call, subject: Subject, data: Any, mentioned: Collection[str]) -> tuple[StepView, Seen]:
    if isinstance(data, CallError):
        return replace(view, check="unreadable", read_error=data.code), Seen("unreadable")
    if data is UNSET:
        return replace(view, check="not_found"), Seen("not_found")
    guarded = choose_guarded(call, subject.role, data, mentioned)
    return view_subject(view, call, subject, data, guarded), Seen("checked", jsontext.dumps(data), guarded)


def _judge_unread(executor: Executor, call: Call) -> Check:
    if call.tool.runs_script or call.tool.name == SEND_BY_READS:
        return "nothing_replaced"  # It only lets reads go on.
    if call.tool.has_steps:
        return "unplanned"
    return "nothing_replaced" if adds_an_item(executor, call) else "no_read"


def _view_wanted(executor: Executor, wanted: Wanted, number: int) -> StepView:
    call = wanted.call
    view = view_call(call, number, _judge_unread(executor, call), has_references=bool(wanted.references))
    view = replace(view, depends_on=sorted(wanted.needs), undoes=wanted.undoes)
    holders = wanted.around if call.tool.has_steps else wanted.holders
    if not holders:
        return view
    # An author may have set a whole tool above each of its steps.
    raised = [each.level for each in holders if each.level > max(member.level for member in each.tool.members.values())]
    name = executor.related.name_step(call.tool) if wanted.outer and call.tool.operation else view.tool
    return replace(view, tool=name, within=holders[0].tool.name, level=max([view.level, *raised]))


def _apply_write(call: Call, subject: Subject, data: Any) -> Any:
    """`data`, with the plain fields that an update sets."""
    entity = find_entity(data)
    if entity is None or subject.role != "changes":
        return data
    left = jsontext.decode(jsontext.encode(data))
    for each in list_affected(call, subject.role, data):
        if len(each.path) == 1 and each.after is not UNSET and (key := key_for(entity, each.path[0])):
            (find_entity(left) or {})[key] = each.after
    return left


async def _warn_of_repeats(
    apis: Apis, wants: list[Wanted], views: list[StepView]
) -> tuple[list[StepView], float | None]:
    digests = [call_digest(wanted.call) for wanted in wants]
    sent_at = {step.digest: step.at for step in await apis.store.ledger.find_unsettled(set(digests))}
    warned = [
        replace(view, unknown_since=timestamp(sent_at[digest])) if digest in sent_at else view
        for view, digest in zip(views, digests, strict=True)
    ]
    return warned, max(sent_at.values(), default=None)
