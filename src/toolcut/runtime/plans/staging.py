"""Making a run of a draft, and what the gate asks of the job behind it."""

from typing import Any, Protocol

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.conventions.secrets import is_secret_argument
from toolcut.model.result import Result
from toolcut.model.staged import LOCAL_USER, Staged, timestamp
from toolcut.runtime.call import Call
from toolcut.runtime.plans.records import Draft, open_record, seal_record
from toolcut.runtime.plans.sending import Apis
from toolcut.store.runs import Identity, Kind, Lease, Run

_DRAFT = "draft"


class Job(Protocol):
    """A call that writes: a single request, a composite or Python tool, or a script."""

    call: Call
    report: dict[str, Any]
    """What every answer should say of the writes that it has made so far."""

    async def draft(self) -> Draft | Run | Result:
        """What it would stage; or the run that it would take up; or its result, if it has nothing to write."""
        ...

    async def stage(self) -> Run | Result:
        """Its run; or its result, if there is nothing to decide."""
        ...

    async def apply(self, lease: Lease) -> Result | Run:
        """Its result; or the run to go on with, which is the same one if another process has that."""
        ...


def show_draft(draft: Draft, key: str, expires_at: float) -> Staged:
    steps = jsontext.decode(jsontext.encode(draft.views))
    return replace(draft.question, key=key, expires_at=timestamp(expires_at), steps=steps)


def seal_draft(call: Call, draft: Draft) -> bytes:
    return seal_record(call, _DRAFT, draft)


def open_draft(call: Call) -> Draft | None:
    """The one that the caller's person has been asked about already."""
    return open_record(call, _DRAFT, call.caller.drafted, Draft) if call.caller.drafted else None


def build_run(apis: Apis, call: Call, draft: Draft, kind: Kind, key: str, **columns: Any) -> Run:
    """A pending run. `columns` are those that depend on its kind."""
    now, settings = apis.store.clock.time(), apis.executor_of(call.tool).settings
    expires_at = now + settings.staged_for
    return Run(
        key=key,
        root=key,
        kind=kind,
        state="pending",
        owner=call.owner,
        has_intent=bool(call.caller.context.get("intent")),
        tool=call.tool.name,
        level=draft.question.level,
        caller=call.caller.name,
        identity=_describe_caller(apis, call),
        values_until=now + settings.limits.undo_for,
        created_at=now,
        expires_at=expires_at,
        warned_until=draft.warned_until,
        question=jsontext.encode(replace(draft.question, key=key, expires_at=timestamp(expires_at))),
        steps=jsontext.encode(draft.views),
        **columns,
    )


def _describe_caller(apis: Apis, call: Call) -> bytes:
    """The store is in clear, so a run whose caller is known by a secret has to wait for their next call."""
    given = call.caller.context
    plain = {key: given[key] for key in (*apis.caller_keys, LOCAL_USER) if type(given.get(key)) in (str, int)}
    context = {key: value for key, value in plain.items() if not is_secret_argument(key)}
    return jsontext.encode(Identity(call.caller.scope, context))


def choose_slot(call: Call, digest: str) -> str:
    intent = call.caller.context.get("intent")
    return jsontext.digest(digest, str(intent)) if intent else digest
