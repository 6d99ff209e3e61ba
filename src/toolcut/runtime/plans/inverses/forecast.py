"""Which kind of inverse a write has, and how far that is likely to take it back."""

from typing import Literal

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.model.plan import StepView
from toolcut.model.settings.tools import UndoSettings
from toolcut.model.tool import IRREVERSIBLE
from toolcut.runtime.plans.differences import is_blank
from toolcut.runtime.plans.inverses.by_products import list_by_products
from toolcut.runtime.plans.inverses.collection import Lookout
from toolcut.runtime.plans.inverses.creations import forecast_addition, forecast_placement
from toolcut.runtime.plans.inverses.declared import forecast_declared
from toolcut.runtime.plans.inverses.deletions import forecast_deletion
from toolcut.runtime.plans.inverses.switches import forecast_switch
from toolcut.runtime.plans.inverses.updates import forecast_update
from toolcut.runtime.plans.inverses.written import Forecast, NoInverse, Written, name_fields
from toolcut.runtime.plans.subjects import adds_an_item

Kind = Literal["declared", "addition", "placement", "deletion", "switch", "update", "link_exists"]

_ACCEPTED = 202


def choose_kind(written: Written) -> Kind:
    """Raises NoInverse."""
    call, subject = written.call, written.subject
    if False in (call.tool.settings.undo, written.within is None or written.within.settings.undo):
        raise NoInverse("its author has ruled that out")
    if isinstance(call.tool.settings.undo, UndoSettings):
        return "declared"
    if subject is None:
        if call.tool.settings.preview and written.executor.settings.preview and adds_an_item(written.executor, call):
            return "addition"
        raise NoInverse("what it replaces is not known")
    if written.before is UNSET:
        if subject.role != "changes" or written.operation.method not in ("PUT", "POST"):
            raise NoInverse("what it replaces is not known")
        return "placement"
    if subject.role != "changes":
        return "deletion" if subject.role == "removes" else "switch"
    if subject.read.plan.paging and not (subject.item or subject.known_by or subject.section):
        raise NoInverse("it acts on a whole list")
    if call.values.get("body") not in (None, {}) or call.values.get("query"):
        return "update"
    is_link = written.operation.method == "PUT" and (subject.item or is_blank(written.before))
    return "link_exists" if is_link else "switch"


async def add_forecast(view: StepView, written: Written, lookout: Lookout | None) -> StepView:
    """`view` with its `undo`. There is no `lookout` for a step whose place an earlier one is yet to make."""
    if not written.executor.limits.undo_for or written.call.tool.operation is None:
        return view
    try:
        undo, note = await _forecast(written, lookout, view)
    except NoInverse as refusal:
        undo, note = "none", str(refusal)
    hide = written.call.credentials.redactor.text
    is_derived = undo != "none" and written.call.tool.settings.undo is True
    if is_derived and (by_products := await list_by_products(written, lookout)):
        view = replace(view, may_leave=hide(name_fields(by_products)))
        undo, note = "partial", "; ".join(filter(None, (note, f"it may make {view.may_leave}, which would stay")))
    return replace(view, undo=undo, undo_note=hide(note))


async def _forecast(written: Written, lookout: Lookout | None, view: StepView) -> Forecast:
    kind, settings = choose_kind(written), written.call.tool.settings.undo
    if isinstance(settings, UndoSettings):
        return forecast_declared(written, settings)
    if view.check in ("unreadable", "not_made_yet") or view.may_mean_all:
        raise NoInverse("what it replaces is not known")
    if kind == "link_exists":
        return Forecast("exact")
    if kind == "addition":
        forecast = await forecast_addition(written, lookout)
    else:
        forecast = _BY_KIND[kind](written)
    if forecast.undo != "exact":
        return forecast
    if written.operation.output.status == _ACCEPTED:
        return Forecast("partial", "the API does the work later, so it may not be seen to be undone")
    return Forecast("partial", "what it has set off stays so") if view.level == IRREVERSIBLE else forecast


_BY_KIND = {
    "placement": forecast_placement,
    "deletion": forecast_deletion,
    "switch": forecast_switch,
    "update": forecast_update,
}
