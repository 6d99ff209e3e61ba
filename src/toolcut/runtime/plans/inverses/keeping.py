"""What has to be read around a write, and kept with it, so that it can be taken back."""

from contextlib import suppress
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.conventions.records import find_entity
from toolcut.model.result import CallError
from toolcut.runtime.call import Call
from toolcut.runtime.plans.changes import mask_fields
from toolcut.runtime.plans.differences import is_another_record
from toolcut.runtime.plans.inverses.collection import Lookout
from toolcut.runtime.plans.inverses.creations import Taken, list_added, look_first
from toolcut.runtime.plans.inverses.forecast import choose_kind
from toolcut.runtime.plans.inverses.updates import find_new_name, move_call
from toolcut.runtime.plans.inverses.written import NoInverse, Written
from toolcut.runtime.plans.records import StagedCall, Undoable
from toolcut.runtime.plans.subjects import read_subject
from toolcut.runtime.plans.views import secret_arguments
from toolcut.wire.auth.redaction import Redactor

_ACCEPTED = 202


async def look_before(written: Written, lookout: Lookout) -> Taken | None:
    """For a write that adds to a collection: what is there already."""
    with suppress(NoInverse):
        if written.subject is None and choose_kind(written) == "addition":
            return await look_first(written, lookout)
    return None


async def look_after(written: Written, taken: Taken | None, status: int, reply: Any) -> tuple[Any, Undoable]:
    """The subject of a write that has succeeded, or UNSET, and all else that its inverse needs.

    `written.after` is the reply, where that shows the subject.
    """
    call, tool, within = written.call, written.call.tool, written.within
    stripped = _strip_call(call, is_addition=taken is not None)
    kept = Undoable(stripped, within.name if within else tool.name, tool.api, tool.operations[0])
    after = UNSET
    with suppress(NoInverse, CallError):
        kind = choose_kind(written)
        if kind == "declared":
            kept = replace(kept, reply=jsontext.dumps(mask_fields({"reply": reply})["reply"]))
        if taken:
            kept = replace(kept, added=await list_added(written, taken, status, reply))
        elif kind == "update" and (renamed := await _follow_rename(written)):
            after, kept = renamed.after, replace(kept, new_name=renamed.new_name)
        elif written.subject and written.subject.role != "removes" and status != _ACCEPTED:
            after = written.after if _is_whole(written) else await read_subject(written.executor, written.subject)
    return after, kept


async def _follow_rename(written: Written) -> Written | None:
    moved = replace(written, new_name=find_new_name(written))
    if not moved.new_name:
        return None
    assert written.subject
    found = await read_subject(written.executor, written.require_subject(move_call(moved)))
    if found is UNSET or is_another_record(written.before, found):
        return None
    has_id = "id" in (find_entity(found) or {})
    is_moved = has_id or await read_subject(written.executor, written.subject) is UNSET
    return replace(moved, after=found) if is_moved else None


def _is_whole(written: Written) -> bool:
    """A field that a reply lacks may have been erased."""
    pairs = [(written.before, written.after), (find_entity(written.before), find_entity(written.after))]
    return all(isinstance(was, dict) and isinstance(now, dict) and was.keys() <= now.keys() for was, now in pairs)


def _strip_call(call: Call, *, is_addition: bool) -> StagedCall:
    """Without its secrets, and without what its inverse has no use for."""
    assert call.request
    hide, request = Redactor(secret_arguments(call)).value, replace(call.request, body=None, headers={})
    if is_addition:
        return StagedCall("", {}, hide({key: value for key, value in call.values.items() if key != "body"}), request)
    return StagedCall("", hide(call.arguments), hide(call.values), request)
