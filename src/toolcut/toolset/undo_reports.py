"""The report of an undo, read back from its result for a person."""

from typing import Any, get_args

import msgspec
from msgspec import Struct

from toolcut.common import jsontext
from toolcut.model.settings.results import ResultSettings
from toolcut.runtime.handles import HandleStore
from toolcut.runtime.records import StoredReply
from toolcut.store import Store
from toolcut.undo.report import State


class ReportLine(Struct, frozen=True):
    """What has become of one step of the run that was taken back."""

    step: int = 0
    plan: int = 0
    """Which of its job's plans has the step, from the second on."""
    call: str = ""
    record: str = ""
    outcome: str = ""
    reason: str = ""


class UndoReport(Struct, frozen=True):
    counts: dict[str, int]
    """By outcome."""
    lines: list[ReportLine]
    """The steps that are not restored. Restored ones are only here if they are few."""
    note: str
    is_whole: bool
    """False once only the start of a long report is kept."""


async def read_undo_report(store: Store, owner: str, envelope: dict[str, Any]) -> UndoReport | None:
    """None for a result without one, as when the undo has stopped at an error."""
    data, handle = envelope.get("data"), (envelope.get("omitted") or {}).get("result_id")
    stored = await HandleStore(store, ResultSettings()).find(handle, owner, StoredReply) if handle else None
    if stored:
        data = jsontext.decode(stored.content)
    if not isinstance(data, dict):
        return None
    counts = {state: data[state] for state in get_args(State) if data.get(state)}
    # A list that was cut to fit ends in a text that says so.
    lines = [msgspec.convert(each, ReportLine) for each in data.get("steps", ()) if isinstance(each, dict)]
    return UndoReport(counts, lines, data.get("note", ""), is_whole=bool(stored) or not handle)
