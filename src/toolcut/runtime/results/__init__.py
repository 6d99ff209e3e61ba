"""From a request to the Result that a model reads."""

from typing import Any

from msgspec.structs import replace

from toolcut.common import jsontext
from toolcut.model.result import CallError, Result
from toolcut.model.settings import Settings
from toolcut.model.tool import OPTIONS
from toolcut.runtime.call import Call
from toolcut.runtime.results.answer import Answer
from toolcut.runtime.results.budget import size_of, within
from toolcut.runtime.results.jobs import started_job, with_job_warning
from toolcut.runtime.results.listing import MOST_AUTO_PAGED, auto_paged, every_item
from toolcut.runtime.results.masking import Masker
from toolcut.runtime.results.pages import Page, Pager
from toolcut.runtime.results.presenter import Presenter
from toolcut.runtime.results.shelf import Cursor, Job, Shelf, Stored
from toolcut.runtime.results.stored import read_part
from toolcut.runtime.results.tracking import Tracker
from toolcut.runtime.sender import Sender
from toolcut.store import Store


class Responder:
    def __init__(self, settings: Settings, sender: Sender, store: Store) -> None:
        self._settings = settings
        self._sender = sender
        self.shelf = Shelf(store, settings.results)

    async def respond(self, call: Call) -> Result:
        """Send the call's request and shape the reply."""
        if handle := call.options.get("cursor", "").strip():
            return await self.resume(call, await self.shelf.need(handle, call.owner, Cursor))
        pager = Pager(call, self._sender)
        step = pager.first_step(self._limit(call))
        payload = await pager.send(step)
        if job := started_job(call, payload):
            return await self._tracker(call).begin(job, payload)
        payload = with_job_warning(call, payload)
        answer = Answer(call, self.shelf)
        answer.notice(payload)
        page = await pager.read(step, payload)
        if page is None or answer.is_one_thing(payload.data, page):
            return await answer.of_payload(payload)
        return await self._listed(call, answer, pager, page, None)

    async def resume(self, call: Call, cursor: Cursor) -> Result:
        """Go on where an earlier result stopped."""
        if not cursor.tool:
            return await self.reread(call, cursor, await self.shelf.need(cursor.result_id or "", call.owner, Stored))
        _check_same_list(call, cursor)
        call.values = {**call.values, OPTIONS: {**cursor.options, **call.options}}
        answer = Answer(call, self.shelf)
        if cursor.result_id:
            stored = await self.shelf.need(cursor.result_id, call.owner, Stored)
            others = jsontext.decode(stored.content)
            items = others.pop("items")
            return await answer.of_items(items, others, cursor.onward, self._limit(call), cursor, stored.items or ())
        assert cursor.onward.step
        pager = Pager(call, self._sender)
        page = await pager.fetch(pager.sized(cursor.onward.step, self._limit(call)))
        return await self._listed(call, answer, pager, page, cursor)

    async def reread(self, call: Call, place: Cursor, stored: Stored) -> Result:
        """A part of a stored reply, untrimmed."""
        presenter = Presenter(call, self.shelf, Result("ok"), self._settings.limits.result_bytes, whole=True)
        return await read_part(presenter, stored, place, self._settings.terms)

    async def check(self, call: Call, handle: str, job: Job) -> Result:
        return await self._tracker(call).check(handle, job)

    async def fetch(self, call: Call) -> Any:
        """The whole reply of a composite tool's step, with wire names: for a list, every item as a plain list."""
        pager, limit = Pager(call, self._sender), call.options.get("limit")
        step = pager.first_step(limit)
        payload = await pager.send(step)
        if job := started_job(call, payload):
            return await self._tracker(call).outcome(job)
        page = await pager.read(step, payload, looks_ahead=False) if call.tool.bindings.reply_plan.paging else None
        if page:
            return await every_item(pager, page, limit)
        if payload.warnings:
            raise CallError(
                "UPSTREAM_ERROR", "A step's reply is partial.", details={"warnings": list(payload.warnings)}
            )
        return payload.data

    async def present(self, call: Call, data: Any) -> Result:
        """Shape data that a handler made."""
        return await Answer(call, self.shelf).of_data(data)

    async def finish(self, call: Call, result: Result) -> Result:
        """The last step for every result, errors and built-ins included. Applying it twice changes nothing."""
        if result.error:
            result = _advised(call, result, result.error)
        budget = self._settings.limits.result_bytes
        if size_of(result) <= budget:
            return result
        if result.data is not None and not result.omitted:
            # A built-in's own data, which has not been through a presenter.
            presenter = Presenter(call, self.shelf, replace(result, data=None), budget, whole=True)
            result = await presenter.one(result.data)
        return within(result, budget)

    async def _listed(self, call: Call, answer: Answer, pager: Pager, page: Page, earlier: Cursor | None) -> Result:
        limit = self._limit(call)
        if limit and self._auto_pages(call):
            page = await auto_paged(pager, page, limit)
        return await answer.of_page(page, limit, earlier)

    def _limit(self, call: Call) -> int | None:
        limit: int | None = call.options.get("limit")
        return min(limit or MOST_AUTO_PAGED, MOST_AUTO_PAGED) if self._auto_pages(call) else limit

    def _auto_pages(self, call: Call) -> bool:
        own = call.tool.settings.auto_page
        return (
            self._settings.results.auto_page if own is None else own
        ) and "cursor" in call.tool.bindings.reply_plan.options

    def _tracker(self, call: Call) -> Tracker:
        return Tracker(call, self._sender, self.shelf)


def _check_same_list(call: Call, cursor: Cursor) -> None:
    if cursor.tool != call.tool.name:
        raise CallError("INVALID_ARGUMENT", f"This cursor is from {cursor.tool}.", "Give it to that tool.")
    own = call.tool.bindings.arguments
    changed = [n for n, v in call.arguments.items() if own[n].target[0] != OPTIONS and cursor.arguments.get(n) != v]
    if changed:
        message = f"This cursor is from a call with another {', '.join(changed)}."
        raise CallError("INVALID_ARGUMENT", message, "Repeat that call's arguments, or start again without the cursor.")


def _advised(call: Call, result: Result, error: dict[str, Any]) -> Result:
    """An error without secrets in its details, and with the calls that could get past it."""
    Masker(refused=repr(call.values)).mask(error.get("details"))
    # Only a failure of the API's own says something about its entities.
    is_from_api = "http_status" in error.get("details", ()) or error["code"] != "CONFLICT"
    if "suggestions" in error or not call.values or not is_from_api:
        return result
    related = call.tool.bindings.reply_plan.related
    found = related.suggestions(call.tool, error["code"], call.values, call.caller.scope) if related else None
    return replace(result, error={**error, "suggestions": found}) if found else result
